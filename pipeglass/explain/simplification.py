"""`simplify`: the smallest pipeline that does about as well."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from .ablation import structure_of
from .engine.intake import open_model
from .experiments import surgery
from .experiments.coded import CodedLabels
from .experiments.progress import Progress
from .experiments.refitting import Trials
from .experiments.variants import Anatomy, Variant
from .tracing import trace

TOLERANCE = 0.01
# After the first round, variants are tried so many at a time until one is good enough.
_AT_A_TIME = 5


def simplify(
    model: Any,
    X: Any,
    y: Any,
    scoring: Any = None,
    cv: Any = None,
    groups: Any = None,
    n_jobs: int | None = None,
    tolerance: float | None = None,
    progress: Progress = True,
    sample_weight: Any = None,
) -> Pipeline:
    """Take stages out for as long as the cross-validated score stays within a tolerance.

    Each round tries the variants of `ablate` and moves to the smallest that is good enough. Every
    one is held to the original's score, so small losses cannot add up.

    Parameters
    ----------
    model, X, y, scoring, cv, groups, n_jobs, progress, sample_weight
        As for `ablate`.
    tolerance : float, optional
        How much of the score may be lost. By default 0.01 for a score between 0 and 1, such as
        accuracy or R², and 1% of any other, such as a mean squared error.

    Returns
    -------
    Pipeline
        A new pipeline, fitted on X and y. Its ``simplification_`` is a dictionary of the
        ``metric``, the folds (``cv``), whether the rows were ``weighted``, the ``tolerance``, the
        ``original_score``, its own ``score`` and the ``steps``.
    """
    if tolerance is not None and not tolerance >= 0:
        raise ValueError(f"tolerance must be 0 or more, not {tolerance!r}.")
    traced = structure_of(model)
    trials = Trials(traced, X, y, scoring, cv, groups, n_jobs, sample_weight)
    descent = _Descent(trials, Anatomy(traced), progress)
    descent.run(tolerance)
    simple = surgery.as_pipeline(descent.anatomy.plain(), traced.pipeline)
    try:
        trials.fit(simple, y)
    except ValueError:
        if traced.encode is None:
            raise
        simple = trials.fit(make_pipeline(CodedLabels(simple)), y)
    simple.simplification_ = trials.facts | descent.record
    return simple


class _Descent:
    """Moves from a pipeline to ever smaller variants. `record` tells of the way."""

    def __init__(self, trials: Trials, anatomy: Anatomy, progress: Progress) -> None:
        self.anatomy, self._trials, self._progress = anatomy, trials, progress
        self.record: dict[str, Any] = {"steps": []}
        self._latest: dict[Hashable, float] = {}  # The last score of each variant, by its key.

    def run(self, tolerance: float | None) -> None:
        variants = self._smaller()
        whole, scores = self._score(variants)
        if tolerance is None:
            tolerance = TOLERANCE * (1 if 0 <= whole <= 1 else abs(whole))
        self.record |= {"tolerance": float(tolerance), "original_score": whole, "score": whole}
        best = self._best(variants, scores)
        while best:
            variant, self.record["score"] = best
            self.record["steps"].append(variant.name)
            self.anatomy = Anatomy(trace(variant.model))
            best = self._next()

    def _next(self) -> tuple[Variant, float] | None:
        """Trying every variant in every round would take time in the cube of the stages."""
        variants = self._smaller()
        for start in range(0, len(variants), _AT_A_TIME):
            some = variants[start : start + _AT_A_TIME]
            if best := self._best(some, self._score(some)[1]):
                return best
        return None

    def _smaller(self) -> list[Variant]:
        """The variants that are smaller: the smallest first, then those that last did best."""
        size = _size(self.anatomy.whole)
        ranked = [
            (own, -self._latest.get(variant.key, np.inf), at, variant)
            for at, variant in enumerate(self.anatomy.variants())
            if variant.model is not None and (own := _size(variant.model)) < size
        ]
        return [variant for *_, variant in sorted(ranked)]

    def _score(self, variants: list[Variant]) -> tuple[float, list[float]]:
        """The score of the whole and of each variant; minus infinity for one that fails."""
        models = [self.anatomy.whole, *(variant.model for variant in variants)]
        outcomes = self._trials.run(models, self.anatomy.stackers, self._progress)
        whole, *scores = (-np.inf if o.error else float(o.scores.mean()) for o in outcomes)
        self._latest |= {v.key: score for v, score in zip(variants, scores, strict=True)}
        return whole, scores

    def _best(self, variants: list[Variant], scores: list[float]) -> tuple[Variant, float] | None:
        """The smallest that is good enough; of several, the one with the highest score."""
        lowest = self.record["original_score"] - self.record["tolerance"]
        good = [
            (variant, score)
            for variant, score in zip(variants, scores, strict=True)
            if score > -np.inf and (score >= lowest or np.isclose(score, lowest))
        ]
        return min(good, key=lambda pair: (_size(pair[0].model), -pair[1]), default=None)


def _size(model: Any) -> tuple[int, int]:
    """How many stages do some work; then, to break ties, how many only pass columns on."""
    nodes = open_model(model).nodes.values()
    kinds = [node.kind for node in nodes if node.kind not in ("input", "join", "drop")]
    return len(kinds) - kinds.count("pass"), kinds.count("pass")
