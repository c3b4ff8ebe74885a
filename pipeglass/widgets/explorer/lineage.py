"""What clicking a column says: where it comes from, or where it ends up."""

from collections.abc import Collection
from heapq import nlargest
from itertools import islice

from markupsafe import Markup

from ...explain.model import Feature
from ...explain.words import counted
from ..formats import number, one_line
from ..graph.drawing import Graph
from ..markup import macros
from .look import Look

_NAMED = 8


def lineage(look: Look, graph: Graph, feature_id: str, everything: str = "") -> Markup:
    """A strip about the column, which also lights its path. It names a few columns, or many."""
    feature = look.trace.features[int(feature_id)]
    limit = 500 if everything else _NAMED
    describe = _fate if feature.stage is None else _sources
    sentence, names, total, path = describe(look, feature, limit)
    return macros("explorer/columns.html").lineage(
        one_line(feature.name, 120),
        sentence,
        ", ".join(names),
        total - len(names),
        not everything,
        " ".join(graph.parts[node] for node in path if node in graph.parts),
    )


def _sources(
    look: Look, feature: Feature, limit: int
) -> tuple[str, list[str], int, Collection[str]]:
    trace = look.trace
    sources, path = trace.sources(feature), trace.path(feature)
    weights = trace.source_weights(feature)
    count = counted(len(sources), "original column")
    if trace.final and feature in trace.final.inputs:
        path = [*path, trace.final.id]
    if weights:
        kind = "a rescaled original column" if len(weights) == 1 else f"a weighted sum of {count}"
        sentence = f"is {kind}, up to a constant:"
        heaviest = nlargest(limit, weights.items(), key=lambda pair: abs(pair[1]))
        names = [f"{number(float(weight))} × {one_line(name)}" for name, weight in heaviest]
    else:
        sentence = f"comes from {count}{':' if sources else '.'}"
        inputs = (raw.name for raw in trace.nodes[0].outputs if raw.name in sources)
        names = [one_line(name) for name in islice(inputs, limit)]
    if not feature.exact:
        sentence = f"(assumed, not known) {sentence}"
    return sentence, names, len(weights or sources), path


def _fate(look: Look, feature: Feature, limit: int) -> tuple[str, list[str], int, Collection[str]]:
    columns, dropped_by = look.trace.fate(feature)
    droppers = " and ".join(stage.label for stage in dropped_by)
    reaches = f"feeds {counted(len(columns), 'column')} of the final table:"
    if not columns:
        sentence = f"is dropped by {droppers}." if droppers else "reaches no final column."
    else:
        sentence = f"is dropped by {droppers}, but still {reaches}" if droppers else reaches
    names = [one_line(column.name) for column in columns[:limit]]
    return sentence, names, len(columns), look.trace.onward(feature)
