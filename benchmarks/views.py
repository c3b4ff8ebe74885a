"""The first view beside skrub's DataOps report, then its cost at sizes that hurt.

Usage: python benchmarks/views.py [peer] [sizes] [clicks]; by default, all three.
skrub's report needs pydot, and Graphviz's `dot` on PATH.
"""

import gc
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

import pipeglass as pg


def cpu_time():
    """Of this process and of the programs that it ran, such as `dot`."""
    return time.process_time() + os.times().children_user + os.times().children_system


def seconds(work, repeats=1):
    """The median CPU time of some work."""
    times = []
    for _ in range(repeats):
        start = cpu_time()
        work()
        times.append(cpu_time() - start)
    return statistics.median(times)


def table(*rows):
    head, *body = ("| " + " | ".join(map(str, row)) + " |" for row in rows)
    print("", head, "|---" * len(rows[0]) + "|", *body, sep="\n", flush=True)


def data(rows, columns, classes=2):
    X, y = make_classification(
        rows, columns, n_informative=8, n_classes=classes, n_clusters_per_class=1, random_state=1
    )
    return pd.DataFrame(X).add_prefix("x"), pd.Series(y, name="y")


def three_stages():
    return make_pipeline(StandardScaler(), PCA(10), LogisticRegression())


def branches():
    return make_pipeline(make_union(StandardScaler(), PCA(10)), LogisticRegression())


def measure(tool, rows, *options):
    """In a process of its own: seconds to import, for the first view and for later ones; bytes.

    Either tool starts with scikit-learn and pandas loaded, and pays for all else that it imports.
    """
    if "kernel" in options:
        import ipykernel.kernelapp  # noqa: F401  What a kernel has loaded before its first cell.
    X, y = data(int(rows), 30)
    folder = Path(tempfile.mkdtemp())
    model = (branches() if "branches" in options else three_stages()).fit(X, y)
    fitting = seconds(lambda: three_stages().fit(X, y), 3)

    def ours():
        from pipeglass import show

        return lambda: show(model, X, y).to_html(folder / "view.html")

    def theirs():
        import skrub

        def report():
            scaler, pca, final = three_stages()
            with skrub.config_context(eager_data_ops=False):
                plan = skrub.X().skb.apply(scaler, no_wrap=True).skb.apply(pca, no_wrap=True)
                plan = plan.skb.apply(final, y=skrub.y())
            plan.skb.full_report({"X": X, "y": y}, open=False, output_dir=folder, overwrite=True)

        return report

    load, spared = (ours, 0) if tool == "pipeglass" else (theirs, fitting)
    gc.collect()  # Or a collection that the imports above have made due is charged to the tool.
    importing, view = seconds(load), load()
    first, later = seconds(view) - spared, seconds(view, 3) - spared
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    print(importing, first, importing + first, later, size / 1e6)
    shutil.rmtree(folder)


def python(*arguments, **environment):
    """The numbers in the last line that a new interpreter prints."""
    command = [sys.executable, *map(str, arguments)]
    printed = subprocess.check_output(command, text=True, env=os.environ | environment)
    return [float(word) for word in printed.splitlines()[-1].split()]


def peer():
    names = ["Import (s)", "First view (s)", "Import and first view (s)", "Later (s)", "Size (MB)"]
    rows = [("Rows × 30", "In a", "Tool", *names)]
    with tempfile.TemporaryDirectory() as empty:  # Compiled templates are kept in this folder.
        measured = partial(python, __file__, "measure", TMPDIR=empty)
        uncompiled = measured("pipeglass", 569)[1]
        branching = measured("pipeglass", 569, "branches")[1]
        for size, host in product((569, 100_000), ("script", "kernel")):
            ours, theirs = (measured(tool, size, host) for tool in ("pipeglass", "skrub"))
            results = {"pipeglass": ours, "skrub": theirs, "ratio": np.divide(ours, theirs)}
            for name, figures in results.items():
                rows.append((f"{size:,}", host, name, *(f"{figure:.3f}" for figure in figures)))
    table(*rows)
    timed = (
        "import sklearn, pandas, time; t = time.time(); import pipeglass; print(time.time() - t)"
    )
    print(f"\n`import pipeglass` alone: {python('-c', timed)[0]:.4f} s")
    print(f"A machine's very first view, which compiles the templates: {uncompiled:.3f} s")
    print(f"A first view with branches, which loads Graphviz: {branching:.3f} s")


def hard_cases():
    def stacked():
        return make_pipeline(StandardScaler(), pg.StackingEstimator(GaussianNB()), GaussianNB())

    yield "10,000 rows", stacked(), *data(10_000, 30)
    yield "1,000,000 rows", stacked(), *data(1_000_000, 30)
    yield "5,000 dense columns", stacked(), *data(2_000, 5_000)
    words = sparse.random(5_000, 100_000, 5e-4, "csr", random_state=np.random.default_rng(0))
    counter = make_pipeline(MaxAbsScaler(), MultinomialNB())
    yield "100,000 sparse columns", counter, words, np.arange(5_000) % 2
    yield "60 classes", stacked(), *data(6_000, 30, 60)
    long = make_pipeline(*(StandardScaler() for _ in range(99)), GaussianNB())
    yield "100 stages", long, *data(2_000, 30)


def sizes():
    rows = [("Case", "`show` + `to_html` (s)", "Peak memory (MB)", "File (kB)")]
    for name, model, X, y in hard_cases():
        model.fit(X, y)

        def view(model=model, X=X, y=y):
            return pg.show(model, X, y).to_html().encode()

        size, took = len(view()), seconds(view)
        tracemalloc.start()
        view()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        rows.append((name, f"{took:.2f}", f"{peak / 1e6:.0f}", f"{size / 1e3:.0f}"))
    table(*rows)


# A click's script, style and layout; the browser paints that at its next frame.
CLICKS = """frame => Array.from({ length: 16 }, (_, at) => {
    const start = performance.now();
    frame.querySelector(at % 4 ? "[data-go=next]" : "[data-set^='mode=train']").click();
    frame.getBoundingClientRect();
    return performance.now() - start;
})"""


def clicks():
    from playwright.sync_api import sync_playwright

    rows = [("Case", "Median click (ms)", "Slowest (ms)")]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, model, X, y in hard_cases():
            page = browser.new_page()
            page.set_content(pg.show(model.fit(X, y), X, y).to_html())
            times = page.locator(".frame").evaluate(CLICKS)
            rows.append((name, f"{statistics.median(times):.0f}", f"{max(times):.0f}"))
    table(*rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (peer, sizes, clicks)}
    if sys.argv[1:2] == ["measure"]:
        measure(*sys.argv[2:])
    else:
        for name in sys.argv[1:] or parts:
            parts[name]()
