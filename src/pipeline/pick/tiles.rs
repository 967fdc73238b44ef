//! Rays against hex tiles: columns, plants, and the strips and triangles between inset tops.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{ramp, triangle::slack, walk::measures};
use crate::{
    log::{Part, Plant, Ray},
    pipeline::geometry::{Stretch, normalized, point},
    space::{Hex, HexGrid, Position},
    stage::{Column, Setup, TileHit},
};

/// The shape of a world's hex tiles.
///
/// ```
/// use redig::{log::{Part, Ray}, pipeline::pick::Tiling, space::Hex, stage::{Column, Setup}};
///
/// let tiling = Tiling::new(&Setup::default());
/// let mut ramp = Column::new(Hex([0, 0]), [0, 2, 0].into());
/// ramp.slope = [0.5, 0.0];
/// let ray = Ray::new([2, 30, 0], [0.0, -1.0, 0.0]);
/// let hit = tiling.cast(&ray, &[ramp]).unwrap();
/// assert_eq!((hit.part, hit.distance), (Part::Top, 27.0));
/// assert_eq!(tiling.outline(&ray, &hit, &[ramp], 4.0).len(), 18);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    hexes: HexGrid,
    /// The share of its width that a column keeps.
    width: f64,
}

/// Columns by hex.
type Tiles<'a> = BTreeMap<Hex, &'a Column>;

impl Tiling {
    /// The tiles of a world, by its `hex` and `inset`.
    pub fn new(setup: &Setup) -> Self {
        Self { hexes: setup.hexes(), width: 1.0 - setup.header().inset }
    }

    /// The nearest part of `columns` on a ray. Strips and triangles exist only between columns that are
    /// given. Ties go to the lowest hex, and within it to the first of top, side, plant, edge and corner.
    pub fn cast(&self, ray: &Ray, columns: &[Column]) -> Option<TileHit> {
        let ray = normalized(ray).filter(|ray| ray.max >= 0.0)?;
        let mut hits = Vec::new();
        for column in columns {
            let top = DVec3::from(column.top.minus(ray.from));
            // Exactly first, so that round numbers stay round; then with slack, so that no ray slips between
            // two.
            for margin in [0.0, slack(top.xz().abs().max_element())] {
                let solid = self.enter_column(&ray, top, column.slope, margin);
                let plant = column.plant.and_then(|plant| enter_plant(&ray, top, plant, margin));
                for (distance, part) in solid.into_iter().chain(plant.zip(Some(Part::Plant))) {
                    hits.push((margin > 0.0, TileHit { distance, hex: column.hex, part }));
                }
            }
        }
        if self.width < 1.0 {
            hits.extend(self.cast_gaps(&ray, columns).map(|hit| (false, hit)));
        }
        let nearest = hits.iter().map(|(_, hit)| hit.distance).min_by(f64::total_cmp)?;
        hits.retain(|(_, hit)| hit.distance <= nearest + tie(nearest));
        let distance = hits.iter().find(|(loose, _)| !loose).map_or(nearest, |(_, hit)| hit.distance);
        hits.into_iter().map(|(_, hit)| TileHit { distance, ..hit }).min_by_key(|hit| (hit.hex, hit.part))
    }

    fn enter_column(&self, ray: &Ray, top: DVec3, slope: [f64; 2], margin: f64) -> Option<(f64, Part)> {
        let centre = measures(&self.hexes, top.x, top.z);
        let rates = measures(&self.hexes, ray.dir[0], ray.dir[2]);
        let [dx, dz] = self.hexes.spacing();
        let half = |k: usize| self.width + margin * if k == 1 { 2.0 / dz } else { 1.5 / dx + 1.0 / dz };
        let walls = (0..3).try_fold(Stretch::up_to(ray.max), |stretch, k| {
            stretch.between(rates[k], centre[k] - half(k), centre[k] + half(k))
        })?;
        let normal = DVec3::new(-slope[0], 1.0, -slope[1]);
        let rate = normal.dot(ray.dir.into());
        let limit = normal.dot(top) + margin * normal.abs().max_element();
        let inside = walls.below(rate, limit)?;
        Some((
            inside.enter,
            if rate < 0.0 && limit / rate >= walls.enter - tie(walls.enter) { Part::Top } else { Part::Side },
        ))
    }

