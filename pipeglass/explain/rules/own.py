"""pipeglass's own searches, stacker and operators."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from ..engine.answers import Answers
from ..engine.columns import Columns
from ..engine.estimators import classes_of, task_of
from ..engine.plan import Source
from ..engine.registry import container, rule
from ..engine.site import Site

IN_SAMPLE = (
    "It stacks in-sample: the next stage trained on its answers for rows that it had already "
    "seen, which are better than it will give for new rows."
)


@container("pipeglass.automl.SearchClassifier", "pipeglass.automl.SearchRegressor")
def search(finder: Any, site: Site) -> Source:
    winner = winner_of(finder)
    # Labels that scikit-learn refuses, such as intervals, reach the winner as text.
    if (classes := classes_of(finder)) != classes_of(winner) and classes:
        labels = pd.Series(classes, [*map(str, classes)], dtype=object)
        site = site.recode(lambda y: np.asarray(y).astype(str), lambda y: labels[y].to_numpy())
    if not site.path:
        site.plan.per_row = finder.per_row_
    return site.unwrap(winner, scoring=finder.scoring)


def winner_of(finder: Any) -> Any:
    """The pipeline that a search found."""
    if getattr(finder, "fitted_pipeline_", None) is None:
        name = type(finder).__name__
        raise NotFittedError(f"This {name} is not fitted, so it has no pipeline. Call fit(X, y).")
    return finder.fitted_pipeline_


@container("pipeglass.automl.StackingEstimator")
def stacker(wrapper: Any, site: Site) -> Source:
    model = getattr(wrapper, "estimator_", wrapper.estimator)
    fields: dict[str, Any] = {"fitted": hasattr(wrapper, "added_kinds_"), "uses_y": True}
    if wrapper.cv is None:
        fields["notes"] = (IN_SAMPLE,)
    else:

        def recall(X: Any, rows: Any) -> Any:
            added = wrapper.training_columns(X, rows)
            return None if added is None else wrapper._join(added, X)

        fields["refit"] = site.refit_of(wrapper, recall)
    return site.stacker(wrapper, model, _answers(wrapper, model, site), **fields)


def _answers(wrapper: Any, model: Any, site: Site) -> Answers:
    if hasattr(wrapper, "added_kinds_"):
        has_proba = "probability" in wrapper.added_kinds_
    else:
        can = task_of(model) == "classification" and hasattr(model, "predict_proba")
        has_proba = can and wrapper.output != "class"
    classes = classes_of(wrapper)
    coded = bool(classes) and wrapper.classes_.dtype.kind not in "biuf"
    if classes and site.decode and (coded or classes == tuple(range(len(classes)))):
        classes, coded = tuple(site.decode(wrapper.classes_).tolist()), True
    return Answers(
        prediction=wrapper.output != "proba",
        scores="predict_proba" if has_proba else None,
        classes=classes,
        coded=coded,
    )


@rule("pipeglass.automl.ZeroCount", role="feature builder", learns=False)
def zero_count(counter: Any, columns: Columns) -> None:
    columns.add("zero count")
    columns.add("non-zero count")
    columns.keep()


@rule("pipeglass.automl.CategoryEncoder", role="encoder")
def category_encoder(encoder: Any, columns: Columns) -> None:
    for source, label in zip(encoder.sources_, encoder._labels, strict=False):
        columns.add(columns.names[source] + label, source)
    columns.keep(np.flatnonzero(~encoder.encoded_))


@rule("pipeglass.automl.DateParts", role="date parts", learns=False)
def date_parts(splitter: Any, columns: Columns) -> None:
    known = getattr(splitter, "feature_names_in_", columns.names)
    for source, name in zip(splitter.sources_, splitter.get_feature_names_out(known), strict=True):
        columns.add(columns.names[source] + name.removeprefix(known[source]), source)


@rule("pipeglass.automl.as_numbers", role="reads as numbers")
@rule("pipeglass.automl.as_finite", role="reads infinity as a gap")
@rule("pipeglass.automl.CategoryMatcher", role="matches spellings")
def cleaning(wrapper: Any, columns: Columns) -> None:
    columns.change()


@rule("pipeglass.automl.as_dense", role="makes the table dense")
def densifying(wrapper: Any, columns: Columns) -> None:
    columns.keep()


@rule("pipeglass.automl.ColumnSubset", role="selector", kind="selector")
def column_subset(subset: Any, columns: Columns) -> None:
    columns.keep(subset.sources_)
