"""A search at one moment, whoever ran it, and what follows from its trials."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from ...automl.trials import OK, PRUNED, Trial

FULL, PARTIAL, FAILED = "full", "partial", "failed"
UNSTARTED, RUNNING, FINISHED = "unstarted", "running", "finished"


@dataclass(frozen=True)
class Record:
    """What the search view shows.

    Attributes
    ----------
    trials
        In order of their numbers, which count from 0.
    status
        `UNSTARTED` until a fit begins, and then the search's own `status_`.
    folds
        How many a full score is the mean of; 0 if that is not known.
    roles
        What an operator is, by its name, when it is not the final model.
    timed
        Whether the trials carry times.
    preference
        Why the winner may lack the highest score.
    playoff
        Each finalist's score on fresh folds and the count of those, by its number.
    """

    title: str
    trials: Sequence[Trial] = ()
    winner: Trial | None = None
    status: str = FINISHED
    interrupted: bool = False
    metric: str = "score"
    folds: int = 0
    roles: Mapping[str, str] = field(default_factory=dict)
    timed: bool = True
    beliefs: Any = None
    preference: str = ""
    playoff: Mapping[int, tuple[float, int]] = field(default_factory=dict)

    def standing(self, trial: Trial) -> str:
        """How far a trial's score counts. Only full ones are ever ranked against each other."""
        if trial.status != OK:
            return PRUNED if trial.status == PRUNED else FAILED
        whole = trial.fraction == 1 and len(trial.fold_scores) >= self.folds
        return FULL if whole else PARTIAL

    @cached_property
    def by_standing(self) -> dict[str, list[Trial]]:
        """The trials of each standing, the most trustworthy standing first."""
        groups: dict[str, list[Trial]] = {FULL: [], PARTIAL: [], PRUNED: [], FAILED: []}
        for trial in self.trials:
            groups[self.standing(trial)].append(trial)
        return groups

    @cached_property
    def ranked(self) -> list[Trial]:
        """The trials with a full score, highest first."""
        return sorted(self.by_standing[FULL], key=lambda trial: -trial.score)

    @cached_property
    def improvements(self) -> list[Trial]:
        """Each trial that had the highest full score when it ended."""
        return _rising(sorted(self.by_standing[FULL], key=self.moment))

    @cached_property
    def front(self) -> list[Trial]:
        """The Pareto front: the best of each size, if it beats every smaller pipeline."""
        return _rising(sorted(self.ranked, key=lambda trial: trial.candidate.size))

    @cached_property
    def causes(self) -> list[tuple[str | None, int]]:
        """The reasons for failures and their counts, the commonest first."""
        return Counter(trial.error for trial in self.by_standing[FAILED]).most_common()

    @cached_property
    def end(self) -> float:
        """The moment of the last trial."""
        return max(map(self.moment, self.trials), default=0.0)

    def moment(self, trial: Trial) -> float:
        """When a trial ended, in seconds; or its number, if the search kept no times."""
        return trial.elapsed if self.timed else trial.number

    def trial(self, number: str) -> Trial | None:
        """The trial that a page's `selected` names. Until one is chosen, that is the winner."""
        if not number:
            return self.winner
        if not (number.isdecimal() and int(number) < len(self.trials)):
            raise LookupError(f"There is no trial {number!r}; the search has {len(self.trials):,}.")
        return self.trials[int(number)]


class Data(NamedTuple):
    """The rows to fit a trial on, and to test it on."""

    X: Any = None
    y: Any = None
    X_test: Any = None
    y_test: Any = None


class Reader(Protocol):
    """What the view needs from one kind of search."""

    search: Any

    def record(self) -> Record:
        """The search as it stands."""

    def training_data(self) -> tuple[Any, Any]:
        """The `X` and `y` of the last fit, or None for each if the search does not have them."""

    def fit(self, trial: Trial, X: Any, y: Any) -> Any:
        """A new pipeline, fitted as the trial's would have been had it won."""


def stand_in(search: Any, **attributes: Any) -> Any:
    """A shallow copy with other attributes, in which the explorer finds the metric and labels."""
    twin = object.__new__(type(search))
    vars(twin).update(vars(search), **attributes)
    return twin


def _rising(trials: Sequence[Trial]) -> list[Trial]:
    kept: list[Trial] = []
    for trial in trials:
        if not kept or trial.score > kept[-1].score:
            kept.append(trial)
    return kept
