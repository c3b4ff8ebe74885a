"""What the loop asks of a pool of workers, wherever those run."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..control.racing import Race
from ..pipelines.candidates import Candidate
from ..trials import Outcome, Proposal


@dataclass(frozen=True)
class Job:
    """Score a proposal within `seconds`; the answer is an Outcome.

    With `patience`, it gives up as soon as it can tell that it would overrun `seconds`, or that
    it would overrun `patience` while not in the lead.
    """

    proposal: Proposal
    race: Race = field(default_factory=Race)
    seconds: float = math.inf
    patience: float | None = None


@dataclass(frozen=True)
class Refit:
    """Fit a candidate on every row within `seconds`; the answer is its pickle, or an Outcome."""

    candidate: Candidate
    seconds: float = math.inf


class Pool(Protocol):
    """Runs jobs. A job that fails, crashes or overruns is answered with an Outcome saying so."""

    def has_room(self) -> bool:
        """Whether a job submitted now would start at once."""

    def submit(self, key: Hashable, job: Any) -> None: ...

    def collect(self) -> list[tuple[Any, Any]]:
        """Wait a moment at most, and return the keys and answers of the jobs that have ended."""

    def cancel(self) -> None:
        """Stop every running job, and forget it."""


def run_all(pool: Pool, keys: Sequence[Any], job_for: Callable[[Any], Any]) -> dict[Any, Any]:
    """Do a job for each key on an idle pool, and return the answers. Each is made as it starts."""
    answers: dict[Any, Any] = {}
    for key in keys:
        while not pool.has_room():
            answers.update(pool.collect())
        pool.submit(key, job_for(key))
    while len(answers) < len(keys):
        answers.update(pool.collect())
    return answers


class InlinePool:
    """Scores candidates with a plain function in this process. Its errors are the caller's."""

    def __init__(self, score: Callable[[Candidate], float]) -> None:
        self._score = score
        self._ended: list[tuple[Any, Outcome]] = []

    def has_room(self) -> bool:
        return not self._ended

    def submit(self, key: Hashable, job: Job) -> None:
        started = time.perf_counter()
        score = self._score(job.proposal.candidate)
        seconds = time.perf_counter() - started
        self._ended.append((key, Outcome((score,), seconds=seconds, fit_seconds=seconds)))

    def collect(self) -> list[tuple[Any, Outcome]]:
        ended, self._ended = self._ended, []
        return ended

    def cancel(self) -> None:
        self._ended = []
