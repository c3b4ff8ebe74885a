"""The chart: scores above, the acquisition curve below."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np
from markupsafe import Markup

from ... import charts
from ...markup import macros
from ...theme import themed
from ..layers import Canvas
from .kitchen import OVEN, Kitchen, posterior, summit, true_score

WIDTH, HEIGHT = 620, 400
LIMITS = (OVEN[0] - 2, OVEN[-1] + 2)


@dataclass(frozen=True)
class Backdrop:
    """The empty axes, as a file and for the page, and what turns a tap into a bake."""

    svg: str
    html: Markup
    picker: Markup
    scores: Canvas
    worth: Canvas


@cache
def backdrop() -> Backdrop:
    with charts.figure(WIDTH, HEIGHT) as drawn:
        whole = drawn.add_axes((0.075, 0.1, 0.915, 0.83), xlim=LIMITS, visible=False)
        scores = drawn.add_axes((0.075, 0.35, 0.915, 0.58), xlim=LIMITS, ylim=(36, 96))
        worth = drawn.add_axes((0.075, 0.1, 0.915, 0.18), xlim=LIMITS, ylim=(-0.1, 1.1))
        scores.set(ylabel="score", yticks=range(40, 91, 10))
        scores.tick_params(labelbottom=False)
        worth.set(xlabel="temperature (°C)", yticks=[0, 1], yticklabels=["least", "most"])
        return Backdrop(
            charts.to_svg(drawn),
            charts.inline(drawn, "Axes of score against temperature"),
            charts.picker(whole, "bakes={bakes}_{x}"),
            Canvas.of(scores),
            Canvas.of(worth),
        )


def marks(kitchen: Kitchen, rule: str = "", kappa: float = 0) -> Markup:
    """The layer of the bakes, the model and any rule's suggestion, in the light colours."""
    above = backdrop().scores
    mean, std = posterior(kitchen).predict(OVEN)
    return macros("lessons/pancake_marks.html").marks(
        size=(WIDTH, HEIGHT),
        band=above.line(np.r_[OVEN, OVEN[::-1]], np.r_[mean + 2 * std, (mean - 2 * std)[::-1]]),
        mean=above.line(OVEN, mean),
        points=above.places(*kitchen.tasted),
        advice=_advice(kitchen, rule, kappa) if rule else None,
        above=above,
        below=backdrop().worth,
    )


def _advice(kitchen: Kitchen, rule: str, kappa: float) -> dict[str, object]:
    worth, suggestion = kitchen.worth(rule, kappa), kitchen.suggestion(rule, kappa)
    return {
        "draw": backdrop().scores.line(OVEN, worth) if rule == "thompson" else "",
        "worth": backdrop().worth.line(OVEN, (worth - worth.min()) / np.ptp(worth)),
        "suggestion": suggestion,
        "peak": backdrop().worth.at(suggestion, 1),
    }


def truth() -> Markup:
    """The layer of the curve that the model never sees."""
    canvas, top = backdrop().scores, summit()
    layer = macros("lessons/pancake_marks.html").truth(
        (WIDTH, HEIGHT), canvas.line(OVEN, true_score(OVEN)), top, canvas.at(*top)
    )
    return Markup(themed(layer))


def picture(kitchen: Kitchen, rule: str, kappa: float) -> str:
    """The axes and the marks as one standalone SVG."""
    return backdrop().svg.replace("</svg>", f"{marks(kitchen, rule, kappa)}</svg>")


def piles(kitchen: Kitchen) -> list[tuple[float, int]]:
    """Each bake's place along the oven's range from 0 to 1, and how many lie under it there."""
    baked = Counter(kitchen.bakes)
    return [(along(degrees), level) for degrees, count in baked.items() for level in range(count)]


def along(temperature: float) -> float:
    return float((temperature - LIMITS[0]) / (LIMITS[1] - LIMITS[0]))
