"""The steps of each mode: what is selected, what the table shows, and the sentence."""

from typing import NamedTuple

from ...explain.model import Phase, Stage, Step
from ...explain.words import counted
from ..page import State
from .look import Look


class Scene(NamedTuple):
    """One position of the stepper."""

    node: Stage
    text: str
    state: State


def scenes_of(look: Look) -> dict[str, list[Scene]]:
    """The scenes of Explore, Train and Predict.

    ``reached`` counts two for each node: it is even while the node is fitted, and odd once its
    columns exist. Cards and a followed row's values compare themselves with it.
    """
    end = str(2 * len(look.trace.nodes))
    explore = [
        Scene(node, _summary(node), {**_about(node, node, "out"), "reached": end})
        for node in look.trace.nodes
    ]
    phases: tuple[Phase, ...] = ("train", "predict")
    walks = {p: [_step(look, p, step) for step in look.trace.steps(p)] for p in phases}
    return {"explore": explore, **{str(mode): walk for mode, walk in walks.items() if walk}}


def _about(node: Stage, shown: Stage, side: str) -> dict[str, str]:
    return {"selected": node.id, "shown": shown.id, "side": side}


def _step(look: Look, phase: Phase, step: Step) -> Scene:
    node = step.stage
    shown, side = node, "out"
    if step.action == "fit":  # Its own columns do not exist yet, so show what it learns from.
        source = look.trace.node(node.upstream[0])
        shown, side = (source, "out") if source.outputs == node.inputs else (node, "in")
    reached = 2 * look.order[node.id] + (step.action != "fit")
    return Scene(
        node, step.text, {**_about(node, shown, side), "phase": phase, "reached": str(reached)}
    )


def _summary(node: Stage) -> str:
    before, after = len(node.inputs), len(node.outputs)
    if node.kind == "input":
        size = f" has {counted(after, 'column')}" if after else "’s columns are not known"
        return f"The input{size}. Click a stage to look inside it."
    if node.error:
        return f"{node.label} fails. The table shows what it was given."
    if node.kind == "join":
        size = f": {counted(after, 'column')}" if after else ""
        return f"The branches meet, side by side{size}."
    if not node.fitted:
        return f"{node.label} is not fitted, so its columns are not known yet."
    if node.kind == "model":
        return f"{node.label} reads {counted(before, 'column')} and gives the answer."
    if node.kind == "sampler":
        return f"{node.label} changes the training rows. Prediction skips it."
    effects = {
        "adds": len(node.added),
        "changes": len(node.changed),
        "drops": len(node.dropped),
        "passes on": after - len(node.added) - len(node.changed),
    }
    said = [f"{verb} {counted(count, 'column')}" for verb, count in effects.items() if count]
    if not said:
        return f"{node.label} hands on no known columns."
    listed = f"{', '.join(said[:-1])} and {said[-1]}" if len(said) > 1 else said[0]
    return f"{node.label} {listed}: {before:,} → {after:,}."
