//! An order of the cells in which those that share neighbours come together.
//!
//! Work over a whole graph reads each cell's features once for each edge to it. Files seldom list
//! cells by position, and then every one of those reads misses the cache. In compact
//! patches, each grown breadth first, few do.

use super::Graph;
use crate::error::Result;
use crate::memory;
use crate::pace::Pacer;

/// Rows within this many bytes of each other are likely to be in cache together.
const NEAR_BYTES: usize = 4 << 20;

/// Rows looked at to decide, and the edges of each.
const SAMPLE: (usize, usize) = (256, 32);

/// Cells grown from one seed. Their features should fit the L2 cache, and their pages the TLB.
const PATCH: usize = 1024;

/// Rows whose cache misses overlap.
const STAGE: usize = 64;

/// For features of `row_bytes` a cell. It is the order of the ids, if that is about as good.
pub async fn local_order(graph: &Graph, row_bytes: usize, pacer: &Pacer) -> Result<Vec<u32>> {
    let cells = graph.rows();
    if cells != graph.columns || !is_worth_it(graph, NEAR_BYTES / row_bytes.max(1)) {
        let mut order = memory::with_capacity(cells, "graph")?;
        order.extend(0..cells as u32);
        return Ok(order);
    }
    // The spare place takes the write for a cell that turns out to be listed already.
    let mut order = memory::filled(cells + 1, 0, "graph", pacer).await?;
    let mut listed = memory::filled(cells, false, "graph", pacer).await?;
    let (mut expanded, mut len, mut seed, mut patch) = (0, 0, 0, 0);
    while len < cells {
        if expanded == len || len - patch >= PATCH {
            (expanded, patch) = (len, len);
            seed += listed[seed..].iter().take_while(|&&listed| listed).count();
            (order[len], listed[seed]) = (seed as u32, true);
            len += 1;
        }
        let stage = expanded..len.min(expanded + STAGE);
        graph.request_entries(&order[stage.clone()]);
        expanded = stage.end;
        let mut edges = 0;
        for at in stage {
            for &id in graph.indices_of(order[at] as usize) {
                order[len] = id;
                len += usize::from(!std::mem::replace(&mut listed[id as usize], true));
                edges += 1;
            }
        }
        pacer.spend(50 + 8 * edges).await;
    }
    order.pop();
    Ok(order)
}

/// Whether many edges join ids more than `near` apart, and neighbours have neighbours in common.
fn is_worth_it(graph: &Graph, near: usize) -> bool {
    let first_edges = |row| {
        let ids = graph.indices_of(row);
        &ids[..ids.len().min(SAMPLE.1)]
    };
    let (mut edges, mut far, mut shared) = (0, 0, 0);
    for row in (0..graph.rows()).step_by(graph.rows() / SAMPLE.0 + 1) {
        let ids = first_edges(row);
        edges += ids.len();
        far += ids.iter().filter(|&&id| row.abs_diff(id as usize) > near).count();
        if let Some(&neighbor) = ids.iter().find(|&&id| id as usize != row) {
            shared += first_edges(neighbor as usize).iter().filter(|id| ids.contains(id)).count();
        }
    }
    2 * far > edges && 5 * shared > edges
}
