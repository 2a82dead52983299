//! The kernels against naive oracles. These run natively, on the plain twins of the SIMD operations,
//! and in browsers, on the real ones.

mod batch;
#[cfg(feature = "gpu")]
mod gpu;
mod search;
mod support;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
