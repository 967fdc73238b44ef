//! The cubes as they were last drawn, and rays against them.

use rustc_hash::FxHashMap;

use super::{Stop, World, meter::cost, or_reference, queries::miss};
use crate::{
    log::{Answer, Ray},
    pipeline::{
        bvh::Bvh,
        geometry::{normalized, point, scaled},
        pick::cast_cubes,
    },
    space::{Aabb, Cell, Chunk, Coord, Each, Position},
    stage::{Called, CubeHit, Cubes, Event, Observer},
};

/// The chunks that are not all air. The engine's tree cannot find them: a chunk of solid rock has no mesh.
#[derive(Default)]
pub(super) struct DrawnCubes {
    chunks: FxHashMap<Chunk, Cubes>,
    tree: Bvh<Chunk>,
    pub bytes: u64,
}

impl World {
    pub(super) fn draw_cubes(&mut self, chunk: Chunk, cubes: Option<Cubes>, see: Observer<'_>) -> Called<()> {
        if !self.setup.header().is_cubes() {
            return Ok(());
        }
        see(&Event::CubesDrawn { chunk, cubes: cubes.as_ref() }, &mut self.stages)?;
        let DrawnCubes { chunks, tree, bytes } = &mut self.cubes;
        *bytes -= chunks.remove(&chunk).map_or(0, |old| old.bytes());
        if let Some(cubes) = cubes {
            let corners = cubes.cells().grown(0, 1);
            tree.insert(chunk, Aabb::new(corners.min, corners.max));
            *bytes += cubes.bytes();
            chunks.insert(chunk, cubes);
        } else {
            tree.remove(&chunk);
        }
        Ok(())
    }

    pub(super) fn cube_ray(&mut self, ray: &Ray, see: Observer<'_>) -> Result<Answer, Stop> {
        let Some((unit, dir)) = normalized(ray).zip(scaled(ray.dir)) else { return Ok(miss()) };
        let ray = &Ray::new(ray.from, dir).max(ray.max);
        let crossed = self.cubes.tree.along(ray);
        let chunks = Vec::from_iter(crossed.iter().map(|chunk| self.cubes.chunks[chunk].clone()));
        self.meter.charge(chunks.len(), cost::LISTED);
        let reference = || Ok(cast_cubes(ray, &chunks, self.setup.palette()));
        let hit = or_reference(self.stages.picker.cast_cubes(ray, &chunks), &mut self.stats, reference)?;
        see(&Event::CastCubes { ray: &unit, hit }, &mut self.stages)?;

        let Some(hit @ CubeHit { distance, cell, before }) = hit else { return Ok(miss()) };
        let (chunk, point) = (self.setup.grid().chunk_of(cell), on_cube(point(&unit, distance), hit));
        let material = self.cubes.chunks.get(&chunk).and_then(|cubes| cubes.get(cell)).unwrap_or(0);
        Ok(Answer {
            hit: Some(true),
            distance: Some(distance + 0.0),
            point: Some(point),
            normal: before.map(|before| before.minus(cell).each(|step| step as f64)),
            chunk: Some(chunk),
            hex: Some(self.locate(point, see)?),
            material: Some(self.setup.palette().describe(material)),
            cell: Some(cell),
            before,
            ..Answer::default()
        })
    }
}

/// Puts a point that was rounded on the cube, and exactly in the face that was entered.
fn on_cube(point: Position, CubeHit { cell: Cell(cell), before, .. }: CubeHit) -> Position {
    Position([0, 1, 2].each(|axis| {
        let low = Coord::from(cell[axis]);
        match before.map(|before| before.0[axis].cmp(&cell[axis])) {
            Some(std::cmp::Ordering::Less) => low,
            Some(std::cmp::Ordering::Greater) => low.plus(1),
            _ => point.0[axis].clamp(low, low.plus(1)),
        }
    }))
}
