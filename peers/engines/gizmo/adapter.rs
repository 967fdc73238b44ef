//! gizmo-renderer's `RenderAabbTree` as the tree. Each argument names a finding to work around.

use std::collections::{BTreeMap, BTreeSet};

use gizmo_math::{Aabb, Frustum, Plane, Vec3A};
use gizmo_renderer::RenderAabbTree;
use serde_json::{Value, json};

/// One that is not finite comes as text.
fn number(value: &Value) -> f32 {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).expect("it is a number") as f32
}

fn vector(list: &Value) -> Vec3A {
    [0, 1, 2].map(|axis| number(&list[axis])).into()
}

fn aabb(bounds: &Value) -> Aabb {
    Aabb::new(vector(&bounds["min"]), vector(&bounds["max"]))
}

fn key(leaf: &Value) -> u32 {
    leaf.as_u64().and_then(|leaf| leaf.try_into().ok()).expect("leaves count up from zero")
}

fn is_fixed(name: &str) -> bool {
    std::env::args().any(|argument| argument == name)
}

#[derive(Default)]
struct Tree {
    tree: RenderAabbTree,
    /// The keys whose box is not finite. redig counts them as removed, and the crate does not promise that.
    not_finite: BTreeSet<u32>,
}

impl Tree {
    fn put(&mut self, key: u32, bounds: Aabb) {
        let is_finite = bounds.min.is_finite() && bounds.max.is_finite();
        _ = if is_finite { self.not_finite.remove(&key) } else { self.not_finite.insert(key) };
        let is_wanted_out = if is_finite {
            bounds.is_empty() && is_fixed("empty-box-stays")
        } else {
            is_fixed("nan-box-hides-others")
        };
        _ = if is_wanted_out { self.tree.remove(key) } else { self.tree.insert(key, bounds) };
    }

    fn answer(&mut self, call: &str, args: &Value) -> Option<Vec<u32>> {
        let (leaves, mut found) = (args["leaves"].as_array().into_iter().flatten(), Vec::new());
        match call {
            "tree.put" => leaves.for_each(|leaf| self.put(key(&leaf["leaf"]), aabb(leaf))),
            "tree.remove" => leaves.for_each(|leaf| _ = self.tree.remove(key(leaf))),
            "tree.overlap" => self.tree.query_aabb(&aabb(&args["bounds"]), &mut found),
            "tree.cull" => {
                let eye = vector(&args["frustum"]["eye"]);
                let planes = std::array::from_fn(|side| {
                    let plane = &args["frustum"]["planes"][side];
                    Plane { normal: vector(plane), distance: number(&plane[3]) - vector(plane).dot(eye) }
                });
                self.tree.query_frustum(&Frustum { planes }, &mut found);
            }
            _ => return None,
        }
        found.retain(|key| !self.not_finite.contains(key));
        Some(found)
    }
}

fn main() -> std::io::Result<()> {
    // Its numbers are f32.
    let declares = json!({"ops": ["leaf", "overlap", "camera", "cull", "block", "load"], "chunks": [2, 3, 4],
        "range": 4096, "tolerance": {"distance": 0.01}});
    let mut trees = BTreeMap::<Option<u64>, Tree>::new();
    for line in std::io::stdin().lines() {
        let request: BTreeMap<String, Value> = serde_json::from_str(&line?)?;
        for (call, args) in request {
            let ok = match call.as_str() {
                "hello" => Some(json!({"protocol": 1, "stages": ["tree"], "declares": declares})),
                "reset" => {
                    trees.clear();
                    Some(Value::Null)
                }
                _ => trees.entry(args["id"].as_u64()).or_default().answer(&call, &args).map(Value::from),
            };
            println!("{}", ok.map_or(json!({"unsupported": true}), |ok| json!({"ok": ok})));
        }
    }
    Ok(())
}
