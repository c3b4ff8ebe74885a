"""The list of trials: which are shown, and in what order."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from ...automl.trials import PRUNED, Trial
from .record import FAILED, FULL, PARTIAL, Record

PAGE = 50
FILTERS = {
    "all": "All",
    FULL: "Full score",
    "front": "Pareto front",
    "playoff": "Playoff",
    PARTIAL: "Part of the data",
    PRUNED: "Stopped early",
    FAILED: "Failed",
}
_KEYS: dict[str, Callable[[Trial], Any]] = {
    "number": lambda trial: trial.number,
    "size": lambda trial: trial.candidate.size,
    "seconds": lambda trial: trial.seconds,
}
ORDERS = [f"{column}-{way}" for column in ("score", *_KEYS) for way in ("down", "up")]


class Listing:
    """The trials of a record, filtered and sorted on demand."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self._sorted: dict[tuple[str, str], list[Trial]] = {}

    @cached_property
    def groups(self) -> dict[str, Sequence[Trial]]:
        """The trials that pass each filter."""
        record = self.record
        playoff = [record.trials[number] for number in record.playoff]
        return dict(record.by_standing, all=record.trials, front=record.front, playoff=playoff)

    def page(self, only: str, order: str, start: int) -> list[Trial]:
        """One page of the trials that pass a filter."""
        if (only, order) not in self._sorted:
            column, way = order.split("-")
            self._sorted[only, order] = self._sort(only, column, descending=way == "down")
        return self._sorted[only, order][start : start + PAGE]

    def _sort(self, only: str, column: str, *, descending: bool) -> list[Trial]:
        if column != "score":
            return sorted(self.groups[only], key=_KEYS[column], reverse=descending)
        # Each standing is ranked by itself, and partial scores only against those on as much data.
        sign = -1 if descending else 1
        ordered: list[Trial] = []
        for name in self.record.by_standing if only == "all" else [only]:
            trials = sorted(self.groups[name], key=lambda trial: sign * trial.score)
            if name == PARTIAL:
                trials.sort(key=lambda trial: (-trial.fraction, -len(trial.fold_scores)))
            ordered += trials
        return ordered
