"""The folds on which variants are compared: those asked for, else a search's own, else five."""

from copy import deepcopy
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn import model_selection
from sklearn.model_selection import GroupKFold, check_cv

from ..engine.estimators import attribute
from ..engine.matrices import is_pandas
from ..tracing import Trace

FOLDS = 5
_MIXES_GROUPS = (
    model_selection.KFold,
    model_selection.StratifiedKFold,
    model_selection.RepeatedKFold,
    model_selection.RepeatedStratifiedKFold,
    model_selection.ShuffleSplit,
    model_selection.StratifiedShuffleSplit,
)
_PASS_GROUPS = (
    "The search kept groups of rows together, and plain folds would leak between them. Pass them: "
    "pg.ablate(search, X, y, groups=groups)."
)


class Folds(NamedTuple):
    """Pairs of training and held-out positions, what they are in words, and the rows' groups."""

    pairs: list[tuple[np.ndarray, np.ndarray]]
    description: str
    groups: np.ndarray | None


def choose_folds(trace: Trace, X: Any, y: np.ndarray, cv: Any, groups: Any) -> Folds:
    """The folds of `cv`. Without one, a search's rows are split as that search split them."""
    groups = None if groups is None else np.asarray(groups)
    classifies = trace.task == "classification"
    if cv is not None or trace.pipeline is trace.model:
        return _split(FOLDS if cv is None else cv, X, y, groups, classifies)
    folds = _as_searched(trace, X, y, groups, classifies)
    if len(folds.pairs) != 1:
        return folds
    # One split shows no spread, and any other might leak, so its held-out rows are divided.
    (train, test), groups = folds.pairs[0], folds.groups
    parts = _split(FOLDS, test, y[test], None if groups is None else groups[test], classifies)
    pairs = [(train, test[part]) for _, part in parts.pairs]
    return Folds(pairs, f"{FOLDS} parts of the search’s held-out rows", groups)


def _as_searched(trace: Trace, X: Any, y: np.ndarray, groups: Any, classifies: bool) -> Folds:
    search, cv = trace.model, attribute(trace.model, "cv")
    own = attribute(search, "cv_") or (cv if isinstance(cv, list | tuple) else None)
    was_grouped = "groups" in trace.per_row
    if own and (groups is None or own is cv) and _fit_these_rows(search, own, X, y):
        groups = trace.per_row.get("groups") if groups is None else groups
        if groups is None and was_grouped and any(stage.out_of_fold for stage in trace.stages):
            raise ValueError(_PASS_GROUPS)  # A stacker needs them for its inner folds.
        folds = _split(own, X, y, groups, classifies)
        return folds._replace(description=f"the search’s own {folds.description}")
    if groups is None and (was_grouped or _asks_for_groups(cv)):
        raise ValueError(_PASS_GROUPS)
    if cv is None or (groups is not None and isinstance(cv, _MIXES_GROUPS)):
        cv = FOLDS
    if not (isinstance(cv, Integral) or hasattr(cv, "split")):
        raise ValueError("The search’s folds cannot be made again for these rows. Pass cv.")
    return _split(deepcopy(cv), X, y, groups, classifies)  # Splitting may advance its generator.


def _split(cv: Any, X: Any, y: np.ndarray, groups: Any, classifies: bool) -> Folds:
    if isinstance(cv, Integral) and groups is not None:
        cv = GroupKFold(cv)
    rows = np.arange(len(y))
    splits = check_cv(cv, y, classifier=classifies).split(X, y, groups)
    pairs = [(rows[train], rows[test]) for train, test in splits]
    name = type(cv).__name__ if hasattr(cv, "split") else ""
    kind = "plain" if isinstance(cv, Integral) else name
    return Folds(pairs, " ".join(filter(None, [f"{len(pairs):,}", kind, "folds"])), groups)


def _asks_for_groups(cv: Any) -> bool:
    return hasattr(cv, "get_metadata_routing") and bool(
        cv.get_metadata_routing().consumes("split", ["groups"])
    )


def has_searched_rows(search: Any, X: Any, y: np.ndarray) -> bool:
    """Whether these are the rows that a search of ours keeps, in the same order."""
    own_X, own_y = search.training_data_
    is_labelled = is_pandas(own_X) and is_pandas(X)
    return np.array_equal(own_y, y) and (not is_labelled or X.index.equals(own_X.index))


def _fit_these_rows(search: Any, folds: Any, X: Any, y: np.ndarray) -> bool:
    """Whether the folds' positions mean these rows. Of some searches only the count is known."""
    if attribute(search, "training_data_") is not None:
        return has_searched_rows(search, X, y)
    parts = [np.asarray(part) for fold in folds for part in fold]
    return len(y) == max(len(part) if part.dtype == bool else part.max() + 1 for part in parts)
