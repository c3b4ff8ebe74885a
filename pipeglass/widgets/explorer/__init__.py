"""The pipeline explorer: a graph to click, a stepper, and an inspector."""

from dataclasses import replace
from os import PathLike
from typing import Any

import traitlets

from ...explain.tracing import Trace, trace
from ..page import Page, Publish, State
from ..view import View
from .look import Look
from .page import graph_of, page_of


class PipelineView(View):
    """The widget that `show` returns.

    Attributes
    ----------
    trace : Trace
        The facts on screen.
    selected : str
        The id of the clicked stage. Observe it, or set it to select one from Python.
    """

    def __init__(self, traced: Trace) -> None:
        self.trace, self._look = traced, Look(traced)
        self._graph = graph_of(self._look)
        super().__init__(self._build_page())

    def save_graph(self, path: str | PathLike[str]) -> None:
        """Save the graph for a slide, as ``.svg``, ``.png`` or ``.dot``. It holds no rows."""
        from ..graph.files import save  # It loads Graphviz, which a view may not need.

        save(self._graph, path)

    def close(self) -> None:
        """Let go of the model and the data. On screen, the saved copy takes its place."""
        super().close()
        for name in ("trace", "_look"):
            self.__dict__.pop(name, None)

    def _build_page(self) -> Page:
        page = page_of(self._look, self._graph)
        actions = {**page.actions, "replay": self._replay}
        return replace(page, state={**page.state, "replay": "offered"}, actions=actions)

    def _replay(self, _: State, __: Publish) -> None:
        """Refit copies of the stages that kept no training values, and show what they hand on."""
        self.trace.run("train").has(self.trace.nodes[-1])
        self.refresh(self._build_page())

    @traitlets.validate("selected")
    def _is_a_node(self, proposal: Any) -> str:
        ids = [node.id for node in self.trace.nodes]
        if proposal.value not in ids:
            raise traitlets.TraitError(f"No stage has the id {proposal.value!r}. The ids: {ids}")
        return str(proposal.value)


def show(
    model: Any, X: Any = None, y: Any = None, X_test: Any = None, y_test: Any = None
) -> PipelineView:
    """Draw a pipeline as a graph to click and to step through.

    Neither the model nor the data is changed, and no model is refitted until you ask.

    Parameters
    ----------
    model : estimator or Trace
        A pipeline, a fitted search (ours, scikit-learn's or TPOT's), or a single estimator.
    X, y : table and target, optional
        The training data. Without them the graph has names and widths but no values.
    X_test, y_test : table and target, optional
        New rows, for the prediction steps and the score.

    Returns
    -------
    PipelineView
    """
    if not isinstance(model, Trace):
        return PipelineView(trace(model, X, y, X_test, y_test))
    if any(part is not None for part in (X, y, X_test, y_test)):
        raise TypeError("A trace already has its data. To show other rows, pass trace.model.")
    return PipelineView(model)
