"""Turns the nodes of a plan into stages, by naming the columns of each in run order."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..model import INPUT, MODELS, Feature, Phase, Stage
from . import matrices
from .columns import Columns
from .estimators import call, explain_error
from .guessing import guess
from .plan import Expected, Node, Plan, Source
from .running import Run

_ROWS_CHECKED = 30


class StageMaker:
    """Fills `stages` from a plan and its samples. Runs check their widths against it meanwhile."""

    def __init__(
        self, model: Any, plan: Plan, stages: dict[str, Stage], sample: Callable[[Phase], Run]
    ) -> None:
        self._model, self._plan, self._stages, self._sample = model, plan, stages, sample
        self._ids = itertools.count()
        self._labels = {node.id: node.label for node in plan.nodes.values()}
        self._unsized: set[str] = set()
        self._fit_began = any(node.fitted for node in plan.nodes.values())

    def make_all(self, raw_names: Sequence[str] | None, notes: tuple[str, ...]) -> None:
        first, *others = self._plan.nodes.values()
        if raw_names is None:
            self._unsized.add(INPUT)
        features = (Feature(next(self._ids), name, name) for name in _distinct(raw_names or ()))
        self._finish(first, (), tuple(features), notes, None)
        for node in others:
            if node.unsteady and node.id not in self._plan.expected:
                self._measure_in_training(node)
            self._make(node, self._run_that_reaches(node), self._error(node))

    def _measure_in_training(self, node: Node) -> None:
        """Inside a union no later stage records its width, so the training rows must show it."""
        if (run := self._sample("train")).has(node.id):
            self._plan.expected[node.id] = Expected(matrices.width(run.values(node.id)), None)

    def _run_that_reaches(self, node: Node) -> Run | None:
        runs = (self._sample("predict"), self._sample("train"))
        return next((run for run in runs if run.has(node.id)), None)

    def _error(self, node: Node) -> str | None:
        """What the node raises. If its fit broke off, what fitting a copy on the sample raises."""
        error = self._sample("predict").error(node.id)
        if error and error.startswith(("NotFittedError", "AttributeError")):
            cause = self._sample("train").fit_error(node.id)
            return f"Its fit did not finish. Fitting a copy raises {cause}" if cause else error
        return error

    def _make(self, node: Node, run: Run | None, error: str | None) -> None:
        parts = [self._features(source) for source in node.sources]
        expected = self._plan.expected.get(node.id)
        X, output = (run.input(node.id), run.values(node.id)) if run else (None, None)
        width = matrices.width(output) if run else getattr(expected, "width", None)

        def blank() -> Columns:
            return Columns(node.id, node.label, parts, self._ids, X, output, width)

        columns = self._describe(node, blank, has_data=run is not None)
        outputs = columns.finish(self._labels)
        if run and expected and expected.width != width:
            columns.note(
                f"{node.label} gave {width:,} columns for these rows, but {expected.width:,} in "
                "training: it changes width between batches."
            )
        if run and node.kind != "sampler" and run.moves_rows(node.id):
            columns.note(f"{node.label} drops, adds or reorders rows; y does not move with them.")
        if run and node.kind == "model" and self._disagrees(node, run):
            columns.note(
                "The model's own predict gives other answers than these. A stage may overwrite "
                "an input that other branches share, or answer at random or by batch."
            )
        inputs = columns.inputs if node.kind == "join" else parts[0]
        self._finish(node, inputs, outputs, tuple(columns.notes), error)

    def _disagrees(self, final: Node, run: Run) -> bool:
        """Branches are run apart, each on its own copy, so the result is checked on a few rows."""
        has_branches = any(node.kind == "join" for node in self._plan.nodes.values())
        if not has_branches or run is not self._sample("predict"):
            return False
        rows = np.arange(min(len(run.index(final.id)), _ROWS_CHECKED))
        try:
            X = matrices.duplicate(matrices.take_rows(run.values(INPUT), rows))
            own = matrices.to_array(call(self._model.predict, X))
        except Exception:  # It has no such method, or cannot take so few rows.
            return False
        traced = run.values(final.id).iloc[rows, : own.shape[1]].to_numpy()
        return not matrices.are_close(own, traced)

    def _describe(self, node: Node, blank: Callable[[], Columns], has_data: bool) -> Columns:
        columns = blank()
        if node.fitted is False or not (
            self._plan.fitted or has_data or self._stages[INPUT].outputs
        ):
            self._unsized.add(node.id)
            return columns
        blind = any(source.node in self._unsized for source in node.sources)
        fault = None
        if node.describe and (not blind or node.kind in ("model", "member", "drop")):
            fault = _follow_rule(node, columns, has_data)
            if fault is None:
                return columns
        columns = blank()
        call(guess, None if node.describe else node.estimator, columns)
        if fault:
            columns.notes = [f"{fault} Its names and lineage are guesses."]
        elif node.describe:
            columns.notes = ["Its input columns are unknown without data."]
        if not columns.outputs and columns.width is None:
            self._unsized.add(node.id)
        return columns

    def _features(self, source: Source) -> tuple[Feature, ...]:
        outputs = self._stages[source.node].outputs
        if source.positions is None:
            return outputs
        return tuple(outputs[position] for position in source.positions if position < len(outputs))

    def _finish(
        self,
        node: Node,
        inputs: tuple[Feature, ...],
        outputs: tuple[Feature, ...],
        notes: tuple[str, ...],
        error: str | None,
    ) -> None:
        made = [] if node.kind == "model" else [f for f in outputs if f.stage == node.id]
        changed = [feature.name for feature in made if feature.origin != node.id]
        dropped = []
        # To be read by a model is not to be dropped.
        if node.kind not in (*MODELS, "join") and node.id not in self._unsized:
            remaining = {feature.name for feature in outputs if feature.origin != node.id}
            dropped = [feature.name for feature in inputs if feature.name not in remaining]
        self._stages[node.id] = Stage(
            id=node.id,
            label=node.label,
            estimator=node.estimator,
            kind=node.kind,
            role=node.role,
            upstream=tuple(dict.fromkeys(source.node for source in node.sources)),
            rows_from=node.rows_from,
            inputs=inputs,
            outputs=outputs,
            added=[feature.name for feature in made if feature.origin == node.id],
            changed=changed,
            dropped=dropped,
            uses_y=node.uses_y,
            fitted=self._was_fitted(node),
            error=error,
            notes=(*node.notes, *notes),
            path=node.path,
            inner=node.inner,
            learns=node.learns,
            out_of_fold=node.refit is not None and node.refit.out_of_fold,
        )

    def _was_fitted(self, node: Node) -> bool:
        if node.fitted is not None:
            return node.fitted
        # It gives no sign, so it counts as fitted if the fit of the whole got as far.
        reached = all(self._stages[source.node].fitted for source in node.sources)
        return self._plan.fitted or (self._fit_began and reached)


def _follow_rule(node: Node, columns: Columns, has_data: bool) -> str | None:
    """Run the node's rule, and say what went wrong if it cannot be trusted."""
    assert node.describe is not None
    try:
        call(node.describe, columns)
    except Exception as error:
        return f"The rule for {node.label} raised {explain_error(error)}."
    if columns.width not in (None, len(columns.outputs)):
        return (
            f"The rule for {node.label} names {len(columns.outputs):,} columns, "
            f"but it {'gives' if has_data else 'gave'} {columns.width:,}."
        )
    return None


def _distinct(names: Sequence[str]) -> list[str]:
    """The names, with a number after each repeat."""
    taken, seen, distinct = set(names), set(), []
    for name in names:
        if name in seen:
            name = next(new for n in itertools.count(2) if (new := f"{name} ({n})") not in taken)
            taken.add(name)
        seen.add(name)
        distinct.append(name)
    return distinct
