"""xbatcher's windows and PyTensor's scan. Each imports its own tool, to keep its memory its own."""

import json
import math
from collections.abc import Callable

import numpy as np

Run = Callable[[], dict[str, np.ndarray]]


def xbatcher_windows(layout: str, probe: int) -> Run:
    import xarray as xr
    from xbatcher import BatchGenerator

    given = json.loads(layout)
    shape = list(given["sizes"].values())
    values = np.arange(math.prod(shape), dtype="float64").astype(given["type"], copy=False)
    source = xr.DataArray(values.reshape(shape), dims=list(given["sizes"]))

    def run() -> dict[str, np.ndarray]:
        batches = BatchGenerator(source, given["inputDims"], batch_dims=given["batchDims"])
        probes = [np.ascontiguousarray(batch.values).ravel()[::probe].copy() for batch in batches]
        return {"probes": np.concatenate(probes)}

    return run


def pytensor_scan(u: np.ndarray, v: np.ndarray) -> Run:
    import pytensor
    import pytensor.tensor as pt

    sequences = pt.dvectors("u", "v")
    outputs = pytensor.scan(
        lambda u, v, older, newer, z: (0.5 * newer - 0.05 * older + u, 0.9 * z + newer * v),
        sequences=sequences,
        outputs_info=[
            {"initial": pt.constant(np.array([0.0, 1.0])), "taps": [-2, -1]},
            np.zeros(()),
        ],
        return_updates=False,
    )
    compiled = pytensor.function(sequences, outputs, mode="NUMBA", trust_input=True)
    wide = u.astype("float64"), v.astype("float64")
    return lambda: dict(zip("yz", compiled(*wide), strict=True))
