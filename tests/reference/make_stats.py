"""Neighbourhood statistics of real tissue, by scipy, squidpy, numpy and statsmodels."""

import sys
import warnings
from pathlib import Path

import anndata
import numpy as np
import squidpy
from export import save
from ncem_oracle import ncem
from scipy import sparse

warnings.simplefilter("ignore")
data, out = map(Path, sys.argv[1:])


def statistics(cells, label, slide, **neighbors):
    squidpy.gr.spatial_neighbors(cells, library_key=slide, coord_type="generic", **neighbors)
    graph, edges = cells.obsp["spatial_distances"], cells.obsp["spatial_connectivities"]
    x = cells.X.toarray() if sparse.issparse(cells.X) else cells.X
    x, labels = x.astype(np.float64), cells.obs[label].values

    def row_normalised(matrix):
        sums = np.asarray(matrix.sum(axis=1), np.float64).ravel()
        return sparse.diags(1 / np.where(sums > 0, sums, 1)) @ matrix

    diffused, walk = x, row_normalised(graph)
    for _ in range(5):
        diffused = 0.8 * walk @ diffused + 0.2 * x
    z_scores, counts = squidpy.gr.nhood_enrichment(
        cells, label, library_key=slide, seed=0, copy=True, show_progress_bar=False
    )
    return {
        "graph": graph.tocsr(),
        "labels": labels,
        "slides": cells.obs[slide].values,
        "expression": cells.X,
        "mean": row_normalised(edges) @ x,
        "niches": row_normalised(edges) @ np.eye(len(labels.categories))[labels.codes],
        "diffused": diffused,
        "counts": counts,
        "zScores": z_scores,
        "ncem": ncem(edges, labels.codes, len(labels.categories), x),
    }


merfish = anndata.read_h5ad(data / "merfish_hypothalamus_3slides/merfish_hypothalamus.h5ad")
save(out, "merfish", statistics(merfish, "Cell_class", "samples", n_neighs=6))

cycif = anndata.read_h5ad(data / "cycif_exemplar001/scimapExampleData.h5ad")
cycif.obsm["spatial"] = cycif.obs[["X_centroid", "Y_centroid"]].to_numpy()
save(out, "cycif", statistics(cycif, "phenotype", "imageid", radius=30.0))
