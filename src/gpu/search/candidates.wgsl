// What both searches share: the bindings, and one query's K best points so far.
// Constants: DIMS, K. `pack.rs` and `round.rs` describe the layouts.

@group(0) @binding(0) var<storage, read> pack: array<vec4u>;
@group(0) @binding(1) var<storage, read> queries: array<u32>;
@group(0) @binding(2) var<storage, read_write> rows: array<vec2u>;

// The fields of a query.
const START = 0u;
const BOUND = 1u;
const FLOOR = 2u;
const COORDINATES = 4u;

// The id in the empty slots of a leaf.
const PADDING = 0x7fffffffu;

// The vectors in a leaf: four for each axis, then four of ids.
const LEAF_SIZE = 4u * (DIMS + 1u);

// Squares are added up in runs of this many axes, since one long sum would lose too much precision.
const RUN = min(DIMS, 64u);

// An entry is (the bits of a squared distance, id). The bits order as the distances do, and need no
// infinity: an empty entry is (the query's bound, NONE).
var<private> best: array<vec2u, K>;
// Entries before this one were delivered by an earlier round.
var<private> lowest: vec2u;
var<private> query: u32;

fn query_count() -> u32 {
    return arrayLength(&rows) / (K + 1u);
}

fn field(which: u32, of_query: u32) -> u32 {
    return queries[which * query_count() + of_query];
}

fn coordinate(axis: u32) -> f32 {
    return bitcast<f32>(field(COORDINATES + axis, query));
}

fn before(a: vec2u, b: vec2u) -> bool {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

// Picks up where the dispatch on the previous pack left off.
fn resume(index: u32) {
    query = index;
    lowest = vec2u(field(FLOOR, query), field(FLOOR + 1u, query));
    let row = query * (K + 1u);
    let fresh = rows[row].x == 0u;
    for (var slot = 0u; slot < K; slot++) {
        best[slot] = select(rows[row + 1u + slot], vec2u(field(BOUND, query), NONE), fresh);
    }
}

// Counting the packs seen is what tells the host that every dispatch ran to its end.
fn suspend() {
    let row = query * (K + 1u);
    for (var slot = 0u; slot < K; slot++) {
        rows[row + 1u + slot] = best[slot];
    }
    rows[row].x += 1u;
}

fn insert(entry: vec2u) {
    if K <= 32u {
        // A fixed trip count unrolls, and then `best` stays in registers.
        for (var slot = K - 1u; slot > 0u; slot--) {
            let kept = select(best[slot], entry, before(entry, best[slot]));
            best[slot] = select(kept, best[slot - 1u], before(entry, best[slot - 1u]));
        }
        best[0] = select(best[0], entry, before(entry, best[0]));
    } else {
        var slot = K - 1u;
        for (; slot > 0u && before(entry, best[slot - 1u]); slot--) {
            best[slot] = best[slot - 1u];
        }
        best[slot] = entry;
    }
}

// Offers four points, whose ids are `pack[ids_at]`.
fn offer(squared: vec4f, ids_at: u32) {
    let keys = bitcast<vec4u>(squared);
    if all(keys > vec4u(best[K - 1u].x)) {
        return;
    }
    let ids = pack[ids_at];
    for (var lane = 0u; lane < 4u; lane++) {
        let entry = vec2u(keys[lane], ids[lane]);
        if entry.y != PADDING && before(entry, best[K - 1u]) && !before(entry, lowest) {
            insert(entry);
        }
    }
}
