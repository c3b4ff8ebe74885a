"""The smaller pipelines against which a pipeline is measured."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from sklearn.base import clone
from sklearn.compose import ColumnTransformer

from ..model import Stage
from ..tracing import Trace
from . import surgery
from .surgery import Path, is_branch, part_at

_PLUMBING = ("pass", "drop")


@dataclass(frozen=True)
class Variant:
    """An unfitted model, or None if nothing would be left to give an answer."""

    name: str
    stage: Stage
    model: Any

    @property
    def key(self) -> Hashable:
        """What was done and where. Unlike the name, it mostly outlasts other stages' removal."""
        return self.name.startswith("without "), self.name.endswith(" branch"), self.stage.path


class Anatomy:
    """An unfitted copy of a traced pipeline, and the ways to make it smaller.

    Attributes
    ----------
    whole : estimator
        The copy. Its variants share with it every part that they leave alone.
    stackers : list of estimator
        The parts of `whole` that fit a model, their `estimator`, on the table that they read.
    """

    def __init__(self, trace: Trace) -> None:
        self._model, self._final = clone(trace.pipeline), trace.final
        # A calibrated pipeline is traced once per fold, at the same paths.
        by_path = {stage.path: stage for stage in reversed(trace.stages)}
        self._stages = [
            stage
            for stage in trace.stages
            if by_path[stage.path] is stage and part_at(self._model, stage.path) is not None
        ]
        self._models = [
            stage
            for stage in self._stages
            if stage.kind == "stacker" or (stage.kind == "member" and self._is_separable(stage))
        ]
        self.whole = surgery.tidy(self._model)
        self.stackers = [part_at(self._model, s.path) for s in self._models if s.kind == "stacker"]

    def variants(self) -> list[Variant]:
        """The pipeline without each stage, without each branch, and each model alone."""
        branches, found = self._branches(), []
        for stage in self._stages:
            if stage is self._final:
                found.append(self._without_final(stage))
            elif stage.kind not in _PLUMBING:
                found += self._without(stage, branches)
            found += self._without_branches(stage, branches)
        alone = self._models
        if len(alone) > 1 and self._final and self._final in self._stages and self._final.learns:
            alone = [*alone, self._final]
        return found + [self._alone(stage) for stage in alone]

    def plain(self) -> Any:
        """The whole, without the operators that only pass columns on or drop them."""
        model = self._model
        for stage in self._stages:
            if stage.estimator is not None and stage.kind in _PLUMBING:
                word = "drop" if stage.kind == "drop" else "passthrough"
                model = surgery.replaced(model, stage.path, word)
        return surgery.tidy(model)

    def _branches(self) -> dict[Path, list[Stage]]:
        """The stages of each branch that hands on any columns."""
        branches: dict[Path, list[Stage]] = {}
        for stage in self._stages:
            for path in self._branches_above(stage) if stage.kind != "drop" else ():
                branches.setdefault(path, []).append(stage)
        return branches

    def _branches_above(self, stage: Stage) -> list[Path]:
        """From the outermost to the innermost."""
        paths = (stage.path[:length] for length in range(1, len(stage.path) + 1))
        return [path for path in paths if is_branch(self._model, path)]

    def _is_separable(self, member: Stage) -> bool:
        in_graph = surgery.is_graph(part_at(self._model, member.path[:-1]))
        return in_graph or bool(self._branches_above(member))

    def _is_whole_branch(self, stages: list[Stage], path: Path) -> bool:
        """Whether taking out the one stage of a branch can only mean dropping the branch.

        In a ColumnTransformer it can also mean passing the branch's own columns on.
        """
        splits = isinstance(part_at(self._model, path[:-1]), ColumnTransformer)
        return len(stages) == 1 and not splits

    def _without(self, stage: Stage, branches: dict[Path, list[Stage]]) -> Iterator[Variant]:
        above = self._branches_above(stage)
        if above and self._is_whole_branch(branches[above[-1]], above[-1]):
            return
        if stage.kind != "member" or (not above and stage in self._models):
            model = surgery.replaced(self._model, stage.path, "passthrough")
            yield Variant(f"without {stage.label}", stage, surgery.tidy(model))

    def _without_branches(
        self, last: Stage, branches: dict[Path, list[Stage]]
    ) -> Iterator[Variant]:
        """The branches that end in this stage. Of nested ones that are alike, the outermost."""
        ending = {s[0].id: (p, s) for p, s in reversed(branches.items()) if s[-1] is last}
        for path, stages in ending.values():
            is_only = not any(other[:-1] == path[:-1] and other != path for other in branches)
            if is_only and (last.kind in _PLUMBING or not self._is_whole_branch(stages, path)):
                continue  # That nothing runs without any columns goes without saying.
            labels = " → ".join(dict.fromkeys([stages[0].label, last.label]))
            name = labels if self._is_whole_branch(stages, path) else f"the {labels} branch"
            model = surgery.tidy(surgery.replaced(self._model, path, "drop"))
            yield Variant(f"without {name}", last, model)

    def _without_final(self, final: Stage) -> Variant:
        """The last stacked model before it gives the answer instead."""
        chain = [s for s in self._models if s.kind == "stacker" and not self._branches_above(s)]
        model = self._ending_at(self._model, chain[-1]) if chain else None
        return Variant(f"without {final.label}", final, model)

    def _alone(self, stage: Stage) -> Variant:
        """The model with the steps that prepare its input, and with no other model."""
        model = self._model
        for other in sorted(self._models, key=lambda other: -len(other.path)):
            above = self._branches_above(other)
            path = above[-1] if above and other.kind == "member" else other.path
            if stage.path[: len(path)] != path and part_at(model, path) is not None:
                # A stacker that was a whole branch still has to hand on what it handed on.
                hands_on = other.kind == "stacker" and getattr(other.estimator, "passthrough", True)
                is_dropped = is_branch(self._model, path) and not hands_on
                model = surgery.replaced(model, path, "drop" if is_dropped else "passthrough")
        return Variant(f"{stage.label} alone", stage, self._ending_at(model, stage))

    def _ending_at(self, model: Any, stage: Stage) -> Any:
        part = part_at(model, stage.path)
        last = part.estimator if stage.kind == "stacker" else part
        return surgery.tidy(surgery.ending_at(model, stage.path, last))
