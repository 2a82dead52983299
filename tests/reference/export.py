"""Saves arrays for tests/support/references.mjs: JSON in which each array names a raw file."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse


def save(folder, name, value):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    files = []

    def raw(array):
        files.append(f"{name}.{len(files)}.bin")
        np.ascontiguousarray(array).tofile(folder / files[-1])
        return {"file": files[-1], "dtype": array.dtype.name}

    def encode(item):
        if sparse.issparse(item):
            parts = {key: raw(getattr(item, key)) for key in ("data", "indices", "indptr")}
            return {"format": item.format, "shape": item.shape, **parts}
        if isinstance(item, pd.Categorical):
            return {"codes": raw(item.codes), "categories": list(map(str, item.categories))}
        if isinstance(item, np.ndarray):
            return {"data": raw(item), "shape": item.shape}
        raise TypeError(type(item))

    (folder / f"{name}.json").write_text(json.dumps(value, default=encode))
