"""scanpy's connectivities of real cells: those it stored, and new ones on data with duplicates."""

import sys
from pathlib import Path

import anndata
import numpy as np
import scanpy
from export import save

data, out = map(Path, sys.argv[1:])


def graphs(cells):
    return {name: cells.obsp[name].tocsr() for name in ("distances", "connectivities")}


def neighbors(points, k):
    cells = anndata.AnnData(points)
    scanpy.pp.neighbors(cells, n_neighbors=k, use_rep="X", transformer="sklearn")
    return graphs(cells)


pbmc = anndata.read_h5ad(data / "pbmc68k_reduced/pbmc68k_reduced_current.h5ad")
save(out, "pbmc", graphs(pbmc))
save(out, "merfish", neighbors(np.load(data / "merfish_hypothalamus_3slides/pca50.npy"), 15))
save(out, "mibi", neighbors(np.load(data / "mibi_breast_70k_markers/markers.npy")[:6000], 30))
