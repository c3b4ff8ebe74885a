"""The tabs "Did it help?" and "Why this row?", and `compare`, without a browser."""

import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import f1_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import pipeglass as pg
from pipeglass.widgets.page import Stopped

NUMBERS = np.random.default_rng(0).integers(1, 9, size=(30, 2))
TOTALS = NUMBERS @ [2, 3]


def run(view, measure):
    view.page.actions[measure]({}, view.publish)
    return dict(view._published)[(("worth", measure),)]


def test_results_go_into_the_export_once_computed(reference, cancer, exported_text):
    view = pg.show(reference, *cancer.all)
    assert "LinearSVC alone" not in exported_text(view)
    assert "the rest helps" in run(view, "ablation")
    assert "all added columns at once" in run(view, "stage")
    assert "LinearSVC alone" in exported_text(view)


def test_a_stopped_or_failed_run_brings_the_button_back(reference, cancer):
    shown = []

    def publish(key, content):
        shown.append(content)
        if len(shown) == 3:
            raise Stopped

    pg.show(reference, *cancer.all).page.actions["ablation"]({}, publish)
    assert "Stopped" in shown[-1] and 'data-do="ablation"' in shown[-1]
    failed = run(pg.show(reference, cancer.X_train[:4], [0, 1, 0, 1]), "ablation")
    assert "n_splits=5" in failed and 'data-do="ablation"' in failed


def test_panels_say_what_they_need(reference, cancer):
    page = pg.show(reference, cancer.X_train).page
    assert all("needs y" in page.render(("worth", measure)) for measure in page.actions)
    assert "needs one y" in page.render(("wrong", "train", "0"))
    assert "Exact Shapley" in page.render(("why", "train", "287", "stage", ""))
    assert "needs rows" in pg.show(reference).page.body


def test_the_first_view_imports_nothing_for_the_tabs_and_a_chain_needs_no_graphviz():
    code = (
        "import sys, pipeglass as pg; from sklearn.linear_model import Ridge; X = [[0.], [1.]];"
        "pg.show(Ridge().fit(X, [0, 1]), X, [0, 1]).to_html(); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"matplotlib", "pipeglass.explain.ablation", "pipeglass.explain.why"}
    assert not loaded & {"graphviz", "pygraphviz"}


def test_the_wrong_rows_are_offered(reference, cancer):
    offered = pg.show(reference, *cancer.all).page.render(("wrong", "predict", "0"))
    wrong = cancer.X_test.index[reference.predict(cancer.X_test) != cancer.y_test]
    assert offered.count("Follow row") == len(wrong)
    assert all(f'"Follow row {label}"' in offered for label in wrong)


@pytest.mark.parametrize("as_table", [np.array, pd.DataFrame, sparse.csr_matrix, pl.DataFrame])
@pytest.mark.parametrize(("typed", "value"), [(" 2.5 ", 2.5), ("2,5", 2.5), ("1,000", 1000)])
def test_an_edited_row_goes_through_the_pipeline(as_table, typed, value):
    X = as_table(NUMBERS)
    page = pg.show(LinearRegression().fit(X, TOTALS), X, TOTALS).page
    edits = json.dumps({"1": typed})
    layer = page.render(("edited", "train", "4", edits))
    assert "edited row" in layer and f">{2 * NUMBERS[4, 0] + 3 * value:.4g}<" in layer
    assert f"{NUMBERS[4, 1]} → {value}" in page.render(("why", "train", "4", "input", edits))
    assert (sparse.csr_matrix(X).toarray() == NUMBERS).all()


def test_categories_are_menus_and_users_text_stays_text():
    X = pd.DataFrame({"<i>pet": ["<b>cat", "dog", "eel"] * 10, "age": NUMBERS[:, 0]})
    columns = make_column_transformer((OneHotEncoder(), ["<i>pet"]), (StandardScaler(), ["age"]))
    view = pg.show(make_pipeline(columns, Ridge()).fit(X, TOTALS), X, TOTALS)
    parts = [
        view.page.render(("editor", "train", "0", "0")),
        view.page.render(("why", "train", "0", "input", '{"0": "2"}')),
        view.page.render(("why", "train", "0", "input", '{"1": "<b>old"}')),
        run(view, "column"),
    ]
    assert '<option value="2">eel' in parts[0]
    assert "&lt;b&gt;cat → eel" in parts[1]
    assert "is not a number" in parts[2]
    assert not any(tag in part for part in parts for tag in ("<i>", "<b>cat", "<b>old"))


def test_compare_finds_the_rows_on_which_classifiers_disagree(reference, cancer, exported_text):
    bayes, X, y = GaussianNB().fit(cancer.X_train, cancer.y_train), cancer.X_test, cancer.y_test
    view = pg.compare(reference, bayes, X, y, scoring="f1")
    first, second = reference.predict(X), bayes.predict(X)
    assert view.scores.to_dict() == {"a": f1_score(y, first), "b": f1_score(y, second)}
    assert view.disagreements.index.tolist() == X.index[first != second].tolist()
    assert view.disagreements["b"].tolist() == second[first != second].tolist()
    assert f"A is right on {((first == y) & (second != y)).sum()} of them" in exported_text(view)
    assert "same prediction for all 143 rows" in pg.compare(bayes, bayes, X).page.body
    assert pg.compare(reference, bayes).scores.empty


def test_compare_ranks_regressors_rows_by_their_difference(reference):
    X, y = load_diabetes(return_X_y=True)
    a, b = Ridge().fit(X, y), LinearRegression().fit(X, y)
    view = pg.compare(a, b, X, y)
    assert view.disagreements.index[0] == np.abs(a.predict(X) - b.predict(X)).argmax()
    assert view.scores.tolist() == pytest.approx([a.score(X, y), b.score(X, y)])
    with pytest.raises(ValueError, match="regression cannot be compared"):
        pg.compare(a, reference)


def test_mistakes_are_ranked_by_margin_where_there_are_no_probabilities(cancer):
    X, y = cancer.X_test, cancer.y_test
    model = SVC().fit(cancer.X_train, cancer.y_train)
    margins = pd.Series(np.abs(model.decision_function(X)), X.index)[model.predict(X) != y]
    offered = pg.show(model, *cancer.all).page.render(("wrong", "predict", "0"))
    assert re.findall(r"Follow row (\d+)", offered) == [*map(str, margins.nlargest(8).index)]


def test_one_branch_beside_dropped_columns_is_titled_as_a_chain():
    columns = make_column_transformer(("drop", [0]), (StandardScaler(), [1]))
    model = make_pipeline(columns, Ridge()).fit(NUMBERS, TOTALS)
    assert pg.show(model).page.title == "StandardScaler → Ridge"


def test_a_gap_is_called_missing_in_the_waterfall():
    X = np.vstack([[np.nan, 1], NUMBERS[1:]])
    page = pg.show(make_pipeline(SimpleImputer(), Ridge()).fit(X, TOTALS), X, TOTALS).page
    assert "= missing" in page.render(("why", "train", "0", "input", ""))
