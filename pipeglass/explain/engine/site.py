"""The object through which a container's rule places its parts in the graph."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from .answers import Answers, Predictor
from .columns import Columns
from .estimators import has_own_fit_transform, is_fitted, needs_y, task_of
from .matrices import Matrix, are_close, duplicate, side_by_side
from .plan import Node, Plan, Refit, Source
from .registry import CONTAINERS, RULES

Ending = Callable[["Site", Any], Source]


@dataclass(frozen=True)
class Site:
    """A place in a model: what flows into it, and what is asked of the estimator there.

    Attributes
    ----------
    source : Source
        The table that arrives.
    path : tuple of str
        The parameter names that lead here.
    ending : callable or None
        ``ending(site, model)`` places a model found here, such as `Site.final`. None where the
        estimator is used as a transformer.
    encode, decode : callable or None
        How wrappers turn the user's y into the y used here, and predictions back.
    frozen : bool
        Training leaves the estimator as it is.
    on_fold : bool
        The estimator is a copy that was fitted on part of the rows.
    notes : tuple of str
        Sentences for the model that ends here.
    """

    plan: Plan
    source: Source
    path: tuple[str, ...] = ()
    ending: Ending | None = None
    encode: Callable[[Any], Any] | None = None
    decode: Callable[[Any], Any] | None = None
    frozen: bool = False
    on_fold: bool = False
    notes: tuple[str, ...] = ()

    @property
    def is_final(self) -> bool:
        """Whether a model here gives the answer of the whole."""
        return self.ending is Site.final

    def at(self, *names: str, **changes: Any) -> "Site":
        """The site of a part: further along the path, with any attributes changed."""
        return replace(self, path=(*self.path, *names), **changes)

    def branch(self, *names: str, source: Source | None = None) -> "Site":
        """The site of a part that is used as a transformer."""
        return self.at(*names, source=source or self.source, ending=None, notes=())

    def recode(self, encode: Callable[[Any], Any], decode: Callable[[Any], Any]) -> "Site":
        """The site inside a wrapper that encodes y for its model, and decodes the predictions."""
        outer_encode, outer_decode = self.encode or (lambda y: y), self.decode or (lambda y: y)
        return self.at(
            encode=lambda y: encode(outer_encode(y)), decode=lambda y: outer_decode(decode(y))
        )

    def add(self, estimator: Any) -> Source:
        """Place any estimator, opening it if it is a container."""
        if estimator is None or isinstance(estimator, str):
            return self.passthrough()
        opener = CONTAINERS.find(estimator)
        return opener(estimator, self) if opener else self.leaf(estimator)

    def leaf(self, estimator: Any) -> Source:
        """Place an estimator as one stage."""
        if self.ending and (hasattr(estimator, "predict") or task_of(estimator)):
            return self.ending(self, estimator)
        return self.transformer(estimator)

    def chain(self, steps: Iterable[tuple[str, Any]]) -> Source:
        """Place named estimators one after the other."""
        *body, (last_name, last) = steps
        source = self.source
        for name, estimator in body:
            source = self.branch(name, source=source).add(estimator)
        return self.at(last_name, source=source).add(last)

    def unwrap(self, inner: Any, name: str = "estimator", scoring: Any = None) -> Source:
        """Place the winner of a search. At the top of the model it becomes `Trace.pipeline`."""
        if self.path:
            return self.at(name).add(inner)
        self.plan.pipeline, self.plan.encode = inner, self.encode
        if scoring is not None:
            self.plan.scoring = scoring
        return self.add(inner)

    def stage(self, estimator: Any, expects: bool = True, **fields: Any) -> Source:
        """Place one node. `fields` are those of `Node`, and override what the estimator shows.

        `expects` is False if the estimator was fitted on another table than the node reads.
        """
        inner = fields.get("inner", estimator)
        defaults = {
            "label": type(inner).__name__,
            "sources": (self.source,),
            "path": self.path,
            "inner": inner,
            "learns": inner is not None,
            "uses_y": needs_y(inner),
            "fitted": None if inner is None else is_fitted(inner),
            "on_fold": self.on_fold,
        }
        node = Node(estimator=estimator, **(defaults | fields))
        if expects:
            self.plan.expect(node.sources[-1], estimator)
            self.plan.expect(node.sources[0], inner)
        if not node.learns and node.kind != "model":
            node.fitted = node.fitted or None
        if self.frozen:
            node.learns, node.uses_y = False, False
        if self.frozen or self.on_fold:
            node.refit = None
        if node.refit and self.encode:
            replay, encode = node.refit.replay, self.encode
            node.refit = node.refit._replace(replay=lambda X, y: replay(X, encode(y)))
        node.notes += self.notes
        if node.refit and node.refit.certain and not node.refit.recall:
            node.notes += ("It kept no record of what it handed on in training: that is a replay.",)
        return self.plan.append(node)

    def transformer(self, estimator: Any, **fields: Any) -> Source:
        """Place a transformer as its rule describes it, or as an unknown one."""
        known: dict[str, Any] = {"kind": "transformer", "role": "transformer"}
        if rule := RULES.find(estimator):
            known = {"kind": rule.kind, "role": rule.role, "learns": rule.learns}
            known["describe"] = partial(rule.describe, estimator)
            if rule.uses_y is not None:
                known["uses_y"] = rule.uses_y
            if rule.cross_fits:
                known["refit"] = self.refit_of(estimator)
        elif has_own_fit_transform(estimator):
            known["refit"] = self.possible_refit_of(estimator)
        return self.stage(estimator, apply=partial(_transform, estimator), **(known | fields))

    def refit_of(self, estimator: Any, recall: Any = None) -> Refit:
        """The replay of a stage whose ``fit_transform`` differs from its ``transform``."""
        return Refit(self.source, lambda X, y: clone(estimator).fit_transform(X, y), recall)

    def possible_refit_of(self, estimator: Any) -> Refit:
        """The replay of a stage whose ``fit_transform`` may differ from its ``transform``."""

        def replay(X: Matrix, y: Any) -> Matrix | None:
            copy = clone(estimator, safe=False)
            handed_on = copy.fit_transform(duplicate(X), y)
            return None if are_close(handed_on, copy.transform(X)) else handed_on

        return Refit(self.source, replay, out_of_fold=False, certain=False)

    def passthrough(self, label: str = "passthrough", estimator: Any = None) -> Source:
        """Place a stage that hands its input on untouched."""
        fields: dict[str, Any] = {
            "kind": "pass",
            "role": "passes columns on",
            "describe": Columns.keep,
        }
        apply = (lambda X: X) if estimator is None else estimator.transform
        return self.stage(estimator, label=label, learns=False, apply=apply, **fields)

    def drop(self, label: str = "drop", estimator: Any = None) -> Source:
        """Place a stage that hands on no columns."""
        return self.stage(
            estimator,
            label=label,
            kind="drop",
            role="drops columns",
            apply=lambda X: np.empty((len(X) if isinstance(X, list) else X.shape[0], 0)),
            describe=lambda columns: None,
            learns=False,
        )

    def join(
        self,
        sources: Sequence[Source],
        estimator: Any = None,
        weights: Sequence[float | None] | None = None,
        stack: Callable[[list[Matrix]], Matrix] = side_by_side,
    ) -> Source:
        """Place the node at which branches meet, each multiplied by its weight if it has one."""
        factors = weights or [None] * len(sources)

        def apply(*parts: Matrix) -> Matrix:
            return stack([p if w is None else p * w for p, w in zip(parts, factors, strict=True)])

        def describe(columns: Columns) -> None:
            for positions, weight in zip(columns.parts, factors, strict=True):
                if weight in (None, 1):
                    columns.keep(positions)
                else:
                    columns.change(positions, weights=[weight] * len(positions))

        fields: dict[str, Any] = {
            "label": "join",
            "kind": "join",
            "role": "side by side",
            "inner": None,
        }
        return self.at(notes=()).stage(
            estimator, False, sources=(*sources,), apply=apply, describe=describe, **fields
        )

    def final(self, model: Any, **fields: Any) -> Source:
        """Place the model that gives the answer of the whole."""
        self.plan.predictor = predictor = Predictor(model, self.decode)
        self.plan.task, self.plan.classes = task_of(model), predictor.classes
        known: dict[str, Any] = {
            "kind": "model",
            "role": "final model",
            "apply": predictor.table,
            "describe": predictor.describe,
        }
        return self.stage(fields.pop("estimator", model), **(known | fields))

    def member(self, model: Any, answers: Answers, wrap: Any = None, **fields: Any) -> Source:
        """Place a model, or a chain that ends in one, whose answers replace its input.

        ``wrap(model)``, if given, returns what answers in the model's place.
        """
        first = len(self.plan.nodes)

        def answer(X: Matrix, _: Any) -> Matrix:
            return answers.compute(model, X)

        def ending(site: Site, last: Any) -> Source:
            chain = list(self.plan.nodes.values())[first:]
            if any(node.kind == "sampler" for node in chain):
                # It learned from resampled rows, but answers for those that the chain was given.
                refit = fields.get("refit") or Refit(self.source, answer, answer, out_of_fold=False)
                fields["refit"] = refit._replace(meanwhile=answer)
            return site.stage(
                last,
                kind="member",
                role=f"member · {answers.caption(last)}",
                apply=partial(answers.compute, wrap(last) if wrap else last),
                describe=lambda columns: answers.name(last, columns, width=columns.width),
                **fields,
            )

        return self.at(ending=ending, decode=None, notes=()).add(model)

    def stacker(
        self, wrapper: Any, model: Any, answers: Answers, keeps_input: bool = True, **fields: Any
    ) -> Source:
        """Place a wrapper that puts the answers of a model, or of a chain, before its input.

        The stages of a chain are drawn as a branch that leads into the stacker.
        """

        def ending(site: Site, last: Any) -> Source:
            def describe(columns: Columns) -> None:
                kept = columns.parts[-1] if keeps_input else range(0)
                width = columns.width - len(kept) if columns.width and not answers.classes else None
                answers.name(last, columns, columns.parts[0], width)
                columns.keep(kept)

            known: dict[str, Any] = {
                "kind": "stacker",
                "role": f"{type(wrapper).__name__} · {answers.caption(last)}",
                "sources": tuple(dict.fromkeys([site.source, self.source])),
                "apply": lambda *tables: wrapper.transform(tables[-1]),
                "describe": describe,
                "uses_y": task_of(last) is not None,
            }
            outer = self.at(frozen=site.frozen, notes=site.notes)
            return outer.stage(wrapper, inner=last, **(known | fields))

        self.plan.expect(self.source, wrapper)
        return self.at("estimator", ending=ending, decode=None, notes=()).add(model)


def _transform(estimator: Any, X: Matrix) -> Matrix:
    if not hasattr(estimator, "transform"):
        name = type(estimator).__name__
        raise TypeError(f"{name} has no transform method, so rows cannot be run through it.")
    return estimator.transform(X)
