//! Copying a field's rows into a batch.

use super::copy::copy_rows;
use crate::matrix::{Csr, Field, Labels, NONE};

/// Rows gathered together: few enough that what one loop brings into cache is there for the next.
const STAGE: usize = 256;

/// Zeroed at once, so that they are still in the L1 cache when the entries come.
const L1_FLOATS: usize = 4096;

/// Writes the row of each id to the start of `out`, and zeros for [`NONE`].
pub fn gather(field: &Field, ids: &[u32], out: &mut [f32]) {
    let width = field.width();
    if width == 0 {
        return;
    }
    for (ids, out) in
        ids.chunks(STAGE).zip(out[..ids.len() * width].chunks_mut(STAGE.saturating_mul(width)))
    {
        match field {
            Field::Dense(matrix) => {
                copy_rows(matrix.as_slice().expect("standard layout"), width, ids, out)
            }
            Field::Sparse(matrix) => scatter_rows(matrix, ids, out),
            Field::Labels(labels) => mark_codes(labels, ids, out),
        }
    }
}

fn scatter_rows(matrix: &Csr, ids: &[u32], out: &mut [f32]) {
    matrix.request_entries(ids);
    let rows = (L1_FLOATS / matrix.columns).max(1);
    for (ids, out) in ids.chunks(rows).zip(out.chunks_mut(rows * matrix.columns)) {
        out.fill(0.0);
        scatter(matrix, ids, out);
    }
}

#[inline(never)]
fn scatter(matrix: &Csr, ids: &[u32], out: &mut [f32]) {
    for (&id, to) in
        ids.iter().zip(out.chunks_exact_mut(matrix.columns)).filter(|(id, _)| **id != NONE)
    {
        let range = matrix.row(id as usize);
        let (columns, values) = (&matrix.indices[range.clone()], &matrix.data[range]);
        let mut put = |columns: &[u32], values: &[f32]| {
            columns.iter().zip(values).for_each(|(&column, &value)| to[column as usize] = value)
        };
        // In blocks, the last of which overlaps the one before: no column repeats, so that is harmless.
        match (columns.last_chunk::<8>(), values.last_chunk::<8>()) {
            (Some(last_columns), Some(last_values)) => {
                let blocks = columns.as_chunks::<8>().0.iter().zip(values.as_chunks::<8>().0);
                blocks.for_each(|(columns, values)| put(columns, values));
                put(last_columns, last_values);
            }
            _ => put(columns, values),
        }
    }
}

fn mark_codes(labels: &Labels, ids: &[u32], out: &mut [f32]) {
    out.fill(0.0);
    for (&id, to) in ids.iter().zip(out.chunks_exact_mut(labels.categories)) {
        // `NONE`, as an id or as a code, is past the end.
        if let Some(slot) =
            labels.codes.get(id as usize).and_then(|&code| to.get_mut(code as usize))
        {
            *slot = 1.0;
        }
    }
}
