"""The tab "Did it help?": ablation and importances, each run from a button."""

from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import Any

import pandas as pd
from markupsafe import Markup

from ...explain.engine.estimators import explain_error
from ..formats import aligned, one_line
from ..markup import macros, notice
from ..page import Publish, State, Stopped
from .look import Look
from .scale import Scale

MEASURES = ("ablation", "input", "stage", "column")
_SECONDS_BETWEEN_REPORTS = 0.2
_MOST_BARS, _MOST_WEIGHTS = 40, 4


class Worth:
    """Renders the tab's panels, and runs the measurements that fill them."""

    def __init__(self, look: Look) -> None:
        self._look, self._trace = look, look.trace
        self.actions = {measure: partial(self._run, measure) for measure in MEASURES}

    @property
    def _macros(self) -> Any:
        return macros("explorer/worth.html")

    def offer(self, measure: str, reason: str = "") -> Markup:
        """What a measurement does, and its button. `reason` is why the last run gave nothing."""
        if need := self._need(measure):
            return notice(need)
        return macros("explorer/tabs.html").offer(measure, reason)

    def _need(self, measure: str) -> str:
        trace = self._trace
        if trace.final is None or trace.task is None:
            return "This needs a pipeline that ends in a classifier or a regressor."
        if trace.y is None and (measure == "ablation" or trace.y_test is None):
            return "This needs y. Pass the training data: pg.show(model, X, y)."
        return ""

    def _run(self, measure: str, _: State, publish: Publish) -> None:
        reported = 0.0

        def report(done: int, total: int) -> None:
            nonlocal reported
            if monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
                reported = monotonic()
                publish(("progress", measure), self._macros.meter(done, total))

        # Stop stands outside the meter: a button that is redrawn under the pointer loses clicks.
        try:
            publish(("progress", measure), self._macros.meter(0, 0))
            publish(("worth", measure), self._macros.running(measure))
            publish(("worth", measure), self.result(measure, report))
        except Stopped:
            publish(("worth", measure), self.offer(measure, "Stopped before the end."))
        except Exception as error:
            reason = f"It failed with {one_line(explain_error(error), 600)}"
            publish(("worth", measure), self.offer(measure, reason))

    def result(self, measure: str, report: Callable[[int, int], None]) -> Markup:
        """Measure, and draw the outcome."""
        if measure != "ablation":
            return self._bars(self._trace.importances(measure, progress=report))
        from ...explain.ablation import ablate  # The first view has no need of its imports.

        table = ablate(self._trace, self._trace.X, self._trace.y, progress=report)
        scale = Scale([0.0, *table["low"], *table["high"]])
        scores = aligned(pd.Series([table.attrs["score"], *table["score"]]).to_numpy())
        rows = list(zip(table.itertuples(), scores[1:], strict=True))
        return self._macros.intervals(self._look, table.attrs, scores[0], rows, scale)

    def _bars(self, table: pd.DataFrame) -> Markup:
        shown = table.dropna(subset="importance").head(_MOST_BARS)
        spread = [shown["importance"] + sign * shown["std"] for sign in (-1, 1)]
        scale = Scale([0.0, *spread[0], *spread[1], table.attrs.get("all_added", 0.0)])
        own = shown.drop(columns=["importance", "std", "stage"]).iloc[:, :_MOST_WEIGHTS]
        weights = {
            name: [text.replace("NaN", "") for text in aligned(column.to_numpy())]
            for name, column in own.items()
        }
        rows = [
            (one_line(name, 60), self._look.tone(None if pd.isna(stage) else stage), mean, std)
            for name, mean, std, stage in shown[["importance", "std", "stage"]].itertuples()
        ]
        return self._macros.bars(self._trace.final, table, rows, weights, scale)
