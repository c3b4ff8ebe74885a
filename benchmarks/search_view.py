"""What the search view costs: its share of a running search, and its speed at two sizes.

The history of 10,000 trials is that of a real search of 1,000, ten times over with jittered scores.
Clicks are timed under Voilà in Chromium, up to the frame that shows their result, while the kernel
is kept busy. Usage: python benchmarks/search_view.py; it needs the test dependencies.
"""

import pickle
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from browsing import LIMIT_MS, chromium, drive, live_views
from playwright.sync_api import Locator
from sklearn.datasets import load_breast_cancer, load_iris

import pipeglass as pg

# The cheapest trials there are, which is the hardest case for the view.
CHEAP = {
    "sklearn.naive_bayes.GaussianNB": {"var_smoothing": [10 ** (-n / 20) for n in range(200)]},
    "sklearn.tree.DecisionTreeClassifier": {
        "max_depth": range(1, 12),
        "min_samples_leaf": range(1, 30),
        "min_samples_split": range(2, 30),
    },
    "sklearn.preprocessing.StandardScaler": {},
    "sklearn.preprocessing.Binarizer": {"threshold": [n / 10 for n in range(40)]},
}

SHOW = "import pickle, pipeglass\npipeglass.show_search(pickle.load(open({path!r}, 'rb')))"
# Like a running cell, its handler takes a core and leaves the browser's questions unanswered.
BUSY = """
import os, ipywidgets

def spin(_):
    while not os.path.exists({path!r}):
        pass

button = ipywidgets.Button(description="Keep busy")
button.on_click(spin)
button
"""
CLICK_AROUND = """
  const times = [];
  async function click(control, element) {
    const use = () => element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    const stuck = new Promise((done) => setTimeout(done, 1000, { ms: 1000, kernel: true }));
    times.push({ control, ...(await Promise.race([timed(use), stuck])) });
  }
  async function clickSome(control, selector, most = 25) {
    const found = visible(selector), stride = Math.ceil(found.length / most);
    for (let n = 0; n < found.length; n += stride) {
      await click(control, found[n].isConnected ? found[n] : visible(selector)[n]);
    }
  }
  await clickSome("A dot", ".plot [data-set]", 50);
  for (const tab of [1, 3, 0, 2]) {
    await click("A tab", visible(".tabs button")[tab]);
    await clickSome("A row", "tr[data-set]", 15);
  }
  for (let n = 0; n < 3; n++) await clickSome("A page", ".foot button:last-child");
  await clickSome("A sort", "th button");
  visible("th.score button")[0].click();
  await clickSome("A filter", ".filters button");
  return times;
"""


def seconds(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def watched_fit(name: str, search: Any, X: Any, y: Any) -> None:
    """Fit with a view attached, and print the time that the view took as a share of the rest."""
    view, spent = pg.show_search(search), []
    refresh, current_page = view.refresh, view._current_page

    def timed_page() -> Any:
        started = time.perf_counter()
        page = current_page()
        spent.append(time.perf_counter() - started)
        return page

    def timed_refresh(page: Any, **options: Any) -> None:
        spent[-1] += seconds(lambda: refresh(page, **options))

    view._current_page, view.refresh = timed_page, timed_refresh
    total = seconds(lambda: search.fit(X, y))
    view.close()
    share = sum(spent) / (total - sum(spent))
    print(f"| {name} | {len(search.history_):,} | {total:.1f} s | {len(spent)} | {share:.1%} |")


def lengthened(search: Any, times: int) -> Any:
    """A copy whose history repeats itself, with scores no higher than the first time."""
    copy, rng = pickle.loads(pickle.dumps(search)), np.random.default_rng(0)
    history, span = copy.history_, search.history_[-1].elapsed
    for lap in range(1, times):
        for trial in search.history_:
            score, elapsed = trial.score - rng.exponential(0.01), trial.elapsed + lap * span
            history.append(replace(trial, number=len(history), score=score, elapsed=elapsed))
    return copy


def in_python(search: Any) -> dict[str, str]:
    view = pg.show_search(search)
    steps = {
        "show_search": lambda: pg.show_search(search),
        "to_html": view.to_html,
        "Another sort, in the kernel": lambda: view.page.render(("list", "pruned", "size-up", "0")),
    }
    found = {name: f"{seconds(work) * 1000:.1f} ms" for name, work in steps.items()}
    return found | {"The exported file": f"{len(view.to_html().encode()) / 1000:.0f} kB"}


def in_chromium(searches: list[Any], folder: Path) -> list[dict[str, str]]:
    paths, done = [folder / f"{n}.pickle" for n in range(len(searches))], folder / "done"
    for path, search in zip(paths, searches, strict=True):
        path.write_bytes(pickle.dumps(search))
    cells = [*(SHOW.format(path=str(path)) for path in paths), BUSY.format(path=str(done))]
    with chromium() as page, live_views(page, *cells) as views:
        views.nth(len(paths) - 1).wait_for()
        page.get_by_role("button", name="Keep busy").click()
        try:
            return [click_around(view) for view in views.all()]
        finally:
            done.touch()


def click_around(view: Locator) -> dict[str, str]:
    """The wall times include the wait for a frame, and for a core. The CPU time does not."""
    tools = view.page.context.new_cdp_session(view.page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    clicks = pd.DataFrame(drive(view, CLICK_AROUND))
    spent = {
        each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]
    }
    found = {
        f"{control}: median, slowest": f"{times.median():.0f}, {times.max():.0f} ms"
        for control, times in clicks.groupby("control", sort=False)["ms"]
    }
    found["The page's CPU time for a click"] = (
        f"{1000 * spent['TaskDuration'] / len(clicks):.0f} ms"
    )
    late = {
        f"over {LIMIT_MS} ms": clicks["ms"] > LIMIT_MS,
        "that need the kernel": clicks["kernel"],
    }
    return found | {f"Clicks {name}": f"{are.sum()} of {len(are)}" for name, are in late.items()}


def main() -> None:
    shared = {"random_state": 0, "verbosity": 0}
    cancer, iris = load_breast_cancer(return_X_y=True), load_iris(return_X_y=True)
    print("| Search | Trials | Time | Updates | The view's share |\n|---|--:|--:|--:|--:|")
    watched_fit("3 seconds", pg.SearchClassifier(max_time_mins=0.05, **shared), *cancer)
    watched_fit("Quickstart", pg.SearchClassifier(5, 50, scoring="f1", **shared), *cancer)
    usual = pg.SearchClassifier(9, 100, config_dict=CHEAP, cv=3, **shared)
    watched_fit("Cheap trials", usual, *iris)

    searches = [usual, lengthened(usual, 10)]
    with tempfile.TemporaryDirectory() as folder:
        clicks = in_chromium(searches, Path(folder))
    small, large = (in_python(each) | found for each, found in zip(searches, clicks, strict=True))
    print("\n| | {:,} trials | {:,} trials |".format(*(len(each.history_) for each in searches)))
    print("|---|--:|--:|")
    for name in small:
        print(f"| {name} | {small[name]} | {large[name]} |")


if __name__ == "__main__":
    main()
