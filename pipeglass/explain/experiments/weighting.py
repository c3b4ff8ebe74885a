"""The sample weights with which variants are fitted and scored: those given, else a search's."""

from typing import Any

import numpy as np

from ...checks import read_weights
from ..engine.estimators import attribute
from ..tracing import Trace
from .folds import has_searched_rows

_TREES = ("DecisionTree", "ExtraTree", "RandomForest", "GradientBoosting")


def choose_weights(trace: Trace, X: Any, y: np.ndarray, given: Any) -> np.ndarray | None:
    """The weights of these rows. If the model had some and they are not known, it asks."""
    if given is not None:
        return read_weights(given, len(y))
    own = trace.per_row.get("sample_weight")
    if own is not None and has_searched_rows(trace.model, X, y):
        return own
    weighted = ["The search"] if "sample_weight" in trace.per_row else []
    weighted += [stage.label for stage in trace.stages if stage.learns and _shows(stage.inner)]
    if weighted:
        raise ValueError(
            f"{weighted[0]} was fitted with sample weights, and a refit without them would be "
            "another model. Pass them: pg.ablate(model, X, y, sample_weight=weights)."
        )
    return None


def _shows(model: Any) -> bool:
    """Whether it bears sure marks of weights. Most models, linear ones among them, keep none."""
    if not type(model).__module__.startswith("sklearn.") or attribute(model, "class_weight"):
        return False
    counts = [attribute(model, name) for name in ("class_count_", "n_samples_seen_")]
    if type(model).__name__.startswith(_TREES) and (tree := _first_tree(model)):
        counts.append(tree.weighted_n_node_samples)
        if attribute(model, "bootstrap"):  # It weighs each row by how often it was drawn.
            if attribute(model, "_sample_weight") is not None:
                return True
        elif (tree.weighted_n_node_samples != tree.n_node_samples).any():
            return True
    return any(np.any(count % 1) for count in counts if count is not None)


def _first_tree(model: Any) -> Any:
    members = np.array(getattr(model, "estimators_", [model]), dtype=object)
    return attribute(members.flat[0], "tree_")
