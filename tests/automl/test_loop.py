"""The loop, the race and the choice of winner, on made-up scores."""

import random
from dataclasses import replace

import numpy as np
import pytest

from pipeglass.automl.control.budget import Budget
from pipeglass.automl.control.history import History
from pipeglass.automl.control.loop import Loop
from pipeglass.automl.control.racing import Race
from pipeglass.automl.execution.jobs import InlinePool, Job
from pipeglass.automl.execution.pacing import Part, Reading, is_too_slow
from pipeglass.automl.pipelines.candidates import Candidate, Step
from pipeglass.automl.pipelines.space import Space
from pipeglass.automl.settings import Choice, Float
from pipeglass.automl.strategies import Problem, make_strategy
from pipeglass.automl.strategies.genetic import select
from pipeglass.automl.trials import Outcome, Proposal, Trial

PLANE = Space.of_settings({"x": Float(-1, 1), "y": Float(-1, 1)})


def bowl(candidate):
    return -sum(value**2 for value in candidate.model.settings.values())


class ShuffledPool:
    """Several workers that race noisy folds, and finish in any order."""

    def __init__(self, size):
        self.size, self.jobs, self.rng = size, [], random.Random(size)

    def has_room(self):
        return len(self.jobs) < self.size

    def submit(self, key, job):
        self.jobs.append((key, job))

    def collect(self):
        key, job = self.jobs.pop(self.rng.randrange(len(self.jobs)))
        noise, scores = random.Random(str(job.proposal.candidate)), ()
        while len(scores) < 5:
            scores += (bowl(job.proposal.candidate) + noise.gauss(0, 0.05),)
            if job.race.estimate_if_behind(scores) is not None:
                return [(key, Outcome(scores, "pruned"))]
        return [(key, Outcome(scores))]

    def cancel(self):
        self.jobs = []


@pytest.mark.parametrize("strategy", ["genetic", "random"])
@pytest.mark.parametrize("seed", range(4))
def test_the_order_in_which_workers_finish_changes_nothing(strategy, seed):
    def run(workers):
        loop = Loop(make_strategy(strategy), Problem(PLANE, seed, population_size=20, n_folds=5))
        loop.run(ShuffledPool(workers), Budget(n_trials=90, early_stop=2))
        return [(t.proposal, t.status, t.score, t.fold_scores) for t in loop.history.trials]

    alone = run(1)
    assert {status for _, status, *_ in alone} == {"ok", "pruned"}
    assert run(3) == run(16) == alone


def test_evolution_beats_random_search_on_a_smooth_function():
    def best(strategy, seed):
        loop = Loop(make_strategy(strategy), Problem(PLANE, seed, population_size=10))
        loop.run(InlinePool(bowl), Budget(n_trials=150))
        return -loop.history.top.score

    genetic, chance = ([best(name, seed) for seed in range(7)] for name in ("genetic", "random"))
    assert np.median(genetic) < np.median(chance) / 3


def test_repeats_are_free_and_a_strategy_with_nothing_new_is_stopped():
    calls = []
    loop = Loop(make_strategy("random"), Problem(Space.of_settings({"x": Choice([1, 1.0, 2])}), 0))
    loop.run(InlinePool(lambda candidate: calls.append(candidate) or 0.0), Budget())
    assert sorted(map(str, calls)) == ["f(x=1)", "f(x=1.0)", "f(x=2)"]


def test_the_race_on_folds():
    race = Race().joined_by((0.8, 0.9, 0.7, 0.8, 0.8))  # Its deviation is 0.0707.
    assert race.estimate_if_behind((0.7,)) is None
    assert race.estimate_if_behind((0.6,)) == pytest.approx(0.6)
    assert race.estimate_if_behind((0.75, 0.85)) == pytest.approx(0.75)
    assert race.estimate_if_behind((0.85, 0.75)) is None


def test_the_race_on_samples_spares_one_that_is_catching_up():
    race = Race(samples=(500, 2000)).joined_by((0.80, 0.81, 0.82))
    assert race.estimate_if_behind((0.1,)) is None
    assert race.estimate_if_behind((0.70, 0.78)) is None
    assert race.estimate_if_behind((0.77, 0.78)) == pytest.approx(0.79)


def test_a_slow_predictor_is_given_up_before_the_full_fold():
    job = Job(Proposal(Candidate((Step("f"),))), Race((1000, 4000)), seconds=10, patience=10)
    whole = [Part(0, 16_000, 5000)]

    def readings(*test_seconds):
        parts = Part(0, 1000, 500), Part(0, 4000, 500)
        return list(map(Reading, parts, (0.5, 0.6), (0.1, 0.4), test_seconds))

    assert not is_too_slow(job, readings(0.4, 0.4), whole, spent=1)  # 1 + 1.6 + 4 seconds
    assert is_too_slow(job, readings(0.1, 0.4), whole, spent=1)  # 1 + 1.6 + 16 seconds


def test_a_starting_pipeline_yields_only_to_a_clear_gain():
    start = Candidate((Step("start"),))
    history = History(Problem(replace(PLANE, starts=(start,)), 0, n_folds=3))
    winners = []
    for name, lift in {"start": 0, "a little": 0.015, "a lot": 0.025}.items():  # Noise is 0.058.
        proposal = Proposal(Candidate((Step(name),)), race=False)
        history.settle(proposal, Outcome((0.7 + lift, 0.8 + lift, 0.9 + lift)), 0.0)
        winners.append(str(history.winner.candidate))
    assert winners == ["start", "start", "a lot"]


def test_parents_rank_by_score_for_their_size_and_idle_steps_die_out():
    def trial(names, lift):
        folds = 0.7 + lift, 0.8 + lift, 0.9 + lift
        proposal = Proposal(Candidate(tuple(map(Step, names))))
        return Trial(0, proposal, score=0.8 + lift, fold_scores=folds)

    trials = [trial("abm", 0.01), trial("cm", 0), trial("m", 0), trial("dm", 0.05)]
    assert [str(each.candidate) for each in select(trials, 10)] == ["d → m", "m", "a → b → m"]


def test_the_simpler_pipeline_wins_within_noise_and_partial_scores_do_not_count():
    history = History(Problem(PLANE, 0, n_folds=3, n_rows=100))

    def record(names, lift, **request):
        proposal = Proposal(Candidate(tuple(map(Step, names))), race=False, **request)
        history.settle(proposal, Outcome((0.7 + lift, 0.8 + lift, 0.9 + lift)), 0.0)
        return str(history.winner.candidate)

    assert record("a", 0) == record("abc", 0.005) == record("d", 0.1, rows=10) == "a"
    assert record("ab", 0.08) == "a → b"
