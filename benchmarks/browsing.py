"""Widgets under Voilà in Chromium, and the time from using a control to seeing its result."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Locator, Page, sync_playwright

sys.path.append(str(Path(__file__).parent.parent / "tests" / "browser"))
from conftest import PATIENCE_MS, QUIET, serving, write_notebook

LIMIT_MS = 50
_HELPERS = """
  const nextFrame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const visible = (selector) =>
    [...frame.querySelectorAll(selector)].filter((element) => element.checkVisibility());
  async function timed(use) {
    const start = performance.now();
    use();
    const kernel = visible(".waiting").length > 0;
    do await nextFrame(); while (visible(".waiting").length);
    return { ms: performance.now() - start, kernel };
  }
"""


@contextmanager
def chromium() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1000, "height": 800})
        page.set_default_timeout(PATIENCE_MS)
        page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
        yield page


@contextmanager
def live_views(page: Page, *cells: str) -> Iterator[Locator]:
    """The widgets that these cells show, in order, with their kernel running."""
    with tempfile.TemporaryDirectory() as name:
        path = write_notebook(Path(name) / "benchmark.ipynb", *cells)
        options = ["--no-browser", "--port={port}", "--Voila.ip=127.0.0.1"]
        with serving(path.parent, "voila", path, *options) as address:
            page.goto(address)
            # The saved copy, which has no kernel, shows until the widget does.
            yield page.locator(".jp-OutputArea-child:first-child .frame:visible")


def drive(frame: Locator, script: str, argument: Any = None) -> Any:
    """Run a function's body, which may use `frame`, `argument`, `visible` and `timed`."""
    return frame.evaluate(f"async (frame, argument) => {{{_HELPERS}{script}}}", argument)
