"""Look at a raw table and plan the steps that make it all numbers."""

from __future__ import annotations

import warnings
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from ..cleaning import (
    BLANKS,
    CategoryMatcher,
    DateParts,
    as_dense,
    as_finite,
    as_numbers,
    split_units,
)
from .catalogue import MAX_CELLS

MAX_CATEGORIES = 50
# Text is read as numbers or dates if this share of it can be; it is an ID if this share is unique.
MOST = 0.9
SAMPLE_ROWS = 5000

Steps = list[tuple[str, Any]]


@dataclass(frozen=True)
class Kind:
    """A kind of column, and how it is written. Columns of one kind share a branch."""

    name: str
    date_format: str = "ISO8601"
    decimal: str = "."
    unit: str = ""


NUMBERS, CATEGORIES, IDENTIFIERS = Kind("numbers"), Kind("categories"), Kind("identifiers")


def read_table(X: Any) -> Any:
    """X as a DataFrame, a two-dimensional array or a CSR matrix."""
    if sparse.issparse(X):
        return X.tocsr()
    if hasattr(X, "to_dict") and hasattr(X, "schema"):  # Polars
        X = pd.DataFrame({column.name: column.to_numpy() for column in X})
    if not isinstance(X, pd.DataFrame):
        array = np.asarray(X)
        X = np.asarray(X, dtype=object) if array.dtype.kind in "US" else array
    if X.ndim != 2:
        raise ValueError(f"X must be a table of rows and columns, but its shape is {X.shape}.")
    return X.copy(deep=False) if isinstance(X, pd.DataFrame) else X


