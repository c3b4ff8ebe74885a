"""Two models on the same rows: their scores, and where they disagree."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .experiments.answering import answer, final_model
from .experiments.scoring import Judge, choose_scoring, own_scorer
from .model import INPUT
from .tracing import Trace

SIDES = ("a", "b")


@dataclass(frozen=True)
class Comparison:
    """How two models did on the test rows if there are some, otherwise on X.

    Attributes
    ----------
    scores : Series
        The scores of "a" and "b", named after the metric; empty without y.
    disagreements : DataFrame
        The rows that they predict differently, with the columns ``a``, ``b`` and, if it is known,
        ``y``. For regression they are ordered by their ``difference``, largest first.
    positions : ndarray
        The positions of those rows.
    n_rows : int
        How many rows were compared.
    wins : pair of int, or None without y
        On how many of those rows each model is right, or closer.
    """

    scores: pd.Series
    disagreements: pd.DataFrame
    positions: np.ndarray
    n_rows: int = 0
    wins: tuple[int, int] | None = None


def compare_traces(a: Trace, b: Trace, scoring: Any = None) -> Comparison:
    """Compare the traces of two models that were given the same data."""
    for traced in (a, b):
        final_model(traced, "Comparing")
    if a.task != b.task:
        raise ValueError(f"A model for {a.task} cannot be compared with one for {b.task}.")
    searched = next((t for t in (a, b) if t.scoring is not None or own_scorer(t)), a)
    metric, scorer = choose_scoring(searched, scoring)
    if not (count := a.n_rows()):
        nothing = pd.DataFrame(columns=[*SIDES])
        return Comparison(pd.Series(name=metric, dtype=float), nothing, np.arange(0))
    predictions, scores = {}, {}
    for side, traced in zip(SIDES, (a, b), strict=True):
        run = traced.run()
        raw, y = run.values(INPUT), run.target(INPUT)
        answered = answer(traced, raw, is_raw=True)
        predictions[side] = answered.labels()
        if predictions[side].ndim > 1:
            raise ValueError(f"compare takes models of one target, and {side} predicts several.")
        if y is not None:
            scores[side] = Judge(traced, scorer, raw, y).score(raw, True, answered)
    table = pd.DataFrame(predictions | ({} if y is None else {"y": y}))
    table = _other_class(table) if a.task == "classification" else _other_value(table)
    positions = table.index.to_numpy()
    table.index = run.index(INPUT)[positions]
    wins = None if y is None else _wins(table)
    return Comparison(pd.Series(scores, name=metric, dtype=float), table, positions, count, wins)


def _other_class(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["a"].astype(object) != table["b"].astype(object)]


def _other_value(table: pd.DataFrame) -> pd.DataFrame:
    table = table.assign(difference=table["b"] - table["a"])
    is_rounding = table["difference"].abs() <= 1e-7 * table["a"].abs().mean()
    return table[~is_rounding].sort_values("difference", key=abs, ascending=False, kind="stable")


def _wins(table: pd.DataFrame) -> tuple[int, int]:
    if "difference" in table:
        first, second = ((table[side] - table["y"]).abs() for side in SIDES)
    else:
        first, second = (table[side].astype(object) != table["y"].astype(object) for side in SIDES)
    return int((first < second).sum()), int((second < first).sum())
