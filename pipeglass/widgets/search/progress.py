"""The two charts of the first tab: score against time, and score against size."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ...automl.trials import PRUNED, Trial
from .plot import Dot, Scale, ScoreAxis, staircase, thinned
from .record import FAILED, FULL, PARTIAL, Record
from .words import time_unit

# More would slow every click, and show nothing new.
MOST_DOTS = {FULL: 300, PARTIAL: 300, PRUNED: 200, FAILED: 60}
_GOLDEN = 0.618034  # Its multiples spread dots evenly, with no randomness.


@dataclass(frozen=True)
class Chart:
    """Trials as dots, by standing, and the leading ones joined by a line."""

    x: Scale
    y: ScoreAxis
    x_label: str
    dots: Mapping[str, Sequence[Dot]]
    leaders: Sequence[Dot]
    winner: Dot | None
    thinned: bool

    @property
    def line(self) -> str:
        """The path through the leaders."""
        return staircase(self.leaders)

    @property
    def trials(self) -> list[Trial]:
        """Those that can be clicked."""
        others = (dot for dots in self.dots.values() for dot in dots)
        return [dot.trial for dot in (*self.leaders, *others)]


def against_time(record: Record) -> Chart:
    """Every trial where it ended, and the best full score so far."""
    unit, length = time_unit(record.end) if record.timed else ("", 1)
    # In a short search, starting the workers takes most of the time, and would take the chart.
    first = min(map(record.moment, record.trials), default=0)
    start = first * 0.97 / length if record.timed and first > record.end / 2 else 0
    x = Scale(start, max(record.end / length * 1.03, 0.01), 1, whole_numbers=not record.timed)
    label = (
        f"time since the start ({unit})" if record.timed else "trial number (no times were kept)"
    )
    scores = [trial.score for trial in record.trials if trial.scored]
    # Early leaders may lie off the scale: a poor first trial would flatten all that follows.
    keep = [trial.score for trial in (*record.improvements[-2:], record.winner) if trial]
    y = ScoreAxis.around(scores, keep, failures=bool(record.by_standing[FAILED]))
    groups = {**record.by_standing, FULL: record.ranked}
    return _chart(
        record, x, y, label, groups, record.improvements, lambda t: record.moment(t) / length
    )


def against_size(record: Record) -> Chart:
    """Full scores by the number of operators, and their Pareto front."""
    sizes = [trial.candidate.size for trial in record.ranked]
    x = Scale(min(sizes, default=1) - 0.5, max(sizes, default=1) + 0.5, whole_numbers=True)
    y = ScoreAxis.around([t.score for t in record.ranked], [t.score for t in record.front[-3:]])
    exact = {trial.number for trial in (*record.front, record.winner) if trial}

    def spread(trial: Trial) -> float:
        offset = 0 if trial.number in exact else (trial.number * _GOLDEN % 1 - 0.5) * 0.5
        return trial.candidate.size + offset

    label = "size (number of operators)"
    return _chart(record, x, y, label, {FULL: record.ranked}, record.front, spread)


def _chart(
    record: Record,
    x: Scale,
    y: ScoreAxis,
    label: str,
    groups: Mapping[str, Sequence[Trial]],
    leaders: Sequence[Trial],
    across: Callable[[Trial], float],
) -> Chart:
    def dot(trial: Trial) -> Dot:
        return Dot(trial, x(across(trial)), y(trial.score) if trial.scored else y.failed or 0)

    dots = {
        standing: thinned([dot(trial) for trial in trials], MOST_DOTS[standing])
        for standing, trials in groups.items()
        if trials
    }
    crowded = any(len(trials) > MOST_DOTS[standing] for standing, trials in groups.items())
    winner = record.winner
    starred = dot(winner) if winner and record.standing(winner) in dots else None
    return Chart(x, y, label, dots, [dot(trial) for trial in leaders], starred, crowded)
