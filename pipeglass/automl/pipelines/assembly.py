"""Turn a candidate into a plain scikit-learn Pipeline, and fit that one step at a time."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline

from ...routing import taken_by
from ..stacker import StackingEstimator
from .candidates import Candidate, Step
from .space import MODEL, Operator
from .tables import imputer

_STATELESS = {
    "str",
    "Binarizer",
    "CategoryMatcher",
    "DateParts",
    "FunctionTransformer",
    "Normalizer",
    "PolynomialFeatures",
    "RBFSampler",
    "ZeroCount",
}


@dataclass(frozen=True)
class Assembler:
    """Makes unfitted, seeded estimators.

    Attributes
    ----------
    cleaning : list of (name, transformer)
        The steps that make the raw table all numbers.
    inner_cv : int or splitter
        The folds on which stackers cross-fit.
    named : bool
        Whether the raw table's columns have names.
    """

    operators: Mapping[str, Operator]
    seed: int
    cleaning: list[tuple[str, Any]] = field(default_factory=list)
    inner_cv: Any = 3
    named: bool = True

    def pipeline(self, candidate: Candidate) -> Pipeline:
        """The whole pipeline, from the raw table to the prediction."""
        *inner, last = candidate.steps
        own = make_pipeline(*map(self.transformer, inner), self.estimator(last)).steps
        steps = [*self.cleaners(), *own]
        if self.named and type(steps[0][1]).__module__.startswith("lightgbm."):
            # LightGBM takes columns in any order without a word. An imputer checks their names.
            steps.insert(0, ("impute", imputer()))
        return Pipeline(steps)

    def cleaners(self) -> list[tuple[str, Any]]:
        return [(name, clone(step)) for name, step in self.cleaning]

    def transformer(self, step: Step) -> Any:
        """A step before the last: a model becomes a stacker."""
        if step.branches:
            branches = map(self._branch, step.branches)
            return FeatureUnion(list(zip(("left", "right"), branches, strict=True)))
        made = self.estimator(step)
        stacked = self.operators[step.name].kind == MODEL
        return StackingEstimator(made, cv=self.inner_cv) if stacked else made

    def estimator(self, step: Step) -> Any:
        operator = self.operators[step.name]
        made = operator.estimator(
            **{k: clone(v, safe=False) for k, v in operator.arguments(step).items()}
        )
        unseeded = [
            name
            for name, value in made.get_params().items()
            if value is None and name.rpartition("__")[2] == "random_state"
        ]
        return made.set_params(**dict.fromkeys(unseeded, self.seed))

    def _branch(self, steps: tuple[Step, ...]) -> Any:
        made = [self.transformer(step) for step in steps]
        return "passthrough" if not made else made[0] if len(made) == 1 else make_pipeline(*made)


def steps_ignoring_weights(step: Any) -> list[str]:
    """The names of the parts of a pipeline that learn from rows but cannot weigh them."""
    if isinstance(step, StackingEstimator):
        return steps_ignoring_weights(step.estimator)
    for attribute in ("steps", "transformer_list", "transformers"):
        if hasattr(step, attribute):
            parts = [entry[1] for entry in getattr(step, attribute)]
            return list(dict.fromkeys(n for part in parts for n in steps_ignoring_weights(part)))
    name = type(step).__name__
    ignores = name not in _STATELESS and not taken_by(step, {"sample_weight": None})
    return [name] if ignores else []
