//! Copying a field's rows into a batch.

use super::copy::copy_rows;
use crate::matrix::{Csr, Field, Labels, NONE};

/// Rows gathered together: few enough that what one loop brings into cache is there for the next.
const STAGE: usize = 256;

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

#[inline(never)]
fn scatter_rows(matrix: &Csr, ids: &[u32], out: &mut [f32]) {
    out.fill(0.0);
    for (&id, to) in
        ids.iter().zip(out.chunks_exact_mut(matrix.columns)).filter(|(id, _)| **id != NONE)
    {
        let range = matrix.row(id as usize);
        for (&column, &value) in matrix.indices[range.clone()].iter().zip(&matrix.data[range]) {
            to[column as usize] = value;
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
