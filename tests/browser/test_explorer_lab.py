"""The live widget, in JupyterLab."""

import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import BernoulliNB

REFERENCE = """
import pipeglass as pg
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, train_size=0.75, random_state=42)
stackers = [pg.StackingEstimator(m, cv=None) for m in (LinearSVC(dual=False), BernoulliNB())]
model = make_pipeline(*stackers, GaussianNB()).fit(X_train, y_train)
view = pg.show(model, X_train, y_train, X_test, y_test)
"""


def frames(page):
    return page.locator(".frame:visible")


def stage(frame, label):
    return frame.locator(".canvas").get_by_role("button", name=label)


def test_selection_syncs_both_ways_and_two_widgets_keep_apart(notebook, lab):
    page = notebook(REFERENCE + "other = pg.show(model, X, y)\ndisplay(view, other)", height=1800)
    expect(frames(page)).to_have_count(2)
    first, second = frames(page).all()
    stage(first, "LinearSVC").click()
    page.keyboard.press("ArrowLeft")
    expect(stage(first, "Input")).to_have_attribute("aria-pressed", "true")
    expect(stage(second, "BernoulliNB")).to_have_attribute("aria-pressed", "true")
    ask = "print(view.selected, other.trace.node(other.selected).label)"
    assert any(lab.python(page, ask) == "input BernoulliNB" for _ in range(50))

    lab.python(page, "view.selected = view.trace.final.id")
    expect(stage(first, "GaussianNB")).to_have_attribute("aria-pressed", "true")


def test_the_kernel_supplies_other_rows_and_typing_is_not_a_shortcut(notebook, lab, cancer):
    page = notebook(REFERENCE, "view")
    frame = frames(page)
    frame.get_by_role("button", name="Later rows").click()
    expect(frame.locator(".data tbody th").first).to_have_text(str(cancer.X_test.index[20]))

    last = cancer.X_test.iloc[-1]
    frame.get_by_label("Follow a row").click()
    page.keyboard.type(f"{last.name}\n")
    expect(frame.locator(".values").first).to_contain_text(f"{last['mean radius']:.4g}")
    frame.get_by_label("Follow a row").fill("9999")
    page.keyboard.press("Enter")
    expect(frame.locator(".following")).to_contain_text("no row")

    frame.get_by_label("Find a column").click()
    page.keyboard.type("mean area")
    expect(frame.locator(".chips li:visible")).to_have_text(["mean area"])
    expect(page.locator(".jp-CodeCell")).to_have_count(2)


def test_it_steps_while_a_cell_runs_and_follows_the_theme(notebook, lab):
    page = notebook(REFERENCE, "view")
    frame = frames(page)
    page.evaluate(
        "void jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        ".requestExecute({ code: 'import time; time.sleep(300)' })"
    )
    frame.get_by_role("button", name="Train", exact=True).click()
    frame.get_by_role("button", name="Next", exact=True).click()
    expect(frame.locator(".sentence p:visible")).to_contain_text("2 of 5")

    expect(frame).to_have_css("background-color", "rgb(255, 255, 255)")
    lab.command(page, "apputils:change-theme", theme="JupyterLab Dark")
    expect(frame).to_have_css("color-scheme", "dark")
    lab.command(page, "apputils:change-theme", theme="JupyterLab Light")
    expect(frame).to_have_css("color-scheme", "light")


def test_a_saved_notebook_still_shows_the_graph(notebook, lab, new_page):
    search = "pg.SearchClassifier(generations=1, population_size=3).fit(X, y);"
    page = notebook(REFERENCE + search, "view")
    expect(frames(page)).to_have_count(1)
    lab.command(page, "docmanager:save")
    path = lab.folder / f"{page.notebook_name}.ipynb"
    saved = nbformat.read(path, 4)
    nbformat.validate(saved)
    assert "widgets" not in saved.metadata
    name = page.notebook_name
    page.close()
    lab.end_sessions()

    reopened = new_page(1150, 1400)
    lab.visit(reopened, name)
    stage(frames(reopened), "LinearSVC").click()
    expect(frames(reopened).locator(".sentence p:visible")).to_contain_text("30 → 31")
    lost = reopened.get_by_text("model not found")
    expect(lost.first).to_be_attached()
    expect(lost.locator("visible=true")).to_have_count(0)

    subprocess.run([sys.executable, "-m", "nbconvert", "--to", "html", path], check=True)
    converted = new_page()
    converted.goto(path.with_suffix(".html").as_uri())
    frames(converted).get_by_role("button", name="Predict", exact=True).click()
    expect(frames(converted).locator(".sentence p:visible")).to_contain_text("1 of 3")

    saved.cells[0].source += "\n# Changed by someone else, and so no longer trusted."
    nbformat.write(saved, lab.folder / "untrusted.ipynb")
    stranger = new_page(1150, 1400)
    lab.visit(stranger, "untrusted")
    picture = stranger.get_by_role("img", name="LinearSVC")
    expect(picture).to_be_visible()
    assert picture.evaluate("image => image.naturalWidth") > 800


def test_a_view_works_in_a_box_and_leaves_its_copy_when_closed(notebook, lab):
    page = notebook(
        REFERENCE + "import ipywidgets\nipywidgets.VBox([pg.show(model)])", "view", height=1400
    )
    expect(page.locator(".widget-container .frame")).to_be_visible()
    expect(page.locator(".live-pipeglass")).to_have_count(2)
    lab.python(page, "view.close()")
    expect(page.locator(".live-pipeglass")).to_have_count(1)
    expect(frames(page)).to_have_count(2)


def test_the_extension_draws_a_pipeline_at_the_end_of_a_cell(notebook):
    page = notebook(REFERENCE + "%load_ext pipeglass", "model")
    expect(frames(page).locator(".card").nth(2)).to_contain_text("34 cols")


def test_a_replay_of_training_runs_from_a_button(notebook, cancer):
    ensemble = """
from sklearn.ensemble import StackingClassifier
model = StackingClassifier([("bayes", BernoulliNB())]).fit(X_train, y_train)
pg.show(model, X_train, y_train)
"""
    frame = frames(notebook(REFERENCE, ensemble))
    frame.get_by_role("button", name="Replay it now").click()
    expect(frame.locator(".inspector")).to_contain_text("A replay on a refitted copy")
    unseen = cross_val_predict(BernoulliNB(), *cancer.all[:2], method="predict_proba")
    shown = frame.locator(".data td.tint").all_inner_texts()
    assert [float(text.lstrip("<>")) for text in shown] == pytest.approx(unseen[:20, 1], abs=1e-3)
