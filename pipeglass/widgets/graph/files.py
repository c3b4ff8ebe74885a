"""A graph as a file for slides: SVG, PNG or DOT."""

import html
from os import PathLike
from pathlib import Path

import graphviz

from ..formats import one_line
from ..theme import LIGHT
from .card import Card
from .drawing import Graph
from .engine import load


def save(graph: Graph, path: str | PathLike[str]) -> None:
    """Write the graph in the format that the file's ending names."""
    path = Path(path)
    match path.suffix.lower():
        case ".svg":
            path.write_text(graph.picture, encoding="utf-8")
        case ".dot" | ".gv":
            path.write_text(to_dot(graph), encoding="utf-8")
        case ".png":
            path.write_bytes(load(to_dot(graph)).draw(format="png", prog="dot", args="-Gdpi=192"))
        case _:
            raise ValueError(f"Cannot save {path.name!r}: use the ending .svg, .png or .dot.")


def to_dot(graph: Graph) -> str:
    """The graph with its text, for Graphviz to draw."""
    dot = graphviz.Digraph(
        graph_attr={"rankdir": "LR", "ranksep": "0.4", "pad": "0.15", "nslimit": "2"},
        node_attr={"shape": "box", "style": "rounded", "fontname": "Helvetica", "penwidth": "1.4"},
        edge_attr={"color": LIGHT["line"], "arrowsize": "0.7"},
    )
    for card in graph.layout.cards:
        dot.node(graph.parts[card.id], _label(card), color=LIGHT[card.tone])
        dot.edges((graph.parts[source], graph.parts[card.id]) for source in card.upstream)
    return str(dot.source)


def _label(card: Card) -> str:
    caption, title, _ = card.headings[0]
    rows = [
        (caption, "muted", 10),
        (title, "ink", 15),
        *((line.text, line.tone, 12) for line in card.lines),
        (card.footer, "muted", 10),
    ]
    cells = "".join(
        f'<TR><TD ALIGN="LEFT"><FONT COLOR="{LIGHT[tone]}" POINT-SIZE="{size}">'
        f"{_literal(text)}</FONT></TD></TR>"
        for text, tone, size in rows
        if one_line(text).strip()
    )
    return f'<<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="1">{cells}</TABLE>>'


def _literal(text: str) -> str:
    return html.escape(one_line(text, 48)).replace("\\", "\\\\")
