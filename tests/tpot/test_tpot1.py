"""Checks against TPOT 1.x itself. See requirements-1.txt."""

from importlib.metadata import distributions
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_diabetes, load_iris
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import pipeglass as pg

if not any(found.version.startswith("1.") for found in distributions(name="tpot")):
    pytest.skip("needs TPOT 1.x", allow_module_level=True)

with mock.patch("update_checker.update_check"):  # Importing TPOT would go online.
    import tpot
import networkx as nx
from tpot import builtin_modules as builtins
from tpot.builtin_modules import genetic_encoders
from tpot.config.template_search_spaces import get_template_search_spaces
from tpot.graphsklearn import get_inputs_to_node
from tpot.search_spaces.pipelines import SequentialPipeline, WrapperPipeline

pytestmark = pytest.mark.filterwarnings("ignore")

IRIS, CODES = load_iris(return_X_y=True, as_frame=True)
IRIS = IRIS.assign(bed=np.arange(150) % 3 * 1.0)
SPECIES = np.array(["setosa", "versicolor", "virginica"])[CODES]
DIABETES, PROGRESS = (part[:120] for part in load_diabetes(return_X_y=True, as_frame=True))


def through(model):
    if not isinstance(model, tpot.GraphPipeline):
        return lambda X: np.asarray(transform(model.steps[:-1], X), dtype=float)
    return lambda X: np.asarray(get_inputs_to_node(model.graph, X, model.root), dtype=float)


def transform(steps, X):
    for _, step in steps:
        X = transform(step.steps, X) if hasattr(step, "steps") else step.transform(X)
    return X


def graph_of(edges, instances, **settings):
    graph = nx.DiGraph(edges)
    nx.set_node_attributes(graph, instances, "instance")
    return tpot.GraphPipeline(graph, **settings)


@pytest.mark.parametrize("name", ["linear-light", "graph-light"])
@pytest.mark.parametrize(("X", "y"), [(IRIS, CODES), (DIABETES, PROGRESS)], ids=["class", "number"])
def test_random_pipelines_of_the_default_spaces_trace(name, X, y, check_trace):
    shape = {"n_samples": 60, "n_features": X.shape[1], "random_state": 0}
    space, traced = get_template_search_spaces(name, y is CODES, **shape), 0
    for seed in range(20):
        try:
            model = space.generate(seed).export_pipeline().fit(X.copy(), y)
            model.predict(X.copy())
        except (TypeError, ValueError):
            continue  # A search would discard it too.
        check_trace(model, X, y, through(model))
        traced += 1
    assert traced > 5


def test_a_fitted_search_shows_its_preprocessing_and_the_real_labels(tmp_path, dask_client):
    X = IRIS.assign(bed=pd.Series(["sun", "shade"] * 75, dtype=object))
    X.iloc[::9, 0] = np.nan
    bayes = tpot.config.get_search_space("GaussianNB")
    space = SequentialPipeline([WrapperPipeline(builtins.EstimatorTransformer, {}, bayes), bayes])
    search = tpot.TPOTEstimator(
        space,
        scorers=["f1_macro"],
        scorers_weights=[1],
        classification=True,
        cv=2,
        generations=1,
        population_size=1,
        preprocessing=True,
        client=dask_client,
        verbose=0,
        random_state=0,
    )
    with pytest.raises(NotFittedError, match="TPOTEstimator is not fitted"):
        pg.trace(search)
    search.fit(X, SPECIES)
    trace = pg.trace(search, X, SPECIES, X, SPECIES)
    preprocessing, found = search.fitted_pipeline_
    assert trace.classes == ("setosa", "versicolor", "virginica")
    assert list(trace.table()) == [f"GaussianNB P({label})" for label in trace.classes]
    assert_allclose(trace.table(), through(found)(transform(preprocessing.steps, X)))
    assert list(trace.table(trace.final).iloc[:, 0]) == list(search.predict(X))
    assert list(trace.table("ColumnOneHotEncoder")["bed=sun"]) == list(X.bed == "sun")
    assert trace.score().metric == "f1_macro"
    assert trace.score().value > 0.9
    pg.show(search, X, SPECIES).to_html(tmp_path / "view.html")
    assert "P(virginica)" in (tmp_path / "view.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("model", "method", "names"),
    [
        (GaussianNB(), "auto", ["P(0)", "P(1)", "P(2)"]),
        (GaussianNB(), "predict", ["prediction"]),
        (LinearSVC(), "auto", ["score(0)", "score(1)", "score(2)"]),
        (Ridge(), "auto", ["prediction"]),
    ],
)
@pytest.mark.parametrize("passthrough", [False, True])
def test_estimator_transformer(model, method, names, passthrough, check_trace):
    stacker = builtins.EstimatorTransformer(model, method, passthrough)
    pipeline = make_pipeline(stacker, GaussianNB()).fit(IRIS, CODES)
    trace = check_trace(pipeline, IRIS, CODES, through(pipeline))
    added = [f"{type(model).__name__} {name}" for name in names]
    assert list(trace.table()) == added + list(IRIS) * passthrough


