"""Each public call at a usual size and at ten times that, beside the job that it cannot avoid.

    python benchmarks/calls.py [rows] [columns] [stages] [classes] [text]

One size grows at a time; by default, each in turn. A call scales well if it grows no faster than
its job. Times are CPU times on one thread. A call on a trace leaves out making the trace, except
for the tables: making it runs every row of a small table, and only a sample of a large one.
"""

import ast
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
from sklearn.datasets import make_blobs
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler
from threadpoolctl import threadpool_limits

import pipeglass as pg

USUAL = {"rows": 1_000, "columns": 20, "stages": 3, "classes": 3, "text": 4}
SCALERS = (StandardScaler, MinMaxScaler, MaxAbsScaler)
# Quick work is run again until this many seconds have gone into it.
PATIENCE = 0.15

Work = Callable[[], Any]


class Timing(NamedTuple):
    call: str
    seconds: float
    job: str
    job_seconds: float


def seconds(work: Callable[..., Any], fresh: Work = tuple) -> float:
    """The least CPU time of ``work(*fresh())``, where `fresh` is not timed."""
    times, began = [], time.process_time()
    while not times or time.process_time() - began < PATIENCE:
        arguments, start = fresh(), time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def problem(rows: int, columns: int, stages: int, classes: int) -> tuple[Pipeline, Any, Any]:
    """Scalers, a stacker and a final model, fitted on clouds of points that overlap."""
    X, y = make_blobs(rows, columns, centers=classes, center_box=(-0.6, 0.6), random_state=8)
    X = pd.DataFrame(X).add_prefix("x")
    scalers = [SCALERS[number % len(SCALERS)]() for number in range(stages - 2)]
    stacker = pg.StackingEstimator(LinearDiscriminantAnalysis(solver="lsqr"), cv=3)
    return make_pipeline(*scalers, stacker, RidgeClassifier()).fit(X, y), X, y


def follow_every_column(trace: Any) -> None:
    for column in trace.final.inputs:
        trace.sources(column), trace.source_weights(column), trace.path(column)
    for column in trace.nodes[0].outputs:
        trace.fate(column), trace.onward(column)


def model_calls(**size: int) -> Iterator[Timing]:
    model, X, y = problem(**size)
    other = RidgeClassifier().fit(X, y)
    predicting = seconds(lambda: model.predict(X))
    validating = seconds(lambda: cross_val_score(model, X, y))
    width, depth = size["columns"], size["stages"]
    predict, per_column = ("predict", predicting), ("predict × columns", predicting * width)
    per_stage = "cross-validate × stages", validating * depth

    trace = partial(pg.trace, model, X, y)
    yield Timing("trace", seconds(trace), *predict)
    yield Timing("trace and table", seconds(lambda: trace().table()), *predict)
    yield Timing(
        "trace and training table", seconds(lambda: trace().table(None, "train")), *predict
    )
    for name, ask, job in [
        ("trace.steps", lambda trace: trace.steps("train"), predict),
        ("lineage of every column", follow_every_column, per_column),
        ("trace.findings", lambda trace: trace.findings, predict),
        ("trace.importances", lambda trace: trace.importances(progress=False), per_column),
        ("trace.why", lambda trace: trace.why(0, progress=False), predict),
        ("trace.why, by input", lambda trace: trace.why(0, "input", progress=False), per_column),
    ]:
        yield Timing(name, seconds(ask, lambda: [trace()]), *job)
    yield Timing("compare", seconds(lambda: pg.compare(model, other, X, y)), *predict)
    for refit in (pg.ablate, pg.simplify):
        taken = seconds(partial(refit, model, X, y, progress=False))
        yield Timing(refit.__name__, taken, *per_stage)


def text_calls(text: int) -> Iterator[Timing]:
    """`text` is the number of stages in it. Python's own parser does the job."""
    nested = f"GaussianNB({'StandardScaler(' * text}input_matrix{')' * text})"
    printed = f"make_pipeline({'PCA(n_components=3, whiten=True), ' * text}GaussianNB())"
    for name, source in {"parse, TPOT’s form": nested, "parse, Python": printed}.items():
        ours, theirs = (seconds(partial(read, source)) for read in (pg.parse, ast.parse))
        yield Timing(name, ours, "ast.parse", theirs)


def measure(grown: str, factor: int) -> list[Timing]:
    size = USUAL | {grown: USUAL[grown] * factor}
    text = size.pop("text")
    return list(text_calls(text) if grown == "text" else model_calls(**size))


def main() -> None:
    warnings.simplefilter("ignore")
    list(model_calls(rows=60, columns=2, stages=2, classes=2))  # Imports are not to be timed.
    print("| What grows | Call | 1× (ms) | 10× (ms) | Growth | Its job | The job’s growth |")
    print("|---|---|--:|--:|--:|---|--:|")
    for grown in sys.argv[1:] or USUAL:
        for small, large in zip(measure(grown, 1), measure(grown, 10), strict=True):
            print(
                f"| {grown}, from {USUAL[grown]:,} | {small.call} | {small.seconds * 1e3:,.2f} "
                f"| {large.seconds * 1e3:,.2f} | {large.seconds / small.seconds:.1f}× "
                f"| {small.job} | {large.job_seconds / small.job_seconds:.1f}× |",
                flush=True,
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
