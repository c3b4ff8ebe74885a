"""The catalogue, and what can be bred from it."""

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_regression

from pipeglass.automl.pipelines.assembly import Assembler
from pipeglass.automl.pipelines.candidates import Candidate, Step
from pipeglass.automl.pipelines.catalogue import Profile, default_operators, operators_by_name_only
from pipeglass.automl.pipelines.spaces import make_space
from pipeglass.automl.pipelines.variation import Breeder
from pipeglass.automl.settings import Choice, Float, Int

CLASSES, NUMBERS = Profile(80, 6, classes=2, imbalanced=True), Profile(80, 6, spread=100)


def breed(template, count=600):
    space = make_space(None, template, CLASSES, needs=("predict",), weighted=False)
    rng = np.random.default_rng(0)
    breeder = Breeder(space, rng)
    family = [breeder.newcomer() for _ in range(10)]
    for _ in range(count):
        mother, father = (family[i] for i in rng.integers(len(family), size=2))
        family += [breeder.mutate(mother)[0], breeder.cross(mother, father)]
        family += [breeder.stack(mother, father)] * space.free
    return space, family


def test_children_are_valid_and_take_every_kind_of_shape():
    space, family = breed(None)
    for child in family:
        assert space.operators[child.model.name].kind == "model"
        assert len({step.name for step in child.leaves}) == child.size <= 6
        assert all(any(step.branches) for step in child.steps if step.branches), "two plain copies"
        for step in child.leaves:
            settings = space.operators[step.name].settings
            assert all(-0.1 < settings[k].to_unit(v) < 1.1 for k, v in step.settings.items())
    inner = {space.operators[step.name].kind for child in family for step in child.leaves[:-1]}
    assert inner == {"scaler", "selector", "builder", "model"}
    assert any(step.branches for child in family for step in child.steps)


def test_stacking_runs_both_parents_under_a_linear_model():
    space = make_space(None, None, NUMBERS, needs=("predict",), weighted=False)
    mother, father = (
        Candidate((Step("StandardScaler"), space.operators[name].default()))
        for name in ("SVR", "MLPRegressor")
    )
    child = Breeder(space, np.random.default_rng(0)).stack(mother, father)
    assert [step.name for step in child.steps] == ["StandardScaler", "SVR", "MLPRegressor", "Ridge"]


def test_children_keep_to_a_template():
    space, family = breed("Selector-LinearSVC-Classifier", 100)
    assert len(set(family)) > 50
    for selector, stacker, model in (child.steps for child in family):
        assert space.operators[selector.name].kind == "selector"
        assert (stacker.name, space.operators[model.name].kind) == ("LinearSVC", "model")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("data", [CLASSES, NUMBERS])
def test_every_operator_fits(data):
    make = make_classification if data.classes else make_regression
    X, y = make(80, 6, random_state=0)
    operators = {op.name: op for op in operators_by_name_only(data) + default_operators(data)}
    last = operators[f"DecisionTree{data.suffix}"].default()
    for operator in operators.values():
        steps = Step("MinMaxScaler"), operator.default(), last
        candidate = Candidate(steps[:2] if operator.kind == "model" else steps)
        pipeline = Assembler(operators, seed=0).pipeline(candidate)
        assert pipeline.fit(X, y).predict(X).shape == y.shape


def test_settings_cover_their_ranges_evenly():
    units = np.linspace(0.0005, 0.9995, 1000)
    assert np.bincount([Int(0, 3).from_unit(unit) for unit in units]).tolist() == [250] * 4
    assert Float(0.01, 100, log=True).from_unit(0.75) == pytest.approx(10)
    assert Int(1, 50, log=True).from_unit(0) == 1
    choice = Choice([None, [1], lambda: 1, lambda: 2])
    assert len(choice.values) == 4
    assert all(choice.from_unit(choice.to_unit(value)) is value for value in choice.values)
