"""Findings about the models in a pipeline: copied answers, leaks, and blinding thresholds."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..engine import matrices
from ..engine.estimators import attribute, task_of
from ..experiments.mixing import compose
from ..model import MODELS, Stage
from .evidence import FEWEST_ROWS, Evidence, Finding, Rows, listing, numbers, own_positions

# A copy may differ on this share of the rows, or by this share of the original's error.
_OTHER_CLASS, _OTHER_VALUE = 0.005, 0.05
_TELLING_MISTAKES, _TELLING_ROWS = 3, 100
# A leak is a gap of this much in accuracy or R², and of three standard errors.
_GAP = 0.1
_MEMORISERS = ("tree_", "n_samples_fit_", "n_estimators")


def copies(evidence: Evidence) -> Iterator[Finding]:
    """Stackers and final models that answer as an earlier model did."""
    models = [stage for stage in evidence.trace.stages if stage.kind in MODELS]
    answers: Callable[[Rows, Stage], Any] = cache(
        lambda rows, stage: _answers(evidence, rows, stage)
    )
    for place, later in enumerate(models):
        if later.kind == "member" or not later.learns:  # A vote is meant to follow its members.
            continue
        phases = [rows for rows in evidence.phases if answers(rows, later) is not None]
        for earlier in models[:place] if phases else ():
            pairs = [(answers(rows, earlier), answers(rows, later)) for rows in phases]
            if any(first is None or len(first) != len(second) for first, second in pairs):
                continue
            if text := _copy_sentence(evidence, phases, earlier, later, np.hstack(pairs)):
                yield Finding("copy", later, text)
                break


def _copy_sentence(
    evidence: Evidence, phases: list[Rows], earlier: Stage, later: Stage, pair: np.ndarray
) -> str | None:
    first, second = pair
    classifies = evidence.trace.task == "classification"
    same = first == second
    if len(first) < FEWEST_ROWS or first.min() == first.max():
        return None
    if classifies and same.mean() < 1 - _OTHER_CLASS:
        return None
    gap = np.sqrt(np.mean((first - second) ** 2))
    if not classifies and not gap <= _OTHER_VALUE * first.std():
        return None
    known = [y for rows in phases if (y := _truth(evidence, rows, later)) is not None]
    truth = np.concatenate(known) if len(known) == len(phases) else None
    where = " and ".join(rows.described(later) for rows in phases)
    repeats = f"{later.label} repeats {earlier.label}’s prediction"
    if not classifies:
        error = np.sqrt(np.mean((first - truth) ** 2)) if truth is not None else 0
        if gap > _OTHER_VALUE * (error or first.std() / 5):
            return None
        return f"{repeats}: on {where} they differ by {gap:.2g} (root mean square)."
    said = f"{repeats} on {'all' if same.all() else f'all but {(~same).sum():,} of'} {where}"
    if truth is None:
        return f"{said}." if len(first) >= _TELLING_ROWS else None
    # Models that are both right agree anyway. Only shared mistakes, or a test, show copying.
    wrong = first != truth
    if wrong.sum() >= _TELLING_MISTAKES:
        shared = (same & wrong).sum()
        return f"{said}, {shared:,} mistakes included." if shared >= 0.9 * wrong.sum() else None
    if _follows(evidence, phases[-1], earlier, later):
        return f"{said}, and follows it when its columns are shuffled."
    return None


def _follows(evidence: Evidence, rows: Rows, earlier: Stage, later: Stage) -> bool:
    """Whether the final model's class moves with the earlier model's columns."""
    theirs = np.array([feature.origin == earlier.id for feature in later.inputs], dtype=int)
    if later.kind != "model" or not theirs.any():
        return False
    before = matrices.to_array(rows.run.values(later))[:, 0]
    own = np.arange(len(before))
    donors = np.random.default_rng(0).permutation(own)
    shuffled = compose(rows.run.input(later), theirs, np.column_stack([own, donors]))
    after = matrices.to_array(evidence.trace.apply(later, shuffled))[:, 0]
    return bool(np.mean(after == before[donors]) >= 1 - _OTHER_CLASS)


def leaks(evidence: Evidence) -> Iterator[Finding]:
    """In-sample stackers that taught the next stage to trust them too much."""
    final = evidence.trace.final
    for stage in evidence.trace.stages:
        teaches = stage.kind == "stacker" or (stage.kind == "member" and final and final.learns)
        if not teaches or stage.out_of_fold or not stage.learns:
            continue
        seen, new = (_merits(evidence, rows, stage) for rows in (evidence.train, evidence.test))
        if seen is None or evidence.train is None:
            continue
        # A stage that does not even fit y is not leaking it: it may predict a transformed y.
        if seen.mean() <= 0:
            continue
        rating = "is right on {:.0%} of" if evidence.trace.classes else "has an R² of {:.2f} on"
        start = (
            f"{stage.label} {rating.format(seen.mean())} {evidence.train.described(stage)}, "
            "which it had already seen"
        )
        if new is not None and evidence.test is not None:
            error = np.sqrt(seen.var() / len(seen) + new.var() / len(new))
            if seen.mean() - new.mean() >= max(_GAP, 3 * error):
                end = f"but {rating.format(new.mean())} {evidence.test.described(stage)}"
                yield Finding("leakage", stage, f"{start}, {end}. Later stages trust it too much.")
        elif seen.mean() > 0.999 and any(attribute(stage.inner, name) for name in _MEMORISERS):
            end = "so later stages trained on a copy of y. Test rows would show the cost."
            yield Finding("leakage", stage, f"{start}, {end}")


def _merits(evidence: Evidence, rows: Rows | None, stage: Stage) -> np.ndarray | None:
    """A number per row whose mean is the stage's accuracy or R²."""
    if rows is None or (answers := _answers(evidence, rows, stage)) is None:
        return None
    truth = _truth(evidence, rows, stage)
    if truth is None or len(truth) < FEWEST_ROWS:
        return None
    if evidence.trace.task == "classification":
        return (answers == truth).astype(float)
    return 1 - (answers - truth) ** 2 / truth.var() if truth.var() else None


