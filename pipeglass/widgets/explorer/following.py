"""Following one row: its values on the cards, down to its prediction."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from markupsafe import Markup

from ...explain.model import Feature, Phase, Stage
from ..formats import number, one_line, probability
from ..graph.card import Card, Heading, Line
from ..graph.drawing import Graph
from ..markup import macros
from .cards import ANSWER
from .editing import Editor
from .look import Look
from .rows import Rows
from .values import Reader, is_probability

Column = tuple[Feature, np.ndarray]


class Follower:
    """Renders what the page shows about the followed row."""

    def __init__(self, look: Look, rows: Rows, graph: Graph) -> None:
        self._look, self._rows, self._graph, self._trace = look, rows, graph, look.trace
        self._cards = {card.id: card for card in graph.layout.cards}
        self._macros = macros("explorer/following.html")
        self._on_cards = lru_cache(maxsize=1)(self._read_cards)

    def values(self, phase: Phase, label: str) -> Markup:
        """The layer of the graph that holds the row's values."""
        try:
            page, offset = self._rows.find(phase, label)
        except KeyError:
            return Markup()
        truth = page.targets[offset] if page.targets else None
        # After an out-of-fold stage, this answer can differ from that of `predict`.
        caption = "in training" if phase == "train" else "prediction"
        layer = self._layer(phase, page.reader, page.rows.start + offset, truth, caption)
        return self._macros.editable(layer)

    def edited(self, phase: Phase, label: str, edits: str) -> Markup:
        """The layer for the row as the reader changed it. Such a row is new, so it has no y."""
        try:
            row, _ = Editor(self._look, self._rows).edited(phase, label, edits)
            reader = Reader(self._trace.push(row))
        except (KeyError, ValueError):  # The tab says what is wrong.
            return Markup()
        return self._layer("predict", reader, 0, None, "edited row")

    def _layer(
        self, phase: Phase, reader: Reader, at: int, truth: str | None, caption: str
    ) -> Markup:
        layers = []
        for card, columns in self._on_cards(phase, reader):
            texts = {feature.id: _value(feature, column[at]) for feature, column in columns}
            layers.append((2 * self._look.order[card.id], self._graph.values(card, texts)))
        answer = self._answer(phase, reader, at, truth, caption)
        cover = self._graph.cover(answer) if answer else ""
        return self._macros.values(layers, cover)

    def status(self, phase: Phase, label: str) -> Markup:
        """A line on which row is followed, or on why it cannot be."""
        try:
            page, _ = self._rows.find(phase, label)
        except KeyError as error:
            return self._macros.missing(error.args[0])
        return self._macros.found(label, page.start)

    def _read_cards(self, phase: Phase, reader: Reader) -> list[tuple[Card, list[Column]]]:
        """The cards that name columns of these rows, each with those columns."""
        found = []
        for node in self._trace.nodes:
            card = self._cards.get(node.id)
            if card is None or not self._reaches(phase, reader, node):
                continue
            ids = [line.column for line in card.lines if line.column is not None]
            features = [self._trace.features[column] for column in ids]
            columns = reader.read(self._rows.places.of(phase, node, f) for f in features)
            if columns:
                found.append((card, list(zip(features, columns, strict=True))))
        return found

    def _reaches(self, phase: Phase, reader: Reader, node: Stage) -> bool:
        return reader.run.has(node) and self._rows.places.sampler(phase, node) is None

    def _answer(
        self, phase: Phase, reader: Reader, at: int, truth: str | None, caption: str
    ) -> Card | None:
        final = self._trace.final
        if final is None or not self._reaches(phase, reader, final):
            return None
        places = [(final.id, position) for position in range(len(final.outputs))]
        predicted, *rest = (column[at] for column in reader.read(places))
        title, lines = number(predicted), []
        if not self._trace.classes:
            lines += [
                Line(f"{f.short} {number(v)}")
                for f, v in zip(final.outputs[1:2], rest, strict=False)
            ]
            lines += [Line(f"true value {truth}")] if truth is not None else []
        else:
            classes = list(self._trace.classes)
            if len(rest) == len(classes) and predicted in classes:
                chance = probability(rest[classes.index(predicted)])
                relation = "" if chance[0] in "<>" else "= "
                lines.append(Line(f"P({one_line(title, 12)}) {relation}{chance}"))
            if truth is not None:
                lines.append(_verdict(truth, predicted, classes))
            title = title if isinstance(predicted, str) else f"class {title}"
        return replace(
            self._cards[ANSWER],
            headings=(Heading(caption, title),),
            lines=tuple(lines),
            when=f"mode!=train reached>{2 * self._look.order[final.id]}",
        )


def _verdict(truth: str, predicted: Any, classes: list[Any]) -> Line:
    """The true label, ticked or crossed if it is one of the model's classes."""
    known = {one_line(number(label), 40): label for label in classes}
    # True equals 1, and some models keep their classes as the one though y holds the other.
    label = known.get(truth, {"True": 1, "False": 0, "1": True, "0": False}.get(truth))
    if label not in classes:
        return Line(f"true {truth}")
    return Line(f"true {truth} ✓", "c2") if label == predicted else Line(f"true {truth} ✕", "error")


def _value(feature: Feature, value: Any) -> str:
    if feature.labels is not None and value in range(len(feature.labels)):
        return number(feature.labels[int(value)])
    return probability(value) if is_probability(feature) else number(value)
