"""Findings about the columns that a stage makes. Each is told once, where it arises."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from ..engine import matrices
from ..model import MODELS, Feature, Stage
from ..words import counted
from .evidence import FEWEST_ROWS, Evidence, Finding, Made, Rows, listing

# Drift is a mean that moves by this many deviations, and by so many standard errors that
# thousands of columns give no chance hit.
_SHIFT, _SURE = 1.0, 6.0


def non_finite(evidence: Evidence) -> Iterator[Finding]:
    """Infinite inputs, and stages that turn complete rows into NaN or infinity."""
    for node in evidence.trace.nodes:
        if node.kind == "join" or node.role == "encoder":  # An encoder's NaN marks a new category.
            continue
        for rows in evidence.phases:
            broken, features = _broken(rows, node)
            if broken:
                what = (
                    "The input has infinite values"
                    if node.kind == "input"
                    else f"{node.label} turns finite values into NaN or infinity"
                )
                where = f"in {broken:,} of {rows.described(node)}: {listing(features)}"
                yield Finding("non_finite", node, f"{what} {where}.")
                break


def _broken(rows: Rows, node: Stage) -> tuple[int, list[Feature]]:
    """How many rows the node broke, and in which columns."""
    is_bad = np.isinf if node.kind == "input" else lambda values: ~np.isfinite(values)
    features: Sequence[Feature] = node.outputs
    if made := rows.made(node):
        features, (at, columns) = made.features, np.nonzero(is_bad(made.values))
    elif rows.run.has(node) and sparse.issparse(table := rows.run.values(node)):
        cells = table.tocoo()
        at, columns = cells.row[is_bad(cells.data)], cells.col[is_bad(cells.data)]
    else:
        return 0, []
    if len(at) and node.kind != "input":
        gaps = _has_gaps(rows.run.input(node))
        is_new = ~gaps[at] if len(gaps) == len(rows.run.index(node)) else at < 0
        at, columns = at[is_new], columns[is_new]
    return len(np.unique(at)), [features[column] for column in np.unique(columns)]


def _has_gaps(table: matrices.Matrix) -> np.ndarray:
    if sparse.issparse(table):
        return ~np.isfinite(table @ np.ones(table.shape[1]))
    frame = matrices.to_frame(table)
    return pd.isna(frame).to_numpy().any(axis=1) | frame.isin([np.inf, -np.inf]).to_numpy().any(1)


def constants(evidence: Evidence) -> Iterator[Finding]:
    """Stages that make constant columns out of varying ones, and constant inputs that are used."""
    flat: set[int] = set()
    for first in evidence.phases[:1]:
        for node in evidence.trace.nodes:
            # Each fold's model has a constant of its own, so training values would seem to vary.
            by_fold = node.out_of_fold and evidence.trace.task == "regression"
            rows = evidence.predicted if by_fold else first
            made = rows.made(node)
            if made is None or len(made.values) < FEWEST_ROWS:
                continue
            is_flat = made.values.min(axis=0) == made.values.max(axis=0)
            places = np.flatnonzero(is_flat).tolist()
            fresh = [p for p in places if not flat.issuperset(made.features[p].parents)]
            flat.update(made.features[place].id for place in places)
            told = _worth_telling(evidence, node, made, places if node.kind == "input" else fresh)
            if told:
                yield Finding("constant", node, _constant_sentence(rows, node, told))


def _worth_telling(evidence: Evidence, node: Stage, made: Made, places: list[int]) -> list[Feature]:
    features = [made.features[place] for place in places]
    if node.kind in MODELS:
        return features if features and features[0].short == "prediction" else []
    if node.kind != "input" and len(features) == len(made.features):
        return features
    # A blank pixel, or the indicator of something rare, is all zeros in healthy data.
    filled = [made.features[place] for place in places if made.values[0, place] != 0]
    if node.kind == "input":
        return [feature for feature in filled if feature.id in evidence.kept]
    is_lossy = len(features if node.changed else filled) >= len(made.features) / 4
    return features if is_lossy else []


def _constant_sentence(rows: Rows, node: Stage, features: list[Feature]) -> str:
    where = f"on all {rows.described(node)}"
    if node.kind in MODELS:
        return f"{node.label} gives the same prediction {where}."
    if node.kind == "input":
        return f"{listing(features)} {'is' if len(features) == 1 else 'are'} constant {where}."
    count = counted(len(features), "column")
    return f"{node.label} makes {count} constant {where}: {listing(features)}."


def duplicates(evidence: Evidence) -> Iterator[Finding]:
    """Nodes after which the table holds more repeated columns than before."""
    rows = next(iter(evidence.phases), None)
    keys: dict[int, Hashable] = {}
    repeats: dict[str, int] = {}
    for node in evidence.trace.nodes:
        if node.kind == "join":  # It gives the second copy of a column an id of its own.
            renamed = (f for f in node.outputs if f.stage == node.id and f.weights == (1.0,))
            keys |= {f.id: keys.get(f.parents[0], f.parents[0]) for f in renamed}
        elif rows and node.kind not in MODELS and (made := rows.made(node)):
            keys |= _fingerprints(made)
        firsts: dict[Hashable, Feature] = {}
        pairs = [
            (feature, first)
            for feature in (node.outputs if keys else ())
            if (first := firsts.setdefault(keys.get(feature.id, feature.id), feature))
            is not feature
        ]
        repeats[node.id] = len(pairs)
        if len(pairs) > sum(repeats[source] for source in node.upstream):
            yield Finding("duplicate", node, _duplicate_sentence(rows, node, pairs))


def _fingerprints(made: Made) -> dict[int, Hashable]:
    """A key that equal columns share. Those of two values are left out: they coincide easily."""
    values = made.values
    if len(values) < FEWEST_ROWS:
        return {}
    if not np.isfinite(values.sum()):
        values = np.nan_to_num(values, posinf=0, neginf=0)
    between = ((values > values.min(axis=0)) & (values < values.max(axis=0))).sum(axis=0)
    rich = np.flatnonzero(between >= FEWEST_ROWS / 2)
    return {made.features[place].id: (hash(values[:, place].tobytes()),) for place in rich}


def _duplicate_sentence(
    rows: Rows | None, node: Stage, pairs: list[tuple[Feature, Feature]]
) -> str:
    second, first = pairs[0]
    table = {"input": "in the input", "join": "where the branches meet"}
    verb = "repeats another" if len(pairs) == 1 else "repeat others"
    where = f" on all {rows.described(node)}" if rows and rows.run.has(node) else ""
    return (
        f"{len(pairs):,} of the {len(node.outputs):,} columns "
        f"{table.get(node.kind, f'after {node.label}')} {verb}: "
        f"{listing([second])} equals {listing([first])}{where}."
    )


def drifts(evidence: Evidence) -> Iterator[Finding]:
    """The first nodes whose columns are very different on the test rows."""
    if evidence.train is None or evidence.test is None:
        return
    explained = set(evidence.resampled)  # A sampler is meant to change the training rows.
    for node in evidence.trace.nodes:
        if node.id in explained or not explained.isdisjoint(node.upstream):
            explained.add(node.id)
            continue
        old, new = evidence.train.made(node), evidence.test.made(node)
        if not (old and new) or old.positions != new.positions:
            continue
        places = _drifting(old.values, new.values)
        if node.kind == "input":  # An id or a date that the pipeline drops does no harm.
            places = [p for p in places if old.features[p].id in evidence.kept]
        if places:
            explained.add(node.id)
            before, after = (_middle(made.values[:, places[0]]) for made in (old, new))
            others = f" {len(places) - 1:,} more shift too." if len(places) > 1 else ""
            yield Finding(
                "drift",
                node,
                f"{listing([old.features[places[0]]])} is mostly {before} on "
                f"{evidence.train.described(node)}, but {after} on "
                f"{evidence.test.described(node)}.{others}",
            )


def _drifting(old: np.ndarray, new: np.ndarray) -> list[int]:
    """The columns whose mean moved far or whose values left the old range, the worst first."""
    if min(len(old), len(new)) < FEWEST_ROWS:
        return []
    (n_old, mean_old, var_old), (n_new, mean_new, var_new) = _moments(old), _moments(new)
    gap = np.abs(mean_new - mean_old)
    gap[np.isclose(mean_new, mean_old) | (np.minimum(n_old, n_new) < FEWEST_ROWS)] = 0
    shift = np.nan_to_num(gap / np.sqrt((var_old + var_new) / 2))
    moved = (shift >= _SHIFT) & (gap >= _SURE * np.sqrt(var_old / n_old + var_new / n_new))
    low, high = np.fmin.reduce(old), np.fmax.reduce(old)
    margin = (high - low) / 4 + 1e-8
    escaped = ((new < low - margin) | (new > high + margin)).mean(axis=0) >= 0.5
    return sorted(np.flatnonzero(moved | escaped).tolist(), key=lambda place: -shift[place])


def _moments(values: np.ndarray) -> tuple[np.ndarray | int, np.ndarray, np.ndarray]:
    if not np.isnan(means := values.mean(axis=0)).any():
        return len(values), means, values.var(axis=0)
    return (~np.isnan(values)).sum(axis=0), np.nanmean(values, axis=0), np.nanvar(values, axis=0)


def _middle(values: np.ndarray) -> str:
    low, high = (f"{value:.4g}" for value in np.nanpercentile(values, [10, 90]))
    return low if low == high else f"{low} to {high}"
