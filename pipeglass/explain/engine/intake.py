"""Takes in a model and its data: opens the one, checks the other against it, sizes the sample."""

from itertools import takewhile
from numbers import Real
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from ...checks import check_classes
from .. import rules  # noqa: F401 (importing the rules registers them)
from ..model import INPUT, Phase
from . import matrices
from .data import Dataset
from .estimators import attribute, call
from .plan import Expected, Node, Plan, Source
from .site import Site

MOST_ROWS, FEWEST_ROWS = 2_000, 100
MOST_COLUMNS = 2_500_000
# A sample keeps about this many values, over all its nodes together.
SAMPLE_CELLS = 6_000_000
# A scaler that is fitted with weights keeps their sum here.
_WEIGHED_COUNT = "n_samples_seen_"
_ROW_COUNTS = ("n_training_rows_", "n_samples_fit_", _WEIGHED_COUNT, "n_samples_", "_n_samples")


def open_model(model: Any) -> Plan:
    """The graph of a model, with every container that has a rule opened."""
    _check_model(model)
    plan = Plan(model)
    start = plan.append(Node(INPUT, "input", "input table"))
    plan.end = call(Site(plan, start, ending=Site.final).add, model).node
    for node, expected in plan.expected.items():
        if expected.width > MOST_COLUMNS:
            raise ValueError(
                f"{plan.nodes[node].label} has {expected.width:,} columns; "
                f"pipeglass can trace up to {MOST_COLUMNS:,}."
            )
    return plan


def _check_model(model: Any) -> None:
    if isinstance(model, type):
        raise TypeError(f"Pass a fitted instance of {model.__name__}, not the class itself.")
    if isinstance(model, str):
        raise TypeError("The model must be an estimator, not text. pipeglass.parse reads text.")
    acts_as_model = any(hasattr(model, method) for method in ("fit", "predict", "transform"))
    if hasattr(model, "shape") or not acts_as_model:
        raise TypeError(
            f"The first argument must be a model, such as a Pipeline, not {type(model).__name__}."
        )


def sample_size(plan: Plan) -> int:
    """How many rows to run: fewer for wide tables, and for models that are slow per row."""
    # Tables of more than 10,000 columns are sparse, or have few rows to begin with.
    cost = sum(min(expected.width, 10_000) for expected in plan.expected.values())
    # A neighbour model compares each row with all that it was trained on.
    cost += sum(attribute(node.inner, "n_samples_fit_") or 0 for node in plan.nodes.values()) // 20
    return int(np.clip(SAMPLE_CELLS // max(cost, 1), FEWEST_ROWS, MOST_ROWS))


def _doubt_training_rows(plan: Plan, rows: int) -> str | None:
    """People often pass their test rows as X. Many stages recorded how many rows they saw."""
    before_samplers = takewhile(lambda node: node.kind != "sampler", plan.nodes.values())
    counts = [
        (node.label, seen, name == _WEIGHED_COUNT)
        for node in before_samplers
        if node.learns and not node.on_fold
        for name in _ROW_COUNTS
        if not (name == _WEIGHED_COUNT and "sample_weight" in plan.per_row)
        if isinstance(seen := attribute(node.estimator, name), Real) and float(seen).is_integer()
    ]
    if not counts or any(seen == rows for _, seen, _ in counts):
        return None
    label, seen, may_be_weights = counts[0]
    return (
        f"X may not be the training data: it has {rows:,} rows, and {label} counted "
        f"{float(seen):,.0f} when it was fitted{', unless those were weights' * may_be_weights}."
    )


def _foreign_labels(plan: Plan, data: Dataset) -> str | None:
    """People encode y for the fit, and then pass the labels as they were."""
    y = data.target(data.sample(MOST_ROWS))
    if y is None or y.ndim > 1 or not plan.classes or set(y.tolist()) & set(plan.classes):
        return None
    return (
        f"The labels given with {data.name}, such as {y.tolist()[0]!r}, are not among the model's "
        f"classes, such as {plan.classes[0]!r}. Pass y as the model was fitted on it."
    )


class Intake:
    """The data of both phases, checked against what the model was fitted on."""

    def __init__(self, plan: Plan, X: Any, y: Any, X_test: Any, y_test: Any) -> None:
        self._plan, self._expected = plan, plan.expected.get(INPUT)
        train = self._admit(X, y, ("X", "y"))
        test = self._admit(X_test, y_test, ("X_test", "y_test"))
        if y is not None and plan.task == "classification":
            check_classes(y)
        if train:
            train.doubt = _doubt_training_rows(plan, train.n_rows)
        self._phases = {"train": train, "predict": test or train}

    def of(self, phase: Phase) -> Dataset | None:
        if phase not in self._phases:
            raise ValueError(f'phase must be "train" or "predict", not {phase!r}.')
        return self._phases[phase]

    def read(self, X: Any, y: Any, names: tuple[str, str]) -> Dataset:
        # A model whose fit broke off half way is let through: that is worth seeing.
        if not self._plan.fitted and not any(node.fitted for node in self._plan.nodes.values()):
            raise NotFittedError(
                f"This {type(self._plan.pipeline).__name__} is not fitted. Call fit(X, y) on it "
                "first, or leave out the data to see its structure."
            )
        return Dataset(X, y, self._expected, names)

    def column_names(self) -> list[str] | None:
        """The names of the raw columns; None if neither the data nor the model shows them."""
        if self._expected and self._expected.names:
            return self._expected.names
        if data := self.of("predict"):
            return data.column_names()
        if self._expected:
            return [f"x{number}" for number in range(self._expected.width)]
        roles = [node.role for node in self._plan.nodes.values() if Source(INPUT) in node.sources]
        return ["text"] if self._plan.fitted and "text vectoriser" in roles else None

    def notes(self) -> tuple[str, ...]:
        absent = sorted({name for data in self._phases.values() if data for name in data.absent})
        notes = [f"Unused, and absent from the data: {', '.join(absent)}."] if absent else []
        tables = dict.fromkeys(filter(None, self._phases.values()))
        return (*notes, *filter(None, (_foreign_labels(self._plan, data) for data in tables)))

    def _admit(self, X: Any, y: Any, names: tuple[str, str]) -> Dataset | None:
        if X is None:
            if y is not None:
                raise ValueError(f"{names[1]} was given without {names[0]}.")
            return None
        data = self.read(X, y, names)
        if not (self._expected and self._expected.names):
            # The model recorded no names, so later tables are held to those of the first.
            width = len(data.column_names())
            self._expected = Expected(width, matrices.column_names(X), lends_names=False)
        return data
