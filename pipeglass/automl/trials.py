"""What a strategy asks for, and what comes of it."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from .pipelines.candidates import Candidate

OK, PRUNED, FAILED, TIMEOUT = "ok", "pruned", "failed", "timeout"
# What each further operator must add to the score, in standard errors of the top score.
PRICE_OF_A_STEP = 1 / 3


@dataclass(frozen=True)
class Proposal:
    """A strategy's request to score one candidate.

    Attributes
    ----------
    candidate : Candidate
    reason : str
        Why it is worth trying, in a few words: "mutated C of #41".
    parents : tuple of int
        The numbers of the trials it came from.
    rows : int, optional
        Train on this many rows of each fold. Smaller samples lie inside larger ones and keep
        the classes' shares. By default, all of them.
    folds : tuple of int, optional
        Score on these folds only. By default, all of them.
    train_score : bool
        Score the rows it was trained on too.
    race : bool
        Let the loop drop it once it is clearly behind. Never done with the three options above.
    """

    candidate: Candidate
    reason: str = ""
    parents: tuple[int, ...] = ()
    rows: int | None = None
    folds: tuple[int, ...] | None = None
    train_score: bool = False
    race: bool = True

    @property
    def raced(self) -> bool:
        return self.race and self.rows is None and self.folds is None and not self.train_score

    @property
    def key(self) -> tuple:
        """Equal for proposals that ask for the same work."""
        return self.candidate, self.rows, self.folds, self.train_score, self.raced


@dataclass(frozen=True)
class Outcome:
    """What a worker measured. `scores` has those on growing samples first, if any, then folds."""

    scores: tuple[float, ...] = ()
    status: str = OK
    error: str | None = None
    seconds: float = 0.0
    fit_seconds: float = 0.0
    train_score: float | None = None


@dataclass(frozen=True)
class Trial:
    """A proposal and its result.

    Attributes
    ----------
    number : int
        Its place in the search's history, from 0.
    proposal : Proposal
        Its `candidate`, `reason` and `parents` can be read from the trial directly.
    status : {"ok", "pruned", "failed", "timeout"}
    score : float
        Higher is better. The mean of `fold_scores`; for a pruned trial an estimate, the leader's
        score less the gap between them; minus infinity after a failure or a timeout.
    fold_scores : tuple of float
        In the order of the folds asked for.
    sample_scores : tuple of float
        On large data, its scores on the growing samples that come before the folds.
    train_score : float or None
    rows : int
        The training rows per fold that it reached.
    fraction : float
        `rows` as a share of the most there are.
    error : str or None
    seconds : float
        The time spent on it. Work that was cached is free.
    fit_seconds : float
        The time that fitting on one fold takes with nothing cached.
    elapsed : float
        Seconds from the start of the search to its end.
    generation : int
        Its number divided by the population size.
    """

    number: int
    proposal: Proposal
    status: str = OK
    score: float = -math.inf
    fold_scores: tuple[float, ...] = ()
    sample_scores: tuple[float, ...] = ()
    train_score: float | None = None
    rows: int = 0
    fraction: float = 1.0
    error: str | None = None
    seconds: float = 0.0
    fit_seconds: float = 0.0
    elapsed: float = 0.0
    generation: int = 0

    @property
    def candidate(self) -> Candidate:
        return self.proposal.candidate

    @property
    def reason(self) -> str:
        return self.proposal.reason

    @property
    def parents(self) -> tuple[int, ...]:
        return self.proposal.parents

    @property
    def scored(self) -> bool:
        """Whether it has a score, measured or estimated."""
        return self.status in (OK, PRUNED)

    @property
    def standard_error(self) -> float:
        """That of its score, going by how its folds differ; 0 with fewer than two."""
        count = len(self.fold_scores)
        return statistics.stdev(self.fold_scores) / math.sqrt(count) if count > 1 else 0.0

    @property
    def seconds_per_fold(self) -> float:
        """What a whole fold costs. `fit_seconds` omits predicting, and `seconds` cached work."""
        return max(self.fit_seconds, self.seconds / max(len(self.fold_scores), 1)) / self.fraction


_COLUMNS = {
    "pipeline": lambda trial: str(trial.candidate),
    "score": lambda trial: trial.score if trial.scored else math.nan,
    "status": lambda trial: trial.status,
    "seconds": lambda trial: trial.seconds,
    "size": lambda trial: trial.candidate.size,
    "generation": lambda trial: trial.generation,
    "reason": lambda trial: trial.reason,
    "parents": lambda trial: trial.parents,
    "folds": lambda trial: len(trial.fold_scores),
    "rows": lambda trial: trial.rows,
    "elapsed": lambda trial: trial.elapsed,
    "error": lambda trial: trial.error,
}


def trials_table(trials: Iterable[Trial]) -> pd.DataFrame:
    """A row per trial, indexed by number."""
    trials = list(trials)
    columns = {name: [read(trial) for trial in trials] for name, read in _COLUMNS.items()}
    return pd.DataFrame(columns, index=pd.Index([t.number for t in trials], name="trial"))
