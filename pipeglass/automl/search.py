"""SearchClassifier and SearchRegressor: find a pipeline for a table."""

from __future__ import annotations

import contextlib
import time
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier

from .control.budget import Budget
from .control.checkpoint import Checkpoint
from .control.fingerprint import fingerprint
from .control.history import History
from .control.loop import Loop
from .control.progress import Progress
from .control.running import Run, loaded
from .control.study import Study, check_settings, draw_seed, plan_study
from .labels import as_text_labels, restore_labels
from .pipelines.assembly import steps_ignoring_weights
from .pipelines.schema import Schema
from .settings import label_of
from .strategies import Problem, Strategy, make_strategy
from .trials import PRUNED, Trial
from .winner import SearchResults

Observer = Callable[[Trial | None], None]
Self = TypeVar("Self", bound="Search")


class Search(SearchResults):
    """Search for the pipeline that predicts y best, by genetic programming unless told otherwise.

    Parameters
    ----------
    generations : int, optional
        Generations to breed after the first. With neither this nor `max_time_mins`, 5.
    population_size : int, default=50
        Any strategy gets ``population_size * (generations + 1)`` trials.
    scoring : str or callable, optional
        A scikit-learn metric's name, a scorer, or a function ``(model, X, y)``; higher is better.
        By default accuracy for classes, and the negated mean squared error for numbers.
    cv : int, splitter or list of splits, optional
        By default 5 shuffled folds; from 50,000 rows, one held-out set.
    template : str, optional
        A fixed shape, such as "Selector-Transformer-Classifier" or "LinearSVC-GaussianNB".
    config_dict : dict or "light", optional
        The operators to use, each with the values to try, in place of the catalogue.
    strategy : str or Strategy, default="genetic"
    max_time_mins : float, optional
        The limit on all of `fit`, the final refit included.
    max_eval_time_mins : float or None, default=5
        The limit on one candidate.
    early_stop : int, optional
        Stop after this many generations without a higher score.
    n_jobs : int, default=1
        Worker processes, of one thread each; -1 for one per core.
    random_state : int, optional
        With no time limit, it fixes every trial and the winner, whatever `n_jobs` is.
    warm_start : bool, default=False
        Make the next `fit` carry on from this one.
    checkpoint : path, optional
        A file that records each trial as it ends, and from which the same search resumes.
    client : dask.distributed.Client, optional
        Score candidates on this cluster.
    verbosity : int, default=1
        0 hides the progress bar.

    Attributes
    ----------
    fitted_pipeline_ : Pipeline
        The winner, fitted on every row. It takes the raw table.
    best_score_ : float
        Its cross-validated score. Being the best of many, this is optimistic.
    scoring_label_ : str
        What that score is: its metric, sign and split.
    scorer_ : callable
        The metric, as a function ``(model, X, y)`` with a `name`.
    trials_ : DataFrame
        A row for each candidate tried.
    finalists_ : DataFrame
        The best few, scored again on fresh folds; empty if there was no playoff.
    history_ : list of Trial
        The same trials as objects; `best_trial_` is the winner's.
    cv_ : list of (ndarray, ndarray)
        The training and test rows of each fold.
    strategy_ : Strategy
        The strategy as it ran, with its beliefs; `problem_` is what it was told.
    per_row_ : dict
        `sample_weight` and `groups`, where given. A pickled search keeps only their names.
    unweighted_steps_ : list of str
        The winner's steps that could not use `sample_weight`.
    status_ : {"running", "finished", "stopped"}
        "stopped" if the last `fit` ended without a winner.
    interrupted_ : bool
        Whether an interrupt ended the search.
    """

    _recipe: tuple

    def fit(self: Self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Search, then fit the winner on every row.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix
            It may hold text, dates and missing values.
        y : array
        sample_weight : array, optional
            Used in fitting and in scoring.
        groups : array, optional
            No fold, a stacker's inner ones included, splits a group.
        """
        started = time.monotonic()
        check_settings(self)
        strategy = make_strategy(self.strategy)
        checkpoint = None if self.checkpoint is None else Checkpoint(self.checkpoint)
        seed = self._choose_seed(checkpoint)
        with contextlib.closing(self._open_pool()) as pool:
            y, labels = as_text_labels(y) if is_classifier(self) else (y, {})
            study = plan_study(
                self, X, y, sample_weight, groups, classifies=is_classifier(self), seed=seed
            )
            schema = Schema(study.evaluator.X)
            budget = self._begin(study, strategy, checkpoint)
            try:
                self._running = True
                self._notify(None)
                with loaded(pool, study.evaluator):
                    run = self._run(pool, budget, checkpoint, started)
                self._keep(run, schema, labels)
            finally:
                self._running = False
                self._notify(None)
        self._warn_about(run)
        return self

    def watch(self, observer: Observer) -> None:
        """Call `observer` with each new Trial, and with None as a `fit` begins and as it ends.

        It runs in the search's own thread, so it should be quick. Clones and pickles leave it out.
        """
        self.__dict__.setdefault("_observers", []).append(observer)

    def _choose_seed(self, checkpoint: Checkpoint | None) -> int:
        seed = draw_seed(self.random_state)
        if self.warm_start and hasattr(self, "_loop"):
            return self._loop.problem.seed
        resumes = checkpoint is not None and self.random_state is None
        return checkpoint.seed if resumes and checkpoint and checkpoint.seed is not None else seed

    def _begin(self, study: Study, strategy: Strategy, checkpoint: Checkpoint | None) -> Budget:
        """Set up the loop, afresh or where the last fit or the checkpoint left off."""
        work, prints = study.evaluator, fingerprint(study)
        continues = self.warm_start and getattr(self, "_fingerprint", None) == prints
        first = len(self.history_) if continues else 0
        problem = Problem(
            study.space,
            work.assembler.seed,
            n_trials=self._count_trials(first),
            seconds=60 * self.max_time_mins if self.max_time_mins else None,
            population_size=self.population_size,
            n_folds=len(work.folds),
            n_rows=max(len(train) for train, _ in work.folds),
        )
        recipe = label_of(strategy), self.population_size, problem.seconds is None
        loop = self._loop if continues and recipe == self._recipe else None
        history = self._loop.history if continues else History(problem)
        loop = loop or Loop(strategy, problem, history)
        if checkpoint:
            checkpoint.restore(prints, history)
        loop.problem = history.problem = problem
        if continues and self._refitted:
            history.floor = self._refitted.score
        elif not continues:
            self.__dict__.pop("fitted_pipeline_", None)
        self._loop, self._fingerprint, self._recipe, self._refitted = loop, prints, recipe, None
        self._evaluator, self._assembler, self.scorer_ = work, work.assembler, work.scorer
        self.cv_ = work.folds
        self.scoring_label_ = work.scorer.label(len(work.folds))
        budget = Budget(problem.n_trials, self.early_stop, first, self._trial_seconds)
        budget.spare_rounds = len(work.spare_folds) // len(work.folds)
        loop.retry_timeouts(budget)
        return budget

    def _run(self, pool: Any, budget: Budget, checkpoint: Checkpoint | None, started: float) -> Run:
        history = self._loop.history
        progress = Progress(history, budget.n_trials, self.scorer_.name, self.verbosity > 0)
        clock = started - (history.trials[-1].elapsed if history.trials else 0.0)

        def on_trial(trial: Trial) -> None:
            if checkpoint:
                checkpoint.add_trial(trial)
            progress.update()
            self._notify(trial)

        def search(limits: Budget) -> None:
            on_early = checkpoint.add_early if checkpoint else None
            self._loop.run(pool, limits, on_trial, on_early, clock)

        run = Run(self._loop, pool, budget, search, started)
        try:
            run.finish()
        finally:
            progress.close(finished=run.winner is not None and not run.interrupted)
        return run

    def _keep(self, run: Run, schema: Schema, labels: dict[str, Any]) -> None:
        assert run.winner is not None
        work = self._evaluator
        self.fitted_pipeline_, self._refitted = run.pipeline, run.winner
        self.best_score_, self.interrupted_ = run.winner.score, run.interrupted
        self.per_row_ = work.per_row
        self._schema, self._labels, self.n_features_in_ = schema, labels, schema.width
        self.__dict__.pop("feature_names_in_", None)
        if {type(name) for name in schema.names} == {str}:
            self.feature_names_in_ = np.asarray(schema.names, dtype=object)
        if work.classifies:
            self.classes_ = restore_labels(np.unique(work.y), labels)
        weighted = "sample_weight" in work.per_row
        self.unweighted_steps_ = steps_ignoring_weights(run.pipeline) if weighted else []
        if run.winner.status == PRUNED:
            self.scoring_label_ += "; estimated from part of the data"

    def _warn_about(self, run: Run) -> None:
        notes = [f"A better pipeline failed on all the rows. {each}" for each in run.failures]
        ignoring = self.unweighted_steps_ + ["the scorer"] * (not self.scorer_.takes_weights)
        if ignoring and "sample_weight" in self.per_row_:
            notes.append(f"sample_weight is ignored by {', '.join(ignoring)}.")
        if run.interrupted:
            notes.append(f"Interrupted: keeping the best of {len(self.history_):,} pipelines.")
        for note in notes:
            warnings.warn(note, stacklevel=3)

    def _notify(self, trial: Trial | None) -> None:
        observers = self.__dict__.get("_observers", [])
        for observer in list(observers):
            try:
                observer(trial)
            except Exception as error:  # An onlooker's fault must not cost the search.
                observers.remove(observer)
                warnings.warn(f"A watcher failed, and is dropped: {error!r}", stacklevel=2)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        for name in ("_observers", "_evaluator", "_running"):
            state.pop(name, None)
        if "per_row_" in state:
            state["per_row_"] = dict.fromkeys(self.per_row_)
        return state


class SearchClassifier(ClassifierMixin, Search):
    __doc__ = Search.__doc__
    score = Search.score


class SearchRegressor(RegressorMixin, Search):
    __doc__ = Search.__doc__
    score = Search.score
