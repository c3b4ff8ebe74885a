"""The search view on real searches: before, during and after their fit."""

import gc
import pickle
import re
import weakref
from html import unescape

import pytest
import traitlets
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB

import pipeglass as pg
from pipeglass.widgets import search as search_view
from pipeglass.widgets.search import pacing

QUICK = {
    "sklearn.naive_bayes.GaussianNB": {},
    "sklearn.tree.DecisionTreeClassifier": {"max_depth": [1, 2, 3, 4]},
    "sklearn.neighbors.KNeighborsClassifier": {"n_neighbors": [1, 5, 15]},
    "sklearn.preprocessing.StandardScaler": {},
}


def searcher(**settings):
    defaults = {"config_dict": QUICK, "cv": 3, "random_state": 0, "verbosity": 0, "scoring": "f1"}
    return pg.SearchClassifier(2, 8, **defaults | settings)


def text_of(view, *key):
    return " ".join(unescape(re.sub("<[^>]+>", " ", view.page.render(key))).split())


@pytest.fixture(scope="module")
def search(cancer):
    return searcher().fit(cancer.X_train, cancer.y_train)


@pytest.fixture
def explored(monkeypatch):
    """Gives the trace that a trial's button opens."""
    monkeypatch.setattr(search_view, "explorer_page", lambda traced: traced)
    return lambda view, number: view.page.render(("fit", str(number), "1"))


def test_it_follows_a_search_from_before_its_fit_and_changes_nothing(cancer, search, monkeypatch):
    monkeypatch.setattr(pacing, "REST", 0)
    monkeypatch.setattr(pacing, "SHORTEST_REST", 0)
    watched, seen = searcher(), []
    view = pg.show_search(watched)
    assert "Genetic search Not started" in text_of(view, "head")
    view.observe(lambda _: seen.append((view.record.status, len(view.record.trials))), "_packed")
    watched.fit(cancer.X_train, cancer.y_train)

    count = len(search.trials_)
    assert seen == [*(("running", n) for n in range(count + 1)), ("finished", count)]
    assert f"{search.best_score_:.4f}" in text_of(view, "head")
    columns = ["pipeline", "score", "status"]
    assert watched.trials_[columns].equals(search.trials_[columns])
    assert pickle.loads(pickle.dumps(watched)).best_score_ == search.best_score_
    assert not hasattr(clone(watched), "history_")

    watched.set_params(config_dict={"sklearn.naive_bayes.BernoulliNB": {}}, generations=0)
    watched.fit(cancer.X_train, cancer.y_train)
    assert "BernoulliNB" in text_of(view, "row", "0")


def test_finalists_show_their_fresh_scores_though_they_were_drawn_before_the_playoff(cancer):
    watched = searcher(config_dict="light", cv=None)
    view = pg.show_search(watched.set_params(generations=1, population_size=50))
    finalists = watched.fit(cancer.X_train, cancer.y_train).finalists_
    assert len(finalists) > 1
    assert f"#{watched.best_trial_.number} won" in text_of(view, "head")
    listed = re.findall(r"row/(\d+)", view.page.render(("list", "playoff", "number-up", "0")))
    assert listed == [str(number) for number in sorted(finalists.index)]
    for number, row in finalists.iterrows():
        said = f"playoff: {row.fresh_score:.4f} on {row.fresh_folds} fresh folds"
        assert said in text_of(view, "trial", str(number))
        assert said in text_of(view, "row", str(number))


def test_a_search_in_which_everything_fails_shows_why(cancer):
    broken = searcher(config_dict={"sklearn.tree.DecisionTreeClassifier": {"max_depth": [-1]}})
    view = pg.show_search(broken)
    with pytest.raises(Exception, match="max_depth"):
        broken.fit(cancer.X_train, cancer.y_train)
    assert re.search("Stopped No trial got a score.*max_depth", text_of(view, "head"))


