"""Lesson 2: what a support vector machine does."""

from ...view import View
from ..lesson import Lesson
from .page import svm_page


def svm() -> View:
    """A lesson on support vector machines: margins and slack, outliers, lifting, and kernels.

    Returns
    -------
    View
        The lesson. Its ``to_html`` writes a handout with every setting of its controls; only
        adding and removing points needs a kernel.
    """
    return Lesson(svm_page())
