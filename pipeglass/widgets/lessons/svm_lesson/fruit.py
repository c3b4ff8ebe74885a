"""The simulated fruit, and a learner's changes to it."""

from typing import NamedTuple

import numpy as np

REACH = (4.0, 3.2)  # How far the first chart extends from the origin, across and up.
MOST_FRUIT = 100


class Basket(NamedTuple):
    """Points, their labels, the numbers they go by, and why the last edit was refused, if so."""

    X: np.ndarray
    y: np.ndarray
    numbers: list[int]
    refusal: str = ""


def two_clouds() -> Basket:
    """Apples (−1) and pears (+1), from Gaussian clouds that overlap."""
    y = np.repeat([-1, 1], 15)
    noise = np.random.default_rng(5).normal(size=(len(y), 2)) * [0.95, 0.85]
    return Basket((noise + np.outer(y, [1.15, 0.65])).round(2), y, list(range(1, len(y) + 1)))


def three_clouds(each: int = 20, seed: int = 30) -> tuple[np.ndarray, np.ndarray]:
    """Three clouds along the diagonal: the middle one is −1, and the outer two are +1."""
    place = np.repeat([-1, 0, 1], each)
    along, across = np.random.default_rng(seed).normal(size=(2, len(place))) * [[0.24], [0.42]]
    along += 1.6 * place
    return np.column_stack([along - across, along + across]).round(2), np.where(place == 0, -1, 1)


def edited(edits: str) -> Basket:
    """The two clouds after edits such as ";0.5,-1,1;7": add a pear there, then remove fruit 7."""
    start = two_clouds()
    fruit = dict(zip(start.numbers, np.column_stack([start.X, start.y]).tolist(), strict=True))
    last, refusal = len(fruit), ""
    for edit in filter(None, edits.split(";")):
        refusal = ""
        if edit.isdecimal():
            fruit.pop(int(edit), None)
        elif len(fruit) >= MOST_FRUIT:
            refusal = f"The chart holds {MOST_FRUIT} fruit at most. Remove one first."
        elif point := _point(edit):
            last += 1
            fruit[last] = point
        else:
            refusal = "A fruit needs x₁ within ±{:g} and x₂ within ±{:g}.".format(*REACH)
    table = np.array(list(fruit.values())).reshape(-1, 3)
    return Basket(table[:, :2], table[:, 2], list(fruit), refusal)


def _point(edit: str) -> list[float] | None:
    try:
        x1, x2, label = map(float, edit.split(","))
    except ValueError:
        return None
    return [x1, x2, label] if abs(x1) <= REACH[0] and abs(x2) <= REACH[1] else None
