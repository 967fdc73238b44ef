//! Wrong pickers of cubes. At meshes and tiles they are right.

use glam::DVec3;

use crate::{
    log::{Camera, Ray},
    pipeline::{
        geometry::{normalized, point},
        pick::ExactPicker,
    },
    space::{Cell, Hex, Position},
    stage::{Candidate, Column, Crossing, CubeHit, Cubes, Engine, Hit, Optional, Picker, Setup, TileHit},
};

bugs! {
    FixedSteps "pick-fixed-steps"
        "the ray advances in steps of a quarter cell, and can step over a cube's corner";
    TruncatesStart "pick-truncates-start"
        "the first cell is found by truncation, which is off by one at negative coordinates";
    BeforeStepsBack "pick-before-steps-back"
        "the `before` cell is found by stepping back a little along the ray from the hit";
    ThroughGlass "pick-through-glass" "a ray stops at opaque cubes instead of pickable ones";
}

const STEP: f64 = 0.25;

fn install(engine: Engine, bug: Bug) -> Engine {
    engine.with_picker(move |setup| {
        let mut header = setup.header().clone();
        if bug == Bug::ThroughGlass {
            header.materials.iter_mut().flatten().for_each(|material| material.pickable = material.opaque);
        }
        WrongPicker { bug, right: ExactPicker::new(&Setup::new(header).expect("the names are the same")) }
    })
}

struct WrongPicker {
    bug: Bug,
    right: ExactPicker,
}

impl WrongPicker {
    /// Goes on from the step after a cube in which none lands.
    fn stepping(&mut self, ray: &Ray, unit: &Ray, chunks: &[Cubes]) -> Optional<Option<CubeHit>> {
        let Some(hit) = self.right.cast_cubes(ray, chunks)? else { return Ok(None) };
        let landing = (hit.distance / STEP).floor() * STEP + STEP;
        let from = point(unit, landing);
        if hit.before.is_none() || from.cell() == Some(hit.cell) {
            return Ok(Some(hit));
        }
        let next = self.right.cast_cubes(&Ray { from, max: ray.max - landing, ..*ray }, chunks)?;
        Ok(next.map(|next| CubeHit {
            distance: landing + next.distance,
            before: next.before.or(Some(hit.cell)),
            ..next
        }))
    }
}

impl Picker for WrongPicker {
    fn cast_cubes(&mut self, ray: &Ray, chunks: &[Cubes]) -> Optional<Option<CubeHit>> {
        let Some(unit) = &normalized(ray) else { return Ok(None) };
        match self.bug {
            Bug::FixedSteps => self.stepping(ray, unit, chunks),
            Bug::TruncatesStart => {
                let error = ray.from.0.map(|axis| i64::from(axis < 0.into() && axis.fraction() > 0.0));
                self.right.cast_cubes(&Ray { from: ray.from.plus(error), ..*ray }, chunks)
            }
            Bug::BeforeStepsBack => Ok(self.right.cast_cubes(ray, chunks)?.map(|hit| {
                let back = point(unit, hit.distance).plus((DVec3::from(unit.dir) * -0.1).to_array());
                CubeHit {
                    before: hit
                        .before
                        .and(back.cell())
                        .filter(|cell: &Cell| *cell != hit.cell)
                        .or(hit.before),
                    ..hit
                }
            })),
            Bug::ThroughGlass => self.right.cast_cubes(ray, chunks),
        }
    }

    fn cast(&mut self, ray: &Ray, candidates: &[Candidate<'_>]) -> Option<Hit> {
        self.right.cast(ray, candidates)
    }

    fn unproject(&mut self, camera: &Camera, pixel: [f64; 2]) -> Optional<[f64; 3]> {
        self.right.unproject(camera, pixel)
    }

    fn hex_at(&mut self, point: Position) -> Optional<Option<Hex>> {
        self.right.hex_at(point)
    }

    fn walk(&mut self, ray: &Ray, limit: usize) -> Optional<Vec<Crossing>> {
        self.right.walk(ray, limit)
    }

    fn cast_tiles(&mut self, ray: &Ray, columns: &[Column]) -> Optional<Option<TileHit>> {
        self.right.cast_tiles(ray, columns)
    }
}
