"""Cross-validation of many related pipelines, which fits the steps that they share once."""

from collections.abc import Sequence
from itertools import takewhile
from time import perf_counter
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils.parallel import Parallel, delayed

from ...checks import check_classes, check_data
from ...routing import (
    fit_pipeline,
    fit_transform,
    given_per_row,
    reads_table,
    scores_with_weights,
    taken_by,
)
from ..engine import matrices
from ..engine.estimators import call, explain_error
from ..engine.matrices import Matrix
from ..tracing import Trace
from .answering import encoded, final_model
from .folds import choose_folds
from .progress import Progress, counting
from .scoring import choose_scoring, truth_for
from .weighting import choose_weights


class Outcome(NamedTuple):
    """One model's scores by fold, and its mean fit time. `error` says why it could not run."""

    scores: np.ndarray
    seconds: float
    error: str


class Trials:
    """The data, folds and metric on which models are compared.

    Attributes
    ----------
    metric : str
    folds : list of pairs of row positions
    cv : str
        Those folds, in words.
    per_row : dict
        The rows' ``sample_weight`` and ``groups``, if they have any.
    """

    def __init__(
        self,
        trace: Trace,
        X: Any,
        y: Any,
        scoring: Any,
        cv: Any,
        groups: Any,
        n_jobs: int | None,
        sample_weight: Any,
    ) -> None:
        final_model(trace, "Testing each stage")
        if X is None or y is None:
            raise ValueError("Testing each stage refits the pipeline, so it needs X and y.")
        check_data(X, y)
        if groups is not None:
            check_data(X, groups, names=("X", "groups"))
        if trace.task == "classification":
            check_classes(y)
        y = np.asarray(y)
        self.X, self.y = X, encoded(trace, y[:, 0] if y.shape[1:] == (1,) else y)
        self.metric, self.scorer = choose_scoring(trace, scoring)
        weights = choose_weights(trace, X, self.y, sample_weight)
        self.folds, self.cv, groups = choose_folds(trace, X, self.y, cv, groups)
        self.per_row = given_per_row(weights, groups)
        if len(self.folds) < 2:
            raise ValueError("cv must give two or more folds: one shows no spread.")
        self._n_jobs = n_jobs

    @property
    def facts(self) -> dict[str, Any]:
        """What the scores mean."""
        return {"metric": self.metric, "cv": self.cv, "weighted": "sample_weight" in self.per_row}

    def run(self, models: Sequence[Any], stackers: list[Any], progress: Progress) -> list[Outcome]:
        """Score each model. The first is the whole pipeline, and its errors are raised."""
        with counting(progress, len(models) * len(self.folds), "Refitting") as advance:
            numbers = range(len(self.folds))
            if self._n_jobs in (None, 1):
                results = [self._fold(n, models, stackers, advance) for n in numbers]
            else:
                results, jobs = [], (delayed(self._fold)(n, models, stackers) for n in numbers)
                for result in Parallel(self._n_jobs, return_as="generator")(jobs):
                    results.append(result)
                    advance(len(models))
        return [_outcome(by_fold) for by_fold in zip(*results, strict=True)]

    def fit(self, pipeline: Pipeline, y: Any) -> Pipeline:
        """Fit a pipeline on all the rows."""
        with config_context(enable_metadata_routing=False):
            return _fit(pipeline, matrices.duplicate(self.X), y, self.per_row)

    def _fold(
        self, number: int, models: Sequence[Any], stackers: list[Any], advance: Any = None
    ) -> list[tuple[float, float, str]]:
        fold = _Fold(self, number, stackers)
        results: list[tuple[float, float, str]] = []
        for model in models:
            try:
                with config_context(enable_metadata_routing=False):
                    score, seconds = call(fold.score, model, not results)
                if np.isnan(score):
                    raise ValueError(f"{self.metric} is undefined on fold {number + 1}.")
                results.append((score, seconds, ""))
            except Exception as error:
                if not results:
                    raise
                results.append((np.nan, np.nan, explain_error(error)))
            if advance:
                advance()
        return results


def _outcome(by_fold: Sequence[tuple[float, float, str]]) -> Outcome:
    scores, seconds, errors = zip(*by_fold, strict=True)
    if error := next(filter(None, errors), ""):
        return Outcome(np.full(len(scores), np.nan), np.nan, error)
    return Outcome(np.array(scores), float(np.nanmean(seconds)), "")


class _Flow(NamedTuple):
    """A fold's tables after some steps. `key` tells those steps by identity."""

    key: tuple[int, ...]
    train: Matrix
    test: Matrix
    y: np.ndarray
    per_row: dict[str, np.ndarray]
    seconds: float


