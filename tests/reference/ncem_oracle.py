"""ncem's linear model by numpy and statsmodels.

Run as a script, it writes tests/fixtures/ncem.json: small cases, most of them rank deficient.
"""

import json
import warnings
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from scipy import sparse
from statsmodels.stats.multitest import multipletests


def ncem(edges, codes, types, x):
    """`edges` holds ones. Code -1 is a cell with no label."""
    own = np.eye(types + 1)[codes][:, :types]
    present = (edges @ own > 0).astype(float)
    design = np.hstack([own, (own[:, :, None] * present[:, None, :]).reshape(len(x), -1)])
    coefficients = np.linalg.pinv(design, rcond=1e-10) @ x

    errors, p = np.full((2, types, types, x.shape[1]), np.nan)
    for receiver in range(types):
        block = np.column_stack([np.ones(len(x)), present])[codes == receiver]
        rank = np.linalg.matrix_rank(block) if len(block) else 0
        if len(block) == rank:
            continue
        # A coupling is determined if its column is no combination of the others.
        ranks = [np.linalg.matrix_rank(np.delete(block, 1 + at, axis=1)) for at in range(types)]
        for gene, y in enumerate(x[codes == receiver].T):
            fit = sm.OLS(y, block).fit()
            errors[receiver, :, gene] = fit.bse[1:]
            testable = (np.array(ranks) < rank) & (np.ptp(y) > 0)
            # After a perfect fit, statsmodels divides one rounding error by another.
            p_values = np.where(abs(fit.params) < 1e-12 * np.ptp(y), 1, fit.pvalues)
            p[receiver, testable, gene] = p_values[1:][testable]

    q, tested = p.copy(), ~np.isnan(p)
    if tested.any():
        q[tested] = multipletests(p[tested], method="fdr_bh")[1]
    return {
        "baseline": coefficients[:types],
        "couplings": coefficients[types:].reshape(types, types, -1),
        "standardErrors": errors,
        "qValues": q,
        "support": (own.T @ present).astype(np.int32),
    }


def random_case(random):
    cells, types = random.choice([3, 12, 40, 90]), random.integers(1, 6)
    shares = random.dirichlet(np.ones(types + 1) * np.array([0.2] + [0.8] * types))
    codes = random.choice(np.arange(-1, types), cells, p=shares)
    most = random.choice([2, 4, 9])
    rows = [random.integers(0, cells, random.integers(0, most)) for _ in range(cells)]
    indptr = np.cumsum([0, *map(len, rows)])
    edges = sparse.csr_matrix((np.ones(indptr[-1]), np.concatenate(rows), indptr), (cells, cells))
    # A plain gene, one that is mostly 0, one far from 0 and a constant one.
    plain, sometimes = random.normal(size=(2, cells)).round(3)
    sometimes *= random.random(cells) < 0.6
    x = np.column_stack([plain, sometimes, 1e5 + plain[::-1], np.full(cells, 0.1)])
    case = {"rows": [row.tolist() for row in rows], "codes": codes, "types": types, "x": x}
    fit = ncem(edges, codes, types, x)
    return case | {name: [short(value) for value in part.ravel()] for name, part in fit.items()}


def short(value):
    return None if np.isnan(value) else float(f"{value:.11g}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    generator = np.random.default_rng(0)
    cases = [random_case(generator) for _ in range(24)]
    text = json.dumps(cases, default=lambda array: array.tolist(), separators=(",", ":"))
    (Path(__file__).parents[1] / "fixtures/ncem.json").write_text(text + "\n")
