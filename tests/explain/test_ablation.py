import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as with_sampler
from scipy import sparse, stats
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.datasets import load_diabetes, load_wine
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import (
    Binarizer,
    LabelEncoder,
    MaxAbsScaler,
    OneHotEncoder,
    StandardScaler,
)
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

import pipeglass as pg
from pipeglass.explain.rules import container

pytestmark = pytest.mark.filterwarnings("ignore")
Stack, chain = pg.StackingEstimator, make_pipeline
WINE, CODES = load_wine(return_X_y=True, as_frame=True)
GRAPES = np.array(["barolo", "grignolino", "barbera"])[CODES]
DIABETES, PROGRESS = load_diabetes(return_X_y=True)
SCALER, KNN, BAYES, TWO = StandardScaler(), KNeighborsClassifier(), GaussianNB(), PCA(2)


def check(whole, variants, X=WINE, y=GRAPES, **settings):
    """Compares every row with cross_val_score on a pipeline written by hand. None is required."""
    table = pg.ablate(whole, X, y, **settings)
    assert set(table.index) == set(variants)
    assert table.attrs["score"] == pytest.approx(cross_val_score(whole, X, y, **settings).mean())
    for name, model in variants.items():
        assert (table.loc[name, "verdict"] == "required") == (model is None), name
        if model is not None:
            expected = cross_val_score(model, X, y, **settings).mean()
            assert table.loc[name, "score"] == pytest.approx(expected), name
    return table


def test_the_reference_needs_only_its_first_model(reference, cancer):
    before = pickle.dumps(reference)
    svc, bernoulli = reference[0], reference[1]
    variants = {
        "without LinearSVC": chain(bernoulli, BAYES),
        "without BernoulliNB": chain(svc, BAYES),
        "without GaussianNB": chain(svc, BernoulliNB()),
        "LinearSVC alone": LinearSVC(dual=False),
        "BernoulliNB alone": BernoulliNB(),
        "GaussianNB alone": BAYES,
    }
    table = check(reference, variants, cancer.X_train, cancer.y_train, scoring="f1")
    assert table.loc["LinearSVC alone", "verdict"] == "no clear effect"
    assert table.loc["BernoulliNB alone", "verdict"] == "helps"
    assert (table["fit_seconds"] > 0).all()

    simple = pg.simplify(reference, cancer.X_train, cancer.y_train)
    assert [*simple.named_steps] == ["linearsvc"]
    assert (simple.predict(cancer.X_test) == reference.predict(cancer.X_test)).all()
    assert simple.simplification_["tolerance"] == 0.01
    assert pickle.dumps(reference) == before


def test_the_interval_is_the_corrected_resampled_t():
    folds = KFold(6, shuffle=True, random_state=0)
    row = pg.ablate(chain(SCALER, KNN), WINE[:174], GRAPES[:174], cv=folds).iloc[0]
    with_it, without = (
        cross_val_score(m, WINE[:174], GRAPES[:174], cv=folds) for m in (chain(SCALER, KNN), KNN)
    )
    gains = with_it - without
    spread = np.sqrt(gains.var(ddof=1) * (1 / 6 + 29 / 145))
    assert (row["low"], row["high"]) == pytest.approx(
        stats.t.interval(0.95, 5, gains.mean(), spread)
    )
    assert row["verdict"] == "helps"
    assert pg.ablate(chain(Binarizer(), KNN), WINE, GRAPES)["verdict"].iloc[0] == "hurts"


def test_branches_of_a_union():
    best, scaled = SelectKBest(k=2), chain(SCALER, TWO)
    variants = {
        "without StandardScaler": chain(make_union(TWO, best), KNN),
        "without PCA": chain(make_union(SCALER, best), KNN),
        "without the StandardScaler → PCA branch": chain(best, KNN),
        "without SelectKBest": chain(scaled, KNN),
        "without KNeighborsClassifier": None,
    }
    check(chain(make_union(scaled, best), KNN), variants)


