"""Graphviz itself, as pygraphviz bundles it. It is slow to load, so import this only at need."""

import os
from functools import cache

import pygraphviz


def load(source: str) -> pygraphviz.AGraph:
    """A graph, ready to lay out, from its DOT."""
    _warm_up()
    return pygraphviz.AGraph(string=source)


@cache
def _warm_up() -> None:
    """Graphviz's first layout complains about fonts on descriptor 2, which notebooks show."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        pygraphviz.AGraph(string="digraph { a [label=a] }").layout("dot")
    finally:
        os.dup2(saved, 2)
        os.close(saved)
