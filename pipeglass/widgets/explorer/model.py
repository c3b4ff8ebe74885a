"""The Model tab: what kind of model a stage is, how it was set, and what it learned."""

import pandas as pd
from markupsafe import Markup, escape

from ...explain.learned import describe, learned, settings
from ..formats import aligned, one_line
from ..markup import escaped, macros
from .look import Look
from .values import columns_of

_MOST_COLUMNS = 8
_MORE = 200


def model_panel(look: Look, node_id: str, more: str) -> Markup:
    """The panel; `more` counts the requests for more rows of what the stage learned."""
    node = look.trace.node(node_id)
    limit = look.columns + _MORE * int(more)
    widest = _MOST_COLUMNS * (1 + 10 * int(more))
    tables = [
        (title, _table(frame, limit, widest), len(frame) - limit, frame.shape[1] - widest)
        for title, frame in learned(look.trace, node)
    ]
    changed = {name: one_line(value, 300) for name, value in settings(node).items()}
    return macros("explorer/model.html").panel(node, describe(node), changed, tables, int(more) + 1)


def _table(frame: pd.DataFrame, limit: int, widest: int) -> Markup:
    if len(frame) > limit or frame.shape[1] > widest:
        frame = frame.iloc[:limit, :widest]
    head = "".join(f"<th>{escape(one_line(name, 40))}" for name in frame.columns)
    columns = (escaped(aligned(column)) for column in columns_of(frame))
    rows = "".join(
        f'<tr><th class="text">{escape(one_line(name, 60))}<td>{"<td>".join(cells)}'
        for name, *cells in zip(frame.index, *columns, strict=True)
    )
    return Markup(f"<table><thead><tr><td>{head}<tbody>{rows}</table>")
