"""Reading columns out of a run, each only once however many stages pass it on."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from ...explain.model import INPUT, Feature, Phase, Stage
from ...explain.tracing import Run, Trace

Place = tuple[str, int]
_NARROW = 50


class Places:
    """Finds the node, and the position in its output, from which to read a column."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._positions: dict[str, dict[int, int]] = {}
        self._samplers: dict[Phase, dict[str, str | None]] = {}

    def sampler(self, phase: Phase, node: Stage) -> str | None:
        """The last stage that changed the rows on their way out of this node, if any did."""
        if phase not in self._samplers:
            run, last = self._trace.sample(phase), self._samplers.setdefault(phase, {})
            for each in self._trace.nodes:
                moves = (each.kind == "sampler" and phase == "train") or run.moves_rows(each)
                last[each.id] = each.id if moves else last.get(each.rows_from)
        return self._samplers[phase][node.id]

    def of(self, phase: Phase, node: Stage, feature: Feature) -> Place:
        """Where to read a column for the rows that this node hands on."""
        sampler = self.sampler(phase, node)
        if sampler is not None and feature.id in self._positions_in(sampler):
            return sampler, self._positions_in(sampler)[feature.id]
        maker = feature.stage or INPUT
        return maker, self._positions_in(maker)[feature.id]

    def _positions_in(self, node_id: str) -> dict[int, int]:
        if node_id not in self._positions:
            outputs = self._trace.node(node_id).outputs
            self._positions[node_id] = {feature.id: at for at, feature in enumerate(outputs)}
        return self._positions[node_id]


class Reader:
    """The columns of one run, fetched together and kept."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._columns: dict[Place, np.ndarray] = {}

    def read(self, places: Iterable[Place]) -> list[np.ndarray]:
        """The values at those places."""
        places = list(places)
        wanted = defaultdict(list)
        for node_id, position in dict.fromkeys(places):
            if (node_id, position) not in self._columns:
                wanted[node_id].append(position)
        for node_id, positions in wanted.items():
            columns = self._fetch(node_id, positions)
            self._columns.update(zip(((node_id, at) for at in positions), columns, strict=True))
        return [self._columns[place] for place in places]

    def _fetch(self, node_id: str, positions: list[int]) -> list[np.ndarray]:
        # Cutting a frame costs more than all else that a column needs, so the usual cases skip it.
        values = self.run.values(node_id)
        if type(values) is pd.DataFrame and values.shape[1] <= _NARROW:
            columns = columns_of(values)
            return [columns[position] for position in positions]
        if type(values) is np.ndarray and values.ndim == 2 and values.dtype.kind == "f":
            return list(values.T[positions])
        return columns_of(self.run.frame(node_id, positions))


def columns_of(frame: pd.DataFrame) -> list[np.ndarray]:
    """Each column in its own type."""
    if len(set(frame.dtypes.tolist())) == 1:
        return list(frame.to_numpy().T)
    return [column.to_numpy() for _, column in frame.items()]


def is_probability(feature: Feature) -> bool:
    """Whether the column is a model's probability, as the model gave it."""
    is_answer = feature.origin is not None and feature.stage == feature.origin
    return is_answer and feature.short.startswith("P(") and feature.name != feature.short
