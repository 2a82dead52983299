//! Hands arrays to `js/results.ts`, as 32-bit words.

use bytemuck::Pod;
use wasm_bindgen::prelude::*;

use crate::error::{Error, Result};
use crate::pace::Pacer;

/// Words copied out between two looks at the pacer.
const CHUNK: usize = 1 << 18;

#[wasm_bindgen(typescript_custom_section)]
const IMPORTS: &str = r#"import type { Results } from "../results.js";"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Results")]
    pub type JsResults;
    #[wasm_bindgen(method, catch, js_name = begin)]
    fn allocate(this: &JsResults, length: usize) -> std::result::Result<(), JsValue>;
    #[wasm_bindgen(method)]
    pub fn write(this: &JsResults, at: usize, words: &[u32]);
    #[wasm_bindgen(method, js_name = writeRows)]
    pub fn write_rows(this: &JsResults, rows: &[u32], words: &[u32]);
}

impl JsResults {
    /// Starts an array of `words` words.
    pub fn begin(&self, words: usize) -> Result<()> {
        self.allocate(words)
            .map_err(|_| Error::TooLarge("the result does not fit in memory".into()))
    }

    pub async fn send<T: Pod>(&self, values: &[T], pacer: &Pacer) -> Result<()> {
        let words: &[u32] = bytemuck::cast_slice(values);
        self.begin(words.len())?;
        for (at, chunk) in words.chunks(CHUNK).enumerate() {
            self.write(at * CHUNK, chunk);
            pacer.spend(4 * chunk.len()).await;
        }
        Ok(())
    }
}
