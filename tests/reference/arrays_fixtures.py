"""Writes tests/fixtures/arrays-*.json: what xbatcher and PyTensor give on random settings.

Run it with the tools of requirements.txt. An argument multiplies the number of cases.
"""

import json
import math
import random
import sys
import warnings
import zlib
from decimal import Decimal, localcontext
from pathlib import Path

import numpy as np
import pytensor
import pytensor.tensor as pt
import xarray as xr
from pytensor.scan.utils import until
from xbatcher import BatchGenerator


def window_case(rng):
    """The source counts up from 0, so a checksum of the values says which elements came."""
    dims = rng.sample(["x", "y", "z", "t", "2", "1", "__proto__"], rng.randint(1, 4))
    extent = {dim: rng.randint(1, [40, 14, 8, 6][len(dims) - 1]) for dim in dims}

    def sizes(least):
        chosen = rng.sample(dims, rng.randint(least, len(dims)))
        return {dim: rng.randint(1, rng.randint(1, extent[dim])) for dim in chosen}

    inputs, batches = sizes(rng.random() < 0.8), sizes(0)
    cut = batches | inputs
    overlap = {dim: rng.randrange(size) for dim, size in cut.items() if rng.random() < 0.5}
    concat = rng.random() < 0.6
    shape = list(extent.values())
    source = xr.DataArray(np.arange(math.prod(shape), dtype="<i4").reshape(shape), dims=dims)
    generator = BatchGenerator(source, inputs, overlap, batches, concat)

    readable, checksum = [], 0
    for index in range(len(generator)):
        try:
            batch = generator[index]
        except ValueError:
            assert not generator._batch_selectors.selectors[index]
            continue
        readable.append(batch)
        checksum = zlib.crc32(np.array([*batch.shape, *batch.values.ravel()], "<i4"), checksum)
    return {
        "shape": shape,
        "options": {
            "dims": dims,
            "inputDims": list(inputs.items()),
            "inputOverlap": list(overlap.items()),
            "batchDims": list(batches.items()),
            "concatInputDims": concat,
        },
        "counted": len(generator),
        "readable": len(readable),
        "first": {"dims": readable[0].dims, "shape": readable[0].shape},
        "checksum": checksum,
    }


def scan_case(rng):
    """Output n is (t + the sum over all taps of (place + n + 1) * row) modulo 101: all exact."""
    row = rng.choice([[], [], [2], [2, 2]])

    def rows(count):
        values = [rng.randrange(10) for _ in range(count * math.prod(row))]
        return np.array(values, "float64").reshape(count, *row)

    sequences = [
        (rows(rng.randint(8, 14)), rng.sample(range(-3, 4), rng.randint(1, 3)))
        for _ in range(rng.randint(0, 2))
    ]
    taps = [rng.sample(range(-4, 0), rng.randint(1, 3)) for _ in range(rng.randint(1, 2))]
    states = [(rows(-min(each)), each) for each in taps]
    maps = rng.randint(0, 1)
    steps = rng.randint(1, 2) if sequences else rng.randint(1, 12)
    steps = None if sequences and rng.random() < 0.8 else steps
    stop = rng.choice([None, None, rng.randrange(6)])

    def step(t, *tapped):
        results = [
            (t + sum((place + n + 1) * tap for place, tap in enumerate(tapped))) % 101
            for n in range(len(states) + maps)
        ]
        return results if stop is None else (results, until(pt.eq(t, stop)))

    results = pytensor.scan(
        step,
        sequences=[pt.arange(100.0), *({"input": pt.constant(s), "taps": t} for s, t in sequences)],
        # For a lone tap of -1, PyTensor takes the initial row without an axis for time.
        outputs_info=[
            {"initial": pt.constant(initial[0] if taps == [-1] else initial), "taps": taps}
            for initial, taps in states
        ]
        + [None] * maps,
        n_steps=steps,
        return_list=True,
        return_updates=False,
    )

    def dense(array):
        return {"data": array.astype(int).ravel().tolist(), "shape": array.shape}

    return {
        "sequences": [{"source": dense(source), "taps": taps} for source, taps in sequences],
        "outputs": [{"initial": dense(initial), "taps": taps} for initial, taps in states]
        + [{"shape": row}] * maps,
        **({} if steps is None else {"steps": steps}),
        "stop": stop,
        "expected": [dense(a) for a in pytensor.function([], results, mode="FAST_COMPILE")()],
    }


def softplus_cases(rng):
    """By the definitions, in 120 digits."""
    ln2 = np.float32(math.log(2))
    sizes = [1e-45, 1e-38, 1e-8, 0.5, 17, 32, 87, 89, 100, 103, ln2, *np.nextafter(ln2, [0, 1])]
    sizes += [ln2 + rng.uniform(-1, 1) * 10.0**-digits for digits in range(1, 8)]
    sizes += [2 ** rng.uniform(-30, 7) for _ in range(60)]
    sizes = [float(np.float32(size)) for size in sizes]
    with localcontext(prec=120):
        return {
            "softplus": [[x, float((Decimal(x).exp() + 1).ln())] for s in sizes for x in (s, -s)],
            "inverseSoftplus": [[y, float((Decimal(y).exp() - 1).ln())] for y in sizes],
        }


def write(name, value):
    path = Path(__file__).parent.parent / f"fixtures/arrays-{name}.json"
    path.write_text(json.dumps(value, separators=(",", ":")) + "\n")


warnings.filterwarnings("ignore", "The following dimensions were included in both")
scale = int(sys.argv[1]) if sys.argv[1:] else 1
write("windows", [window_case(random.Random(seed)) for seed in range(300 * scale)])
write("scan", [scan_case(random.Random(seed)) for seed in range(60 * scale)])
write("softplus", softplus_cases(random.Random(0)))
