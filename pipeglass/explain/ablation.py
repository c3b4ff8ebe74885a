"""`ablate`: did each stage help?"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from .experiments.progress import Progress
from .experiments.refitting import Outcome, Trials
from .experiments.variants import Anatomy
from .tracing import Trace, trace

CONFIDENCE = 0.95
# A difference below this share of the score is rounding, however steady it is.
_ROUNDING = 1e-9
_NO_ANSWER = "No other model is there to give the answer."
_COLUMNS = ["stage", "score", "difference", "low", "high", "fit_seconds", "verdict", "reason"]


def ablate(
    model: Any,
    X: Any,
    y: Any,
    scoring: Any = None,
    cv: Any = None,
    groups: Any = None,
    n_jobs: int | None = None,
    progress: Progress = True,
    sample_weight: Any = None,
) -> pd.DataFrame:
    """Cross-validate a pipeline without each stage or branch, and each stacked model alone.

    Only copies are fitted, all on the same folds.

    Parameters
    ----------
    model : estimator or Trace
        A pipeline, fitted or not, or a fitted search.
    X, y : table and target
        The training data.
    scoring : str or scorer, optional
        By default the search's own, else accuracy or R².
    cv : int, splitter or iterable of splits, optional
        As in scikit-learn; by default the search's own folds, else 5. With `groups`, a number of
        folds keeps each group together.
    groups : array, optional
        A group label for each row.
    n_jobs : int, optional
        How many folds to run at once.
    progress : bool or callable
        Whether to print progress when slow, or a function ``progress(done, total)``.
    sample_weight : array, optional
        The weights that the model was fitted with, for the scorer and every step that takes them.
        A pipeglass search lends its own.

    Returns
    -------
    DataFrame
        A row per variant, such as "without PCA" or "LinearSVC alone". ``difference`` is the whole
        pipeline's score less the variant's ``score``, and ``low`` to ``high`` is its 95% interval.
        The ``verdict`` is about what was taken out: "helps", "hurts", "no clear effect", or
        "required", with the ``reason``. ``attrs`` has the whole pipeline's own figures, names
        the folds under ``cv``, and says whether the rows were ``weighted``.
    """
    traced = structure_of(model)
    trials = Trials(traced, X, y, scoring, cv, groups, n_jobs, sample_weight)
    anatomy = Anatomy(traced)
    variants = anatomy.variants()
    runnable = [variant.model for variant in variants if variant.model is not None]
    outcomes = iter(trials.run([anatomy.whole, *runnable], anatomy.stackers, progress))
    whole = next(outcomes)
    absent = Outcome(whole.scores * np.nan, np.nan, _NO_ANSWER)
    held_out = np.mean([len(test) / len(train) for train, test in trials.folds])
    rows = [
        (
            variant.stage.id,
            *_judge(whole, absent if variant.model is None else next(outcomes), held_out),
        )
        for variant in variants
    ]
    names = pd.Index([variant.name for variant in variants], name="variant")
    frame = pd.DataFrame(rows, names, _COLUMNS)
    frame.attrs = {
        **trials.facts,
        "score": float(whole.scores.mean()),
        "fit_seconds": whole.seconds,
        "folds": len(trials.folds),
    }
    return frame


def structure_of(model: Any) -> Trace:
    """The model's trace, which is needed for its stages and their paths alone."""
    return model if isinstance(model, Trace) else trace(model)


def interval(differences: np.ndarray, held_out: float) -> tuple[float, float]:
    """Nadeau and Bengio's corrected t interval for the mean of the differences by fold.

    Folds share training rows, so the variance grows by `held_out`: test rows per training row.
    """
    folds = len(differences)
    error = np.sqrt(differences.var(ddof=1) * (1 / folds + held_out))
    margin = stdtrit(folds - 1, (1 + CONFIDENCE) / 2) * error
    return differences.mean() - margin, differences.mean() + margin


def _judge(whole: Outcome, variant: Outcome, held_out: Any) -> tuple[Any, ...]:
    differences = whole.scores - variant.scores
    differences[np.abs(differences) <= _ROUNDING * np.abs(whole.scores)] = 0
    low, high = interval(differences, held_out)
    verdict = "helps" if low > 0 else "hurts" if high < 0 else "no clear effect"
    figures = variant.scores.mean(), differences.mean(), low, high, variant.seconds
    return *figures, "required" if variant.error else verdict, variant.error
