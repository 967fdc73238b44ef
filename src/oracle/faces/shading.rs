//! Ambient occlusion has no one formula, but every formula shades alike the faces that have the same cubes around them.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{DrawnFaces, Face, Flaw};
use crate::{
    invariant::Code,
    log::Palette,
    oracle::sides::Side,
    space::{Cell, Region, cast},
    stage::{Mesh, Patch},
};

/// The attribute that is taken for ambient occlusion.
const NAME: &str = "ao";
/// In cells: the furthest that a cube may shade a face from.
pub(crate) const MOST_REACH: u8 = 2;
/// Of the largest value, or of 1.
const TOLERANCE: f32 = 0.01;
const MOST_REMEMBERED: usize = 1 << 16;

/// The first face that was seen with each set of cubes around it, and its shade at each corner.
#[derive(Default)]
pub(crate) struct Shading(FxHashMap<(u64, Side), (Face, [f32; 4])>);

/// The reference's `ao` at the corners of a face, in ascending order: 3 less the opaque cubes that touch the corner in
/// front of the face, and 0 between two that meet at an edge.
fn of_reference((cell, side): Face, is_opaque: impl Fn(Cell) -> bool) -> [f32; 4] {
    let (front, [u, v]) = (side.of(cell), [1, 2].map(|turn| (side.axis + turn) % 3));
    let mut shades = [[1, 1], [1, -1], [-1, 1], [-1, -1]].map(|[across, up]: [i8; 2]| {
        let [across, up] = [Side { axis: u, sign: across }, Side { axis: v, sign: up }];
        match [across.of(front), up.of(front), across.of(up.of(front))].map(&is_opaque) {
            [true, true, _] => 0.0,
            cubes => 3.0 - cubes.into_iter().map(f32::from).sum::<f32>(),
        }
    });
    shades.sort_by(f32::total_cmp);
    shades
}

/// Of a mesh of the reference's, whose formula is known.
pub(crate) fn judge_reference(patch: &Patch, palette: &Palette) -> Option<Flaw> {
    let is_opaque = |cell: Cell| {
        palette.get(patch.material[patch.read.index(cell)]).is_some_and(|own| own.opaque && own.cube)
    };
    DrawnFaces::new(patch, palette, 0.0).faces.into_iter().find_map(|(face, mut row)| {
        let (right, shades) = (of_reference(face, is_opaque), &mut row[1..]);
        shades.sort_by(f32::total_cmp);
        let is_right = shades.len() == 4
            && right.iter().zip(&*shades).all(|(right, own)| (right - own).abs() <= TOLERANCE);
        let [expected, actual] =
            [&right[..], shades].map(|shades| format!("{shades:?} at its corners, in some order"));
        (!is_right).then_some(Flaw {
            code: Code::FacesShade,
            cell: face.0,
            side: Some(face.1),
            expected,
            actual,
        })
    })
}

impl Shading {
    pub(crate) fn is_in(mesh: &Mesh) -> bool {
        mesh.attributes.contains_key(NAME)
    }

    /// `reach` is how far the engine can see around a cell.
    pub(crate) fn judge(
        &mut self,
        patch: &Patch,
        palette: &Palette,
        tolerance: f64,
        reach: u8,
    ) -> Option<Flaw> {
        let DrawnFaces { names, faces } = DrawnFaces::new(patch, palette, tolerance);
        let column = 1 + 4 * names.iter().position(|name| name == NAME)?;
        // What is no cube may have a shape that its material does not tell.
        let is_known = |(inside, material): (&bool, &u16)| {
            *inside && (*material == 0 || palette.get(*material).is_some_and(|own| own.cube))
        };
        let known = Vec::from_iter(patch.inside.iter().zip(&patch.material).map(is_known));
        let (reach, width) = (i64::from(reach), 2 * usize::from(reach) + 1);
        let mut cubes = Vec::new();
        let mut surroundings = |(cell, _): Face| {
            cubes.clear();
            for start in Region::from(cell).grown(reach, reach).starts_in(&patch.read) {
                known[start..start + width].iter().all(|known| *known).then_some(())?;
                cubes.extend_from_slice(&patch.material[start..start + width]);
            }
            Some(xxh3_64(bytemuck::cast_slice(&cubes)))
        };
        faces.into_iter().find_map(|(face, row)| {
            let shades =
                *row[column..].first_chunk().filter(|shades| shades.iter().all(|shade| shade.is_finite()))?;
            let key = (surroundings(face)?, face.1);
            let Some(&((other, _), first)) = self.0.get(&key) else {
                if self.0.len() < MOST_REMEMBERED {
                    self.0.insert(key, (face, shades));
                }
                return None;
            };
            let most = TOLERANCE * first.iter().fold(1.0, |most: f32, shade| most.max(shade.abs()));
            let shown =
                |shades: [f32; 4]| shades.map(|shade| cast::round(f64::from(shade) * 1000.0) as f64 / 1000.0);
            first.iter().zip(shades).any(|(first, own)| (first - own).abs() > most).then(|| Flaw {
                code: Code::FacesShade,
                cell: face.0,
                side: Some(face.1),
                expected: format!(
                    "{:?} at its corners, as cell {other} had with the same cubes around it",
                    shown(first)
                ),
                actual: format!("{:?}", shown(shades)),
            })
        })
    }
}
