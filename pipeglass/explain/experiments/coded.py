"""A classifier that trains on numbered classes and answers with their labels."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if

from ...routing import fit_pipeline, given_per_row
from ..engine.plan import Source
from ..engine.registry import container
from ..engine.site import Site


class CodedLabels(ClassifierMixin, BaseEstimator):
    """Numbers the classes for a model such as XGBoost, as TPOT's search object did."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> "CodedLabels":
        self.classes_, codes = np.unique(y, return_inverse=True)
        per_row = given_per_row(sample_weight, groups)
        self.estimator_ = fit_pipeline(clone(self.estimator), X, codes, per_row)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.estimator_.predict(X)]

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        return self.estimator_.predict_proba(X)


@container(CodedLabels)
def _opened(wrapper: CodedLabels, site: Site) -> Source:
    if not hasattr(wrapper, "estimator_"):
        return site.at("estimator").add(wrapper.estimator)
    labels = wrapper.classes_
    site = site.recode(lambda y: np.searchsorted(labels, y), lambda codes: labels[codes])
    return site.at("estimator").add(wrapper.estimator_)
