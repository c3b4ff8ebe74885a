"""The search as an estimator: what it finds, what it takes, and what it hands back."""

import pickle
import subprocess
import sys
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import load_diabetes, make_classification
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, f1_score, make_scorer
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier

import pipeglass as pg

pytestmark = [pytest.mark.usefixtures("in_process"), pytest.mark.filterwarnings("ignore")]
SMALL = {"generations": 1, "population_size": 4, "random_state": 0, "verbosity": 0}


def classifier(**settings):
    return pg.SearchClassifier(**SMALL | {"config_dict": "light"} | settings)


def regressor(**settings):
    return pg.SearchRegressor(**SMALL | {"config_dict": "light"} | settings)


def test_finds_a_good_plain_pipeline_that_refits_the_same(cancer):
    search = classifier(config_dict=None, scoring="f1", population_size=12)
    search.fit(cancer.X_train, cancer.y_train)
    predictions = search.predict(cancer.X_test)
    assert type(search.fitted_pipeline_) is Pipeline
    assert search.score(cancer.X_test, cancer.y_test) == f1_score(cancer.y_test, predictions) > 0.96
    again = clone(search.fitted_pipeline_).fit(cancer.X_train, cancer.y_train)
    assert np.array_equal(again.predict(cancer.X_test), predictions)
    trials = search.trials_
    assert trials.generation.tolist() == [0] * 12 + [1] * 12
    assert trials.pipeline.is_unique
    assert set(trials.status) == {"ok", "pruned"}
    assert trials.score[trials.status == "pruned"].max() < trials.score.max()
    assert trials.parents[12:].map(len).sum() >= 6
    assert all(parent < t.number for t in search.history_ for parent in t.parents)


@pytest.mark.parametrize("cv", [5, KFold(3, shuffle=True, random_state=1)])
def test_reported_score_is_what_cross_validation_gives(cv):
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.05)
    search = regressor(template="Scaler-Ridge-Regressor", cv=cv).fit(X, y)
    scores = cross_val_score(search.fitted_pipeline_, X, y, cv=cv, scoring="neg_mean_squared_error")
    assert search.best_score_ == pytest.approx(scores.mean())
    for words in ("neg_mean_squared_error", "negated", f"{len(scores)} folds", "optimistic"):
        assert words in search.scoring_label_


def test_template_fixes_the_shape_and_text_labels_show(iris):
    search = classifier(template="LinearSVC-BernoulliNB-GaussianNB").fit(*iris)
    first, second, last = search.fitted_pipeline_
    names = [type(model).__name__ for model in (first.estimator, second.estimator, last)]
    assert names == ["LinearSVC", "BernoulliNB", "GaussianNB"]
    assert "BernoulliNB P(setosa)" in search.fitted_pipeline_[:-1].get_feature_names_out()
    assert search.classes_.tolist() == ["setosa", "versicolor", "virginica"]
    assert search.score(*iris) == accuracy_score(iris[1], search.predict(iris[0])) > 0.9


def test_f1_takes_the_later_of_two_text_labels_as_positive(iris):
    X, y = iris[0][50:], iris[1][50:]
    search = classifier(scoring="f1").fit(X, y)
    assert search.score(X, y) == f1_score(y, search.predict(X), pos_label="virginica")


def test_a_probability_metric_gets_models_with_probabilities_and_folds_with_every_class():
    X, y = make_classification(120, 8, n_informative=6, n_classes=12, random_state=0)
    y[:3] = 12
    search = classifier(scoring="neg_log_loss", population_size=8).fit(X, y)
    assert search.predict_proba(X).shape == (120, 13)
    assert not search.trials_.error.astype(str).str.contains("predict_proba").any()


def test_a_table_stored_in_blocks_is_shuffled(iris):
    X = iris[0]
    assert regressor(scoring="r2").fit(X.iloc[:, :3], X.iloc[:, 3]).best_score_ > 0.9


