"""The limits on one run of the loop: trials, time and patience."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass

from ..execution.jobs import Job
from ..trials import TIMEOUT, Proposal, Trial
from .history import History

# With this many failures and no success, the cause lies in the data or the set-up.
HOPELESS_FAILURES = 60
# The shares of a time limit that one candidate may take: while in the lead, and while not.
LEADING_SHARE, TRAILING_SHARE = 0.4, 0.15
# However short the time limit, the first candidates and the refit each get this long.
LEAST_SECONDS = 1.0
# Among fewer trials, luck has too few chances for a playoff to repay its time.
PLAYOFF_TRIALS = 100
# The playoff is left time for this many of the winner's folds, or this share of the limit if less.
PLAYOFF_FOLDS, PLAYOFF_SHARE = 300, 0.15


@dataclass
class Budget:
    """When to stop. Times are those of `time.monotonic`.

    Attributes
    ----------
    n_trials : int, optional
        The length at which the history is complete.
    early_stop : int, optional
        Stop after this many generations without a higher score, counted from trial `first`.
    trial_seconds : float
        The limit on one candidate.
    deadline : float
        When the winner must have been refitted.
    last_chance : float
        When to give up if no candidate has succeeded.
    spare_rounds : int
        How many more times the rows have been dealt into folds, for a playoff.
    """

    n_trials: int | None = None
    early_stop: int | None = None
    first: int = 0
    trial_seconds: float = math.inf
    deadline: float = math.inf
    last_chance: float = math.inf
    spare_rounds: int = 0

    def allows_trial(self, history: History, under_way: int) -> bool:
        full = self.n_trials is not None and len(history.trials) + under_way >= self.n_trials
        return not full and self.seconds_left(history) > 0

    def has_stalled(self, history: History) -> bool:
        done, size = len(history.trials), history.problem.population_size
        if history.top is None:
            return done - self.first >= HOPELESS_FAILURES
        if self.early_stop is None:
            return False
        last_gain = max(history.top.number, self.first - 1) // size
        return done >= (last_gain + 1 + self.early_stop) * size

    def seconds_left(self, history: History) -> float:
        """The time left for trials, with enough kept back for the playoff and the refit."""
        left, total = self.seconds_to_refit(history), history.problem.seconds
        if total is None or history.winner is None or not self.playoff_rounds(history):
            return left
        return left - min(PLAYOFF_SHARE * total, PLAYOFF_FOLDS * history.winner.seconds_per_fold)

    def playoff_rounds(self, history: History) -> int:
        return self.spare_rounds if len(history.trials) >= PLAYOFF_TRIALS else 0

    def seconds_to_refit(self, history: History) -> float:
        """The time until the winner's refit must begin."""
        if history.winner is None:
            return self.last_chance - time.monotonic()
        reserve = min(refit_seconds(history.winner), (history.problem.seconds or math.inf) / 2)
        return self.deadline - reserve - time.monotonic()

    def job(self, proposal: Proposal, history: History) -> Job:
        left, total = self.seconds_left(history), history.problem.seconds
        if total is None:
            return Job(proposal, history.race, self.trial_seconds)
        if history.top is None:
            # Should the first candidate hang, there must be time left for a second.
            # Should they all be slow, as on a large table, each gets longer than the last.
            slow = sum(trial.status == TIMEOUT for trial in history.trials[self.first :])
            seconds = min(self.trial_seconds, max(0.6 * left, LEAST_SECONDS * 2 ** min(slow, 2)))
            return Job(proposal, history.race, seconds, seconds)
        # Were it to win, its own refit would have to fit in the time too.
        folds = len(proposal.folds or range(history.problem.n_folds))
        left = min(left, (self.deadline - time.monotonic()) * folds / (folds + 1.5))
        fair = 3 * history.top.fit_seconds * folds
        seconds = min(self.trial_seconds, left, max(LEADING_SHARE * total, fair))
        return Job(proposal, history.race, seconds, max(TRAILING_SHARE * total, fair))


def refit_seconds(trial: Trial) -> float:
    """A generous guess at the time to fit on every row, a quarter more than a fold has."""
    return 1.6 * trial.fit_seconds / trial.fraction + 0.05
