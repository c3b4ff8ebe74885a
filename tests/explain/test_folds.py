"""`ablate` and `simplify` judge a search's winner as the search did."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    PredefinedSplit,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

import pipeglass as pg

RANDOM = np.random.default_rng(0)
# A patient's rows are alike, so that plain folds make a neighbour model look perfect.
PATIENTS = np.arange(120) % 20
X = pd.DataFrame(RANDOM.normal(size=(20, 3))[PATIENTS] + RANDOM.normal(0, 0.01, (120, 3)))
X = X.add_prefix("x")
Y = RANDOM.normal(size=20)[PATIENTS]
NEIGHBOURS = {"sklearn.neighbors.KNeighborsRegressor": {"n_neighbors": [1, 2]}}
SETTINGS = {"generations": 0, "population_size": 2, "random_state": 0, "verbosity": 0}


@pytest.fixture(scope="module")
def grouped():
    return pg.SearchRegressor(config_dict=NEIGHBOURS, **SETTINGS).fit(X, Y, groups=PATIENTS)


def grid(cv, **fit):
    return GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [1]}, cv=cv).fit(X, Y, **fit)


def test_our_search_lends_its_folds_and_its_default_metric(grouped):
    metric = "neg_mean_squared_error"
    expected = cross_val_score(grouped.fitted_pipeline_, X, Y, cv=grouped.cv_, scoring=metric)
    assert expected.mean() < -0.5
    for search in (grouped, pickle.loads(pickle.dumps(grouped))):
        facts = pg.ablate(search, X, Y).attrs
        assert (facts["metric"], facts["cv"]) == (metric, "the search’s own 5 folds")
        assert facts["score"] == pytest.approx(expected.mean())
    record = pg.simplify(grouped, X, Y).simplification_
    assert record["original_score"] == pytest.approx(expected.mean())
    assert pg.ablate(grouped, X, Y, cv=3).attrs["cv"] == "3 plain folds"


def test_the_widget_names_its_folds(grouped):
    shown = []
    pg.show(grouped, X, Y).page.actions["ablation"]({}, lambda key, html: shown.append(html))
    assert "the search’s own 5 folds" in shown[-1]


def test_groups_that_are_not_known_are_asked_for(grouped):
    order = RANDOM.permutation(120)
    for search in (grouped, grid(GroupKFold(4), groups=PATIENTS)):
        with pytest.raises(ValueError, match="groups=groups"):
            pg.ablate(search, X.iloc[order], Y[order])
        table = pg.ablate(search, X.iloc[order], Y[order], groups=PATIENTS[order])
        assert "GroupKFold" in table.attrs["cv"] and table.attrs["score"] < 0


@pytest.mark.parametrize("cv", [TimeSeriesSplit(9), 3, list(GroupKFold(4).split(X, Y, PATIENTS))])
def test_a_scikit_learn_search_lends_its_cv(cv):
    search = grid(cv)
    assert pg.ablate(search, X, Y).attrs["score"] == pytest.approx(search.best_score_)


def test_given_groups_outrank_a_searchs_plain_folds():
    assert pg.ablate(grid(KFold(3)), X, Y, groups=PATIENTS).attrs["cv"] == "5 GroupKFold folds"


def test_a_searchs_generator_is_not_advanced():
    search = grid(KFold(3, shuffle=True, random_state=np.random.RandomState(0)))
    before = pickle.dumps(search.cv)
    pg.ablate(search, X, Y)
    assert pickle.dumps(search.cv) == before


def test_a_single_split_is_scored_in_parts():
    cv, metric = PredefinedSplit([-1] * 80 + [0] * 40), "neg_mean_squared_error"
    search = GridSearchCV(Ridge(), {"alpha": [1]}, cv=cv, scoring=metric).fit(X, Y)
    facts = pg.ablate(search, X, Y).attrs
    assert (facts["folds"], facts["score"]) == (5, pytest.approx(search.best_score_))


def test_f1_on_text_labels_works_as_it_did_in_the_search():
    y, bayes = np.where(Y > 0, "yes", "no"), {"sklearn.naive_bayes.GaussianNB": {}}
    search = pg.SearchClassifier(scoring="f1", config_dict=bayes, **SETTINGS).fit(X, y)
    f1 = pytest.approx(f1_score(y, search.predict(X), pos_label="yes"))
    assert pg.ablate(search, X, y).attrs["score"] == pytest.approx(search.best_score_)
    assert pg.trace(search, X, y).importances().attrs["score"] == f1
    assert pg.trace(search, X, y, X, y).score().value == f1
    assert pg.compare(search.fitted_pipeline_, search, X, y).scores["b"] == f1


def test_a_pickled_search_asks_for_the_groups_that_it_no_longer_has(grouped):
    pickled = pickle.loads(pickle.dumps(grouped))
    with pytest.raises(ValueError, match="groups=groups"):
        pg.ablate(pickled, X[:100], Y[:100])
    pickled.fitted_pipeline_ = make_pipeline(pg.StackingEstimator(Ridge()), Ridge()).fit(X, Y)
    with pytest.raises(ValueError, match="groups=groups"):
        pg.ablate(pickled, X, Y)


def test_groups_reach_a_stacker_in_a_branch():
    stacker = pg.StackingEstimator(KNeighborsRegressor(1))
    branched = make_pipeline(make_column_transformer((stacker, [*X])), Ridge())
    plain = make_pipeline(stacker, Ridge())
    expected = cross_val_score(
        plain,
        X,
        Y,
        groups=PATIENTS,
        cv=GroupKFold(3),
        params={"stackingestimator__groups": PATIENTS},
    )
    facts = pg.ablate(branched, X, Y, groups=PATIENTS, cv=3).attrs
    assert facts["score"] == pytest.approx(expected.mean())


def test_labels_that_reach_the_winner_as_text_are_given_back():
    y, bayes = pd.cut(X["x0"], 3), {"sklearn.naive_bayes.GaussianNB": {}}
    search = pg.SearchClassifier(config_dict=bayes, template="Classifier-Classifier", **SETTINGS)
    trace = pg.trace(search.fit(X, y), X, y, X, y)
    accuracy = pytest.approx(np.mean(search.predict(X) == y.to_numpy()))
    assert set(trace.classes) == set(y) == set(trace.final.inputs[0].labels)
    assert list(trace.table(trace.final).iloc[:, 0]) == list(search.predict(X))
    assert trace.score().value == trace.importances().attrs["score"] == accuracy
    assert trace.why(0).attrs["output"] == f"P({search.predict(X)[0]})"
    assert pg.ablate(search, X, y).attrs["score"] == pytest.approx(search.best_score_)
    assert set(pg.simplify(search, X, y).predict(X)) == set(y)
    assert "are not among" not in pg.show(search, X, y, X, y).to_html()
