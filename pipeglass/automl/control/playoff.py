"""Score the few best pipelines again, on folds that took no part in choosing them.

The top score among hundreds owes much to how the rows happened to fall into folds, and a search
breeds for that luck as readily as for anything else. Dealt anew, the rows show which gains last.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from statistics import fmean

import pandas as pd

from ..execution.jobs import Job, Pool, run_all
from ..trials import OK, TIMEOUT, Proposal, Trial
from .budget import Budget
from .history import History

MAX_FINALISTS = 6
# A pipeline this many standard errors behind the favourite is out of the running.
# Each round leaves less to chance, and narrows that margin.
OUT_OF_REACH = 2.0


def play_off(history: History, pool: Pool, budget: Budget) -> None:
    """Play rounds of fresh folds while they last, time allows, and there is still a contest."""
    history.record_playoff({})
    folds = history.problem.n_folds
    finalists = _affordable(_contenders(history), budget.seconds_to_refit(history))
    scores: dict[int, tuple[float, ...]] = {trial.number: () for trial in finalists}
    for played in range(1, 1 + budget.playoff_rounds(history)):
        seconds = sum(trial.seconds_per_fold for trial in finalists) * folds
        if len(finalists) < 2 or seconds > budget.seconds_to_refit(history):
            return
        fresh = tuple(range(played * folds, (played + 1) * folds))
        numbers = [trial.number for trial in finalists]
        outcomes = run_all(pool, numbers, partial(_job, history, budget, fresh))
        if any(outcome.status == TIMEOUT for outcome in outcomes.values()):
            return
        for number, outcome in outcomes.items():
            scores[number] += outcome.scores * (outcome.status == OK)
        finalists = [trial for trial in finalists if outcomes[trial.number].status == OK]
        history.record_playoff({n: each for n, each in scores.items() if each})
        finalists = _within_reach(finalists, history, OUT_OF_REACH / (2 * played))


def finalists_table(history: History) -> pd.DataFrame:
    """A row for each pipeline in the playoff, the most deserving first."""
    trials = history.finalists()
    fresh = [history.playoff[trial.number] for trial in trials]
    columns = {
        "pipeline": [str(trial.candidate) for trial in trials],
        "score": [trial.score for trial in trials],
        "fresh_score": list(map(fmean, fresh)),
        "fresh_folds": list(map(len, fresh)),
    }
    return pd.DataFrame(columns, index=pd.Index([t.number for t in trials], name="trial"))


def _job(history: History, budget: Budget, folds: tuple[int, ...], number: int) -> Job:
    seconds = min(budget.trial_seconds, max(budget.seconds_to_refit(history), 0.01))
    return Job(Proposal(history.trials[number].candidate, folds=folds), seconds=seconds)


def _contenders(history: History) -> list[Trial]:
    """The favourite and its rivals, of as many kinds as can be: close kin share their luck."""
    folds = history.problem.n_folds
    whole = [t for t in history.ranking() if len(t.fold_scores) == folds and t.fraction == 1]
    whole = _within_reach([t for t in whole if t.score >= history.floor], history, OUT_OF_REACH)
    starts = [trial for trial in whole if history.is_start(trial)]
    shapes = _best_of_each(whole, lambda trial: tuple(s.name for s in trial.candidate.leaves))
    models = _best_of_each(whole, lambda trial: trial.candidate.model.name)
    top = sorted(whole, key=lambda trial: -trial.score)
    picks = [*whole[:1], *starts[:1], *top[:1], *models[:3], *starts[:2], *shapes]
    return _best_of_each(picks, lambda trial: trial.fold_scores)[:MAX_FINALISTS]


def _within_reach(trials: list[Trial], history: History, errors: float) -> list[Trial]:
    best = max(map(history.worth, trials), default=0.0)
    return [trial for trial in trials if history.worth(trial) >= best - errors * history.noise]


def _best_of_each(trials: list[Trial], kind: Callable[[Trial], object]) -> list[Trial]:
    first: dict[object, Trial] = {}
    for trial in trials:
        first.setdefault(kind(trial), trial)
    return list(first.values())


def _affordable(trials: list[Trial], seconds: float) -> list[Trial]:
    """Those that can all play a round in the time; nobody, if the favourite cannot."""
    chosen: list[Trial] = []
    for trial in trials:
        cost = 1.2 * trial.seconds_per_fold * len(trial.fold_scores)
        if cost <= seconds:
            chosen.append(trial)
            seconds -= cost
        elif not chosen:
            break
    return chosen
