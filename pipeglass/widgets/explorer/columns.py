"""The Columns tab: what a stage adds, changes, drops and passes on."""

from markupsafe import Markup, escape

from ...explain.model import Feature, Stage
from ..formats import one_line
from ..markup import macros, notice
from .look import Look

_MORE = 200
_ASSUMED = " <i>(assumed)</i>"


def sections(node: Stage) -> dict[str, list[Feature]]:
    """The node's columns under their headings, in the order of its table."""
    if node.kind == "input":
        return {"Columns": list(node.outputs)}
    if node.kind == "model" or node.error:
        return {"Reads": list(node.inputs)}
    dropped = set(node.dropped)
    return {
        "Added": [f for f in node.outputs if f.stage == node.id and f.origin == node.id],
        "Changed": [f for f in node.outputs if f.stage == node.id and f.origin != node.id],
        "Dropped": [f for f in node.inputs if f.name in dropped],
        "Passed on": [f for f in node.outputs if f.stage != node.id],
    }


def column_lists(look: Look, node_id: str, query: str, more: str) -> Markup:
    """The lists, cut to those names that contain `query`; `more` counts the requests for more."""
    wanted, limit = query.strip().lower(), look.columns + _MORE * int(more)
    lists = []
    for title, features in sections(look.trace.node(node_id)).items():
        found = [f for f in features if wanted in f.name.lower()] if wanted else features
        if features:
            chips = chips_of(look, found[:limit])
            lists.append((title, len(features), chips, max(len(found) - limit, 0)))
    if not lists:
        fitted = look.trace.node(node_id).fitted
        return notice(
            "No columns are known here." if fitted else "Its columns are known once it is fitted."
        )
    return macros("explorer/columns.html").lists(lists, int(more) + 1)


def chips_of(look: Look, features: list[Feature]) -> Markup:
    """A list item for each column, which shows its lineage when clicked."""
    return Markup(
        "".join(
            f'<li><button data-set="column={feature.id}"'
            + (f' class="{look.tone(feature.origin)} tint"' if feature.origin else "")
            + f">{escape(one_line(feature.name, 120))}{'' if feature.exact else _ASSUMED}</button>"
            for feature in features
        )
    )
