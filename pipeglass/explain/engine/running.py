"""Runs rows through a plan, one node at a time and only as far as is asked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from ...checks import count_rows
from ..model import INPUT, Feature, Stage
from . import matrices
from .data import Dataset
from .estimators import call, explain_error
from .matrices import Matrix
from .plan import Node, Plan, Source
from .replaying import Replays, Table

# The number of rows that a node reads and hands on; None where it is not known.
Rows = tuple[int | None, int | None]


class StageError(RuntimeError):
    """Values were asked for at or after a stage that raised."""


class Engine(NamedTuple):
    """What all the runs of a trace share."""

    plan: Plan
    stages: Mapping[str, Stage]
    replays: Replays


def _id(node: Stage | str) -> str:
    return node if isinstance(node, str) else node.id


class Run:
    """The values of every node for some rows, computed when first asked for.

    Every method takes a node as a `Stage` or as its id.

    Attributes
    ----------
    sampled : bool
        Whether these are only some of the phase's rows.
    total_rows : int
        How many rows the phase has.
    """

    def __init__(
        self,
        engine: Engine,
        data: Dataset | None,
        rows: np.ndarray | None = None,
        training: bool = False,
    ) -> None:
        self.sampled = data is not None and rows is not None and len(rows) < data.n_rows
        self.total_rows = data.n_rows if data else 0
        self._engine, self._nodes, self._training = engine, engine.plan.nodes, training
        self._tables: dict[str, Table] = {}
        self._failures: dict[str, tuple[Node, Exception]] = {}
        self._doubt = data.doubt if data and training else None
        if data:
            index = data.index if rows is None else data.index[rows]
            self._tables[INPUT] = Table(
                data.values(rows), index, data.target(rows), rows, self._doubt
            )

    def has(self, node: Stage | str) -> bool:
        """Whether the node has values: there is data, and nothing up to it raised."""
        if self.total_rows:
            self._compute(_id(node))
        return _id(node) in self._tables

    def error(self, node: Stage | str) -> str | None:
        """What this very node raised on these rows, if anything."""
        if self.has(node) or not self.total_rows:
            return None
        culprit, error = self._failures[_id(node)]
        return explain_error(error) if culprit.id == _id(node) else None

    def fit_error(self, node: Stage | str) -> str | None:
        """What fitting a copy of the node's estimator on these rows raises, if anything."""
        planned = self._nodes[_id(node)]
        feed = planned.sources[0].node
        if not self.has(feed) or (planned.uses_y and self.target(feed) is None):
            return None
        try:
            copy = clone(planned.inner, safe=False)
            call(copy.fit, self._read(planned.sources[0]), self.target(feed))
        except Exception as error:
            return explain_error(error)
        return None

    def values(self, node: Stage | str) -> Matrix:
        """The node's output as the stage made it: a frame, an array or a sparse matrix."""
        return self._table(node).values

    def input(self, node: Stage | str) -> Matrix:
        """The matrix that the node reads; for a join, its first branch."""
        source = self._nodes[_id(node)].sources[0]
        return source.cut(self.values(source.node))

    def frame(self, node: Stage | str, columns: Sequence[int] | None = None) -> pd.DataFrame:
        """The output columns at these positions, dense and named, indexed by row label."""
        table, features = self._table(node), self._engine.stages[_id(node)].outputs
        chosen = features if columns is None else [features[column] for column in columns]
        return name_frame(matrices.to_frame(table.values, columns), chosen, table.index)

    def index(self, node: Stage | str) -> pd.Index:
        """The labels of the node's rows."""
        return self._table(node).index

    def target(self, node: Stage | str) -> np.ndarray | None:
        """y for the node's rows, if it is known."""
        return self._table(node).y

    def caveat(self, node: Stage | str) -> str | None:
        """Why these values are a replay, or are not what training saw."""
        return self._table(node).caveat if self.has(node) else None

    def moves_rows(self, node: Stage | str) -> bool:
        """Whether the node hands on other rows than it was given, or in another order."""
        given = self._nodes[_id(node)].rows_from
        return self.has(node) and not self.index(node).equals(self.index(given))

    def row_counts(self) -> dict[str, Rows]:
        """How many of all the phase's rows each node reads and hands on."""
        counts: dict[str, Rows] = {INPUT: (None, None if self._doubt else self.total_rows or None)}
        for node in list(self._nodes.values())[1:]:
            before, after = counts[node.sources[0].node][1], counts[node.rows_from][1]
            if self._training and node.on_fold:
                before = after = None
            elif self._training and node.kind == "sampler":
                replay = self.has(node.id) and self._engine.replays.tables.get(node.id)
                after = len(replay.index) if replay else None
            elif node.describe is None and self.moves_rows(node.id):
                after = None if self.sampled else len(self.index(node.id))
            counts[node.id] = before, after
        return counts

    def awaits_replay(self, node: Stage | str) -> bool:
        """Whether asking for all of training would put the node's values right."""
        table = self._table(node)
        return table.stale and table.y is not None and not self._engine.replays.asked

    def compute_alone(self, node: str) -> None:
        """Compute one node and keep no others on the way, to spare memory."""
        self._compute(node, frugal=True)

    def _table(self, node: Stage | str) -> Table:
        if self.has(node):
            return self._tables[_id(node)]
        if not self.total_rows:
            raise ValueError("There are no values without data: pass X to trace() or show().")
        culprit, error = self._failures[_id(node)]
        raise StageError(f"{culprit.label} raised {explain_error(error)}") from error

    def _compute(self, target: str, frugal: bool = False) -> None:
        if target in self._tables or target in self._failures:
            return
        if target not in self._nodes:
            raise KeyError(f"There is no node with the id {target!r}.")
        pending = self._waiting_for(target)
        last_reader = {feed: node.id for node in pending for feed in node.feeds}
        for node in pending:
            self._attempt(node)
            for feed in node.feeds if frugal else ():
                if last_reader[feed] == node.id:
                    self._tables.pop(feed, None)

    def _waiting_for(self, target: str) -> list[Node]:
        """The node and those before it that have not been run, in run order."""
        found: dict[str, Node] = {}
        stack = [target]
        while stack:
            key = stack.pop()
            if not (key in found or key in self._tables or key in self._failures):
                found[key] = self._nodes[key]
                stack += found[key].feeds
        return sorted(found.values(), key=lambda node: node.place)

    def _attempt(self, node: Node) -> None:
        for source in node.sources:
            if source.node in self._failures:
                self._failures[node.id] = self._failures[source.node]
                return
        try:
            table = self._train(node) if self._training and node.refit else self._apply(node)
            self._check_width(node, table.values)
            self._tables[node.id] = table
        except Exception as error:
            self._failures[node.id] = node, error

    def _check_width(self, node: Node, values: Matrix) -> None:
        stage = self._engine.stages.get(node.id)
        if stage and len(stage.outputs) != (width := matrices.width(values)):
            raise ValueError(
                f"{node.label} changes width between batches: {width:,} columns for these rows "
                f"and {len(stage.outputs):,} for others, so they cannot be named."
            )

    def _read(self, source: Source) -> Matrix:
        return self._tables[source.node].read(source)

    def _train(self, node: Node) -> Table:
        feed = self._tables[node.rows_from]
        return self._engine.replays.handed_on(node, feed, self.total_rows, self._apply)

    def _apply(self, node: Node) -> Table:
        own = self._tables[node.rows_from]
        feeds = [self._tables[s.node] for s in node.sources] if node.kind == "join" else [own]
        values = call(node.apply, *map(self._read, node.sources))
        # A stale branch makes the whole table stale; failing that, a replayed one marks it.
        marked = max(feeds, key=lambda feed: (feed.stale, feed.caveat is not None))
        if self._training and node.on_fold and not marked.caveat:
            marked = replace(marked, caveat="This copy was trained on only some of these rows.")
        places = _new_order(own.values, values)
        if places is None and count_rows(values) == len(marked.index):
            return replace(marked, values=values, origins=None)
        index = pd.RangeIndex(count_rows(values)) if places is None else own.index[places]
        return Table(values, index, None, None, marked.caveat)


def _new_order(given: Matrix, made: Matrix) -> np.ndarray | None:
    """Where each row of a frame was before, if its labels show that a stage filtered or sorted."""
    if not (matrices.is_pandas(given) and matrices.is_pandas(made) and given.index.is_unique):
        return None
    was_reset = made.index.equals(pd.RangeIndex(len(made)))
    if was_reset or made.index.equals(given.index) or made.index.nlevels != given.index.nlevels:
        return None
    places = given.index.get_indexer(made.index)
    return places if (places >= 0).all() else None


def name_frame(frame: pd.DataFrame, features: Sequence[Feature], index: pd.Index) -> pd.DataFrame:
    frame.columns, frame.index = pd.Index([feature.name for feature in features]), index
    return frame
