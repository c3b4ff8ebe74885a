"""A search of ours, read before, during or after its fit."""

from typing import Any

from ...automl.pipelines.space import BUILDER, MODEL
from ...automl.search import Search
from ...automl.strategies import CLASSES
from ...automl.trials import Trial
from .record import FINISHED, UNSTARTED, Record

_ROLES = {MODEL: "stacker", BUILDER: "feature builder"}
_WITHIN_NOISE = "a simpler or a starting pipeline within noise of it is preferred"
_PLAYOFF = "the winner was chosen in a playoff on fresh folds, where simplicity counts too"


class OwnSearch:
    """Reads a `SearchClassifier` or a `SearchRegressor`."""

    def __init__(self, search: Search) -> None:
        self.search = search

    def record(self) -> Record:
        """The search as it stands."""
        search = self.search
        if not hasattr(search, "history_"):
            return Record(_title(search.strategy), status=UNSTARTED)
        # The search may be running in another thread, so the trials are read after all that
        # refers to them.
        status, winner, beliefs = search.status_, search.best_trial_, search.strategy_.beliefs
        operators = search.problem_.space.operators
        finalists = search.finalists_.itertuples() if status == FINISHED else ()
        playoff = {row.Index: (row.fresh_score, row.fresh_folds) for row in finalists}
        preference = _PLAYOFF if playoff else _WITHIN_NOISE
        return Record(
            title=_title(search.strategy_),
            trials=list(search.history_),
            winner=winner,
            status=status,
            interrupted=getattr(search, "interrupted_", False),
            metric=search.scorer_.name,
            folds=search.problem_.n_folds,
            roles={name: _ROLES.get(op.kind, op.kind) for name, op in operators.items()},
            beliefs=beliefs,
            preference=preference if winner is search.first_choice_ else "",
            playoff=playoff,
        )

    def training_data(self) -> tuple[Any, Any]:
        """The rows of the last fit, which a search that was pickled no longer has."""
        return getattr(self.search, "training_data_", (None, None))

    def fit(self, trial: Trial, X: Any, y: Any) -> Any:
        """With the search's own rows, its weights, groups and time limit apply too."""
        if hasattr(self.search, "training_data_"):
            return self.search.fit_trial(trial.number)
        return self.search.pipeline_of(trial.number).fit(X, y)


def _title(strategy: Any) -> str:
    name = strategy.strip().lower() if isinstance(strategy, str) else type(strategy).__name__
    return f"{CLASSES.get(name, name)} search"
