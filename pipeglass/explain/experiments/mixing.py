"""Tables whose rows are pieced together from other rows, for shuffling and for Shapley values."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..engine import matrices
from ..engine.matrices import Matrix

# Few rows too, since a pipeline may widen a table a thousandfold.
_BATCH_CELLS, _BATCH_ROWS = 2_000_000, 5_000


def compose(pool: Matrix, groups: np.ndarray, donors: np.ndarray) -> Matrix:
    """A table of the pool's kind whose row i takes group g's columns from row ``donors[i, g]``.

    `groups` gives the group of each of the pool's columns.
    """
    if matrices.is_flat(pool) or (groups == groups[0]).all():
        return matrices.take_rows(pool, donors[:, groups[0]])
    if sparse.issparse(pool):
        order, by_column = np.argsort(groups, kind="stable"), pool.tocsc()
        blocks = [by_column[:, groups == g].tocsr()[donors[:, g]] for g in np.unique(groups)]
        return sparse.hstack(blocks, format="csr")[:, np.argsort(order)]
    if isinstance(pool, np.ndarray):
        # Whole rows copy far faster than cells, so the largest group goes that way.
        flat, largest = matrices.to_array(pool), np.bincount(groups).argmax()
        mixed, others = flat[donors[:, largest]], np.flatnonzero(groups != largest)
        mixed[:, others] = flat[donors[:, groups[others]], others]
        return mixed.reshape(len(donors), *pool.shape[1:])
    if matrices.is_polars(pool):
        return type(pool)([c.gather(donors[:, g]) for c, g in zip(pool, groups, strict=True)])
    return _compose_frame(pool, groups, donors)


def _compose_frame(pool: pd.DataFrame, groups: np.ndarray, donors: np.ndarray) -> pd.DataFrame:
    """The columns of each NumPy type move as one array; those of pandas' own types, singly."""
    places: dict[np.dtype | int, list[int]] = {}
    for at, dtype in enumerate(pool.dtypes):
        places.setdefault(dtype if isinstance(dtype, np.dtype) else at, []).append(at)
    parts = [
        pool.iloc[donors[:, groups[key]], key].reset_index(drop=True)
        if isinstance(key, int)
        else pd.DataFrame(
            compose(pool.iloc[:, at].to_numpy(), groups[at], donors), dtype=key, copy=False
        )
        for key, at in places.items()
    ]
    mixed = pd.concat(parts, axis=1)
    if len(parts) > 1:
        mixed = mixed.iloc[:, np.argsort(np.concatenate([*places.values()]))]
    return mixed.set_axis(pool.columns, axis=1)


def one_above_other(top: Matrix, bottom: Matrix) -> Matrix:
    """The rows of both tables, as a table of the first one's kind."""
    if sparse.issparse(top):
        return sparse.vstack([top, sparse.csr_matrix(bottom)], format="csr")
    if matrices.is_pandas(top):
        if not matrices.is_pandas(bottom):
            bottom = matrices.to_frame(bottom)
        if top.ndim == 2:
            bottom = bottom.set_axis(top.columns, axis=1)
        elif bottom.ndim == 2:
            bottom = bottom.iloc[:, 0].rename(top.name)
        return pd.concat([top, bottom], ignore_index=True)
    if matrices.is_polars(top):
        import polars

        return polars.concat([top, bottom], how="vertical_relaxed" if top.shape[1:] else "vertical")
    if not hasattr(top, "shape"):
        return [*top, *bottom]
    return np.concatenate([top, matrices.to_array(bottom).reshape(-1, *top.shape[1:])])


def batches(jobs: np.ndarray, pool: Matrix, rows_per_job: int = 1) -> list[np.ndarray]:
    """The jobs, in as few parts as keep each table made from the pool small."""
    is_sparse = sparse.issparse(pool)
    cells_per_row = pool.nnz // pool.shape[0] + 1 if is_sparse else matrices.width(pool)
    rows = min(_BATCH_CELLS // cells_per_row, _BATCH_ROWS)
    size = max(rows // rows_per_job, 1)
    return [jobs[start : start + size] for start in range(0, len(jobs), size)]