    fn cast_gaps(&self, ray: &Ray, columns: &[Column]) -> impl Iterator<Item = TileHit> {
        let tiles: Tiles<'_> = columns.iter().map(|column| (column.hex, column)).collect();
        let mut triangles = Vec::new();
        for column in columns {
            for [a, b, c, d] in (0..3).filter_map(|side| self.strip(&tiles, column, side, ray.from)) {
                triangles.extend([(Part::Edge, [a, b, c]), (Part::Edge, [a, c, d])]);
            }
            for corners in (0..2).filter_map(|corner| self.corner(&tiles, column, corner, ray.from)) {
                triangles.push((Part::Corner, corners));
            }
        }
        triangles.into_iter().filter_map(move |(part, corners)| {
            let distance = ramp::hit(ray, corners)?;
            Some(TileHit { distance, hex: self.hexes.hex_at(point(ray, distance))?, part })
        })
    }

    /// Corner `k` of a column's top, as an offset from `from`.
    fn rim(&self, column: &Column, k: usize, from: Position) -> DVec3 {
        let offset = DVec2::from(self.hexes.corners()[k % 6]) * self.width;
        DVec3::from(column.top.minus(from)) + DVec3::new(offset.x, offset.dot(column.slope.into()), offset.y)
    }

    /// The four corners, in order, between a column's side and its neighbour's.
    fn strip(&self, tiles: &Tiles<'_>, column: &Column, side: usize, from: Position) -> Option<[DVec3; 4]> {
        let other = tiles.get(&column.hex.neighbour(side)?)?;
        Some(
            [(column, side), (column, side + 1), (other, side + 3), (other, side + 4)]
                .map(|(column, k)| self.rim(column, k, from)),
        )
    }

    /// The three corners that meet at corner `k` of a column.
    fn corner(&self, tiles: &Tiles<'_>, column: &Column, k: usize, from: Position) -> Option<[DVec3; 3]> {
        let after = tiles.get(&column.hex.neighbour(k)?)?;
        let before = tiles.get(&column.hex.neighbour(k + 5)?)?;
        Some([(column, k), (after, k + 4), (before, k + 2)].map(|(column, k)| self.rim(column, k, from)))
    }

    /// The edges of the prism that [`cast`](Self::cast) picked, from its top to `depth` below: the triangular
    /// one for a corner, else that of the hex.
    pub fn outline(&self, ray: &Ray, hit: &TileHit, columns: &[Column], depth: f64) -> Vec<[Position; 2]> {
        let tiles: Tiles<'_> = columns.iter().map(|column| (column.hex, column)).collect();
        let (Some(column), Some(ray)) = (tiles.get(&hit.hex), normalized(ray)) else { return Vec::new() };
        let ring: Vec<DVec3> = if hit.part == Part::Corner {
            let [x, _, z] = point(&ray, hit.distance).minus(column.top);
            let towards = measures(&self.hexes, x, z);
            let beyond = |side: usize| if side % 6 < 3 { towards[side % 3] } else { -towards[side % 3] };
            let nearest =
                (0..6).max_by(|&a, &b| (beyond(a) + beyond(a + 5)).total_cmp(&(beyond(b) + beyond(b + 5))));
            nearest
                .and_then(|k| self.corner(&tiles, column, k, column.top))
                .map(Vec::from)
                .unwrap_or_default()
        } else {
            (0..6).map(|k| self.rim(column, k, column.top)).collect()
        };
        let edges = (0..ring.len()).flat_map(|k| {
            let (a, b, down) = (ring[k], ring[(k + 1) % ring.len()], DVec3::NEG_Y * depth);
            [[a, b], [a, a + down], [a + down, b + down]]
        });
        edges.map(|ends| ends.map(|end| column.top.plus(end.to_array()))).collect()
    }
}

/// Hits that are no further apart than this are one point.
fn tie(distance: f64) -> f64 {
    1e3 * slack(distance)
}

fn enter_plant(ray: &Ray, foot: DVec3, plant: Plant, margin: f64) -> Option<f64> {
    let level =
        Stretch::up_to(ray.max).between(ray.dir[1], foot.y - margin, foot.y + plant.height + margin)?;
    let (radius, speed) = (plant.radius + margin, libm::hypot(ray.dir[0], ray.dir[2]));
    if speed == 0.0 {
        return (foot.xz().length() <= radius).then_some(level.enter);
    }
    let heading = DVec3::from(ray.dir).xz() / speed;
    let (ahead, aside) = (heading.dot(foot.xz()), heading.perp_dot(foot.xz()));
    let half_chord = ((radius - aside) * (radius + aside)).sqrt();
    Some(level.between(speed, ahead - half_chord, ahead + half_chord)?.enter)
}
