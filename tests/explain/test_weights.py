"""`ablate` and `simplify` refit a weighted model with its weights, or ask for them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline as with_sampler
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    AdaBoostClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import pipeglass as pg

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(90, 2)), columns=["a", "b"])
# The heavy rows follow one column and the light ones the other, so weights change the model.
WEIGHTS = np.where(np.arange(90) % 3, 0.05, 3.0) * RANDOM.uniform(1, 2, 90)
Y = np.where(np.arange(90) % 3, X["b"], X["a"])
LABELS = Y > 0
SETTINGS = {"generations": 0, "population_size": 2, "random_state": 0, "verbosity": 0}


def by_hand(model, *keywords):
    scores = []
    for train, test in KFold(3).split(X):
        copy = clone(model).fit(X.iloc[train], Y[train], **dict.fromkeys(keywords, WEIGHTS[train]))
        scores.append(r2_score(Y[test], copy.predict(X.iloc[test]), sample_weight=WEIGHTS[test]))
    return pytest.approx(np.mean(scores))


def weighted_r2(model, X, y, sample_weight):
    return r2_score(y, model.predict(X), sample_weight=sample_weight)


@pytest.fixture(scope="module")
def search():
    ridge = {"sklearn.linear_model.Ridge": {"alpha": [1, 2]}}
    return pg.SearchRegressor(config_dict=ridge, **SETTINGS).fit(X, Y, sample_weight=WEIGHTS)


@pytest.mark.parametrize("scoring", ["r2", weighted_r2])
def test_weights_reach_every_step_and_the_scorer(scoring):
    scaler, ridge = StandardScaler(), Ridge(30)
    model = make_pipeline(make_column_transformer((scaler, ["a", "b"])), ridge)
    table = pg.ablate(model, X, Y, scoring, cv=3, sample_weight=pd.Series(WEIGHTS))
    both = "standardscaler__sample_weight", "ridge__sample_weight"
    assert table.attrs["score"] == by_hand(make_pipeline(scaler, ridge), *both)
    assert table.loc["without StandardScaler", "score"] == by_hand(ridge, "sample_weight")
    assert table.attrs["weighted"] and not pg.ablate(model, X, Y, cv=2).attrs["weighted"]


def test_a_step_may_decline_them():
    expected = by_hand(make_pipeline(StandardScaler(), Ridge(30)), "ridge__sample_weight")
    with config_context(enable_metadata_routing=True):
        model = make_pipeline(StandardScaler().set_fit_request(sample_weight=False), Ridge(30))
        assert pg.ablate(model, X, Y, cv=3, sample_weight=WEIGHTS).attrs["score"] == expected


def test_they_stop_at_a_sampler():
    model = with_sampler(StandardScaler(), RandomOverSampler(random_state=0), GaussianNB())
    assert pg.ablate(model, X, LABELS, sample_weight=WEIGHTS)["score"].count() == 2

    def keeps_every_stage(model, X, y):
        return len(getattr(model, "steps", ()))

    same = pg.simplify(model, X, LABELS, keeps_every_stage, sample_weight=WEIGHTS)
    assert_allclose(same[0].mean_, np.average(X, axis=0, weights=WEIGHTS))
    assert same[-1].class_count_[0] == same[-1].class_count_[1]


def test_a_search_lends_its_weights(search):
    assert pg.ablate(search, X, Y).attrs["score"] == pytest.approx(search.best_score_)
    simple = pg.simplify(search, X, Y)
    assert_allclose(simple[-1].coef_, clone(simple[-1]).fit(X, Y, WEIGHTS).coef_)
    assert simple.simplification_["weighted"]


def test_a_search_that_does_not_know_these_rows_weights_asks_for_them(search):
    pickled = pickle.loads(pickle.dumps(search))
    for arguments in [(pickled, X, Y), (search, X[::-1], Y[::-1])]:
        with pytest.raises(ValueError, match="The search was fitted with sample weights"):
            pg.simplify(*arguments)
    facts = pg.ablate(pickled, X, Y, sample_weight=WEIGHTS).attrs
    assert facts["score"] == pytest.approx(search.best_score_)


@pytest.mark.parametrize(
    ("model", "weights"),
    [
        (GaussianNB(), WEIGHTS),
        (RandomForestClassifier(2), WEIGHTS),
        (DecisionTreeClassifier(), LABELS + 1),
        (ExtraTreesClassifier(2), LABELS + 1),
        (GradientBoostingClassifier(n_estimators=2, subsample=0.5), LABELS + 1),
    ],
)
def test_a_model_that_shows_its_weights_asks_for_them(model, weights):
    assert not pg.ablate(model.fit(X, LABELS), X, LABELS, cv=2).attrs["weighted"]
    with pytest.raises(ValueError, match=f"{type(model).__name__} was fitted with sample weights"):
        pg.ablate(model.fit(X, LABELS, sample_weight=weights), X, LABELS)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "model",
    [RandomForestClassifier(2, class_weight="balanced"), AdaBoostClassifier(n_estimators=2)],
)
def test_a_model_that_weighs_rows_itself_is_not_asked(model):
    assert not pg.ablate(model.fit(X, LABELS), X, LABELS, cv=2).attrs["weighted"]


@pytest.mark.parametrize(
    ("weights", "said"),
    [(WEIGHTS[1:], "each of the 90 rows"), (-WEIGHTS, "negative"), ([None] * 90, "missing")],
)
def test_bad_weights_are_named(weights, said):
    with pytest.raises(ValueError, match=said):
        pg.ablate(Ridge(), X, Y, sample_weight=weights)


def test_a_scalers_sum_of_weights_casts_no_doubt_on_the_training_rows():
    model = make_pipeline(StandardScaler(), pg.StackingEstimator(Ridge()), Ridge())
    model.fit(X, Y, standardscaler__sample_weight=LABELS + 1)
    assert "caveat" not in pg.trace(model, X, Y).table(phase="train").attrs
