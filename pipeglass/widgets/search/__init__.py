"""The search view: how a search found its winner."""

import warnings
from typing import Any

import traitlets

from ...automl.search import Search
from ...automl.trials import Trial
from ...checks import check_data
from ...explain.tracing import trace
from ..explorer.page import explorer_page
from ..page import Page
from ..view import View
from .own import OwnSearch
from .pacing import Pacer
from .page import Drawn, search_page
from .record import FINISHED, RUNNING, Data, Reader, stand_in
from .tpot import tpot_reader


class SearchView(View):
    """The widget that `show_search` returns.

    Attributes
    ----------
    selected : str
        The number of the clicked trial, or "" until one is clicked. Observe it, or set it.
    """

    selected = traitlets.CUnicode().tag(sync=True)

    def __init__(self, reader: Reader, data: Data) -> None:
        self._reader, self._data = reader, data
        self._drawn: Drawn = {}
        self._pacer = Pacer(self._redraw)
        super().__init__(self._current_page())
        if isinstance(reader, OwnSearch):
            reader.search.watch(self._hear)

    def close(self) -> None:
        """Stop following, and let go of the search and its data."""
        self._pacer.cancel()
        super().close()
        for name in ("_reader", "_data", "_drawn", "record"):
            self.__dict__.pop(name, None)

    def _hear(self, trial: Trial | None) -> None:
        if not hasattr(self, "_reader"):  # The view was closed.
            return
        if trial is not None:
            self._pacer.request()
            return
        self._pacer.cancel()
        begins = self._reader.search.status_ == RUNNING
        if begins:  # The numbers may now mean other trials.
            self._drawn.clear()
        self._redraw(save=not begins)

    def _redraw(self, *, save: bool = False) -> None:
        try:
            self.refresh(self._current_page(), save=save)
        except Exception as error:  # A fault in the picture must not cost the search.
            warnings.warn(f"The search view could not be updated: {error!r}", stacklevel=2)

    def _current_page(self) -> Page:
        self.record = self._reader.record()
        has_data = self._rows().X is not None
        return search_page(self.record, self._explore if has_data else None, self._drawn)

    def _rows(self) -> Data:
        X, y = self._reader.training_data()
        return self._data if X is None else self._data._replace(X=X, y=y)

    def _explore(self, trial: Trial) -> Page:
        search, data = self._reader.search, self._rows()
        if not (trial is self.record.winner and self.record.status == FINISHED):
            search = stand_in(search, fitted_pipeline_=self._reader.fit(trial, data.X, data.y))
        return explorer_page(trace(search, *data))

    @traitlets.validate("selected")
    def _is_a_trial(self, proposal: Any) -> str:
        try:
            self.record.trial(proposal.value)
        except LookupError as error:
            raise traitlets.TraitError(str(error)) from None
        return str(proposal.value)


def show_search(
    search: Any, X: Any = None, y: Any = None, X_test: Any = None, y_test: Any = None
) -> SearchView:
    """Show how a search found its winner: its progress, operators, trials and family tree.

    Display it before `fit`, and it follows the search as it runs. The search is never changed.

    Parameters
    ----------
    search : SearchClassifier, SearchRegressor, or a fitted TPOT 0.12 or 1.x object
    X, y : table and target, optional
        The training data, for fitting a clicked trial. Needed only for TPOT and for a search that
        was loaded from a pickle: any other uses the rows of its own `fit`.
    X_test, y_test : table and target, optional
        New rows, for the explorer's prediction steps and test score.

    Returns
    -------
    SearchView
    """
    reader = OwnSearch(search) if isinstance(search, Search) else tpot_reader(search)
    if reader is None:
        raise TypeError(
            "show_search takes a SearchClassifier, a SearchRegressor or a fitted TPOT object, "
            f"not {type(search).__name__}. To look inside a pipeline, use pg.show."
        )
    if (X is None) != (y is None):
        raise ValueError("Fitting a trial takes both X and y. Give both, or neither.")
    if X_test is None and y_test is not None:
        raise ValueError("y_test was given without X_test.")
    for table, target, names in [(X, y, ("X", "y")), (X_test, y_test, ("X_test", "y_test"))]:
        if table is not None:
            check_data(table, target, names=names)
    return SearchView(reader, Data(X, y, X_test, y_test))
