"""The steps of training and of prediction, each with a sentence that says what happens."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from .engine.running import Rows, Run
from .model import Phase, Stage, Step
from .words import counted

_VERBS = {
    "scaler": "rescales",
    "row scaler": "rescales each row of",
    "imputer": "fills any gaps in",
    "encoder": "encodes",
}


def tell(stages: Sequence[Stage], phase: Phase, run: Run) -> list[Step]:
    """The steps of a phase, of which `run` is the sample."""
    only_votes = any(stage.kind == "model" and not stage.learns for stage in stages)
    may_fail = any(stage.error for stage in stages)
    counts, steps = run.row_counts(), []
    for stage in stages:
        if phase == "train":
            own = list(_training_steps(stage, counts[stage.id], only_votes))
        else:
            own = list(_prediction_steps(stage, counts[stage.id]))
        if own and may_fail and not run.has(stage):
            own = [replace(own[-1], text=_failure(stage, run))]
        steps += own
    return steps


def _failure(stage: Stage, run: Run) -> str:
    if run.error(stage):
        return f"{stage.label} reads {_columns(len(stage.inputs))} and raises an error."
    return f"{stage.label} is not reached: a stage before it raises an error."


def _training_steps(stage: Stage, rows: Rows, only_votes: bool) -> Iterator[Step]:
    """With `only_votes`, no later model trains on a member's answers, so it gives none."""
    if stage.kind == "sampler":
        yield Step(stage, "resample", _resample(stage, rows))
        return
    if stage.learns:
        # A stage that has no rule may read y although it does not require it.
        is_known = stage.role not in ("transformer", "final model")
        target = " and y" if stage.uses_y else ", without y" if is_known else ""
        role = "The final model, {}," if stage.kind == "model" else "{}"
        table = _shape(rows[0], stage)
        yield Step(stage, "fit", f"{role.format(stage.label)} is fitted on {table}{target}.")
    if stage.kind == "member" and only_votes:
        return
    if stage.kind in ("stacker", "member"):
        if stage.out_of_fold:
            predicts = f"Copies of {stage.label} predict unseen rows"
        else:
            predicts = f"The fitted {stage.label} predicts each training row"
        yield Step(stage, "transform", f"{predicts}. {_handing_on(stage)}")
    elif stage.kind != "model":
        yield Step(stage, "transform", _transform(stage, rows, stage.out_of_fold))
    elif not stage.learns:
        yield Step(stage, "predict", f"{stage.label} has nothing to learn in training.")


def _prediction_steps(stage: Stage, rows: Rows) -> Iterator[Step]:
    reads = f"{stage.label} reads {_columns(len(stage.inputs))}"
    if stage.kind == "model":
        target = f" for {counted(rows[0], 'row')}" if rows[0] else ""
        yield Step(
            stage, "predict", f"Nothing is fitted and y is not used. {reads} and predicts{target}."
        )
    elif stage.kind in ("stacker", "member"):
        yield Step(stage, "transform", f"{reads} and predicts. {_handing_on(stage)}")
    elif stage.kind != "sampler":
        yield Step(stage, "transform", _transform(stage, rows, False))


def _columns(number: int) -> str:
    return counted(number, "column") if number else "its input"


def _shape(rows: int | None, stage: Stage) -> str:
    columns = _columns(len(stage.inputs))
    return f"{counted(rows, 'row')} × {columns}" if rows and stage.inputs else columns


def _resample(stage: Stage, rows: Rows) -> str:
    before, after = rows
    if before and after:
        change = f": {before:,} → {after:,} rows"
    else:
        change = f" ({before:,} before)" if before else ""
    return f"{stage.label} resamples the training rows using y{change}. Prediction skips it."


def _handing_on(stage: Stage) -> str:
    """What a stacker or a member adds, as in "Its class and 2 probabilities join the table"."""
    made = [
        feature.short for feature in stage.outputs if feature.stage == stage.id == feature.origin
    ]
    if not made:
        return "Its answers go to the next stage."
    probabilities = sum(short.startswith("P(") for short in made)
    predictions = sum(short.startswith("prediction") for short in made)
    others = len(made) - probabilities - predictions
    parts = ["class" if "class" in stage.role else "prediction"] if predictions == 1 else []
    parts += [counted(predictions, "prediction")] if predictions > 1 else []
    parts += [counted(probabilities, "probability", "probabilities")] if probabilities else []
    parts += [counted(others, "score")] if others else []
    answers, s = " and ".join(parts), "s" * (len(made) == 1)
    if len(made) == len(stage.outputs):
        return f"It hands on {'its ' * (predictions == 1)}{answers}."
    before = len(stage.outputs) - len(made)
    return f"Its {answers} join{s} the table: {before:,} → {len(stage.outputs):,} columns."


def _transform(stage: Stage, rows: Rows, out_of_fold: bool) -> str:
    label, before, after = stage.label, len(stage.inputs), len(stage.outputs)
    added, changed, dropped = len(stage.added), len(stage.changed), len(stage.dropped)
    if stage.kind == "drop":
        return f"The {label} branch leaves out {_columns(before)}."
    if stage.kind == "pass":
        return f"The {label} stage hands on {_columns(before)} untouched."
    if rows[0] and rows[1] and rows[0] != rows[1]:
        return f"{label} turns {_shape(rows[0], stage)} into {rows[1]:,} × {after:,}."
    if not (before and (after or dropped)):
        return f"{label} transforms {_columns(before)}."
    if stage.kind == "selector":
        return f"{label} keeps {after:,} of {_columns(before)} and drops {dropped:,}."
    how = ", out of fold" if out_of_fold else ""
    if changed == before == after:
        return f"{label} {_VERBS.get(stage.role, 'changes the values of')} {_columns(before)}{how}."
    if added and dropped:
        deeds = [f"turns {_columns(dropped)} into {counted(added, 'new one')}"]
    else:
        deeds = [f"adds {_columns(added)}"] * bool(added) + [f"drops {dropped:,}"] * bool(dropped)
    deeds += [f"changes the values of {_columns(changed)}"] * bool(changed)
    deed = " and ".join(deeds) or "leaves the table as it is"
    return f"{label} {deed}{how}: {before:,} → {counted(after, 'column')}."
