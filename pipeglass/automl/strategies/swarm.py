"""Particle swarm optimisation, with the constriction of Clerc and Kennedy (2002)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..trials import Trial
from .base import Problem, Proposals, Strategy
from .cube import Cube
from .options import check_counts, check_number
from .record import Move, Record

# After this many steps that reach nothing new, the swarm has collapsed and starts afresh.
IDLE_STEPS = 5


@dataclass
class Swarm(Strategy):
    """Fly particles through the space, each pulled to its own best trial and to the swarm's.

    Parameters
    ----------
    n_particles : int
    inertia : float
        The share of its velocity that a particle keeps.
    pull : float
        The strength of each of the two pulls.
    """

    n_particles: int = 10
    inertia: float = 0.7298
    pull: float = 1.4962

    def __post_init__(self) -> None:
        check_counts(self, n_particles=2)
        check_number(self, "inertia", 0, 1)
        check_number(self, "pull", 0)

    def propose(self, problem: Problem) -> Proposals:
        record = Record(Cube(problem.space.shape), np.random.default_rng(problem.seed))
        moves = record.opening(self.n_particles)
        while moves:
            trials = yield from record.run(moves)
            # With more models than particles, the best of them become the swarm.
            kept = sorted(np.argsort([-t.score for t in trials], kind="stable")[: self.n_particles])
            yield from self._fly(record, [moves[i].row for i in kept], [trials[i] for i in kept])
            reason = "drawn at random for a new swarm, as the last had settled"
            moves = list(
                filter(None, (record.random_move(reason) for _ in range(self.n_particles)))
            )

    def _fly(self, record: Record, rows: list[np.ndarray], bests: list[Trial]) -> Proposals:
        rng, x = record.rng, np.array(rows)
        own, velocity, idle = x.copy(), (rng.random(x.shape) - x) / 4, 0
        while idle < IDLE_STEPS:
            leader = int(np.argmax([trial.score for trial in bests]))
            pulls = rng.random(x.shape) * (own - x) + rng.random(x.shape) * (own[leader] - x)
            velocity = self.inertia * velocity + self.pull * pulls
            x, free = np.clip(x + velocity, 0, 1), x + velocity
            velocity[x != free] = 0  # Or a particle would go on pressing against the wall.
            known = len(record.trials)
            moves = [_move(i, row, bests[i], bests[leader]) for i, row in enumerate(x)]
            for i, trial in enumerate((yield from record.run(moves))):
                if trial.score > bests[i].score:
                    own[i], bests[i] = x[i], trial
            idle = 0 if len(record.trials) > known else idle + 1


def _move(particle: int, row: np.ndarray, own: Trial, leader: Trial) -> Move:
    name = f"particle {particle + 1}"
    if own is leader:
        return Move(
            row, f"{name}, flying around its best and the swarm's, #{own.number}", (own.number,)
        )
    reason = f"{name}, pulled to its best #{own.number} and the swarm's #{leader.number}"
    return Move(row, reason, (own.number, leader.number))
