"""Writes niche.onnx, the model of onnx.mjs. Needs `pip install onnx`."""

from pathlib import Path

import onnx
import onnx.parser

MODEL = """
<ir_version: 8, opset_import: ["" : 18]>
niche (float[B, K, F] markers, float[B, K] distances, float[B, K] mask) => (float[B, F] niche)
<float decay = {-0.05}, float tiny = {1e-9}, int64[1] rows = {1}>
{
    exponents = Mul(distances, decay)
    closeness = Exp(exponents)
    weights = Mul(closeness, mask)
    total = ReduceSum(weights, rows)
    nonzero = Add(total, tiny)
    shares = Div(weights, nonzero)
    row = Unsqueeze(shares, rows)
    product = MatMul(row, markers)
    niche = Squeeze(product, rows)
}
"""

model = onnx.parser.parse_model(MODEL)
onnx.checker.check_model(model, full_check=True)
onnx.save(model, Path(__file__).with_name("niche.onnx"))
