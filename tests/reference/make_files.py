"""What anndata, scanpy, pandas and scipy read from each real data set."""

import sys
import tempfile
import warnings
import zipfile
from pathlib import Path

import anndata as ad
import numpy as np
import pandas as pd
import scanpy as sc
import zarr
from export import save
from scipy import io, sparse

data, out = map(Path, sys.argv[1:])
warnings.simplefilter("ignore")
cases = []


def column(series):
    if pd.api.types.is_numeric_dtype(series) and not pd.api.types.is_bool_dtype(series):
        return series.to_numpy("float64", na_value=np.nan)
    return pd.Categorical(series)


def matrix(value):
    if sparse.issparse(value):
        return value.astype("float64")
    return np.asarray(value, "float64")


def add(source, **expected):
    cases.append(str(source))
    save(out, str(len(cases) - 1), expected)


def add_anndata(source, adata, **extra):
    slots = {"embeddings": adata.obsm, "graphs": adata.obsp, "layers": adata.layers}
    expected = {
        "ids": list(adata.obs_names),
        "features": list(adata.var_names),
        "columns": {name: column(adata.obs[name]) for name in adata.obs},
        "matrix": None if adata.X is None else matrix(adata.X),
        "raw": None if adata.raw is None else matrix(adata.raw.X),
    }
    for slot, values in slots.items():
        numeric = {key: value for key, value in values.items() if key != "df"}
        expected[slot] = {key: matrix(value) for key, value in numeric.items()}
        expected[f"{slot}Keys"] = sorted(values)
    add(source, **expected | extra)


def add_table(source, cells, axes=None, counts=None):
    add(
        source,
        ids=list(map(str, cells.index)),
        columns={name: column(cells[name]) for name in cells},
        coordinates=axes and matrix(cells[axes]),
        features=None if counts is None else list(counts.columns),
        matrix=None if counts is None else matrix(counts),
    )


def table(path, **options):
    return pd.read_csv(data / path, float_precision="round_trip", **options)


def read_zarr_zip(path):
    """Unpacking lets the last member of a name win. zarr-python cannot open every `uns`."""
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(path) as archive:
        archive.extractall(folder)
        if not Path(folder, "zarr.json").exists():
            return ad.read_zarr(folder)
        slots = ["X", "obs", "var", "obsm", "obsp", "layers"]
        return ad.AnnData(
            **{s: ad.io.read_elem(zarr.open(f"{folder}/{s}", mode="r")) for s in slots}
        )


for path in sorted(data.glob("*/*.h5ad")):
    adata = ad.read_h5ad(path)
    spatial = adata.obsm.get("spatial")
    if "X_centroid" in adata.obs:
        spatial = adata.obs[["X_centroid", "Y_centroid"]]
    add_anndata(
        path.relative_to(data), adata, coordinates=None if spatial is None else matrix(spatial)
    )
for path in sorted(data.glob("*/*.zarr.zip")):
    add_anndata(path.relative_to(data), read_zarr_zip(path))

for path in [
    "10x_v2/filtered_gene_bc_matrices_h5.h5",
    "10x_v3/filtered_feature_bc_matrix.h5",
    "10x_v3",
]:
    file = data / path if path.endswith(".h5") else next((data / path).glob("*.h5"))
    add_anndata(path, sc.read_10x_h5(file, gex_only=False))
for path in ["10x_v2/hg19_chr21", "10x_v3/filtered_feature_bc_matrix"]:
    add_anndata(path, sc.read_10x_mtx(data / path, gex_only=False, make_unique=False))
path = "10x_v2/multiple_genomes.h5"
genomes = {g: sc.read_10x_h5(data / path, genome=g) for g in ["another_genome", "hg19_chr21"]}
add(
    path,
    ids=list(genomes["hg19_chr21"].obs_names),
    layers={g: matrix(a.X) for g, a in genomes.items()},
)


def add_instrument(source, adata, cells, axes):
    cells = cells.loc[adata.obs_names]
    add_table(source, cells, axes, adata.to_df())


