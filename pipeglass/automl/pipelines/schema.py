"""What the training table was like, so that later tables can be made to match it."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline

from ..cleaning import BLANKS, as_dense, as_numbers
from .tables import sample_rows


class Schema:
    """The columns of a training table, and the medians of one that is all numbers."""

    def __init__(self, X: Any) -> None:
        self.width = X.shape[1]
        self.names = list(X.columns) if isinstance(X, pd.DataFrame) else []
        self._numeric: set[Any] = set()
        self._medians: Any = None
        if not sparse.issparse(X):
            table = pd.DataFrame(sample_rows(X))
            self._numeric = {name for name, dtype in table.dtypes.items() if dtype.kind in "biuf"}
            if len(self._numeric) == self.width:
                self._medians = table.astype(float).median().to_numpy()

    def match(self, X: Any, pipeline: Pipeline) -> Any:
        """X as the pipeline that was fitted on the training table can take it."""
        by_name = self.names and isinstance(X, pd.DataFrame)
        if not by_name and X.shape[1] != self.width:
            raise ValueError(f"X has {X.shape[1]} columns, and the search saw {self.width}.")
        if self.names:
            X = self._in_order(X) if by_name else pd.DataFrame(as_dense(X), columns=self.names)
            X = self._read_text_as_numbers(X)
        return X if self._medians is None or sparse.issparse(X) else self._fill_gaps(X, pipeline)

    def _in_order(self, X: pd.DataFrame) -> pd.DataFrame:
        X = X.rename(columns=self._respelt(X.columns))
        if missing := [name for name in self.names if name not in X.columns]:
            listed = ", ".join(map(repr, missing[:5])) + ", …" * (len(missing) > 5)
            raise ValueError(f"X lacks columns that the search was fitted on: {listed}.")
        return X[self.names].copy()

    def _respelt(self, columns: pd.Index) -> dict[Any, Any]:
        """The training name of each column that alone differs from it only in case or spaces."""
        absent = [name for name in self.names if name not in columns]
        strange = columns.difference(self.names, sort=False) if absent else []
        alike = defaultdict(list)
        for name in [*strange, *absent]:
            alike[str(name).strip().casefold()].append(name)
        pairs = (names for names in alike.values() if len(names) == 2)
        return {given: known for given, known in pairs if given in columns and known not in columns}

    def _read_text_as_numbers(self, X: pd.DataFrame) -> pd.DataFrame:
        for name, dtype in X.dtypes.items():
            if name in self._numeric and dtype.kind not in "biuf":
                X[name] = _read_numbers(X[name], name)
        return X

    def _fill_gaps(self, X: Any, pipeline: Pipeline) -> Any:
        """Replace only what the pipeline refuses, so that where it has an answer, that stands."""

        def as_trained(values: np.ndarray) -> Any:
            return pd.DataFrame(values, columns=self.names) if self.names else values

        def refuses(value: float) -> bool:
            try:
                pipeline.predict(as_trained(np.full((1, self.width), value)))
            except ValueError:
                return True
            return False

        values = pd.DataFrame(X).to_numpy(dtype=float, na_value=np.nan)
        if np.isfinite(values).all():
            return X
        if np.isinf(values).any() and refuses(np.inf):
            values = np.where(np.isinf(values), np.nan, values)
        if np.isnan(values).any() and refuses(np.nan):
            values = np.where(np.isnan(values), self._medians, values)
        return as_trained(values)


def _read_numbers(column: pd.Series, name: Any) -> np.ndarray:
    """A column that was numbers in training. A percentage is refused: "5%" may mean 5 or 0.05."""
    numbers, text = as_numbers(column).ravel(), column.astype(str).str.strip()
    gaps = column.isna() | text.str.lower().isin({*BLANKS, "inf", "-inf"})
    unclear = text[~gaps & (np.isnan(numbers) | text.str.contains("%"))]
    if len(unclear):
        raise ValueError(f"Column {name!r} held numbers in training, not {unclear.iloc[0]!r}.")
    return numbers
