import numpy as np
import pytest
from numpy.testing import assert_allclose

import pipeglass as pg


@pytest.fixture(scope="session")
def dask_client():
    """A worker for TPOT 1.x in this process. Its own default would start a whole cluster."""
    from distributed import Client

    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with Client(processes=False, n_workers=1, threads_per_worker=1, **loopback) as client:
        yield client


@pytest.fixture
def check_trace():
    """Checks a model's trace against `final_input(X)`, the table that its last stage reads."""

    def check(model, X, y, final_input):
        before = X.copy()
        trace = pg.trace(model, X, y)
        table, expected = trace.table(), final_input(X.copy())
        assert not [stage.error for stage in trace.stages if stage.error]
        assert all(feature.exact for feature in trace.features.values())
        assert table.columns.is_unique
        assert_allclose(table.astype(float), expected)
        predicted = list(model.predict(X.copy()))
        assert list(trace.table(trace.final).iloc[:, 0]) == pytest.approx(predicted)
        assert trace.table(phase="train").shape == table.shape
        assert len(pg.trace(model).final.inputs) == table.shape[1]
        for position, raw in enumerate(trace.nodes[0].outputs):
            shuffled = X.copy()
            cells = getattr(shuffled, "iloc", shuffled)
            cells[:, position] = np.roll(np.asarray(X)[:, position], 7)
            moved = ~np.isclose(final_input(shuffled), expected).all(axis=0)
            assert all(raw.name in trace.sources(name) for name in table.columns[moved])
        assert np.array_equal(np.asarray(X).astype(str), np.asarray(before).astype(str))
        return trace

    return check