def thresholds(evidence: Evidence) -> Iterator[Finding]:
    """Models that cut each input at a threshold, as BernoulliNB does, and so lose some."""
    for stage in evidence.trace.stages:
        threshold, counts = (attribute(stage.inner, n) for n in ("binarize", "feature_count_"))
        if threshold is None or counts is None or counts.shape[1] != len(stage.inputs):
            continue
        # The fitted counts cover every training row, so this needs no data.
        total, above = stage.inner.class_count_.sum(), counts.sum(axis=0)
        lost = np.isclose(above, total) | ((above == 0) & (threshold != 0))
        if lost.any() and evidence.train and evidence.train.run.has(stage):
            table = evidence.train.run.input(stage)
            if not sparse.issparse(table) and table.shape[0] >= FEWEST_ROWS:
                lost &= np.ptp(numbers(table)[1], axis=0) > 0  # Not those that came in constant.
        if lost.mean() >= 0.1:
            features = [stage.inputs[place] for place in np.flatnonzero(lost)]
            yield Finding(
                "constant",
                stage,
                f"{stage.label} only asks whether a value is above {threshold:g}, which makes "
                f"{len(features):,} of its {len(lost):,} inputs constant on every training row: "
                f"{listing(features)}.",
            )


def _answers(evidence: Evidence, rows: Rows, stage: Stage) -> np.ndarray | None:
    """The stage's predictions as numbers: values, or positions among the trace's classes."""
    trace = evidence.trace
    if not rows.run.has(stage) or (stage.learns and task_of(stage.inner) != trace.task):
        return None
    positions = own_positions(stage)
    if not positions:
        return None
    first = stage.outputs[positions[0]]
    if first.short == "prediction":
        values = matrices.to_array(matrices.take_columns(rows.run.values(stage), positions[:1]))
        if first.labels is None:
            return _as_numbers(evidence, values[:, 0])
        return _as_numbers(
            evidence, np.asarray(first.labels, dtype=object)[values[:, 0].astype(int)]
        )
    made = rows.made(stage)
    if made is None or not trace.classes or not first.short.startswith(("P(", "score(")):
        return None
    if len(positions) == 1 and len(trace.classes) == 2:
        return (made.values[:, 0] > (0.5 if first.short.startswith("P(") else 0)).astype(int)
    return made.values.argmax(axis=1) if len(positions) == len(trace.classes) else None


def _truth(evidence: Evidence, rows: Rows, stage: Stage) -> np.ndarray | None:
    y = rows.run.target(stage)
    return None if y is None or y.ndim != 1 else _as_numbers(evidence, y)


def _as_numbers(evidence: Evidence, values: Any) -> np.ndarray:
    if evidence.trace.task == "classification":
        places = {label: place for place, label in enumerate(evidence.trace.classes)}
        return np.array([places.get(value, -1) for value in values.tolist()])
    return np.asarray(pd.to_numeric(values, errors="coerce"), dtype=float)
