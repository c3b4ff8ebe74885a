"""The chapters on two clouds: the soft margin, and an outlier."""

from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...charts import figure, inline, picker, to_svg
from ...markup import macros
from ...theme import LIGHT
from . import drawing
from .fruit import REACH, Basket, edited, two_clouds
from .solving import Plane, least_squares, mistakes, soft_margin

PRICES = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
HEIGHTS = (3, 5, 7, 9, 11, 13, 15, 17, 19)
_TEMPLATE = "lessons/svm_exhibits.html"
_NAMES = ("x₁: height", "x₂: taper")
_ACROSS, _FAR_ACROSS = (-REACH[0], REACH[0]), (-REACH[0], 20.0)
_SIZE = drawing.size_for(_ACROSS, REACH[1], 46)


class Fruit(NamedTuple):
    """A row of the table of slack. `left` and `bottom` place it on the chart, as fractions."""

    number: int
    pear: bool
    slack: float
    support: bool
    left: float
    bottom: float


def margin(stop: str, fitted_on: str, edits: str) -> Markup:
    """The street and each fruit's slack. `fitted_on` is "all" the fruit, or the "support"."""
    basket, price = edited(edits), PRICES[int(stop)]
    X, y = basket.X, basket.y
    whole = plane = soft_margin(X, y, price) if len(set(y)) == 2 else None
    kept = np.ones(len(y), dtype=bool)
    if whole and fitted_on == "support":
        kept = whole.support
        plane = soft_margin(X[kept], y[kept], price)._replace(support=kept)
    with figure(*_SIZE) as drawn:
        axes = _street(drawn, basket, plane, kept)
        fruit = _listed(axes, basket, plane)
        adder = picker(axes, "edits={edits};{x},{y},{brush}")
        overlay = macros(_TEMPLATE).handles(adder, fruit)
        chart = inline(drawn, "Apples and pears, with the boundary and its margins", overlay)
    return macros(_TEMPLATE).margin(
        chart=chart,
        fruit=fruit,
        plane=plane,
        price=price,
        left_out=int((~kept).sum()),
        moved=bool(whole and plane and abs(whole.b - plane.b) > 0.01),
        refusal=basket.refusal,
        undone=edits.rpartition(";")[0],
    )


def picture() -> str:
    """The first chart, to stand alone."""
    basket = two_clouds()
    everything = np.ones(len(basket.y), dtype=bool)
    with figure(*_SIZE) as drawn:
        _street(drawn, basket, soft_margin(basket.X, basket.y, 1), everything)
        return to_svg(drawn)


def outlier(stop: str, kind: str) -> Markup:
    """Both lines with one more fruit far out: a "pear", an "apple", or "none"."""
    X, y, *_ = two_clouds()
    extra = np.array([HEIGHTS[int(stop)], -1.0])
    all_X, all_y = X, y
    if kind != "none":
        all_X, all_y = np.vstack([X, extra]), np.append(y, 1 if kind == "pear" else -1)
    svm, squares = soft_margin(all_X, all_y, 1), least_squares(all_X, all_y)
    with figure(*drawing.size_for(_FAR_ACROSS, REACH[1], 36)) as drawn:
        axes = drawing.flat_axes(drawn, _FAR_ACROSS, REACH[1], _NAMES, step=4)
        drawing.regions(axes, svm.decide, margins=False)
        drawing.dotted(axes, squares.decide)
        drawing.points(axes, all_X, all_y)
        if kind != "none":
            axes.text(extra[0], extra[1] + 0.4, "outlier", ha="center", color=LIGHT["ink"])
        chart = inline(drawn, "The boundaries of the SVM and of least squares")
    rivals = [(svm, soft_margin(X, y, 1)), (squares, least_squares(X, y))]
    return macros(_TEMPLATE).outlier(
        chart=chart,
        kind=kind,
        turned=[_degrees(now.w, before.w) for now, before in rivals],
        wrong=[int(mistakes(now.decide(X), y).sum()) for now, _ in rivals],
        slack=svm.slack(all_X, all_y)[-1],
        fitted=squares.decide(extra),
    )


def _street(drawn: Figure, basket: Basket, plane: Plane | None, kept: np.ndarray) -> Axes:
    X, y = basket.X, basket.y
    axes = drawing.flat_axes(drawn, _ACROSS, REACH[1], _NAMES)
    if plane and plane.w.any():
        drawing.regions(axes, plane.decide)
        drawing.slack_lines(axes, plane, X, y)
    drawing.points(axes, X[kept], y[kept])
    drawing.points(axes, X[~kept], y[~kept], opacity=0.2)
    if plane:
        drawing.rings(axes, X[plane.support])
    return axes


def _listed(axes: Axes, basket: Basket, plane: Plane | None) -> list[Fruit]:
    """The fruit with the most slack first, then the other support vectors."""
    X, y = basket.X, basket.y
    slack = plane.slack(X, y) if plane else np.zeros(len(y))
    support = plane.support if plane else np.zeros(len(y), dtype=bool)
    places = axes.transData.transform(X) / _SIZE
    fruit = map(Fruit, basket.numbers, y > 0, slack, support, places[:, 0], places[:, 1])
    return sorted(fruit, key=lambda one: (-one.slack, not one.support))


def _degrees(first: np.ndarray, second: np.ndarray) -> float:
    """The angle between two vectors of the plane."""
    return abs(float(np.angle(complex(*first) / complex(*second), deg=True)))
