//! Which faces of cubes must be drawn, may be, and must not be, and what a mesh draws of each.

mod cover;
mod patch;
pub(crate) mod shading;

use glam::{DVec2, DVec3, Vec3};
use rustc_hash::FxHashMap;

use self::cover::Cover;
pub(crate) use self::patch::{DrawnFaces, judge_patch, missing_in};
use super::sides::Side;
use crate::{
    invariant::Code,
    log::Palette,
    space::{Cell, Each, Region, cast},
    stage::{Mesh, Samples},
};

/// Numbers that no material has: for a cell that is not loaded, and for one of which nothing is asked.
const UNLOADED: u16 = u16::MAX;
const UNJUDGED: u16 = u16::MAX - 1;

/// The side of a cube that looks at its neighbour there.
pub(crate) type Face = (Cell, Side);

/// What a mesh draws of each face.
pub(crate) type Covers = FxHashMap<Face, Cover>;

pub(crate) struct Flaw {
    pub code: Code,
    pub cell: Cell,
    pub side: Option<Side>,
    pub expected: String,
    pub actual: String,
}

fn flaw<T>(
    code: Code,
    (cell, side): Face,
    expected: impl ToString,
    actual: impl ToString,
) -> Result<T, Flaw> {
    Err(Flaw { code, cell, side: Some(side), expected: expected.to_string(), actual: actual.to_string() })
}

#[derive(PartialEq)]
enum Need {
    Required,
    Forbidden,
    Free,
}

/// A mesh, and where it is judged.
struct Placed<'a> {
    mesh: &'a Mesh,
    origin: Cell,
    /// That of the chunk that it must keep within, if any.
    size: Option<f64>,
    /// Only the faces of these cells are taken in.
    window: Region,
    tolerance: f64,
}

impl Placed<'_> {
    /// Whether a triangle is finite and too far from the window to cover any face of it.
    fn is_far(&self, vertices: [usize; 3], [first, last]: [Vec3; 2]) -> bool {
        let [a, b, c] = vertices.each(|vertex| Vec3::from(self.mesh.positions[vertex]));
        let is_outside = a.min(b).min(c).cmpgt(last).any() || a.max(b).max(c).cmplt(first).any();
        is_outside && (a + b + c).is_finite()
    }

    /// The triangles that may reach into the window.
    fn near_triangles(&self) -> impl Iterator<Item = [usize; 3]> {
        // With room for the faces of its outer cells, for the tolerance and for rounding to f32.
        let around = self.window.grown(1, 2);
        let [first, last] = [around.min, around.max]
            .each(|corner| DVec3::from(corner.minus(self.origin).each(|axis| axis as f64)));
        let slack = self.tolerance + 1e-6 * first.abs().max(last.abs());
        let bounds = [first - slack, last + slack].each(|corner| corner.as_vec3());
        let triangles = self.mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.each(cast::index));
        triangles.filter(move |vertices| !self.is_far(*vertices, bounds))
    }
}

/// The cubes that meshes are held to.
pub(crate) struct Cubes<'a> {
    pub samples: &'a Samples,
    pub palette: &'a Palette,
}

