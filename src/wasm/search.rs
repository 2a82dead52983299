//! Bindings for `js/search.ts`.

use std::rc::Rc;

use wasm_bindgen::prelude::*;

use super::arguments::JsDense;
use super::job::Job;
use crate::error::{Error, Result};
use crate::graph::{RowSink, Rows};
use crate::matrix::Labels;
use crate::search::{self, Backend, GraphOptions, Index, Method, Metric, Reach};

#[wasm_bindgen(typescript_custom_section)]
const IMPORTS: &str = r#"
import type { GraphBuilder } from "../graph-builder.js";
import type { GraphPlan } from "../search-options.js";
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "GraphBuilder")]
    pub type JsSink;
    #[wasm_bindgen(method, catch, js_name = reserve)]
    fn reserve_rows(this: &JsSink, indptr: &[u32]) -> std::result::Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = accept)]
    fn accept_rows(
        this: &JsSink,
        ids: &[u32],
        degrees: &[u32],
        neighbors: &[u32],
        distances: &[f32],
    ) -> std::result::Result<(), JsValue>;

    #[wasm_bindgen(typescript_type = "GraphPlan")]
    pub type JsGraphPlan;
    #[wasm_bindgen(method, getter)]
    fn points(this: &JsGraphPlan) -> JsDense;
    #[wasm_bindgen(method, getter)]
    fn cosine(this: &JsGraphPlan) -> bool;
    #[wasm_bindgen(method, getter)]
    fn k(this: &JsGraphPlan) -> f64;
    #[wasm_bindgen(method, getter)]
    fn radius(this: &JsGraphPlan) -> f64;
    #[wasm_bindgen(method, getter, js_name = includeSelf)]
    fn include_self(this: &JsGraphPlan) -> bool;
    #[wasm_bindgen(method, getter)]
    fn codes(this: &JsGraphPlan) -> Option<JsDense>;
    #[wasm_bindgen(method, getter)]
    fn categories(this: &JsGraphPlan) -> Option<usize>;
}

impl RowSink for JsSink {
    fn reserve(&mut self, indptr: &[u32]) -> Result<()> {
        self.reserve_rows(indptr).map_err(out_of_memory)
    }

    fn accept(&mut self, rows: Rows) -> Result<()> {
        self.accept_rows(rows.ids, rows.degrees, rows.neighbors, rows.distances)
            .map_err(out_of_memory)
    }
}

/// The builder throws only when the engine refuses it a buffer.
fn out_of_memory(_: JsValue) -> Error {
    Error::TooLarge("the graph does not fit in memory; lower k or radius".into())
}

fn metric(cosine: bool) -> Metric {
    if cosine { Metric::Cosine } else { Metric::Euclidean }
}

fn method_name(method: Method) -> &'static str {
    match method {
        Method::KdTree => "kd-tree",
        Method::Flat => "flat",
    }
}

/// The job gives the name of the method that ran.
pub fn search_graph(backend: impl Backend + 'static, plan: JsGraphPlan, mut sink: JsSink) -> Job {
    Job::new(async move |pacer| {
        let groups = match (plan.codes(), plan.categories()) {
            (Some(codes), Some(categories)) => {
                Some(Labels::read(&codes.into(), categories, pacer).await?)
            }
            (Some(values), None) => Some(search::label_by_value(&values.into(), pacer).await?),
            (None, _) => None,
        };
        let (metric, reach) =
            (metric(plan.cosine()), Reach { k: plan.k() as usize, radius: plan.radius() });
        let options = GraphOptions { metric, reach, groups, include_self: plan.include_self() };
        search::neighbor_graph(&backend, &plan.points().into(), &options, &mut sink, pacer)
            .await
            .map(method_name)
    })
}

/// The job gives a [`SearchIndex`].
pub fn build_index(backend: impl Backend + 'static, points: JsDense, cosine: bool) -> Job {
    Job::new(async move |pacer| {
        let index = Rc::new(Index::new(backend, &points.into(), metric(cosine), pacer).await?);
        Ok(SearchIndex(Box::new(move |queries, reach, mut sink| {
            let index = Rc::clone(&index);
            Job::new(async move |pacer| {
                index.query(&queries.into(), reach, &mut sink, pacer).await?;
                Ok(method_name(index.method()))
            })
        })))
    })
}

/// An index on any backend. Running queries share it, so freeing it in the middle of one is safe.
#[wasm_bindgen]
pub struct SearchIndex(Box<dyn Fn(JsDense, Reach, JsSink) -> Job>);

#[wasm_bindgen]
impl SearchIndex {
    /// The job gives the name of the method that ran.
    pub fn query(&self, queries: JsDense, k: f64, radius: f64, sink: JsSink) -> Job {
        self.0(queries, Reach { k: k as usize, radius }, sink)
    }
}

#[cfg(feature = "core")]
#[wasm_bindgen(js_name = searchGraph)]
pub fn search_graph_on_cpu(plan: JsGraphPlan, sink: JsSink) -> Job {
    search_graph(search::Cpu, plan, sink)
}

#[cfg(feature = "core")]
#[wasm_bindgen(js_name = buildIndex)]
pub fn build_index_on_cpu(points: JsDense, cosine: bool) -> Job {
    build_index(search::Cpu, points, cosine)
}
