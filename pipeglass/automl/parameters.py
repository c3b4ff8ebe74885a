"""A search's parameters, and what follows from them alone. `Search` documents them."""

from __future__ import annotations

import copy
import math
from typing import Any

from loky import cpu_count
from sklearn.base import BaseEstimator

from .execution.cluster import ClusterPool
from .execution.workers import LocalPool
from .strategies import Strategy

DEFAULT_GENERATIONS = 5


class SearchParameters(BaseEstimator):
    """What a search is before it is fitted."""

    def __init__(
        self,
        generations: int | None = None,
        population_size: int = 50,
        *,
        scoring: Any = None,
        cv: Any = None,
        template: str | None = None,
        config_dict: Any = None,
        strategy: str | Strategy = "genetic",
        max_time_mins: float | None = None,
        max_eval_time_mins: float | None = 5,
        early_stop: int | None = None,
        n_jobs: int | None = 1,
        random_state: Any = None,
        warm_start: bool = False,
        checkpoint: Any = None,
        client: Any = None,
        verbosity: int = 1,
    ) -> None:
        self.generations = generations
        self.population_size = population_size
        self.scoring = scoring
        self.cv = cv
        self.template = template
        self.config_dict = config_dict
        self.strategy = strategy
        self.max_time_mins = max_time_mins
        self.max_eval_time_mins = max_eval_time_mins
        self.early_stop = early_stop
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.warm_start = warm_start
        self.checkpoint = checkpoint
        self.client = client
        self.verbosity = verbosity

    def _open_pool(self) -> LocalPool | ClusterPool:
        if self.client is not None:
            return ClusterPool(self.client)
        count = self.n_jobs or 1
        return LocalPool(count if count > 0 else max(1, cpu_count() + 1 + count))

    def _count_trials(self, first: int) -> int | None:
        """The length at which the history is complete. A warm start has its first generation."""
        if self.generations is None and self.max_time_mins is not None:
            return None
        generations = DEFAULT_GENERATIONS if self.generations is None else self.generations
        return (first or self.population_size) + self.population_size * generations

    @property
    def _trial_seconds(self) -> float:
        return math.inf if self.max_eval_time_mins is None else 60 * self.max_eval_time_mins

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"client": None}

    def __sklearn_clone__(self) -> Any:
        # A connection to a cluster cannot be copied, so clones share it.
        twin = super(SearchParameters, copy.copy(self)).__sklearn_clone__()
        return twin.set_params(client=self.client)
