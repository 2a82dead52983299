"""The peers of nhood/stats. What a user could prepare once is prepared before the clock starts."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

Run = Callable[[], dict[str, np.ndarray]]


def adjacency(indptr: np.ndarray, indices: np.ndarray) -> sparse.csr_matrix:
    cells = len(indptr) - 1
    return sparse.csr_matrix((np.ones(len(indices), np.float32), indices, indptr), (cells, cells))


def scipy_product(indptr: np.ndarray, indices: np.ndarray, x: np.ndarray) -> Run:
    graph, degrees = adjacency(indptr, indices), np.diff(indptr)
    graph.data /= np.repeat(degrees, degrees)
    features = x.reshape(len(degrees), -1)
    return lambda: {"mean": graph @ features}


def squidpy_enrichment(
    indptr: np.ndarray, indices: np.ndarray, codes: np.ndarray, types: int
) -> Run:
    import anndata
    import pandas as pd
    import squidpy

    labels = pd.Categorical.from_codes(codes, [str(code) for code in range(types)])
    cells = anndata.AnnData(
        obs=pd.DataFrame({"type": labels}, index=np.arange(len(codes)).astype(str)),
        obsp={"spatial_connectivities": adjacency(indptr, indices)},
    )

    def run() -> dict[str, np.ndarray]:
        z, counts = squidpy.gr.nhood_enrichment(
            cells, "type", seed=0, copy=True, n_jobs=1, show_progress_bar=False
        )
        return {"counts": counts, "z": z}

    return run


def numpy_lstsq(
    indptr: np.ndarray, indices: np.ndarray, codes: np.ndarray, types: int, **x: np.ndarray
) -> Run:
    own = np.eye(types)[codes]
    present = adjacency(indptr, indices) @ own > 0
    design = np.hstack([own, (own[:, :, None] * present[:, None, :]).reshape(len(codes), -1)])
    expression = sparse.csr_matrix((x["xData"], x["xIndices"], x["xIndptr"]), dtype=float).toarray()
    return lambda: {"couplings": np.linalg.lstsq(design, expression)[0][types:]}
