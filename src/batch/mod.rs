//! Padded neighbourhood batches: a [`Sampler`] picks the cells, and a [`Loader`] gathers for them.

mod copy;
mod gather;
mod loader;
mod masked;
mod neighborhoods;
mod passes;
mod permutation;
mod sampler;

pub use loader::{Batch, Loader, LoaderOptions};
pub use neighborhoods::Overflow;
pub use passes::{Population, Sampling, Tail};
pub use sampler::Sampler;
