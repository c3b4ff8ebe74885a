"""Permutation importance: how far the score falls when some columns are shuffled."""

from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from .engine.matrices import Matrix
from .experiments.answering import final_model, group_columns
from .experiments.mixing import batches, compose
from .experiments.progress import Progress, counting
from .experiments.scoring import Judge, choose_scoring
from .model import INPUT
from .weights import own_weights

if TYPE_CHECKING:
    from .tracing import Trace

# Past the first limit only the columns that the model weighs most are shuffled.
MOST_GROUPS, HEAVIEST = 1_000, 100
REFUSED_GROUPS = 10_000


def importances(
    trace: "Trace", by: str, scoring: Any, n_repeats: int, progress: Progress
) -> pd.DataFrame:
    """See `Trace.importances`."""
    if by not in ("input", "stage", "column"):
        raise ValueError(f'by must be "input", "stage" or "column", not {by!r}.')
    if not isinstance(n_repeats, Integral) or n_repeats < 1:
        raise ValueError(f"n_repeats must be 1 or more, not {n_repeats!r}.")
    shuffler = _Shuffler(trace, by == "input", scoring, n_repeats)
    names, origins, groups = group_columns(trace, by)
    own = _own_weights(trace, by, groups)
    chosen = _choose(len(names), own, by)
    added = np.isin(groups, [at for at, origin in enumerate(origins) if origin])
    is_joint = by == "stage" and sum(map(bool, origins)) > 1 and not added.all()
    falls = np.full((len(names), n_repeats), np.nan)
    with counting(progress, len(chosen) + is_joint, "Shuffling") as advance:
        for group in chosen:
            falls[group] = shuffler.falls(groups == group)
            advance()
        joint = {"all_added": float(shuffler.falls(added).mean())} if is_joint else {}
        advance(int(is_joint))
    columns = {"importance": falls.mean(axis=1), "std": falls.std(axis=1), "stage": origins, **own}
    frame = pd.DataFrame(columns, index=pd.Index(names, name=by))
    frame.attrs = {
        "metric": shuffler.metric,
        "score": shuffler.score,
        "rows": shuffler.rows,
        **joint,
    }
    return frame.sort_values("importance", ascending=False, kind="stable")


class _Shuffler:
    """Scores the labelled rows with some columns shuffled. Every group gets the same shuffles."""

    def __init__(self, trace: "Trace", is_raw: bool, scoring: Any, n_repeats: int) -> None:
        final = final_model(trace, "Measuring importance")
        if trace.y is None and trace.y_test is None:
            raise ValueError("Importances need y: pass y or y_test to trace() or show().")
        is_test = trace.y_test is not None
        run = trace.sample("predict" if is_test else "train")
        raw, y = run.values(INPUT), run.target(INPUT)
        assert y is not None
        self._is_raw = is_raw
        self._table: Matrix = raw if is_raw else trace.push(raw).input(final)
        self.metric, scorer = choose_scoring(trace, scoring)
        self._judge, count = Judge(trace, scorer, raw, y), len(y)
        self.rows = f"{count:,} {'sampled ' * run.sampled}{'test' if is_test else 'training'} rows"
        generator = np.random.default_rng(0)
        self._shuffles = np.array([generator.permutation(count) for _ in range(n_repeats)])
        self.score = self._judge.score(self._table, is_raw)

    def falls(self, shuffled: np.ndarray) -> np.ndarray:
        """The fall in score for each repeat, when the columns of this mask move together."""
        count, scores = self._shuffles.shape[1], []
        own, is_filled = np.arange(count), self._filled_rows(shuffled)
        for shuffles in batches(self._shuffles, self._table, min(2 * is_filled.sum() + 1, count)):
            # A row that trades 0s for 0s stays as it is, and is answered once for all repeats.
            donors = np.where(is_filled | is_filled[shuffles], shuffles, own)
            pairs, blocks = np.unique(own * count + donors, return_inverse=True)
            table = compose(self._table, shuffled * 1, np.column_stack(np.divmod(pairs, count)))
            scores += self._judge.scores(table, self._is_raw, blocks.reshape(donors.shape))
        return self.score - np.array(scores)

    def _filled_rows(self, columns: np.ndarray) -> np.ndarray:
        """Which rows may hold anything but 0 in the columns of this mask."""
        if not sparse.issparse(self._table):
            return np.ones(self._shuffles.shape[1], dtype=bool)
        return abs(self._table) @ columns.astype(float) != 0


def _own_weights(trace: "Trace", by: str, groups: np.ndarray) -> dict[str, np.ndarray]:
    """The final model's own weights, wherever they can be given under the groups' names."""
    final = trace.final
    assert final is not None
    weights = own_weights(final.inner, len(final.inputs))
    if weights is None:
        return {}
    name, values = weights
    if by == "stage":  # Shares of importance add up; coefficients do not.
        return {} if name == "coefficient" else {name: np.bincount(groups, values[0])}
    if by == "input":
        places = {f.name: at for at, f in enumerate(final.inputs) if f.origin is None}
        found = np.array([places.get(f.name, -1) for f in trace.nodes[0].outputs])
        if (found < 0).all():
            return {}
        values = np.where(found < 0, np.nan, values[:, found])
    if len(values) == 1:
        return {name: values[0]}
    labels = trace.classes if len(trace.classes) == len(values) else range(1, len(values) + 1)
    return {f"{name} ({label})": row for label, row in zip(labels, values, strict=True)}


def _choose(count: int, own: dict[str, np.ndarray], by: str) -> np.ndarray:
    if count > MOST_GROUPS and own:
        heaviness = np.nan_to_num(np.abs(list(own.values()))).max(axis=0)
        return np.argsort(-heaviness, kind="stable")[:HEAVIEST]
    if count > REFUSED_GROUPS:
        raise ValueError(
            f"Shuffling {count:,} columns one by one would take too long (by={by!r}; the limit "
            f'is {REFUSED_GROUPS:,}). Use by="stage".'
        )
    return np.arange(count)
