"""What each node of a trace says on its card."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from ...explain.model import Feature, Stage
from ...explain.words import counted
from ..graph.card import Card, Heading, Line
from .look import Look

ANSWER = "/answer"
_LINES = 3
_LINES_OF_A_STACKER = 6


def cards_of(look: Look, badges: Mapping[str, int]) -> list[Card]:
    """A card for each node, and one for the prediction."""
    cards = [_card(look, node, badges.get(node.id, 0)) for node in look.trace.nodes]
    if look.trace.final is not None:
        cards.append(_answer(look, look.trace.final))
    return cards


def _card(look: Look, node: Stage, badge: int) -> Card:
    has_table = node.kind not in ("model", "drop") and bool(node.outputs)
    runs = groupby(feature.origin for feature in node.outputs) if has_table else ()
    name = "Input table" if node.kind == "input" else f"{node.label}, {node.role}"
    return Card(
        id=node.id,
        upstream=node.upstream,
        headings=_headings(look, node),
        label=f"{name}, {counted(badge, 'finding')}" if badge else name,
        tone=look.tone(node.id),
        lines=tuple(_lines(look, node)),
        strip=tuple((look.tone(origin), len(list(run))) for origin, run in runs),
        footer=counted(len(node.outputs), "col") if has_table else "",
        badge=badge,
        uses_y=node.uses_y,
        later=_later(look, node),
    )


def _later(look: Look, node: Stage) -> str:
    waiting = f"reached<{2 * look.order[node.id]}"
    return f"{waiting},mode=predict" if node.kind == "sampler" else waiting


def _headings(look: Look, node: Stage) -> tuple[Heading, ...]:
    if node.kind != "input":
        return (Heading(node.role, node.label),)
    headings = {
        phase: Heading(
            counted(look.trace.n_rows(phase), "row") if phase in look.phases else "no data given",
            look.table_name(phase),
            f"phase={phase}",
        )
        for phase in ("train", "predict")
    }
    return tuple(headings.values())


def _lines(look: Look, node: Stage) -> list[Line]:
    tone = look.tone(node.id)
    if node.error:
        return [Line("✕ fails here", tone), Line(node.error.partition(":")[0], tone)]
    if node.kind == "join":
        return []
    if not node.fitted and node.kind != "input":
        return [Line("unfitted", "muted")]
    if node.kind == "model":
        return [Line(f"reads {counted(len(node.inputs), 'column')}", tone)] if node.inputs else []
    if node.kind == "sampler":
        return [Line("changes the rows,", tone), Line("in training only", tone)]
    if node.kind == "drop":
        return _listed([Line(f"− {name}", "muted") for name in node.dropped[:4]], len(node.dropped))
    made = [feature for feature in node.outputs if feature.stage == node.id]
    columns: Sequence[Feature] = look.newest_first(made, node) or node.outputs
    limit = _LINES_OF_A_STACKER if node.kind in ("stacker", "member") else _LINES
    lines = [_column(look, node, feature) for feature in columns[:limit]]
    if node.dropped and not made:
        return [*lines[: _LINES - 1], Line(f"− drops {counted(len(node.dropped), 'column')}", tone)]
    return _listed(lines, len(columns), limit)


def _listed(lines: list[Line], total: int, limit: int = _LINES) -> list[Line]:
    if total <= limit:
        return lines
    return [*lines[: limit - 1], Line(f"… {total - limit + 1:,} more", "muted")]


def _column(look: Look, node: Stage, feature: Feature) -> Line:
    guess = "" if feature.exact else " ?"
    column = feature.id if look.phases else None
    if feature.origin == node.id:
        return Line(f"+ {feature.short}{guess}", look.tone(node.id), column)
    if feature.stage == node.id:
        return Line(f"~ {feature.name}{guess}", look.tone(node.id), column)
    return Line(
        f"{feature.name}{guess}", look.tone(feature.origin) if feature.origin else "ink", column
    )


def _answer(look: Look, final: Stage) -> Card:
    kind = "a class" if look.trace.task == "classification" else "a value"
    extra = "and its probabilities" if len(final.outputs) > 1 and look.trace.classes else ""
    return Card(
        id=ANSWER,
        upstream=(final.id,),
        headings=(Heading("output", "Prediction"),),
        lines=(Line(f"{kind} for each row", "muted"), Line(extra, "muted")),
        when="mode!=train",
        later=_later(look, final),
    )