def test_a_fault_in_the_view_does_not_stop_the_search(cancer, monkeypatch):
    watched = searcher().set_params(generations=0)
    pg.show_search(watched)
    monkeypatch.setattr(search_view, "search_page", None)
    with pytest.warns(UserWarning, match="could not be updated"):
        watched.fit(cancer.X_train, cancer.y_train)
    assert watched.best_score_ > 0.9


def test_any_trial_is_fitted_on_the_rows_of_the_search(search, cancer, explored):
    view = pg.show_search(search, X_test=cancer.X_test, y_test=cancer.y_test)
    winner = search.fitted_pipeline_
    assert explored(view, "").pipeline is winner
    other = next(t for t in search.history_ if t.scored and t is not search.best_trial_)
    traced = explored(view, other.number)
    expected = search.pipeline_of(other.number).fit(cancer.X_train, cancer.y_train)
    assert (traced.pipeline.predict(cancer.X_test) == expected.predict(cancer.X_test)).all()
    assert traced.score().metric == "f1"
    assert search.fitted_pipeline_ is winner


def test_a_pickled_search_asks_for_its_rows(search, cancer, explored):
    loaded = pickle.loads(pickle.dumps(search))
    assert "show_search(search, X, y)" in text_of(pg.show_search(loaded), "action")
    view = pg.show_search(loaded, cancer.X_train, cancer.y_train)
    assert explored(view, 0).n_rows("train") == 426


def test_an_opened_trial_puts_no_rows_in_the_export(search):
    view = pg.show_search(search)
    before = len(view.to_html())
    assert "mean radius" in str(view._answer((("fit", "", "1"),)))
    assert len(view.to_html()) == before
    assert "mean radius" not in str(view._page) + str(view._published)


def test_daub_shows_each_learner_with_its_bound(cancer):
    daub = searcher(strategy="daub").set_params(generations=4).fit(cancer.X_train, cancer.y_train)
    view, beliefs = pg.show_search(daub), daub.strategy_.beliefs
    assert "Learning curves" in text_of(view, "tabs")
    behind = [curve for curve in beliefs.curves if curve.rows[-1] < beliefs.all_rows]
    assert behind
    for curve in behind:
        row = f"#{curve.trials[-1]} {curve.rows[-1]} {curve.scores[-1]:.4f} {curve.bounds[-1]:.4f}"
        assert row in text_of(view, "beliefs")


def test_flash_shows_what_it_pruned(cancer):
    from pipeglass.automl.strategies import FLASH

    flash = searcher(strategy=FLASH(n_paths=1)).fit(cancer.X_train, cancer.y_train)
    beliefs, html = flash.strategy_.beliefs, pg.show_search(flash).page.render(("beliefs",))
    pruned = [
        n
        for names, kept in zip(beliefs.slots, beliefs.kept, strict=True)
        for n in names
        if n not in kept
    ]
    assert re.findall("<del[^>]*>(.*?)</del>", html) == pruned != []


def test_selected_takes_the_number_of_a_trial(search):
    view = pg.show_search(search)
    view.selected = 3
    assert view.selected == "3"
    with pytest.raises(traitlets.TraitError, match="no trial '900'"):
        view.selected = 900


def test_a_closed_view_lets_go_of_its_data_and_the_search_runs_on(cancer):
    watched, rows = searcher().set_params(generations=0), cancer.X_test.copy()
    view, alive = pg.show_search(watched, X_test=rows), weakref.ref(rows)
    view.close()
    del rows
    gc.collect()
    assert alive() is None
    assert watched.fit(cancer.X_train, cancer.y_train).best_score_ > 0.9


def test_bad_input(cancer):
    with pytest.raises(TypeError, match=r"not GaussianNB.*pg\.show"):
        pg.show_search(GaussianNB())
    with pytest.raises(ValueError, match="both X and y"):
        pg.show_search(searcher(), cancer.X_train)
    with pytest.raises(ValueError, match="X_test and y_test have different lengths"):
        pg.show_search(searcher(), X_test=cancer.X_test, y_test=cancer.y_train)
