"""The explorer as a page: a pure function of a trace."""

from collections import Counter
from functools import partial

from markupsafe import Markup

from ...explain.model import Stage
from ...explain.tracing import Trace
from ...explain.words import counted
from ..formats import one_line
from ..graph.drawing import Graph
from ..markup import macros, render
from ..page import Key, Page
from .cards import cards_of
from .columns import column_lists, sections
from .following import Follower
from .lineage import lineage
from .look import Look
from .model import model_panel
from .rows import Rows
from .scenes import Scene, scenes_of
from .table import Tables
from .why import Why
from .worth import MEASURES, Worth

_MOST_IN_TITLE = 5
_RESETS = {
    "phase": ["row", "start", "edits", "wrong"],
    "row": ["edits"],
    "selected": ["skip", "more"],
    "query": ["more"],
    "tab": ["more"],
    "column": ["everything"],
}


def graph_of(look: Look, *, with_target: bool = True) -> Graph:
    """The trace's graph, with a badge wherever there is a finding."""
    badges = Counter(finding.stage.id for finding in look.trace.findings)
    target = "y" if look.trace.X_test is None else "y_train"
    return Graph(cards_of(look, badges), _title(look.trace), target if with_target else "")


def explorer_page(trace: Trace) -> Page:
    """The graph, the stepper and the inspector."""
    look = Look(trace)
    return page_of(look, graph_of(look))


def page_of(look: Look, graph: Graph) -> Page:
    """The explorer around a graph that is already drawn."""
    trace, rows = look.trace, Rows(look)
    tables, follower, scenes = Tables(look, rows), Follower(look, rows, graph), scenes_of(look)
    worth, why = Worth(look), Why(look, rows)
    state = {
        **dict.fromkeys(["row", "column", "query", "everything", "zoom", "edits"], ""),
        **dict.fromkeys(["start", "skip", "more", "wrong"], "0"),
        "measure": MEASURES[0],
        "grouping": why.grouping,
        "mode": "explore",
        "selected": _opening(trace).id,
        "step": str(look.order[_opening(trace).id]),
        "phase": "predict" if trace.X_test is not None else "train",
        "tab": "data" if look.phases else "columns" if trace.fitted else "model",
    }
    return Page(
        title=graph.title,
        body=render(
            "explorer/page.html",
            look=look,
            graph=graph,
            scenes=scenes,
            facts=_facts(trace),
            why_needs=why.need,
        ),
        picture=graph.picture,
        state=state,
        parts={
            "table": tables.table,
            "column": tables.column,
            "columns": partial(column_lists, look),
            "lineage": partial(lineage, look, graph),
            "model": partial(model_panel, look),
            "notes": partial(notes_on, trace),
            "status": follower.status,
            "values": follower.values,
            "edited": follower.edited,
            "worth": worth.offer,
            "why": why.waterfall,
            "editor": why.editor,
            "wrong": why.wrong,
        },
        prepared=_prepared(look, rows, tables, scenes),
        scenes={mode: [scene.state for scene in walk] for mode, walk in scenes.items()},
        resets=_RESETS,
        actions=worth.actions,
        styles=("graph.css", "explorer.css", "insight.css"),
        pace=2.5,
    )


def _opening(trace: Trace) -> Stage:
    """The first stage that fails, or else the last before the answer."""
    failed = next((node for node in trace.nodes if node.error), None)
    return failed or [node for node in trace.nodes if node.kind not in ("model", "drop")][-1]


def _prepared(look: Look, rows: Rows, tables: Tables, scenes: dict[str, list[Scene]]) -> list[Key]:
    """All that a click or a step can lead to, short of another page of rows or columns."""
    keys: list[Key] = [("worth", measure) for measure in MEASURES]
    clickable = []
    for node in look.trace.nodes:
        keys += [("notes", node.id), ("columns", node.id, "", "0"), ("model", node.id, "0")]
        clickable += [f for listed in sections(node).values() for f in listed[: look.columns]]
    views = {(s.state["shown"], s.state["side"]) for walk in scenes.values() for s in walk}
    for phase in ("predict", "train"):
        for shown, side in sorted(views):
            if side == "out" or phase == "train":
                fragments, features = tables.first_pages(phase, look.trace.node(shown), side)
                keys += fragments
                clickable += features
    for phase in look.phases:
        labels = rows.page(phase, 0, look.trace.nodes[0].id).labels
        keys += [(part, phase, label) for label in labels for part in ("values", "status")]
    return keys + [("lineage", str(feature.id), "") for feature in clickable]


def notes_on(trace: Trace, node_id: str) -> Markup:
    """A node's error, findings and notes."""
    findings = [finding for finding in trace.findings if finding.stage.id == node_id]
    return macros("explorer/notes.html").notes(trace.node(node_id), findings)


def _title(trace: Trace) -> str:
    """The stages in order. Those that run side by side are summed up, not put in a row."""
    names = []
    branches = 0
    used = {source for node in trace.nodes for source in node.upstream}
    nodes = [node for node in trace.nodes if node.kind != "drop" or node.id in used]
    feeds = Counter(source for node in nodes for source in node.upstream)
    for node in nodes:
        branches -= max(len(node.upstream) - 1, 0)
        if node.kind == "join" and not branches and len(node.upstream) > 1:
            names.append(f"{len(node.upstream)} branches")
        elif not branches and node.kind not in ("input", "join"):
            names.append(one_line(node.label, 40))
        branches += feeds[node.id] - 1
    if len(names) > _MOST_IN_TITLE:
        names[2:-2] = [f"{len(names) - 4} more"]
    return " → ".join(names) or "Pipeline"


def _facts(trace: Trace) -> str:
    if not trace.fitted:
        return "unfitted: structure only"
    facts = []
    before = len(trace.nodes[0].outputs)
    after = len(trace.final.inputs if trace.final else trace.nodes[-1].outputs)
    if any(node.error for node in trace.nodes):
        return "a stage fails"
    if before and after:
        facts.append(f"{before:,} → {counted(after, 'column')}")
    if score := trace.score():
        sample = f" on a sample of {counted(score.rows, 'row')}" if score.sampled else ""
        facts.append(f"test {score.metric} {score.value:.3f}{sample}")
    return " · ".join(facts)
