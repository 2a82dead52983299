//! kiddo on 3-D points and queries, as a contender for `bench/lib/contest.ts`.

use std::num::NonZero;
use std::path::Path;
use std::time::Instant;
use std::{env, fs, io};

use kiddo::{ImmutableKdTree, SquaredEuclidean};

/// Builds the tree, and gives the ids of each query's `k` nearest.
fn search(points: &[[f32; 3]], queries: &[[f32; 3]], k: NonZero<usize>) -> Vec<u32> {
    let tree = ImmutableKdTree::new_from_slice(points).expect("finite points");
    let mut ids = Vec::with_capacity(queries.len() * k.get());
    for query in queries {
        let found = tree.query(query).nearest_n::<SquaredEuclidean<f32>>(k).execute();
        ids.extend(found.iter().map(|neighbor| neighbor.item));
    }
    ids
}

fn main() -> io::Result<()> {
    let args: Vec<String> = env::args().collect();
    let [_, entry, _settings, inputs, answer] = &args[..] else {
        panic!("expected four arguments")
    };
    let k = entry.trim_start_matches("kiddo:").parse().expect("an entry of kiddo:<k>");
    let read = |name| -> io::Result<Vec<[f32; 3]>> {
        let bytes = fs::read(Path::new(inputs).join(name))?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    };
    let (points, queries) = (read("points.float32")?, read("queries.float32")?);

    fs::create_dir(answer)?;
    let ids = search(&points, &queries, k);
    fs::write(Path::new(answer).join("indices.int32"), bytemuck::cast_slice(&ids))?;
    println!("ready");
    for _ in io::stdin().lines() {
        let start = Instant::now();
        std::hint::black_box(search(&points, &queries, k));
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
