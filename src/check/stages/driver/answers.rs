//! The answer to a query is made of what the stages gave.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::{Wrong, differs};
use crate::{
    check::prelude::*,
    oracle::{exact, rays, tiles::TileModel, view},
};

const FEW_TILES: usize = 32;

#[derive(Default)]
pub(super) struct Answers {
    /// What the stages have given to the operation that is running, and where on its ray that puts a hit.
    expected: Answer,
    point: Option<Position>,
    /// Any of these is right for a smooth hit.
    materials: Vec<String>,
    /// The drawn chunks that the tree has found on the ray.
    crossed: Vec<Chunk>,
    /// Whether no stage has had a part in the answer.
    is_free: bool,
    tiles: BTreeMap<Hex, Tile>,
}

fn of_sample(Probed { density, offset }: Probed) -> Answer {
    Answer::default().density(density).solid(density > 0.0).offset(offset)
}

fn of_leaves(leaves: &[LeafId], cx: &Context<'_>) -> Answer {
    let owners = BTreeSet::from_iter(leaves.iter().filter_map(|leaf| Some(&cx.state.leaves.get(leaf)?.0)));
    let (mut chunks, mut keys) = (Vec::new(), Vec::new());
    for owner in owners {
        match owner {
            Owner::Chunk(chunk) => chunks.push(*chunk),
            Owner::Key(key) => keys.push(key.clone()),
        }
    }
    Answer::default().chunks(chunks).keys(keys)
}

/// The materials of the vertices that lie nearest to a hit.
fn nearest_materials(hit: &Hit, cx: &Context<'_>) -> Vec<String> {
    let Some(mesh) = cx.state.drawn.get(&hit.chunk) else { return Vec::new() };
    let point = DVec3::from(hit.point.minus(cx.setup.grid().origin(hit.chunk).into()));
    let apart = || {
        mesh.positions.iter().map(|vertex| point.distance(vertex.map(f64::from).into())).zip(&mesh.material)
    };
    let least = apart().map(|(apart, _)| apart).fold(f64::INFINITY, f64::min);
    apart()
        .filter(|(apart, _)| *apart <= least + 1e-9)
        .map(|(_, number)| cx.setup.palette().describe(*number))
        .collect()
}

impl Answers {
    /// The tree's leaves are the reference's alone to keep exact.
    fn spare_leaf(leaves: &[LeafId], is_apart: impl Fn(&Aabb) -> bool, cx: &Context<'_>) -> Option<Wrong> {
        let mut boxes = leaves.iter().filter_map(|leaf| cx.state.leaves.get(leaf));
        let spare = boxes.find(|(_, bounds)| !cx.engine.owns(Role::Tree) && is_apart(bounds));
        differs("leaf that the reference's tree gives, though its box is apart", None, spare)
    }

    /// The picker is given only the tiles near the ray. This looks at all that the log has fixed.
    fn nearer_tile(&self, ray: &Ray, hit: Option<f64>, cx: &Context<'_>) -> Option<Wrong> {
        if self.tiles.len() > FEW_TILES || cx.engine.owns(Role::Picker) {
            return None;
        }
        let column = |tile: &Tile| Some(Column::of_tile(tile, cx.setup.hexes().centre(tile.hex)?));
        let model = TileModel::new(
            cx.setup.header(),
            ray.from,
            &Vec::from_iter(self.tiles.values().filter_map(column)),
        );
        let nearer = rays::overlooked(ray, hit, 0.0, |start| model.first(start, ray.dir.into()));
        differs("distance to the first tile", nearer, hit).filter(|_| nearer.is_some() && !model.is_partial())
    }

