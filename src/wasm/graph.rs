//! Bindings for `js/graph.ts`. Each job hands over arrays of 32-bit words, and gives nothing else.

use wasm_bindgen::prelude::*;

use super::arguments::{JsDense, JsSparse};
use super::job::Job;
use super::results::JsResults;
use crate::error::Result;
use crate::graph::{self, Graph, Kernel, Symmetry};
use crate::input::Input;
use crate::pace::Pacer;

/// Runs `transform`, and hands over the `indptr`, `indices` and `data` of its result.
fn job(
    input: JsSparse,
    out: JsResults,
    transform: impl AsyncFnOnce(Graph, &Pacer) -> Result<Graph> + 'static,
) -> Job {
    Job::new(async move |pacer| {
        let Graph { indptr, indices, data, .. } =
            transform(Graph::read(&input.into(), None, pacer).await?, pacer).await?;
        for words in [&indptr[..], &indices, bytemuck::cast_slice(&data)] {
            out.send(words, pacer).await?;
        }
        Ok(JsValue::NULL)
    })
}

#[wasm_bindgen]
pub fn symmetrize(input: JsSparse, mutual: bool, out: JsResults) -> Job {
    let symmetry = if mutual { Symmetry::Mutual } else { Symmetry::Union };
    job(input, out, async move |graph, pacer| graph::symmetrize(graph, symmetry, pacer).await)
}

#[wasm_bindgen]
pub fn reweight(input: JsSparse, kernel: &str, sigma: Option<f64>, out: JsResults) -> Job {
    let kernel = match kernel {
        "row" => Kernel::Row,
        "gaussian" => Kernel::Gaussian(sigma),
        "umap" => Kernel::Umap,
        "jaccard" => Kernel::Jaccard,
        _ => Kernel::Binary,
    };
    job(input, out, async move |graph, pacer| graph::reweight(graph, kernel, pacer).await)
}

#[wasm_bindgen]
pub fn subgraph(input: JsSparse, ids: JsDense, out: JsResults) -> Job {
    job(input, out, async move |graph, pacer| {
        let ids = Input::from(ids).indices(graph.rows(), pacer).await?;
        graph::subgraph(&graph, &ids, pacer).await
    })
}

/// Hands over the row of each edge in the place of `indptr`.
#[wasm_bindgen(js_name = listEdges)]
pub fn list_edges(input: JsSparse, out: JsResults) -> Job {
    job(input, out, async move |graph, pacer| {
        Ok(Graph { indptr: graph::edge_rows(&graph, pacer).await?, ..graph })
    })
}
