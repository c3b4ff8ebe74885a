"""A finding, and the rows that the checks draw their evidence from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from scipy import sparse

from ..engine import matrices
from ..engine.columns import shorten
from ..engine.matrices import Matrix
from ..engine.running import Run
from ..model import Feature, Stage

if TYPE_CHECKING:
    from ..tracing import Trace

# Fewer rows than this can agree, or be constant, by chance.
FEWEST_ROWS = 20


@dataclass(frozen=True)
class Finding:
    """Something that is worth knowing about a stage.

    Attributes
    ----------
    kind : {"copy", "constant", "duplicate", "unused", "leakage", "non_finite", "drift"}
    stage : Stage
        Where it arises.
    text : str
        A sentence that gives the evidence.
    """

    kind: Literal["copy", "constant", "duplicate", "unused", "leakage", "non_finite", "drift"]
    stage: Stage
    text: str

    def __repr__(self) -> str:
        return f"<{self.kind}: {self.text}>"


class Made(NamedTuple):
    """The columns that a node made: their places in its output, and their values as floats."""

    features: list[Feature]
    positions: list[int]
    values: np.ndarray


class Rows:
    """The sample of one phase."""

    def __init__(self, run: Run, name: str) -> None:
        self.run, self._name = run, name
        self._made: dict[str, Made | None] = {}

    def described(self, node: Stage) -> str:
        """For example "426 training rows" or "2,000 sampled test rows"."""
        return f"{len(self.run.index(node)):,} {'sampled ' * self.run.sampled}{self._name} rows"

    def made(self, node: Stage) -> Made | None:
        """The node's own numeric columns; None if it has none, or if they are sparse."""
        if node.id not in self._made:
            self._made[node.id] = self._read(node) if self.run.has(node) else None
        return self._made[node.id]

    def _read(self, node: Stage) -> Made | None:
        table = self.run.values(node)
        if sparse.issparse(table) or matrices.width(table) != len(node.outputs):
            return None
        positions = own_positions(node)
        numeric, values = numbers(table, None if len(positions) == len(node.outputs) else positions)
        positions = [positions[place] for place in numeric]
        return Made([node.outputs[p] for p in positions], positions, values) if positions else None


class Evidence:
    """A trace with its samples. `train` and `test` are None where there are no such rows."""

    def __init__(self, trace: "Trace") -> None:
        self.trace = trace
        self.train = None if trace.X is None else Rows(trace.sample("train"), "training")
        self.predicted = Rows(
            trace.sample("predict"), "training" if trace.X_test is None else "test"
        )
        self.test = None if trace.X_test is None else self.predicted
        self.phases = [rows for rows in (self.train, self.test) if rows]

    @cached_property
    def last(self) -> tuple[Feature, ...]:
        """The columns that the final model reads, or else those that come out."""
        return self.trace.final.inputs if self.trace.final else self.trace.nodes[-1].outputs

    @cached_property
    def kept(self) -> set[int]:
        """The ids of the columns that have a part in the last table."""
        return self.behind(self.last)

    def behind(self, features: Iterable[Feature]) -> set[int]:
        """The ids of these columns, and of all that they are computed from."""
        ids = {feature.id for feature in features}
        for node in reversed(self.trace.nodes):
            made = (f for f in node.outputs if f.stage == node.id and f.id in ids)
            # Many columns share one tuple of parents.
            ids.update(*{id(feature.parents): feature.parents for feature in made}.values())
        return ids

    @cached_property
    def resampled(self) -> set[str]:
        """The ids of the samplers and of all that follows them."""
        found: set[str] = set()
        for node in self.trace.nodes:
            if node.kind == "sampler" or not found.isdisjoint(node.upstream):
                found.add(node.id)
        return found


def own_positions(node: Stage) -> list[int]:
    """The places of the columns that the node added or changed; for the input, of them all."""
    maker = None if node.kind == "input" else node.id
    return [place for place, feature in enumerate(node.outputs) if feature.stage == maker]


def numbers(table: Matrix, columns: list[int] | None = None) -> tuple[Sequence[int], np.ndarray]:
    """Which of these columns of a dense table hold numbers, and those as floats."""
    if isinstance(table, np.ndarray) and table.ndim == 2 and table.dtype.kind in "biuf":
        values = table if columns is None else table[:, columns]
        return range(values.shape[1]), values.astype(float, copy=False)
    frame = matrices.to_frame(table, columns)
    numeric = [place for place, dtype in enumerate(frame.dtypes) if dtype.kind in "biuf"]
    return numeric, frame.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan)


def listing(features: Sequence[Feature], most: int = 2) -> str:
    """For example "“age”, “fare” and 3 more"."""
    names = [f"“{shorten(feature.name, 40)}”" for feature in features[:most]]
    if len(features) > most:
        return f"{', '.join(names)} and {len(features) - most:,} more"
    return " and ".join(names)
