// What the three gather shaders share. Each runs over the rows of its first storage binding.

struct Pass {
    rows: u32,
    // The rows of the source that this dispatch has bound.
    page_start: u32,
    page_end: u32,
    // The word that stands for a padded slot.
    padding: u32,
    // A binding must start at a multiple of 256 bytes. This is how many words early each one does.
    skips: array<vec4u, 2>,
}

@group(0) @binding(0) var<uniform> this_pass: Pass;

fn skip(window: u32) -> u32 {
    return this_pass.skips[window / 4u][window % 4u];
}

// A dispatch may have fewer threads than there is work, so each thread steps on by this much.
fn stride(groups: vec3u) -> u32 {
    return groups.x * WORKGROUP;
}
