//! Wrong meshers of cubes. In a smooth world they are right.

use glam::Vec3;

use crate::{
    log::Material,
    pipeline::mesher::{GreedyCubes, MarchingCubes},
    space::{Cell, Chunk, Region, cast},
    stage::{Engine, Mesh, Mesher, Samples, Setup},
};

bugs! {
    CullsBehindGlass "mesh-culls-behind-glass" "any solid neighbour hides a face, even a transparent one";
    MergesMaterials "mesh-merges-materials" "faces of different materials merge into one quad";
    MergesUnevenRows "mesh-merges-uneven-rows" "a row of faces takes the width of the row that it is merged onto";
    SkipsFullChunk "mesh-skips-full-chunk" "a chunk with no air is assumed to have no faces";
    BorderFaceTwice "mesh-border-face-twice" "a chunk also draws the top faces of the chunk below it";
    MirroredWinding "mesh-mirrored-winding" "-z faces are wound like +z faces";
    Materials8Bits "mesh-8-bit-materials" "a vertex keeps only 8 bits of its material";
    QuadSize4Bits "mesh-4-bit-quad-size" "a quad's width is packed in 4 bits, so 16 becomes 0";
}

fn install(engine: Engine, bug: Bug) -> Engine {
    engine.with_mesher(move |setup| {
        let mut header = setup.header().clone();
        if bug == Bug::CullsBehindGlass {
            header.materials.iter_mut().flatten().for_each(|material| material.opaque = true);
        }
        let believed = Setup::new(header).expect("the names are the same");
        WrongMesher { bug, setup: setup.clone(), right: GreedyCubes::new(&believed).occlusion(false) }
    })
}

struct WrongMesher {
    bug: Bug,
    setup: Setup,
    right: GreedyCubes,
}

/// The reference mesher gives each quad four vertices of its own, from its lowest corner and then across.
fn quads(mesh: &mut Mesh) -> &mut [[[f32; 3]; 4]] {
    mesh.positions.as_chunks_mut().0
}

impl WrongMesher {
    /// Meshes each material as the first that hides as much, and gives each quad that of its lowest cube.
    fn merging_materials(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
        let palette = self.setup.palette();
        let hiding = |material: &Material| (material.opaque, material.cube);
        let first_like = |number: &u16| {
            let own = palette.get(*number).map(hiding);
            (0..*number).find(|other| palette.get(*other).map(hiding) == own).unwrap_or(*number)
        };
        let alike = samples.clone().with_materials(samples.materials().iter().map(first_like).collect());
        let mut mesh = self.right.mesh(chunk, &alike.expect("the count is the same"));
        let origin = self.setup.grid().origin(chunk);
        for vertex in (0..mesh.positions.len()).step_by(4) {
            let lowest =
                Vec3::from(mesh.positions[vertex]) - Vec3::from(mesh.normals[vertex]).max(Vec3::ZERO);
            let cell = origin.plus(lowest.as_i64vec3().to_array());
            mesh.material[vertex..][..4].fill(samples.material(cell).unwrap_or(0));
        }
        mesh
    }
}

fn add_tops_from_below(mesh: &mut Mesh, cells: Region, samples: &Samples) {
    let bottom = Region::new(cells.min, [cells.max.0[0], cells.min.0[1], cells.max.0[2]]);
    for cell in bottom.cells().filter(|cell| samples.material(*cell) == Some(0)) {
        let Some(material @ 1..) = samples.material(cell.plus([0, -1, 0])) else { continue };
        let ([x, _, z], first) =
            (cell.minus(cells.min).map(|axis| axis as f32), cast::place(mesh.positions.len()));
        mesh.positions.extend([[x, 0.0, z], [x, 0.0, z + 1.0], [x + 1.0, 0.0, z + 1.0], [x + 1.0, 0.0, z]]);
        mesh.normals.extend([[0.0, 1.0, 0.0]; 4]);
        mesh.material.extend([material; 4]);
        mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }
}

/// Gives a quad another edge from its first corner to its second.
fn set_width(quad: &mut [[f32; 3]; 4], across: Vec3) {
    quad[1] = (Vec3::from(quad[0]) + across).into();
    quad[2] = (Vec3::from(quad[3]) + across).into();
}

fn across(quad: &[[f32; 3]; 4]) -> Vec3 {
    Vec3::from(quad[1]) - Vec3::from(quad[0])
}

impl Mesher for WrongMesher {
    fn halo(&mut self) -> u8 {
        self.right.halo()
    }

    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
        if !self.setup.header().is_cubes() {
            return MarchingCubes::default().mesh(chunk, samples);
        }
        let cells = self.setup.grid().cells(chunk);
        let is_solid = |cell: Cell| samples.material(cell) != Some(0);
        let mut mesh = self.right.mesh(chunk, samples);
        match self.bug {
            Bug::CullsBehindGlass => {}
            Bug::MergesMaterials => mesh = self.merging_materials(chunk, samples),
            Bug::MergesUnevenRows => {
                let (normals, quads) = (mesh.normals.clone(), quads(&mut mesh));
                for at in 1..quads.len() {
                    if quads[at][0] == quads[at - 1][3] && normals[4 * at] == normals[4 * at - 4] {
                        let width = across(&quads[at - 1]);
                        set_width(&mut quads[at], width);
                    }
                }
            }
            Bug::SkipsFullChunk if cells.cells().all(is_solid) => mesh = Mesh::default(),
            Bug::SkipsFullChunk => {}
            Bug::BorderFaceTwice => add_tops_from_below(&mut mesh, cells, samples),
            Bug::MirroredWinding => {
                let triangles = mesh.indices.as_chunks_mut::<3>().0.iter_mut();
                triangles
                    .filter(|corners| mesh.normals[cast::index(corners[0])][2] < 0.0)
                    .for_each(|corners| corners.reverse());
            }
            Bug::Materials8Bits => mesh.material.iter_mut().for_each(|material| *material &= 0xff),
            Bug::QuadSize4Bits => {
                quads(&mut mesh).iter_mut().for_each(|quad| set_width(quad, across(quad) % 16.0))
            }
        }
        mesh
    }
}
