"""Class labels that scikit-learn refuses, such as the intervals that `pandas.cut` makes."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

_REFUSED = {"interval", "period", "date", "time"}


def as_text_labels(y: Any) -> tuple[Any, dict[str, Any]]:
    """y with such labels written as text, and the label that each text stands for."""
    values = np.ravel(y)
    if infer_dtype(values) not in _REFUSED or pd.isna(values).any():
        return y, {}
    codes, labels = pd.factorize(values)
    originals = {str(label): label for label in labels}
    text = np.array([str(label) for label in labels])[codes].reshape(np.shape(y))
    return pd.Series(text, y.index) if isinstance(y, pd.Series) else text, originals


def restore_labels(text: Any, originals: dict[str, Any]) -> Any:
    """Undo `as_text_labels`."""
    return np.array([originals[each] for each in text], dtype=object) if originals else text
