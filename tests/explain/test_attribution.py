"""`importances` and `why`."""

import os

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes, load_iris
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor

import pipeglass as pg
from pipeglass.explain.experiments.mixing import compose
from pipeglass.explain.why import why

pytestmark = pytest.mark.filterwarnings("ignore")
IRIS, CODES = (part[::2] for part in load_iris(return_X_y=True, as_frame=True))
SPECIES = np.array(["setosa", "versicolor", "virginica"])[CODES]
DIABETES, PROGRESS = load_diabetes(return_X_y=True, as_frame=True)
RANDOM = np.random.default_rng(0)


def traced(*steps, X=IRIS, y=SPECIES):
    return pg.trace(make_pipeline(*steps).fit(X, y), X, y)


def exact_shap(function, background, row):
    os.environ["NUMBA_DISABLE_JIT"] = "1"  # Compiling takes shap far longer than these games do.
    import shap

    masker = shap.maskers.Independent(background, max_samples=len(background))
    return shap.ExactExplainer(function, masker)(row[None], max_evals=10**6, silent=True)[0]


def test_stacked_columns_matter_together_and_not_singly(reference, cancer):
    trace = pg.trace(reference, *cancer.all)
    by_column, by_stage = trace.importances("column"), trace.importances("stage")
    assert set(by_column.index) == set(trace.table().columns)
    assert by_column.dropna(subset="stage")["importance"].max() < 0.006
    assert set(by_stage.index) == {"LinearSVC", "BernoulliNB", "original columns"}
    assert by_stage.attrs["all_added"] == pytest.approx(0.26, abs=0.03)
    assert by_stage.attrs["rows"] == "143 test rows"


@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc", "f1"])
def test_importances_agree_with_scikit_learn(cancer, scoring):
    X, X_test = cancer.X_train.iloc[:, :3], cancer.X_test.iloc[:, :3]
    model = make_pipeline(StandardScaler(), LinearSVC()).fit(X, cancer.y_train)
    ours = pg.trace(model, X, cancer.y_train, X_test, cancer.y_test).importances(
        "input", scoring, 60
    )
    theirs = permutation_importance(
        model, X_test, cancer.y_test, scoring=scoring, n_repeats=60, random_state=1
    )
    assert ours["importance"][X.columns].to_numpy() == pytest.approx(
        theirs.importances_mean, abs=0.02
    )


def test_the_models_own_weights_have_their_true_names():
    trace = traced(SelectKBest(k=2), StandardScaler(), LogisticRegression())
    table, petals = trace.importances(), ["petal length (cm)", "petal width (cm)"]
    assert table.loc[petals, "coefficient (virginica)"].tolist() == [*trace.model[-1].coef_[2]]
    assert table.drop(petals)["importance"].tolist() == [0, 0]
    assert table.drop(petals)["coefficient (setosa)"].isna().all()

    forest = RandomForestRegressor(5, random_state=0)
    trace = traced(pg.StackingEstimator(Ridge()), forest, X=DIABETES, y=PROGRESS)
    own = trace.importances("column", n_repeats=1)["model importance"]
    assert own[["Ridge prediction", *DIABETES]].tolist() == [*forest.feature_importances_]


def test_why_by_input_equals_shaps_exact_explainer():
    trace = traced(pg.StackingEstimator(GaussianNB()), PolynomialFeatures(), LogisticRegression())
    ours = trace.why(70, by="input", target="versicolor")
    theirs = exact_shap(
        lambda X: trace.model.predict_proba(pd.DataFrame(X, columns=IRIS.columns))[:, 1],
        IRIS.to_numpy(),
        IRIS.loc[70].to_numpy(),
    )
    assert ours.to_numpy() == pytest.approx(theirs.values, abs=1e-9)
    assert ours.attrs["baseline"] == pytest.approx(theirs.base_values)
    assert (ours.attrs["output"], ours.attrs["exact"]) == ("P(versicolor)", True)


