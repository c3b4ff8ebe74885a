"""The pancakes, and what the search's own Gaussian process makes of them."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike
from sklearn.gaussian_process.kernels import RBF, ConstantKernel

from ....automl.strategies.gp import Posterior, acquire

OVEN = np.arange(140, 221)
FIRST_BAKES = {170: 68.0, 180: 80.0, 200: 61.0}
NOISE = 1.0
AUTOPILOT_BAKES = 12
_SEED = 0
# Height, centre and width: a broad rise, a tall narrow hill, and a lower one by the first bakes.
_HILLS = ((31.849, 185, 30), (30.024, 159, 6), (15.959, 181, 5))
_KERNEL, _PRIOR_MEAN = ConstantKernel(64) * RBF(6), 70


def true_score(temperature: ArrayLike) -> np.ndarray:
    """The score without noise."""
    degrees = np.asarray(temperature)
    hills = (top * np.exp(-(((degrees - at) / width) ** 2) / 2) for top, at, width in _HILLS)
    return np.asarray(32.882 + sum(hills))


def summit() -> tuple[int, float]:
    """The best temperature of the oven, and its score without noise."""
    scores = true_score(OVEN)
    return int(OVEN[scores.argmax()]), float(scores.max())


@dataclass(frozen=True)
class Kitchen:
    """The temperatures baked after the first three. The same bakes always score the same."""

    bakes: tuple[int, ...] = ()

    def bake(self, temperature: int) -> "Kitchen":
        return Kitchen((*self.bakes, temperature))

    def after(self, count: int) -> "Kitchen":
        """The kitchen as it was after that many bakes."""
        return Kitchen(self.bakes[:count])

    @property
    def scores(self) -> np.ndarray:
        noise = np.random.default_rng(_SEED).normal(0, NOISE, len(self.bakes))
        return np.round(true_score(self.bakes) + noise, 1)

    @property
    def tasted(self) -> tuple[np.ndarray, np.ndarray]:
        """Every temperature and its score, the first three included."""
        return np.r_[list(FIRST_BAKES), self.bakes], np.r_[list(FIRST_BAKES.values()), self.scores]

    @property
    def best(self) -> tuple[int, float]:
        temperatures, scores = self.tasted
        return int(temperatures[scores.argmax()]), float(scores.max())

    def belief(self, temperature: int) -> tuple[float, float]:
        """The model's mean and standard deviation there."""
        [mean], [std] = posterior(self).predict([temperature])
        return float(mean), float(std)

    def worth(self, rule: str, kappa: float) -> np.ndarray:
        """The acquisition rule's value at each temperature of `OVEN`."""
        rng = np.random.default_rng([_SEED, *self.bakes])
        return acquire(posterior(self), OVEN, rule, best=self.best[1], kappa=kappa, rng=rng)

    def suggestion(self, rule: str, kappa: float) -> int:
        return int(OVEN[self.worth(rule, kappa).argmax()])


@lru_cache(maxsize=256)
def posterior(kitchen: Kitchen) -> Posterior:
    """The model, fitted to all that was tasted."""
    return Posterior(*kitchen.tasted, _KERNEL, noise=NOISE**2, prior_mean=_PRIOR_MEAN)


@cache
def autopilot(rule: str, kappa: float) -> Kitchen:
    """The kitchen after a rule's suggestions were followed, one after another."""
    kitchen = Kitchen()
    for _ in range(AUTOPILOT_BAKES):
        kitchen = kitchen.bake(kitchen.suggestion(rule, kappa))
    return kitchen
