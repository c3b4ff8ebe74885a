"""The question to ask before each step of any pipeline. Every answer is read from its trace."""

from itertools import pairwise
from typing import NamedTuple

from ....explain.model import Stage, Step
from ....explain.tracing import Trace
from ....explain.words import counted
from .experiments import opinions

_MODELS = ("stacker", "member", "model")
_LONGEST_CALL = 50


class Question(NamedTuple):
    """`answer` is the position of the right option, and `why` explains it."""

    text: str
    options: list[str]
    answer: int
    why: str


def training_questions(trace: Trace) -> list[Question | None]:
    """One for each training step, or None where there is nothing sure to ask."""
    return [_about_training(trace, step) for step in trace.steps("train")]


def prediction_questions(trace: Trace) -> list[Question | None]:
    """Likewise for prediction. The first is about the whole of it."""
    said = opinions(trace)
    before = {later: earlier for earlier, later in pairwise(said)}
    rows = "sampled row" if trace.sample("predict").sampled else "row"
    questions: list[Question | None] = [_refitting()]
    for step in trace.steps("predict")[1:]:
        if earlier := before.get(step.stage):
            differ = said[step.stage] != said[earlier]
            total = counted(len(differ), rows)
            questions.append(_agreement(step.stage, earlier, int(differ.sum()), len(differ), total))
        else:
            questions.append(_width(trace, step.stage) if step.action == "transform" else None)
    return questions


def _about_training(trace: Trace, step: Step) -> Question | None:
    stage = step.stage
    if step.action != "fit":
        return _width(trace, stage) if step.action == "transform" else None
    if stage.kind in _MODELS and stage.inputs and stage.inputs != trace.nodes[0].outputs:
        return _reading(stage, len(trace.nodes[0].outputs))
    # Whether a stranger's transformer reads y cannot be seen from outside.
    known = type(stage.estimator).__module__.partition(".")[0] in ("sklearn", "pipeglass")
    return _target(stage) if known or stage.kind in _MODELS else None


def _count(text: str, answer: int, slips: list[int], why: str) -> Question:
    """A question with a number for an answer, beside the first three likely slips."""
    wrong = dict.fromkeys(n for n in [*slips, answer + 1, answer + 2] if n > 0 and n != answer)
    numbers = sorted([answer, *list(wrong)[:3]])
    return Question(text, [f"{number:,}" for number in numbers], numbers.index(answer), why)


def _width(trace: Trace, stage: Stage) -> Question | None:
    before, after, added = len(stage.inputs), len(stage.outputs), len(stage.added)
    if stage.error or stage.kind in ("pass", "drop") or not (before and after):
        return None
    why = _effect(stage)
    slips = [before, before + 1, before // 2, 1]
    # A learner cannot reason it out without the stage's settings, or the number of classes.
    call, classes = repr(stage.estimator), ""
    name = call if "=" in call and len(call) <= _LONGEST_CALL else stage.label
    if "class" in stage.role and trace.classes:
        name, classes = stage.label, f", and y has {len(trace.classes)} classes"
    if stage.kind == "stacker":
        why += _stacked(stage)
        slips = [added, before, before + 1, before + 2, before + 3]
    text = f"{name} reads {counted(before, 'column')}{classes}. How many columns leave this stage?"
    return _count(text, after, slips, why)


def _effect(stage: Stage) -> str:
    read, added = counted(len(stage.inputs), "column"), len(stage.added)
    kept = len(stage.outputs) - added
    if not kept:
        return f"It replaces the {read} it reads with {added:,} of its own."
    part = "" if kept == len(stage.inputs) else f"{kept:,} of "
    changed = f", {len(stage.changed):,} with new values," if stage.changed else ""
    return f"It hands on {part}the {read} it reads{changed} and adds {added or 'none'}."


def _stacked(stage: Stage) -> str:
    made = [feature.short for feature in stage.outputs if feature.origin == stage.id]
    if made == ["prediction"] and "class" in stage.role:
        able = hasattr(stage.inner, "predict_proba")
        return "" if able else f" {stage.label} has no probabilities, so its class is all it adds."
    if made[:1] == ["prediction"] and made[1:] and all(m.startswith("P(") for m in made[1:]):
        return f" That is its class, and a probability for each of the {len(made) - 1} classes."
    return ""


def _reading(stage: Stage, raw: int) -> Question:
    width = len(stage.inputs)
    made = sum(feature.origin is not None for feature in stage.inputs)
    parts = [counted(width - made, "original column")] * (made < width)
    parts += [f"{counted(made, 'column')} that earlier stages made"] * bool(made)
    text = f"{stage.label} is fitted next. How many columns does it learn from?"
    return _count(text, width, [raw, made], f"It reads all that reaches it: {' and '.join(parts)}.")


def _target(stage: Stage) -> Question:
    why = "It learns from the columns alone, and never looks at the right answers."
    if stage.uses_y:
        why = "It learns how the columns relate to y. Watch the dashed line that brings y to it."
    text = f"Does {stage.label} need y, the right answers, to be fitted?"
    return Question(text, ["Yes", "No"], int(not stage.uses_y), why)


def _refitting() -> Question:
    return Question(
        "Rows arrive to be predicted. Which stages are fitted again on them?",
        ["All of them", "Only the last", "None"],
        2,
        "Each stage applies what it learned in training. Here y only serves to mark the answers.",
    )


def _agreement(stage: Stage, earlier: Stage, differ: int, rows: int, total: str) -> Question:
    verdict = "a second opinion" if differ else "the same opinion again"
    return Question(
        f"On how many of the {total} will {stage.label} give another class than {earlier.label}?",
        ["None", "Up to 1 in 10", "More than 1 in 10"],
        (differ > 0) + (differ * 10 > rows),
        f"They differ on {differ:,} of {total}: this is {verdict}.",
    )
