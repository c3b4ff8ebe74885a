"""Checks of the user's data that every entry point makes, so that each error reads the same."""

from collections.abc import Sized
from typing import Any

import numpy as np
import pandas as pd


def count_rows(table: Any) -> int:
    """The number of rows of a frame, array, sparse matrix or list."""
    return int(table.shape[0]) if hasattr(table, "shape") else len(table)


def _has_rows(value: Any) -> bool:
    sized = getattr(value, "shape", None) or isinstance(value, Sized)
    return bool(sized) and not isinstance(value, str | bytes)


def check_data(X: Any, y: Any = None, *, names: tuple[str, str] = ("X", "y")) -> None:
    """Refuse an empty table, and a target of another length or with gaps."""
    x_name, y_name = names
    if not _has_rows(X):
        raise TypeError(f"{x_name} must be a table (DataFrame or array), not {type(X).__name__}.")
    rows = count_rows(X)
    if rows == 0:
        raise ValueError(f"{x_name} is empty: it has no rows.")
    if 0 in getattr(X, "shape", ()):
        raise ValueError(f"{x_name} is empty: it has no columns.")
    if y is None:
        return
    if not _has_rows(y) or isinstance(y, dict | set):
        raise TypeError(
            f"{y_name} must hold a value for each row (a Series, array or list), "
            f"not be {type(y).__name__}."
        )
    if count_rows(y) != rows:
        raise ValueError(
            f"{x_name} and {y_name} have different lengths: "
            f"{x_name} has {rows:,} rows and {y_name} has {count_rows(y):,}."
        )
    # A list is read as objects, or NumPy would turn NaN among text into the word "nan".
    target = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    gaps = np.flatnonzero(pd.isna(target).reshape(rows, -1).any(axis=1))
    if gaps.size:
        raise ValueError(
            f"{y_name} has missing values (NaN) in {gaps.size:,} of {rows:,} rows, "
            f"first at position {gaps[0]}. Drop those rows or fill them in."
        )


def check_classes(y: Any) -> None:
    """Refuse training labels that are all the same."""
    classes = pd.unique(np.asarray(y).ravel()).tolist()
    if len(classes) < 2:
        raise ValueError(f"y has only one class ({classes[0]!r}); a classifier needs two or more.")


def read_per_row(name: str, given: Any, rows: int) -> np.ndarray:
    """An argument that has one value for each row, as a flat array."""
    values = np.asarray(given)
    if values.shape not in ((rows,), (rows, 1)):
        raise ValueError(
            f"{name} must have one value for each of the {rows:,} rows, "
            f"but its shape is {values.shape}."
        )
    if pd.isna(values).any():
        raise ValueError(f"{name} has missing values.")
    return values.ravel()


def read_weights(sample_weight: Any, rows: int) -> np.ndarray:
    """One weight for each row, as floats."""
    weights = read_per_row("sample_weight", sample_weight, rows).astype(float)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("sample_weight must be finite, never negative, and not all zero.")
    return weights
