"""Writes tests/fixtures/io: one small made-up data set, saved by the real tools in many ways.

tests/support/io.mjs states the same formulas again. Run this in the reference environment.
"""

import shutil
import tempfile
import warnings
import zipfile
from pathlib import Path

import anndata as ad
import h5py
import numpy as np
import pandas as pd
import zarr
from scipy import io, sparse

warnings.simplefilter("ignore")
out = Path(__file__).parent.parent / "fixtures/io"
shutil.rmtree(out, ignore_errors=True)
out.mkdir()

CELLS, GENES = 60, 12
cell, gene = np.indices((CELLS, GENES))
counts = np.where((cell + 2 * gene) % 3 == 0, cell + gene + 1, 0).astype("float32")
row = np.arange(CELLS)
spatial = np.stack([row * 1.5 + 1, row % 7 + 0.25], axis=1)
ring = sparse.csr_matrix((row + 1.0, (row, (row + 1) % CELLS)))
obs = pd.DataFrame(
    {
        "type": pd.Categorical([["T", "B", "Müller", None][i % 4] for i in row]),
        "area": pd.array([None if i % 5 == 0 else i for i in row], "Int64"),
        "kept": pd.array([None if i % 3 == 0 else i % 2 == 0 for i in row], "boolean"),
        "entity": 112824700230101249 + row,
    },
    index=[f"cell{i}" for i in row],
)


def unsorted(matrix):
    """With each lane's indices falling, and 64-bit offsets."""
    for start, end in zip(matrix.indptr, matrix.indptr[1:], strict=False):
        for array in (matrix.indices, matrix.data):
            array[start:end] = array[start:end][::-1].copy()
    matrix.indptr, matrix.indices = matrix.indptr.astype("int64"), matrix.indices.astype("int64")
    return matrix


def cells(x):
    return ad.AnnData(
        x,
        obs=obs,
        var=pd.DataFrame(index=[f"gene{j}" for j in range(GENES)]),
        obsm={"spatial": spatial},
        obsp={"ring": ring},
        layers={"dense": counts},
    )


def write_h5ad(name, adata, compression):
    adata.write_h5ad(out / name, compression=compression)
    with h5py.File(out / name, "a") as file:
        file["uns"].create_dataset("odd", data=[1j]).attrs["encoding-type"] = "unheard-of"


write_h5ad("gzip.h5ad", cells(unsorted(sparse.csr_matrix(counts))), "gzip")
write_h5ad("lzf.h5ad", cells(unsorted(sparse.csc_matrix(counts))), "lzf")
write_h5ad("no-x.h5ad", cells(None), None)


def write_zarr(name, version, x, method, **layout):
    """`spatial` and the dense layer are cut into several chunks. A stale member comes first."""
    ad.settings.zarr_write_format = version
    with tempfile.TemporaryDirectory() as folder:
        cells(x).write_zarr(folder)
        root = zarr.open_group(folder, use_consolidated=False)
        for path, values in {"obsm/spatial": spatial, "layers/dense": counts}.items():
            attributes = dict(root[path].attrs)
            root.create_array(path, data=values, attributes=attributes, overwrite=True, **layout)
        zarr.consolidate_metadata(folder)
        with zipfile.ZipFile(out / name, "w", method) as archive:
            archive.writestr("obs/zarr.json" if version == 3 else "obs/.zattrs", "{}")
            for path in sorted(Path(folder).rglob("*")):
                if path.is_file():
                    archive.write(path, path.relative_to(folder))


write_zarr(
    "v2.zarr.zip", 2, sparse.csc_matrix(counts), zipfile.ZIP_DEFLATED, chunks=(16, 2), order="F"
)
write_zarr(
    "v3.zarr.zip", 3, sparse.csr_matrix(counts), zipfile.ZIP_STORED, chunks=(16, 2), shards=(32, 4)
)

frame = obs.assign(x=spatial[:, 0], y=spatial[:, 1])
for codec in ["snappy", "zstd"]:
    frame.to_parquet(out / f"{codec}.parquet", compression=codec, row_group_size=25)

np.save(out / "column-major.npy", np.asfortranarray(counts.astype(">i8")))
np.save(out / "half.npy", counts.astype("float16"))
for layout in ["csc", "coo"]:
    sparse.save_npz(out / f"{layout}.npz", sparse.csr_matrix(counts).asformat(layout))
io.mmwrite(out / "sparse.mtx", sparse.coo_matrix(counts))
io.mmwrite(out / "dense.mtx", counts)
