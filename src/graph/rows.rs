//! A graph delivered a block of rows at a time.
//!
//! Search finishes rows in spatial order, not by id. Handing them over in small blocks lets the
//! receiver write each straight to its final place, so the whole graph never exists in wasm memory.

use super::Graph;
use crate::error::{Error, Result};

/// `indices` and `data` then stay under 2 GiB each, the most that Chromium gives a typed array.
pub const MAX_EDGES: usize = 500_000_000;

pub fn too_many_edges() -> Error {
    Error::TooLarge(format!(
        "the graph would have more than {MAX_EDGES} edges; lower k or radius, or set maxNeighbors"
    ))
}

/// Row `ids[i]` has the next `degrees[i]` entries of `neighbors` and `distances`.
pub struct Rows<'a> {
    pub ids: &'a [u32],
    pub degrees: &'a [u32],
    pub neighbors: &'a [u32],
    pub distances: &'a [f32],
}

pub trait RowSink {
    /// Called before any rows, if their lengths are known by then.
    fn reserve(&mut self, indptr: &[u32]) -> Result<()>;

    /// Each row comes at most once. One that never comes is empty.
    fn accept(&mut self, rows: Rows) -> Result<()>;
}

/// The sink for native callers.
pub struct Collector {
    columns: usize,
    rows: Vec<Vec<(u32, f32)>>,
}

impl Collector {
    pub fn new(rows: usize, columns: usize) -> Self {
        Self { columns, rows: vec![Vec::new(); rows] }
    }

    pub fn into_graph(self) -> Graph {
        let mut indptr = vec![0];
        for row in &self.rows {
            indptr.push(indptr[indptr.len() - 1] + row.len() as u32);
        }
        let (indices, data) = self.rows.into_iter().flatten().unzip();
        Graph { columns: self.columns, indptr, indices, data }
    }
}

impl RowSink for Collector {
    fn reserve(&mut self, _indptr: &[u32]) -> Result<()> {
        Ok(())
    }

    fn accept(&mut self, rows: Rows) -> Result<()> {
        let mut edges = rows.neighbors.iter().copied().zip(rows.distances.iter().copied());
        for (&id, &degree) in rows.ids.iter().zip(rows.degrees) {
            self.rows[id as usize] = edges.by_ref().take(degree as usize).collect();
        }
        Ok(())
    }
}
