"""Searches in Python. Each run builds the index and answers every query.

Without `queries` the points query themselves, for one more neighbour, since each finds itself.
"""

from collections.abc import Callable

import numpy as np

Run = Callable[[], dict[str, np.ndarray]]


def timed(
    build: Callable, points: np.ndarray, dims: int, k: int, queries: np.ndarray | None = None
) -> Run:
    points = points.reshape(-1, dims)
    queries, k = (points, k + 1) if queries is None else (queries.reshape(-1, dims), k)
    return lambda: {"indices": build(points).query(queries, k=k)[1]}


def pykdtree(**problem: object) -> Run:
    from pykdtree.kdtree import KDTree

    return timed(KDTree, **problem)


def scipy(**problem: object) -> Run:
    from scipy.spatial import KDTree

    return timed(KDTree, **problem)


def pymatting(**problem: object) -> Run:
    from pymatting import KDTree

    return timed(KDTree, **problem)


def faiss(points: np.ndarray, dims: int, k: int) -> Run:
    from faiss import IndexFlatL2

    points = points.reshape(-1, dims)

    def run() -> dict[str, np.ndarray]:
        index = IndexFlatL2(dims)
        index.add(points)
        return {"indices": index.search(points, k + 1)[1]}

    return run


def pynndescent(points: np.ndarray, dims: int, k: int, recall: float) -> Run:
    """It takes no recall, so it runs with its defaults."""
    from pynndescent import NNDescent

    points = points.reshape(-1, dims)
    return lambda: {"indices": NNDescent(points, n_neighbors=k + 1, n_jobs=1).neighbor_graph[0]}