@pytest.mark.parametrize("scoring", ["accuracy", "neg_log_loss"])
def test_a_class_of_one_row_does_not_stop_a_stacked_search(iris, scoring):
    y = np.array([*iris[1][:-1], "lone"])
    search = classifier(template="Classifier-Classifier", scoring=scoring).fit(iris[0], y)
    assert accuracy_score(y, search.predict(iris[0])) > 0.9


def test_a_scorer_of_ones_own_sees_the_whole_pipeline_and_the_raw_rows(iris):
    def on_long_petals(model, X, y):
        long = (X["petal length (cm)"] > 3).to_numpy()
        return accuracy_score(y[long], model.predict(X[long]))

    search = classifier(scoring=on_long_petals).fit(*iris)
    scores = cross_val_score(search.fitted_pipeline_, *iris, scoring=on_long_petals, cv=search.cv_)
    assert search.best_score_ == pytest.approx(scores.mean())


def test_config_dict_takes_tpots_format(iris):
    config = {
        "sklearn.neural_network.MLPClassifier": {"hidden_layer_sizes": [[3], [4]], "max_iter": 5},
        "sklearn.tree.DecisionTreeClassifier": {"max_depth": np.arange(1, 4)},
        "sklearn.feature_selection.SelectKBest": {
            "k": range(1, 3),
            "score_func": {"sklearn.feature_selection.f_classif": None},
        },
        "tpot.builtins.OneHotEncoder": {"threshold": [10], "sparse": [False]},
    }
    search = classifier(config_dict=config, template="Selector-Transformer-Classifier").fit(*iris)
    assert search.trials_.error.isna().all()
    assert search.fitted_pipeline_[0].score_func.__name__ == "f_classif"
    assert type(search.fitted_pipeline_[1]).__name__ == "CategoryEncoder"


def test_a_small_space_is_exhausted_and_early_stop_stops(iris):
    depths = {DecisionTreeClassifier: {"max_depth": [1, 2, 3]}}
    search = classifier(config_dict=depths, template="Classifier", generations=50).fit(*iris)
    assert len(search.trials_) == 3
    flat = {GaussianNB: {"var_smoothing": np.linspace(1e-12, 1e-9, 500)}}
    search = classifier(config_dict=flat, template="Classifier", generations=50, early_stop=2)
    assert search.fit(*iris).trials_.generation.max() == 2


def test_if_all_fail_the_commonest_cause_is_shown(iris):
    config = {DecisionTreeClassifier: {"max_depth": [-1], "min_samples_leaf": range(1, 500)}}
    search = classifier(config_dict=config, generations=100)
    with pytest.raises(RuntimeError, match=r"Every pipeline failed.*60 of 60.*max_depth"):
        search.fit(*iris)
    assert set(search.trials_.status) == {"failed"}


class Spy(ClassifierMixin, BaseEstimator):
    """Records the last column, which holds row numbers, of what it is fitted on and asked about."""

    calls: ClassVar[list] = []

    def fit(self, X, y, sample_weight=None):
        self.classes_, self.rows_, self.weights_ = np.unique(y), np.asarray(X)[:, -1], sample_weight
        return self

    def predict(self, X):
        Spy.calls.append((self.rows_, self.weights_, np.asarray(X)[:, -1]))
        return np.full(len(X), self.classes_[0])


def spy_on(**arguments):
    """(trained rows, their weights, asked rows) of each prediction in a stacked search."""
    Spy.calls = []
    rows = np.arange(60.0)
    search = classifier(config_dict={Spy: {}}, template="Spy-Spy", cv=arguments.pop("cv", 3))
    search.fit(rows[:, None], rows % 2, **arguments)
    assert len(Spy.calls) > 12
    return Spy.calls


def test_groups_and_weights_reach_inner_and_outer_folds():
    rows = np.arange(60)
    for trained, weights, asked in spy_on(groups=rows % 7, sample_weight=rows + 1):
        assert not set(trained % 7) & set(asked % 7)
        assert np.array_equal(weights, trained + 1)