    fn judge_end(&mut self, op: &Op, answer: &Answer, cx: &Context<'_>) -> Option<Wrong> {
        let mut expected = Answer { refused: answer.refused, ..std::mem::take(&mut self.expected) };
        if let Some(right) = self.point {
            // Another picker's distance may be a little off its cube, where the point is put.
            let reach = rays::tolerance(answer.distance.unwrap_or(0.0));
            let is_near = |given: &Position| {
                cx.engine.owns(Role::Picker) || given.minus(right).iter().all(|off| off.abs() <= reach)
            };
            expected.point = answer.point.filter(is_near).or(Some(right));
        }
        let given = answer.material.as_ref().filter(|given| self.materials.contains(given));
        expected.material = expected.material.or(given.or(self.materials.first()).cloned());
        if matches!(op, Op::Overlap(bounds) if !bounds.is_valid()) {
            expected = expected.chunks(Vec::new()).keys(Vec::new());
        }
        let is_empty = expected == Answer { refused: answer.refused, ..Answer::default() };
        differs("answer", &expected, answer)
            .or_else(|| differs("stage's part in the answer", "a call", "none").filter(|_| is_empty))
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(super) fn judge(&mut self, event: &Event<'_>, cx: &Context<'_>) -> Option<Wrong> {
        let along = |ray: &Ray, distance: f64| ray.from.plus(ray.dir.map(|axis| axis * distance));
        let hit_at = |distance: f64| Answer::default().hit(true).distance(distance);
        match *event {
            Event::Began(_) => (self.expected, self.point, self.materials) = Default::default(),
            Event::Restarted => self.tiles.clear(),
            Event::Probed { probed, material, .. } => {
                let material = material.map(|number| cx.setup.palette().describe(number));
                self.expected = Answer { material, ..of_sample(probed) };
                let has_material = self.expected.material.is_some();
                return differs("presence of a material", cx.setup.header().has_materials(), has_material);
            }
            Event::Evaluated { probed, .. } => self.expected = of_sample(probed),
            Event::Culled { camera, leaves: Some(leaves) } => {
                self.expected = of_leaves(leaves, cx);
                let view = view::View::new(camera)?;
                return Self::spare_leaf(leaves, |bounds| view.surely_misses(bounds), cx);
            }
            Event::Culled { leaves: None, .. } => self.is_free = true,
            Event::Overlapped { bounds: query, leaves } => {
                self.expected = of_leaves(leaves, cx);
                let is_apart = |bounds: &Aabb| {
                    (0..3).any(|axis| {
                        bounds.max.0[axis] < query.min.0[axis] || query.max.0[axis] < bounds.min.0[axis]
                    })
                };
                return Self::spare_leaf(leaves, is_apart, cx);
            }
            Event::Crossed { leaves, .. } => {
                let drawn = || cx.state.drawn.keys().copied().collect();
                self.crossed =
                    leaves.map_or_else(drawn, |leaves| of_leaves(leaves, cx).chunks.unwrap_or_default());
            }
            Event::Cast { candidates, hit, .. } => {
                self.expected = hit.map_or(
                    Answer::default().hit(false),
                    |Hit { distance, point, normal, chunk, .. }| {
                        hit_at(distance).point(point).normal(normal).chunk(chunk)
                    },
                );
                self.materials = hit.map(|hit| nearest_materials(&hit, cx)).unwrap_or_default();
                let given = BTreeSet::from_iter(candidates.iter().map(|drawn| drawn.chunk));
                return differs(
                    "set of meshes on the ray",
                    BTreeSet::from_iter(std::mem::take(&mut self.crossed)),
                    given,
                );
            }
            Event::CastCubes { hit: None, .. } => self.expected = Answer::default().hit(false),
            Event::CastTiles { ray, hit: None, .. } => {
                self.expected = Answer::default().hit(false);
                return self.nearer_tile(ray, None, cx);
            }
            Event::CastCubes { ray, hit: Some(CubeHit { distance, cell, before }) } => {
                let chunk = exact::chunk_of(cx.chunk_size(), cell);
                let material = cx.state.cubes.get(&chunk).and_then(|cubes| cubes.get(cell)).unwrap_or(0);
                let normal = before.map(|before| before.minus(cell).map(|step| step as f64));
                let material = Some(cx.setup.palette().describe(material));
                self.expected =
                    Answer { before, normal, material, ..hit_at(distance).cell(cell).chunk(chunk) };
                self.point = Some(along(ray, distance));
            }
            Event::CastTiles { ray, hit: Some(hit), .. } => {
                let label = Some(self.tiles.get(&hit.hex).map(|tile| tile.label.clone()).unwrap_or_default());
                self.expected = Answer { label, ..hit_at(hit.distance).hex(hit.hex).part(hit.part) };
                self.point = Some(along(ray, hit.distance));
                return self.nearer_tile(ray, Some(hit.distance), cx);
            }
            Event::Located { hex, .. } if self.expected.hit == Some(true) => self.expected.hex = hex,
            Event::Ended { op: Op::Tile(tile), answer } if answer.refusal().is_none() => {
                self.tiles.insert(tile.hex, tile.clone());
            }
            Event::Ended { op, answer }
                if op.is_query() && answer.refusal().is_none() && !std::mem::take(&mut self.is_free) =>
            {
                return self.judge_end(op, answer, cx);
            }
            _ => {}
        }
        None
    }
}
