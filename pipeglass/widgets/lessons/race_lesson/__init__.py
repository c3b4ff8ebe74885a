"""The search race: the strategies side by side on a landscape, and a turn for the learner."""

import re
from functools import partial
from numbers import Integral

import numpy as np
from markupsafe import Markup

from ...markup import macros, render
from ...page import Key, Page
from ...view import View
from ..lesson import Lesson
from . import board, drawing
from .landscapes import GRID_POINTS, LANDSCAPES, STRATEGIES, TRAINING_ROWS, TRIES, run

TITLE = "The search race: where to try next?"
LANES = {"a": "random", "b": "swarm", "c": "gp"}
DUEL = GRID_POINTS**2
_PARTS = "lessons/race_parts.html"
# The picture is drawn before the lesson opens, so its racers are ones that fit no model.
_QUICK = ("random", "grid", "swarm")


def search_race(random_state: int = 0) -> View:
    """A lesson on search strategies: tune an SVM by hand, then race the strategies.

    Each lane replays the trials of `pipeglass.minimize`, with the reason for every move. The races
    are run once the learner's own game is on screen.

    Parameters
    ----------
    random_state : int
        The strategies' seed. Another seed may well have another winner.

    Returns
    -------
    View
        Its `to_html` writes a handout that needs no kernel.
    """
    if not isinstance(random_state, Integral) or random_state < 0:
        raise ValueError(
            f"random_state must be a whole number of at least 0, not {random_state!r}."
        )
    seed, first = int(random_state), board.start()
    game = {"column": str(first.column), "row": str(first.row), "best": str(first.error)}
    game |= {first.name: "yes", "tried": first.name, "tally": "I", "moves": ""}
    return Lesson(
        Page(
            TITLE,
            _body(seed),
            picture=drawing.picture("branin", {name: run("branin", name, seed) for name in _QUICK}),
            state={"chapter": "play", "land": "svm", "step": "0", **LANES, **game},
            parts={
                "map": lambda landscape: drawing.terrain(landscape).html,
                "axes": lambda landscape: drawing.progress(landscape).html,
                "you": _your_curve,
                **{name: partial(part, seed) for name, part in _OF_A_RACE.items()},
            },
            exported=[key for name in LANDSCAPES for key in _keys(name)],
            scenes={"duel": [{}] * DUEL, "race": [{}] * TRIES},
            resets={
                "game": [*game, *board.tiles(), "stuck"],
                "land": ["bet", "step"],
                **{lane: ["bet"] for lane in LANES},
            },
            styles=("lessons.css", "race.css"),
            pace=0.5,
        )
    )


def _body(seed: int) -> str:
    return render(
        "lessons/race.html",
        title=TITLE,
        board=board,
        training_rows=TRAINING_ROWS,
        landscapes=LANDSCAPES,
        strategies=STRATEGIES,
        lanes=LANES,
        tries=TRIES,
        duel={name: run("trench", name, seed).head(DUEL) for name in ("grid", "random")},
        points=GRID_POINTS,
        curves=drawing.progress("trench"),  # For the places of the tries, the same on all.
    )


def _keys(landscape: str) -> list[Key]:
    lanes = [(part, landscape, name) for part in ("lane", "curve", "best") for name in STRATEGIES]
    return [*((part, landscape) for part in ("map", "axes", "verdict")), *lanes]


def _from_one(reason: str) -> str:
    """Trials are numbered from 0, and a lesson's tries from 1."""
    return re.sub(r"#(\d+)", lambda found: f"#{int(found[1]) + 1}", reason)


def _lane(seed: int, landscape: str, strategy: str) -> Markup:
    trials, terrain = run(landscape, strategy, seed), drawing.terrain(landscape)
    return macros(_PARTS).lane(
        LANDSCAPES[landscape],
        terrain,
        list(trials.assign(reason=trials["reason"].map(_from_one)).itertuples()),
        terrain.canvas.places(trials["x"], trials["y"]),
        _records(trials["best"].tolist()),
    )


def _records(best: list[float]) -> list[tuple[int, str, float]]:
    """Each try that set a record: its position, the condition that it stands, and its value."""
    firsts = [n for n, value in enumerate(best) if n == 0 or value < best[n - 1]]
    ends = [*firsts[1:], TRIES]
    return [(n, f"step>{n - 1} step<{end}", best[n]) for n, end in zip(firsts, ends, strict=True)]


def _best(seed: int, landscape: str, strategy: str) -> Markup:
    return macros(_PARTS).best(_records(run(landscape, strategy, seed)["best"].tolist()))


def _curve(seed: int, landscape: str, strategy: str) -> Markup:
    return _stairs(landscape, run(landscape, strategy, seed)["best"].to_numpy())


def _your_curve(moves: str) -> Markup:
    return _stairs("svm", board.best_so_far(moves)[:TRIES])


def _stairs(landscape: str, best: np.ndarray) -> Markup:
    """A level for each try, so that even one try shows."""
    axes, edges = drawing.progress(landscape), np.arange(len(best) + 1) + 0.5
    line = axes.canvas.line(np.repeat(edges, 2)[1:-1], np.repeat(best, 2))
    return macros(_PARTS).curve(axes.size, line)


def _verdict(seed: int, landscape: str) -> Markup:
    # Ranked as they are shown, so that equal numbers on screen are a tie.
    finals = {name: round(run(landscape, name, seed)["value"].min(), 3) for name in STRATEGIES}
    beaten_by = {name: [s for s in finals if finals[s] < finals[name]] for name in finals}
    return macros(_PARTS).verdict(STRATEGIES, list(LANES), beaten_by)


_OF_A_RACE = {"lane": _lane, "curve": _curve, "best": _best, "verdict": _verdict}