def test_a_class_found_in_few_groups_is_in_every_fold(iris):
    groups = np.arange(150) // 5
    search = classifier(scoring="roc_auc").fit(iris[0], groups < 3, groups=groups)
    assert [len(set(groups[test]) & {0, 1, 2}) for _, test in search.cv_] == [1, 1, 1]


def test_no_stacker_trains_on_the_future():
    for trained, _, asked in spy_on(cv=TimeSeriesSplit(3)):
        assert trained.max() < asked.min()


@pytest.mark.parametrize("cv", [None, 5])
def test_rows_of_no_weight_count_in_neither_fit_nor_score(cv):
    X = np.random.default_rng(0).choice([-1.0, 1.0], (200, 1))
    truth, wrong = X[:, 0] > 0, np.arange(200) < 150
    search = classifier(
        template="MinMaxScaler-DecisionTreeClassifier-DecisionTreeClassifier", cv=cv
    )
    with pytest.warns(UserWarning, match="sample_weight is ignored by MinMaxScaler"):
        search.fit(X, truth ^ wrong, sample_weight=~wrong)
    assert search.best_score_ == search.score(X, truth) == 1
    assert "decisiontreeclassifier__sample_weight=sample_weight" in search.export()
    assert search.unweighted_steps_ == ["MinMaxScaler"]


def test_warm_start_continues_but_not_on_other_data(iris):
    X, y = iris
    search = classifier(warm_start=True).fit(X, y)
    first = search.best_score_
    search = pickle.loads(pickle.dumps(search.fit(X, y))).fit(X, y)
    assert search.best_score_ >= first
    assert search.trials_.pipeline[:12].equals(classifier(generations=2).fit(X, y).trials_.pipeline)
    assert len(search.trials_) == 16
    search.fit(X, np.random.default_rng(0).permutation(y))
    assert len(search.trials_) == 8
    assert search.trials_.score.max() < 0.6


def test_a_second_timed_fit_continues_the_first(iris):
    search = classifier(generations=None, max_time_mins=1 / 60, warm_start=True).fit(*iris)
    first, score = search.trials_, search.best_score_
    second = search.fit(*iris).trials_
    assert len(second) > len(first)
    assert second.pipeline[: len(first)].equals(first.pipeline)
    assert second.pipeline.is_unique
    assert search.best_score_ >= score


def test_warm_start_notices_a_scorer_redefined_under_the_same_name(iris):
    search = classifier(warm_start=True, scoring=lambda model, X, y: 1.0).fit(*iris)
    assert search.set_params(scoring=lambda model, X, y: 0.5).fit(*iris).best_score_ == 0.5


def test_clones_pickles_and_cross_validates(iris):
    search, heard = classifier(), []
    search.watch(lambda trial: heard.append(trial and trial.number))
    search.watch(lambda trial: 1 / 0)
    with pytest.warns(UserWarning, match="watcher failed"):
        search.fit(*iris)
    assert heard == [None, *range(8), None]
    copy = pickle.loads(pickle.dumps(search))
    assert np.array_equal(copy.predict(iris[0]), search.predict(iris[0]))
    assert copy.trials_.equals(search.trials_)
    assert not hasattr(copy, "training_data_")
    assert cross_val_score(search, *iris, cv=2).min() > 0.9
    assert (
        cross_val_score(regressor(scoring="r2"), *load_diabetes(return_X_y=True), cv=2).min() > 0.3
    )
    assert len(heard) == 10


