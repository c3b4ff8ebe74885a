"""Unfitted pipelines with a part taken out. No object is changed, and untouched parts are shared.

A part is found by its `Stage.path`. The word "passthrough" or "drop" takes its place at first, so
that other paths stay valid, and `tidy` then clears those words away.
"""

import copy
from typing import Any

from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline

from ..engine.estimators import altered

Path = tuple[str, ...]


def part_at(model: Any, path: Path) -> Any:
    """The part at this path; None if it cannot be reached."""
    for name in path:
        model = _parts(model).get(name)
    return model


def is_branch(model: Any, path: Path) -> bool:
    """Whether the part at this path runs side by side with others."""
    owner = part_at(model, path[:-1]) if path else None
    if isinstance(owner, FeatureUnion | ColumnTransformer):
        return True
    return bool(path) and path[-1] in getattr(owner, "named_estimators", ())


def is_graph(model: Any) -> bool:
    """Whether it is TPOT's graph of stages, whose edges point from a node to those it reads."""
    return hasattr(model, "topo_sorted_nodes")


def replaced(model: Any, path: Path, new: Any) -> Any:
    """The model with something else at this path."""
    if not path:
        return new
    name, part = path[0], replaced(_parts(model)[path[0]], path[1:], new)
    if not is_graph(model):
        return copy.copy(model).set_params(**{name: part})
    graph = model.graph.copy()
    if isinstance(part, str):
        readers, feeds = list(graph.predecessors(name)), list(graph.successors(name))
        graph.add_edges_from((reader, feed) for reader in readers for feed in feeds)
        graph.remove_node(name)
    else:
        graph.nodes[name]["instance"] = part
    return _with_graph(model, graph)


def ending_at(model: Any, path: Path, last: Any) -> Any:
    """Only what leads to this path, with the model `last` there to give the answer."""
    if not path:
        return last
    name, part = path[0], ending_at(_parts(model)[path[0]], path[1:], last)
    if isinstance(model, Pipeline):
        before = model.steps[: [step for step, _ in model.steps].index(name)]
        return _with(model, steps=[*before, (name, part)])
    if isinstance(model, ColumnTransformer):
        *steps, (_, end) = part.steps if isinstance(part, Pipeline) else [(name, part)]
        kept = Pipeline(steps) if steps else "passthrough"
        others = dict.fromkeys(
            [*(branch for branch, *_ in model.transformers), "remainder"], "drop"
        )
        return make_pipeline(copy.copy(model).set_params(**others | {name: kept}), end)
    if is_graph(model):
        graph = model.graph.copy()
        graph.nodes[name]["instance"] = part
        while unread := [n for n, readers in graph.in_degree() if not readers and n != name]:
            graph.remove_nodes_from(unread)
        return _with_graph(model, graph)
    wraps_a_model = hasattr(model, "predict") and not hasattr(model, "named_estimators")
    return replaced(model, (name,), part) if wraps_a_model else part


def tidy(model: Any) -> Any:
    """The model without empty steps and branches; the same object if it has none."""
    if isinstance(model, Pipeline):
        steps = [(name, tidy(step)) for name, step in model.steps]
        steps = [(name, step) for name, step in steps if not isinstance(step, str | None)]
        return _with(model, steps=steps) if steps else "passthrough"
    if isinstance(model, FeatureUnion):
        branches = [(name, tidy(branch)) for name, branch in model.transformer_list]
        branches = [(name, branch) for name, branch in branches if branch != "drop"]
        weights = {
            n: w for n, w in (model.transformer_weights or {}).items() if n in dict(branches)
        }
        if len(branches) < 2 and not weights:
            return branches[0][1] if branches else "drop"
        return _with(model, transformer_list=branches, transformer_weights=weights or None)
    for name, part in _parts(model).items():
        if isinstance(part, Pipeline | FeatureUnion) and (tidied := tidy(part)) is not part:
            model = replaced(model, (name,), tidied)
    return model


def as_pipeline(model: Any, original: Any) -> Pipeline:
    """An unfitted copy of what is left of `original`, as a pipeline even if it has one step.

    A step that is no longer what it was, such as a stacker's bare model, is named afresh.
    """
    pipeline = clone(model) if isinstance(model, Pipeline) else make_pipeline(clone(model))
    old, taken = _parts(original), set(pipeline.named_steps)
    fresh = make_pipeline(*(step for _, step in pipeline.steps)).named_steps
    pipeline.steps = [
        (name if type(old.get(name)) is type(step) or new in taken else new, step)
        for (name, step), new in zip(pipeline.steps, fresh, strict=True)
    ]
    return pipeline


def _parts(model: Any) -> dict[str, Any]:
    if isinstance(model, Pipeline):
        return dict(model.steps)
    if is_graph(model):
        return dict(model.graph.nodes(data="instance"))
    # What a frozen estimator holds cannot be refitted.
    if not hasattr(model, "get_params") or type(model).__name__ == "FrozenEstimator":
        return {}
    return {name: part for name, part in model.get_params().items() if "__" not in name}


def _with(model: Any, **settings: Any) -> Any:
    is_same = all(getattr(model, name) == value for name, value in settings.items())
    return model if is_same else altered(model, **settings)


def _with_graph(model: Any, graph: Any) -> Any:
    return type(model)(**{**model.get_params(deep=False), "graph": graph})
