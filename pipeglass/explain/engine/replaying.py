"""What a node handed on in training, where that is not what it gives when it is run again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from . import matrices
from .estimators import call, explain_error
from .matrices import Matrix
from .plan import Node, Source


@dataclass(frozen=True)
class Table:
    """A node's output.

    `positions` places its rows among all the rows at that node; None means all, in order.
    `origins` places a sampler's rows among those it was given, with -1 for synthetic ones.
    `stale` marks training values that wait for a replay.
    """

    values: Matrix
    index: pd.Index
    y: np.ndarray | None
    positions: np.ndarray | None
    caveat: str | None = None
    stale: bool = False
    origins: np.ndarray | None = None

    def read(self, source: Source) -> Matrix:
        """A copy of the source's columns, because some stages overwrite their input."""
        return matrices.duplicate(source.cut(self.values))


class Replays:
    """The replays that all the runs of a trace share.

    Attributes
    ----------
    tables : dict
        Whole training tables by node; None where a replay found no difference.
    asked : bool
        Whether the user has asked for all of training, whatever refits that takes.
    """

    def __init__(self) -> None:
        self.tables: dict[str, Table | None] = {}
        self.asked = False

    def handed_on(
        self, node: Node, feed: Table, total_rows: int, run_again: Callable[[Node], Table]
    ) -> Table:
        """What a cross-fitting stage or a sampler made of the rows of `feed` in training."""
        refit = node.refit
        assert refit is not None
        if refit.recall:
            values = call(refit.recall, feed.read(refit.source), feed.positions)
            if values is not None:
                return _adopt(node, feed, values, feed.caveat)
        if node.id not in self.tables and (remedy := self._try_replay(node, feed)):
            if refit.meanwhile:
                values = call(refit.meanwhile, feed.read(refit.source), feed.positions)
                table = _adopt(node, feed, values, None)
            else:
                table = run_again(node)
            return replace(table, caveat=f"{_doubt(node, refit.certain)} {remedy}", stale=True)
        whole = self.tables[node.id]
        return _rows_of(whole, feed.positions, total_rows) if whole else run_again(node)

    def _try_replay(self, node: Node, feed: Table) -> str | None:
        """Replay the node and keep the result, or else say what stands in the way."""
        refit = node.refit
        assert refit is not None
        if feed.y is None:
            return "Pass y to replay it."
        # A known transformer or sampler refits quickly on few rows. A model may not.
        is_quick = refit.certain and node.kind not in ("stacker", "member")
        if feed.positions is not None or feed.stale or not (is_quick or self.asked):
            return 'trace.table(phase="train") replays it on all rows.'
        try:
            values = call(refit.replay, feed.read(refit.source), feed.y.copy())
        except Exception as error:
            return f"A replay raised {explain_error(error)}"
        caveat = f"A replay on a refitted copy of {node.label}; training may have differed."
        self.tables[node.id] = None if values is None else _adopt(node, feed, values, caveat)
        return None


def _doubt(node: Node, certain: bool) -> str:
    if not certain:
        return f"Perhaps not what training saw: {node.label} has its own fit_transform."
    did = "changed the rows" if node.kind == "sampler" else "handed on other values"
    return f"Not what training saw: {node.label} {did} then."


def _adopt(node: Node, feed: Table, result: Any, caveat: str | None) -> Table:
    if node.kind != "sampler":
        return replace(feed, values=result, caveat=caveat, origins=None)
    values, y, origins = result
    index = feed.index[origins]
    if (synthetic := origins < 0).any():
        labels = index.to_flat_index().to_numpy(dtype=object, copy=True)
        labels[synthetic] = [f"{node.label} {n + 1}" for n in range(synthetic.sum())]
        index = pd.Index(labels, dtype=object, tupleize_cols=False)
    return Table(values, index, np.asarray(y), None, caveat, origins=origins)


def _rows_of(whole: Table, positions: np.ndarray | None, total_rows: int) -> Table:
    """The part of a replayed table that comes from the rows at these positions."""
    if positions is None:
        return whole
    if whole.origins is not None:
        # Synthetic rows come from no row in particular, so they are thinned in proportion.
        synthetic = np.flatnonzero(whole.origins < 0)
        share = len(synthetic) * len(positions) // total_rows if len(positions) > 1 else 0
        spread = np.linspace(0, len(synthetic) - 1, min(share, len(synthetic))).astype(int)
        kept = np.flatnonzero(np.isin(whole.origins, positions))
        positions = np.concatenate([kept, synthetic[spread]])
    y = None if whole.y is None else whole.y[positions]
    values = matrices.take_rows(whole.values, positions)
    return Table(values, whole.index[positions], y, positions, whole.caveat)
