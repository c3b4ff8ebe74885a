"""The search view against the histories of TPOT itself. See requirements-0.txt and -1.txt."""

import re
from importlib.metadata import distributions
from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError

import pipeglass as pg
from pipeglass.widgets.page import Page

VERSION = next((found.version for found in distributions(name="tpot")), "")
if not VERSION:
    pytest.skip("needs TPOT", allow_module_level=True)

with mock.patch("update_checker.update_check"):  # Importing TPOT 1.x would go online.
    import tpot

pytestmark = pytest.mark.filterwarnings("ignore")
old = pytest.mark.skipif(not VERSION.startswith("0.12"), reason="needs TPOT 0.12")
new = pytest.mark.skipif(not VERSION.startswith("1."), reason="needs TPOT 1.x")

X, CODES = load_iris(return_X_y=True, as_frame=True)
SPECIES = np.array(["setosa", "versicolor", "virginica"])[CODES]
GAPPY = X.mask(np.random.default_rng(0).random(X.shape) < 0.03)


def text_of(view, *key):
    return " ".join(re.sub("<[^>]+>", " ", view.page.render(key)).split())


def explored(view, number):
    """The trace that the trial's button opens."""
    with mock.patch("pipeglass.widgets.search.explorer_page", lambda traced: traced):
        return view.page.render(("fit", str(number), "1"))


@pytest.fixture(scope="module")
def search0():
    return tpot.TPOTClassifier(
        generations=4,
        population_size=15,
        mutation_rate=0.7,
        crossover_rate=0.3,
        cv=3,
        scoring="f1_macro",
        config_dict="TPOT light",
        random_state=1,
        disable_update_check=True,
    ).fit(GAPPY, CODES)


@old
def test_every_individual_of_0_12_is_a_trial_with_its_score_size_and_parents(search0):
    record = pg.show_search(search0).record
    texts = list(search0.evaluated_individuals_)
    assert len(record.trials) == len(texts) > 50
    for trial, facts in zip(record.trials, search0.evaluated_individuals_.values(), strict=True):
        assert trial.score == facts["internal_cv_score"]
        assert texts[trial.number].startswith(f"{trial.candidate.model.name}(")
        assert facts["operator_count"] in (trial.candidate.size, 5000)
        assert tuple(texts[p] for p in trial.parents) == facts["predecessor"][: len(trial.parents)]
    assert {len(trial.parents) for trial in record.trials} == {0, 1, 2}
    assert texts[record.winner.number] == str(search0._optimized_pipeline)
    front = {(-key.wvalues[0], key.wvalues[1]) for key in search0._pareto_front.keys}
    assert {(trial.candidate.size, trial.score) for trial in record.front} == front


@old
def test_0_12_has_no_times_and_the_page_says_so(search0):
    view = pg.show_search(search0)
    assert "trial number (no times were kept)" in text_of(view, "progress")
    assert "cross-validated f1_macro" in text_of(view, "head")
    assert "took" not in text_of(view, "trial", "")
    assert "show_search(search, X, y)" in text_of(view, "action")


@old
def test_any_trial_of_0_12_is_fitted_behind_its_imputer(search0):
    view = pg.show_search(search0, GAPPY, CODES)
    trial = max(view.record.ranked, key=lambda t: (t is not view.record.winner, t.candidate.size))
    traced = explored(view, trial.number)
    assert traced.stages[0].label == "SimpleImputer"
    assert traced.final.label.startswith(trial.candidate.model.name)
    assert not any(stage.error for stage in traced.stages)
    assert isinstance(view.page.render(("fit", "", "1")), Page)


def test_an_unfitted_search_is_refused():
    settings = {"disable_update_check": True} if VERSION.startswith("0") else {}
    with pytest.raises(NotFittedError, match="TPOTClassifier has no history"):
        pg.show_search(tpot.TPOTClassifier(**settings))


@pytest.fixture(scope="module", params=["linear-light", "graph-light"])
def search1(request, dask_client):
    return tpot.TPOTClassifier(
        search_space=request.param,
        scorers=["accuracy"],
        generations=3,
        population_size=5,
        cv=2,
        max_time_mins=None,
        client=dask_client,
        random_state=0,
        verbose=0,
    ).fit(X, SPECIES)


@new
def test_every_individual_of_1_x_is_a_trial_with_its_score_time_and_parents(search1, exported_text):
    view, history = pg.show_search(search1), search1.evaluated_individuals
    trials = view.record.trials
    scores = [trial.score if trial.scored else np.nan for trial in trials]
    assert_allclose(scores, history["accuracy_score"].astype(float))
    used = {"nan": 0, "None": 0, "<NA>": 0, "ind_mutate": 1}
    for trial, (_, row) in zip(trials, history.iterrows(), strict=True):
        count = used.get(str(row["Variation_Function"]), 2)
        assert trial.parents == (row["Parents"][:count] if count else ())
    assert any(len(trial.parents) == 1 for trial in trials)
    span = history["Completed Timestamp"].max() - history["Submitted Timestamp"].min()
    assert view.record.end == pytest.approx(span)
    assert view.record.winner.number == search1.selected_best_score.name
    assert all(trial.error for trial in trials if not trial.scored)
    assert "Passthrough" not in exported_text(view)


@new
def test_the_winner_of_1_x_has_the_operators_that_the_explorer_finds(search1):
    winner = pg.show_search(search1).record.winner
    stages = [s for s in pg.trace(search1).stages if s.kind not in ("pass", "drop")]
    assert winner.candidate.size == len(stages)
    assert stages[-1].label.startswith(winner.candidate.model.name)


@new
def test_any_trial_of_1_x_is_fitted_with_its_labels_and_leaves_the_search_alone(search1):
    view, winner = pg.show_search(search1, X, SPECIES), search1.fitted_pipeline_
    trial = next(t for t in view.record.ranked if t is not view.record.winner)
    traced = explored(view, trial.number)
    assert set(traced.table(traced.final).iloc[:, 0]) <= set(SPECIES)
    assert search1.fitted_pipeline_ is winner
    with pytest.raises((NotFittedError, AttributeError)):
        search1.evaluated_individuals["Instance"][trial.number].predict(X)
