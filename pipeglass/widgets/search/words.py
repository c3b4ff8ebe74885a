"""How scores, times, pipelines and the changes between them are written."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from ...automl.pipelines.candidates import Candidate, Step
from ...automl.trials import Trial
from ...explain.words import counted
from ..formats import number, one_line
from .record import FULL, Record

_DECIMALS = ((10, 4), (1000, 2), (1e9, 0))


def score(value: float) -> str:
    """A score, with as many decimals as others of its size."""
    decimals = next((count for limit, count in _DECIMALS if abs(value) < limit), None)
    tiny = 0 < abs(value) < 0.01
    text = f"{value:.3g}" if tiny or decimals is None else f"{value:,.{decimals}f}"
    return text.replace("-", "−")


def signed(difference: float) -> str:
    """A gain or a loss, to two digits."""
    sign = "+" if difference > 0 else "−" if difference < 0 else "±"
    return sign + number(float(f"{abs(difference):.2g}"))


def time_unit(seconds: float) -> tuple[str, int]:
    """The unit that suits a time, and its length in seconds."""
    return ("s", 1) if seconds < 180 else ("min", 60) if seconds < 10_800 else ("h", 3600)


def duration(seconds: float) -> str:
    """For example "0.04 s", "12 s" or "3.5 min"."""
    unit, length = time_unit(seconds)
    value = seconds / length
    return f"{value:.{2 if value < 1 else 1 if value < 10 else 0}f} {unit}"


def outline(steps: Sequence[Step]) -> str:
    """A pipeline's operators without their settings."""
    names = (
        f"({' | '.join(map(outline, step.branches))})" if step.branches else step.name
        for step in steps
    )
    return " → ".join(names) or "input"


def setting(value: Any) -> str:
    """A setting's value, in short."""
    return one_line(number(getattr(value, "__name__", value)), 40)


def extent(record: Record, trial: Trial) -> str:
    """How much of the data a score rests on."""
    folds = len(trial.fold_scores)
    parts = []
    if trial.fraction < 1:
        parts.append(counted(trial.rows, "row") if trial.rows else f"{trial.fraction:.0%} of rows")
    if 0 < folds < record.folds:
        parts.append(f"{folds} of {record.folds} folds")
    return ", ".join(parts) or "all the data"


def playoff(record: Record, trial: Trial) -> str:
    """How a finalist did when it was scored again; nothing for any other trial."""
    if trial.number not in record.playoff:
        return ""
    value, folds = record.playoff[trial.number]
    return f"playoff: {score(value)} on {counted(folds, 'fresh fold')}"


def gain(record: Record, trial: Trial) -> float | None:
    """Its score less its first parent's, if both are full ones."""
    if not trial.parents:
        return None
    parent = record.trials[trial.parents[0]]
    comparable = record.standing(trial) == record.standing(parent) == FULL
    return trial.score - parent.score if comparable else None


def changes(before: Candidate, after: Candidate) -> list[str]:
    """What turns one pipeline into the other, a phrase for each difference."""
    old, new = before.leaves, after.leaves
    names = SequenceMatcher(None, [s.name for s in old], [s.name for s in new], autojunk=False)
    found: list[str] = []
    for kind, old_start, old_end, new_start, new_end in names.get_opcodes():
        gone, come = old[old_start:old_end], new[new_start:new_end]
        if kind == "equal":
            found += [text for pair in zip(gone, come, strict=True) for text in _retuned(*pair)]
        elif len(gone) == len(come) == 1:
            found.append(f"{come[0].name} replaces {gone[0].name}")
        else:
            found += [f"− {step.name}" for step in gone] + [f"+ {step.name}" for step in come]
    return found or ["same operators, rearranged" if before != after else "same pipeline"]


def _retuned(old: Step, new: Step) -> Iterator[str]:
    pairs = (
        (name, old.settings.get(name, "default"), new.settings.get(name, "default"))
        for name in {**old.settings, **new.settings}
    )
    moved = [f"{name} {setting(a)} → {setting(b)}" for name, a, b in pairs if repr(a) != repr(b)]
    if moved:
        yield f"{new.name} {', '.join(moved)}"
