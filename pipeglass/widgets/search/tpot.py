"""The history of a fitted TPOT 0.12 or 1.x object, read without importing TPOT."""

import inspect
import math
from collections.abc import Mapping
from copy import deepcopy
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import FeatureUnion, Pipeline

from ...automl.parsing import ParseError, parse
from ...automl.parsing.source import Source
from ...automl.parsing.syntax import Call, Word
from ...automl.parsing.syntax import Reader as CallReader
from ...automl.pipelines.candidates import Candidate, Step, union
from ...automl.trials import FAILED, OK, TIMEOUT, Proposal, Trial
from ...explain.words import metric_name
from .record import Reader, Record, stand_in

_UNREADABLE = Candidate((Step("(unreadable)"),))
_UNKNOWN = -1  # In place of the number of a parent that is not in the history.
_NEVER_RUN = 5000  # TPOT 0.12's operator count for a pipeline that it refused.


def tpot_reader(search: Any) -> Reader | None:
    """The reader for a TPOT object; None for anything else."""
    if not any(base.__module__.partition(".")[0] == "tpot" for base in type(search).__mro__):
        return None
    if getattr(search, "evaluated_individuals_", None):
        return Tpot0(stand_in(search))
    if getattr(search, "evaluated_individuals", None) is not None:
        return Tpot1(stand_in(search))
    raise NotFittedError(
        f"This {type(search).__name__} has no history. TPOT's can be shown once fit has ended."
    )


class Tpot0:
    """TPOT 0.12 keeps each pipeline as text, with its score and its parents but no times."""

    def __init__(self, search: Any) -> None:
        self.search = search
        self._history = dict(search.evaluated_individuals_)
        self._numbers = {text: number for number, text in enumerate(self._history)}

    def record(self) -> Record:
        """The history as trials."""
        trials = [self._trial(text, facts) for text, facts in self._history.items()]
        winner = self._numbers.get(str(self.search._optimized_pipeline))
        return Record(
            title="TPOT search",
            trials=trials,
            winner=None if winner is None else trials[winner],
            metric=metric_name(self.search.scoring_function),
            roles={op.__name__: "stacker" for op in self.search.operators if op.root},
            timed=False,
        )

    def training_data(self) -> tuple[Any, Any]:
        """TPOT keeps none."""
        return None, None

    def fit(self, trial: Trial, X: Any, y: Any) -> Any:
        """The trial's text as a pipeline. Like TPOT's, it is fitted on an array with no gaps."""
        pipeline = parse(list(self._history)[trial.number], random_state=self.search.random_state)
        imputer = self.search._fitted_imputer
        return pipeline.fit(np.array(X if imputer is None else imputer.transform(X)), np.array(y))

    def _trial(self, text: str, facts: Mapping[str, Any]) -> Trial:
        number, origins = self._numbers[text], facts["predecessor"]
        parents = [self._numbers.get(origin, _UNKNOWN) for origin in origins]
        bred = "mutation" if len(origins) == 1 else "crossover"
        kind = "random start" if "ROOT" in origins else bred
        proposal = _proposal(_read_text(text), kind, parents, number)
        if math.isfinite(score := float(facts["internal_cv_score"])):
            return Trial(number, proposal, OK, score)
        if facts["operator_count"] == _NEVER_RUN:
            return Trial(number, proposal, FAILED, error="TPOT refused to run it.")
        return Trial(number, proposal, FAILED, error="Failed or timed out; TPOT keeps no cause.")


