"""Calls to any estimator and questions about it, even if it ignores scikit-learn's conventions."""

import copy
import inspect
import warnings
from typing import Any

import numpy as np
from sklearn.base import TransformerMixin, is_classifier, is_regressor

# In these libraries a fitted estimator always has an attribute that ends in an underscore.
_CONVENTIONAL = ("sklearn.", "imblearn.", "skrub.", "pipeglass.")


def call(function: Any, *arguments: Any) -> Any:
    """Run a user's stage. It gave its warnings when it was fitted, and would repeat them here."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return function(*arguments)


def attribute(estimator: Any, name: str) -> Any:
    """The attribute, or None. Properties of unfitted estimators raise errors of every type."""
    try:
        return getattr(estimator, name)
    except Exception:
        return None


def altered(original: Any, **attributes: Any) -> Any:
    """A shallow copy with some attributes replaced; the user's object stays as it is."""
    changed = copy.copy(original)
    vars(changed).update(attributes)
    return changed


def is_fitted(estimator: Any) -> bool | None:
    """Whether it has been fitted; None when it shows no sign either way."""
    state = getattr(estimator, "__dict__", {})
    has_learned = any(name.endswith("_") and not name.startswith("__") for name in state)
    if hasattr(estimator, "__sklearn_is_fitted__"):
        if not estimator.__sklearn_is_fitted__():
            return False
        return has_learned or hasattr(estimator, "predict") or None
    if has_learned:
        return True
    return False if type(estimator).__module__.startswith(_CONVENTIONAL) else None


def classes_of(model: Any) -> tuple[Any, ...]:
    """The class labels as plain Python values; none for a regressor or for several targets."""
    classes = attribute(model, "classes_")
    if classes is None or (len(classes) and np.ndim(classes[0])):
        return ()
    return tuple(np.asarray(classes).tolist())


def task_of(model: Any) -> str | None:
    """The word "classification" or "regression", or None for any other model."""
    try:
        classifies, regresses = is_classifier(model), is_regressor(model)
    except AttributeError:  # It has no scikit-learn tags.
        classifies = regresses = False
    declared = attribute(model, "_estimator_type")
    if classifies or declared == "classifier" or attribute(model, "classes_") is not None:
        return "classification"
    return "regression" if regresses or declared == "regressor" else None


def needs_y(estimator: Any) -> bool:
    """Whether it cannot be fitted without a target."""
    if task_of(estimator):
        return True
    try:
        target = inspect.signature(estimator.fit).parameters["y"]
    except (AttributeError, KeyError, TypeError, ValueError):
        return False
    return target.default is inspect.Parameter.empty


def has_own_fit_transform(estimator: Any) -> bool:
    """Whether ``fit_transform`` may be more than ``fit`` followed by ``transform``."""
    method = inspect.unwrap(
        getattr(type(estimator), "fit_transform", TransformerMixin.fit_transform)
    )
    return method is not inspect.unwrap(TransformerMixin.fit_transform)


def linear_weights(model: Any) -> np.ndarray | None:
    """A row of weights per prediction or decision score, if the model is plainly linear."""
    module = type(model).__module__
    is_linear = module.startswith("sklearn.linear_model.") and "._glm" not in module
    if not (is_linear or type(model).__name__ in ("LinearSVC", "LinearSVR")):
        return None
    weights = attribute(model, "coef_")
    return np.atleast_2d(weights) if isinstance(weights, np.ndarray) else None


def explain_error(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