def test_a_cross_fitted_stacker_is_replayed():
    stacker = builtins.EstimatorTransformer(Ridge(), cross_val_predict_cv=3)
    pipeline = make_pipeline(stacker, Ridge()).fit(DIABETES, PROGRESS)
    table = pg.trace(pipeline, DIABETES, PROGRESS).table(phase="train")
    assert_allclose(table.iloc[:, 0], cross_val_predict(Ridge(), DIABETES, PROGRESS, cv=3))
    assert "replay" in table.attrs["caveat"]


def test_a_stacker_that_trains_on_labels_and_predicts_with_probabilities_is_named():
    stacker = builtins.EstimatorTransformer(GaussianNB(), cross_val_predict_cv=3)
    trace = pg.trace(make_pipeline(stacker, LinearSVC()).fit(IRIS, CODES), IRIS, CODES)
    assert "cross_val_predict_cv" in trace.stages[0].notes[0]
    assert "changes width" in " ".join(trace.stages[0].notes)
    assert "expecting 1 features" in trace.final.error


def test_skip_and_passthrough_need_no_data():
    union = make_union(builtins.SkipTransformer(), builtins.Passthrough())
    pipeline = make_pipeline(builtins.Passthrough(), union, GaussianNB()).fit(IRIS, CODES)
    assert list(pg.trace(pipeline, IRIS).table()) == list(IRIS)
    assert not pg.trace(pipeline, IRIS).fate("bed").dropped_by
    assert [column.name for column in pg.trace(pipeline).final.inputs] == [
        f"x{n}" for n in range(5)
    ]


def test_a_graph_joins_its_feeds_in_name_order(check_trace):
    instances = {"root": DecisionTreeClassifier(), "b": StandardScaler(), "a": GaussianNB()}
    edges = [("root", "b"), ("root", "a"), ("a", "b")]
    model = graph_of(edges, instances, cross_val_predict_cv=3, use_label_encoder=True)
    assert not pg.trace(model).fitted
    trace = check_trace(model.fit(IRIS, SPECIES), IRIS, SPECIES, through(model))
    added = [f"GaussianNB P({label})" for label in np.unique(SPECIES)]
    assert list(trace.table()) == [*added, *IRIS]
    scaled = StandardScaler().fit_transform(IRIS)
    expected = cross_val_predict(GaussianNB(), scaled, SPECIES, cv=3, method="predict_proba")
    assert_allclose(trace.table(phase="train")[added], expected)


def test_a_graph_hands_on_arrays(check_trace):
    instances = {0: GaussianNB(), 1: builtins.ColumnOneHotEncoder(), 2: builtins.Passthrough()}
    model = graph_of([(0, 1), (1, 2)], instances).fit(IRIS, CODES)
    assert list(check_trace(model, IRIS, CODES, through(model)).table())[-1] == "bed=2"


OPERATORS = [
    builtins.ZeroCount(),
    builtins.ColumnOneHotEncoder(),
    builtins.ColumnOneHotEncoder(columns=[]),
    builtins.ColumnOrdinalEncoder(handle_unknown="use_encoded_value"),
    builtins.ColumnSimpleImputer(),
    builtins.PassKBinsDiscretizer(n_bins=3),
    builtins.NTransformer(3),
    genetic_encoders.DominantEncoder(),
    genetic_encoders.OverDominanceEncoder(),
    *(
        getattr(builtins, f"{name}Transformer")()
        for name in ("Add", "Mul", "Min", "Max", "EQ", "mul_neg_1_", "SafeReciprocal", "GT", "One")
    ),
]


@pytest.mark.parametrize("operator", OPERATORS, ids=repr)
@pytest.mark.parametrize("container", ["default", "pandas"])
def test_each_operator(operator, container, check_trace):
    X = IRIS.iloc[:, [0, 4, 2]]
    first = StandardScaler(with_mean=False, with_std=False).set_output(transform=container)
    pipeline = make_pipeline(first, operator, DecisionTreeClassifier()).fit(X, CODES)
    check_trace(pipeline, X, CODES, through(pipeline))


@pytest.mark.parametrize(("X", "subset"), [(IRIS, ["bed", IRIS.columns[1]]), (IRIS.values, [4, 1])])
def test_feature_sets_keep_the_tables_order(X, subset, check_trace):
    pipeline = make_pipeline(builtins.FeatureSetSelector(subset), GaussianNB()).fit(X, CODES)
    trace = check_trace(pipeline, X, CODES, through(pipeline))
    assert list(trace.table()) == (subset[::-1] if X is IRIS else ["x1", "x4"])


def test_a_graph_is_ablated_node_by_node():
    instances = {"root": LinearSVC(), "b": StandardScaler(), "a": GaussianNB()}
    model = graph_of([("root", "b"), ("root", "a"), ("a", "b")], instances).fit(IRIS, CODES)
    scores = pg.ablate(model, IRIS, CODES)["score"]
    for name, last in [("without GaussianNB", LinearSVC()), ("GaussianNB alone", GaussianNB())]:
        expected = cross_val_score(make_pipeline(StandardScaler(), last), IRIS, CODES).mean()
        assert scores[name] == pytest.approx(expected)
    assert len(model.graph) == 3
    assert len(pg.trace(pg.simplify(model, IRIS, CODES, tolerance=0.1)).stages) == 1
