// Nearest-first descent of a tree, one thread a query. Queries come in tree order, so the threads of
// a workgroup take much the same path. Constants: LEVELS, at least as many as any piece has.

// The vectors in a node: a low and a high for each axis, then the least ids.
const NODE_SIZE = 2u * DIMS + 1u;

// A place to visit is (the squared distance to its box, its least id, its number).
fn later(a: vec3u, b: vec3u) -> bool {
    return before(b.xy, a.xy);
}

fn children(node_at: u32, place: u32) -> array<vec3u, 4> {
    var squared = vec4f();
    for (var start = 0u; start < DIMS; start += RUN) {
        var sum = vec4f();
        for (var axis = start; axis < min(start + RUN, DIMS); axis++) {
            let low = bitcast<vec4f>(pack[node_at + 2u * axis]);
            let high = bitcast<vec4f>(pack[node_at + 2u * axis + 1u]);
            let gap = max(max(low - coordinate(axis), coordinate(axis) - high), vec4f());
            sum = fma(gap, gap, sum);
        }
        squared += sum;
    }
    let ids = pack[node_at + 2u * DIMS];
    let keys = select(bitcast<vec4u>(squared), vec4u(NONE), ids == vec4u(NONE));
    var places: array<vec3u, 4>;
    for (var lane = 0u; lane < 4u; lane++) {
        places[lane] = vec3u(keys[lane], ids[lane], 4u * place + 1u + lane);
    }
    // Furthest first, since the last one pushed is visited first.
    for (var end = 3u; end > 0u; end--) {
        for (var lane = 0u; lane < end; lane++) {
            let a = places[lane];
            let b = places[lane + 1u];
            places[lane] = select(a, b, later(b, a));
            places[lane + 1u] = select(b, a, later(b, a));
        }
    }
    return places;
}

fn scan(leaf_at: u32) {
    for (var quad = leaf_at; quad < leaf_at + 4u; quad++) {
        var squared = vec4f();
        for (var start = 0u; start < DIMS; start += RUN) {
            var sum = vec4f();
            for (var axis = start; axis < min(start + RUN, DIMS); axis++) {
                let difference = bitcast<vec4f>(pack[quad + 4u * axis]) - coordinate(axis);
                sum = fma(difference, difference, sum);
            }
            squared += sum;
        }
        offer(squared, quad + 4u * DIMS);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= query_count() {
        return;
    }
    resume(thread.x);
    let piece = field(START, query);
    let first_leaf = pack[piece].x;
    let leaves_at = piece + pack[piece].y;

    // Each level takes one place off and puts up to four on. The root, all zeros, is already there.
    var stack: array<vec3u, 3u * LEVELS + 1u>;
    var height = 1u;
    while height > 0u {
        height--;
        let place = stack[height];
        if !before(place.xy, best[K - 1u]) {
            continue;
        }
        if place.z >= first_leaf {
            scan(leaves_at + (place.z - first_leaf) * LEAF_SIZE);
            continue;
        }
        var places = children(piece + 1u + place.z * NODE_SIZE, place.z);
        for (var lane = 0u; lane < 4u; lane++) {
            if before(places[lane].xy, best[K - 1u]) {
                stack[height] = places[lane];
                height++;
            }
        }
    }
    suspend();
}
