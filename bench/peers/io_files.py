"""Writes one of the made-up files that the file workloads read, chosen by its name."""

import sys
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd
from scipy import sparse

CELLS, GENES, STORED_PER_CELL = 1_000_000, 2000, 100
random = np.random.default_rng(0)


def table(values: np.ndarray, coordinates: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "cell_id": [f"cell_{row}" for row in range(CELLS)],
            "x": coordinates[:, 0],
            "y": coordinates[:, 1],
            "type": random.choice(["T cell", "B cell", "Tumour", "Stroma"], CELLS),
            **{f"marker{at}": column for at, column in enumerate(values.T)},
        }
    )


def cells(coordinates: np.ndarray) -> ad.AnnData:
    """Each cell has one gene out of every 20."""
    step = GENES // STORED_PER_CELL
    indices = random.integers(step, size=(CELLS, STORED_PER_CELL), dtype="int32")
    indices += np.arange(0, GENES, step, dtype="int32")
    counts = random.integers(1, 9, size=indices.size, dtype="uint8").astype("float32")
    indptr = np.arange(CELLS + 1, dtype="int32") * STORED_PER_CELL
    return ad.AnnData(
        sparse.csr_matrix((counts, indices.ravel(), indptr), shape=(CELLS, GENES)),
        var=pd.DataFrame(index=[f"gene{at}" for at in range(GENES)]),
        obsm={"spatial": coordinates},
    )


def main(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_stem("partial")
    coordinates = random.uniform(0, 10_000, (CELLS, 2))
    if path.stem == "intensities":
        table(random.lognormal(3, 1, (CELLS, 16)).round(4), coordinates).to_csv(
            partial, index=False
        )
    elif path.stem == "counts":
        table(random.poisson(2, (CELLS, 16)), coordinates.round(2)).to_csv(partial, index=False)
    elif path.suffix == ".h5ad":
        cells(coordinates).write_h5ad(partial)
    else:
        cells(coordinates).write_zarr(partial)
    partial.rename(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
