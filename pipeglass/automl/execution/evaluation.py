"""What happens inside a worker: fit a candidate fold by fold, and stop once that is pointless."""

from __future__ import annotations

import random
import time
from collections import OrderedDict
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from ...routing import fit_pipeline, fit_transform, taken_by
from ..control.scoring import Scorer
from ..control.splits import nested_order
from ..pipelines.assembly import Assembler
from ..pipelines.candidates import Candidate, Step
from ..trials import FAILED, OK, PRUNED, TIMEOUT, Outcome
from .jobs import Job, Refit
from .pacing import Part, Reading, is_too_slow
from .shipping import pack
from .watchdog import OutOfTime, alarm

CACHE_BYTES = 500_000_000
# A model trained on a sample is scored on at most this many rows, or scoring would cost the most.
SAMPLE_TEST_ROWS = 8000


@dataclass(frozen=True)
class Prepared:
    """A part's rows after some steps, with those fitted steps and the time they took."""

    train: np.ndarray
    test: np.ndarray
    X_train: Any
    X_test: Any
    fitted: tuple[Any, ...] = ()
    seconds: float = 0.0


@dataclass
class Evaluator:
    """All that a worker needs for one search. Calling it does a job.

    Attributes
    ----------
    per_row : dict
        `sample_weight` and `groups`, where given.
    spare_folds : list
        Folds for the playoff, numbered on from `folds`.
    as_arrays : bool
        Whether a frame of numbers may be scored as an array, which is quicker.
    in_order : bool
        Whether the rows are a time series, so that a sample must be the latest ones.
    index : pandas.Index, optional
        The index of y, if the scorer is to be given a Series.
    """

    X: Any
    y: np.ndarray
    per_row: dict[str, np.ndarray]
    folds: list[tuple[np.ndarray, np.ndarray]]
    scorer: Scorer
    assembler: Assembler
    classifies: bool
    spare_folds: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)
    as_arrays: bool = False
    in_order: bool = False
    index: Any = None
    _prepared: OrderedDict = field(default_factory=OrderedDict)
    _readings: dict = field(default_factory=dict)
    _cached_bytes: int = 0

    def __call__(self, job: Job | Refit) -> Any:
        if isinstance(job, Job):
            return self._score(job)
        try:
            self._seed_globals()
            pipeline = self.assembler.pipeline(job.candidate)
            fit_pipeline(pipeline, _copy(self.X), self.y, self.per_row)
            return pack(pipeline, self.assembler.operators)
        except (Exception, SystemExit) as error:
            return Outcome(status=FAILED, error=describe(error))

    def _score(self, job: Job) -> Outcome:
        started = time.perf_counter()
        readings: list[Reading] = []
        try:
            status, error = self._race(job, readings, started), None
        except OutOfTime:
            status, error = TIMEOUT, "Too slow to finish within the time limit."
        except (Exception, SystemExit) as failure:
            status, error = FAILED, describe(failure)
        trained = [each.train_score for each in readings if each.train_score is not None]
        return Outcome(
            scores=tuple(reading.score for reading in readings),
            status=status,
            error=error,
            seconds=time.perf_counter() - started,
            fit_seconds=readings[-1].fit_seconds if readings else 0.0,
            train_score=fmean(trained) if trained else None,
        )

    def _race(self, job: Job, readings: list[Reading], started: float) -> str:
        """Add a reading for each part, until there is a reason to stop. Returns the status."""
        proposal = job.proposal
        samples = job.race.samples if proposal.raced else ()
        parts = [self._part(0, rows, SAMPLE_TEST_ROWS) for rows in samples]
        parts += [self._part(i, proposal.rows) for i in proposal.folds or range(len(self.folds))]
        for done, part in enumerate(parts):
            left = job.seconds - (time.perf_counter() - started)
            if job.patience is not None and done >= len(samples):
                # Folds take about equally long, so none may use much more than its share.
                left = min(left, 1.5 * left / (len(parts) - done))
            with alarm(left):
                readings.append(self._read(job, part))
            scores = tuple(reading.score for reading in readings)
            if not np.isfinite(scores[-1]):
                return FAILED
            if proposal.raced and job.race.estimate_if_behind(scores) is not None:
                return PRUNED
            if is_too_slow(job, readings, parts[done + 1 :], time.perf_counter() - started):
                raise OutOfTime
        return OK

    def _rows(self, fold: int) -> tuple[np.ndarray, np.ndarray]:
        count = len(self.folds)
        return self.folds[fold] if fold < count else self.spare_folds[fold - count]

    def _part(self, fold: int, train_rows: int | None = None, test_rows: int | None = None) -> Part:
        train, test = map(len, self._rows(fold))
        return Part(fold, min(train_rows or train, train), min(test_rows or test, test))

    def _read(self, job: Job, part: Part) -> Reading:
        proposal = job.proposal
        key = proposal.candidate, part, proposal.train_score
        if key in self._readings:
            return self._readings[key]
        reading = self._measure(proposal.candidate, part, proposal.train_score)
        if not proposal.raced:  # A strategy that asks for folds one by one will ask again.
            self._readings[key] = reading
        return reading

    def _measure(self, candidate: Candidate, part: Part, train_score: bool) -> Reading:
        data = self._prepare(candidate.steps[:-1], part)
        started = time.perf_counter()
        self._seed_globals()
        model = self.assembler.estimator(candidate.model)
        weights = taken_by(model, self._per_row(data.train))
        model.fit(_copy(data.X_train), self.y[data.train], **weights)
        fitted = time.perf_counter()
        score = self._score_rows(model, data, data.test, data.X_test)
        seconds = data.seconds + fitted - started, time.perf_counter() - fitted
        trained = self._score_rows(model, data, data.train, data.X_train) if train_score else None
        return Reading(part, score, *seconds, trained)

    def _score_rows(self, model: Any, data: Prepared, rows: np.ndarray, X: Any) -> float:
        if self.scorer.reads_table:
            steps = (*data.fitted, model)
            model = Pipeline([(f"step{i}", step) for i, step in enumerate(steps)])
            X = _safe_indexing(self.X, rows)
        y = self.y[rows] if self.index is None else pd.Series(self.y[rows], self.index[rows])
        return self.scorer(model, _copy(X), y, self._per_row(rows).get("sample_weight"))

    def _prepare(self, steps: tuple[Step, ...], part: Part) -> Prepared:
        """A part's rows after `steps`, from the cache as far as it goes."""
        key = steps, part
        if key in self._prepared:
            self._prepared.move_to_end(key)
            return self._prepared[key]
        if steps:
            data = self._prepare(steps[:-1], part)
            self._check_width(steps[-1], data.X_train.shape[1])
            data = self._apply(self.assembler.transformer(steps[-1]), data)
        else:
            data = self._clean(part.fold) if part == self._part(part.fold) else self._sample(part)
        self._prepared[key] = data
        self._cached_bytes += _size(data)
        while self._cached_bytes > CACHE_BYTES and len(self._prepared) > 1:
            self._cached_bytes -= _size(self._prepared.popitem(last=False)[1])
        return data

    def _clean(self, fold: int) -> Prepared:
        train, test = self._rows(fold)
        data = Prepared(train, test, _safe_indexing(self.X, train), _safe_indexing(self.X, test))
        for _, step in self.assembler.cleaners():
            data = self._apply(step, data)
        if self.as_arrays and hasattr(data.X_train, "iloc"):
            X_train, X_test = data.X_train.to_numpy(float), data.X_test.to_numpy(float)
            return replace(data, X_train=X_train, X_test=X_test)
        return data

    def _sample(self, part: Part) -> Prepared:
        whole = self._prepare((), self._part(part.fold))
        train = self._choose(whole.train, part.train_rows)
        test = self._choose(whole.test, part.test_rows)
        X_train, X_test = _safe_indexing(whole.X_train, train), _safe_indexing(whole.X_test, test)
        return Prepared(whole.train[train], whole.test[test], X_train, X_test, whole.fitted)

    def _choose(self, rows: np.ndarray, count: int) -> np.ndarray:
        """The positions, in order, of a sample of `rows`."""
        if self.in_order:
            return np.arange(len(rows))[-count:]
        strata = self.y[rows] if self.classifies else np.zeros(len(rows))
        return np.sort(nested_order(strata, self.assembler.seed)[:count])

    def _apply(self, step: Any, data: Prepared) -> Prepared:
        started = time.perf_counter()
        self._seed_globals()
        y, per_row = self.y[data.train], self._per_row(data.train)
        X_train = fit_transform(step, _copy(data.X_train), y, per_row)
        if X_train.shape[1] == 0:
            raise ValueError(f"{type(step).__name__} left no columns.")
        X_test = step.transform(_copy(data.X_test))
        seconds = data.seconds + time.perf_counter() - started
        return Prepared(data.train, data.test, X_train, X_test, (*data.fitted, step), seconds)

    def _check_width(self, step: Step, columns: int) -> None:
        for leaf in Candidate((step,)).leaves:
            most = self.assembler.operators[leaf.name].max_columns
            if most is not None and columns > most:
                raise ValueError(f"{leaf.name} would make too many columns from over {most}.")

    def _per_row(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        return {name: values[rows] for name, values in self.per_row.items()}

    def _seed_globals(self) -> None:
        """For operators that draw from the global generators. These are the worker's own."""
        random.seed(self.assembler.seed)
        np.random.seed(self.assembler.seed)


def describe(error: BaseException) -> str:
    """An error as one short line."""
    text = f"{type(error).__name__}: {' '.join(str(error).split())}"
    return text if len(text) <= 300 else f"{text[:299]}…"


def _copy(X: Any) -> Any:
    """Steps get a copy, since some write into their input and cached tables are shared."""
    return X.copy(order="K") if isinstance(X, np.ndarray) else X.copy()


def _size(data: Prepared) -> int:
    """Bytes, with an allowance for the fitted step that may be a whole forest."""
    cells = sum(X.nnz if sparse.issparse(X) else X.size for X in (data.X_train, data.X_test))
    forest = data.fitted and hasattr(data.fitted[-1], "estimator_")
    return 8 * cells + (5000 * len(data.train) if forest else 10_000)
