//! Reads the options that `js/sampler.ts` and `js/loader-options.ts` have checked.

use wasm_bindgen::prelude::*;

use super::arguments::{JsDense, JsSparse};
use super::field::JsField;
use crate::batch::{LoaderOptions, Overflow, Population, Sampling, Tail};
use crate::error::Result;
use crate::graph::Order;
use crate::matrix::{Csr, Field};
use crate::pace::Pacer;

#[wasm_bindgen(typescript_custom_section)]
const IMPORTS: &str = r#"
import type { LoaderPlan } from "../loader-options.js";
import type { SamplingPlan } from "../sampler.js";
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "SamplingPlan")]
    pub type JsSampling;
    #[wasm_bindgen(method, getter, js_name = batchSize)]
    fn batch_size(this: &JsSampling) -> f64;
    #[wasm_bindgen(method, getter)]
    fn shuffle(this: &JsSampling) -> bool;
    #[wasm_bindgen(method, getter)]
    fn seed(this: &JsSampling) -> f64;
    #[wasm_bindgen(method, getter)]
    fn replacement(this: &JsSampling) -> bool;
    #[wasm_bindgen(method, getter)]
    fn last(this: &JsSampling) -> String;
    #[wasm_bindgen(method, getter)]
    fn rank(this: &JsSampling) -> u32;
    #[wasm_bindgen(method, getter)]
    fn shards(this: &JsSampling) -> u32;

    #[wasm_bindgen(typescript_type = "LoaderPlan")]
    pub type JsLoaderOptions;
    #[wasm_bindgen(method, getter)]
    fn graph(this: &JsLoaderOptions) -> JsSparse;
    #[wasm_bindgen(method, getter)]
    fn cells(this: &JsLoaderOptions) -> Vec<JsField>;
    #[wasm_bindgen(method, getter)]
    fn neighbors(this: &JsLoaderOptions) -> Vec<JsField>;
    #[wasm_bindgen(method, getter, js_name = maxNeighbors)]
    fn max_neighbors(this: &JsLoaderOptions) -> Option<f64>;
    #[wasm_bindgen(method, getter)]
    fn overflow(this: &JsLoaderOptions) -> String;
    #[wasm_bindgen(method, getter)]
    fn order(this: &JsLoaderOptions) -> String;
    #[wasm_bindgen(method, getter)]
    fn subset(this: &JsLoaderOptions) -> Option<JsDense>;
    #[wasm_bindgen(method, getter)]
    fn sampling(this: &JsLoaderOptions) -> JsSampling;
}

impl JsSampling {
    pub fn read(&self) -> Sampling {
        Sampling {
            batch_size: self.batch_size() as usize,
            shuffle: self.shuffle(),
            seed: self.seed() as i64 as u64,
            replacement: self.replacement(),
            last: match self.last().as_str() {
                "drop" => Tail::Drop,
                "pad" => Tail::Pad,
                "wrap" => Tail::Wrap,
                _ => Tail::Short,
            },
            rank: self.rank(),
            shards: self.shards(),
        }
    }
}

async fn read_fields(fields: Vec<JsField>, pacer: &Pacer) -> Result<Vec<Field>> {
    let mut read = Vec::new();
    for field in fields {
        read.push(field.read(pacer).await?);
    }
    Ok(read)
}

impl JsLoaderOptions {
    pub async fn read(&self, pacer: &Pacer) -> Result<LoaderOptions> {
        let (graph, sampling) =
            (Csr::read(&self.graph().into(), None, pacer).await?, self.sampling().read());
        Ok(LoaderOptions {
            population: match self.subset() {
                Some(subset) => {
                    Population::read(&subset.into(), graph.rows(), &sampling, pacer).await?
                }
                None => Population::Range(graph.rows() as u32),
            },
            graph,
            cells: read_fields(self.cells(), pacer).await?,
            neighbors: read_fields(self.neighbors(), pacer).await?,
            max_neighbors: self.max_neighbors().map(|width| width as usize),
            overflow: match self.overflow().as_str() {
                "first" => Overflow::First,
                "sample" => Overflow::Sample,
                _ => Overflow::Error,
            },
            order: match self.order().as_str() {
                "index" => Order::Index,
                "ascending" => Order::Ascending,
                "descending" => Order::Descending,
                _ => Order::Stored,
            },
            sampling,
        })
    }
}
