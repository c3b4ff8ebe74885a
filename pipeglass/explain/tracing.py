"""`trace`: what a model does to a table, stage by stage."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .engine import matrices
from .engine.estimators import call
from .engine.intake import Intake, open_model, sample_size
from .engine.lineage import Lineage
from .engine.matrices import Matrix
from .engine.plan import Source
from .engine.replaying import Replays
from .engine.running import Engine, Run, name_frame
from .engine.stages import StageMaker
from .experiments.progress import Progress
from .findings import Finding, find
from .model import Fate, Feature, Phase, Score, Stage, Step
from .steps import tell
from .words import counted


def trace(
    model: Any, X: Any = None, y: Any = None, X_test: Any = None, y_test: Any = None
) -> "Trace":
    """Follow a table through a fitted model, naming every column on the way.

    Neither the model nor the data is changed, and only a sample of the rows is run until more
    are asked for.

    Parameters
    ----------
    model : estimator
        A pipeline, a search that found one, or a bare estimator. Without data it may be unfitted.
    X, y : table and target, optional
        The training data: a pandas or polars frame, an array, a sparse matrix or a list of texts.
    X_test, y_test : table and target, optional
        The rows to predict. Without them, X is predicted.

    Returns
    -------
    Trace

    Examples
    --------
    >>> trace(pipeline, X_train, y_train).table().columns  # doctest: +SKIP
    """
    return Trace(model, X, y, X_test, y_test)


class Trace:
    """The stages of a model, the columns that each makes, and their values. Made by `trace`.

    Attributes
    ----------
    model, X, y, X_test, y_test
        As they were given.
    pipeline : estimator
        The model without the search around it, if any.
    scoring : str, callable or None
        The search's scoring.
    encode : callable or None
        Turns y into the codes that `pipeline` was trained on, if the search did so.
    per_row : dict
        The ``sample_weight`` and ``groups`` that a pipeglass search was given. A pickled search
        has None in place of their values.
    predictor : Predictor or None
        Gives the final model's answers for any table shaped like its input.
    task : {"classification", "regression", None}
    classes : tuple
        The class labels; empty unless the model is a fitted classifier.
    fitted : bool
        Whether every stage is fitted.
    nodes : list of Stage
        All that is drawn, in run order: the input, the stages, and the joins of branches.
    stages : list of Stage
        The nodes without the input and the joins.
    final : Stage or None
        The final model.
    """

    def __init__(self, model: Any, X: Any, y: Any, X_test: Any, y_test: Any) -> None:
        self.model, self.X, self.y, self.X_test, self.y_test = model, X, y, X_test, y_test
        self._plan = plan = open_model(model)
        self.pipeline, self.scoring, self.encode = plan.pipeline, plan.scoring, plan.encode
        self.per_row, self.predictor = plan.per_row, plan.predictor
        self.task, self.classes, self.fitted = plan.task, plan.classes, plan.fitted
        self._data, self._sample_size = Intake(plan, X, y, X_test, y_test), sample_size(plan)
        self._stages: dict[str, Stage] = {}
        self._engine = Engine(plan, self._stages, Replays())
        self._samples: dict[Phase, tuple[int, Run]] = {}
        maker = StageMaker(model, plan, self._stages, self.sample)
        maker.make_all(self._data.column_names(), self._data.notes())
        self.nodes = list(self._stages.values())
        self.stages = [node for node in self.nodes if node.kind not in ("input", "join")]
        self.final = next((node for node in self.nodes if node.kind == "model"), None)

    def __repr__(self) -> str:
        labels = [stage.label for stage in self.stages]
        shown = labels if len(labels) <= 8 else [*labels[:4], "…", *labels[-3:]]
        return f"<Trace of {counted(len(labels), 'stage')}: {', '.join(shown)}>"

    def node(self, node: Stage | str) -> Stage:
        """The node with this id or label."""
        key = node.id if isinstance(node, Stage) else node
        found = self._stages.get(key) or next((n for n in self.nodes if n.label == key), None)
        if found is None:
            raise KeyError(f"There is no stage {key!r}. The ids are: {', '.join(self._stages)}.")
        return found

    @property
    def features(self) -> dict[int, Feature]:
        """Every version of every column, by id."""
        return self._lineage.features

    def table(self, stage: Stage | str | None = None, phase: Phase = "predict") -> pd.DataFrame:
        """A stage's output for every row, under unique names and the data's own index.

        Parameters
        ----------
        stage : Stage or str, optional
            A stage or its id. By default, the table that the final model reads.
        phase : {"predict", "train"}
            "predict" runs `X_test` if given, else `X`. "train" is what the next stage was trained
            on; where that takes a replay, ``attrs["caveat"]`` of the result says so.
        """
        source, features = self._last if stage is None else self._output_of(stage)
        self._engine.replays.asked |= phase == "train"
        run = self.sample(phase)
        if run.sampled:
            run = self.run(phase)
            run.compute_alone(source.node)
        values = source.cut(run.values(source.node))
        frame = name_frame(matrices.to_whole_frame(values), features, run.index(source.node))
        if caveat := run.caveat(source.node):
            frame.attrs["caveat"] = caveat
        return frame

    def sources(self, column: Feature | str) -> set[str]:
        """The original columns behind a column: changing any other never changes it."""
        return self._lineage.sources(self._lineage.find(column))

    def source_weights(self, column: Feature | str) -> dict[str, float] | None:
        """The weight of each original column in a column; None unless the path is all linear."""
        return self._lineage.source_weights(self._lineage.find(column))

    def path(self, column: Feature | str) -> list[str]:
        """The ids of the nodes that carry a column or what it was made from, in run order."""
        return self._lineage.path(self._lineage.find(column))

    def onward(self, column: Feature | str) -> list[str]:
        """The ids of the nodes that read or carry a column or anything made from it."""
        return self._lineage.onward(self._lineage.find(column, raw_first=True))

    def fate(self, column: Feature | str) -> Fate:
        """The columns of `table()` that depend on a column, and the stages that dropped it."""
        return self._lineage.fate(self._lineage.find(column, raw_first=True))

    def steps(self, phase: Phase) -> list[Step]:
        """What happens in "train" or in "predict", in order."""
        return tell(self.stages, phase, self.sample(phase))

    @cached_property
    def findings(self) -> list[Finding]:
        """What is worth knowing, each with a `kind`, a `stage` and a `text`. Often nothing."""
        return find(self)

    def importances(
        self, by: str = "input", scoring: Any = None, n_repeats: int = 5, progress: Progress = True
    ) -> pd.DataFrame:
        """How far the score falls when columns are shuffled, on the test rows if they have y.

        Parameters
        ----------
        by : {"input", "stage", "column"}
            Shuffle each raw column; the columns of `table()` that each stage added, together; or
            each column of `table()`.
        scoring : str or scorer, optional
            By default the search's own, else accuracy or R².
        n_repeats : int
            How many shuffles to average.
        progress : bool or callable
            Whether to print progress when slow, or a function ``progress(done, total)``.

        Returns
        -------
        DataFrame
            By name, largest first: ``importance``, its ``std``, the id of the ``stage`` that added
            the column, and the final model's own ``coefficient`` or ``model importance``.
        """
        from .importances import importances  # sklearn.metrics is slow to import.

        return importances(self, by, scoring, n_repeats, progress)

    def why(
        self, row: Any, by: str = "stage", target: Any = None, progress: Progress = True
    ) -> pd.Series:
        """Shapley values: how each group of columns moves one row's answer from the average.

        Parameters
        ----------
        row : index label, or table of one row
            A label is looked for among the test rows, then among the training rows.
        by : {"stage", "input"}
            Group the columns of `table()` by the stage that added them, or take each raw column.
        target : class label, optional
            The class whose probability or score is explained. By default, the predicted one.
        progress : bool or callable
            Whether to print progress when slow, or a function ``progress(done, total)``.

        Returns
        -------
        Series
            Contributions that add up to ``attrs["prediction"] - attrs["baseline"]``.
            ``attrs["output"]`` names that number, and ``attrs["exact"]`` is False if sampled.
        """
        from .why import find_row, why

        return why(self, find_row(self, row), by, target, progress)

    def run(self, phase: Phase = "predict", rows: ArrayLike | None = None) -> Run:
        """The values of every node for the rows at these positions; by default, all."""
        positions = None if rows is None else np.asarray(rows, dtype=int).reshape(-1)
        self._engine.replays.asked |= phase == "train" and rows is None
        if phase == "train" and rows is not None and not (whole := self.sample(phase)).sampled:
            whole.has(self._plan.end)  # Makes the replays from which these rows are taken.
        return Run(self._engine, self._data.of(phase), positions, phase == "train")

    def sample(self, phase: Phase = "predict") -> Run:
        """A cached run of all the rows if they are few, else the first 50 and a seeded choice."""
        data, training = self._data.of(phase), phase == "train"
        # A sample that was taken before a replay is taken again after it.
        replays = len(self._engine.replays.tables) * (self.n_rows(phase) > self._sample_size)
        version = self._engine.replays.asked + replays if training else 0
        if phase not in self._samples or self._samples[phase][0] != version:
            rows = data.sample(self._sample_size) if data else None
            self._samples[phase] = version, Run(self._engine, data, rows, training)
        return self._samples[phase][1]

    def push(self, X_new: Any) -> Run:
        """Run new rows through prediction."""
        return Run(self._engine, self._data.read(X_new, None, ("X_new", "y")))

    def apply(self, stage: Stage | str, values: Matrix) -> Matrix:
        """One stage's output for any input shaped like `Run.input`."""
        return call(self._plan.nodes[self.node(stage).id].apply, matrices.duplicate(values))

    def locate(self, label: Any, phase: Phase = "predict") -> int:
        """The position of the row with this index label, given as itself or as typed text."""
        data = self._data.of(phase)
        if data is None:
            raise KeyError(f"There is no row {label!r}: this trace has no data to {phase} on.")
        return data.locate(label)

    def n_rows(self, phase: Phase = "predict") -> int:
        """The number of rows in a phase's data; 0 without data."""
        data = self._data.of(phase)
        return data.n_rows if data else 0

    def score(self) -> Score | None:
        """The metric, its value on the test rows, how many were used, and if they are a sample."""
        return self._score

    @cached_property
    def _score(self) -> Score | None:
        if self.y_test is None or self.final is None or self.task is None:
            return None
        from .experiments.scoring import score_test_rows  # sklearn.metrics is slow to import.

        return score_test_rows(self)

    @cached_property
    def _lineage(self) -> Lineage:
        return Lineage(self._stages, self._last[1])

    @cached_property
    def _last(self) -> tuple[Source, tuple[Feature, ...]]:
        """The table that the final model reads, or else the model's output."""
        if self.final is None:
            return self._output_of(self._plan.end)
        return self._plan.nodes[self.final.id].sources[0], self.final.inputs

    def _output_of(self, stage: Stage | str) -> tuple[Source, tuple[Feature, ...]]:
        node = self.node(stage)
        return Source(node.id), node.outputs
