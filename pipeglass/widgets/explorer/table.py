"""The Data tab: a page of a stage's rows and columns."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from ...explain.model import Feature, Phase, Stage
from ..formats import aligned, number, one_line, probability
from ..markup import escaped, macros, notice, slot
from ..page import Key
from .histogram import histogram
from .look import Look
from .rows import Rows
from .values import Place, is_probability


class Group(NamedTuple):
    """A heading over neighbouring columns that have the same history."""

    text: str
    tone: str
    span: int


class Tables:
    """Renders tables as a frame of row labels plus one fragment for each column."""

    def __init__(self, look: Look, rows: Rows) -> None:
        self._look, self._rows, self._trace = look, rows, look.trace
        self._macros = macros("explorer/table.html")
        self._first_columns: dict[tuple[object, ...], str] = {}

    def first_pages(self, phase: Phase, node: Stage, side: str) -> tuple[list[Key], list[Feature]]:
        """The fragments that this table needs when it opens, and the columns in it."""
        keys: list[Key] = [("table", phase, node.id, side, "0", "0")]
        features = self._features(phase, node, side)[: self._look.columns]
        places = self._places(phase, node, side, features)
        self._rows.sample(phase).read(places)
        return keys + [_column_key(phase, place, 0) for place in places], features

    def table(self, phase: Phase, node_id: str, side: str, start: str, skip: str) -> Markup:
        """The rows from `start` and the columns from `skip` of what a node reads or hands on."""
        node = self._trace.node(node_id)
        everything = self._features(phase, node, side)
        if not everything:
            return notice(self._why_empty(phase, node))
        shown = self._look.page_of(len(everything), int(skip))
        features = everything[shown.start : shown.stop]
        places = self._places(phase, node, side, features)
        page = self._rows.page(phase, int(start), places[-1][0])
        page.reader.read(places)
        sample = self._rows.sample(phase).run
        source = node.id if side == "out" else node.upstream[0]
        return self._macros.table(
            columns=" ".join(slot(*_column_key(phase, place, start)) for place in places),
            groups=self._groups(node, features),
            page=page,
            caveat=sample.caveat(source),
            awaits_replay=sample.has(source) and sample.awaits_replay(source),
            sampled=len(self._rows.sample(phase).read(places[:1])[0]) if sample.sampled else 0,
            shown=shown,
            width=len(everything),
            earlier=self._look.earlier_page(shown.start),
            code=self._code(phase, node, side),
        )

    def column(self, phase: Phase, node_id: str, position: str, start: str) -> str:
        """A column as lines: its tint, its heading, then its cells."""
        place = (node_id, int(position))
        feature = self._trace.node(node_id).outputs[place[1]]
        page = self._rows.page(phase, int(start), node_id)
        sample = self._rows.sample(phase).read([place])[0]
        values = page.reader.read([place])[0][page.rows]
        if start != "0" or sample.dtype.kind != "f":
            return self._column(feature, sample, values)
        # Without test rows, most columns hold the same values in both phases.
        content = (place, sample.dtype, len(sample), hash(sample.tobytes()))
        if content not in self._first_columns:
            self._first_columns[content] = self._column(feature, sample, values)
        return self._first_columns[content]

    def _column(self, feature: Feature, sample: np.ndarray, values: np.ndarray) -> str:
        bars, summary = histogram(sample)
        tint = f"tint {self._look.tone(feature.origin)}" if feature.origin else ""
        heading = self._macros.heading(
            feature,
            one_line(feature.short if feature.origin else feature.name, 40),
            one_line(f"{feature.name}: {summary}", 200),
            tint,
            self._look.tone(feature.origin or feature.stage),
            bars,
        )
        return "\n".join([tint, heading.strip(), *escaped(_cells(feature, values))])

    def _features(self, phase: Phase, node: Stage, side: str) -> list[Feature]:
        if phase not in self._look.phases:
            return []
        run = self._rows.sample(phase).run
        inputs = node.inputs if all(map(run.has, node.upstream)) else ()
        outputs = node.outputs if run.has(node) else ()
        if _shows_input(node, side):
            features = inputs
        elif node.kind == "model" and not run.moves_rows(node):
            features = outputs + inputs
        else:
            features = outputs
        return self._look.newest_first(features, node)

    def _places(self, phase: Phase, node: Stage, side: str, features: list[Feature]) -> list[Place]:
        holder = self._trace.node(node.upstream[0]) if _shows_input(node, side) else node
        return [self._rows.places.of(phase, holder, feature) for feature in features]

    def _why_empty(self, phase: Phase, node: Stage) -> str:
        if phase not in self._look.phases:
            return "No data was given. To see values, pass it: pg.show(model, X, y)."
        run = self._rows.sample(phase).run
        if run.has(node):
            return "No columns leave this stage."
        return run.caveat(node) or "No values reach this stage: an earlier one failed."

    def _groups(self, node: Stage, features: list[Feature]) -> list[Group]:
        groups = []
        for (origin, maker), run in groupby(features, lambda f: (f.origin, f.stage)):
            text = self._look.label(origin) if origin else "original columns"
            if maker != origin and maker is not None:
                at_join = self._trace.node(maker).kind == "join"
                deed = "renamed or weighted at" if at_join else "changed by"
                text += f", {deed} {self._look.label(maker)}"
            elif origin == node.id:
                text = f"{'answer of' if node.kind == 'model' else '+ added by'} {text}"
            tone = f"tint {self._look.tone(origin)}" if origin else self._look.tone(maker)
            groups.append(Group(text, tone, len(list(run))))
        return groups

    def _code(self, phase: Phase, node: Stage, side: str) -> str:
        """The line of Python that gives this table, where one does."""
        if node.kind == "model":
            return f"view.trace.table(phase={phase!r})"
        if _shows_input(node, side):
            return ""
        return f"view.trace.table({node.id!r}, phase={phase!r})"


def _shows_input(node: Stage, side: str) -> bool:
    return side == "in" or bool(node.error) or node.kind == "drop"


def _column_key(phase: Phase, place: Place, start: int | str) -> Key:
    return ("column", phase, place[0], str(place[1]), str(start))


def _cells(feature: Feature, values: np.ndarray) -> list[str]:
    if is_probability(feature):
        return [probability(value) for value in values.tolist()]
    cells = aligned(values)
    if feature.labels is None:
        return cells
    # The next stage receives the code, so that is shown first.
    names = {str(code): number(label) for code, label in enumerate(feature.labels)}
    return [cell if names.get(cell, cell) == cell else f"{cell} ({names[cell]})" for cell in cells]