def sample_rows(X: Any) -> Any:
    """Evenly spaced rows of a column or dense table: enough to judge it by."""
    return getattr(X, "iloc", X)[:: max(1, len(X) // SAMPLE_ROWS)]


def cleaning_steps(X: Any) -> Steps:
    """No steps for a table of finite numbers; else an imputer, or a branch per kind of column."""
    if sparse.issparse(X):
        fits = X.shape[0] * X.shape[1] <= MAX_CELLS
        steps = [("dense", _function(as_dense))] if fits else []
        return steps + [("impute", imputer())] * bool(np.isnan(X.data).any())
    table = pd.DataFrame(X)
    _check_names(table.columns)
    named = all(isinstance(name, str) for name in table.columns)
    kinds = defaultdict(list)
    for position, (name, column) in enumerate(table.items()):
        kinds[_kind_of(column)].append(name if named else position)
    if list(kinds) == [NUMBERS] and not any(_has_infinity(c) for _, c in table.items()):
        # LightGBM refuses these marks in column names, and an imputer's output has no names.
        awkward = named and table.columns.str.contains(r'[",:\[\]{}]|[^\S ]|^$').any()
        clash = named and table.columns.str.replace(" ", "_").has_duplicates
        return [("impute", imputer())] if awkward or clash or table.isna().any(axis=None) else []
    dropped = ", ".join(map(repr, kinds.pop(IDENTIFIERS, ())))
    if not kinds:
        raise ValueError("X has nothing to learn from: every column is text that never repeats.")
    if dropped:
        warnings.warn(f"Left out, as text that hardly ever repeats: {dropped}.", stacklevel=4)
    branches = [(kind.name, _branch(kind), names) for kind, names in kinds.items()]
    cleaner = ColumnTransformer(
        _numbered(branches),
        sparse_threshold=0,
        verbose_feature_names_out=_names_could_clash(kinds),
    )
    return [("clean", cleaner)]


def count_columns(X: Any, cleaning: Steps) -> int:
    """The width of the cleaned table, judged from a sample of its rows."""
    if not cleaning or sparse.issparse(X):
        return int(X.shape[1])
    return int(clone(Pipeline(cleaning)).fit_transform(sample_rows(X)).shape[1])


def imputer() -> SimpleImputer:
    return SimpleImputer(strategy="median", keep_empty_features=True)


def _has_infinity(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and bool(np.isinf(column.to_numpy(float, na_value=0)).any())


def _kind_of(column: pd.Series) -> Kind:
    if column.dtype.kind in "biuf":
        return NUMBERS
    if column.dtype.kind == "m":
        return Kind("untidy numbers")
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return Kind("dates")
    present = column.dropna()
    text = sample_rows(present).astype(str).str.strip()
    text = text[~text.str.lower().isin(BLANKS)]
    is_text = len(text) and not isinstance(column.dtype, pd.CategoricalDtype)
    if is_text and (kind := _numbers_in(text) or _dates_in(text) or _amounts_in(text, present)):
        return kind
    return IDENTIFIERS if len(text) > 10 and text.nunique() > MOST * len(text) else CATEGORIES


def _numbers_in(text: pd.Series, unit: str = "") -> Kind | None:
    """The kind of numbers that are written as text, if that is what this is."""
    shares = {mark: np.isfinite(as_numbers(text, mark, unit)).mean() for mark in ".,"}
    mark = max(shares, key=lambda each: shares[each])
    # A leading zero marks a code, and among a few values an odd one is a category of its own.
    odd_one = shares[mark] < 1 and text.nunique() <= MAX_CATEGORIES
    if shares[mark] < MOST or odd_one or text.str.fullmatch(r"0\d+").any():
        return None
    return Kind("untidy numbers", decimal=mark, unit=unit)


def _amounts_in(text: pd.Series, whole_column: pd.Series) -> Kind | None:
    """The kind of numbers that carry a unit, if no row of the whole column has another."""
    units = split_units(text.drop_duplicates())["unit"].dropna().unique()
    if len(units) != 1 or units[0] in ("st", "nd", "rd", "th"):
        return None
    kind = _numbers_in(text, units[0])
    alone = kind and split_units(whole_column.astype(str).drop_duplicates())["unit"].nunique() == 1
    return kind if alone else None


def _dates_in(text: pd.Series) -> Kind | None:
    """Dates in the format that reads most of the text; month first if both orders do as well."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        guesses = [
            guess_datetime_format(value, dayfirst=day_first)
            for day_first in (False, True)
            for value in text.iloc[:5]
        ]
    guessed = [each for each in guesses if each and "%d" in each]
    formats = dict.fromkeys(["ISO8601", *guessed, "%m/%d/%y", "%d/%m/%y"])
    shares = {
        each: pd.to_datetime(text, format=each, errors="coerce", utc=True).notna().mean()
        for each in formats
    }
    best = max(shares, key=lambda each: shares[each])
    return Kind("dates", date_format=best) if shares[best] >= MOST else None


def _branch(kind: Kind) -> Pipeline:
    if kind == CATEGORIES:
        encoder = OneHotEncoder(
            handle_unknown="infrequent_if_exist", max_categories=MAX_CATEGORIES, sparse_output=False
        )
        return Pipeline([("read", CategoryMatcher()), ("encode", encoder)])
    if kind.name == "dates":
        return Pipeline([("split", DateParts(kind.date_format)), ("impute", imputer())])
    style = {"decimal": kind.decimal, "unit": kind.unit}
    style = {name: value for name, value in style.items() if value not in (".", "")}
    reader = _function(as_finite if kind == NUMBERS else as_numbers, **style)
    return Pipeline([("read", reader), ("impute", imputer())])


def _function(function: Any, **arguments: Any) -> FunctionTransformer:
    return FunctionTransformer(function, feature_names_out="one-to-one", kw_args=arguments or None)


def _numbered(branches: list[tuple]) -> list[tuple]:
    """Tell apart branches of one name, as for dates in two formats."""
    names = [name for name, *_ in branches]
    return [
        (name if name not in names[:i] else f"{name} {names[: i + 1].count(name)}", *rest)
        for i, (name, *rest) in enumerate(branches)
    ]


def _names_could_clash(kinds: dict[Kind, list]) -> bool:
    """Whether a made-up name such as "job_title" might equal another column's."""
    stems = [(kind, str(name)) for kind, names in kinds.items() for name in names]
    starts = tuple(f"{name}_" for kind, name in stems if kind == CATEGORIES)
    starts += tuple(f"{name} " for kind, name in stems if kind.name == "dates")
    return any(name.startswith(starts) for _, name in stems)


def _check_names(names: pd.Index) -> None:
    if names.has_duplicates:
        raise ValueError(f"X has more than one column called {names[names.duplicated()][0]!r}.")
    if len({isinstance(name, str) for name in names}) > 1:
        raise TypeError(
            "Some of X's column names are text and some are not. "
            "Make them all text: X.columns = X.columns.astype(str)."
        )
