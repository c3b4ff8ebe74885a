"""How numbers and users' text are written on screen."""

import math
import re
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def number(value: Any) -> str:
    """Any one value, numbers to about four significant digits."""
    if isinstance(value, np.datetime64 | datetime):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    if not isinstance(value, float | np.floating):
        return one_line(value)
    value = float(value)
    if math.isnan(value):
        return "NaN"
    if value.is_integer() and abs(value) < 1e12:
        return str(int(value))
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"


def aligned(values: np.ndarray) -> list[str]:
    """A column's values, with the same number of decimals wherever that hides nothing."""
    if values.dtype.kind != "f":
        return [number(value) for value in pd.Index(values, tupleize_cols=False)]
    listed = values.tolist()
    sizes = [abs(value) for value in listed if math.isfinite(value)]
    if all(size.is_integer() for size in sizes) or not 1e-3 <= max(sizes) < 1e9:
        return [number(value) for value in listed]
    decimals = max(3 - math.floor(math.log10(2 * max(sizes))), 2)
    fixed, least = f".{decimals}f", 10**-decimals
    return [
        format(value, ".1e" if 0 < abs(value) < least else fixed) if value == value else "NaN"
        for value in listed
    ]


def probability(value: float) -> str:
    """A probability that is never rounded to certainty."""
    if 0 < value < 0.001:
        return "< 0.001"
    return "> 0.999" if 0.999 < value < 1 else f"{value:.3f}"


def one_line(text: object, limit: int = 80) -> str:
    """Text without line breaks or control characters, cut to a length."""
    line = str(text)[: limit + 1]
    if not line.isprintable():
        line = _UNPRINTABLE.sub(" ", line)
    return line if len(line) <= limit else line[: limit - 1] + "…"
