"""The record of a search: it turns outcomes into numbered trials and knows which is winning."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from statistics import fmean

from ..strategies import Problem
from ..trials import FAILED, OK, PRICE_OF_A_STEP, PRUNED, Outcome, Proposal, Trial
from .racing import Race, sample_sizes

# What a pipeline must add to displace a starting one, which was not picked from among hundreds.
PRICE_OF_SEARCHING = 1 / 3
# Fresh folds leave less doubt for simplicity to settle.
PRICE_OF_A_STEP_IN_PLAYOFF = 0.1


class History:
    """Every trial so far, in order.

    Attributes
    ----------
    trials : list of Trial
    unsettled : dict
        Outcomes that came in ahead of their turn, with their proposals, by key.
    top, winner : Trial or None
        The highest score, and the trial to prefer once simplicity is counted.
    floor : float
        The score of the winner of an earlier fit, which a warm start must not fall below.
    noise : float
        The standard error of the top score.
    playoff : dict
        The finalists' scores on fresh folds, by trial number. A further trial voids them.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.trials: list[Trial] = []
        self.by_key: dict[tuple, Trial] = {}
        self.unsettled: dict[tuple, tuple[Proposal, Outcome]] = {}
        self.race = Race(sample_sizes(problem.n_rows))
        self.top: Trial | None = None
        self.winner: Trial | None = None
        self.floor = -math.inf
        self._starts = frozenset(problem.space.starts)
        self.noise = 0.0
        self.playoff: dict[int, tuple[float, ...]] = {}

    def settle(self, proposal: Proposal, outcome: Outcome, elapsed: float) -> Trial:
        """Record an outcome as the next trial."""
        outcome, score = self._judge(proposal, outcome)
        samples = self.race.samples if proposal.raced else ()
        sample_scores, fold_scores = outcome.scores[: len(samples)], outcome.scores[len(samples) :]
        most = self.problem.n_rows
        rows = min(proposal.rows or most, most)
        if sample_scores and not fold_scores:
            rows = samples[len(sample_scores) - 1]
        trial = Trial(
            number=len(self.trials),
            proposal=proposal,
            status=outcome.status,
            score=score,
            fold_scores=fold_scores,
            sample_scores=sample_scores,
            train_score=outcome.train_score,
            rows=rows,
            fraction=rows / most if most else 1.0,
            error=outcome.error,
            seconds=outcome.seconds,
            fit_seconds=outcome.fit_seconds,
            elapsed=elapsed,
            generation=len(self.trials) // self.problem.population_size,
        )
        self.add(trial)
        return trial

    def add(self, trial: Trial) -> None:
        self.trials.append(trial)
        self.by_key[trial.proposal.key] = trial
        self.unsettled.pop(trial.proposal.key, None)
        if self.playoff:
            self.record_playoff({})
        if trial.status != OK:
            return
        if trial.proposal.raced:
            self.race = self.race.joined_by(trial.sample_scores + trial.fold_scores)
        if self.top is None or (_extent(trial), trial.score) > (_extent(self.top), self.top.score):
            self.top, self.noise = trial, trial.standard_error
            self.winner = self.ranking()[0]
        elif self.winner is not None:
            self.winner = max(self.winner, trial, key=self._merit)

    def record_playoff(self, scores: dict[int, tuple[float, ...]]) -> None:
        self.playoff = scores
        self.winner = self.ranking()[0]

    def is_start(self, trial: Trial) -> bool:
        return trial.candidate in self._starts

    def worth(self, trial: Trial) -> float:
        """The mean of all its folds, less what it must pay for its size and for being sought."""
        fresh = self.playoff.get(trial.number, ())
        score = fmean(trial.fold_scores + fresh) if fresh else trial.score
        price = PRICE_OF_A_STEP_IN_PLAYOFF if fresh else PRICE_OF_A_STEP
        sought = 0.0 if self.is_start(trial) else PRICE_OF_SEARCHING
        return score - self.noise * (price * trial.candidate.size + sought)

    def ranking(self) -> list[Trial]:
        """The trials with a score, the most deserving first."""
        return sorted((t for t in self.trials if t.scored), key=self._merit, reverse=True)

    def finalists(self) -> list[Trial]:
        """The trials of the playoff, the most deserving first."""
        played = (self.trials[number] for number in sorted(self.playoff))
        return sorted(played, key=self._merit, reverse=True)

    def commonest_failure(self) -> str:
        causes = Counter(trial.error for trial in self.trials if trial.error)
        cause, count = causes.most_common(1)[0]
        return f"The commonest cause ({count} of {len(self.trials)}): {cause}"

    def _merit(self, trial: Trial) -> tuple:
        standing = trial.status == OK, _extent(trial), trial.score >= self.floor
        lasted = len(self.playoff.get(trial.number, ()))
        return standing, lasted, self.worth(trial), -trial.candidate.size

    def _judge(self, proposal: Proposal, outcome: Outcome) -> tuple[Outcome, float]:
        """Cut the outcome off where the race, as it now stands, would have; and score it."""
        for count, score in enumerate(outcome.scores, 1):
            scores = outcome.scores[:count]
            if not math.isfinite(score):
                error = f"The score was {score}."
                return replace(outcome, scores=scores[:-1], status=FAILED, error=error), -math.inf
            estimate = self.race.estimate_if_behind(scores) if proposal.raced else None
            if estimate is not None:
                return replace(outcome, scores=scores, status=PRUNED, error=None), estimate
        if outcome.status != OK:
            return outcome, -math.inf
        return outcome, fmean(outcome.scores[len(self.race.samples) if proposal.raced else 0 :])


def _extent(trial: Trial) -> tuple[int, int]:
    """A score on part of the data does not rank against one on more of it."""
    return trial.rows, len(trial.fold_scores)
