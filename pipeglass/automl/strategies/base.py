"""The one interface between a search strategy and the loop that serves it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, ClassVar

from ..pipelines.space import Space
from ..trials import Proposal, Trial

Proposals = Generator[list[Proposal], list[Trial], None]


@dataclass(frozen=True)
class Problem:
    """What a strategy is told about the search.

    Attributes
    ----------
    space : Space
    seed : int
        The source of all its randomness: ``rng = np.random.default_rng(problem.seed)``.
    n_trials : int or None
        The trials it will be given, or None if only time limits the search.
    seconds : float or None
        The time limit. With none, proposals must not depend on measured times unless the user
        asked for that, so that a seed fixes the result.
    population_size : int
    n_folds : int
        1 for a plain function.
    n_rows : int
        Training rows in the largest fold; 0 for a plain function.
    """

    space: Space
    seed: int
    n_trials: int | None = None
    seconds: float | None = None
    population_size: int = 50
    n_folds: int = 1
    n_rows: int = 0


class Strategy(ABC):
    """Decides what to try next. Budgets, racing, caching, workers and failures are the loop's.

    A search works on a deep copy of its strategy and keeps that as ``strategy_``.

    Attributes
    ----------
    beliefs : object or None
        Plain, picklable data on what the strategy has concluded so far, for views to draw.
    asynchronous : bool
        If true, a `yield` gives back whichever trials are new to the strategy: perhaps none,
        perhaps some from an earlier fit. Under a time limit workers then never wait for a batch.
    needs_data : bool
        If true, it can choose among pipelines for a table, but cannot `minimize` a function.
    """

    beliefs: Any = None
    asynchronous: ClassVar[bool] = False
    needs_data: ClassVar[bool] = False

    @abstractmethod
    def propose(self, problem: Problem) -> Proposals:
        """Yield batches of proposals; each `yield` gives back their trials, in the same order.

        Scores are maximised, and a failure scores minus infinity. A batch runs in parallel. A
        repeated proposal is answered with its earlier trial, at no cost. Loop for ever or return
        when done: the loop stops asking once its budget is spent, or after 1,000 repeats in a
        row. A checkpoint resumes by running this again from the top, answered from the record.
        """
