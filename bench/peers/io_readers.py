"""pandas and anndata on the file workloads. Each run opens the file afresh."""

from collections.abc import Callable

import numpy as np

Answer = dict[str, np.ndarray]
Run = Callable[[], Answer]

GENES = [f"gene{at}" for at in range(0, 2000, 40)]


def table(path: str) -> Run:
    import pandas as pd

    def run() -> Answer:
        frame = pd.read_csv(path)
        # Enough of the answer to check it, at next to no cost.
        sample = frame.filter(like="marker").iloc[::1000].to_numpy("float64").T
        return {"coordinates": frame[["x", "y"]].to_numpy().ravel(), "sample": sample.ravel()}

    return run


def answer(coordinates: np.ndarray, genes: object) -> Answer:
    parts = {part: getattr(genes, part) for part in ("data", "indices", "indptr")}
    return {"coordinates": coordinates.ravel(), **parts}


def genes_by_slab(path: str) -> Run:
    import anndata as ad
    import h5py
    import zarr
    from scipy import sparse

    def run() -> Answer:
        root = h5py.File(path) if path.endswith(".h5ad") else zarr.open_group(path, mode="r")
        columns = ad.io.read_elem(root["var"]).index.get_indexer(GENES)
        x = ad.io.sparse_dataset(root["X"])
        slabs = [x[row : row + 20_000][:, columns] for row in range(0, x.shape[0], 20_000)]
        return answer(root["obsm/spatial"][:], sparse.vstack(slabs))

    return run


def genes_from_whole(path: str) -> Run:
    import anndata as ad

    def run() -> Answer:
        cells = ad.read_h5ad(path) if path.endswith(".h5ad") else ad.read_zarr(path)
        return answer(cells.obsm["spatial"], cells[:, GENES].X)

    return run
