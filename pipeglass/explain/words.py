"""Wording that the explanations and the views share."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """For example "1 row" or "1,200 rows". Give `plural` if it is not the noun and an "s"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
