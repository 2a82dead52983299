"""Padded batches in Python. Each run makes one batch for each row of `ids`."""

from collections.abc import Callable
from dataclasses import dataclass

import numba
import numpy as np
from scipy.sparse import csr_matrix

Batch = dict[str, np.ndarray]
Run = Callable[[], Batch]


@dataclass
class Problem:
    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray
    features: np.ndarray
    ids: np.ndarray
    rows: int
    slots: int
    width: int
    steps: int

    def __post_init__(self) -> None:
        cells = len(self.indptr) - 1
        self.graph = csr_matrix((self.weights, self.indices, self.indptr), shape=(cells, cells))
        self.features = self.features.reshape(cells, self.width)

    def zeros(self) -> Batch:
        return {
            "weights": np.zeros((self.rows, self.slots), np.float32),
            "x": np.zeros((self.rows, self.slots, self.width), np.float32),
        }

    def each_step(self, gather: Callable[[np.ndarray], Batch]) -> Run:
        def run() -> Batch:
            for ids in self.ids.reshape(self.steps, self.rows):
                batch = gather(ids)
            return dict(batch)

        return run


@numba.njit(inline="always")
def assign_row(source: np.ndarray, target: np.ndarray) -> None:
    target[:] = source


@numba.njit(inline="always")
def loop_over_row(source: np.ndarray, target: np.ndarray) -> None:
    for column in range(len(source)):
        target[column] = source[column]


def padded_slices(problem: Problem, copy_row: Callable) -> Run:
    """A scipy row slice, padded by numba into arrays that are allocated once."""

    @numba.njit
    def pad(
        indptr: np.ndarray,
        indices: np.ndarray,
        data: np.ndarray,
        features: np.ndarray,
        weights: np.ndarray,
        x: np.ndarray,
    ) -> None:
        for row in range(len(indptr) - 1):
            start, degree = indptr[row], indptr[row + 1] - indptr[row]
            for slot in range(degree):
                weights[row, slot] = data[start + slot]
                copy_row(features[indices[start + slot]], x[row, slot])
            weights[row, degree:] = 0
            x[row, degree:] = 0

    batch = problem.zeros()

    def gather(ids: np.ndarray) -> Batch:
        part = problem.graph[ids]
        pad(part.indptr, part.indices, part.data, problem.features, batch["weights"], batch["x"])
        return batch

    return problem.each_step(gather)


def sliced(**settings: object) -> Run:
    return padded_slices(Problem(**settings), assign_row)


def sliced_tuned(**settings: object) -> Run:
    """numba vectorises an explicit loop, but not an assignment of a row."""
    return padded_slices(Problem(**settings), loop_over_row)


def dense_rows(**settings: object) -> Run:
    """The way of ncem's older estimator: densify each row, and look for its positive entries."""
    problem = Problem(**settings)

    def gather(ids: np.ndarray) -> Batch:
        batch = problem.zeros()
        for row, cell in enumerate(ids):
            dense = problem.graph[cell].toarray()[0]
            neighbors = np.flatnonzero(dense > 0)
            batch["weights"][row, : len(neighbors)] = dense[neighbors]
            batch["x"][row, : len(neighbors)] = problem.features[neighbors]
        return batch

    return problem.each_step(gather)


def sparse_rows(
    indices: np.ndarray, ids: np.ndarray, steps: int, slots: int, **x: np.ndarray
) -> Run:
    """Every cell has K neighbours, so there is nothing to pad."""
    expression = csr_matrix((x["xData"], x["xIndices"], x["xIndptr"]))
    neighbors = indices.reshape(-1, slots)

    def run() -> Batch:
        for cells in ids.reshape(steps, -1):
            batch = expression[neighbors[cells].ravel()].toarray()
        return {"x": batch}

    return run
