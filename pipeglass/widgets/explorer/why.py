"""The tab "Why this row?": a waterfall for the followed row, its editor, and the wrong rows."""

from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup
from scipy import sparse

from ...explain.engine import matrices
from ...explain.engine.matrices import Matrix
from ...explain.engine.running import Run, StageError
from ...explain.model import INPUT, Phase
from ...explain.words import counted
from ..formats import number, one_line
from ..markup import macros, notice
from .editing import Editor
from .look import Look
from .rows import Rows
from .scale import Scale

_MOST_BARS, _FIELDS, _CHIPS = 7, 40, 8
# The tab waits for its waterfall, with no progress to show and no Stop.
_SECONDS = 3


class Bar(NamedTuple):
    name: str
    value: str
    tone: str
    contribution: float


class Why:
    """Renders the tab's parts. None of them is prepared: each waits until the tab is opened."""

    def __init__(self, look: Look, rows: Rows) -> None:
        self._look, self._rows, self._trace = look, rows, look.trace
        self._editor = Editor(look, rows)
        self._ranked = cache(self._mistakes)

    @property
    def _macros(self) -> Any:
        return macros("explorer/why.html")

    @property
    def need(self) -> str:
        """What is missing for the tab to work, if anything."""
        if self._trace.final is None or self._trace.task is None:
            return "This needs a pipeline that ends in a classifier or a regressor."
        return "" if self._look.phases else "This needs rows. Pass some: pg.show(model, X, y)."

    @property
    def grouping(self) -> str:
        """By stage, unless the final model's columns all come from one."""
        inputs = self._trace.final.inputs if self._trace.final else ()
        return "stage" if len({feature.origin for feature in inputs}) > 1 else "input"

    def waterfall(self, phase: Phase, label: str, by: str, edits: str) -> Markup:
        """From the average answer to this row's, a group of columns at a time."""
        from ...explain.why import why as explain_row  # The first view has no need of its imports.

        try:
            row, changes = self._editor.edited(phase, label, edits)
            why = explain_row(self._trace, row, by, target=None, progress=False, seconds=_SECONDS)
        except KeyError as error:
            return notice(error.args[0])
        except (StageError, ValueError) as error:
            return notice(one_line(error, 400), "error")
        bars = self._bars(why, row, by)
        levels = list(accumulate((bar.contribution for bar in bars), initial=why.attrs["baseline"]))
        as_new = phase == "train" and any(stage.out_of_fold for stage in self._trace.stages)
        return self._macros.waterfall(
            label, why.attrs, bars, levels, Scale(levels), changes, as_new
        )

    def _bars(self, why: pd.Series, row: Matrix, by: str) -> list[Bar]:
        ranked = why.sort_values(key=abs, ascending=False, kind="stable")
        shown = ranked if len(ranked) <= _MOST_BARS else ranked.iloc[: _MOST_BARS - 1]
        tones = {stage.label: self._look.tone(stage.id) for stage in self._trace.stages}
        places = {feature.name: at for at, feature in enumerate(self._trace.nodes[0].outputs)}
        bars = []
        for name, contribution in shown.items():
            value = ""
            if by == "input" and name in places:
                cell = matrices.to_frame(row, [places[name]]).iloc[0, 0]
                value = "missing" if pd.isna(cell) is True else one_line(number(cell), 18)
            tone = tones.get(name, "line") if by == "stage" else "line"
            bars.append(Bar(one_line(name, 40), value, tone, contribution))
        if rest := len(ranked) - len(shown):
            bars.append(Bar(counted(rest, "other"), "", "line", ranked.iloc[-rest:].sum()))
        return bars

    def editor(self, phase: Phase, label: str, more: str) -> Markup:
        """A field for each raw value; `more` counts the requests for more of them."""
        try:
            row = self._editor.row(phase, label)
        except KeyError:
            return Markup()
        width = matrices.width(row)
        filled = np.unique(row.nonzero()[1]).tolist() if sparse.issparse(row) else []
        positions = list(dict.fromkeys([*filled, *range(width)]))[: _FIELDS * (1 + 5 * int(more))]
        fields = self._editor.fields(phase, row, positions)
        return self._macros.editor(fields, width - len(fields), int(more) + 1)

    def wrong(self, phase: Phase, skip: str) -> Markup:
        """Buttons that follow the rows that it got most wrong."""
        trace = self._trace
        if phase not in self._look.phases or trace.final is None:
            return Markup()
        first = self._first_rows(phase)
        y = first.target(INPUT)
        if y is None or y.ndim > 1:
            return self._macros.unknown("Finding its mistakes needs one y per row.")
        try:
            ranked = self._ranked(phase)
        except StageError as error:
            return self._macros.unknown(one_line(error, 120))
        start = int(skip) if int(skip) < len(ranked) else 0
        labels = [
            self._rows.name(phase, one_line(first.index(INPUT)[position]), position)
            for position in ranked[start : start + _CHIPS]
        ]
        among = f"{'the first ' * first.sampled}{counted(len(y), 'row')}"
        count = len(ranked) if trace.classes else None
        return self._macros.wrong(count, among, labels, len(ranked) > _CHIPS and start + _CHIPS)

    def _first_rows(self, phase: Phase) -> Run:
        return self._trace.run(phase, np.arange(len(self._trace.sample(phase).index(INPUT))))

    def _mistakes(self, phase: Phase) -> list[int]:
        """The positions of the wrong rows, from the most confident or the furthest off."""
        # The first view has no need of its imports.
        from ...explain.experiments.answering import answer

        first = self._first_rows(phase)
        answered, y = answer(self._trace, first.values(INPUT), True), np.array(first.target(INPUT))
        if not self._trace.classes:
            return np.argsort(-np.abs(answered.labels() - y.astype(float)), kind="stable").tolist()
        wrong = np.flatnonzero(answered.labels().astype(object) != y.astype(object))
        confidence = np.zeros(len(wrong))
        if hasattr(answered, "predict_proba"):
            confidence = answered.predict_proba(wrong).astype(float).max(axis=1)
        elif hasattr(answered, "decision_function"):
            scores = answered.decision_function(wrong)
            confidence = np.abs(scores) if scores.ndim == 1 else scores.max(axis=1)
        return wrong[np.argsort(-confidence, kind="stable")].tolist()