def test_export_predicts_the_same_without_pipeglass(iris, tmp_path):
    X, y = iris
    X = X.assign(seen=pd.date_range("2020-01-01", periods=150), code=[1, "a", None] * 50)
    X["kind"], X["weight"] = ["x", "y", None] * 50, [f"{i / 7:.2f} kg" for i in range(150)]
    search = classifier(template="Classifier-Classifier").fit(X, y)
    search.export(tmp_path / "winner.py")
    (tmp_path / "data.pickle").write_bytes(pickle.dumps((X, y)))
    script = (
        "import pickle, sys; sys.modules['pipeglass'] = None; from winner import pipeline;"
        "X, y = pickle.load(open('data.pickle', 'rb')); print(*pipeline.fit(X, y).predict(X))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == search.predict(X).tolist()


def test_columns_are_matched_by_name_and_odd_names_are_fine(iris):
    X = iris[0].set_axis(['a"b', "c:{d}", "<b>", "花"], axis=1)
    search = classifier(config_dict=None, template="LGBMClassifier", generations=0).fit(X, iris[1])
    assert np.array_equal(search.predict(X.iloc[:, ::-1]), search.predict(X))
    retyped = X.rename(columns=lambda name: f" {name.upper()}")
    assert np.array_equal(search.predict(retyped), search.predict(X))
    with pytest.raises(ValueError, match=r"lacks columns.*花"):
        search.predict(X.iloc[:, :3])


def test_a_bare_lightgbm_winner_refuses_columns_out_of_order(iris):
    search = classifier(config_dict=None, template="LGBMClassifier", generations=0).fit(*iris)
    with pytest.raises(ValueError, match="same order"):
        search.fitted_pipeline_.predict(iris[0].iloc[:, ::-1])


@pytest.mark.parametrize("gap", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray])
def test_a_gap_that_the_winner_would_refuse_gets_the_training_median(iris, gap, form):
    X, y = iris[0].iloc[:, :3], iris[0].iloc[:, 3]
    search = regressor(template="Ridge", generations=0).fit(form(X), y)
    holed, filled = X.copy(), X.copy()
    holed.iloc[::2, 2], filled.iloc[::2, 2] = gap, 4.35
    assert search.predict(form(holed)) == pytest.approx(search.predict(form(filled)))


def test_a_winner_that_takes_gaps_keeps_its_own_answer(iris):
    search = classifier(template="DecisionTreeClassifier", generations=0).fit(*iris)
    holed = iris[0].mask(np.random.default_rng(0).random((150, 4)) < 0.5)
    assert np.array_equal(search.predict(holed), search.fitted_pipeline_.predict(holed))


def test_intervals_are_labels_like_any_other(iris):
    X, y = iris[0], pd.cut(iris[0].iloc[:, 2] * 3, [0, 7, 14, 30])
    search = classifier(template="GaussianNB-LogisticRegression").fit(X, y)
    predicted = search.predict(X)
    assert search.score(X, y) == (y == predicted).mean() > 0.9
    assert np.array_equal(search.classes_[search.predict_proba(X).argmax(axis=1)], predicted)
    assert "pipeline.fit(X_train, y_train.astype(str))" in search.export()


def test_watchers_can_tell_the_state(iris):
    search, states = classifier(generations=0, population_size=1), []
    search.watch(lambda trial: states.append(search.status_))
    search.fit(*iris).set_params(config_dict={DecisionTreeClassifier: {"max_depth": [-1]}})
    assert states == ["running", "running", "finished"]
    with pytest.raises(RuntimeError):
        search.fit(*iris)
    assert states[-1] == "stopped"


def test_numbered_columns_are_matched_too_and_text_among_numbers_is_named(iris):
    X = iris[0].set_axis([2, 0, 3, 1], axis=1)
    search = classifier().fit(X.assign(tags=[["a"], []] * 75).rename(columns={"tags": 9}), iris[1])
    X[9] = "[]"
    assert np.array_equal(search.predict(X.sort_index(axis=1)), search.predict(X))
    expected = search.predict(X)
    X[3] = [f" ${value:.2f}" for value in X[3]]
    assert np.array_equal(search.predict(X), expected)
    for text in ("long", "5%"):
        X[3] = text
        with pytest.raises(ValueError, match=f"Column 3 held numbers.*{text}"):
            search.predict(X)


