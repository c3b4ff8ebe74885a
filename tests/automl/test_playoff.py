"""The last round of a search, in which the best few meet again on fresh folds."""

import time

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.model_selection import cross_val_score

import pipeglass as pg
from pipeglass.automl.control.budget import Budget
from pipeglass.automl.control.history import History
from pipeglass.automl.control.playoff import play_off
from pipeglass.automl.control.splits import make_splits, spare_splits
from pipeglass.automl.pipelines.candidates import Candidate, Step
from pipeglass.automl.pipelines.space import Space
from pipeglass.automl.settings import Float
from pipeglass.automl.strategies import Problem
from pipeglass.automl.trials import Outcome, Proposal

SPREAD = np.array([-0.04, -0.02, 0, 0.02, 0.04])  # A standard error of 0.014.


class KnownTruth:
    """A pool in which fresh folds show what each model is really worth."""

    def __init__(self, truth):
        self.truth, self.ended, self.asked = truth, [], []

    def has_room(self):
        return not self.ended

    def submit(self, key, job):
        name = job.proposal.candidate.model.name
        self.asked.append((name, job.proposal.folds))
        truth = self.truth[name]
        answer = Outcome(status=truth) if isinstance(truth, str) else Outcome(tuple(truth + SPREAD))
        self.ended.append((key, answer))

    def collect(self):
        ended, self.ended = self.ended, []
        return ended


def history_of(**scores):
    """These models with these scores, after a hundred hopeless ones."""
    history = History(Problem(Space.of_settings({"x": Float(0, 1)}), seed=0, n_folds=5))
    for name, score in ({f"poor{i}": 0.5 for i in range(100)} | scores).items():
        proposal = Proposal(Candidate((Step(name),)), race=False)
        history.settle(proposal, Outcome(tuple(score + SPREAD), seconds=1, fit_seconds=0.2), 0)
    return history


def winner_of(history):
    return history.winner.candidate.model.name


def test_a_lead_that_was_luck_does_not_last():
    history = history_of(sound=0.80, lucky=0.82)
    assert winner_of(history) == "lucky"
    play_off(history, KnownTruth({"sound": 0.80, "lucky": 0.78}), Budget(spare_rounds=3))
    assert winner_of(history) == "sound"


def test_a_true_lead_lasts_and_the_beaten_play_no_more():
    history = history_of(weak=0.80, strong=0.82)
    pool = KnownTruth({"weak": 0.78, "strong": 0.82})
    play_off(history, pool, Budget(spare_rounds=3))
    assert winner_of(history) == "strong"
    assert pool.asked == [("strong", (5, 6, 7, 8, 9)), ("weak", (5, 6, 7, 8, 9))]


def test_a_finalist_that_fails_loses_and_a_round_cut_short_counts_for_nothing():
    for mishap, expected in {"failed": "second", "timeout": "first"}.items():
        history = history_of(second=0.81, first=0.82)
        play_off(history, KnownTruth({"first": mishap, "second": 0.81}), Budget(spare_rounds=3))
        assert winner_of(history) == expected


def test_no_round_starts_that_cannot_end_in_time():
    history, pool = history_of(a=0.81, b=0.82), KnownTruth({})
    play_off(history, pool, Budget(spare_rounds=3, deadline=time.monotonic() + 2))
    assert pool.asked == []


def test_a_warm_start_keeps_its_floor_and_a_new_trial_voids_the_playoff():
    history = history_of(sound=0.80, earlier=0.81, lucky=0.82)
    history.floor = 0.805
    play_off(history, KnownTruth({"earlier": 0.8, "lucky": 0.75}), Budget(spare_rounds=1))
    assert winner_of(history) == "earlier"
    history.settle(Proposal(Candidate((Step("late"),))), Outcome(status="failed"), 0)
    assert (winner_of(history), history.playoff) == ("lucky", {})


@pytest.mark.parametrize("seed", range(3))
def test_each_spare_deal_tests_every_row_once_and_differs_from_the_rest(seed):
    y = np.random.default_rng(seed).integers(3, size=90)
    given = {"classifies": True, "seed": seed}
    deals = [make_splits(None, y, y, {}, **given), *spare_splits(None, y, y, {}, **given)]
    assert len({tuple(deal[0][1]) for deal in deals}) == 4
    for deal in deals:
        assert sorted(np.concatenate([test for _, test in deal])) == list(range(90))
    assert spare_splits(5, y, y, {}, **given) == []
    assert spare_splits(None, y, y, {"groups": y}, **given) == []


def test_a_search_reports_its_finalists(in_process):
    X, y = make_classification(150, 6, flip_y=0.2, random_state=0)
    search = pg.SearchClassifier(generations=1, config_dict="light", random_state=0, verbosity=0)
    finalists = search.fit(X, y).finalists_
    assert len(search.trials_) == 100 and 2 <= len(finalists) <= 6
    assert finalists.index[0] == search.best_trial_.number
    fresh = [
        fold for deal in spare_splits(None, X, y, {}, classifies=True, seed=0) for fold in deal
    ]
    for number, row in finalists.iterrows():
        scores = cross_val_score(search.pipeline_of(number), X, y, cv=fresh[: row.fresh_folds])
        assert row.fresh_score == pytest.approx(scores.mean())
    again = cross_val_score(search.fitted_pipeline_, X, y, cv=search.cv_)
    assert search.best_score_ == pytest.approx(again.mean())