def test_why_by_stage_equals_shaps_exact_explainer_on_groups():
    stackers = [pg.StackingEstimator(model) for model in (LinearSVC(), GaussianNB())]
    trace = traced(*stackers, LogisticRegression())
    table = trace.model[:-1].transform(IRIS)

    def from_rows(choices):
        """Each of three features is the row from which one group of columns is taken."""
        bayes, svc, raw = choices.astype(int).T
        mixed = np.hstack([table[bayes, :4], table[svc, 4:5], table[raw, 5:]])
        return trace.model[-1].predict_proba(mixed)[:, 2]

    theirs = exact_shap(from_rows, np.arange(75.0).repeat(3).reshape(75, 3), np.full(3, 70.0))
    ours = trace.why(140)
    assert ours.index.tolist() == ["GaussianNB", "LinearSVC", "original columns"]
    assert ours.to_numpy() == pytest.approx(theirs.values, abs=1e-9)


def test_sampled_values_are_close_to_exact_ones_and_add_up():
    X = RANDOM.normal(size=(40, 11))
    trace = traced(DecisionTreeRegressor(random_state=0), X=X, y=X[:, :3].prod(axis=1) + X[:, 3])
    ours, theirs = trace.why(3, by="input"), exact_shap(trace.model.predict, X, X[3])
    assert not ours.attrs["exact"]
    assert ours.to_numpy() == pytest.approx(theirs.values, abs=0.03 * np.abs(theirs.values).max())
    assert ours.sum() + ours.attrs["baseline"] == pytest.approx(trace.model.predict(X[3:4])[0])


@pytest.mark.parametrize(
    "as_table", [np.asarray, pd.DataFrame, sparse.csr_matrix, pl.DataFrame, np.ndarray.tolist]
)
def test_a_linear_model_gives_weight_times_distance_from_the_mean(as_table):
    X, y = RANDOM.normal(size=(50, 12)), RANDOM.normal(size=50)
    trace = traced(Ridge(), X=as_table(X), y=y)
    assert trace.why(7, "input").to_numpy() == pytest.approx(
        trace.model[-1].coef_ * (X[7] - X.mean(axis=0))
    )
    assert trace.importances()["importance"].to_numpy() == pytest.approx(
        traced(Ridge(), X=X, y=y).importances()["importance"].to_numpy(), abs=1e-3
    )


def test_raw_frames_documents_and_new_rows():
    X = IRIS.assign(bed=pd.Categorical(np.where(CODES == 2, "wet", "dry")), gap=np.nan)
    X.loc[::4, "gap"] = 1.0
    columns = make_column_transformer((OneHotEncoder(), ["bed"]), remainder=SimpleImputer())
    trace = traced(columns, LinearSVC(), X=X)
    for by, row in [
        ("input", 140),
        ("stage", "140"),
        ("input", X.loc[[140]]),
        ("stage", X.loc[140]),
    ]:
        why = trace.why(row, by)
        score = trace.model.decision_function(X.loc[[140]])[0, 2]
        assert why.attrs["output"] == "score(virginica)"
        assert why.sum() + why.attrs["baseline"] == pytest.approx(score)
    assert trace.importances().loc["gap", "importance"] == 0

    texts = [f"{name} flower" for name in SPECIES]
    words = traced(CountVectorizer(), LogisticRegression(), X=texts)
    assert words.importances("column").index[-1] == "text: flower"
    assert words.why(0, "input").index.tolist() == ["text"]


def test_a_wide_sparse_table_is_explained_by_its_heaviest_and_present_columns():
    X = sparse.random(60, 20_000, 0.0005, "csr", random_state=RANDOM)
    trace = traced(Ridge(), X=X, y=RANDOM.normal(size=60))
    table = trace.importances("column", n_repeats=1)
    assert (len(table), table["importance"].count()) == (20_000, 100)
    why = trace.why(5, "input")
    assert len(why) == X[5].nnz + 1
    assert why.sum() + why.attrs["baseline"] == pytest.approx(trace.model.predict(X[5])[0])


def test_a_sparse_table_has_the_importances_of_the_dense_one():
    X = sparse.random(80, 6, 0.1, "csr", random_state=RANDOM, data_rvs=RANDOM.standard_normal)
    y = X @ np.arange(6.0)
    model = DecisionTreeRegressor(random_state=0).fit(X, y)
    ours, dense = (pg.trace(model, table, y).importances() for table in (X, X.toarray()))
    pd.testing.assert_frame_equal(ours, dense)
    assert ours["importance"].iloc[0] > 0.1


