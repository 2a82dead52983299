"""scanpy's connectivities of real cells: those it stored, and new ones on data with duplicates."""

import sys
from pathlib import Path

import anndata
import numpy as np
from export import save
from scanpy.neighbors._connectivity import umap
from sklearn.neighbors import NearestNeighbors

data, out = map(Path, sys.argv[1:])


def neighbors(points, k):
    # Not scanpy.pp.neighbors, which may drop a cell's duplicate from its row in place of the cell.
    distances = NearestNeighbors(n_neighbors=k - 1).fit(points).kneighbors_graph(mode="distance")
    cells = len(points)
    ids = np.column_stack([np.arange(cells), distances.indices.reshape(cells, -1)])
    lengths = np.column_stack([np.zeros(cells), distances.data.reshape(cells, -1)])
    connectivities = umap(ids, lengths, n_obs=cells, n_neighbors=k)
    return {"distances": distances, "connectivities": connectivities}


pbmc = anndata.read_h5ad(data / "pbmc68k_reduced/pbmc68k_reduced_current.h5ad")
save(out, "pbmc", {name: pbmc.obsp[name].tocsr() for name in ("distances", "connectivities")})
save(out, "merfish", neighbors(np.load(data / "merfish_hypothalamus_3slides/pca50.npy"), 15))
save(out, "mibi", neighbors(np.load(data / "mibi_breast_70k_markers/markers.npy")[:6000], 30))
