//! Bindings for `js/search.ts`.

use std::rc::Rc;

use wasm_bindgen::prelude::*;

use super::arguments::JsDense;
use super::job::Job;
use crate::error::{Error, Result};
use crate::graph::{RowSink, Rows};
use crate::input::Input;
use crate::matrix::Labels;
use crate::search::{self, GraphOptions, Index, Method, Metric, Reach};

#[wasm_bindgen(typescript_custom_section)]
const IMPORTS: &str = r#"import type { GraphBuilder } from "../graph-builder.js";"#;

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

#[wasm_bindgen]
pub struct GraphSearch {
    points: Input,
    metric: Metric,
    include_self: bool,
    /// The labels, and how many categories they have; without that, they are arbitrary numbers.
    groups: Option<(Input, Option<usize>)>,
}

#[wasm_bindgen]
impl GraphSearch {
    #[wasm_bindgen(constructor)]
    pub fn new(
        points: JsDense,
        cosine: bool,
        include_self: bool,
        groups: Option<JsDense>,
        categories: Option<usize>,
    ) -> Self {
        let groups = groups.map(|groups| (groups.into(), categories));
        Self { points: points.into(), metric: metric(cosine), include_self, groups }
    }

    /// The job gives the name of the method that ran.
    pub fn run(self, k: f64, radius: f64, mut sink: JsSink) -> Job {
        Job::new(async move |pacer| {
            let Self { points, metric, include_self, groups } = self;
            let groups = match groups {
                Some((codes, Some(categories))) => {
                    Some(Labels::read(&codes, categories, pacer).await?)
                }
                Some((values, None)) => Some(search::label_by_value(&values, pacer).await?),
                None => None,
            };
            let options = GraphOptions {
                metric,
                reach: Reach { k: k as usize, radius },
                groups,
                include_self,
            };
            search::neighbor_graph(&points, &options, &mut sink, pacer).await.map(method_name)
        })
    }
}

/// Running queries share the index, so freeing it in the middle of one is safe.
#[wasm_bindgen]
pub struct SearchIndex(Rc<Index>);

#[wasm_bindgen]
impl SearchIndex {
    /// The job gives a `SearchIndex`.
    pub fn build(points: JsDense, cosine: bool) -> Job {
        Job::new(async move |pacer| {
            Ok(Self(Rc::new(Index::new(&points.into(), metric(cosine), pacer).await?)))
        })
    }

    /// The job gives the name of the method that ran.
    pub fn query(&self, queries: JsDense, k: f64, radius: f64, mut sink: JsSink) -> Job {
        let index = Rc::clone(&self.0);
        Job::new(async move |pacer| {
            index.query(&queries.into(), Reach { k: k as usize, radius }, &mut sink, pacer).await?;
            Ok(method_name(index.method()))
        })
    }
}
