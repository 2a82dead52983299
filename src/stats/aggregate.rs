//! One reduction over every cell's neighbours.

use super::reduce::{Reduce, Reducer};
use crate::error::Result;
use crate::graph::{self, Graph};
use crate::matrix::Field;
use crate::memory;
use crate::pace::Pacer;

/// Values in a block of finished rows, which should stay in cache until it is handed over.
const BLOCK: usize = 8192;

/// Gives `accept` some cells and their rows of the result, until each has come once. So the result
/// is never held here. A `graph` with no `data` is unweighted.
pub async fn aggregate(
    mut graph: Graph,
    field: &Field,
    reduce: Reduce,
    pacer: &Pacer,
    mut accept: impl FnMut(&[u32], &[f32]),
) -> Result<()> {
    if !graph.data.is_empty() {
        match reduce {
            Reduce::Mean | Reduce::Variance => graph::normalize_rows(&mut graph, pacer).await?,
            Reduce::Sum | Reduce::Max => _ = graph::check_weights(&graph, f32::MIN, pacer).await?,
        }
    }
    let mut sweep = Sweep::new(&graph, reduce, field.width(), pacer).await?;
    pacer.stage(graph.rows(), 1.0);
    sweep.run(field, pacer, &mut |cells, rows| accept(cells, rows)).await;
    Ok(())
}

/// A pass over all cells, in an order that suits the cache.
pub(super) struct Sweep<'a> {
    reducer: Reducer<'a>,
    order: Vec<u32>,
    block: Vec<f32>,
    width: usize,
}

impl<'a> Sweep<'a> {
    pub async fn new(
        graph: &'a Graph,
        reduce: Reduce,
        width: usize,
        pacer: &Pacer,
    ) -> Result<Self> {
        Ok(Self {
            reducer: Reducer::new(graph, reduce, width, pacer).await?,
            order: graph::local_order(graph, 4 * width, pacer).await?,
            block: memory::filled(BLOCK.max(width), 0.0, "field", pacer).await?,
            width,
        })
    }

    /// Advances the pacer by one for each cell.
    pub async fn run(
        &mut self,
        field: &Field,
        pacer: &Pacer,
        accept: &mut dyn FnMut(&[u32], &mut [f32]),
    ) {
        let Some(rows) = self.block.len().checked_div(self.width) else { return };
        for cells in self.order.chunks(rows) {
            let block = &mut self.block[..cells.len() * self.width];
            self.reducer.reduce(field, cells, block, pacer).await;
            accept(cells, block);
            pacer.advance(cells.len());
            pacer.spend(4 * block.len()).await;
        }
    }
}
