"""``%load_ext pipeglass``: a pipeline at the end of a cell displays as its graph."""

from typing import Any

from sklearn.pipeline import Pipeline

from ..explain.tracing import trace
from .explorer.page import explorer_page
from .offline import packed, saved_copy
from .page import serialise


def load_ipython_extension(shell: Any) -> None:
    """Display pipelines with pipeglass in place of scikit-learn's own diagram."""
    shell.display_formatter.mimebundle_formatter.for_type(Pipeline, _bundle)


def unload_ipython_extension(shell: Any) -> None:
    """Give pipelines their own display back."""
    shell.display_formatter.mimebundle_formatter.pop(Pipeline, None)


def _bundle(pipeline: Pipeline) -> dict[str, str]:
    # With no data there is next to nothing to ask a kernel for, so no widget is needed.
    page = explorer_page(trace(pipeline))
    return {**saved_copy(page, packed(serialise(page))), "text/plain": repr(pipeline)}