def test_a_raw_frame_with_text_and_gaps():
    X = WINE.assign(cellar=np.where(WINE["hue"] > 1, "north", "south"))
    X.loc[::9, "ash"] = np.nan
    numbers, text = (SimpleImputer(), [*WINE]), (OneHotEncoder(), ["cellar"])
    both = make_column_transformer(numbers, text)
    variants = {
        "without SimpleImputer": None,
        "without the SimpleImputer branch": chain(make_column_transformer(text), Stack(BAYES), KNN),
        "without OneHotEncoder": None,
        "without the OneHotEncoder branch": chain(
            make_column_transformer(numbers), Stack(BAYES), KNN
        ),
        "without GaussianNB": chain(both, KNN),
        "without KNeighborsClassifier": chain(both, BAYES),
        "GaussianNB alone": chain(both, BAYES),
    }
    table = check(chain(both, Stack(BAYES), KNN), variants, X)
    assert "NaN" in table.loc["without SimpleImputer", "reason"]


def test_a_stacker_inside_a_branch_stands_alone_with_its_own_columns():
    X = WINE.assign(
        note=[f"{grape} {n % 7}x" if n % 3 else "red" for n, grape in enumerate(GRAPES)]
    )
    words = (chain(CountVectorizer(), Stack(BernoulliNB())), "note")
    model = chain(make_column_transformer(words, remainder=SCALER), KNN)
    expected = cross_val_score(chain(CountVectorizer(), BernoulliNB()), X["note"], GRAPES).mean()
    assert pg.ablate(model, X, GRAPES).loc["BernoulliNB alone", "score"] == pytest.approx(expected)


def test_a_winner_that_trained_on_codes_is_simplified_into_one_that_gives_labels():
    class CodingSearch(SimpleNamespace):
        fit = None

    @container(CodingSearch)
    def opened(search, site):
        return site.recode(search.codes.transform, search.codes.inverse_transform).unwrap(winner)

    codes = LabelEncoder().fit(GRAPES)
    winner = chain(SCALER, XGBClassifier(n_estimators=5, n_jobs=1))
    winner.fit(WINE, codes.transform(GRAPES))
    simple = pg.simplify(CodingSearch(codes=codes), WINE, GRAPES)
    assert (simple.predict(WINE) == GRAPES).mean() > 0.95
    assert [stage.label for stage in pg.trace(simple, WINE, GRAPES).stages] == ["XGBClassifier"]


def test_members_of_ensembles():
    members = [("bayes", BAYES), ("knn", chain(SCALER, KNN))]
    alone = {"GaussianNB alone": BAYES, "KNeighborsClassifier alone": chain(SCALER, KNN)}
    for make, extra in [
        (lambda m: VotingClassifier(m, voting="soft"), {"without VotingClassifier": None}),
        (
            lambda m: StackingClassifier(m, BernoulliNB(binarize=0.5), cv=2),
            {"without BernoulliNB": None, "BernoulliNB alone": BernoulliNB(binarize=0.5)},
        ),
    ]:
        variants = {
            "without GaussianNB": make(members[1:]),
            "without StandardScaler": make([members[0], ("knn", KNN)]),
            "without the StandardScaler → KNeighborsClassifier branch": make(members[:1]),
        }
        check(make(members), variants | alone | extra, cv=3)


def test_samplers_sparse_input_and_a_stacked_chain():
    smote, scaler, svd = SMOTE(random_state=0), MaxAbsScaler(), TruncatedSVD(3, random_state=0)
    stacker, linear = Stack(chain(svd, BAYES), cv=None), LogisticRegression()
    variants = {
        "without MaxAbsScaler": with_sampler(smote, stacker, linear),
        "without SMOTE": chain(scaler, stacker, linear),
        "without TruncatedSVD": None,
        "without GaussianNB": with_sampler(scaler, smote, linear),
        "without LogisticRegression": with_sampler(scaler, smote, svd, BAYES),
        "GaussianNB alone": with_sampler(scaler, smote, svd, BAYES),
    }
    check(with_sampler(scaler, smote, stacker, linear), variants, sparse.csr_matrix(WINE), cv=3)


