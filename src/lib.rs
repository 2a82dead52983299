//! The kernels of nhood: points to neighbour graphs ([`search`]), and graphs to padded batches
//! ([`batch`]) and statistics ([`stats`]). `docs/architecture.md` is the map.
//!
//! Everything but `wasm` builds natively. Long work is written as `async` functions that pause
//! through a [`pace::Pacer`]; there is no executor behind them.

#[cfg(feature = "arrays")]
pub mod arrays;
pub mod batch;
pub mod error;
#[cfg(feature = "gpu")]
pub mod gpu;
pub mod graph;
pub mod input;
pub mod matrix;
mod memory;
pub mod pace;
pub mod random;
pub mod search;
mod simd;
#[cfg(feature = "stats")]
pub mod stats;
#[cfg(target_arch = "wasm32")]
mod wasm;

#[cfg(test)]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
