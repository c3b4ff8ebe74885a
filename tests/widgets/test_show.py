import gc
import pickle
import weakref
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
import traitlets
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MaxAbsScaler, PolynomialFeatures, StandardScaler

import pipeglass as pg
from pipeglass.widgets.graph.engine import load
from pipeglass.widgets.graph.layout import MOST_CARDS


def texts(svg):
    return [node.text for node in ET.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def noise(rows, columns, classes=2):
    return np.random.default_rng(0).random((rows, columns)), np.arange(rows) % classes


def test_showing_changes_neither_model_nor_data(reference, cancer):
    before = pickle.dumps((reference, [part.to_numpy() for part in cancer.all]))
    pg.show(reference, *cancer.all).to_html()
    assert pickle.dumps((reference, [part.to_numpy() for part in cancer.all])) == before


def test_without_data_the_widths_come_from_the_model(reference):
    shown = texts(pg.show(reference).page.picture)
    assert {"30 cols", "31 cols", "34 cols", "mean radius", "no data given"} <= set(shown)


def test_an_unfitted_pipeline_is_drawn_as_such_and_refuses_data(reference, cancer):
    assert texts(pg.show(clone(reference)).page.picture).count("unfitted") == 3
    with pytest.raises(NotFittedError, match="fit"):
        pg.show(clone(reference), *cancer.all)


def test_selected_takes_only_the_id_of_a_stage(reference):
    view = pg.show(reference)
    with pytest.raises(traitlets.TraitError, match="No stage has the id 'nothing'"):
        view.selected = "nothing"


def test_a_file_holds_the_first_twenty_rows_and_no_others(exported_text):
    X, y = noise(100, 2)
    X = pd.DataFrame(X, index=[f"patient-{number:03}" for number in range(100)])
    view = pg.show(GaussianNB().fit(X, y), X, y)
    assert "patient-060" in view.page.render(("table", "train", "input", "out", "60", "0"))
    html = exported_text(view)
    assert [label for label in X.index if label in html] == list(X.index[:20])


def test_rows_with_the_same_label_keep_their_own_values():
    X = pd.DataFrame({"a": [1.25, 2.5, 3.75, 5.5]}, index=["x", "x", "y", "y"])
    page = pg.show(Ridge().fit(X, X.a), X, X.a).page
    assert ">1.25<" in page.render(("values", "train", "x"))
    assert ">2.5<" in page.render(("values", "train", "x (#2)"))


def test_any_row_of_a_sampled_table_can_be_followed():
    X, y = noise(30_000, 3)
    page = pg.show(make_pipeline(StandardScaler(), GaussianNB()).fit(X, y), X, y).page
    scaled = (X[-1, 0] - X[:, 0].mean()) / X[:, 0].std()
    assert f">{scaled:.4g}<" in page.render(("values", "train", "29999"))
    assert "a sample of" in page.render(("table", "train", "input", "out", "0", "0"))


def large(name):
    if name == "5,150 terms":
        return make_pipeline(PolynomialFeatures(), Ridge()), *noise(60, 100)
    if name == "100,000 sparse":
        X = sparse.random(
            200, 100_000, density=2e-4, format="csr", random_state=np.random.default_rng(0)
        )
        return make_pipeline(MaxAbsScaler(), MultinomialNB()), X, np.arange(200) % 2
    if name == "60 classes":
        return make_pipeline(pg.StackingEstimator(GaussianNB()), GaussianNB()), *noise(600, 8, 60)
    if name == "100 stages":
        return make_pipeline(*(StandardScaler() for _ in range(99)), GaussianNB()), *noise(60, 30)
    branches = make_column_transformer(*((StandardScaler(), [at]) for at in range(200)))
    return make_pipeline(branches, GaussianNB()), *noise(60, 200)


@pytest.mark.parametrize(
    "name", ["5,150 terms", "100,000 sparse", "60 classes", "100 stages", "200 branches"]
)
def test_large_pipelines_stay_under_a_megabyte_and_say_what_is_hidden(name):
    model, X, y = large(name)
    view = pg.show(model.fit(X, y), X, y, X[:50], y[:50])
    assert len(view.to_html().encode()) < 1_000_000
    assert any(" more" in (text or "") for text in texts(view.page.picture))


def test_a_graph_past_the_limit_is_refused():
    with pytest.raises(ValueError, match=f"at most {MOST_CARDS}"):
        pg.show(make_pipeline(*(StandardScaler() for _ in range(MOST_CARDS + 1))))


@pytest.mark.parametrize("seed", range(8))
def test_every_table_of_a_random_pipeline_shows_the_traced_values(seed):
    rng = np.random.default_rng(seed)
    kinds = [StandardScaler(), PCA(2), SelectKBest(k=2), pg.StackingEstimator(GaussianNB())]

    def pick():
        return clone(kinds[rng.integers(len(kinds))])

    steps = [make_union(pick(), pick()) if rng.random() < 0.4 else pick() for _ in range(3)]
    X, y = noise(40, 2)
    model = make_pipeline(*steps, GaussianNB()).fit(X, y)
    view = pg.show(model, X, y)
    last = view.trace.final.upstream[0]
    table = view.page.render(("table", "predict", last, "out", "20", "0"))
    keys = table.split('data-columns="')[1].split('"')[0].split()
    shown = [view.page.render(tuple(key.split("/"))).split("\n")[2] for key in keys]
    assert sorted(map(float, shown)) == pytest.approx(sorted(model[:-1].transform(X)[20]), abs=0.01)


def test_the_graph_saves_for_slides_with_names_as_text(tmp_path):
    X, y = noise(20, 3)
    names = ["<b>&amp;", 'a"\\N\\', "体重"]
    X = pd.DataFrame(X, columns=names)
    view = pg.show(GaussianNB().fit(X, y))
    for ending in ("svg", "png", "dot"):
        view.save_graph(tmp_path / f"graph.{ending}")
    assert set(names) <= set(texts((tmp_path / "graph.svg").read_bytes()))
    assert (tmp_path / "graph.png").read_bytes().startswith(b"\x89PNG")
    redrawn = load((tmp_path / "graph.dot").read_text("utf-8")).draw(format="svg", prog="dot")
    assert set(names) <= set(texts(redrawn))
    with pytest.raises(ValueError, match=r"\.svg, \.png or \.dot"):
        view.save_graph(tmp_path / "graph.gif")


def test_closing_a_view_frees_its_data():
    X, y = noise(50, 3)
    view = pg.show(GaussianNB().fit(X, y), X, y)
    data = weakref.ref(X)
    del X
    view.close()
    gc.collect()
    assert data() is None


def test_a_closed_view_says_so_when_displayed_or_exported(reference, capsys):
    view = pg.show(reference)
    view.close()
    view._ipython_display_()
    assert "was closed" in capsys.readouterr().out
    assert "was closed" in view.to_html()


def test_a_column_that_differs_between_the_phases_is_shown_as_each_has_it():
    X, y = noise(40, 2)
    stacker = pg.StackingEstimator(Ridge(), cv=4)
    view = pg.show(make_pipeline(stacker, Ridge()).fit(X, y), X, y)
    expected = {
        "train": cross_val_predict(Ridge(), X, y, cv=4),
        "predict": Ridge().fit(X, y).predict(X),
    }
    for phase, values in expected.items():
        column = view.page.render(("column", phase, view.trace.stages[0].id, "0", "0"))
        assert [*map(float, column.split("\n")[2:])] == pytest.approx(values[:20], abs=1e-3)


def test_data_given_with_a_trace_is_refused_not_ignored(reference, cancer):
    with pytest.raises(TypeError, match="already has its data"):
        pg.show(pg.trace(reference), *cancer.all)
