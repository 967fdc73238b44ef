//! Hex tiles as plain solids: seven planes for a column, a cylinder for a plant, triangles for the gaps.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{
    hexes::HexModel,
    rays::{self, Triangle},
};
use crate::{
    log::{Header, Part, Plant},
    space::{Hex, Position},
    stage::Column,
};

pub(crate) const PARTS: [Part; 5] = [Part::Top, Part::Side, Part::Plant, Part::Edge, Part::Corner];

/// A plane's outward unit normal, and a point on it.
type Plane = (DVec3, DVec3);

struct Solid {
    centre: DVec3,
    /// The top's corners. Corner `k` is shared with the neighbours at steps `k` and `k - 1`.
    rim: [DVec3; 6],
    top: Plane,
    walls: [Plane; 6],
    plant: Option<Plant>,
}

/// Some tiles, as offsets from a ray's start.
pub(crate) struct TileModel {
    solids: BTreeMap<Hex, Solid>,
    wild: BTreeSet<Hex>,
    strips: Vec<Triangle>,
    corners: Vec<Triangle>,
    hex_model: HexModel,
    from: Position,
}

impl TileModel {
    /// Leaves out a tile whose numbers are so large that f64 cannot place its surface, and the gaps around
    /// it.
    pub(crate) fn new(header: &Header, from: Position, columns: &[Column]) -> TileModel {
        let (hex_model, inset) = (HexModel::new(header), header.inset);
        let step = |k: usize| {
            Hex::STEPS.map(|[q, r]| DVec2::new(q as f64, r as f64 + q as f64 / 2.0) * hex_model.spacing())
                [k % 6]
        };
        // A corner is the mean of the three centres around it.
        let outline: [DVec2; 6] = std::array::from_fn(|k| (step(k) + step(k + 5)) / 3.0);
        let (mut solids, mut wild) = (BTreeMap::new(), BTreeSet::new());
        for column in columns {
            let (centre, slope) = (DVec3::from(column.top.minus(from)), DVec2::from(column.slope));
            if slope.abs().max_element() > 1e3
                || centre.y.abs() > 1e9
                || column.plant.is_some_and(|plant| plant.radius.max(plant.height) > 1e9)
            {
                wild.insert(column.hex);
                continue;
            }
            let rim = outline
                .map(|corner| centre + DVec3::new(corner.x, corner.dot(slope), corner.y) * (1.0 - inset));
            let outward = |k: usize| (outline[k] - outline[(k + 1) % 6]).perp().normalize();
            let walls = std::array::from_fn(|k| (DVec3::new(outward(k).x, 0.0, outward(k).y), rim[k]));
            let top = (DVec3::new(-slope.x, 1.0, -slope.y).normalize(), centre);
            solids.insert(column.hex, Solid { centre, rim, top, walls, plant: column.plant });
        }
        let (mut strips, mut corners) = (Vec::new(), Vec::new());
        for (hex, Solid { rim, .. }) in solids.iter().filter(|_| inset > 0.0) {
            let beyond = |side: usize| Some(solids.get(&hex.neighbour(side)?)?.rim);
            for (k, other) in (0..3).filter_map(|k| Some((k, beyond(k)?))) {
                // A strip is creased from the first corner of the side, seen from the hex with the step 0, 1
                // or 2.
                strips
                    .extend([[rim[k], rim[k + 1], other[k + 3]], [rim[k], other[k + 3], other[(k + 4) % 6]]]);
            }
            corners.extend(
                (0..6).filter_map(|k| Some([rim[k], beyond(k)?[(k + 4) % 6], beyond(k + 5)?[(k + 2) % 6]])),
            );
        }
        TileModel { solids, wild, strips, corners, hex_model, from }
    }

    /// Whether any tile was left out.
    pub(crate) fn is_partial(&self) -> bool {
        !self.wild.is_empty()
    }

    /// Whether that part of that hex may be one that was left out.
    pub(crate) fn lacks(&self, hex: Hex, part: Part) -> bool {
        let mut around = (0..6).filter_map(|side| hex.neighbour(side));
        self.wild.contains(&hex)
            || (matches!(part, Part::Edge | Part::Corner) && around.any(|hex| self.wild.contains(&hex)))
    }

