// A scan of every leaf, one thread a query, with the top K kept as it goes.
//
// A workgroup brings a tile of two leaves into its shared memory, some axes at a time, and each of
// its threads measures all 32 points from there.

const QUADS = 8u;

// At most 8 KiB, of the 16 that every device has.
var<workgroup> tile: array<vec4f, QUADS * RUN>;

// Where the first axis of one of a tile's quads is. Each further axis is four vectors on.
fn quad_at(leaves_at: u32, index: u32, quad: u32) -> u32 {
    return leaves_at + (2u * index + quad / 4u) * LEAF_SIZE + quad % 4u;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // Threads without a query repeat the last one, since all must reach the barriers.
    let first = group.x * WORKGROUP;
    resume(min(first + thread, query_count() - 1u));
    let leaves_at = pack[0].y;
    let tiles = pack[0].z / 2u;
    // Starting near the queries tightens their bounds early, which makes later insertions rare.
    let home = min((max(field(START, first), pack[0].w) - pack[0].w) / 2u, tiles - 1u);

    for (var turn = 0u; turn < tiles; turn++) {
        let away = select(turn / 2u, tiles - 1u - turn / 2u, turn % 2u == 1u);
        let index = (home + away) % tiles;
        var squared = array<vec4f, QUADS>();
        for (var start = 0u; start < DIMS; start += RUN) {
            let axes = min(RUN, DIMS - start);
            workgroupBarrier();
            for (var at = thread; at < QUADS * axes; at += WORKGROUP) {
                tile[at] = bitcast<vec4f>(pack[quad_at(leaves_at, index, at % QUADS) + 4u * (start + at / QUADS)]);
            }
            workgroupBarrier();
            var sums = array<vec4f, QUADS>();
            for (var axis = 0u; axis < axes; axis++) {
                let own = coordinate(start + axis);
                for (var quad = 0u; quad < QUADS; quad++) {
                    let difference = tile[QUADS * axis + quad] - own;
                    sums[quad] = fma(difference, difference, sums[quad]);
                }
            }
            for (var quad = 0u; quad < QUADS; quad++) {
                squared[quad] += sums[quad];
            }
        }
        for (var quad = 0u; quad < QUADS; quad++) {
            offer(squared[quad], quad_at(leaves_at, index, quad) + 4u * DIMS);
        }
    }
    if first + thread < query_count() {
        suspend();
    }
}
