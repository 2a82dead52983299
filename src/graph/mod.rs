//! The graph: a [`Csr`] whose row `i` lists the neighbours of cell `i`. This is where search and
//! batches meet.

mod order;
mod rows;

pub use order::{Order, sort_rows};
pub use rows::{Collector, MAX_EDGES, RowSink, Rows, too_many_edges};

use crate::matrix::Csr;

pub type Graph = Csr;
