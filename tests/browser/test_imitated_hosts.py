"""VS Code and Colab cannot run here, so these pages do to a widget what those hosts do."""

import html
import json

import pytest
from playwright.sync_api import expect

import pipeglass as pg
from pipeglass.widgets.offline import saved_copy

# One document holds all outputs. The theme is a set of variables, widgets lie on white, and each
# key that reaches the window goes to the editor's shortcuts.
VS_CODE = """
<html style="--vscode-editor-foreground: #d4d4d4"><body style="background: #1e1e1e">
<style>.cell-output-ipywidget-background { background: white !important; color: black; }</style>
<script>shortcuts = []; addEventListener("keydown", (event) => shortcuts.push(event.key));</script>
<div class="cell-output-ipywidget-background"><div id="widget" class="%s"></div></div>
"""
# A cell's outputs share a sandboxed frame, whose theme is an attribute that sets variables.
COLAB = """
<html theme="dark"><style>
html { --colab-primary-text-color: #212121; }
html[theme=dark] { --colab-primary-text-color: #d5d5d5; }
</style><body><div id="widget"></div>
"""
# Both load the widget's script as anywidget does.
MANAGER = """<script type="module">
const state = %s;
const model = { get: (name) => state[name], set() {}, save_changes() {}, on() {}, send() {} };
const url = URL.createObjectURL(new Blob([state._esm], { type: "text/javascript" }));
(await import(url)).default.render({ model, el: document.querySelector("#widget") });
</script>"""


@pytest.fixture(scope="module")
def view(reference, cancer):
    return pg.show(reference, *cancer.all)


def second_output(view):
    return saved_copy(view.page, view._packed, view._saved_copy)["text/html"]


def both_outputs(view):
    return MANAGER % json.dumps(view.get_state()).replace("<", r"\u003c") + second_output(view)


def in_vs_code(new_page, outputs, box=""):
    page = new_page()
    page.set_content(VS_CODE % box + outputs)
    return page


def test_vs_code_gets_its_theme_with_no_white_rim(new_page, view):
    page = in_vs_code(new_page, both_outputs(view))
    frame = page.locator("#widget .frame")
    expect(frame).to_have_css("color-scheme", "dark")
    expect(page.locator(".frame:visible")).to_have_count(1)
    rim = page.locator(".cell-output-ipywidget-background")
    expect(rim).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    page.evaluate("document.documentElement.style = '--vscode-editor-foreground: #3b3b3b'")
    expect(frame).to_have_css("color-scheme", "light")


def test_vs_code_keeps_the_white_that_other_widgets_in_a_box_need(new_page, view):
    page = in_vs_code(new_page, both_outputs(view), box="widget-container")
    expect(page.locator("#widget .frame")).to_be_visible()
    rim = page.locator(".cell-output-ipywidget-background")
    expect(rim).to_have_css("background-color", "rgb(255, 255, 255)")


@pytest.mark.parametrize("outputs", [both_outputs, second_output])
def test_vs_code_hears_commands_but_not_typing(new_page, view, outputs):
    page = in_vs_code(new_page, outputs(view))
    frame = page.locator("#widget .frame" if outputs is both_outputs else ".frame")
    frame.get_by_label("Find a column").click()
    page.keyboard.type("mean aread")
    page.keyboard.press("Backspace")
    expect(frame.locator(".chips li:visible")).to_have_text(["mean area"])
    for key in ("ArrowUp", "Control+v", "Escape"):
        page.keyboard.press(key)
    assert page.evaluate("shortcuts") == ["Control", "v", "Escape"]


def test_colab_gets_its_theme_and_one_view_in_its_sandbox(new_page, view):
    page = new_page()
    cell = html.escape(COLAB + both_outputs(view))
    page.set_content(
        f'<iframe sandbox="allow-scripts" width=900 height=620 srcdoc="{cell}"></iframe>'
    )
    outputs = page.frame_locator("iframe")
    frame = outputs.locator("#widget .frame")
    expect(frame).to_have_css("color-scheme", "dark")
    expect(outputs.locator(".frame:visible")).to_have_count(1)
    frame.get_by_role("button", name="Train", exact=True).click()
    page.keyboard.press("ArrowRight")
    expect(frame.locator(".sentence p:visible")).to_contain_text("2 of 5")
    outputs.locator("html").evaluate("root => root.setAttribute('theme', 'light')")
    expect(frame).to_have_css("color-scheme", "light")