pixels = ["pxl_col_in_fullres", "pxl_row_in_fullres"]
spots = table("visium_v2_tiny/spatial/tissue_positions.csv", index_col=0)
folder = data / "visium_v2_tiny/filtered_feature_bc_matrix"
tiny = ad.AnnData(io.mmread(folder / "matrix.mtx").T.tocsr())
tiny.obs_names = table(folder / "barcodes.tsv", header=None)[0].to_list()
tiny.var_names = table(folder / "features.tsv", header=None, sep="\t")[1].to_list()
add_instrument("visium_v2_tiny", tiny, spots, pixels)
names = ["barcode", *spots.columns]
spots = table("visium_v1/spatial/tissue_positions_list.csv", names=names, index_col=0)
visium = sc.read_10x_h5(data / "visium_v1/filtered_feature_bc_matrix.h5", gex_only=False)
add_instrument("visium_v1", visium, spots, pixels)

centroids = ["x_centroid", "y_centroid"]
xenium = sc.read_10x_h5(data / "xenium_small/cell_feature_matrix.h5", gex_only=False)
cells = pd.read_parquet(data / "xenium_small/cells.parquet").set_index("cell_id")
add_instrument("xenium_small", xenium, cells, centroids)
add_table("xenium_small/cells.parquet", cells, centroids)
add_table("xenium_small/cells.csv.gz", table("xenium_small/cells.csv.gz", index_col=0), centroids)

counts = table("merscope_small/cell_by_gene.csv", dtype={"cell": str}).set_index("cell")
cells = table("merscope_small/cell_metadata.csv", dtype={"EntityID": str}).set_index("EntityID")
add_table("merscope_small", cells.loc[counts.index], ["center_x", "center_y"], counts)

run = "cosmx_small/Run5642_S3_Quarter"
cells = table(f"{run}_metadata_file.csv", index_col="cell_ID")
counts = table(f"{run}_exprMat_file.csv", index_col="cell_ID").drop(columns="fov")
counts = counts[counts.index.isin(cells.index)]
add_table(
    "cosmx_small", cells.loc[counts.index], ["CenterX_global_px", "CenterY_global_px"], counts
)

prefix = "osmfish_cortex/osmFISH_prep"
counts = table(f"{prefix}_expression.txt", sep="\t").T
parts = [
    table(f"{prefix}_cell_{part}.txt", sep="\t", index_col=0)
    for part in ("coordinates", "metadata")
]
cells = parts[0].join(parts[1], how="inner")
add_table("osmfish_cortex", cells, ["X", "Y"], counts.loc[cells.index])
add_table(f"{prefix}_expression.txt", counts[[]], counts=counts)


def side_by_side(folder):
    return pd.concat([table(path, sep="\t") for path in sorted((data / folder).iterdir())], axis=1)


add_table(
    "merfish_12slices_coords_types", side_by_side("merfish_12slices_coords_types"), ["x", "y", "z"]
)
cells = side_by_side("pbmc3500_pcs").set_index("cell")
add_table("pbmc3500_pcs", cells, counts=cells.filter(like="PC"))
path = "codex_spleen_coords_types/PKHL.meta.csv.gz"
add_table(path, table(path, sep=";", index_col=0), ["x", "y"])
path = "imc_islets_cellprofiler/isletCells.txt.gz"
cells = table(path, sep=" ").set_index("ObjectNumber", drop=False)
add_table(path, cells, ["AreaShape_Center_X", "AreaShape_Center_Y"])
markers = pd.DataFrame(np.load(data / "mibi_breast_70k_markers/markers.npy")).rename(columns=str)
add_table(
    "mibi_breast_70k_markers", table("mibi_breast_70k_markers/cell_types.csv.gz"), counts=markers
)

readers = {
    "*/*.npy": np.load,
    "*/*.npz": sparse.load_npz,
    "**/matrix.mtx*": lambda p: io.mmread(p).tocsr(),
}
for pattern, read in readers.items():
    for path in sorted(data.glob(pattern)):
        add(path.relative_to(data), array=matrix(read(path)))

save(out, "cases", cases)
