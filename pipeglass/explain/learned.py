"""What a stage was set to do, and what it learned, under the true names of its columns."""

import inspect
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from .descriptions import describe
from .engine.columns import shorten
from .engine.estimators import attribute, call, classes_of
from .model import Stage

if TYPE_CHECKING:
    from .tracing import Trace

__all__ = ["describe", "learned", "settings"]

Titled = tuple[str, pd.DataFrame]

# Fitted attributes with one value per input column: {table title: {attribute: heading}}.
_PER_COLUMN = {
    "Importances": {"feature_importances_": "importance"},
    "Scaling": {
        "mean_": "mean",
        "center_": "median",
        "data_min_": "minimum",
        "data_max_": "maximum",
        "max_abs_": "largest magnitude",
        "scale_": "scale",
        "lambdas_": "exponent λ",
    },
    "Scores": {
        "scores_": "score",
        "pvalues_": "p-value",
        "variances_": "variance",
        "ranking_": "rank",
    },
    "Values filled in": {"statistics_": "fill value"},
}
# Fitted attributes with a row per class, and a row per output column.
_PER_CLASS = {"theta_": "Class means", "means_": "Class means", "centroids_": "Class centres"}
_PER_OUTPUT = {"components_": "Loadings", "cluster_centers_": "Cluster centres"}
_LARGEST_DENSE = 5_000_000
_MOST_CATEGORIES = 20


def settings(stage: Stage) -> dict[str, str]:
    """The stage's parameters that differ from their defaults, as text.

    A stacker has those of its model, then its own.
    """
    if stage.kind == "join":
        weights = attribute(stage.estimator, "transformer_weights")
        return {"transformer_weights": _spell(weights)} if weights else {}
    found = _changed_parameters(stage.inner)
    if stage.estimator is not stage.inner:
        own = _changed_parameters(stage.estimator)
        found |= {name: value for name, value in own.items() if name != "estimator"}
    return found


def _changed_parameters(estimator: Any) -> dict[str, str]:
    if not hasattr(estimator, "get_params"):
        return {}
    # Subclasses, as in XGBoost, pass parameters on to the constructors of their bases.
    defaults = {
        name: parameter.default
        for cls in reversed(type(estimator).__mro__)
        if inspect.isfunction(constructor := vars(cls).get("__init__"))
        for name, parameter in inspect.signature(constructor).parameters.items()
    }
    try:
        given = estimator.get_params(deep=False)
    except AttributeError:  # It does not keep its parameters under their own names.
        return {}
    return {
        name: _spell(value)
        for name, value in given.items()
        if name not in ("estimators", "steps")
        and not _is_default(value, defaults.get(name, inspect.Parameter.empty))
    }


def _is_default(value: Any, default: Any) -> bool:
    if isinstance(value, int | float) and isinstance(default, int | float):
        return value == default or (value != value and default != default)
    return value is default or (type(value) is type(default) and repr(value) == repr(default))


def _spell(value: Any) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    text = getattr(value, "__name__", None) if callable(value) else None
    return shorten(" ".join((text or repr(value)).split()), 120)


def learned(trace: "Trace", stage: Stage | str) -> list[Titled]:
    """What a fitted stage learned, as titled tables.

    Tables about columns come first and are indexed by the names of the stage's inputs.
    """
    stage = trace.node(stage)
    if not stage.fitted or stage.inner is None:
        return []
    classes = classes_of(stage.inner)
    # Models inside some wrappers know the classes only by number.
    if classes == tuple(range(len(trace.classes))):
        classes = trace.classes
    names = pd.Index([feature.name for feature in stage.inputs], name="column")
    return call(lambda: list(_tables(stage, names, [f"class {label}" for label in classes])))


def _tables(stage: Stage, names: pd.Index, classes: list[str]) -> Iterator[Titled]:
    model = stage.inner
    yield from _coefficients(model, names, classes)
    yield from _column_statistics(stage, names)
    for name, title in _PER_CLASS.items():
        yield from _matrix(title, attribute(model, name), names, classes)
    yield from _naive_bayes(model, names, classes)
    for name, title in _PER_OUTPUT.items():
        # Nystroem's components are training rows, not weights.
        if not hasattr(model, "component_indices_"):
            yield from _matrix(title, attribute(model, name), names, _shorts(stage))
    yield from _lists(stage, names)
    yield from _overall(stage, classes)


def _shorts(stage: Stage) -> list[str]:
    return [feature.short for feature in stage.outputs]


def _matrix(title: str, values: Any, names: pd.Index, headings: list[str]) -> Iterator[Titled]:
    """A table of a matrix that has a row per heading and a column per input, if it is one."""
    if getattr(values, "shape", None) != (len(headings), len(names)) or not len(names):
        return
    if sparse.issparse(values):
        if len(headings) * len(names) > _LARGEST_DENSE:
            return
        values = values.toarray()
    yield title, pd.DataFrame(values.T, index=names, columns=headings, copy=True)