impl Cubes<'_> {
    fn at(&self, cell: Cell) -> u16 {
        self.samples.material(cell).unwrap_or(0)
    }

    /// A number that the world lacks is the field's fault, so nothing is asked of its cell either.
    fn is_free(&self, material: u16) -> bool {
        material != 0 && self.palette.get(material).is_none_or(|own| !own.cube)
    }

    /// Of a face of material `a` that looks at `b`.
    fn need_between(&self, a: u16, b: u16) -> Need {
        let is_opaque = |material: u16| self.palette.get(material).is_some_and(|own| own.opaque);
        if b == UNLOADED && (a == 0 || a == UNLOADED) {
            Need::Forbidden
        } else if self.is_free(a) || self.is_free(b) {
            Need::Free
        } else if a == 0 {
            Need::Forbidden
        } else if b == 0 || (is_opaque(a) && !is_opaque(b)) {
            Need::Required
        } else {
            Need::Free
        }
    }

    fn need(&self, (cell, side): Face) -> Need {
        self.need_between(self.at(cell), self.at(side.of(cell)))
    }

    /// "stone that looks at air".
    fn describe(&self, (cell, side): Face) -> String {
        let [a, b] = [cell, side.of(cell)].map(|cell| match self.at(cell) {
            UNLOADED => "a cell that is not loaded".to_owned(),
            material => self.palette.describe(material),
        });
        format!("{a} facing {b}")
    }

    /// Judges every required face between two of `cells` that lie along an axis. `cover` says what is drawn of it.
    pub(crate) fn judge_required(
        &self,
        cells: Region,
        axis: usize,
        cover: impl Fn(Face) -> Cover,
    ) -> Result<(), Flaw> {
        self.each_required(cells, axis, |face| self.judge_cover(face, cover(face)))
    }

    fn each_required(
        &self,
        cells: Region,
        axis: usize,
        mut visit: impl FnMut(Face) -> Result<(), Flaw>,
    ) -> Result<(), Flaw> {
        let up = Side { axis, sign: 1 };
        let lower = Region::new(cells.min, up.opposite().of(cells.max));
        let upper = Region::new(up.of(cells.min), cells.max);
        let pairs = self.samples.materials_in(lower).into_iter().zip(self.samples.materials_in(upper));
        let width = cast::index(lower.extent()[0]);
        let rows = Vec::from_iter(lower.rows());
        for (at, (a, b)) in pairs.enumerate().filter(|(_, (a, b))| a != b) {
            let low = rows[at / width].plus([(at % width) as i64, 0, 0]);
            for (face, a, b) in [((low, up), a, b), ((up.of(low), up.opposite()), b, a)] {
                if self.need_between(a, b) == Need::Required {
                    visit(face)?;
                }
            }
        }
        Ok(())
    }

    fn judge_cover(&self, face: Face, cover: Cover) -> Result<(), Flaw> {
        let expected = || format!("one face, for {}", self.describe(face));
        if !cover.is_some() {
            flaw(Code::FacesMissing, face, expected(), "no triangle")
        } else if cover.has_gap() {
            flaw(
                Code::FacesMissing,
                face,
                expected(),
                format!("triangles over {:.0}% of it", 100.0 * cover.area),
            )
        } else if cover.has_overlap() {
            let actual = format!("triangles that overlap, with {:.2} times its area", cover.area);
            flaw(Code::FacesDoubled, face, expected(), actual)
        } else {
            Ok(())
        }
    }

    /// Judges the mesh of the chunk that has `cells`. The samples reach one cell further. Gives what it draws of the faces
    /// on the chunk's border, which either chunk may draw.
    pub(crate) fn inspect(&self, mesh: &Mesh, cells: Region, tolerance: f64) -> Result<Covers, Flaw> {
        well_formed(mesh, cells.min, self.palette.materials().len() == 1)?;
        let (mut covers, size) = (Covers::default(), Some(cells.extent()[0] as f64));
        let placed = Placed { mesh, origin: cells.min, size, window: cells.grown(1, 1), tolerance };
        for corners in mesh.indices.as_chunks::<3>().0 {
            self.add_triangle(&placed, corners.each(cast::index), &mut |face, cover, _| {
                *covers.entry(face).or_default() += cover
            })?;
        }
        self.judge_covers(&covers, cells)?;
        covers.retain(|(cell, side), _| !(cells.contains(*cell) && cells.contains(side.of(*cell))));
        covers.shrink_to_fit();
        Ok(covers)
    }

    /// No forbidden face is covered, and each required one between two of `cells` is.
    fn judge_covers(&self, covers: &Covers, cells: Region) -> Result<(), Flaw> {
        if let Some(&face @ (cell, side)) =
            covers.keys().filter(|face| self.need(**face) == Need::Forbidden).min()
        {
            let behind = (side.of(cell), side.opposite());
            if self.need(behind) == Need::Required && !covers.contains_key(&behind) {
                return flaw(
                    Code::FacesInsideOut,
                    behind,
                    "anticlockwise as seen from outside the cube",
                    "clockwise",
                );
            }
            return flaw(
                Code::FacesForbidden,
                face,
                format!("no face for {}", self.describe(face)),
                "a triangle",
            );
        }
        (0..3).try_for_each(|axis| {
            self.judge_required(cells, axis, |face| covers.get(&face).copied().unwrap_or_default())
        })
    }

    /// Tells `add` each face that a triangle covers some of, how much, and where the triangle's corners lie from its centre.
    fn add_triangle(
        &self,
        &Placed { mesh, origin, size, window, tolerance }: &Placed<'_>,
        vertices: [usize; 3],
        add: &mut dyn FnMut(Face, Cover, [DVec2; 3]),
    ) -> Result<(), Flaw> {
        let snap = |axis: f64| match axis {
            // Nearly all are whole, and rounding is a library call.
            _ if axis == cast::truncate(axis) as f64 => axis,
            _ if (axis - axis.round()).abs() <= tolerance => axis.round(),
            _ => axis,
        };
        let corners @ [a, b, c] =
            vertices.each(|vertex| DVec3::from(mesh.positions[vertex].each(|axis| snap(axis.into()))));
        let (low, high, normal) = (a.min(b).min(c), a.max(b).max(c), (b - a).cross(c - a));
        if normal == DVec3::ZERO {
            return Ok(());
        }
        let [first, last] = [window.min, window.max].each(|corner| corner.minus(origin).each(cast::saturate));
        let floor = |point: DVec3| point.floor().to_array().each(cast::truncate);
        let astray = |code: Code, expected: String| {
            let corners = corners.each(|corner| corner.as_vec3().to_array());
            let inner = size.map_or(window, |_| window.grown(-1, -1));
            let cell = Region::from(origin.plus(floor(low))).hull(&inner.max.into()).min;
            let cell = Region::from(cell).hull(&inner.min.into()).max;
            let actual = format!("the triangle {corners:?}, from cell {origin}");
            Err(Flaw { code, cell, side: None, expected, actual })
        };
        match size {
            Some(size) if !normal.is_finite() || low.min_element() < 0.0 || high.max_element() > size => {
                return astray(Code::FacesOutside, format!("0 to {size} on each axis"));
            }
            None if !normal.is_finite() => {
                return astray(Code::FacesMalformed, "finite positions".to_owned());
            }
            _ => {}
        }
        let Some(axis) = (0..3).find(|axis| low[*axis] == high[*axis] && low[*axis].fract() == 0.0) else {
            let spanned = Region::new(origin.plus(floor(low)), origin.plus(floor(high.ceil() - 1.0)));
            let may_hold = |cell: Cell| self.is_free(self.at(cell)) && self.at(cell) != UNLOADED;
            return if spanned.intersection(&window).cells().all(may_hold) {
                Ok(())
            } else {
                astray(Code::FacesOffLattice, "a triangle that lies on cube faces".to_owned())
            };
        };

        let side = Side { axis, sign: if normal[axis] > 0.0 { 1 } else { -1 } };
        let [u, v] = if side.sign > 0 { [1, 2] } else { [2, 1] }.each(|turn| (axis + turn) % 3);
        let (low, high) = (floor(low), floor(high.ceil() - 1.0));
        let layer = low[axis].saturating_sub((side.sign > 0).into());
        let squares = |axis: usize| low[axis].max(first[axis])..=high[axis].min(last[axis]);
        let all = itertools::iproduct!(squares(u), squares(v));
        for (across, up) in all.take_while(|_| (first[axis]..=last[axis]).contains(&layer)) {
            let centre = DVec2::new(across as f64, up as f64) + 0.5;
            let flat = corners.each(|corner| DVec2::new(corner[u], corner[v]) - centre);
            let cover = Cover::of(flat);
            if cover.is_some() {
                let mut offset = [layer; 3];
                (offset[u], offset[v]) = (across, up);
                let face = (origin.plus(offset), side);
                self.judge_vertices(mesh, vertices, face)?;
                add(face, cover, flat);
            }
        }
        Ok(())
    }

    /// Of a triangle that covers some of a face.
    fn judge_vertices(
        &self,
        mesh: &Mesh,
        vertices: [usize; 3],
        face @ (cell, side): Face,
    ) -> Result<(), Flaw> {
        if self.need(face) != Need::Required {
            return Ok(());
        }
        for vertex in vertices {
            if let Some(&material) = mesh.material.get(vertex).filter(|material| **material != self.at(cell))
            {
                let [expected, actual] =
                    [self.at(cell), material].map(|material| self.palette.describe(material));
                return flaw(Code::FacesMaterial, face, expected, actual);
            }
            // Any lean is allowed, as for a bevelled look.
            let points_out = |normal: &&[f32; 3]| normal[side.axis] * f32::from(side.sign) > 0.01;
            if let Some(normal) = mesh.normals.get(vertex).filter(|normal| !points_out(normal)) {
                return flaw(Code::FacesNormal, face, format!("{:?}", side.step()), format!("{normal:?}"));
            }
        }
        Ok(())
    }
}

fn well_formed(mesh: &Mesh, cell: Cell, may_lack_material: bool) -> Result<(), Flaw> {
    let vertices = mesh.positions.len();
    let malformed = |expected: String, actual: usize| {
        Err(Flaw { code: Code::FacesMalformed, cell, side: None, expected, actual: actual.to_string() })
    };
    if !mesh.indices.len().is_multiple_of(3) {
        return malformed("a multiple of 3 indices".to_owned(), mesh.indices.len());
    }
    if let Some(index) = mesh.indices.iter().map(|index| cast::index(*index)).find(|index| *index >= vertices)
    {
        return malformed(format!("indices below {vertices}"), index);
    }
    // Each with whether it may be left out.
    let lists = [
        ("normals", mesh.normals.len(), true),
        ("material", mesh.material.len(), may_lack_material || mesh.is_empty()),
    ];
    let attributes = mesh.attributes.iter().map(|(name, list)| (&**name, list.len(), false));
    let mut lists = lists.into_iter().chain(attributes);
    match lists.find(|(_, count, is_optional)| *count != vertices && !(*is_optional && *count == 0)) {
        Some((name, count, _)) => malformed(format!("{vertices} values of `{name}`, one per vertex"), count),
        None => Ok(()),
    }
}
