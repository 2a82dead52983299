"""Writes tests/fixtures/pinned-ids.json: the generator of docs/architecture.md, written again.

A seed must give the same batches in every release, so this file's output must never change.
"""

import json
from pathlib import Path

U32, U64 = 2**32, 2**64


def child(key, index):
    z = (key + (index + 1) * 0x9E3779B97F4A7C15) % U64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % U64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % U64
    return z ^ z >> 31


def stream(seed, use, number):
    return child(child(child(0, seed), use), number)


def hash32(x):
    x = (x ^ x >> 16) * 0x7FEB352D % U32
    x = (x ^ x >> 15) * 0x846CA68B % U32
    return x ^ x >> 16


def permute(value, count, key):
    columns = 16
    while columns**2 < count:
        columns *= 2
    rows = max(16, -(-count // columns))
    while True:
        row, column = divmod(value, columns)
        for half in range(0, 8, 2):
            column ^= hash32(row ^ child(key, half) >> 32) % columns
            row = (row + ((hash32(column ^ child(key, half + 1) >> 32) >> 16) * rows >> 16)) % rows
        value = row * columns + column
        if value < count:
            return value


def shuffled(count, seed, epoch, positions):
    return [permute(at, count, stream(seed, 0, epoch)) for at in positions]


def wrapped(count, size, seed, steps):
    """Batches of passes laid end to end, putting off any id that a batch already has."""
    queue, batches, passes, order = [], [], 0, 0
    for _ in range(steps):
        batch, queue = queue[:size], queue[size:]
        if len(batch) < size:
            if count >= 2 * size:
                queue = shuffled(count, seed, passes, range(count))
            else:
                order = passes if (passes + 1) * count % size <= count - size else order
                inner = [
                    permute(at, count, child(stream(seed, 1, order), 0)) for at in range(count)
                ]
                queue = shuffled(count, seed, 0, inner)
            fresh = [cell for cell in queue if cell not in batch][: size - len(batch)]
            batch, queue, passes = batch + fresh, [c for c in queue if c not in fresh], passes + 1
        batches.append(batch)
    return batches


def sampled(cell, degree, wanted, seed, epoch):
    salt, slots = stream(seed, 3, epoch) >> 32, []
    for slot in range(degree):
        draw = hash32((hash32(cell ^ salt) + salt + slot * 0x9E3779B9) % U32)
        if draw % (degree - slot) < wanted - len(slots):
            slots.append(slot)
    return slots


pinned = {
    "shuffled": shuffled(1000, 0, 0, range(20)),
    "shardedLater": shuffled(2_000_000_000, -5, 3, range(1, 60, 3)),
    "replaced": [child(child(stream(9, 2, 0), 0), at) % 1000 for at in range(20)],
    "wrapped": wrapped(10, 4, 1, 12),
    "wrappedTightly": wrapped(10, 8, 1, 12),
    "sampled": [slot for cell in range(3) for slot in sampled(cell, 30, 4, 2, 1)],
}
(Path(__file__).parent.parent / "fixtures/pinned-ids.json").write_text(json.dumps(pinned) + "\n")
