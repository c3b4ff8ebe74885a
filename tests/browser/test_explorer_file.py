"""The exported file, in a browser with no kernel and no network."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import pipeglass as pg


@pytest.fixture(scope="module")
def view(reference, cancer):
    return pg.show(reference, *cancer.all)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def stage(page, label):
    return page.locator(".canvas").get_by_role("button", name=label)


def sentence(page):
    return page.locator(".sentence p:visible")


def cells(page, row=0):
    return page.locator(".data tbody tr").nth(row).locator("th, td").all_inner_texts()


def test_cards_list_what_each_stacker_appends(exported, view):
    cards = exported(view).locator(".card")
    expect(cards.nth(0)).to_contain_text("30 cols")
    expect(cards.nth(1)).to_contain_text(re.compile(r"class only.*\+ prediction\s+31 cols", re.S))
    appended = r"class \+ probabilities.*\+ prediction\s+\+ P\(0\)\s+\+ P\(1\)\s+34 cols"
    expect(cards.nth(2)).to_contain_text(re.compile(appended, re.S))


def test_the_table_holds_the_values_of_the_three_models(exported, view, reference, cancer):
    row = cancer.X_test.iloc[:1]
    first = reference[0].estimator_.predict(row)
    wider = np.column_stack([first, row])
    bayes = reference[1].estimator_
    by_hand = [*bayes.predict(wider), *bayes.predict_proba(wider)[0], *wider[0]]
    page = exported(view)
    stage(page, "BernoulliNB").click()
    label, truth, *shown = cells(page)
    assert (label, truth) == (str(row.index[0]), str(cancer.y_test.iloc[0]))
    assert [float(text) for text in shown] == pytest.approx(by_hand, abs=0.06, rel=1e-3)
    assert page.locator(".data tbody tr").first.locator(".tint").count() == 4
    assert page.locator(".data thead svg").count() == 34


def test_training_has_five_steps_and_only_it_draws_y(exported, view):
    page = exported(view)
    expect(page.locator(".target")).to_be_hidden()
    press(page, "Train")
    expect(page.locator(".target")).to_be_visible()
    for number, width in enumerate([30, 31, 31, 34, 34], 1):
        expect(sentence(page)).to_contain_text(re.compile(f"{number} of 5.*{width} columns"))
        assert len(cells(page)) == 2 + width
        page.keyboard.press("ArrowRight")
    expect(page.get_by_role("button", name="Next", exact=True)).to_be_disabled()
    press(page, "Back")
    expect(sentence(page)).to_contain_text("4 of 5")
    press(page, "Predict")
    expect(sentence(page)).to_contain_text("1 of 3")
    expect(page.locator(".target")).to_be_hidden()


def test_y_is_not_drawn_into_a_stage_that_ignores_it(exported, cancer):
    model = make_pipeline(StandardScaler(), SelectKBest(k=3), GaussianNB())
    view = pg.show(model.fit(cancer.X_train, cancer.y_train), *cancer.all)
    lines = exported(view).locator("[data-into]").all()
    assert [line.get_attribute("data-into") for line in lines] == [
        node.id for node in view.trace.stages[1:]
    ]


def test_play_walks_to_the_end_and_stops(exported, view):
    page = exported(view)
    press(page, "Predict")
    press(page, "Play")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    expect(sentence(page)).to_contain_text("3 of 3")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_a_row_is_followed_down_to_its_prediction(exported, view):
    page = exported(view)
    press(page, "Predict")
    press(page, "70")
    expect(page.locator(".values:visible")).to_have_count(2)
    press(page, "Next")
    press(page, "Next")
    expect(page.locator(".values").first).to_contain_text("18.94")
    expect(page.locator(".values").last).to_contain_text("0.971")
    expect(page.locator(".overlay .card")).to_contain_text(re.compile("class 0.*true 0 ✓", re.S))

    typed = page.get_by_label("Follow a row")
    typed.fill("204")
    typed.press("Enter")
    expect(page.locator(".values").first).to_contain_text("12.47")
    typed.fill("nowhere")
    typed.press("Enter")
    expect(page.locator(".following")).to_contain_text("only the rows in the table")
    expect(page.locator(".values")).to_have_count(0)


def test_columns_are_searchable_and_the_model_is_described(exported, view):
    page = exported(view)
    page.get_by_label("Find a column").fill("WORST TEX")
    expect(page.locator(".chips li:visible")).to_have_text(["worst texture"])
    stage(page, "LinearSVC").click()
    press(page, "Model")
    expect(page.locator(".about")).to_contain_text(re.compile("dual.*False"))
    expect(page.locator(".learned").first).to_contain_text("mean radius")


def test_a_column_lights_its_path_and_names_its_sources(exported, cancer):
    X = cancer.X_train.iloc[:, :3]
    branches = make_column_transformer(
        (PCA(1), ["mean radius", "mean perimeter"]), (StandardScaler(), ["mean texture"])
    )
    model = make_pipeline(branches, GaussianNB()).fit(X, cancer.y_train)
    page = exported(pg.show(model, X, cancer.y_train))
    page.locator(".data thead .tint button").last.click()
    weight = branches.transformers_[0][1].components_[0, 1]
    expect(page.locator(".lineage")).to_contain_text(f"{weight:.4g} × mean perimeter")
    expect(page.locator(".lineage")).not_to_contain_text("mean texture")
    expect(page.locator(".card.lit", has_text="PCA")).to_have_count(1)
    expect(page.locator(".card.unlit", has_text="StandardScaler")).to_have_count(1)


def test_a_raw_column_says_which_stage_dropped_it(exported, cancer):
    model = make_pipeline(SelectKBest(k=2), GaussianNB()).fit(cancer.X_train, cancer.y_train)
    page = exported(pg.show(model, *cancer.all))
    stage(page, "Input").click()
    press(page, "mean texture")
    expect(page.locator(".lineage")).to_contain_text("is dropped by SelectKBest")


def test_a_failing_stage_is_shown_with_its_error_and_its_input(exported, cancer):
    def picky(X):
        if len(X) != len(cancer.X_train):
            raise RuntimeError("only <training> rows")
        return X

    model = make_pipeline(StandardScaler(), FunctionTransformer(picky), GaussianNB())
    page = exported(pg.show(model.fit(cancer.X_train, cancer.y_train), *cancer.all))
    expect(page.locator(".note.error")).to_contain_text("only <training> rows")
    expect(page.locator(".canvas button.error")).to_have_count(1)
    assert len(cells(page)) == 32


def test_awkward_names_appear_literally(exported):
    names = ["<img src=x onerror=alert(1)>", "</script><!--", "a\"b'c\\N", "体重 &amp; {row}"]
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4)), columns=names)
    X.index = [f"{names[number % 4]}/{number}" for number in range(40)]
    y = np.array(["<b>はい", "no&"] * 20)
    model = make_pipeline(pg.StackingEstimator(GaussianNB()), LogisticRegression()).fit(X, y)
    page = exported(pg.show(model, X, y))
    assert page.locator(".data thead button").all_inner_texts()[-4:] == names
    expect(page.locator(".card").nth(1)).to_contain_text("P(<b>はい)")
    press(page, X.index[3])
    expect(page.locator(".following")).to_contain_text(f"Following row {X.index[3]}")
    expect(page.locator(".frame img")).to_have_count(0)


def test_the_first_screen_fits_and_branches_stand_side_by_side(exported, view, cancer):
    union = make_union(PCA(2), pg.StackingEstimator(GaussianNB()))
    model = make_pipeline(union, GaussianNB()).fit(cancer.X_train, cancer.y_train)
    for shown in (view, pg.show(model, *cancer.all)):
        page = exported(shown)
        press(page, "Train")
        third_row = page.locator(".data tbody tr").nth(2).bounding_box()
        assert third_row["y"] + third_row["height"] < 650
        assert page.evaluate("document.documentElement.scrollWidth") <= 950
    upper, lower = (stage(page, name).first.bounding_box() for name in ("PCA", "Stacking"))
    assert abs(upper["y"] - lower["y"]) > 60
    assert upper["x"] < lower["x"] + lower["width"] and lower["x"] < upper["x"] + upper["width"]


def test_a_very_branchy_graph_leaves_the_whole_within_650_pixels(exported, cancer):
    union = make_union(*(StandardScaler() for _ in range(12)))
    model = make_pipeline(union, GaussianNB()).fit(cancer.X_train, cancer.y_train)
    page = exported(pg.show(model, *cancer.all))
    expect(page.locator(".notes .note")).to_be_visible()
    expect(stage(page, "Input")).to_be_in_viewport(ratio=1)
    for name in ("Columns", "Model", "Data", "Train"):
        press(page, name)
        assert page.locator(".frame").bounding_box()["height"] <= 650


def test_a_long_pipeline_scrolls_to_the_step_and_stays_legible(exported, cancer):
    model = make_pipeline(*(StandardScaler() for _ in range(14)), GaussianNB())
    page = exported(pg.show(model.fit(cancer.X_train, cancer.y_train), *cancer.all))
    press(page, "Predict")
    expect(stage(page, "StandardScaler").first).to_be_in_viewport(ratio=1)
    for _ in range(14):
        page.keyboard.press("ArrowRight")
    expect(stage(page, "GaussianNB")).to_be_in_viewport(ratio=1)
    assert stage(page, "GaussianNB").bounding_box()["width"] > 90
    press(page, "Whole graph")
    expect(stage(page, "Input")).to_be_in_viewport(ratio=1)


def test_a_picture_remains_without_scripts(new_page, view, tmp_path):
    view.to_html(tmp_path / "page.html")
    page = new_page(java_script_enabled=False)
    page.goto((tmp_path / "page.html").as_uri())
    assert page.get_by_role("img", name="LinearSVC").bounding_box()["width"] > 800
