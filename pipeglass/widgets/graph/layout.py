"""Where the cards and arrows go: in a row, or as Graphviz decides if there are branches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from .card import Card, Heading

MOST_CARDS = 600
MOST_ARROWS = 1200
MOST_BRANCHES = 8
MARGIN = 14
_GAP = 30
_ARROWHEAD = 8


class Box(NamedTuple):
    """A card's top left corner and its size."""

    x: int
    y: int
    width: int
    height: int


class Arrow(NamedTuple):
    """An SVG path between two cards, and the point at which its head ends."""

    source: str
    target: str
    path: str
    x: int
    y: int


@dataclass(frozen=True)
class Layout:
    """Cards in their places."""

    cards: Sequence[Card]
    boxes: dict[str, Box]
    arrows: Sequence[Arrow]
    width: int
    height: int


def lay_out(cards: Sequence[Card]) -> Layout:
    """Place cards, given in run order, from left to right."""
    cards = _fold_branches(cards)
    links = sum(len(card.upstream) for card in cards)
    # Layout holds the GIL and cannot be interrupted, so its size is bounded beforehand.
    if len(cards) > MOST_CARDS or links > MOST_ARROWS:
        raise ValueError(
            f"This graph has {len(cards):,} nodes and {links:,} arrows; at most {MOST_CARDS:,} "
            f"and {MOST_ARROWS:,} are drawn. Show a part of the model, or use pg.trace."
        )
    is_chain = all(card.upstream == (before.id,) for before, card in pairwise(cards))
    return _in_a_row(cards) if is_chain else _by_graphviz(cards)


def _in_a_row(cards: Sequence[Card]) -> Layout:
    height = max(card.height for card in cards)
    boxes, arrows = {}, []
    x, level = MARGIN, MARGIN + height // 2
    for card in cards:
        box = boxes[card.id] = Box(x, MARGIN, card.width, height)
        for source in card.upstream:
            arrows.append(Arrow(source, card.id, f"M{x - _GAP},{level}H{x - _ARROWHEAD}", x, level))
        x += box.width + _GAP
    return Layout(cards, boxes, arrows, x - _GAP + MARGIN, height + 2 * MARGIN)


def _by_graphviz(cards: Sequence[Card]) -> Layout:
    from .engine import load

    graph = load(_skeleton(cards))
    graph.layout("dot")
    _, _, width, height = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> tuple[int, int]:
        x, y = map(float, text.split(",")[-2:])
        return round(x) + MARGIN, round(height - y) + MARGIN

    boxes = {}
    for index, card in enumerate(cards):
        node = graph.get_node(index).attr
        (x, y), across, down = point(node["pos"]), *_pixels(node["width"], node["height"])
        boxes[card.id] = Box(x - across // 2, y - down // 2, across, down)
    arrows = []
    for edge in graph.edges():
        tip, start, *curve = map(point, edge.attr["pos"].split())
        path = "M{},{}C".format(*start) + " ".join(f"{x},{y}" for x, y in curve)
        arrows.append(Arrow(cards[int(edge[0])].id, cards[int(edge[1])].id, path, *tip))
    return Layout(cards, boxes, arrows, round(width) + 2 * MARGIN, round(height) + 2 * MARGIN)


def _pixels(*inches: str) -> list[int]:
    return [round(float(length) * 72) for length in inches]


def _skeleton(cards: Sequence[Card]) -> str:
    """DOT for empty boxes with numbers for names: no text of the user's takes part."""
    import graphviz

    # Arrows that fan out far need room to bend in, or they brush the cards on the way.
    gap = _GAP if max(len(card.upstream) for card in cards) <= 2 else 2 * _GAP
    graph = graphviz.Digraph(
        graph_attr={
            "rankdir": "LR",
            "ranksep": f"{gap / 72:.2f}",
            "nodesep": "0.14",
            "nslimit": "2",
        },
        node_attr={"shape": "box", "fixedsize": "true", "label": ""},
        edge_attr={"tailport": "e", "headport": "w", "arrowsize": "0.7"},
    )
    numbers = {card.id: str(index) for index, card in enumerate(cards)}
    for card in cards:
        width, height = (f"{pixels / 72:.4f}" for pixels in (card.width, card.height))
        graph.node(numbers[card.id], width=width, height=height)
    for card in cards:
        graph.edges((numbers[source], numbers[card.id]) for source in card.upstream)
    return str(graph.source)


def _fold_branches(cards: Sequence[Card]) -> list[Card]:
    """Where very many branches meet, one card stands for the later ones."""
    by_id = {card.id: card for card in cards}
    feeding = {source for card in cards for source in card.upstream}
    needed = set(by_id) - feeding
    kept: list[Card] = []
    folds: dict[str, Sequence[str]] = {}
    for card in reversed(cards):
        if card.id not in needed:
            continue
        if len(card.upstream) <= MOST_BRANCHES:
            kept.append(card)
            needed.update(card.upstream)
            continue
        shown, rest = card.upstream[: MOST_BRANCHES - 1], card.upstream[MOST_BRANCHES - 1 :]
        heading = Heading("reach them with Back and Next", f"{len(rest):,} more branches")
        fold = Card(f"{card.id}/more", (), (heading,))
        kept += [replace(card, upstream=(*shown, fold.id)), fold]
        folds[fold.id] = rest
        needed.update(shown)

    def drawn_source(name: str) -> str:
        while name not in needed:
            name = by_id[name].upstream[0]
        return name

    return [
        replace(card, upstream=(drawn_source(folds[card.id][0]),)) if card.id in folds else card
        for card in reversed(kept)
    ]
