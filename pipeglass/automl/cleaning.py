"""Steps that read untidy columns of a raw table. An exported script carries those it uses."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .columns import check_columns, input_names

DATE_PARTS = ("days since 1970", "month", "day", "weekday", "hour")
BLANKS = ("", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none", "missing")


class DateParts(TransformerMixin, BaseEstimator):
    """Turn each date into days since 1970, month, day, weekday and hour.

    Parameters
    ----------
    date_format : str, default="ISO8601"
        How dates that come as text are usually written. What cannot be read counts as missing.
    """

    def __init__(self, date_format: str = "ISO8601") -> None:
        self.date_format = date_format

    def fit(self, X: Any, y: Any = None) -> Any:
        """Note the table's columns; there is nothing to learn."""
        check_columns(self, X, reset=True)
        self.sources_ = np.repeat(np.arange(self.n_features_in_), len(DATE_PARTS))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return five numbers for each column."""
        parts = []
        for _, column in pd.DataFrame(X).items():
            dates = as_dates(column, self.date_format)
            days = (dates - pd.Timestamp("1970-01-01")).dt.total_seconds() / 86400
            parts += [days, dates.dt.month, dates.dt.day, dates.dt.day_of_week, dates.dt.hour]
        return np.column_stack(parts).astype(float)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """Names such as "born weekday"."""
        names = input_names(self, input_features)
        return np.array([f"{name} {part}" for name in names for part in DATE_PARTS], dtype=object)


def as_dates(column: pd.Series, date_format: str) -> pd.Series:
    """Dates with no time zone: a zoned column keeps its local time, and zoned text becomes UTC."""
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if column.dtype.kind == "M":
        return column.dt.tz_localize(None)
    rows, text = _distinct_text(column)
    dates = pd.to_datetime(text, format=date_format, errors="coerce", utc=True)
    for other in ("ISO8601", "mixed"):  # For dates that are not written like the rest.
        unread = text[dates.isna()]
        unread = unread[unread.str.contains(r"\d.+\d\d|\d\d.+\d")]
        if len(unread):
            order = other == "mixed" and _day_is_first(unread, date_format)
            read = pd.to_datetime(unread, format=other, dayfirst=order, errors="coerce", utc=True)
            dates = pd.concat([dates.drop(unread.index), read]).sort_index()
    if column.dtype.kind in "iuf" and dates.isna().all() and column.notna().any():
        raise ValueError(f"Column {column.name!r} held dates in training, and now holds numbers.")
    return dates.dt.tz_localize(None).iloc[rows]


def _day_is_first(text: pd.Series, date_format: str) -> bool:
    """The order that a number over 12 gives away, or else the one that training had."""
    pairs = text.str.extract(r"^(\d\d?)[-/.](\d\d?)[-/.]").astype(float)
    first, second = (pairs > 12).any()
    return bool(first) if first != second else date_format.startswith("%d")


def _distinct_text(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Each row's place among the column's distinct texts, and those: each is then read once."""
    rows, texts = pd.factorize(column.astype(object).astype(str), use_na_sentinel=False)
    return rows, pd.Series(texts).str.strip()


def as_finite(table: Any) -> np.ndarray:
    """Numbers, with infinity as missing."""
    numbers = pd.DataFrame(table).to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def as_numbers(table: Any, decimal: str = ".", unit: str = "") -> np.ndarray:
    """Read numbers held as text, and durations as seconds. The rest, and infinity, are missing."""
    columns = []
    for name, column in pd.DataFrame(table).items():
        if column.dtype.kind == "m":
            column = column.dt.total_seconds()
        elif column.dtype.kind not in "biuf":
            rows, text = _distinct_text(column)
            text = _without_unit(text, unit, name) if unit else text
            column = _read_numbers(text, decimal).iloc[rows]
        columns.append(column.to_numpy(dtype=float, na_value=np.nan))
    return as_finite(np.column_stack(columns))


