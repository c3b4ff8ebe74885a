"""How new candidates are made from old: mutation, crossover, and drawing from nothing."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..settings import Choice, Setting
from .candidates import Candidate, Step, union
from .space import BUILDER, MODEL, SCALER, SELECTOR, Operator, Space

MAX_SIZE = 6
Steps = tuple[Step, ...]
Change = tuple[Steps, str]  # The new steps, and words that lead up to the parent's number.


class Breeder:
    """Makes candidates that lie in a space. A change that makes no sense gives back the parent."""

    def __init__(self, space: Space, rng: np.random.Generator) -> None:
        self.space, self.rng = space, rng

    def newcomer(self) -> Candidate:
        """A random candidate, more often of quick operators than of slow ones."""
        if not self.space.free:
            chosen: Steps = ()
            for slot in self.space.shape.slots:
                chosen += (self._draw(_unused(slot, chosen)),)
            return Candidate(chosen)
        model = (self._draw(self.space.shape.slots[-1]),)
        steps = self._insert(model)[0] if self.rng.random() < 0.5 else model
        return self._accept(steps, Candidate(model))

    def mutate(self, parent: Candidate) -> tuple[Candidate, str]:
        moves = [self._tune, self._replace, self._insert, self._remove, self._top_off]
        odds = [0.58, 0.12, 0.18, 0.08, 0.04] if self.space.free else [0.6, 0.4, 0, 0, 0]
        steps, words = moves[self.rng.choice(len(moves), p=odds)](parent.steps)
        return self._accept(steps, parent), words

    def cross(self, mother: Candidate, father: Candidate) -> Candidate:
        """Mix the settings of two of a kind; else put the start of one before the other's end."""
        ours, theirs = mother.steps, father.steps
        same = [step.name for step in ours] == [step.name for step in theirs]
        if same or not self.space.free:
            return self._accept(tuple(map(self._mix, ours, theirs)), mother)
        # A start that includes the mother's model stacks it under the father's.
        start = ours[: self.rng.integers(1, len(ours) + 1)]
        return self._accept(start + theirs[self.rng.integers(len(theirs)) :], mother)

    def stack(self, mother: Candidate, father: Candidate) -> Candidate:
        """Run one parent after the other, and have a simple model weigh what both predict."""
        weigher = self._weigher()
        steps: Steps = ()
        for step in mother.steps + father.steps:
            if step.name not in {weigher.name, *(each.name for each in steps)}:
                steps += (step,)
        return self._accept((*steps, weigher), mother)

    def _top_off(self, steps: Steps) -> Change:
        """A simple model on top can correct the old one's bias, as towards a common class."""
        weigher = self._weigher()
        return (*steps, weigher), f"put {weigher.name} on top of"

    def _weigher(self) -> Step:
        """The quickest model there is, which in the catalogue is the plain linear one."""
        return min(self.space.shape.slots[-1], key=lambda operator: operator.cost).default()

    def _tune(self, steps: Steps) -> Change:
        tunable = [step for step in Candidate(steps).leaves if step.settings]
        if not tunable:
            return self._replace(steps)
        step = tunable[-1] if self.rng.random() < 0.5 else self._pick(tunable)
        settings = self.space.operators[step.name].settings
        count = min(len(settings), 1 + self.rng.binomial(len(settings), 0.25))
        names = sorted(self.rng.choice(list(settings), count, replace=False).tolist())
        changes = {name: self._nudge(settings[name], step.settings[name]) for name in names}
        changed = [name for name in names if repr(changes[name]) != repr(step.settings[name])]
        return _swap(steps, step, step.with_settings(**changes)), f"mutated {', '.join(changed)} of"

    def _replace(self, steps: Steps) -> Change:
        index = int(self.rng.integers(len(steps)))
        old = steps[index]
        if not self.space.free:
            options: Sequence[Operator] = self.space.shape.slots[index]
        elif index == len(steps) - 1:
            options = self.space.shape.slots[-1]
        else:
            options = self.space.of_kind(self._kind(old))
        new = self._draw(_unused(options, steps))
        words = f"replaced {old.name} with {new.name} in"
        return (*steps[:index], new, *steps[index + 1 :]), words

    def _insert(self, steps: Steps) -> Change:
        kind = self.rng.choice([SCALER, SELECTOR, BUILDER, MODEL], p=[0.15, 0.15, 0.4, 0.3])
        if not (options := self.space.of_kind(kind)):
            return steps, ""
        new = self._draw(options)
        words = f"{'stacked' if kind == MODEL else 'added'} {new.name} in"
        index = int(self.rng.integers(len(steps)))
        if kind == BUILDER and self.rng.random() < 0.4:
            words = f"added {new.name} as a branch in"
            if index and self._kind(steps[index - 1]) == BUILDER and not steps[index - 1].branches:
                joined = union((new,), (steps[index - 1],))
                return (*steps[: index - 1], joined, *steps[index:]), words
            new = union((new,), ())
        return (*steps[:index], new, *steps[index:]), words

    def _remove(self, steps: Steps) -> Change:
        if len(steps) == 1:
            return self._tune(steps)
        index = int(self.rng.integers(len(steps) - 1))
        return steps[:index] + steps[index + 1 :], f"removed {steps[index].name} from"

    def _mix(self, ours: Step, theirs: Step) -> Step:
        if ours.name != theirs.name or ours.branches:
            return self._pick([ours, theirs])
        both = {name: (value, theirs.settings[name]) for name, value in ours.settings.items()}
        return Step(ours.name, {name: self._pick(values) for name, values in both.items()})

    def _nudge(self, setting: Setting, value: Any) -> Any:
        """Another choice, or a nearby number: mostly a small step, now and then a leap."""
        if isinstance(setting, Choice):
            others = [each for each in setting.values if repr(each) != repr(value)]
            return self._pick(others or [value])
        stride = self._pick([0.08, 0.15, 0.3])
        return setting.from_unit(setting.to_unit(value) + self.rng.normal(0, stride))

    def _draw(self, operators: Sequence[Operator]) -> Step:
        weights = np.array([max(op.cost, 1.0) for op in operators]) ** -0.5
        operator = operators[self.rng.choice(len(operators), p=weights / weights.sum())]
        return operator.default() if self.rng.random() < 0.5 else operator.sample(self.rng)

    def _accept(self, steps: Steps, fallback: Candidate) -> Candidate:
        if not self.space.free:
            return Candidate(steps) if _variety(steps) >= _variety(fallback.steps) else fallback
        candidate = Candidate(self._with_scaler(steps))
        return candidate if self._is_sensible(candidate) else fallback

    def _with_scaler(self, steps: Steps) -> Steps:
        """Put a scaler before the first operator that needs one, if there is none."""
        for index, step in enumerate(steps):
            if self._kind(step) == SCALER or step.name == "SplineTransformer":
                break
            if any(self.space.operators[s.name].wants_scaling for s in Candidate((step,)).leaves):
                return (*steps[:index], Step("StandardScaler"), *steps[index:])
        return steps

    def _is_sensible(self, candidate: Candidate) -> bool:
        """Not too long to explain, with no operator twice and no scaler that does nothing."""
        names = [step.name for step in candidate.leaves]
        kinds = [self._kind(step) for step in candidate.steps]
        rescaled = (SCALER, SCALER) in pairwise(kinds)
        blind = self.space.operators[candidate.model.name].ignores_scaling
        idle = rescaled or (blind and kinds[-2:-1] == [SCALER])
        return len(set(names)) == len(names) <= MAX_SIZE and not idle

    def _kind(self, step: Step) -> str:
        return BUILDER if step.branches else self.space.operators[step.name].kind

    def _pick(self, options: Sequence[Any]) -> Any:
        return options[int(self.rng.integers(len(options)))]


def _unused(operators: Sequence[Operator], steps: Steps) -> Sequence[Operator]:
    """The operators not yet among the steps, or all of them if there is no other choice."""
    names = {step.name for step in steps}
    return [op for op in operators if op.name not in names] or operators


def _variety(steps: Steps) -> int:
    return len({step.name for step in steps})


def _swap(steps: Steps, old: Step, new: Step) -> Steps:
    """The steps with this very step replaced, inside a union if that is where it is."""
    return tuple(
        union(*(_swap(branch, old, new) for branch in step.branches))
        if step.branches
        else (new if step is old else step)
        for step in steps
    )
