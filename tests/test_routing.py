import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from pipeglass import StackingEstimator
from pipeglass.routing import fit_pipeline

X = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=["a", "b", "c"])
WEIGHTS = np.arange(30.0)


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_weights_and_groups_reach_the_branches_of_a_column_transformer(output):
    inner = StackingEstimator(Ridge(), cv=LeaveOneGroupOut())  # It cannot fit without groups.
    branches = [("scale", StandardScaler(), ["a"]), ("stack", inner, ["b"])]
    splitter = ColumnTransformer(branches, remainder=StandardScaler()).set_output(transform=output)
    stacker = StackingEstimator(make_pipeline(splitter, Ridge()), cv=2)
    stacker.fit(X, X.a, sample_weight=WEIGHTS, groups=np.arange(30) % 6)
    fitted = stacker.estimator_[0]
    for name, column in (("scale", X.a), ("remainder", X.c)):
        assert_allclose(fitted.named_transformers_[name].mean_, np.average(column, weights=WEIGHTS))
    assert b"routing" not in pickle.dumps(fitted)
    assert stacker.transform(X).shape == (30, 4)


def test_a_union_hands_on_a_frame_with_weights_as_it_does_without():
    union = make_union(StandardScaler(), MinMaxScaler()).set_output(transform="pandas")
    by_name = make_column_transformer(("passthrough", ["standardscaler__a"]))
    model = fit_pipeline(make_pipeline(union, by_name, Ridge()), X, X.a, {"sample_weight": WEIGHTS})
    assert_allclose(np.average(model[:-1].transform(X), axis=0, weights=WEIGHTS), 0, atol=1e-12)


def test_a_failed_fit_leaves_the_branches_as_they_were():
    scaler = StandardScaler()
    splitter = make_column_transformer((scaler, ["absent"]))
    with pytest.raises(ValueError, match="column"):
        fit_pipeline(make_pipeline(splitter, Ridge()), X, X.a, {"sample_weight": WEIGHTS})
    assert splitter.transformers[0][1] is scaler
