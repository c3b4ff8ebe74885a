"""What is worth saying about a pipeline unasked. Each check reads the trace's samples only."""

import logging
from typing import TYPE_CHECKING

from ..engine.estimators import call
from . import columns, models, unused
from .evidence import Evidence, Finding

if TYPE_CHECKING:
    from ..tracing import Trace

__all__ = ["Finding", "find"]

_CHECKS = (
    models.copies,
    models.leaks,
    models.thresholds,
    columns.non_finite,
    columns.constants,
    columns.duplicates,
    unused.unused,
    columns.drifts,
)


def find(trace: "Trace") -> list[Finding]:
    """Every finding, in the run order of their stages."""
    evidence = Evidence(trace)
    found: list[Finding] = []
    for check in _CHECKS:
        try:
            call(found.extend, check(evidence))
        except Exception:  # Nobody asked for findings, so odd values must not cost them the view.
            logging.getLogger(__name__).info("The check %s failed.", check.__name__, exc_info=True)
    order = {node.id: place for place, node in enumerate(trace.nodes)}
    return sorted(found, key=lambda finding: order[finding.stage.id])
