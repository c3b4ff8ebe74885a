"""The folds that every candidate of a search is scored on."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from copy import deepcopy
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    check_cv,
)

Folds = list[tuple[np.ndarray, np.ndarray]]

DEFAULT_FOLDS = 5
INNER_FOLDS = 3
# From here on, one fold's score is steady enough that four more would only cost time.
HOLDOUT_ROWS = 50_000
# Balancing the classes takes a step per group, and among this many, chance balances them.
MAX_STRATIFIED_GROUPS = 2000
# The fewer the rows, the more a score owes to how they were dealt: (rows below, further deals).
SPARE_ROUNDS = (2000, 3), (5000, 2), (10_000, 1)


def make_splits(
    cv: Any, X: Any, y: np.ndarray, per_row: Mapping[str, Any], *, classifies: bool, seed: int
) -> Folds:
    """Pairs of training and test row positions, leaving out any in which a side weighs nothing."""
    groups, weights = per_row.get("groups"), per_row.get("sample_weight", np.ones(len(y)))
    if cv is None:
        folds = _default_folds(y, groups, classifies, seed)
    elif isinstance(cv, Integral):
        # In a table sorted by a numeric target, each fold would hold values no other reaches.
        is_sorted = not classifies and (np.all(y[1:] >= y[:-1]) or np.all(y[1:] <= y[:-1]))
        folds = _k_folds(int(cv), y, groups, classifies, seed if is_sorted else None)
    else:
        folds = list(_seeded(check_cv(cv), seed).split(X, y, groups))
    positions = np.arange(len(y))
    folds = [(positions[train], positions[test]) for train, test in folds]
    folds = [(train, test) for train, test in folds if weights[train].any() and weights[test].any()]
    if not folds:
        raise ValueError("cv gave no usable folds. If it is a generator, pass a list instead.")
    return folds


def spare_splits(
    cv: Any, X: Any, y: np.ndarray, per_row: Mapping[str, Any], *, classifies: bool, seed: int
) -> list[Folds]:
    """The default folds, dealt anew a few times. Only their owner knows how to redeal others."""
    if cv is not None or "groups" in per_row:
        return []
    rounds = next((count for rows, count in SPARE_ROUNDS if len(y) < rows), 0)
    seeds = np.random.default_rng(seed).integers(2**31, size=rounds).tolist()
    return [make_splits(cv, X, y, per_row, classifies=classifies, seed=each) for each in seeds]


def runs_forward(folds: Folds) -> bool:
    """Whether every fold is tested on rows that come after all those it trains on."""
    return all(train.max() < test.min() for train, test in folds)


def inner_cv(
    cv: Any, folds: Folds, per_row: Mapping[str, Any], *, classifies: bool, seed: int
) -> Any:
    """The folds for stackers: in a time series, they too may learn only from the past."""
    if runs_forward(folds):
        return TimeSeriesSplit(INNER_FOLDS, gap=getattr(cv, "gap", 0))
    if "groups" in per_row or (classifies and np.all(per_row.get("sample_weight", 1))):
        return INNER_FOLDS
    # Rows often come in blocks, of like targets or of no weight, and a fold must not be one block.
    return KFold(INNER_FOLDS, shuffle=True, random_state=seed)


def nested_order(strata: np.ndarray, seed: int) -> np.ndarray:
    """A shuffle whose every beginning has all the strata, each in about its true share."""
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    codes = pd.factorize(strata)[0][shuffled]
    ranks = pd.Series(codes).groupby(codes).cumcount().to_numpy()
    return shuffled[np.argsort(ranks / np.bincount(codes)[codes], kind="stable")]


def _seeded(splitter: Any, seed: int) -> Any:
    """A copy that shuffles by the search's seed, where it would have used the global generator."""
    splitter = deepcopy(splitter)
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter.random_state = seed
    return splitter


def _default_folds(y: np.ndarray, groups: Any, classifies: bool, seed: int) -> Folds:
    strata = y if classifies else np.zeros(len(y))
    if groups is not None:
        sizes = pd.Series(groups).groupby(strata).nunique().to_numpy()
        scarce = sizes[(sizes > 1) & (sizes < len(pd.unique(groups)))]
        return _k_folds(int(scarce.min(initial=DEFAULT_FOLDS)), y, groups, classifies, None)
    if len(y) >= HOLDOUT_ROWS:
        order = nested_order(strata, seed)
        test_rows = min(len(y) // DEFAULT_FOLDS, HOLDOUT_ROWS)
        return [(np.sort(order[:-test_rows]), np.sort(order[-test_rows:]))]
    # Many metrics need every class in every fold. A class of one row is only ever trained on.
    _, codes, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    count = int(sizes[sizes > 1].min(initial=DEFAULT_FOLDS)) if classifies else DEFAULT_FOLDS
    lone = np.flatnonzero(sizes[codes] == 1)
    folds = _k_folds(count, y, None, classifies, seed)
    return [(np.union1d(train, lone), np.setdiff1d(test, lone)) for train, test in folds]


def _k_folds(count: int, y: np.ndarray, groups: Any, classifies: bool, seed: int | None) -> Folds:
    """Shuffled if there is a seed."""
    if count < 2:
        raise ValueError(f"cv must be 2 or more, not {count}.")
    unit, available = ("rows", len(y)) if groups is None else ("groups", len(pd.unique(groups)))
    if available < count:
        raise ValueError(
            f"{count} folds need at least {count} {unit}, and there are only {available}. "
            "Pass a smaller cv."
        )
    if groups is None:
        kind = StratifiedKFold if classifies else KFold
        splitter = kind(count, shuffle=seed is not None, random_state=seed)
    else:
        stratify = classifies and available <= MAX_STRATIFIED_GROUPS
        splitter = StratifiedGroupKFold(count) if stratify else GroupKFold(count)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        return list(splitter.split(y, y, groups))