def split_units(text: pd.Series) -> pd.DataFrame:
    """The "number" and "unit" of text such as "70 kg" or "2 Years"; other text has neither."""
    number, unit = r"[^a-z]*?\d\+?", r"(?!e[-+]?\d+$)(?:[^\W\d_]|[°/]).*?"
    parts = text.str.lower().str.extract(rf"^\s*(?P<number>{number})\s*(?P<unit>{unit})\.?\s*$")
    # "2 years" has the unit of "1 year", but "ms" is not "m".
    return parts.assign(unit=parts["unit"].str.replace(r"(?<=[a-z]{2})s$", "", regex=True))


def _without_unit(text: pd.Series, unit: str, name: Any) -> pd.Series:
    parts = split_units(text)
    bare = parts["unit"].isna()
    others = text[~bare & (parts["unit"] != unit)]
    if len(others):
        raise ValueError(f"Column {name!r} was in {unit!r} in training, unlike {others.iloc[0]!r}.")
    return text.where(bare, parts["number"])


def _read_numbers(text: pd.Series, decimal: str) -> pd.Series:
    text = text.str.lower().str.replace(r"[\s$€£¥%<>~]|\+$", "", regex=True)
    text = text.str.replace(r"^\((.*)\)$", r"-\1", regex=True).str.replace("−", "-")
    group = "," if decimal == "." else "."
    grouped = text.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}([{group}]\d{{3}})+([{decimal}]\d*)?")
    text = text.mask(grouped, text.str.replace(group, "", regex=False))
    text = text.str.replace(decimal, ".", regex=False).replace({"true": "1", "false": "0"})
    return pd.to_numeric(text, errors="coerce")


class CategoryMatcher(TransformerMixin, BaseEstimator):
    """Write each category as text, spelt as it was in training.

    Gaps become "missing". A value that training never saw is matched regardless of spaces, case
    and leading zeros: 1 to "01", and "" to a gap. Values that differed in training stay apart.
    """

    def fit(self, X: Any, y: Any = None) -> Any:
        """Learn each column's spellings, the commonest first."""
        check_columns(self, X, reset=True)
        self.spellings_ = []
        for _, column in pd.DataFrame(X).items():
            codes, texts = self._distinct(column)
            self.spellings_.append(
                [texts[i] for i in np.argsort(-np.bincount(codes), kind="stable")]
            )
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Return the table as text."""
        check_is_fitted(self)
        check_columns(self, X, reset=False)
        columns = []
        for (_, column), known in zip(pd.DataFrame(X).items(), self.spellings_, strict=True):
            codes, texts = self._distinct(column)
            if unseen := set(texts).difference(known):
                alike = {self._gist(text): text for text in reversed(known)}
                texts = [alike.get(self._gist(t), t) if t in unseen else t for t in texts]
            columns.append(np.array(texts, dtype=object)[codes])
        return np.column_stack(columns)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """The names of the inputs."""
        return np.array(input_names(self, input_features), dtype=object)

    def _distinct(self, column: pd.Series) -> tuple[np.ndarray, list[str]]:
        if infer_dtype(column).startswith("mixed"):  # It may hold lists, which have no hash.
            column = column.map(self._write)
        codes, values = pd.factorize(column, use_na_sentinel=False)
        return codes, [self._write(value) for value in values]

    @staticmethod
    def _write(value: Any) -> str:
        if pd.isna(value) is True:
            return "missing"
        whole = isinstance(value, float) and value.is_integer()
        return str(int(value) if whole else value).strip() or "missing"

    @staticmethod
    def _gist(text: str) -> str:
        """What is left of a category however it is typed, or saved and read again."""
        text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
        if number := re.fullmatch(r"\+?(-?)0*(\d+)(?:\.(\d*?)0*)?", text):
            return "{}{}.{}".format(*number.groups(""))
        return "" if text in BLANKS else text


def as_dense(table: Any) -> np.ndarray:
    """Fill in the zeros of a sparse matrix."""
    return table.toarray() if hasattr(table, "toarray") else np.asarray(table)
