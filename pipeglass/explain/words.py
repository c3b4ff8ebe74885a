"""Wording that the explanations and the views share."""

from typing import Any


def counted(count: int, noun: str, plural: str = "") -> str:
    """For example "1 row" or "1,200 rows". Give `plural` if it is not the noun and an "s"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def metric_name(scoring: Any) -> str:
    """The name of a `scoring`: itself if it is text, else that of its function."""
    if isinstance(scoring, str):
        return scoring
    name = getattr(getattr(scoring, "_score_func", scoring), "__name__", "score")
    name = name.removesuffix("_score") if name.isidentifier() else "score"
    return f"neg_{name}" if getattr(scoring, "_sign", 1) < 0 else name
