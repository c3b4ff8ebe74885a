"""The facts that a trace is made of. Names are for people; ids are identity."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Kind = Literal[
    "input",
    "transformer",
    "selector",
    "stacker",
    "sampler",
    "pass",
    "drop",
    "join",
    "member",
    "model",
]
Phase = Literal["train", "predict"]
Action = Literal["fit", "transform", "resample", "predict"]

INPUT = "input"
# The kinds of stage that hold a model.
MODELS = ("stacker", "member", "model")


@dataclass(frozen=True, slots=True, eq=False)
class Feature:
    """One version of one column. A column that passes a stage untouched is the same Feature.

    Attributes
    ----------
    id : int
        Its key in `Trace.features`. A parent's id is always smaller.
    name : str
        Unique within any table. A raw column keeps its name through scalers and selectors.
    short : str
        Its name under the heading of the stage that added it, such as "P(0)".
    stage : str or None
        The id of the stage that made this version; None for a raw column.
    origin : str or None
        The id of the stage that first added the column; None for an original column.
    parents : tuple of int
        The features that it is computed from.
    exact : bool
        False when its name or its lineage is assumed, here or at any stage on its way.
    labels : tuple or None
        The class labels, when the values are positions in this tuple.
    weights : sequence of float or None
        One weight per parent, when it is their weighted sum plus a constant.
    """

    id: int
    name: str
    short: str
    stage: str | None = None
    origin: str | None = None
    parents: tuple[int, ...] = field(default=(), repr=False)
    exact: bool = True
    labels: tuple[Any, ...] | None = field(default=None, repr=False)
    weights: Sequence[float] | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Stage:
    """One node of the graph: a leaf of the model, the input table, or a join of branches.

    Attributes
    ----------
    id, label : str
        Both unique in the trace, and the same each time the model is traced.
    estimator : object or None
        The user's own object. For a stacker it is the wrapper, and `inner` is its model.
    kind : str
        One of `Kind`.
    role : str
        A small caption, such as "scaler" or "final model".
    upstream : tuple of str
        The ids of the nodes that feed it.
    rows_from : str
        The id of the node whose rows it answers for. A sampler inside a stacker or a member
        changes the rows that the model learns from, but not these.
    inputs, outputs : tuple of Feature
        What it reads and hands on. A final model gives its prediction, then any probabilities.
    added, changed, dropped : list of str
        The columns that join the table, get new values in it, and leave it.
    uses_y, fitted : bool
        Whether fitting reads the target, and whether it has been fitted.
    error : str or None
        What it raised on the sampled rows.
    notes : tuple of str
        Sentences on guesses, replays, in-sample stacking and changes of width.
    path : tuple of str
        Where it is: ``"__".join(path)`` is its parameter name in `Trace.pipeline`.
    inner : object or None
        The object that did the learning: a stacker's model, otherwise `estimator`.
    learns : bool
        False when training leaves it as it is: it is stateless or frozen.
    out_of_fold : bool
        True when its training rows are answered by copies that did not see them.
    """

    id: str
    label: str
    estimator: Any = field(repr=False)
    kind: Kind
    role: str
    upstream: tuple[str, ...] = field(repr=False)
    rows_from: str = field(repr=False)
    inputs: tuple[Feature, ...] = field(repr=False)
    outputs: tuple[Feature, ...] = field(repr=False)
    added: list[str] = field(repr=False)
    changed: list[str] = field(repr=False)
    dropped: list[str] = field(repr=False)
    uses_y: bool = field(repr=False)
    fitted: bool = field(repr=False)
    error: str | None = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    path: tuple[str, ...] = field(repr=False)
    inner: Any = field(repr=False)
    learns: bool = field(repr=False)
    out_of_fold: bool = field(repr=False)


@dataclass(frozen=True)
class Step:
    """One thing that happens in training or prediction, with a sentence that says it."""

    stage: Stage
    action: Action
    text: str


class Fate(NamedTuple):
    """The final columns that depend on a column, and the stages at which a copy of it ends."""

    columns: tuple[Feature, ...]
    dropped_by: tuple[Stage, ...]


class Score(NamedTuple):
    """A model's score on the test rows, or on a sample of them."""

    metric: str
    value: float
    rows: int
    sampled: bool
