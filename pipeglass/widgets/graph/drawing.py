"""A laid-out graph as a still picture, and as a part of a page."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from markupsafe import Markup, escape

from ..markup import macros
from ..theme import themed
from . import card as metrics
from .card import Card, fitted
from .layout import Box, lay_out

_LEAST_ROOM = 48  # Enough for a number such as -0.01234.


class Graph:
    """Cards and their arrows. `target` names y, which is drawn into the cards that use it."""

    def __init__(self, cards: Sequence[Card], title: str, target: str = "") -> None:
        self.layout = lay_out(cards)
        self.title = title
        self.target = target if any(card.uses_y for card in self.layout.cards) else ""
        self.parts = {card.id: f"p{index}" for index, card in enumerate(self.layout.cards)}
        self.width, self.height = self.layout.width, self.layout.height
        self._macros = macros("graph.html")
        self._covers: dict[Card, Markup] = {}

    @cached_property
    def picture(self) -> str:
        """A standalone SVG in the light colours."""
        return str(self._macros.picture(self, self._drawing(live=False))).strip()

    def html(self, overlay: str = "", select: str = "selected") -> Markup:
        """The graph for a page. A click puts the card's id in `select`; `overlay` is a slot."""
        return self._macros.pane(self, Markup(themed(self._drawing(live=True))), overlay, select)

    def values(self, card: Card, texts: Mapping[int, str]) -> Markup:
        """A row's values, by column, at the ends of the card's lines that name those columns."""
        box = self.layout.boxes[card.id]
        right = box.x + box.width - metrics.PADDING
        shapes = []
        for index, line in enumerate(card.lines):
            if line.column is not None and line.column in texts:
                free = box.width - 2 * metrics.PADDING - metrics.text_width(line.text, 12)
                text = escape(fitted(texts[line.column], 12, max(free - 8, _LEAST_ROOM)))
                y = box.y + metrics.FIRST_LINE + index * metrics.LINE_HEIGHT
                shapes.append(f'<text x="{right}" y="{y}">{text}</text>')
        return Markup("".join(shapes))

    def cover(self, card: Card) -> Markup:
        """A card drawn over the one that has its id."""
        if card not in self._covers:  # Many rows get the same answer.
            self._covers[card] = Markup(themed(self._card(card, live=True)))
        return self._covers[card]

    def target_path(self, card: Card) -> str:
        """The line from y, which lies under the graph, into a card. It crosses no other card."""
        boxes = self.layout.boxes
        first, box = boxes[self.layout.cards[0].id], boxes[card.id]
        start = f"M{first.x + first.width},{self.height + 8}"
        middle, bottom = box.x + box.width // 2, box.y + box.height
        if any(o.y > box.y and o.x < middle < o.x + o.width for o in boxes.values()):
            return f"{start}H{box.x - 18}q6,0 6,-6V{bottom - 8}q0,-6 6,-6h6"
        return f"{start}H{middle - 8}q8,0 8,-8V{bottom}"

    def _drawing(self, *, live: bool) -> Markup:
        cards = Markup("").join(self._card(card, live=live) for card in self.layout.cards)
        return self._macros.drawing(
            self, {card.id: card for card in self.layout.cards}, cards, live
        )

    def _card(self, card: Card, *, live: bool) -> Markup:
        box = self.layout.boxes[card.id]
        strip = _strip(card, box)
        return self._macros.card(card, box, self.parts[card.id], strip, live, metrics)


def _strip(card: Card, box: Box) -> list[tuple[str, float, float]]:
    """The bar's segments as (tone, start, length). Even a single column gets a visible one."""
    room = min(box.width - 2 * metrics.PADDING - metrics.text_width(card.footer, 11) - 8, 96)
    runs = card.strip[: max(int(room / 6), 1)]
    spare = room - 6 * len(runs)
    per_column = min(spare / max(sum(count for _, count in runs), 1), 1.5)
    segments, start = [], float(metrics.PADDING)
    for tone, count in runs:
        length = round(4.5 + count * per_column, 1)
        segments.append((tone, round(start, 1), length))
        start += length + 1.5
    return segments