def test_regression_with_groups_and_a_transformed_target():
    def logged(model):
        return TransformedTargetRegressor(model, func=np.log, inverse_func=np.exp)

    settings = {"groups": np.arange(442) % 7, "scoring": "neg_mean_absolute_error"}
    variants = {"without PCA": logged(Ridge()), "without Ridge": None}
    model = logged(chain(TWO, Ridge()))
    table = check(model, variants, DIABETES, PROGRESS, cv=GroupKFold(3), **settings)
    by_number = pg.ablate(model, DIABETES, PROGRESS, cv=3, n_jobs=2, **settings)
    pd.testing.assert_series_equal(by_number["score"], table["score"])
    simple = pg.simplify(model, DIABETES, PROGRESS, **settings)
    record = simple.simplification_
    assert record["tolerance"] == pytest.approx(-0.01 * record["original_score"])
    assert record["steps"] == ["without PCA"]


def test_a_search_lends_its_scoring_and_a_scorer_may_read_the_raw_rows():
    search = GridSearchCV(chain(TWO, BAYES), {"pca__n_components": [3]}, scoring="f1_macro")
    table = pg.ablate(search.fit(WINE, GRAPES), WINE, GRAPES)
    expected = cross_val_score(search.best_estimator_, WINE, GRAPES, scoring="f1_macro").mean()
    assert (table.attrs["metric"], table.attrs["score"]) == ("f1_macro", pytest.approx(expected))

    def by_strength(model, X, y):
        return np.average(model.predict(X) == y, weights=X["alcohol"])

    check(
        chain(TWO, BAYES), {"without PCA": BAYES, "without GaussianNB": None}, scoring=by_strength
    )


class Counted(TransformerMixin, BaseEstimator):
    fits = 0

    def fit(self, X, y=None):
        type(self).fits += 1
        return self

    def transform(self, X):
        X *= 2
        return X


def test_a_shared_prefix_is_fitted_once_a_fold_and_the_data_is_safe():
    X, calls = WINE.to_numpy(copy=True), []
    model = chain(Counted(), SCALER, PCA(4), Stack(BAYES), KNN)
    pg.ablate(model, X, GRAPES, cv=3, progress=lambda *state: calls.append(state))
    assert Counted.fits == 3
    assert calls == [(done, 21) for done in range(22)]
    assert (WINE.to_numpy() == X).all()


def test_simplify_keeps_what_helps_and_obeys_its_tolerance():
    model = chain(make_union(SCALER, chain(Binarizer(), TWO)), StandardScaler(), KNN)
    simple = pg.simplify(model, WINE, GRAPES)
    assert [type(step) for _, step in simple.steps] == [StandardScaler, KNeighborsClassifier]
    score = cross_val_score(simple, WINE, GRAPES).mean()
    assert score == pytest.approx(simple.simplification_["score"])
    assert score >= cross_val_score(model, WINE, GRAPES).mean() - 0.01
    assert len(pg.simplify(model, WINE, GRAPES, tolerance=1)) == 1
    assert pg.simplify(BAYES, WINE, GRAPES).score(WINE, GRAPES) > 0.9


def test_later_rounds_of_simplify_try_only_the_likeliest_variants():
    totals = []
    model = chain(*[MaxAbsScaler() for _ in range(9)], KNN)
    simple = pg.simplify(model, WINE, GRAPES, cv=2, progress=lambda _, total: totals.append(total))
    assert [type(step) for _, step in simple.steps] == [MaxAbsScaler, KNeighborsClassifier]
    assert sorted(set(totals))[-2:] == [2 * (1 + 5), 2 * (1 + 9)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": None}, "needs X and y"),
        ({"y": GRAPES[1:]}, "different lengths"),
        ({"y": ["red"] * 178}, "one class"),
        ({"groups": [1, 2]}, "groups has 2"),
        ({"scoring": "best"}, "not a valid scoring"),
        ({"cv": [(np.arange(100), np.arange(100, 178))]}, "two or more folds"),
        ({"model": chain(SCALER, TWO)}, "ends in a classifier or a regressor"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        pg.ablate(**{"model": chain(SCALER, KNN), "X": WINE, "y": GRAPES} | arguments)
