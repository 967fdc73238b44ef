//! Wrong pickers.

use glam::DVec3;

use crate::{
    log::{Camera, Ray},
    pipeline::pick::{ExactPicker, Projection, measures},
    space::{Coord, Hex, HexGrid, Position, cast},
    stage::{Candidate, Column, Crossing, CubeHit, Cubes, Engine, Hit, Optional, Picker, TileHit},
};

bugs! {
    BoxFaceMiss "pick-box-face-miss" "a ray that lies in a face of a mesh's bounding box misses the mesh";
    FirstBox "pick-first-box" "the first box with a hit is assumed to have the nearest hit";
    NoDivide "pick-no-w-divide" "an unprojected point is not divided by w";
    NormalInward "pick-normal-inward" "a hit's normal points into the solid";
    NaiveRounding "hex-naive-rounding" "the hex coordinates q and r are rounded separately";
    QThenR "hex-q-then-r" "the hex coordinate q is rounded first, and then r within that column";
    EdgeWalkLoops "hex-edge-walk-loops" "a hex walk along an edge crosses it back and forth forever";
    IgnoresSlope "hex-ignores-slope" "tiles are picked as if they had no slope";
}

fn install(engine: Engine, bug: Bug) -> Engine {
    engine.with_picker(move |setup| WrongPicker { bug, hexes: setup.hexes(), right: ExactPicker::new(setup) })
}

struct WrongPicker {
    bug: Bug,
    hexes: HexGrid,
    right: ExactPicker,
}

impl WrongPicker {
    /// A point's hex, and its x and z from that hex's centre.
    fn local(&self, point: Position) -> Option<(Hex, f64, f64)> {
        let hex = self.hexes.hex_at(point)?;
        let [x, _, z] = point.minus(self.hexes.centre(hex)?);
        Some((hex, x, z))
    }

    /// Leaves by the nearest side that the ray is not moving away from, which along an edge is that edge.
    fn looping_walk(&self, ray: &Ray, limit: usize) -> Vec<Crossing> {
        let (mut crossings, mut next) = (Vec::new(), self.hexes.hex_at(ray.from).map(|hex| (hex, 0.0)));
        let both_ways = |[a, b, c]: [f64; 3]| [a, b, c, -a, -b, -c].map(|measure| measure + 0.0);
        let rates = both_ways(measures(&self.hexes, ray.dir[0], ray.dir[2]));
        while let Some((hex, enter)) = next.filter(|_| crossings.len() < limit) {
            let [x, _, z] = self.hexes.centre(hex).map_or([0.0; 3], |centre| ray.from.minus(centre));
            let start = both_ways(measures(&self.hexes, x, z));
            let exits = (0..6)
                .filter(|side| rates[*side] >= 0.0)
                .map(|side| (((1.0 - start[side]) / rates[side]).max(enter), side));
            let leaving = exits.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|(exit, _)| *exit < ray.max);
            crossings.push(Crossing { hex, enter, exit: leaving.map_or(ray.max, |(exit, _)| exit) });
            next = leaving.and_then(|(exit, side)| Some((hex.neighbour(side)?, exit)));
        }
        crossings
    }
}

impl Picker for WrongPicker {
    fn cast(&mut self, ray: &Ray, candidates: &[Candidate<'_>]) -> Option<Hit> {
        match self.bug {
            Bug::BoxFaceMiss => {
                // The slab test multiplies by the reciprocal, and zero times infinity is NaN.
                let ordered = |candidate: &&Candidate<'_>| {
                    [candidate.bounds.min, candidate.bounds.max].iter().all(|corner| {
                        !(DVec3::from(corner.minus(ray.from)) * DVec3::from(ray.dir).recip()).is_nan()
                    })
                };
                self.right.cast(ray, &candidates.iter().filter(ordered).copied().collect::<Vec<_>>())
            }
            Bug::FirstBox => candidates.iter().find_map(|candidate| self.right.cast(ray, &[*candidate])),
            Bug::NormalInward => self
                .right
                .cast(ray, candidates)
                .map(|hit| Hit { normal: hit.normal.map(|axis| -axis), ..hit }),
            _ => self.right.cast(ray, candidates),
        }
    }

    fn cast_cubes(&mut self, ray: &Ray, chunks: &[Cubes]) -> Optional<Option<CubeHit>> {
        self.right.cast_cubes(ray, chunks)
    }

    fn unproject(&mut self, camera: &Camera, pixel: [f64; 2]) -> Optional<[f64; 3]> {
        match Projection::new(camera).ok().and_then(|projection| projection.ray(pixel)) {
            Some(ray) if self.bug == Bug::NoDivide => {
                // The inverse matrix gives the far point times w, which is the reciprocal of its depth.
                let eye = DVec3::from(camera.at.0.map(Coord::to_f64));
                Ok(((eye + DVec3::from(ray.dir) * ray.max) / camera.far - eye).into())
            }
            _ => self.right.unproject(camera, pixel),
        }
    }

    fn hex_at(&mut self, point: Position) -> Optional<Option<Hex>> {
        let ([dx, dz], Some((Hex([q0, r0]), x, z)), Bug::NaiveRounding | Bug::QThenR) =
            (self.hexes.spacing(), self.local(point), self.bug)
        else {
            return self.right.hex_at(point);
        };
        let q = (x / dx).round_ties_even();
        let r = (z / dz - if self.bug == Bug::QThenR { q } else { x / dx } / 2.0).round_ties_even();
        Ok(q0.checked_add(cast::truncate(q)).zip(r0.checked_add(cast::truncate(r))).map(|(q, r)| Hex([q, r])))
    }

    fn walk(&mut self, ray: &Ray, limit: usize) -> Optional<Vec<Crossing>> {
        if self.bug == Bug::EdgeWalkLoops {
            Ok(self.looping_walk(ray, limit))
        } else {
            self.right.walk(ray, limit)
        }
    }

    fn cast_tiles(&mut self, ray: &Ray, columns: &[Column]) -> Optional<Option<TileHit>> {
        let seen = columns.iter().map(|column| {
            if self.bug == Bug::IgnoresSlope { Column { slope: [0.0; 2], ..*column } } else { *column }
        });
        self.right.cast_tiles(ray, &seen.collect::<Vec<_>>())
    }
}