class _Fold:
    """Fits models on one fold. It keeps the whole pipeline's tables, where the others set out."""

    def __init__(self, trials: Trials, number: int, stackers: list[Any]) -> None:
        train, test = trials.folds[number]
        X_train, X_test = (matrices.take_rows(trials.X, rows) for rows in (train, test))
        per_row = {name: values[train] for name, values in trials.per_row.items()}
        self._start = _Flow((), X_train, X_test, trials.y[train], per_row, 0.0)
        self._scorer, self._y_test = trials.scorer, truth_for(trials.scorer, trials.y[test], X_test)
        self._weights = {}
        if "sample_weight" in trials.per_row and scores_with_weights(trials.scorer):
            self._weights["sample_weight"] = trials.per_row["sample_weight"][test]
        # The first fold fits every last model itself, to time it.
        self._stackers = {id(stacker) for stacker in stackers} if number else set()
        self._flows: dict[tuple[int, ...], _Flow] = {(): self._start}
        self._stacked: dict[tuple[Any, ...], Any] = {}
        self._scores: dict[tuple[Any, ...], tuple[float, float]] = {}

    def score(self, model: Any, is_whole: bool) -> tuple[float, float]:
        """The model's score, and the seconds that fitting all its steps took."""
        self._keeps, flow = is_whole, self._start
        # A scorer of the user's own may read X, so it gets the whole pipeline and the raw rows.
        while isinstance(model, Pipeline) and not reads_table(self._scorer):
            for _, step in model.steps[:-1]:
                flow = self._through(step, flow)
            model = model.steps[-1][1]
            if (*flow.key, id(model)) in self._stacked:
                break
        key = (*flow.key, id(model))
        if key not in self._scores:
            fitted, seconds = self._stacked.get(key), np.nan
            if fitted is None:
                fitted, started = clone(model), perf_counter()
                _fit(fitted, *_training(flow))
                seconds = flow.seconds + perf_counter() - started
            score = self._scorer(
                fitted, matrices.duplicate(flow.test), self._y_test, **self._weights
            )
            self._scores[key] = float(score), seconds
        return self._scores[key]

    def _through(self, step: Any, flow: _Flow) -> _Flow:
        if step is None or isinstance(step, str):
            return flow
        if isinstance(step, Pipeline):
            for _, inner in step.steps:
                flow = self._through(inner, flow)
            return flow
        key = (*flow.key, id(step))
        if key in self._flows:
            return self._flows[key]
        after = self._union(step, flow) if _is_plain_union(step) else self._leaf(step, flow)
        after = after._replace(key=key)
        if self._keeps:
            self._flows[key] = after
        return after

    def _union(self, union: FeatureUnion, flow: _Flow) -> _Flow:
        ends = [self._through(branch, flow) for _, branch in union.transformer_list]
        return flow._replace(
            train=matrices.side_by_side([end.train for end in ends]),
            test=matrices.side_by_side([end.test for end in ends]),
            seconds=flow.seconds + sum(end.seconds - flow.seconds for end in ends),
        )

    def _leaf(self, step: Any, flow: _Flow) -> _Flow:
        fitted, started = clone(step), perf_counter()
        if hasattr(fitted, "fit_resample"):
            train, y = fitted.fit_resample(*_training(flow)[:2])
            seconds = flow.seconds + perf_counter() - started
            return flow._replace(train=train, y=y, per_row={}, seconds=seconds)
        train = fit_transform(fitted, *_training(flow))
        seconds = flow.seconds + perf_counter() - started
        if id(step) in self._stackers and flow.key in self._flows:
            inner = getattr(fitted, "estimator_", fitted.estimator)
            self._stacked[(*flow.key, id(step.estimator))] = inner
        test = fitted.transform(matrices.duplicate(flow.test))
        return flow._replace(train=train, test=test, seconds=seconds)


def _training(flow: _Flow) -> tuple[Matrix, np.ndarray, dict[str, np.ndarray]]:
    """Copies, because some stages overwrite their input."""
    per_row = {name: values.copy() for name, values in flow.per_row.items()}
    return matrices.duplicate(flow.train), flow.y.copy(), per_row


def _fit(model: Any, X: Matrix, y: Any, per_row: dict[str, np.ndarray]) -> Any:
    """Weights and groups stop at a sampler, after which the rows are others."""
    steps = getattr(model, "steps", [])
    before = list(takewhile(lambda step: not hasattr(step[1], "fit_resample"), steps))
    if len(before) == len(steps):
        return fit_pipeline(model, X, y, per_row)
    return model.fit(X, y, **taken_by(SimpleNamespace(steps=before), per_row))


def _is_plain_union(step: Any) -> bool:
    """Whether all that it does is to put its branches' arrays side by side."""
    if type(step) is not FeatureUnion or step.transformer_weights:
        return False
    own = getattr(step, "_sklearn_output_config", {})
    return own.get("transform", get_config()["transform_output"]) == "default"
