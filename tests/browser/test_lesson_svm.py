"""The SVM lesson, played through in JupyterLab and in its handout."""

from playwright.sync_api import expect

import pipeglass as pg

CELL = "import pipeglass as pg\npg.lessons.svm()"
BUSY = "import os, time\nwhile not os.path.exists('svm-played'):\n    time.sleep(0.1)"


def press(frame, *names):
    for name in names:
        frame.get_by_role("button", name=name, exact=True).click()


def play(frame):
    sums = frame.locator(".sums")
    expect(sums).to_contain_text("1.50 + 1 × 4.90")
    press(frame, "It narrows")
    expect(sums).to_contain_text("+ 100 ×")
    frame.get_by_role("slider", name="Price λ").press("ArrowLeft")
    expect(sums).to_contain_text("+ 30 ×")
    press(frame, "Next question", "Not at all")
    expect(sums).to_contain_text("without the 22 faded fruit: the line is the same")

    press(frame, "Next: Outlier", "Least squares")
    expect(frame.get_by_role("row", name="Least squares 46°")).to_be_visible()
    expect(frame.get_by_role("row", name="SVM, λ = 1 0°")).to_be_visible()

    press(frame, "Next: Lift", "No")
    expect(frame.locator(".score")).to_contain_text("20 of 60 wrong")
    press(frame, "Next question", "Together")
    expect(frame.locator(".score")).to_have_text("0 of 60 wrong.")
    scene = frame.get_by_role("img", name="three dimensions")
    before = scene.inner_html()
    frame.get_by_role("slider", name="Turn the view").press("ArrowLeft")
    expect(scene).not_to_have_js_property("innerHTML", before)
    expect(scene).to_be_visible()

    press(frame, "Next: Kernels", "(x′z)²")
    expect(frame.locator(".scores").first).to_contain_text("19 of 60")
    frame.get_by_label("Polynomial kernel").select_option("(x′z + 1)²")
    expect(frame.locator(".scores dd").first).to_have_text("0 of 60")
    press(frame, "Next question", "On new apples")
    expect(frame.locator(".scores").last).to_contain_text("139 of 600")


def test_in_jupyterlab_where_only_changing_the_fruit_waits_for_a_running_cell(notebook, lab):
    page = notebook(CELL)
    page.evaluate(
        "(code) => void jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        ".requestExecute({ code })",
        BUSY,
    )
    frame = page.locator(".frame:visible")
    play(frame)
    (lab.folder / "svm-played").touch()
    press(frame, "1 Margin", "All fruit")
    fruit, ground = frame.locator(".slack tbody tr"), frame.locator(".picker")
    ground.click(position={"x": 20, "y": 250})  # A pear, deep among the apples.
    expect(fruit.first).to_contain_text("▲ no. 31")
    ground.click(position={"x": 20, "y": 250}, force=True)
    expect(fruit).to_have_count(30)

    press(frame, "● Apple")
    frame.get_by_label("x₁ of a new fruit").fill("3.5")
    press(frame, "Add")
    expect(fruit.first).to_contain_text("● no. 32")
    frame.get_by_role("button", name="Remove no. 32").press("Enter")
    expect(fruit).to_have_count(30)
    press(frame, "Undo")
    expect(fruit).to_have_count(31)
    press(frame, "Reset the fruit")
    expect(fruit).to_have_count(30)


def test_the_handout_in_a_narrow_window(exported):
    frame = exported(pg.lessons.svm(), width=600).locator(".frame")
    expect(frame.get_by_text("Adding and removing fruit needs a running notebook")).to_be_visible()
    expect(frame.locator(".picker")).to_be_hidden()
    play(frame)
    assert frame.evaluate("frame => frame.scrollWidth <= frame.clientWidth")
