"""Genetic programming, as in TPOT (Olson et al., 2016), with NSGA-II (Deb et al., 2002)."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from deap import base, tools

from ..pipelines.candidates import Candidate
from ..pipelines.variation import Breeder
from ..trials import PRICE_OF_A_STEP, Proposal, Trial
from .base import Problem, Proposals, Strategy

# Under a time limit children come a few at a time, so that each gain is built on at once.
TIMED_LITTER = 4
# A population has room for at least this many different final models.
FAMILIES = 5
# Starting pipelines that a small first generation had no room for join in among the children.
LATE_START_RATE = 0.25
# The share of crossings that stack two different models, where the rest swap parts.
STACKING_SHARE = 0.6
MAX_TRIES = 200


class _Fitness(base.Fitness):
    weights = (1.0, -1.0)  # A higher score, and fewer operators.


class _Individual:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.fitness = _Fitness((trial.score, trial.candidate.size))


@dataclass
class Genetic(Strategy):
    """Breed pipelines by mutation and crossover, and keep the best for their size.

    Parameters
    ----------
    crossover_rate : float, default=0.1
        The share of children that have two parents, whose parts they mix or stack.
    newcomer_rate : float, default=0.05
        The share that have none, and are drawn at random. The rest are mutants.
    """

    crossover_rate: float = 0.1
    newcomer_rate: float = 0.05

    asynchronous = True

    def __post_init__(self) -> None:
        rates = self.crossover_rate, self.newcomer_rate
        if min(rates) < 0 or sum(rates) > 1:
            raise ValueError(f"The rates must be 0 or more and add up to 1 at most, not {rates}.")

    def propose(self, problem: Problem) -> Proposals:
        breeder = Breeder(problem.space, np.random.default_rng(problem.seed))
        size = problem.population_size
        seen: set[Candidate] = set()
        population: list[Trial] = []
        starts = iter([Proposal(start, "starting population") for start in problem.space.starts])
        founders = islice(starts, size)
        litter = size if problem.seconds is None else min(size, TIMED_LITTER)
        while True:
            offspring = chain(founders, self._children(population, starts, breeder, problem))
            batch = list(islice(_novel(offspring, seen), litter))
            if not batch:
                return
            trials = yield batch
            seen.update(trial.candidate for trial in trials)
            population = select(population + [trial for trial in trials if trial.scored], size)

    def _children(
        self,
        population: list[Trial],
        starts: Iterator[Proposal],
        breeder: Breeder,
        problem: Problem,
    ) -> Iterator[Proposal]:
        rng = breeder.rng
        chances = _chances(population, problem)
        while True:
            if rng.random() < LATE_START_RATE:
                yield from islice(starts, 1)
            draw = rng.random()
            if not population or draw < self.newcomer_rate:
                yield Proposal(breeder.newcomer(), "drawn at random")
                continue
            mother, father = (population[i] for i in rng.choice(len(population), 2, p=chances))
            crosses = draw > 1 - self.crossover_rate
            stacks = crosses and problem.space.free and rng.random() < STACKING_SHARE
            if stacks and (stranger := _stranger(mother, population, chances, rng)):
                child = breeder.stack(mother.candidate, stranger.candidate)
                reason = f"stacked #{mother.number} with #{stranger.number}"
                yield Proposal(child, reason, (mother.number, stranger.number))
            elif crosses and mother is not father:
                child = breeder.cross(mother.candidate, father.candidate)
                reason = f"crossed #{mother.number} with #{father.number}"
                yield Proposal(child, reason, (mother.number, father.number))
            else:
                child, change = breeder.mutate(mother.candidate)
                yield Proposal(child, f"{change} #{mother.number}", (mother.number,))


def select(trials: list[Trial], size: int) -> list[Trial]:
    """The survivors, best for their size first. No one model may crowd out all the others."""
    trials = _without_idle_changes(trials)
    models = len({trial.candidate.model.name for trial in trials})
    room = math.ceil(size / min(max(models, 1), FAMILIES))
    counts: Counter[str] = Counter()
    individuals = []
    for trial in sorted(trials, key=lambda trial: -trial.score):
        counts[trial.candidate.model.name] += 1
        if counts[trial.candidate.model.name] <= room:
            individuals.append(_Individual(trial))
    survivors = tools.selNSGA2(individuals, size) if len(individuals) > size else individuals
    # Unpriced, a line grows by one lucky step after another, none of which helps on new rows.
    price = PRICE_OF_A_STEP * individuals[0].trial.standard_error if individuals else 0.0
    return sorted(
        (each.trial for each in survivors),
        key=lambda trial: price * trial.candidate.size - trial.score,
    )


def _without_idle_changes(trials: list[Trial]) -> list[Trial]:
    """Leave out any that scored on every fold just as a smaller pipeline with its model did."""
    smallest: dict[tuple, int] = {}
    kept = []
    for trial in sorted(trials, key=lambda trial: trial.candidate.size):
        size, result = trial.candidate.size, (trial.candidate.model.name, trial.fold_scores)
        if len(trial.fold_scores) < 2 or smallest.setdefault(result, size) == size:
            kept.append(trial)
    return kept


def _chances(population: list[Trial], problem: Problem) -> np.ndarray:
    """Each survivor's chance to be a parent: higher for a good rank, lower if it is slow."""
    if problem.seconds is None:
        costs = [problem.space.cost(trial.candidate) for trial in population]
    else:
        costs = [trial.seconds_per_fold for trial in population]
    weights = (np.arange(len(population)) + 3.0) ** -1.5 / np.sqrt(np.maximum(costs, 1e-3))
    return weights / weights.sum()


def _stranger(
    mother: Trial, population: list[Trial], chances: np.ndarray, rng: np.random.Generator
) -> Trial | None:
    """A parent whose model she lacks: stacking gains most where the errors differ."""
    hers = {step.name for step in mother.candidate.leaves}
    odds = chances * [trial.candidate.model.name not in hers for trial in population]
    return population[rng.choice(len(population), p=odds / odds.sum())] if odds.any() else None


def _novel(proposals: Iterator[Proposal], seen: set[Candidate]) -> Iterator[Proposal]:
    """Those not seen before, until the space seems to hold no more."""
    repeats = 0
    for proposal in proposals:
        repeats = repeats + 1 if proposal.candidate in seen else 0
        if repeats >= MAX_TRIES:
            return
        if not repeats:
            seen.add(proposal.candidate)
            yield proposal
