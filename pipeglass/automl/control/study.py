"""Check the user's data and settings, and work out everything that stays fixed during a search."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.dummy import DummyClassifier, DummyRegressor

from ...checks import check_classes, check_data, read_per_row, read_weights
from ..execution.evaluation import Evaluator, describe
from ..pipelines.assembly import Assembler
from ..pipelines.catalogue import Profile
from ..pipelines.space import Space
from ..pipelines.spaces import make_space
from ..pipelines.tables import cleaning_steps, count_columns, read_table
from .scoring import Scorer, read_scoring
from .splits import Folds, inner_cv, make_splits, runs_forward, spare_splits

# Class weights are searched once the largest class is this many times the smallest.
IMBALANCE = 1.3


@dataclass(frozen=True)
class Study:
    """The space to search, and the means to score what is in it."""

    space: Space
    evaluator: Evaluator


def check_settings(search: Any) -> None:
    for name, least in {"generations": 0, "population_size": 1, "early_stop": 1}.items():
        value = getattr(search, name)
        optional = value is None and name != "population_size"
        if not optional and not (isinstance(value, Integral) and int(value) >= least):
            raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    for name in ("max_time_mins", "max_eval_time_mins"):
        value = getattr(search, name)
        if value is not None and not (isinstance(value, Real) and 0 < float(value) < math.inf):
            raise ValueError(f"{name} must be a positive number of minutes, not {value!r}.")
    if search.n_jobs is not None and not (isinstance(search.n_jobs, Integral) and search.n_jobs):
        raise ValueError(f"n_jobs must be a count, or -1 for every core, not {search.n_jobs!r}.")
    if search.client is not None and not hasattr(search.client, "scheduler_info"):
        raise TypeError(f"client must be a dask.distributed.Client, not {search.client!r}.")


def draw_seed(random_state: Any) -> int:
    """A seed that leaves the global generator, and any generator passed in, as it was."""
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    if isinstance(random_state, np.random.RandomState):
        return int(deepcopy(random_state).randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(deepcopy(random_state)).integers(2**31))
    raise ValueError(f"random_state must be None or from 0 to 2**32 - 1, not {random_state!r}.")


def plan_study(
    search: Any, X: Any, y: Any, sample_weight: Any, groups: Any, *, classifies: bool, seed: int
) -> Study:
    if y is None:
        raise ValueError("The search requires y to be passed, but the target y is None.")
    check_data(X, y)
    index = y.index if isinstance(y, pd.Series) else None
    X, y = read_table(X), _read_target(y, classifies)
    per_row = _read_per_row(len(y), sample_weight, groups)
    scorer = read_scoring(search.scoring, np.unique(y) if classifies else None)
    folds = make_splits(search.cv, X, y, per_row, classifies=classifies, seed=seed)
    spare = spare_splits(search.cv, X, y, per_row, classifies=classifies, seed=seed)
    _try_scorer(scorer, y, folds, classifies)
    cleaning = cleaning_steps(X)
    profile = _profile(y, folds, count_columns(X, cleaning), scorer, classifies)
    profile = replace(profile, sparse=sparse.issparse(X) and "dense" not in dict(cleaning))
    space = make_space(
        search.config_dict,
        search.template,
        profile,
        needs=scorer.methods,
        weighted="sample_weight" in per_row,
    )
    inner = inner_cv(search.cv, folds, per_row, classifies=classifies, seed=seed)
    assembler = Assembler(space.operators, seed, cleaning, inner, named=isinstance(X, pd.DataFrame))
    evaluator = Evaluator(
        X,
        y,
        per_row,
        folds,
        scorer,
        assembler,
        classifies,
        spare_folds=[fold for deal in spare if len(deal) == len(folds) for fold in deal],
        # The user's own operators and scorers may look columns up by name.
        as_arrays=not (isinstance(search.config_dict, Mapping) or scorer.reads_table),
        in_order=runs_forward(folds),
        index=None if scorer.built_in else index,
    )
    return Study(space, evaluator)


def _read_target(y: Any, classifies: bool) -> np.ndarray:
    values = np.asarray(y)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values.ravel()
    if values.ndim != 1:
        raise ValueError(f"y must have one value per row, but its shape is {values.shape}.")
    if values.dtype == object:
        values = pd.Series(values).infer_objects().to_numpy()
    return _read_labels(values) if classifies else _read_numbers(values)


def _read_labels(values: np.ndarray) -> np.ndarray:
    check_classes(values)
    if values.dtype == object:
        if pd.api.types.infer_dtype(values) != "string":
            raise ValueError("y's labels must be all numbers or all text: try y.astype(str).")
        return values.astype(str)  # NumPy sorts its own strings far faster than Python's.
    if values.dtype.kind == "f" and not np.all(np.isfinite(values) & (values == values.round())):
        raise ValueError("y is continuous, not a set of classes. Use SearchRegressor.")
    return values


def _read_numbers(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind in "mM":  # As numbers these would be ticks, in a unit nobody chose.
        raise ValueError("y holds dates or durations. Give it a unit: y / pd.Timedelta(days=1).")
    try:
        numbers = values.astype(float)
    except ValueError as error:
        raise ValueError(f"y must be numbers ({error}). For labels use SearchClassifier.") from None
    if not np.isfinite(numbers).all():
        raise ValueError("y has infinite values. Drop those rows.")
    return numbers


def _read_per_row(rows: int, sample_weight: Any, groups: Any) -> dict[str, np.ndarray]:
    per_row = {}
    if sample_weight is not None:
        per_row["sample_weight"] = read_weights(sample_weight, rows)
    if groups is not None:
        per_row["groups"] = read_per_row("groups", groups, rows)
    return per_row


def _try_scorer(scorer: Scorer, y: np.ndarray, folds: Folds, classifies: bool) -> None:
    """Refuse at once a metric that cannot score these folds, as "f1" cannot score three classes."""
    if not scorer.built_in:
        return
    for number, (train, test) in enumerate(folds[:20]):
        model = DummyClassifier() if classifies else DummyRegressor()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                score = scorer(model.fit(train[:, None], y[train]), test[:, None], y[test])
            if math.isnan(score):
                raise ValueError("it is undefined there, for lack of rows or of a class.")
        except (ValueError, AttributeError, TypeError) as error:
            labels = pd.Series(y).value_counts(ascending=True).index.tolist() * classifies
            shared = set(y[train]) & set(y[test])
            absent = [label for label in labels if label not in shared]
            hint = f"Class {absent[0]!r} is too rare to be in every fold. " if absent else ""
            raise ValueError(
                f"scoring={scorer.name!r} does not suit this y. "
                f"{hint}On fold {number}, {describe(error)}"
            ) from error


def _profile(
    y: np.ndarray, folds: Folds, columns: int, scorer: Scorer, classifies: bool
) -> Profile:
    rows = max(len(train) for train, _ in folds)
    if not classifies:
        return Profile(rows, columns, spread=float(f"{y.std():.2g}") or 1.0)
    sizes = np.unique(y, return_counts=True)[1]
    imbalanced = bool(sizes.max() >= IMBALANCE * sizes.min())
    return Profile(rows, columns, len(sizes), imbalanced, scorer.rewards_balance)
