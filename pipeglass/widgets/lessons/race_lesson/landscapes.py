"""The functions to race on, and the searches' own strategies run on them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ....automl.minimize import minimize
from ....automl.strategies.grid import Grid

TRIES = 40
GRID_POINTS = 4
TRAINING_ROWS = 150
# The name that `strategy=` takes, the name on screen, and the idea.
STRATEGIES = {
    "random": ("Random", "Ignores every result so far."),
    "grid": ("Grid", "A coarse grid, then finer ones round the best."),
    "coordinate": ("Coordinate descent", "Changes one parameter at a time."),
    "swarm": ("Particle swarm", "Particles are pulled towards the best finds."),
    "genetic": ("Genetic", "Breeds new tries from the fittest."),
    "tpe": ("TPE", "Draws tries that resemble the good ones."),
    "gp": ("Gaussian process", "A smooth model says where gain is likely."),
    "smac": ("SMAC", "A random forest says where gain is likely."),
}


@dataclass(frozen=True)
class Axis:
    name: str
    low: float
    high: float
    ticks: tuple[float, ...]
    log: bool = False

    @property
    def setting(self) -> tuple[Any, ...]:
        """The range as `minimize` takes it."""
        return (self.low, self.high, "log") if self.log else (self.low, self.high)

    def spread(self, count: int) -> np.ndarray:
        return (np.geomspace if self.log else np.linspace)(self.low, self.high, count)


@dataclass(frozen=True)
class Landscape:
    """A function of two parameters to minimise. Its map is drawn from `samples` along each."""

    name: str
    about: str
    measure: str
    function: Callable[[float, float], float]
    x: Axis
    y: Axis
    samples: int = 61

    def survey(self, count: int) -> np.ndarray:
        """The values on an even grid, a row for each y."""
        xs, ys = self.x.spread(count), self.y.spread(count)
        return np.array([[self.function(x, y) for x in xs] for y in ys])


@cache
def _tumours() -> list[np.ndarray]:
    """Squared distances to the training tumours, from those and the held-out; then the labels."""
    X, y = load_breast_cancer(return_X_y=True)
    train, held_out, *labels = train_test_split(
        X, y, train_size=TRAINING_ROWS, stratify=y, random_state=0
    )
    scaler = StandardScaler().fit(train)
    train, held_out = scaler.transform(train), scaler.transform(held_out)
    return [*(euclidean_distances(X, train, squared=True) for X in (train, held_out)), *labels]


@lru_cache(maxsize=4096)
def svm_error(C: float, gamma: float) -> float:
    """The percentage of held-out tumours that an SVM with these settings gets wrong."""
    distances, held_out, y, y_held_out = _tumours()
    # The RBF kernel, at half the cost of letting SVC measure the distances for every try.
    svm = SVC(C=C, kernel="precomputed").fit(np.exp(-gamma * distances), y)
    return 100 * float(np.mean(svm.predict(np.exp(-gamma * held_out)) != y_held_out))


def branin(x: float, y: float) -> float:
    valley = y - 5.1 * x**2 / (4 * np.pi**2) + 5 * x / np.pi - 6
    return float(valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x) + 10)


def trench(x: float, y: float) -> float:
    return 1 + 50 * abs(x - 0.53) + 0.3 * (y - 0.7) ** 2


LANDSCAPES = {
    "svm": Landscape(
        "A real SVM",
        "Each try trains an SVM. The map is smoothed from a 15 × 15 survey.",
        "error (%)",
        svm_error,
        Axis("C", 1e-2, 1e5, (1e-2, 1, 1e2, 1e4), log=True),
        Axis("gamma", 1e-7, 1, (1e-6, 1e-4, 1e-2, 1), log=True),
        samples=15,
    ),
    "branin": Landscape(
        "Three valleys",
        "Branin's function has three equally deep valleys, at 0.398.",
        "value",
        branin,
        Axis("x", -5, 10, (-5, 0, 5, 10)),
        Axis("y", 0, 15, (0, 5, 10, 15)),
    ),
    "trench": Landscape(
        "A trench",
        "Here x matters and y hardly does. The bottom is 1, at x = 0.53.",
        "value",
        trench,
        Axis("x", 0, 1, (0, 0.5, 1)),
        Axis("y", 0, 1, (0, 0.5, 1)),
    ),
}


@lru_cache(maxsize=256)
def run(landscape: str, strategy: str, seed: int) -> pd.DataFrame:
    """The trials of one strategy, with the columns `x` and `y`, and `best` so far."""
    ground = LANDSCAPES[landscape]
    x, y = ground.x, ground.y
    trials = minimize(
        lambda point: ground.function(point[x.name], point[y.name]),
        {x.name: x.setting, y.name: y.setting},
        Grid(points=GRID_POINTS) if strategy == "grid" else strategy,
        TRIES,
        seed,
    ).trials
    return trials.assign(x=trials[x.name], y=trials[y.name], best=trials["value"].cummin())
