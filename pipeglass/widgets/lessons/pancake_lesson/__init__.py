"""Explore or exploit: Bayesian optimisation of a baking temperature."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from ...markup import macros, render
from ...page import Key, Page
from ...theme import themed
from ...view import View
from ..lesson import Lesson
from . import drawing
from .kitchen import AUTOPILOT_BAKES, OVEN, Kitchen, autopilot, summit

TITLE = "The perfect pancake: explore or exploit?"
RULES = {"ucb": "UCB", "ei": "EI", "thompson": "Thompson"}
KAPPAS = (0, 0.5, 1, 2, 3, 5, 10, 50)
CAUTIOUS, BALANCED, ADVENTUROUS = 0.5, 2, 50
MOST_BAKES = 60
# The state names a baker by a rule and the slider's position, which only UCB has.
BAKERS = [*(("ucb", str(stop)) for stop in range(len(KAPPAS))), ("ei", ""), ("thompson", "")]


def pancake() -> View:
    """A lesson on exploring and exploiting: find the best temperature for a pancake.

    Learners bake by tapping a chart, and a Gaussian process suggests what to try next. They then
    watch a cautious baker settle on the wrong hill, and an adventurous one never settle.

    Returns
    -------
    View
        Its `to_html` writes a handout that needs no kernel.
    """
    walks = {"cautious": CAUTIOUS, "adventurous": ADVENTUROUS}
    stops = {mode: str(KAPPAS.index(kappa)) for mode, kappa in walks.items()}
    start = str(KAPPAS.index(BALANCED))
    body = render(
        "lessons/pancake.html",
        title=TITLE,
        rules=RULES,
        kappas=KAPPAS,
        stops=stops,
        oven=OVEN,
        count=AUTOPILOT_BAKES,
        top=summit(),
        runs={_name(*baker): _autopilot(*baker) for baker in BAKERS},
        drawing=drawing,
    )
    state = {"chapter": "bake", "rule": "ucb", "kappa": start, "bakes": "", "oven": "150"}
    return Lesson(
        Page(
            TITLE,
            body,
            picture=drawing.picture(Kitchen(), "ucb", BALANCED),
            state=state | {"truth": "", "untruth": "yes"},
            parts={"marks": _marks, "facts": _facts, "follow": _follow},
            prepared=[("marks", "", "", ""), *_following("ucb", start)],
            exported=[key for baker in BAKERS for key in _following(*baker)],
            scenes={
                mode: [{"walk": bakes} for bakes in _histories("ucb", stop)]
                for mode, stop in stops.items()
            },
            styles=("lessons.css", "pancake.css"),
            pace=0.9,
        )
    )


def _kappa(stop: str) -> float:
    return KAPPAS[int(stop or 0)]


def _name(rule: str, stop: str) -> str:
    return f"κ = {_kappa(stop)}" if stop else RULES[rule]


def _autopilot(rule: str, stop: str) -> Kitchen:
    return autopilot(rule, _kappa(stop))


def _read(bakes: str) -> Kitchen:
    """The kitchen that the state describes, such as "_163.4_180". The oven has whole degrees."""
    tapped = [float(text) for text in bakes.split("_")[1 : MOST_BAKES + 1]]
    return Kitchen(tuple(round(degrees) for degrees in np.clip(tapped, OVEN[0], OVEN[-1])))


def _written(kitchen: Kitchen) -> str:
    return "".join(f"_{degrees}" for degrees in kitchen.bakes)


def _histories(rule: str, stop: str) -> list[str]:
    """The state's `bakes` before and after each of a baker's suggestions."""
    return [_written(_autopilot(rule, stop).after(n)) for n in range(AUTOPILOT_BAKES + 1)]


def _following(rule: str, stop: str) -> Iterator[Key]:
    for bakes in _histories(rule, stop):
        yield from ((part, rule, stop, bakes) for part in ("marks", "facts", "follow"))


def _marks(rule: str, stop: str, bakes: str) -> Markup:
    return Markup(themed(drawing.marks(_read(bakes), rule, _kappa(stop))))


def _facts(rule: str, stop: str, bakes: str) -> Markup:
    kitchen, kappa = _read(bakes), _kappa(stop)
    return macros("lessons/pancake_facts.html").facts(
        kitchen, rule, kappa, kitchen.suggestion(rule, kappa), kitchen.worth(rule, kappa).max()
    )


def _follow(rule: str, stop: str, bakes: str) -> Markup:
    kitchen = _read(bakes)
    return macros("lessons/pancake_facts.html").follow(
        _written(kitchen.bake(kitchen.suggestion(rule, _kappa(stop)))),
        len(kitchen.bakes),
        MOST_BAKES,
        AUTOPILOT_BAKES,
    )
