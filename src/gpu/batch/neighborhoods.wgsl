// For each slot of each row: which of the graph's edges it holds, and the mask. One thread a slot.
// Constants: K, at least 1; SAMPLE, 1 if long rows are sampled and 0 if they are cut.

@group(0) @binding(1) var<uniform> salt: u32;
@group(0) @binding(2) var<storage, read> ids: array<u32>;
// (first edge, degree)
@group(0) @binding(3) var<storage, read> extents: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> counts: array<u32>;
@group(0) @binding(5) var<storage, read_write> edges: array<u32>;
@group(0) @binding(6) var<storage, read_write> mask: array<f32>;

fn hash32(value: u32) -> u32 {
    var x = (value ^ (value >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

// The `nth` of the K slots that Algorithm S picks from `degree`.
fn sampled(nth: u32, degree: u32, id: u32) -> u32 {
    let key = hash32(id ^ salt) + salt;
    var picked = 0u;
    var slot = 0u;
    for (; slot < degree && picked <= nth; slot++) {
        picked += u32(hash32(key + slot * 0x9e3779b9u) % (degree - slot) < K - picked);
    }
    return slot - 1u;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var at = thread.x; at < this_pass.rows * K; at += stride(groups)) {
        let row = at / K;
        let slot = at % K;
        let extent = extents[skip(1u) / 2u + row];
        var edge = select(NONE, extent.x + slot, slot < extent.y);
        if SAMPLE == 1u && extent.y > K {
            edge = extent.x + sampled(slot, extent.y, ids[skip(0u) + row]);
        }
        edges[skip(3u) + at] = edge;
        mask[skip(4u) + at] = f32(slot < extent.y);
        if slot == 0u {
            counts[skip(2u) + row] = min(extent.y, K);
        }
    }
}