    /// The distance to the first thing on a ray.
    pub(crate) fn first(&self, start: DVec3, dir: DVec3) -> Option<f64> {
        let entries = |solid: &Solid| [enter_column(solid, start, dir), enter_plant(solid, start, dir)];
        let gaps = [&self.strips, &self.corners].map(|gaps| rays::first(start, dir, gaps));
        self.solids.values().flat_map(entries).chain(gaps).flatten().min_by(f64::total_cmp)
    }

    /// Whether `point`, at `distance` along the ray, lies on that part of that hex, give or take `slack`.
    pub(crate) fn is_on(&self, hex: Hex, part: Part, point: DVec3, distance: f64, slack: f64) -> bool {
        let tolerance = rays::tolerance(distance) + slack;
        let above = |(normal, on): &Plane| normal.dot(point - *on);
        let on_gap = |gaps: &[Triangle]| {
            self.hex_model.holds(hex, self.from, point.xz(), tolerance)
                && gaps.iter().any(|gap| rays::near(point, *gap, tolerance))
        };
        let outside = |solid: &Solid| solid.walls.iter().map(above).fold(f64::MIN, f64::max);
        let solid = self.solids.get(&hex).map(|solid| (solid, above(&solid.top), outside(solid)));
        match (part, solid) {
            (Part::Edge, _) => on_gap(&self.strips),
            (Part::Corner, _) => on_gap(&self.corners),
            (_, None) => false,
            (Part::Top, Some((_, top, wall))) => top.abs() <= tolerance && wall <= tolerance,
            (Part::Side, Some((_, top, wall))) => {
                top <= tolerance && wall <= tolerance && (wall >= -tolerance || distance <= tolerance)
            }
            (Part::Plant, Some((solid, ..))) => solid.plant.is_some_and(|plant| {
                let offset = point - solid.centre;
                offset.xz().length() <= plant.radius + tolerance
                    && (-tolerance..=plant.height + tolerance).contains(&offset.y)
            }),
        }
    }
}

/// The first distance, from `enter` to `exit`, at which a ray is inside all the planes.
fn inside(
    planes: impl Iterator<Item = Plane>,
    start: DVec3,
    dir: DVec3,
    (mut enter, mut exit): (f64, f64),
) -> Option<f64> {
    for (normal, on) in planes {
        let (height, rate) = (normal.dot(start - on) - rays::touch(on.xz().length()), normal.dot(dir));
        match rate.partial_cmp(&0.0)? {
            std::cmp::Ordering::Less => enter = enter.max(-height / rate),
            std::cmp::Ordering::Greater => exit = exit.min(-height / rate),
            std::cmp::Ordering::Equal if height > 0.0 => return None,
            std::cmp::Ordering::Equal => {}
        }
    }
    (enter <= exit).then_some(enter)
}

fn enter_column(solid: &Solid, start: DVec3, dir: DVec3) -> Option<f64> {
    inside(solid.walls.into_iter().chain([solid.top]), start, dir, (0.0, f64::MAX))
}

fn enter_plant(solid: &Solid, start: DVec3, dir: DVec3) -> Option<f64> {
    let (Plant { radius, height, .. }, offset, flat) = (solid.plant?, (start - solid.centre).xz(), dir.xz());
    let speed = flat.length_squared();
    let round = if speed < 1e-200 {
        (offset.length() <= radius).then_some((0.0, 1e50))?
    } else {
        let root = Some(speed * radius * radius - offset.perp_dot(flat) * offset.perp_dot(flat))
            .filter(|square| *square >= 0.0)?
            .sqrt();
        (((-offset.dot(flat) - root) / speed).max(0.0), (-offset.dot(flat) + root) / speed)
    };
    let ends = [(DVec3::NEG_Y, solid.centre), (DVec3::Y, solid.centre + DVec3::Y * height)];
    inside(ends.into_iter(), start, dir, round)
}
