"""The lesson as a page: the explorer's graph, steps and tables, with a question at each step."""

from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from ....explain.model import INPUT, Phase
from ....explain.tracing import Trace
from ....explain.words import counted
from ...explorer.cards import cards_of
from ...explorer.look import Look
from ...explorer.page import page_of
from ...explorer.rows import Rows
from ...explorer.scenes import Scene, scenes_of
from ...graph.drawing import Graph
from ...markup import render
from ...page import Page
from .exhibits import built, compared, leaked, on_their_own, reference
from .experiments import MODELS, REFERENCE, leak, tumours
from .questions import Question, prediction_questions, training_questions

_WALK = {"train": "Train", "predict": "Predict"}
_EXPERIMENTS = {"opinions": "Opinions", "build": "Build", "leakage": "Leakage"}
_EXPLORER_PARTS = ("table", "column", "lineage", "values")


class Stop(NamedTuple):
    """A scene, and the question about the step that follows it."""

    scene: Scene
    question: Question | None


def own_page(trace: Trace) -> Page:
    """The walk through training and prediction, for any pipeline."""
    return _walk(trace, "Your pipeline, step by step", _WALK, "lessons/stacking.html")


def reference_page() -> Page:
    """The walk through the reference pipeline, and the experiments that follow it."""
    page = _walk(
        reference(),
        "Three models, how many opinions?",
        _WALK | _EXPERIMENTS,
        "lessons/stacking_reference.html",
        followed=1,  # The first malignant tumour.
        data=tumours(),
        models=list(MODELS),
        alone=on_their_own(),
        leak=leak(None, coin_flips=False),
    )
    settings = {
        **dict(zip(("first", "second", "third"), (*REFERENCE, ""), strict=True)),
        "setting": "stacked",
        "output": "auto",
        "folds": "in",
        "leak_folds": "in",
        "labels": "real",
    }
    stacks = product(("auto", "class"), ("in", "out"), ["", *MODELS], ["", *MODELS], [""])
    return replace(
        page,
        state={**page.state, **settings},
        parts={**page.parts, "compared": compared, "built": built, "leaked": leaked},
        prepared=[
            *page.prepared,
            *product(["compared"], ("stacked", "alone")),
            *product(["leaked"], ("in", "out"), ("real", "coins")),
            ("built", "auto", "in", *REFERENCE, ""),
        ],
        exported=[("built", *choice) for choice in stacks],
    )


def _walk(
    trace: Trace,
    title: str,
    chapters: dict[str, str],
    template: str,
    followed: int = 0,
    **context: Any,
) -> Page:
    look = Look(trace)
    graph = _graph(look, title)
    explorer = page_of(look, graph)
    walks = {"train": _stops(look, "train"), "predict": _stops(look, "predict")}
    row = Rows(look).page("predict", 0, INPUT).labels[followed]
    presets = {chapter: {"mode": chapter, "step": "0", "row": ""} for chapter in chapters}
    presets["predict"]["row"] = row
    context |= {"title": title, "chapters": chapters, "presets": presets}
    return replace(
        explorer,
        title=title,
        body=render(template, look=look, graph=graph, walks=walks, **context),
        state={**explorer.state, **presets["train"], "phase": "train", "selected": INPUT},
        prepared=[key for key in explorer.prepared if key[0] in _EXPLORER_PARTS],
        exported=(),
        scenes={
            mode: [{**stop.scene.state, "chapter": mode} for stop in stops]
            for mode, stops in walks.items()
        },
        styles=("graph.css", "explorer.css", "lessons.css", "stacking.css"),
        pace=4.0,
    )


def _graph(look: Look, title: str) -> Graph:
    """The explorer's graph without its findings, which would give the answers away."""
    joins = {node.id for node in look.trace.nodes if node.kind == "join"}
    cards = [replace(card, label="") if card.id in joins else card for card in cards_of(look, {})]
    return Graph(cards, title, "y" if look.trace.X_test is None else "y_train")


def _stops(look: Look, phase: Phase) -> list[Stop]:
    """The input table, then each step."""
    trace, start = look.trace, look.trace.nodes[0]
    size = f"{counted(trace.n_rows(phase), 'row')} × {counted(len(start.outputs), 'column')}"
    state = {"selected": INPUT, "shown": INPUT, "side": "out", "phase": phase, "reached": "1"}
    opening = Scene(start, f"It all starts from {look.table_name(phase)}: {size}.", state)
    ask = training_questions if phase == "train" else prediction_questions
    scenes = [opening, *scenes_of(look).get(phase, [])]
    return [Stop(*pair) for pair in zip(scenes, [*ask(trace), None], strict=False)]