def _coefficients(model: Any, names: pd.Index, classes: list[str]) -> Iterator[Titled]:
    weights = attribute(model, "coef_")
    if weights is None:
        return
    weights = weights if sparse.issparse(weights) else np.atleast_2d(weights)
    count = weights.shape[0]
    if count == 1:
        headings = ["coefficient"]
    elif hasattr(model, "n_support_"):  # A kernel machine has a row for each pair of classes.
        headings = [f"{a} against {b}" for at, a in enumerate(classes) for b in classes[at + 1 :]]
    else:
        headings = classes or [f"target {number + 1}" for number in range(count)]
    towards = f" (positive favours {classes[1]})" if len(classes) == 2 else ""
    yield from _matrix(f"Coefficients{towards}", weights, names, headings)


def _column_statistics(stage: Stage, names: pd.Index) -> Iterator[Titled]:
    model = stage.inner
    for title, headings in _PER_COLUMN.items():
        if title == "Scaling" and stage.role != "scaler":
            continue
        found = {heading: attribute(model, name) for name, heading in headings.items()}
        if title == "Scores" and stage.kind == "selector":
            found |= _selection(stage, names)
        columns = {
            heading: values
            for heading, values in found.items()
            if isinstance(values, np.ndarray) and values.shape == (len(names),)
        }
        if columns and len(names):
            yield title, pd.DataFrame(columns, index=names).infer_objects()


def _selection(stage: Stage, names: pd.Index) -> dict[str, Any]:
    # A recursive selector's model is fitted on the survivors only, so it has no say here.
    judge = None if hasattr(stage.inner, "ranking_") else attribute(stage.inner, "estimator_")
    importances, weights = attribute(judge, "feature_importances_"), attribute(judge, "coef_")
    if importances is None and isinstance(weights, np.ndarray):
        importances = np.abs(np.atleast_2d(weights)).sum(axis=0)
    return {"importance": importances, "kept": ~names.isin(stage.dropped)}


def _naive_bayes(model: Any, names: pd.Index, classes: list[str]) -> Iterator[Titled]:
    kind = type(model).__name__
    if hasattr(model, "theta_"):
        yield from _matrix("Class spreads", np.sqrt(model.var_), names, classes)
    elif kind == "BernoulliNB":
        event = "is 1" if model.binarize is None else f"is above {model.binarize:g}"
        chances = np.exp(model.feature_log_prob_)
        yield from _matrix(f"Chance that the column {event}", chances, names, classes)
    elif kind == "MultinomialNB":
        yield from _matrix("Share of the counts", np.exp(model.feature_log_prob_), names, classes)


def _lists(stage: Stage, names: pd.Index) -> Iterator[Titled]:
    for name, title in {"categories_": "Categories", "bin_edges_": "Bin edges"}.items():
        lists = attribute(stage.inner, name)
        encoded = attribute(stage.inner, "encoded_")
        index = names if encoded is None else names[encoded]
        if lists is not None and not isinstance(lists, dict) and len(lists) == len(index) > 0:
            columns = {"count": [*map(len, lists)], "values": [*map(_listing, lists)]}
            yield title, pd.DataFrame(columns, index=index)


def _listing(values: Any) -> str:
    shown = [f"{v:.4g}" if isinstance(v, float) else str(v) for v in values[:_MOST_CATEGORIES]]
    return ", ".join(shown) + (", …" if len(values) > _MOST_CATEGORIES else "")


def _overall(stage: Stage, classes: list[str]) -> Iterator[Titled]:
    """Tables that are not about the input columns."""
    model, outputs = stage.inner, [feature.name for feature in stage.outputs]
    intercept = attribute(model, "intercept_") if attribute(model, "coef_") is not None else None
    per_class = np.size(np.asarray(intercept)) > 1 and not hasattr(model, "n_support_")
    for title, heading, values, index in [
        ("Variance explained", "share", attribute(model, "explained_variance_ratio_"), outputs),
        ("Rarity of each word", "idf", attribute(model, "idf_"), outputs),
        ("Intercept", "intercept", intercept, classes if per_class else ["intercept"]),
        ("Class priors", "share", attribute(model, "class_prior_"), classes),
        ("Support vectors", "rows", attribute(model, "n_support_"), classes),
    ]:
        is_own = stage.kind == "transformer" or index is not outputs
        if values is not None and is_own and np.size(values) == len(index) > 0:
            yield title, pd.DataFrame({heading: np.ravel(values)}, index=index)
    if facts := _facts(model):
        yield "Fitted size and choices", pd.Series(facts, dtype=object).to_frame("value")


def _facts(model: Any) -> dict[str, Any]:
    tree, members = attribute(model, "tree_"), attribute(model, "estimators_")
    facts = {
        "depth": attribute(tree, "max_depth"),
        "leaves": attribute(tree, "n_leaves"),
        "models": members.size if isinstance(members, np.ndarray) else members and len(members),
        "rows remembered": attribute(model, "n_samples_fit_"),
        "alpha chosen": attribute(model, "alpha_"),
        "threshold chosen": attribute(model, "best_threshold_") or attribute(model, "threshold_"),
        "iterations": attribute(model, "n_iter_"),
    }
    return {name: np.ravel(v)[0].item() for name, v in facts.items() if _is_number(v)}


def _is_number(value: Any) -> bool:
    is_numeric = isinstance(value, int | float | np.number | np.ndarray)
    return is_numeric and np.size(value) == 1 and np.asarray(value).dtype.kind in "iuf"
