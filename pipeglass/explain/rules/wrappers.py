"""scikit-learn's wrappers around one model: searches, freezing, targets and calibration."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from ..engine.answers import Answers
from ..engine.estimators import altered, classes_of, is_fitted
from ..engine.plan import Source
from ..engine.registry import container
from ..engine.site import Site
from .ensembles import SoftVote, place_vote


@container("sklearn.model_selection.BaseSearchCV", "optuna_integration.OptunaSearchCV")
def search(finder: Any, site: Site) -> Source:
    if is_fitted(finder) and not hasattr(finder, "best_estimator_"):
        raise NotFittedError(
            f"This {type(finder).__name__} kept no fitted model. Fit it again with refit=True."
        )
    scoring = finder.scoring
    if isinstance(scoring, dict | list | tuple | set):  # Of several metrics, refit names the one.
        chosen = finder.refit if isinstance(finder.refit, str) else next(iter(scoring))
        scoring = scoring[chosen] if isinstance(scoring, dict) else chosen
    return site.unwrap(getattr(finder, "best_estimator_", finder.estimator), scoring=scoring)


@container("sklearn.frozen.FrozenEstimator")
def frozen(wrapper: Any, site: Site) -> Source:
    notes = (*site.notes, "It is frozen: it was fitted earlier, and training leaves it as it is.")
    return site.at("estimator", frozen=True, notes=notes).add(wrapper.estimator)


@container("sklearn.TransformedTargetRegressor")
def transformed_target(wrapper: Any, site: Site) -> Source:
    regressor = getattr(wrapper, "regressor_", wrapper.regressor)
    if not site.is_final or regressor is None:
        return site.leaf(wrapper)
    if is_fitted(wrapper):
        scale = wrapper.transformer_
        site = site.recode(_on_target(scale.transform), _on_target(scale.inverse_transform))
    name = getattr(wrapper.func, "__name__", "a function")
    how = name if wrapper.transformer is None else type(wrapper.transformer).__name__
    note = f"It learned y as transformed by {how}; its predictions are turned back."
    return site.at("regressor", notes=(*site.notes, note)).add(regressor)


def _on_target(function: Callable[[Any], Any]) -> Callable[[Any], np.ndarray]:
    return lambda y: np.reshape(np.asarray(function(np.reshape(y, (len(y), -1)))), np.shape(y))


@container("sklearn.CalibratedClassifierCV")
def calibrated(wrapper: Any, site: Site) -> Source:
    """A pipeline inside is opened. Each fold has its own copy, and their answers are averaged."""
    folds = getattr(wrapper, "calibrated_classifiers_", None)
    if folds is None:
        return _around_last_step(wrapper, wrapper.estimator, site, lambda last: wrapper)

    def around(fold: Any) -> Callable[[Any], Any]:
        return lambda last: altered(
            wrapper, calibrated_classifiers_=[altered(fold, estimator=last)]
        )

    if len(folds) == 1 or not site.is_final or not hasattr(folds[0].estimator, "steps"):
        return _around_last_step(wrapper, folds[0].estimator, site, around(folds[0]))
    answers = Answers(False, "predict_proba", classes_of(wrapper))
    members = []
    for number, fold in enumerate(folds, 1):
        note = f"Calibrated copy {number} of {len(folds)}; its branch trained on one fold's rows."
        place = site.at("estimator", on_fold=True)
        members.append(place.member(fold.estimator, answers, wrap=around(fold), notes=(note,)))
    return place_vote(site, wrapper, members, SoftVote(wrapper.classes_, None))


@container("sklearn.TunedThresholdClassifierCV", "sklearn.FixedThresholdClassifier")
def thresholded(wrapper: Any, site: Site) -> Source:
    inner = getattr(wrapper, "estimator_", wrapper.estimator)
    fitted = hasattr(wrapper, "estimator_")
    return _around_last_step(
        wrapper, inner, site, lambda last: altered(wrapper, estimator_=last) if fitted else wrapper
    )


def _around_last_step(wrapper: Any, inner: Any, site: Site, wrap: Callable[[Any], Any]) -> Source:
    """Draw a wrapped pipeline's early steps, then the wrapper as if it held only the last."""
    if not site.is_final or not hasattr(inner, "steps"):
        return site.leaf(wrapper)

    def ending(end: Site, last: Any) -> Source:
        site.plan.expect(end.source, last)
        role = f"final model · around {type(last).__name__}"
        place = site.at(source=end.source)
        return place.final(wrap(last), estimator=wrapper, role=role, expects=False)

    return site.at("estimator", ending=ending).add(inner)
