"""The user's rows for one phase: checked against the model, and read without being copied."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ...checks import check_data, count_rows
from ..words import counted
from . import matrices
from .matrices import Matrix
from .plan import Expected

FIRST_ROWS = 50


class Dataset:
    """A table and its target, with columns as the model expects them."""

    def __init__(
        self, X: Matrix, y: Any, expected: Expected | None, names: tuple[str, str] = ("X", "y")
    ) -> None:
        check_data(X, y, names=names)
        if isinstance(X, dict | set):
            raise TypeError(f"{names[0]} must be a table (DataFrame or array), not a dict or set.")
        self.X, self.y, self.name, self.expected = X, y, names[0], expected
        self.n_rows = count_rows(X)
        self.index = X.index if matrices.is_pandas(X) else pd.RangeIndex(self.n_rows)
        self.absent: list[str] = []
        self.doubt: str | None = None  # Why these may not be the rows that the model trained on.
        if expected:
            self._check_columns(expected)

    def column_names(self) -> list[str]:
        first = self.values(np.arange(1))
        if not matrices.is_flat(first):
            return matrices.column_names(first) or [f"x{n}" for n in range(matrices.width(first))]
        if getattr(first, "name", None) not in (None, ""):
            return [str(first.name)]
        return ["text" if isinstance(matrices.to_array(first)[0, 0], str) else "x0"]

    def values(self, rows: np.ndarray | None) -> Matrix:
        X = _as_table(self.X if rows is None else matrices.take_rows(self.X, rows))
        own = self._own_names()
        if self.expected is None or self.expected.names in (None, own):
            return X
        names = self.expected.names
        if own is None:
            # Stages that were fitted on a frame may pick their columns by name.
            if isinstance(X, pd.DataFrame):
                return X.set_axis(names, axis=1)
            is_table = isinstance(X, np.ndarray) and X.ndim == 2 and self.expected.lends_names
            return pd.DataFrame(X, columns=names).infer_objects() if is_table else X
        if matrices.is_pandas(X):
            return X.reindex(columns=names)
        return X.with_columns(**dict.fromkeys(self.absent, float("nan"))).select(names)

    def target(self, rows: np.ndarray | None) -> np.ndarray | None:
        if self.y is None:
            return None
        y = np.array(self.y if rows is None else matrices.take_rows(self.y, rows))
        return y[:, 0] if y.shape[1:] == (1,) else y

    def sample(self, size: int) -> np.ndarray | None:
        """The first rows and a seeded choice of the rest; None if all of them fit."""
        if self.n_rows <= size:
            return None
        rest = np.random.default_rng(0).choice(self.n_rows - FIRST_ROWS, size - FIRST_ROWS, False)
        return np.concatenate([np.arange(FIRST_ROWS), np.sort(rest) + FIRST_ROWS])

    def locate(self, label: Any) -> int:
        """The position of the first row with this label, given as itself or as typed text."""
        for reading in self._readings(label):
            with suppress(KeyError, TypeError, ValueError, pd.errors.InvalidIndexError):
                place = self.index.get_loc(reading)
                if isinstance(place, int | np.integer):
                    return int(place)
                if (places := np.arange(self.n_rows)[place]).size:
                    return int(places[0])
        if isinstance(label, str) and isinstance(self.index, pd.MultiIndex):
            typed = [part.strip(" '\"") for part in label.strip("() ").split(",")]
            for position, parts in enumerate(self.index):
                if [*map(str, parts)] == typed:
                    return position
        examples = _listing([*map(str, self.index[:3])])
        raise KeyError(f"{self.name} has no row labelled {label!r}. Its labels begin {examples}.")

    @staticmethod
    def _readings(label: Any) -> list[Any]:
        if not isinstance(label, str):
            return [label, str(label)]
        text = label.strip().strip("'\"")
        readings: list[Any] = [label, text]
        for number in (int, float):
            with suppress(ValueError):
                readings.append(number(text.replace(",", "")))
        return readings

    def _own_names(self) -> list[str] | None:
        """None also for a frame made from an array, when the model knows better names."""
        is_numbered = isinstance(getattr(self.X, "columns", None), pd.RangeIndex)
        if is_numbered and self.expected and self.expected.names and self.expected.lends_names:
            return None
        return matrices.column_names(self.X)

    def _check_columns(self, expected: Expected) -> None:
        own = self._own_names()
        if own is None or expected.names is None:
            first = _as_table(matrices.take_rows(self.X, np.arange(1)))
            if (width := matrices.width(first)) != expected.width:
                raise ValueError(
                    f"{self.name} has {counted(width, 'column')}, "
                    f"but the model was fitted on {expected.width:,}."
                )
        elif own != expected.names:
            present = set(own)
            self.absent = [name for name in expected.names if name not in present]
            if faults := _column_faults(own, expected):
                raise ValueError(
                    f"{self.name} does not have the columns that the model was fitted on. {faults}"
                )


def _column_faults(own: list[str], expected: Expected) -> str:
    assert expected.names is not None
    by_name = expected.required is not None
    present, known = Counter(own), set(expected.names)
    needed = expected.names if expected.required is None else expected.required
    faults = {
        "Missing": [name for name in needed if name not in present],
        "Unexpected": [] if by_name else [name for name in own if name not in known],
        "Repeated": [name for name, count in present.items() if count > 1],
    }
    found = " ".join(f"{fault}: {_listing(names)}." for fault, names in faults.items() if names)
    if found or by_name:
        return found
    return f"They are in a different order; it expects {_listing(expected.names)}."


def _listing(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def _as_table(X: Matrix) -> Matrix:
    """Rows given as lists of equal length become an array; documents stay a list."""
    if hasattr(X, "shape"):
        return X
    is_row = [isinstance(row, list | tuple | np.ndarray) for row in X]
    if X and all(is_row) and len(set(map(len, X))) == 1:
        return pd.DataFrame(list(X)).to_numpy()
    return list(X)
