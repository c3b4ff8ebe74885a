"""The transformer that puts a model's predictions in front of the table it read."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn import utils
from sklearn.base import BaseEstimator, TransformerMixin, clone, is_classifier
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, indexable
from sklearn.utils.validation import check_is_fitted

from ..routing import fit_pipeline, given_per_row
from .checksum import RowChecksum
from .columns import as_table, check_columns, input_names, prepend, prepend_names
from .folds import make_folds

# These predict their likeliest class, and asking them twice would double the cost.
_PREDICT_LIKELIEST = {
    f"{family}Classifier"
    for family in (
        "ExtraTrees",
        "HistGradientBoosting",
        "KNeighbors",
        "LGBM",
        "MLP",
        "RandomForest",
    )
}


class StackingEstimator(TransformerMixin, BaseEstimator):
    """Add a model's predictions to the table, for the next stage to learn from.

    The columns come out as: prediction, one probability per class, the inputs. `fit_transform`
    gives each row the answer of a model that did not train on it; `transform` uses the model
    fitted on all rows.

    Parameters
    ----------
    estimator : classifier, regressor or pipeline
        The model. It is cloned, never changed.
    cv : int, splitter, iterable of splits or None, default=5
        The folds for `fit_transform`. An integer is a number of folds: by group if groups are
        given, else stratified for a classifier. None predicts the training rows in-sample.
    output : {"auto", "class", "proba"}, default="auto"
        What a classifier adds: its class and, if it has them, its probabilities; its class
        only; or its probabilities only. A regressor adds its prediction.

    Attributes
    ----------
    estimator_ : estimator
        The model fitted on all rows.
    classes_ : ndarray
        A classifier's labels. A text label comes out as its position in here.
    added_kinds_ : list of str
        "prediction" or "probability", for each added column.
    n_training_rows_ : int
        The number of rows it was fitted on.
    """

    __metadata_request__fit: ClassVar = {"sample_weight": True, "groups": True}
    _required_parameters: ClassVar = ["estimator"]  # scikit-learn 1.5

    def __init__(self, estimator: Any, cv: Any = 5, output: str = "auto") -> None:
        self.estimator = estimator
        self.cv = cv
        self.output = output

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Any:
        """Fit the model on all rows and on each fold.

        `sample_weight` and `groups` reach the folds and every part of the model that takes them.
        """
        self._check_settings()
        y = self._read_target(y)
        X, y, sample_weight, groups = indexable(X, y, sample_weight, groups)
        per_row = given_per_row(sample_weight, groups)
        self.estimator_ = fit_pipeline(clone(self.estimator), X, y, per_row)
        check_columns(self, X, reset=True)
        self.added_kinds_ = self._choose_kinds(y)
        self.n_training_rows_ = len(y)
        self._training_columns = (
            self._predict_columns(self.estimator_, X)
            if self.cv is None
            else self._cross_fit(X, y, per_row)
        )
        self._checksum = RowChecksum(as_table(X))
        return self

    def fit_transform(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Any:
        """Fit, and return X behind its out-of-fold predictions (in-sample if `cv` is None)."""
        return self.fit(X, y, sample_weight, groups)._join(self._training_columns, X)

    def transform(self, X: Any) -> Any:
        """Return X behind the predictions of the model fitted on all rows."""
        check_is_fitted(self)
        added = self._predict_columns(self.estimator_, X)
        check_columns(self, X, reset=False)
        return self._join(added, X)

    def training_columns(self, X: Any, rows: Any = None) -> np.ndarray | None:
        """The added columns, as the next stage received them in training.

        Parameters
        ----------
        X : table
            This stage's input for the training rows at `rows`.
        rows : array of int, optional
            Positions among the training rows. By default, all of them.

        Returns
        -------
        ndarray or None
            None if X does not hold those training rows.
        """
        check_is_fitted(self)
        rows = np.arange(self.n_training_rows_) if rows is None else np.asarray(rows, dtype=int)
        known = np.all(rows < self.n_training_rows_) and self._checksum.matches(as_table(X), rows)
        return self._training_columns[rows] if known else None

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """Names such as "BernoulliNB prediction" and "BernoulliNB P(benign)", then the inputs."""
        inputs = input_names(self, input_features)
        count = self.added_kinds_.count("prediction")
        parts = ["prediction"] if count == 1 else [f"prediction {i}" for i in range(count)]
        if "probability" in self.added_kinds_:
            parts += [f"P({label})" for label in self.classes_]
        name = _model_name(self.estimator_)
        return prepend_names(lambda tag: [f"{name}{tag} {part}" for part in parts], inputs)

    def _check_settings(self) -> None:
        if not hasattr(self.estimator, "fit") or isinstance(self.estimator, type):
            raise TypeError(f"estimator must be a model such as Ridge(), not {self.estimator!r}.")
        if self.output not in ("auto", "class", "proba"):
            raise ValueError(f"output must be 'auto', 'class' or 'proba', not {self.output!r}.")
        if isinstance(self.cv, Integral) and int(self.cv) < 2:
            raise ValueError(f"cv must be 2 or more, or None to stack in-sample, not {self.cv}.")

    def _read_target(self, y: Any) -> np.ndarray:
        if y is None:
            raise ValueError("StackingEstimator requires y to be passed, but the target y is None.")
        y = np.asarray(y)
        if y.ndim == 2 and y.shape[1] == 1:
            y = y.ravel()
        if y.ndim != 1 and is_classifier(self.estimator):
            raise ValueError(f"A stacked classifier needs one label per row; y is {y.shape}.")
        return y

    def _choose_kinds(self, y: np.ndarray) -> list[str]:
        name = type(self.estimator_).__name__
        if not hasattr(self.estimator_, "predict"):
            raise TypeError(f"{name} cannot be stacked: it has no predict method.")
        classifies = is_classifier(self.estimator_)
        has_proba = classifies and hasattr(self.estimator_, "predict_proba")
        if self.output == "proba" and not has_proba:
            raise ValueError(f"output='proba' needs probabilities, and {name} gives none.")
        if not classifies:
            self.__dict__.pop("classes_", None)
            return ["prediction"] * y[0:1].size
        self.classes_ = np.unique(y)
        kinds = [] if self.output == "proba" else ["prediction"]
        if has_proba and self.output != "class":
            kinds += ["probability"] * len(self.classes_)
        return kinds

    def _cross_fit(self, X: Any, y: np.ndarray, per_row: dict[str, Any]) -> np.ndarray:
        """Each row's columns from the first fold that holds it out."""
        classifies = hasattr(self, "classes_")
        X = X if hasattr(X, "shape") or isinstance(X, list) else np.asarray(X)
        columns, waiting = self._neutral_columns(y), np.ones(len(y), dtype=bool)
        for train, test in make_folds(self.cv, X, y, per_row.get("groups"), stratify=classifies):
            test = np.arange(len(y))[test]
            test = test[waiting[test]]
            if not len(test):
                continue
            taken = {name: values[train] for name, values in per_row.items()}
            model, labels = self._fit_fold(_safe_indexing(X, train), y[train], taken)
            columns[test] = self._predict_columns(model, _safe_indexing(X, test), labels)
            waiting[test] = False
        return columns

    def _fit_fold(self, X: Any, y: np.ndarray, per_row: dict[str, Any]) -> tuple[Any, Any]:
        """The fold's model, and the labels that its codes stand for if it was given codes."""
        model, labels = clone(self.estimator), None
        if hasattr(self, "classes_"):
            if np.all(y == y[0]):
                model = DummyClassifier()
            elif _model_name(model).startswith("XGB"):  # It refuses labels with a class missing.
                labels, y = np.unique(y, return_inverse=True)
        return fit_pipeline(model, X, y, per_row), labels

    def _neutral_columns(self, y: np.ndarray) -> np.ndarray:
        """For rows that no fold holds out: values that use neither their y nor any later one."""
        columns = np.zeros((len(y), len(self.added_kinds_)))
        if hasattr(self, "classes_"):
            columns[:] = 1 / len(self.classes_)
            if "prediction" in self.added_kinds_:
                columns[:, 0] = self._as_numbers(self.classes_[:1])
        else:
            totals = np.cumsum(y.reshape(columns.shape)[:-1].astype(float), axis=0)
            columns[1:] = totals / np.arange(1, len(y))[:, None]
        return columns

    def _predict_columns(self, model: Any, X: Any, coded: Any = None) -> np.ndarray:
        def decode(answers: Any) -> np.ndarray:
            return np.ravel(answers if coded is None else coded[answers])

        if not hasattr(self, "classes_"):
            return np.asarray(model.predict(X), dtype=float).reshape(-1, len(self.added_kinds_))
        if "probability" not in self.added_kinds_:
            return self._as_numbers(decode(model.predict(X)))[:, None]
        known = np.asarray(model.predict_proba(X))
        if type(model).__name__ in _PREDICT_LIKELIEST:
            labels = model.classes_[known.argmax(axis=1)]
        else:
            labels = decode(model.predict(X))
        proba = np.zeros((len(labels), len(self.classes_)))  # A fold may lack a rare class.
        proba[:, np.searchsorted(self.classes_, decode(model.classes_))] = known
        broken = ~np.isfinite(proba).all(axis=1)
        proba[broken] = labels[broken, None] == self.classes_
        if "prediction" not in self.added_kinds_:
            return proba
        return np.column_stack([self._as_numbers(labels), proba])

    def _as_numbers(self, labels: np.ndarray) -> np.ndarray:
        numeric = self.classes_.dtype.kind in "biuf"
        return (labels if numeric else np.searchsorted(self.classes_, labels)).astype(float)

    def _join(self, added: np.ndarray, X: Any) -> Any:
        table = as_table(X)
        if not hasattr(table, "iloc"):
            return prepend(added, table)
        # A frame with text stays a frame, so that each column keeps its type.
        names = self.get_feature_names_out()
        joined = table.set_axis(names[added.shape[1] :], axis=1).copy()
        for position, column in enumerate(added.T):
            joined.insert(position, names[position], column.copy())
        return joined

    def __sklearn_tags__(self) -> Any:
        tags, wrapped = super().__sklearn_tags__(), utils.get_tags(self.estimator)
        tags.input_tags = wrapped.input_tags
        tags.target_tags.required = True
        return tags

    def _more_tags(self) -> dict[str, Any]:  # scikit-learn 1.5
        return {"requires_y": True, "allow_nan": self.estimator._get_tags()["allow_nan"]}


def _model_name(model: Any) -> str:
    return _model_name(model[-1]) if isinstance(model, Pipeline) else type(model).__name__