def test_runs_without_lightgbm_and_on_sparse_input(iris, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    X = sparse.csr_matrix(iris[0])
    search = classifier(config_dict=None, generations=0, cv=2).fit(X, iris[1])
    assert search.trials_.pipeline[1].startswith("HistGradientBoostingClassifier")
    assert search.score(X, iris[1]) > 0.9


def test_a_matrix_too_large_to_make_dense_stays_sparse(iris):
    X = sparse.hstack([sparse.csr_matrix(iris[0]), sparse.csr_matrix((150, 400_000))])
    search = classifier(generations=0, population_size=1, template="Scaler-LinearSVC", cv=2)
    assert sparse.issparse(search.fit(X, iris[1]).fitted_pipeline_[:-1].transform(X))
    assert search.score(X, iris[1]) > 0.9


def test_on_large_data_weak_candidates_never_see_all_the_rows():
    X = np.random.default_rng(0).normal(size=(60_000, 3))
    config = {GaussianNB: {}, DecisionTreeClassifier: {"max_depth": [1]}}
    trials = classifier(config_dict=config, population_size=1).fit(X, X.sum(axis=1) > 0).trials_
    assert trials.status.tolist() == ["ok", "pruned"]
    assert trials.rows.tolist() == [48_000, 3000]


def test_the_bar_is_plain_text_and_brief(iris, capsys):
    classifier(verbosity=1).fit(*iris)
    shown = capsys.readouterr().err
    assert "100%" in shown and "8 pipelines, best CV accuracy" in shown and len(shown) < 400


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({}, {"y": ["a"] * 150}, "only one class"),
        ({}, {"y": [0, 1]}, "different lengths"),
        ({}, {"y": [np.nan] + [0, 1] * 74 + [1]}, "missing values"),
        ({}, {"y": np.linspace(0, 1, 150)}, "SearchRegressor"),
        ({}, {"X": np.empty((0, 3))}, "empty"),
        ({}, {"X": np.arange(150)}, "rows and columns"),
        (
            {},
            {"groups": np.arange(150) % 4},
            "5 folds need at least 5 groups, and there are only 4",
        ),
        ({}, {"groups": [1, 2]}, "groups must have one value for each of the 150 rows"),
        ({}, {"sample_weight": -np.ones(150)}, "never negative"),
        ({"scoring": "acuracy"}, {}, "Try 'accuracy'"),
        ({"scoring": "f1"}, {}, "'f1' does not suit this y"),
        ({"scoring": "roc_auc_ovr"}, {"y": [0, 1] * 74 + [1, 7]}, "Class 7 is too rare"),
        ({"scoring": make_scorer(f1_score)}, {}, "does not suit this y"),
        ({"scoring": accuracy_score}, {}, "make_scorer"),
        ({"template": "GausianNB"}, {}, "GaussianNB"),
        ({"template": "Classifier-Selector"}, {}, "must end in a model"),
        ({"config_dict": {"sklearn.svm.SVZ": {}}}, {}, "cannot be imported"),
        ({"config_dict": {GaussianNB: {"depth": [1]}}}, {}, "no setting 'depth'"),
        ({"config_dict": {"sklearn.decomposition.PCA": {}}}, {}, "no model"),
        ({"strategy": "luck"}, {}, "'genetic'"),
        ({"population_size": 0}, {}, "population_size"),
        ({"max_time_mins": -1}, {}, "max_time_mins"),
        ({"cv": 1}, {}, "cv must be 2 or more"),
    ],
)
def test_bad_input_is_refused_before_any_trial(iris, settings, arguments, message):
    search = classifier(**settings)
    with pytest.raises((ValueError, TypeError), match=message):
        search.fit(**{"X": iris[0], "y": iris[1]} | arguments)
    assert not hasattr(search, "trials_")
    with pytest.raises(NotFittedError):
        search.predict(iris[0])


def test_a_target_of_durations_is_refused_for_want_of_a_unit():
    days = pd.Series(pd.to_timedelta(np.arange(30), unit="D"))
    with pytest.raises(ValueError, match="dates or durations"):
        pg.SearchRegressor(verbosity=0).fit(np.eye(30), days)
