"""What a fitted search can do: predict with its winner, and give account of its trials."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn import config_context
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ..checks import check_data
from ..routing import taken_by
from .control.loop import Loop
from .control.playoff import finalists_table
from .control.running import loaded, run_alone
from .control.scoring import Scorer
from .execution.evaluation import Evaluator
from .execution.jobs import Refit
from .execution.shipping import unpack
from .execution.workers import LocalPool
from .labels import as_text_labels, restore_labels
from .parameters import SearchParameters
from .pipelines.assembly import Assembler
from .pipelines.schema import Schema
from .pipelines.tables import read_table
from .strategies import Problem, Strategy
from .trials import Outcome, Trial, trials_table


def _winner_has(method: str) -> Callable[[Any], bool]:
    return lambda search: (
        not hasattr(search, "fitted_pipeline_") or hasattr(search.fitted_pipeline_, method)
    )


class SearchResults(SearchParameters):
    """The half of a search that reads what `fit` left. Its trials can be read while `fit` runs."""

    fitted_pipeline_: Pipeline
    best_score_: float
    scoring_label_: str
    scorer_: Scorer
    per_row_: dict[str, Any]
    _loop: Loop
    _assembler: Assembler
    _evaluator: Evaluator
    _refitted: Trial | None
    _schema: Schema
    _labels: dict[str, Any]  # By the text that stands for each, if y had to be written as text.
    _running = False

    @property
    def status_(self) -> str:
        return "running" if self._running else "finished" if self._refitted else "stopped"

    @property
    def history_(self) -> list[Trial]:
        return self._loop.history.trials

    @property
    def trials_(self) -> pd.DataFrame:
        return trials_table(self.history_)

    @property
    def finalists_(self) -> pd.DataFrame:
        return finalists_table(self._loop.history)

    @property
    def best_trial_(self) -> Trial | None:
        return self._refitted or self.first_choice_

    @property
    def first_choice_(self) -> Trial | None:
        """The most deserving trial. It is `best_trial_` unless it could not be refitted."""
        return self._loop.history.winner

    @property
    def strategy_(self) -> Strategy:
        return self._loop.strategy

    @property
    def problem_(self) -> Problem:
        return self._loop.problem

    def pipeline_of(self, trial: int) -> Pipeline:
        """The unfitted pipeline of the trial with this number. It takes the raw table."""
        return self._assembler.pipeline(self._trial(trial).candidate)

    @property
    def training_data_(self) -> tuple[Any, Any]:
        """The X and y of the last `fit`. A pickled search does not keep them."""
        return self._evaluator.X, self._evaluator.y

    def fit_trial(self, trial: int) -> Pipeline:
        """Fit any trial's pipeline as the winner was fitted, in a worker and within the limits."""
        candidate = self._trial(trial).candidate
        if not hasattr(self, "_evaluator"):
            raise ValueError(f"A pickled search has no rows: use pipeline_of({trial}).fit(X, y).")
        with closing(LocalPool(1)) as pool, loaded(pool, self._evaluator):
            answer = run_alone(pool, Refit(candidate, self._trial_seconds))
        if isinstance(answer, Outcome):
            raise RuntimeError(f"Trial {trial} could not be fitted. {answer.error}")
        return unpack(answer, self._assembler.operators)

    def predict(self, X: Any) -> Any:
        """The winner's predictions for the rows of X."""
        with self._as_trained(X) as table:
            return restore_labels(self.fitted_pipeline_.predict(table), self._labels)

    @available_if(_winner_has("predict_proba"))
    def predict_proba(self, X: Any) -> Any:
        """The winner's probabilities, a column for each of `classes_`, if it gives any."""
        with self._as_trained(X) as table:
            return self.fitted_pipeline_.predict_proba(table)

    @available_if(_winner_has("decision_function"))
    def decision_function(self, X: Any) -> Any:
        """The winner's decision scores, if it gives any."""
        with self._as_trained(X) as table:
            return self.fitted_pipeline_.decision_function(table)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The winner's score on these rows by the search's own `scoring`; higher is better."""
        with self._as_trained(X) as table:
            check_data(table, y)
            y = y.infer_objects() if isinstance(y, pd.Series) else y
            y = as_text_labels(y)[0] if self._labels else y
            return self.scorer_(self.fitted_pipeline_, table, y, sample_weight)

    def export(self, path: str | PathLike | None = None) -> str:
        """A script that builds the winner without pipeglass. With a path, it is saved there too."""
        from .export import to_script

        check_is_fitted(self)
        comment = f"Score in the search: {self.best_score_:.6g} ({self.scoring_label_})."
        taken = taken_by(self.fitted_pipeline_, {name: name for name in self.per_row_})
        if taken or self._labels:
            target = "y_train.astype(str)" if self._labels else "y_train"
            arguments = "".join(f", {keyword}={name}" for keyword, name in taken.items())
            comment += f"\nTo fit it as the search did: pipeline.fit(X_train, {target}{arguments})"
        script = to_script(self.fitted_pipeline_, comment)
        if path is not None:
            Path(path).expanduser().write_text(script, encoding="utf-8")
        return script

    def _trial(self, number: int) -> Trial:
        if not hasattr(self, "_loop"):
            check_is_fitted(self)
        if not 0 <= number < len(self.history_):
            raise IndexError(f"There is no trial {number}: the search has {len(self.history_)}.")
        return self.history_[number]

    @contextmanager
    def _as_trained(self, X: Any) -> Iterator[Any]:
        """X, and scikit-learn's output setting, as the worker that fitted the winner had them."""
        check_is_fitted(self)
        check_data(X)
        X = read_table(X)
        with config_context(transform_output="default"):
            yield self._schema.match(X, self.fitted_pipeline_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "fitted_pipeline_")
