"""The lesson as a page. Every chart is a pure function of the controls above it."""

from collections.abc import Sized
from itertools import product

from ...markup import render
from ...page import Page
from . import curves, margin
from .fruit import REACH, three_clouds
from .solving import lift

_TITLE = "What does a support vector machine do?"
_CHAPTERS = {"margin": "Margin", "outlier": "Outlier", "lift": "Lift", "kernels": "Kernels"}
_PLACES = ("centred", "shifted")


def svm_page() -> Page:
    """Four chapters, of which only the first chart is drawn before the lesson opens."""
    X, _ = three_clouds()
    state = {
        "chapter": "margin",
        "price": str(margin.PRICES.index(1)),
        "fitted_on": "all",
        "edits": "",
        "brush": "1",
        "x1": "0",
        "x2": "0",
        "outlier": "none",
        "height": str(margin.HEIGHTS.index(15)),
        "boundary": "none",
        "turn": str(curves.TURNS.index(15)),
        "formula": next(iter(curves.POLYNOMIALS)),
        "gamma": str(curves.GAMMAS.index(1)),
        "place": "centred",
    }
    body = render(
        "lessons/svm.html",
        title=_TITLE,
        chapters=_CHAPTERS,
        margin=margin,
        curves=curves,
        reach=REACH,
        examples={name: (X[at], lift(X)[at]) for name, at in curves.examples().items()},
    )
    return Page(
        title=_TITLE,
        body=body,
        picture=margin.picture(),
        state=state,
        parts={
            "margin": margin.margin,
            "outlier": margin.outlier,
            "flat": curves.flat,
            "lifted": curves.lifted,
            "polynomial": curves.polynomial,
            "radial": curves.radial,
        },
        prepared=[("margin", state["price"], "all", "")],
        exported=[
            *product(["margin"], _stops(margin.PRICES), ("all", "support"), [""]),
            *product(["outlier"], _stops(margin.HEIGHTS), ("none", "pear", "apple")),
            *product(["flat"], ("none", "line", "curve")),
            *product(["lifted"], _stops(curves.TURNS)),
            *product(["polynomial"], curves.POLYNOMIALS, _PLACES),
            *product(["radial"], _stops(curves.GAMMAS), _PLACES),
        ],
        styles=("lessons.css", "svm.css"),
    )


def _stops(values: Sized) -> list[str]:
    return [str(position) for position in range(len(values))]