class Tpot1:
    """TPOT 1.x keeps a table with each pipeline as an estimator."""

    def __init__(self, search: Any) -> None:
        self.search = search
        self._history = search.evaluated_individuals
        self._encoder = search.label_encoder_
        self._roles: dict[str, str] = {}
        # The view ranks upwards, so a score that TPOT minimised is shown negated.
        weight = search.objective_function_weights[0]
        self._sign = 1 if (weight > 0) == search.bigger_is_better else -1

    def record(self) -> Record:
        """The history as trials. The score is that of TPOT's first objective."""
        search, history = self.search, self._history
        numbers = {label: number for number, label in enumerate(history.index)}
        began, ended = (history[f"{name} Timestamp"] for name in ("Submitted", "Completed"))
        # One that was never scored has no times, and is put where the one before it ended.
        history = history.assign(
            seconds=(ended - began).fillna(0), elapsed=(ended - began.min()).ffill().fillna(0)
        )
        trials = [self._trial(n, row, numbers) for n, row in enumerate(history.to_dict("records"))]
        chosen = getattr(search, "selected_best_score", None)
        scorers = search.scorers if isinstance(search.scorers, list | tuple) else [search.scorers]
        metric = metric_name(scorers[0]) if scorers else search.objective_names[0]
        return Record(
            title="TPOT search",
            trials=trials,
            winner=None if chosen is None else trials[numbers[chosen.name]],
            metric=metric if self._sign > 0 else f"negated {metric}",
            roles=self._roles,
            preference="TPOT chose it by more than this score",
        )

    def training_data(self) -> tuple[Any, Any]:
        """TPOT keeps none."""
        return None, None

    def fit(self, trial: Trial, X: Any, y: Any) -> Any:
        """A copy of the trial's pipeline, fitted on TPOT's codes for the labels."""
        pipeline = deepcopy(self._history["Instance"].iloc[trial.number])
        if pipeline is None:
            raise ValueError("TPOT could not build this pipeline.")
        codes = y if self._encoder is None else self._encoder.transform(y)
        return pipeline.fit(deepcopy(X), codes)

    def _trial(self, number: int, row: Any, numbers: Mapping[Any, int]) -> Trial:
        kind, origins = _variation(row["Parents"], str(row["Variation_Function"]))
        pipeline = row["Instance"]
        if pipeline is not None and self.search._preprocessing_pipeline is not None:
            pipeline = pipeline[-1]  # As in our own searches, cleaning is not part of a candidate.
        steps = self._steps(pipeline)
        candidate = _Unfolded(steps) if steps else _UNREADABLE
        score = self._sign * float(pd.to_numeric(row[self.search.objective_names[0]], "coerce"))
        status, error = _outcome(score, row.get("Eval Error"))
        budget = row.get("Budget")
        return Trial(
            number,
            _proposal(
                candidate, kind, [numbers.get(origin, _UNKNOWN) for origin in origins], number
            ),
            status,
            score if status == OK else -math.inf,
            fraction=float(budget) if pd.notna(budget) else 1.0,
            error=error,
            seconds=row["seconds"],
            elapsed=row["elapsed"],
        )

    def _steps(self, estimator: Any) -> tuple[Step, ...]:
        """An estimator as a chain of steps, less the containers and fillers that TPOT adds."""
        name = type(estimator).__name__
        if isinstance(estimator, Pipeline):
            return tuple(step for _, part in estimator.steps for step in self._steps(part))
        if isinstance(estimator, FeatureUnion):
            parts = [part for _, part in estimator.transformer_list]
            used = [part for part in parts if type(part).__name__ != "SkipTransformer"]
            return _joined([self._steps(part) for part in used])
        if name == "GraphPipeline":
            return self._unfold(estimator.graph.nodes, estimator.root, {})
        if name == "EstimatorTransformer":
            return self._steps(estimator.estimator)
        if name in ("Passthrough", "SkipTransformer", "str", "NoneType"):
            return ()
        if is_classifier(estimator) or is_regressor(estimator):
            self._roles[name] = "stacker"
        return (Step(name, _settings(estimator)),)

    def _unfold(self, nodes: Any, name: str, done: dict[str, tuple[Step, ...]]) -> tuple[Step, ...]:
        if name not in done:
            feeds = [self._unfold(nodes, feed, done) for feed in nodes[name]["successors"]]
            done[name] = (*_joined(feeds), *self._steps(nodes[name]["instance"]))
        return done[name]


class _Unfolded(Candidate):
    """A graph as a tree. A step that feeds several is in each branch, yet is counted once."""

    @cached_property
    def leaves(self) -> tuple[Step, ...]:
        return tuple({id(step): step for step in Candidate(self.steps).leaves}.values())


def _proposal(candidate: Candidate, kind: str, parents: list[int], number: int) -> Proposal:
    def known(parent: int) -> bool:
        return _UNKNOWN < parent < number

    names = [f"#{parent}" if known(parent) else "an unrecorded one" for parent in parents]
    reason = kind if kind == "random start" else f"{kind} of {' and '.join(names)}"
    # The first parent is the one that changes are told against, so no other may take its place.
    return Proposal(candidate, reason, tuple(takewhile(known, parents)))


def _variation(parents: Any, functions: str) -> tuple[str, tuple[Any, ...]]:
    """How TPOT 1.x made a pipeline, and from which others."""
    if not isinstance(parents, tuple):
        return "random start", ()
    mutated, crossed = "mutate" in functions, "crossover" in functions
    if mutated and not crossed:  # Two parents are drawn and listed, yet only the first is used.
        return "mutation", parents[:1]
    if crossed:
        return "mutation and crossover" if mutated else "crossover", parents
    return "variation", parents


def _outcome(score: float, error: Any) -> tuple[str, str | None]:
    if math.isfinite(score):
        return OK, None
    if error == "TIMEOUT":
        return TIMEOUT, "It ran out of time."
    if isinstance(error, str):
        return FAILED, f"TPOT marked it {error}, and keeps no cause."
    return FAILED, "TPOT did not finish scoring it."


def _joined(branches: list[tuple[Step, ...]]) -> tuple[Step, ...]:
    """Branches side by side. A branch that is itself only a union is opened up."""
    flat = [
        branch
        for steps in branches
        for branch in (steps[0].branches if len(steps) == 1 and steps[0].branches else [steps])
    ]
    return (union(*flat),) if len(flat) > 1 else flat[0] if flat else ()


def _settings(estimator: Any) -> dict[str, Any]:
    """Those that are not the defaults, with any estimator among them as text."""
    defaults = inspect.signature(type(estimator)).parameters
    return {
        name: " ".join(repr(value).split()) if hasattr(value, "fit") else value
        for name, value in estimator.get_params(deep=False).items()
        if name not in ("random_state", "n_jobs", "verbose")
        and repr(value) != repr(defaults[name].default if name in defaults else None)
    }


def _read_text(text: str) -> Candidate:
    try:
        steps = _chain(CallReader(Source(text), 0).call())
    except ParseError:
        return _UNREADABLE
    return Candidate(steps)


def _chain(node: Any) -> tuple[Step, ...]:
    """In TPOT's text each operator's first argument is its input."""
    if not isinstance(node, Call):
        return ()
    inputs = [_chain(argument) for argument in node.arguments]
    if node.name == "CombineDFs":
        return _joined(inputs)
    settings = {
        key.rpartition("__")[2]: value.text if isinstance(value, Word) else value
        for key, value in node.keywords.items()
    }
    return (*_joined(inputs[:1]), Step(node.name, settings))
