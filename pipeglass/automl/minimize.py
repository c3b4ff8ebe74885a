"""Run a search strategy on any function, through the same loop as a pipeline search."""

from __future__ import annotations

import math
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from .control.budget import Budget
from .control.loop import Loop
from .execution.jobs import InlinePool
from .pipelines.candidates import Candidate
from .pipelines.space import Space
from .settings import Choice, Float, Int, Setting, unwrap
from .strategies import Problem, Strategy, make_strategy
from .trials import Trial

FORMS = "(low, high), (low, high, 'log'), (low, high, 'int') or a list of choices"


@dataclass(frozen=True, eq=False)
class Minimum:
    """What `minimize` found.

    Attributes
    ----------
    best_value : float
    best_params : dict
    trials : DataFrame
        A row per call of the function, in order: a column for each parameter, then `value`,
        `reason`, `parents`, `status` and `error`. A parameter with one of those five names gets
        the prefix ``param_``.
    """

    best_value: float
    best_params: dict[str, Any]
    trials: pd.DataFrame = field(repr=False)


def minimize(
    f: Callable[[dict[str, Any]], float],
    space: Mapping[str, Any],
    strategy: str | Strategy = "tpe",
    n_trials: int = 50,
    random_state: int | np.random.Generator | np.random.RandomState | None = None,
) -> Minimum:
    """Search for the parameters at which a function is lowest.

    Parameters
    ----------
    f : callable
        Takes a dict of parameters and returns a number. A call that raises, or returns NaN or an
        infinity, is a failed trial: the search goes on, and warns at the end.
    space : dict
        For each name, ``(low, high)`` for real numbers, with ``"log"``, ``"int"`` or both added
        to the tuple as needed; a ``range``; or a list of choices. Both ends are included.
    strategy : str or Strategy
        "tpe", "gp", "smac", "genetic", "swarm", "coordinate", "grid" or "random".
    n_trials : int
        The most calls of `f`. No point is tried twice, so a small space may take fewer.
    random_state : int, optional

    Returns
    -------
    Minimum
        With `best_value`, `best_params` and `trials`. After an interrupt, the best so far.

    Examples
    --------
    >>> found = minimize(lambda p: (p["x"] - 2) ** 2, {"x": (-5, 5)}, "gp", 20, random_state=0)
    >>> round(found.best_params["x"], 1)
    2.0
    """
    if not callable(f):
        raise TypeError(f"f must be a function that takes a dict, not {type(f).__name__}.")
    if not isinstance(n_trials, Integral) or n_trials < 1:
        raise ValueError(f"n_trials must be a whole number of at least 1, not {n_trials!r}.")
    chosen = make_strategy(strategy)
    if chosen.needs_data:
        raise ValueError(
            f"{type(chosen).__name__} needs a data set and pipelines to choose from: use it with "
            "SearchClassifier or SearchRegressor, or minimize with 'tpe', 'gp' or 'smac'."
        )
    problem = Problem(
        Space.of_settings(read_space(space)),
        seed=_seed(random_state),
        n_trials=int(n_trials),
        population_size=min(max(n_trials // 5, 4), 20),
    )
    objective, loop = _Objective(f), Loop(chosen, problem)
    try:
        loop.run(InlinePool(objective), Budget(n_trials=problem.n_trials))
    except KeyboardInterrupt:
        if loop.history.top is None:
            raise
        warnings.warn("Interrupted: returning the best so far.", stacklevel=2)
    trials, best = loop.history.trials, loop.history.top
    if best is None:
        raise ValueError(objective.summary(len(trials))) from objective.first_exception
    if objective.errors:
        warnings.warn(objective.summary(len(trials)), stacklevel=2)
    return Minimum(_value(best), _params(best.candidate), _table(trials, objective.errors))


def read_space(space: Mapping[str, Any]) -> dict[str, Setting]:
    """The settings that a user's description of a space stands for."""
    if not isinstance(space, Mapping):
        raise TypeError(f"space must be a dict from names to {FORMS}, not {type(space).__name__}.")
    if not space:
        raise ValueError("space is empty: it needs at least one parameter.")
    settings = {}
    for name, given in space.items():
        if not isinstance(name, str):
            raise TypeError(f"space must have text for names, not {name!r}.")
        try:
            settings[name] = _read_setting(given)
        except ValueError as error:
            raise ValueError(f"space[{name!r}] is {given!r}. {error}") from None
    return settings


def _read_setting(given: Any) -> Setting:
    if isinstance(given, Float | Choice):
        return given
    if isinstance(given, range) and given.step == 1 and given:
        return Int(given[0], given[-1])
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise ValueError(f"It must be {FORMS}.")
    if isinstance(given, tuple) and any(map(_is_number, given)):
        return _read_range(given)
    # A set's order changes between runs, and would change a seeded search with it.
    return Choice(sorted(given, key=repr) if isinstance(given, set | frozenset) else given)


def _read_range(given: tuple) -> Float:
    ends = given[:2]
    words = {str(getattr(word, "__name__", word)).strip().lower() for word in given[2:]}
    if len(ends) < 2 or not all(map(_is_number, ends)) or words - {"log", "int", "float"}:
        raise ValueError(f"A tuple is a range, so it must be {FORMS}.")
    real = Float(float(ends[0]), float(ends[1]), log="log" in words)
    if "int" not in words:
        return real
    if math.ceil(real.low) > real.high:
        raise ValueError("There is no whole number in that range.")
    return Int(math.ceil(real.low), math.floor(real.high), real.log)


class _Objective:
    """The user's function as a score to maximise, which notes its failures and carries on."""

    def __init__(self, f: Callable[[dict[str, Any]], float]) -> None:
        self.f = f
        self.errors: dict[Candidate, str] = {}
        self.first_exception: Exception | None = None

    def __call__(self, candidate: Candidate) -> float:
        try:
            returned = self.f(_params(candidate))
        except Exception as error:
            self.errors[candidate] = f"{type(error).__name__}: {error}"
            self.first_exception = self.first_exception or error
            return math.nan
        try:
            value = float(np.asarray(returned, dtype=object).item() + 0)
        except (TypeError, ValueError):
            raise TypeError(
                f"f must return one number, but returned {returned!r} for {_params(candidate)}."
            ) from None
        if not math.isfinite(value):
            self.errors[candidate] = f"f returned {'NaN' if math.isnan(value) else value}"
        return -value

    def summary(self, n_trials: int) -> str:
        cause, count = Counter(self.errors.values()).most_common(1)[0]
        where = next(candidate for candidate, error in self.errors.items() if error == cause)
        return (
            f"f failed in {len(self.errors)} of {n_trials} trials. The commonest cause "
            f"({count}), first at {_params(where)}: {cause}"
        )


def _table(trials: list[Trial], errors: dict[Candidate, str]) -> pd.DataFrame:
    facts = {
        "value": [_value(trial) for trial in trials],
        "reason": [trial.reason for trial in trials],
        "parents": [trial.parents for trial in trials],
        "status": [trial.status for trial in trials],
        "error": [errors.get(trial.candidate) for trial in trials],
    }
    params = pd.DataFrame([_params(trial.candidate) for trial in trials])
    params = params.rename(columns={name: f"param_{name}" for name in facts})
    return params.assign(**facts).rename_axis("trial")


def _value(trial: Trial) -> float:
    return 0.0 - trial.score if trial.scored else math.nan  # A bare minus would give -0.0.


def _params(candidate: Candidate) -> dict[str, Any]:
    return {name: unwrap(value) for name, value in candidate.model.settings.items()}


def _seed(random_state: Any) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    try:
        return int(np.random.default_rng(random_state).integers(2**31))
    except (TypeError, ValueError):
        raise ValueError(
            f"random_state must be None or a whole number of at least 0, not {random_state!r}."
        ) from None


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
