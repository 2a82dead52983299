"""kd-trees in Python. Each run builds the tree and answers every query.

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
