"""scanpy's and squidpy's graphs of real cells, and batches made from them with scipy."""

import sys
import warnings
from pathlib import Path

import anndata
import numpy as np
import squidpy
from export import save

warnings.simplefilter("ignore")
data, out = map(Path, sys.argv[1:])

pbmc = anndata.read_h5ad(data / "pbmc68k_reduced/pbmc68k_reduced_current.h5ad")
save(out, "pbmc", {"pcs": pbmc.obsm["X_pca"], "distances": pbmc.obsp["distances"].tocsr()})

merfish = anndata.read_h5ad(data / "merfish_hypothalamus_3slides/merfish_hypothalamus.h5ad")


def spatial_graph(**options):
    squidpy.gr.spatial_neighbors(merfish, library_key="samples", coord_type="generic", **options)
    return merfish.obsp["spatial_distances"].tocsr()


def dense_row_batch(graph, ids, slots):
    """The batch of ncem's estimator: densify a row, and keep its positive entries."""
    weights = np.zeros((len(ids), slots), np.float32)
    x = np.zeros((len(ids), slots, merfish.n_vars), np.float32)
    for row, cell in enumerate(ids):
        dense = graph[cell].toarray()[0]
        neighbors = np.flatnonzero(dense > 0)
        weights[row, : len(neighbors)] = dense[neighbors]
        x[row, : len(neighbors)] = merfish.X[neighbors].toarray()
    return {"ids": ids, "weights": weights, "x": x}


radius = 30.0
knn, within = spatial_graph(n_neighs=6), spatial_graph(radius=radius)
ids = np.random.default_rng(0).choice(merfish.n_obs, 200)
save(
    out,
    "merfish",
    {
        "coordinates": np.asarray(merfish.obsm["spatial"]),
        "slides": merfish.obs["samples"].values,
        "expression": merfish.X,
        "expressionByColumn": merfish.X.tocsc(),
        "knn": knn,
        "radius": radius,
        "within": within,
        "batch": dense_row_batch(within, ids, np.diff(within.indptr).max()),
    },
)
