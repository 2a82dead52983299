//! Bindings for `js/stats/`. Each job hands its arrays to `out`.

use ndarray::{ArrayRef, Dimension};
use wasm_bindgen::prelude::*;

use super::arguments::JsSparse;
use super::field::{JsField, JsGroups};
use super::job::Job;
use super::results::JsResults;
use crate::error::Result;
use crate::graph::Graph;
use crate::matrix::SparseInput;
use crate::pace::Pacer;
use crate::stats::{self, Diffusion, Expression, Reduce, Shuffles};

#[wasm_bindgen]
pub fn aggregate(
    graph: JsSparse,
    field: JsField,
    reduce: &str,
    weighted: bool,
    out: JsResults,
) -> Job {
    let reduce = match reduce {
        "sum" => Reduce::Sum,
        "max" => Reduce::Max,
        "variance" => Reduce::Variance,
        _ => Reduce::Mean,
    };
    Job::new(async move |pacer| {
        let (graph, width) = (SparseInput::from(graph), field.width());
        out.begin(graph.rows * width)?;
        let write =
            |first: usize, rows: &[f32]| out.write(first * width, bytemuck::cast_slice(rows));
        if let Some(plain) = field.plain()
            && stats::try_aggregate(&graph, &plain, (reduce, weighted), pacer, write).await?
        {
            return Ok(JsValue::NULL);
        }
        let graph = match weighted {
            true => Graph::read(&graph, None, pacer).await?,
            false => Graph::read_pattern(&graph, pacer).await?,
        };
        let field = field.read(pacer).await?;
        stats::aggregate(graph, &field, reduce, pacer, |cells, rows| {
            if cells.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
                write(cells[0] as usize, rows);
            } else if rows.iter().fold(false, |any, value| any | value.is_nan()) {
                // `write_rows` takes no NaN.
                for (&cell, row) in cells.iter().zip(rows.chunks_exact(width)) {
                    write(cell as usize, row);
                }
            } else {
                out.write_rows(cells, bytemuck::cast_slice(rows));
            }
        })
        .await?;
        Ok(JsValue::NULL)
    })
}

/// The job gives the steps that ran.
#[wasm_bindgen]
pub fn diffuse(
    graph: JsSparse,
    field: JsField,
    steps: f64,
    restart: f32,
    tolerance: f64,
    out: JsResults,
) -> Job {
    Job::new(async move |pacer| {
        let (graph, field) =
            (Graph::read(&graph.into(), None, pacer).await?, field.read(pacer).await?);
        let diffusion = Diffusion { steps: steps as u64, restart, tolerance };
        let (values, steps) = stats::diffuse(graph, &field, &diffusion, pacer).await?;
        out.send(&values, pacer).await?;
        Ok(steps as f64)
    })
}

#[wasm_bindgen]
pub fn enrichment(
    graph: JsSparse,
    labels: JsGroups,
    groups: Option<JsGroups>,
    count: u32,
    seed: f64,
    out: JsResults,
) -> Job {
    Job::new(async move |pacer| {
        let (graph, labels) =
            (Graph::read_pattern(&graph.into(), pacer).await?, labels.read(pacer).await?);
        let groups = match groups {
            Some(groups) => Some(groups.read(pacer).await?),
            None => None,
        };
        let shuffles = Shuffles { count, seed: seed as i64 as u64, groups };
        let result = stats::enrichment(&graph, &labels, shuffles, pacer).await?;
        send(&out, &result.counts, pacer).await?;
        send(&out, &result.z_scores, pacer).await?;
        Ok(JsValue::NULL)
    })
}

#[wasm_bindgen(js_name = fitNcem)]
pub fn fit_ncem(graph: JsSparse, labels: JsGroups, expression: JsField, out: JsResults) -> Job {
    let expression = match expression.sparse() {
        Some(sparse) => Expression::Sparse(Box::new(sparse.into())),
        None => Expression::Dense(expression.dense().into()),
    };
    Job::new(async move |pacer| {
        let (graph, labels) =
            (Graph::read_pattern(&graph.into(), pacer).await?, labels.read(pacer).await?);
        let fit = stats::fit_ncem(graph, &labels, &expression, pacer).await?;
        send(&out, &fit.baseline, pacer).await?;
        for cube in [&fit.couplings, &fit.standard_errors, &fit.q_values] {
            send(&out, cube, pacer).await?;
        }
        send(&out, &fit.support, pacer).await?;
        Ok(JsValue::NULL)
    })
}

async fn send<T: bytemuck::Pod>(
    out: &JsResults,
    array: &ArrayRef<T, impl Dimension>,
    pacer: &Pacer,
) -> Result<()> {
    out.send(array.as_slice().expect("standard layout"), pacer).await
}
