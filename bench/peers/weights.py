"""umap-learn's fuzzy graph, called as scanpy calls it."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_matrix
from umap.umap_ import fuzzy_simplicial_set


def umap_learn(
    indices: np.ndarray, data: np.ndarray, k: int
) -> Callable[[], dict[str, np.ndarray]]:
    cells = len(indices) // k
    # It counts each cell as its own first neighbour.
    ids = np.column_stack([np.arange(cells, dtype=np.int32), indices.reshape(cells, k)])
    distances = np.column_stack([np.zeros(cells, np.float32), data.reshape(cells, k)])

    def run() -> dict[str, np.ndarray]:
        graph = fuzzy_simplicial_set(
            coo_matrix((cells, 1)), k + 1, None, None, knn_indices=ids, knn_dists=distances
        )[0].tocsr()
        return {"indptr": graph.indptr, "indices": graph.indices, "data": graph.data}

    return run
