"""Run the loop to its limits, and come out of it with a fitted winner."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import cloudpickle
from sklearn.pipeline import Pipeline

from ..execution.evaluation import Evaluator
from ..execution.jobs import Refit, run_all
from ..execution.shipping import by_value_if_need_be, definitions, unpack
from ..execution.workers import GRACE_SECONDS
from ..trials import TIMEOUT, Outcome, Trial
from .budget import LEAST_SECONDS, Budget, refit_seconds
from .loop import Loop
from .playoff import play_off

MAX_REFITS = 5


@dataclass
class Run:
    """One call of `fit`.

    Attributes
    ----------
    search : callable
        Runs the loop with a Budget.
    started : float
        The `time.monotonic` at which the time limit began.
    winner, pipeline
        The best trial that has been refitted on every row, and that fit.
    failures : list of str
        The better trials that could not be refitted, and why.
    """

    loop: Loop
    pool: Any
    budget: Budget
    search: Callable[[Budget], None]
    started: float
    winner: Trial | None = None
    pipeline: Pipeline | None = None
    interrupted: bool = False
    failures: list[str] = field(default_factory=list)

    def finish(self) -> None:
        try:
            self.loop.prime()
            self.pool.wait_until_ready()
            self._search_and_refit()
        except KeyboardInterrupt:
            if self.loop.history.winner is None:
                raise
            self.interrupted = True
            self.pool.close()  # It may have been cut off in the middle of a message.
            self._refit_best()

    def _search_and_refit(self) -> None:
        history, end = self.loop.history, self.started + (self.loop.problem.seconds or math.inf)
        last_chance = max(self._cut_off - 0.5, time.monotonic() + 5 * LEAST_SECONDS)
        budget = replace(self.budget, deadline=end, last_chance=last_chance)
        # A candidate stuck at the very end is killed, and then no worker is ready to refit. If the
        # limit is too short to start another, a winner is made safe before the last stretch.
        safe = min(end, self._cut_off - 1.3 * self.pool.startup_seconds - 2 * GRACE_SECONDS)
        self.search(replace(budget, deadline=safe))
        if budget.playoff_rounds(history) and history.winner:
            play_off(history, self.pool, replace(budget, deadline=safe))
        self._refit_best()
        if safe < end and not history.playoff and self.pool.has_room():
            self.search(budget)
            if self.pool.has_room() and (winner := history.winner) not in (None, self.winner):
                self._refit(winner, self._cut_off - time.monotonic() - 2 * GRACE_SECONDS)

    @property
    def _cut_off(self) -> float:
        """The time by which `fit` promises to return: its limit, plus a tenth, plus a second."""
        return self.started + 1.1 * (self.loop.problem.seconds or math.inf) + 1

    def _refit_best(self) -> None:
        """Refit the winner or, if that fails, the next best."""
        ranking = self.loop.history.ranking()
        if not ranking:
            raise RuntimeError(self._why_nothing_worked())
        failures = self.failures
        while ranking and len(failures) < MAX_REFITS:
            self.pool.wait_until_ready()
            left = self._cut_off - time.monotonic() - 2 * GRACE_SECONDS
            left = math.inf if self.interrupted else max(left, LEAST_SECONDS)
            in_time = (trial for trial in ranking if refit_seconds(trial) <= left)
            trial = next(in_time, None) or min(ranking, key=refit_seconds)
            # Better a little late than with no model at all.
            least = 3 * refit_seconds(trial) + LEAST_SECONDS
            limit = max(min(left, self.budget.trial_seconds), least)
            if (failure := self._refit(trial, limit)) is None:
                return
            failures.append(f"{trial.candidate}: {failure}")
            ranking.remove(trial)
        raise RuntimeError(f"The best pipelines could not be fitted on all rows. {failures[0]}")

    def _refit(self, trial: Trial, seconds: float) -> str | None:
        """Make a trial the winner, or say why it could not be fitted."""
        if trial is self.winner:
            return None
        answer = run_alone(self.pool, Refit(trial.candidate, seconds))
        if isinstance(answer, Outcome):
            return answer.error
        self.winner, self.pipeline = trial, unpack(answer, self.loop.problem.space.operators)
        return None

    def _why_nothing_worked(self) -> str:
        history = self.loop.history
        if not history.trials:
            return "No pipeline was tried before the search ended. Raise max_time_mins."
        slow = any(trial.status == TIMEOUT for trial in history.trials)
        advice = " Try a higher max_time_mins or max_eval_time_mins." * slow
        return f"Every pipeline failed. {history.commonest_failure()}{advice}"


@contextlib.contextmanager
def loaded(pool: Any, evaluator: Evaluator) -> Iterator[None]:
    """Give a pool its data, and see that the user's own code reaches it for as long as needed."""
    own = [evaluator.scorer.metric, *definitions(evaluator.assembler.operators)]
    with by_value_if_need_be(own):
        pool.load(cloudpickle.dumps(evaluator))
        yield


def run_alone(pool: Any, job: Any) -> Any:
    """Do one job on an idle pool, and wait for its answer."""
    pool.wait_until_ready()
    return run_all(pool, ["alone"], lambda _: job)["alone"]
