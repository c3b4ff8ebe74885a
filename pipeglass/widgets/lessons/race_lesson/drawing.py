"""The maps that the strategies run on, and the axes of their best-so-far curves."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from ... import charts
from ...theme import LIGHT, TONES
from ..layers import Canvas
from .landscapes import LANDSCAPES, STRATEGIES, TRIES, Axis, Landscape

MAP, CURVES = (296, 205), (600, 180)
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# Shades end at these shares of a landscape, counted from its lowest point.
_SHADES = (0.03, 0.1, 0.2, 0.35, 0.5)
_ROUND_VALUES = (0.5, 1, 2, 5, 10, 20, 50, 100, 200)


@dataclass(frozen=True)
class Backdrop:
    html: Markup
    canvas: Canvas
    size: tuple[int, int]


def power_of_ten(value: float) -> str:
    exponent = round(np.log10(value))
    return f"{value:g}" if abs(exponent) < 3 else "10" + str(exponent).translate(_SUPERSCRIPTS)


@cache
def terrain(landscape: str) -> Backdrop:
    ground = LANDSCAPES[landscape]
    with charts.figure(*MAP) as drawn:
        axes = drawn.add_axes((0.18, 0.19, 0.79, 0.77))
        _shade(axes, ground)
        label = f"A map of {ground.measure} against {ground.x.name} and {ground.y.name}"
        return Backdrop(charts.inline(drawn, label), Canvas.of(axes), MAP)


@cache
def progress(landscape: str) -> Backdrop:
    ground = LANDSCAPES[landscape]
    values = ground.survey(ground.samples)
    low, high = values.min() * 0.75, values.max() * 1.15
    ticks = [value for value in _ROUND_VALUES if low <= value <= high]
    ticks = ticks[:: 1 + len(ticks) // 7]
    with charts.figure(*CURVES) as drawn:
        axes = drawn.add_axes((0.09, 0.21, 0.89, 0.76), yscale="log")
        axes.yaxis.set_minor_locator(NullLocator())
        axes.set(xlim=(0.5, TRIES + 0.5), xticks=[1, *range(10, TRIES + 1, 10)], xlabel="tries")
        axes.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.set(ylim=(low, high), ylabel=f"best {ground.measure}")
        label = "Axes of the best value so far against the tries"
        return Backdrop(charts.inline(drawn, label), Canvas.of(axes), CURVES)


def picture(landscape: str, runs: dict[str, pd.DataFrame]) -> str:
    """Finished runs side by side, as a standalone SVG."""
    with charts.figure(MAP[0] * len(runs), MAP[1] + 30) as drawn:
        panels = drawn.subplots(1, len(runs), gridspec_kw={"wspace": 0.35, "bottom": 0.2})
        for axes, tone, (strategy, trials) in zip(panels, TONES, runs.items(), strict=False):
            _shade(axes, LANDSCAPES[landscape])
            axes.scatter(trials["x"], trials["y"], 18, LIGHT[tone], clip_on=False)
            axes.set_title(f"{STRATEGIES[strategy][0]}: best {trials['value'].min():.2f}")
        return charts.to_svg(drawn)


def _shade(axes: Axes, ground: Landscape) -> None:
    """Lower ground lies under more translucent sheets, which works in either theme."""
    values = ground.survey(ground.samples)
    x, y = ground.x.spread(ground.samples), ground.y.spread(ground.samples)
    for level in np.unique(np.quantile(values, _SHADES)):
        axes.contourf(x, y, values, [values.min() - 1, level], colors=LIGHT["line"], alpha=0.17)
    _label(axes, "x", ground.x)
    _label(axes, "y", ground.y)
    axes.spines[:].set_visible(True)
    axes.xaxis.labelpad, axes.yaxis.labelpad = 3, 6


def _label(axes: Axes, side: str, axis: Axis) -> None:
    axes.set(**{f"{side}scale": "log" if axis.log else "linear", f"{side}label": axis.name})
    labels = [power_of_ten(tick) if axis.log else f"{tick:g}" for tick in axis.ticks]
    ticker = getattr(axes, f"{side}axis")
    ticker.set_ticks(axis.ticks, labels)
    ticker.set_minor_locator(NullLocator())
    axes.set(**{f"{side}lim": (axis.low, axis.high)})
