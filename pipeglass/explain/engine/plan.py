"""A model's graph before any data has run through it: what each node reads and does."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ..model import INPUT, Kind
from .answers import Predictor
from .columns import Columns
from .estimators import attribute
from .matrices import Matrix, take_columns


class Source(NamedTuple):
    """The output of a node, or the columns of it at some positions.

    A single position stands for that column as a flat series, which text vectorisers need.
    """

    node: str
    columns: tuple[int, ...] | int | None = None

    @property
    def positions(self) -> tuple[int, ...] | None:
        return (self.columns,) if isinstance(self.columns, int) else self.columns

    def pick(self, columns: tuple[int, ...] | int) -> "Source":
        """The source of some of these columns."""
        own = self.positions
        if own is None:
            return Source(self.node, columns)
        if isinstance(columns, int):
            return Source(self.node, own[columns])
        return Source(self.node, tuple(own[column] for column in columns))

    def cut(self, matrix: Matrix) -> Matrix:
        return matrix if self.columns is None else take_columns(matrix, self.columns)


class Refit(NamedTuple):
    """How to get the training values of a node that handed on other values than it does now.

    Attributes
    ----------
    source : Source
        The table that the functions take.
    replay : callable
        ``replay(X, y)`` fits clones on all rows and returns what they hand on. A sampler's
        returns the new X, the new y, and each new row's old position (-1 if synthetic).
    recall : callable, optional
        ``recall(X, rows)`` returns the true values that the stage kept for the training rows at
        these positions (None for all), or None if it kept none for them.
    out_of_fold : bool
        Whether the difference comes from cross-fitting.
    certain : bool
        False if there may be no difference. `replay` then returns None when it finds none.
    meanwhile : callable, optional
        ``meanwhile(X, rows)`` stands in until the replay, if the node's input has other rows.
    """

    source: Source
    replay: Callable[[Matrix, Any], Any]
    recall: Callable[[Matrix, Any], Any] | None = None
    out_of_fold: bool = True
    certain: bool = True
    meanwhile: Callable[[Matrix, Any], Any] | None = None


@dataclass
class Node:
    """The recipe for one `Stage`, whose docstring explains the fields that they share.

    `apply` takes a matrix per source and returns the output. `describe` records the output
    columns; without it they are guessed. `fitted` is None when the estimator gives no sign.
    `on_fold` marks a copy that was fitted on part of the training rows.
    `widens_by`, if set, is how many columns it always adds, which reveals its input's width.
    `unsteady` marks a stage whose width depends on the rows that it is given.
    `place` is its position in run order.
    """

    label: str
    kind: Kind
    role: str
    sources: tuple[Source, ...] = ()
    apply: Callable[..., Matrix] = lambda X: X
    describe: Callable[[Columns], None] | None = None
    estimator: Any = None
    inner: Any = None
    path: tuple[str, ...] = ()
    uses_y: bool = False
    learns: bool = False
    fitted: bool | None = None
    refit: Refit | None = None
    on_fold: bool = False
    notes: tuple[str, ...] = ()
    widens_by: int = 0
    unsteady: bool = False
    id: str = ""
    place: int = 0

    @property
    def feeds(self) -> list[str]:
        """The ids of the nodes that must run before it."""
        sources = (*self.sources, self.refit.source) if self.refit else self.sources
        return [source.node for source in sources]

    @property
    def rows_from(self) -> str:
        """The node whose rows it answers for. A chain inside it may have learned from others."""
        if self.refit:
            return self.refit.source.node
        return self.sources[-1 if self.kind == "stacker" else 0].node if self.sources else self.id


class Expected(NamedTuple):
    """What a fitted estimator recorded about its input.

    `required` is set when it picks columns by name, and so tolerates any order and any extras.
    With `lends_names`, an array is given these names, since the estimator was fitted on a frame.
    """

    width: int
    names: list[str] | None
    required: list[str] | None = None
    lends_names: bool = True


@dataclass
class Plan:
    """The nodes of a model in run order, and what opening its wrappers revealed."""

    pipeline: Any
    scoring: Any = None
    task: str | None = None
    classes: tuple[Any, ...] = ()
    encode: Callable[[Any], Any] | None = None
    per_row: dict[str, Any] = field(default_factory=dict)
    predictor: Predictor | None = None
    nodes: dict[str, Node] = field(default_factory=dict)
    expected: dict[str, Expected] = field(default_factory=dict)
    end: str = INPUT
    _seen: Counter[str] = field(default_factory=Counter)

    @cached_property
    def fitted(self) -> bool:
        """Whether no node of the finished plan shows that it is unfitted."""
        return all(node.fitted is not False for node in self.nodes.values())

    def append(self, node: Node) -> Source:
        """Add a node, under an id and a label that no other has."""
        slug = re.sub(r"\W+", "-", node.label.lower()).strip("-") or "stage"
        self._seen[slug] += 1
        number = self._seen[slug]
        node.id = slug if number == 1 else f"{slug}--{number}"
        node.label += "" if number == 1 else f" #{number}"
        node.place = len(self.nodes)
        self.nodes[node.id] = node
        return Source(node.id)

    def expect(self, source: Source, estimator: Any, required: list[str] | None = None) -> None:
        """Record the width and the names that an estimator was fitted on."""
        # LightGBM rewrites the names that it is given, and invents names for arrays.
        rewrites = type(estimator).__module__.startswith("lightgbm.")
        names = None if rewrites else attribute(estimator, "feature_names_in_")
        width = attribute(estimator, "n_features_in_") if names is None else len(names)
        if width is None:
            return
        expected = Expected(int(width), None if names is None else [*map(str, names)], required)
        self.require(source, expected)

    def require(self, source: Source, expected: Expected) -> None:
        """Record what a table was in training, and what follows from that for earlier ones."""
        while source.columns is None:
            self.expected.setdefault(source.node, expected)
            node = self.nodes[source.node]
            feeds = [feed for feed in node.sources if self.nodes[feed.node].kind != "drop"]
            if len(feeds) != 1:
                break
            if node.kind == "join" or node.widens_by:
                expected = Expected(expected.width - node.widens_by, None)
            elif node.kind not in ("pass", "sampler"):
                break
            source = feeds[0]
