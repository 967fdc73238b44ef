//! The queries of the field, the tree and the drawn meshes.

use glam::{DVec3, Vec3};

use super::{Stop, World, meter::cost, or_reference};
use crate::{
    log::{Answer, Pick, Ray, Refusal, Target},
    pipeline::{
        bvh::frustum::{ALL_PLANES, crossed},
        diff::TILES,
        geometry::normalized,
        pick::{ExactPicker, Projection},
    },
    space::{Aabb, Cell, Hex, Position, cast},
    stage::{Candidate, Event, LeafId, Observer, Owner, Picker, Probed, supported},
};

pub(super) fn miss() -> Answer {
    Answer { hit: Some(false), ..Answer::default() }
}

fn density_answer(Probed { density, offset }: Probed) -> Answer {
    Answer::default().density(density + 0.0).solid(density > 0.0).offset(offset + 0.0)
}

/// That of a mesh's vertex that lies nearest to a point, and of several the lowest.
fn material_near(point: Position, drawn: &Candidate<'_>) -> Option<u16> {
    let point = DVec3::from(point.minus(drawn.origin.into()));
    let vertices = drawn.mesh.positions.iter().zip(&drawn.mesh.material);
    let apart = vertices
        .map(|(vertex, material)| (Vec3::from(*vertex).as_dvec3().distance_squared(point), *material));
    Some(apart.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?.1)
}

impl World {
    pub(super) fn probe(&mut self, sample: Cell, see: Observer<'_>) -> Result<Answer, Stop> {
        let probed = self.stages.field.probe(sample)?;
        let mut material = None;
        if self.setup.header().has_materials() {
            material = self.stages.field.samples(sample.into())?.material(sample);
        }
        see(&Event::Probed { sample, probed, material }, &mut self.stages)?;
        Ok(Answer {
            material: material.map(|number| self.setup.palette().describe(number)),
            ..density_answer(probed)
        })
    }

    pub(super) fn evaluate(&mut self, at: Position, see: Observer<'_>) -> Result<Answer, Stop> {
        // Every edit near the point is worked out again.
        let cells = at.cell().map(|cell| self.setup.grid().cells(self.setup.grid().chunk_of(cell)));
        let edits: u64 = cells
            .into_iter()
            .flat_map(|cells| TILES.chunks(cells))
            .filter_map(|tile| self.touched.get(&tile))
            .sum();
        self.meter.charge(cast::index(edits), cost::LISTED);
        self.meter.afford(0)?;
        self.field_bytes = None;
        let probed = self.stages.field.evaluate(at)?;
        see(&Event::Evaluated { at, probed }, &mut self.stages)?;
        Ok(density_answer(probed))
    }

    pub(super) fn ray(&mut self, ray: &Ray, see: Observer<'_>) -> Result<Answer, Stop> {
        if self.setup.header().is_cubes() {
            return self.cube_ray(ray, see);
        }
        let Some(ray) = &normalized(ray) else { return Ok(miss()) };
        let leaves = supported(self.stages.tree.along(ray))?;
        see(&Event::Crossed { ray, leaves: leaves.as_deref() }, &mut self.stages)?;
        let drawn =
            |owner: &Owner| if let Owner::Chunk(chunk) = owner { self.scene.candidate(*chunk) } else { None };
        let candidates: Vec<_> = match &leaves {
            Some(leaves) => self.scene.owners(leaves).into_iter().filter_map(drawn).collect(),
            None => self.scene.candidates().collect(),
        };
        let reference = || Ok(ExactPicker::new(&self.setup).cast(ray, &candidates));
        let hit = or_reference(self.stages.picker.cast(ray, &candidates), &mut self.stats, reference)?;
        see(&Event::Cast { ray, candidates: &candidates, hit }, &mut self.stages)?;
        let indices: usize = candidates.iter().map(|candidate| candidate.mesh.indices.len()).sum();
        self.meter.charge(indices / cost::SCANNED_INDICES, 1);
        self.meter.charge(leaves.map_or(0, |leaves| leaves.len()), cost::LISTED);
        let Some(hit) = hit else { return Ok(miss()) };
        let material = self.scene.candidate(hit.chunk).and_then(|drawn| material_near(hit.point, &drawn));
        Ok(Answer {
            material: material.map(|number| self.setup.palette().describe(number)),
            hit: Some(true),
            distance: Some(hit.distance + 0.0),
            point: Some(hit.point),
            normal: Some(hit.normal.map(|axis| axis + 0.0)),
            chunk: Some(hit.chunk),
            hex: Some(self.locate(hit.point, see)?),
            ..Answer::default()
        })
    }

    pub(super) fn locate(&mut self, point: Position, see: Observer<'_>) -> Result<Hex, Stop> {
        let reference = || Ok(self.setup.hexes().hex_at(point));
        let hex = or_reference(self.stages.picker.hex_at(point), &mut self.stats, reference)?;
        see(&Event::Located { point, hex }, &mut self.stages)?;
        Ok(hex.ok_or(Refusal::OutOfWorld)?)
    }

    pub(super) fn pick(&mut self, pick: &Pick, see: Observer<'_>) -> Result<Answer, Stop> {
        let (camera, pixel) = (self.camera, pick.pixel);

        let mut ray = Projection::new(&camera)?.ray(pixel).ok_or(Refusal::Invalid)?;
        ray.dir =
            or_reference(self.stages.picker.unproject(&camera, pixel), &mut self.stats, || Ok(ray.dir))?;
        see(&Event::Unprojected { camera: &camera, pixel, dir: ray.dir }, &mut self.stages)?;
        match pick.target {
            Target::Terrain => self.ray(&ray, see),
            Target::Hex => self.hex_ray(&ray, see),
        }
    }

    pub(super) fn overlap(&mut self, bounds: &Aabb, see: Observer<'_>) -> Result<Answer, Stop> {
        if !bounds.is_valid() {
            return Ok(self.found(&[]));
        }
        let leaves = self.stages.tree.overlap(bounds)?;
        see(&Event::Overlapped { bounds, leaves: &leaves }, &mut self.stages)?;
        Ok(self.found(&leaves))
    }

    pub(super) fn cull(&mut self, see: Observer<'_>) -> Result<Answer, Stop> {
        let frustum = Projection::new(&self.camera)?.frustum();
        let leaves = supported(self.stages.tree.cull(&frustum))?;
        see(&Event::Culled { camera: &self.camera, leaves: leaves.as_deref() }, &mut self.stages)?;
        let in_view = |(id, bounds): (LeafId, Aabb)| crossed(&frustum, &bounds, ALL_PLANES).map(|_| id);
        let leaves = leaves.unwrap_or_else(|| self.scene.leaves().filter_map(in_view).collect());
        Ok(self.found(&leaves))
    }

    fn found(&mut self, leaves: &[LeafId]) -> Answer {
        self.meter.charge(leaves.len(), cost::LISTED);
        let (mut chunks, mut keys) = (Vec::new(), Vec::new());
        for owner in self.scene.owners(leaves) {
            match owner {
                Owner::Chunk(chunk) => chunks.push(*chunk),
                Owner::Key(key) => keys.push(key.clone()),
            }
        }
        Answer { chunks: Some(chunks), keys: Some(keys), ..Answer::default() }
    }
}