def test_what_is_missing_is_named(reference, cancer):
    trace = pg.trace(reference, cancer.X_train, X_test=cancer.X_test)
    assert trace.why(cancer.X_train.index[0]).attrs["exact"]
    for ask, message in [
        (trace.importances, "need y"),
        (lambda: trace.importances("rows"), "by must be"),
        (lambda: trace.why(70, target="benign"), "one of the classes"),
        (lambda: trace.why(9999), "no row labelled 9999"),
        (lambda: trace.why(cancer.X_test), "has 143"),
        (lambda: pg.trace(reference).why(70), "no data"),
    ]:
        with pytest.raises((KeyError, ValueError), match=message):
            ask()


def test_a_row_of_a_text_column_is_explained_like_its_label():
    texts = pd.Series(["good fine", "bad poor", "good", "poor"] * 5, name="review")
    y = np.arange(20) % 2
    trace = pg.trace(make_pipeline(CountVectorizer(), LogisticRegression()).fit(texts, y), texts, y)
    for row in (texts.iloc[[1]], ["bad poor"]):
        pd.testing.assert_series_equal(trace.why(row), trace.why(1))


@pytest.mark.parametrize("columns", [2, 6, 10, 40])
def test_a_slow_model_is_asked_about_no_more_rows_than_time_allows(monkeypatch, columns):
    clock = [0.0]

    class Slow(Ridge):
        def predict(self, X):
            clock[0] += 0.05 + 0.002 * len(X)
            return super().predict(X)

    monkeypatch.setattr("pipeglass.explain.why.perf_counter", lambda: clock[0])
    X = RANDOM.normal(size=(200, columns))
    model = Slow().fit(X, X.sum(axis=1))
    trace, clock[0] = pg.trace(model, X), 0.0
    values = why(trace, X[:1], "input", None, False, seconds=3)
    assert clock[0] < 4
    assert values.attrs["baseline"] + values.sum() == pytest.approx(model.predict(X[:1])[0])
    with pytest.raises(ValueError, match="too slow"):
        why(trace, X[:1], "input", None, False, seconds=0.001)


def test_a_scorer_of_the_users_own_gets_the_raw_rows_under_their_labels():
    def by_label(model, X, y):
        return np.average(model.predict(X) == y, weights=y.index * len(X.columns))

    trace = traced(StandardScaler(), GaussianNB())
    expected = pytest.approx(by_label(trace.model, IRIS, pd.Series(SPECIES, IRIS.index)))
    raw, scaled = (trace.importances(by, by_label) for by in ("input", "column"))
    assert raw.attrs["score"] == scaled.attrs["score"] == expected
    assert raw["importance"].to_dict() == pytest.approx(scaled["importance"].to_dict())
    assert raw.index[0].startswith("petal")
    assert (
        pg.compare(trace.model, trace.model, IRIS, SPECIES, scoring=by_label).scores["a"]
        == expected
    )
    assert pg.ablate(trace, IRIS, SPECIES, by_label).attrs["score"] > 0.9
    with pytest.raises(ValueError, match='by="input"'):
        trace.importances("stage", lambda model, X, y: model.score(X[:9], y[:9]))


def test_mixed_rows_keep_the_type_of_each_column():
    pool = pd.DataFrame(
        {
            "count": [1, 2, 3],
            "town": pd.Categorical(["b", "a", "b"]),
            "pay": [0.5, np.nan, 1.5],
            "thing": pd.Series(["x", "y", "z"], dtype=object),
            "day": pd.date_range("2024-01-01", periods=3),
            "rooms": [7, 8, 9],
            "age": pd.array([1, None, 3], dtype="Int64"),
        }
    )
    groups, donors = np.arange(7) % 3, RANDOM.integers(3, size=(8, 3))
    expected = {
        name: pool[name][donors[:, g]].set_axis(range(8))
        for name, g in zip(pool, groups, strict=True)
    }
    pd.testing.assert_frame_equal(compose(pool, groups, donors), pd.DataFrame(expected))
