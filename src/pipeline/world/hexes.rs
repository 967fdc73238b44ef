//! Hex picks: walking a ray, and gathering the tiles under it.

use std::collections::{BTreeMap, BTreeSet};

use super::{LimitError, Stop, World, meter::cost, or_reference, queries::miss};
use crate::{
    log::{Answer, Ray, Tile},
    pipeline::{
        geometry::{Stretch, normalized, point},
        pick::{HexWalk, Tiling},
    },
    space::{Aabb, Hex},
    stage::{Column, Event, MAX_HEX_STEPS, Observer},
};

/// What `tile` lines have set.
#[derive(Default)]
pub(super) struct FixedTiles {
    tiles: BTreeMap<Hex, (Column, String)>,
    /// Those whose plant may reach past their neighbours.
    wide: BTreeSet<Hex>,
    /// Around their centres, and up to the highest that any of them has reached.
    hull: Option<Aabb>,
}

impl World {
    pub(super) fn fix_tile(&mut self, tile: &Tile) {
        // A hex without an exact centre lies far outside the world, where no walk goes.
        let Some(centre) = self.setup.hexes().centre(tile.hex) else { return };
        let column = Column::of_tile(tile, centre);
        let [dx, dz] = self.setup.hexes().spacing();
        if tile.plant.is_some_and(|plant| plant.radius > dx.min(dz) / 2.0) {
            self.tiles.wide.insert(tile.hex);
        } else {
            self.tiles.wide.remove(&tile.hex);
        }
        let rise = tile.slope[0].abs() * dx
            + tile.slope[1].abs() * dz
            + tile.plant.map_or(0.0, |plant| plant.height);
        let highest = centre.plus([0.0, tile.height + rise, 0.0]);
        let point = Aabb::new(highest, highest);
        self.tiles.hull = Some(self.tiles.hull.unwrap_or(point).union(&point));
        self.tiles.tiles.insert(tile.hex, (column, tile.label.clone()));
    }

    fn column(&mut self, hex: Hex) -> Option<Column> {
        if let Some((column, _)) = self.tiles.tiles.get(&hex) {
            return Some(*column);
        }
        let (top, indices) = self.scene.top(self.setup.hexes().centre(hex)?);
        self.meter.charge(indices / cost::SCANNED_INDICES, 1);
        Some(Column::new(hex, top?))
    }

    /// How far along a ray there can be tiles at all.
    fn reach(&self, ray: &Ray) -> f64 {
        let Some(hull) =
            [self.scene.hull(), self.tiles.hull].into_iter().flatten().reduce(|a, b| a.union(&b))
        else {
            return 0.0;
        };
        let (min, max, [dx, dz]) =
            (hull.min.minus(ray.from), hull.max.minus(ray.from), self.setup.hexes().spacing());
        let low_enough = Stretch::up_to(ray.max).below(ray.dir[1], max[1] + 1.0 + 1e-9 * max[1].abs());
        let over = low_enough.and_then(|low| low.between(ray.dir[0], min[0] - dx, max[0] + dx));
        over.and_then(|over| over.between(ray.dir[2], min[2] - dz, max[2] + dz)).map_or(0.0, |over| over.exit)
    }

    /// Walks ever further, until a hit lies within what was walked or the walk is over.
    pub(super) fn hex_ray(&mut self, ray: &Ray, see: Observer<'_>) -> Result<Answer, Stop> {
        let Some(ray) = &normalized(ray) else { return Ok(miss()) };
        self.locate(ray.from, see)?;
        let (hexes, walking) = (self.setup.hexes(), &ray.max(self.reach(ray)));
        // No right walk is longer than this, so a wrong one cannot go on for ever.
        let [dx, dz] = hexes.spacing();
        let longest = 8.0 + 6.0 * walking.max * (ray.dir[0].abs() / dx + ray.dir[2].abs() / dz);
        let mut known = BTreeMap::new();
        let mut limit = 16;
        let hit = loop {
            let reference =
                || Ok(HexWalk::new(&hexes, walking).take(limit).map(|passage| passage.crossing).collect());
            let crossings =
                or_reference(self.stages.picker.walk(walking, limit), &mut self.stats, reference)?;
            see(&Event::Walked { ray: walking, limit, crossings: &crossings }, &mut self.stages)?;

            self.meter.charge(crossings.len() + self.tiles.wide.len(), cost::HEX);
            self.meter.afford(0)?;
            let near = crossings.iter().flat_map(|crossing| {
                (0..6).filter_map(|side| crossing.hex.neighbour(side)).chain([crossing.hex])
            });
            for hex in near.chain(self.tiles.wide.clone()) {
                known.entry(hex).or_insert_with(|| self.column(hex));
                self.meter.afford(0)?;
            }
            let columns: Vec<Column> = known.values().flatten().copied().collect();
            let reference = || Ok(Tiling::new(&self.setup).cast(ray, &columns));
            let hit = or_reference(self.stages.picker.cast_tiles(ray, &columns), &mut self.stats, reference)?;
            let walked = crossings.last().map_or(0.0, |last| last.exit);
            if crossings.len() < limit
                || limit as f64 > longest
                || hit.is_some_and(|hit| hit.distance <= walked)
            {
                see(&Event::CastTiles { ray, walked: &crossings, columns: &columns, hit }, &mut self.stages)?;
                break hit;
            }
            limit *= 4;
            if limit > MAX_HEX_STEPS {
                return Err(LimitError::HexSteps.into());
            }
        };
        Ok(hit.map_or_else(miss, |hit| Answer {
            hit: Some(true),
            distance: Some(hit.distance + 0.0),
            point: Some(point(ray, hit.distance)),
            hex: Some(hit.hex),
            part: Some(hit.part),
            label: Some(self.tiles.tiles.get(&hit.hex).map(|(_, label)| label.clone()).unwrap_or_default()),
            ..Answer::default()
        }))
    }
}
