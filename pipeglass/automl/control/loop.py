"""The one search loop: it takes a strategy's proposals to a pool, and brings back trials."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from ..execution.jobs import Pool
from ..strategies import Problem, Proposals, Strategy
from ..trials import TIMEOUT, Outcome, Proposal, Trial
from .budget import Budget
from .history import History

MAX_REPEATS = 1000
# A candidate that times out this close to the deadline never had a fair chance.
LAST_MOMENT = 0.5
# In a short search that moment is shorter, or it would swallow the time for quicker candidates.
MOMENTS_IN_A_SEARCH = 40


class Loop:
    """Serves one strategy. `run` may be called again, and carries on where it stopped.

    With no time limit, trials are recorded in the order they were proposed, whichever worker ends
    first. With one, they are recorded as they end.

    Examples
    --------
    >>> loop = Loop(make_strategy("random"), Problem(Space.of_settings(settings), seed=0))
    >>> loop.run(InlinePool(lambda c: -f(c.model.settings)), Budget(n_trials=50))
    >>> loop.history.top
    """

    def __init__(self, strategy: Strategy, problem: Problem, history: History | None = None):
        self.strategy, self.problem = strategy, problem
        self.history = history or History(problem)
        self.history.problem = problem
        self._inherited = len(self.history.trials)
        self._rewind()

    def _rewind(self) -> None:
        """Start the strategy from the top. Whatever it asks again, the history answers."""
        self._proposals: Proposals | None = None
        self._batch: list[Proposal] = []
        self._asked: set[tuple] = set()
        self._open: dict[tuple, Proposal] = {}  # Proposed, and not yet a trial.
        self._waiting: deque[tuple] = deque()  # Open, and not yet started.
        self._running: set[tuple] = set()
        self._told = self._repeats = 0
        self._finished = False

    def run(
        self,
        pool: Pool,
        budget: Budget,
        on_trial: Callable[[Trial], None] = lambda trial: None,
        on_early: Callable[[Proposal, Outcome], None] | None = None,
        started: float | None = None,
    ) -> None:
        """Run until the budget is spent or the strategy has nothing new.

        `on_trial` hears of each trial, and `on_early` of each outcome that must wait its turn to
        become one. `started` is the `time.monotonic` that trials count their `elapsed` from.
        """
        started = time.monotonic() if started is None else started

        def settle(key: tuple) -> None:
            proposal, outcome = self.history.unsettled[key]
            trial = self.history.settle(proposal, outcome, time.monotonic() - started)
            self._open.pop(key, None)
            if key in self._waiting:
                self._waiting.remove(key)
            on_trial(trial)

        try:
            while not budget.has_stalled(self.history):
                if (key := self._next_to_settle()) is not None:
                    settle(key)
                elif not self._work(pool, budget, on_early):
                    break
        except BaseException:  # An interrupt, most likely, which may have ended the generator.
            self._rewind()
            for key in list(self.history.unsettled):
                settle(key)
            raise
        finally:
            pool.cancel()
            self._running.clear()
            self._waiting = deque(self._open)

    def retry_timeouts(self, budget: Budget) -> None:
        """Queue again, on top of the budget, earlier trials that a much lower limit cut short."""
        if budget.n_trials is None or self.problem.seconds is not None:
            return
        for key, trial in self.history.by_key.items():
            if trial.status == TIMEOUT and 1.5 * trial.seconds < budget.trial_seconds:
                self._open[key] = trial.proposal
                budget.n_trials += 1
                budget.first = len(self.history.trials)
        self._waiting = deque(self._open)

    def prime(self) -> None:
        """Take the strategy's first batch now, so that it can refuse the problem at once."""
        if self._proposals is None:
            self._ask()

    def _work(self, pool: Pool, budget: Budget, on_early: Callable | None) -> bool:
        """Start what can be started and gather what has ended. False when nothing is left."""
        wanted = self._start_jobs(pool, budget)
        if self._next_to_settle() is not None:
            return True
        overdue = self.history.top and budget.seconds_left(self.history) < -LAST_MOMENT
        if overdue or not (wanted or self._running):
            return False
        in_time = True
        moment = min(LAST_MOMENT, (self.problem.seconds or 0) / MOMENTS_IN_A_SEARCH)
        for key, outcome in pool.collect():
            self._running.discard(key)
            late = budget.seconds_left(self.history) < moment and self.history.top
            if outcome.status == TIMEOUT and late:
                in_time = False
                continue
            self.history.unsettled[key] = self._open[key], outcome
            if on_early and key != self._next_to_settle():
                on_early(self._open[key], outcome)
        if not in_time:
            budget.n_trials = 0
        return True

    def _start_jobs(self, pool: Pool, budget: Budget) -> bool:
        """Fill the pool. True if there is more to start once it has room."""
        while budget.allows_trial(self.history, len(self._open) - len(self._waiting)):
            if not self._waiting:
                if self._finished or (self._open and not self._eager):
                    return False
                if self._open and not pool.has_room():
                    return True
                self._ask()
            elif self._waiting[0] in self.history.unsettled:
                self._waiting.popleft()
            elif pool.has_room():
                key = self._waiting.popleft()
                self._running.add(key)
                pool.submit(key, budget.job(self._open[key], self.history))
            else:
                return True
        return False

    def _ask(self) -> None:
        """Answer the strategy's last batch and take its next."""
        try:
            if self._proposals is None:
                self._proposals = self.strategy.propose(self.problem)
                self._batch = next(self._proposals)
            else:
                self._batch = self._proposals.send(self._answer())
        except StopIteration:
            self._finished = True
            return
        new = {p.key: p for p in reversed(self._batch) if p.key not in self._asked}
        self._repeats = 0 if new else self._repeats + max(len(self._batch), 1)
        self._finished = self._repeats >= MAX_REPEATS
        self._asked.update(new)
        for key in dict.fromkeys(proposal.key for proposal in self._batch):
            if key in new and key not in self.history.by_key:
                self._open[key] = new[key]
                self._waiting.append(key)

    def _answer(self) -> list[Trial]:
        history = self.history
        if self._eager:
            end = len(history.trials)
        else:
            trials = [history.by_key[proposal.key] for proposal in self._batch]
            if not self.strategy.asynchronous:
                return trials
            # While a checkpoint is replayed, the history runs ahead of the strategy.
            end = max(self._told, self._inherited, *(trial.number + 1 for trial in trials))
        told, self._told = self._told, end
        return history.trials[told:end]

    def _next_to_settle(self) -> tuple | None:
        in_turn = self._open if self.problem.seconds is None else self.history.unsettled
        key = next(iter(in_turn), None)
        return key if key in self.history.unsettled else None

    @property
    def _eager(self) -> bool:
        return self.strategy.asynchronous and self.problem.seconds is not None

    def __getstate__(self) -> dict[str, Any]:
        # A generator cannot be pickled, so a copy replays its way back to here.
        return {"strategy": self.strategy, "problem": self.problem, "history": self.history}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Loop.__init__(self, **state)
