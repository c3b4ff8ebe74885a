"""`compare`: two pipelines one above the other, and the rows on which they disagree."""

from functools import partial
from typing import Any

import numpy as np
from markupsafe import Markup

from ..explain.comparison import SIDES, Comparison, compare_traces
from ..explain.learned import describe
from ..explain.tracing import Trace, trace
from ..explain.words import counted
from .explorer.following import Follower
from .explorer.look import Look
from .explorer.page import graph_of, notes_on
from .explorer.rows import Rows
from .formats import aligned, number, one_line
from .markup import macros
from .page import Key, Page
from .view import View

_ROWS_SHOWN = 20
_SIGNIFICANT = 0.05


class ComparisonView(View):
    """The widget that `compare` returns.

    Attributes
    ----------
    scores : Series
        The scores of "a" and "b", named after the metric; empty without y.
    disagreements : DataFrame
        Every row that they predict differently, with the columns ``a``, ``b`` and ``y``. For
        regression the rows are ordered by their ``difference``, largest first.
    traces : tuple of Trace
    """

    def __init__(self, a: Trace, b: Trace, scoring: Any) -> None:
        comparison = compare_traces(a, b, scoring)
        self.scores, self.disagreements = comparison.scores, comparison.disagreements
        self.traces: tuple[Trace, ...] = (a, b)
        super().__init__(_page(a, b, comparison))

    def close(self) -> None:
        """Let go of the models and the data. On screen, the saved copy takes its place."""
        super().close()
        self.traces = ()


def compare(
    a: Any,
    b: Any,
    X: Any = None,
    y: Any = None,
    X_test: Any = None,
    y_test: Any = None,
    scoring: Any = None,
) -> ComparisonView:
    """Show two fitted pipelines together, with their scores and the rows on which they disagree.

    Parameters
    ----------
    a, b : estimator
        Pipelines, searches or single estimators, for the same task.
    X, y, X_test, y_test : table and target, optional
        As for `show`. They are compared on every row of `X_test` if it is given, else of `X`.
    scoring : str or scorer, optional
        By default a search's own, else accuracy or R².

    Returns
    -------
    ComparisonView
    """
    return ComparisonView(trace(a, X, y, X_test, y_test), trace(b, X, y, X_test, y_test), scoring)


class _Side:
    """One of the two pipelines, as the explorer would draw it."""

    def __init__(self, traced: Trace) -> None:
        self.trace, self.look = traced, Look(traced)
        self.graph, self.rows = graph_of(self.look, with_target=False), Rows(self.look)
        self.values = partial(Follower(self.look, self.rows, self.graph).values, "predict")

    def labels(self, positions: np.ndarray, index: Any) -> list[str]:
        pairs = zip(index, positions.tolist(), strict=False)
        return [self.rows.name("predict", one_line(label), position) for label, position in pairs]

    def about(self, node_id: str) -> Markup:
        node = self.trace.node(node_id)
        notes = notes_on(self.trace, node_id)
        return macros("comparison.html").about(node, self.look.tone(node_id), describe(node), notes)


def _page(a: Trace, b: Trace, comparison: Comparison) -> Page:
    sides = {name: _Side(traced) for name, traced in zip(SIDES, (a, b), strict=True)}
    shown = comparison.disagreements.head(_ROWS_SHOWN)
    prepared: list[Key] = []
    for name, side in sides.items():
        labels = side.labels(comparison.positions, shown.index)
        prepared += [("values", name, label) for label in labels]
        prepared += [("about", name, node.id) for node in side.trace.nodes]
    cells = {name: aligned(column.to_numpy()) for name, column in shown.items()}
    sentence = _summary(comparison, sides["a"].look)
    return Page(
        title=" against ".join(side.graph.title for side in sides.values()),
        body=macros("comparison.html").page(sides, comparison, sentence, labels, cells),
        picture=macros("comparison.html").picture([side.graph for side in sides.values()]).strip(),
        state={"mode": "explore", "phase": "predict", "reached": "Infinity", "row": ""},
        parts={
            "values": lambda name, label: sides[name].values(label),
            "about": lambda name, node_id: sides[name].about(node_id),
        },
        prepared=prepared,
        styles=("graph.css", "explorer.css", "insight.css"),
    )


def _summary(comparison: Comparison, look: Look) -> str:
    table = comparison.disagreements
    if not comparison.n_rows:
        return "Pass rows to see where they disagree: pg.compare(a, b, X, y)."
    rows = f"{counted(comparison.n_rows, 'row')} of {look.table_name('predict')}"
    if table.empty:
        return f"They give the same prediction for all {rows}."
    share = "all" if len(table) == comparison.n_rows else f"{len(table):,} of the"
    said = f"They disagree on {share} {rows}"
    if "difference" in table:
        said += f", typically by {number(table['difference'].abs().median())}"
    if comparison.wins is None:
        return f"{said}."
    from scipy.special import bdtr

    (first, second), verb = comparison.wins, "closer" if "difference" in table else "right"
    chance = 2 * bdtr(min(first, second), first + second, 0.5)
    reading = "is unlikely to be" if chance < _SIGNIFICANT else "could be"
    return f"{said}. A is {verb} on {first:,} of them and B on {second:,}, which {reading} chance."
