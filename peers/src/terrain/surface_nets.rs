//! fast-surface-nets as the mesher.

use fast_surface_nets::{
    SurfaceNetsBuffer,
    glam::{DVec3, Vec3},
    ndshape::RuntimeShape,
    surface_nets,
};
use redig::{
    space::Chunk,
    stage::{Declaration, Engine, Mesh, Mesher, Samples, Surface},
};

pub(super) fn engine() -> Engine {
    Engine::reference()
        .with_mesher(|_| Nets::default())
        .declare(Declaration::default().surface(Surface::Dual))
}

/// One buffer for every chunk, as the crate suggests.
#[derive(Default)]
struct Nets(SurfaceNetsBuffer);

impl Mesher for Nets {
    fn halo(&mut self) -> u8 {
        1
    }

    fn mesh(&mut self, _: Chunk, samples: &Samples) -> Mesh {
        let distances: Vec<f32> = samples.values().iter().map(|density| -density).collect();
        let sides = samples.extent().map(|side| side as u32);
        // The chunk's voxels and one more on each side, as the crate asks. That leaves out the halo's last plane.
        let last = sides.map(|side| side - 2);
        surface_nets(&distances, &RuntimeShape::<u32, 3>::new(sides), [0; 3], last, &mut self.0);
        let positions = self.0.positions.iter().map(|vertex| vertex.map(|axis| axis - 1.0));
        // The crate leaves this to the shader. In f64, no length underflows. At a saddle the gradient is rightly zero.
        let normals = self
            .0
            .normals
            .iter()
            .map(|normal| Vec3::from(*normal).as_dvec3().try_normalize().unwrap_or(DVec3::Y));
        let normals = normals.map(|normal| normal.as_vec3().into());
        Mesh::new(positions.collect(), normals.collect(), self.0.indices.clone())
    }
}
