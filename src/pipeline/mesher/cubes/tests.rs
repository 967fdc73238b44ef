//! The mesher against plain greedy meshing, a face at a time.

use super::{quads::SIDES, *};
use crate::{
    log::{Header, Material, WorldSurface},
    numeric::{Random, simd::at_every_width},
    space::Region,
};

/// Materials 2 and 4 are not opaque cubes, and 6 is not in the palette.
fn plain(samples: &Samples, occlusion: bool) -> Mesh {
    let [row, rows, _] = samples.extent();
    let (mut mesh, mut shading) = (Mesh::default(), Vec::new());
    for side in SIDES {
        let [width, height, layers] = side.axes.map(|axis| samples.extent()[axis] - 2);
        let placed = |own: [usize; 3]| {
            [0, 1, 2].map(|axis| own[side.axes.iter().position(|own| *own == axis).unwrap()])
        };
        let material = |own: [usize; 3]| {
            let [x, y, z] = placed(own);
            samples.materials()[x + row * (y + rows * z)]
        };
        let hides = |own: [usize; 3]| ![0, 2, 4].contains(&material(own));
        for layer in 1..=layers {
            let front = if side.positive { layer + 1 } else { layer - 1 };
            let look = |u: usize, v: usize| {
                let (own, next) = (material([u, v, layer]), [u, v, front]);
                let corner = |(a, b): (usize, usize)| match [(a, v), (u, b), (a, b)]
                    .map(|(u, v)| hides([u, v, front]))
                {
                    _ if !occlusion => 3,
                    [true, true, _] => 0,
                    shades => 3 - shades.map(u8::from).iter().sum::<u8>(),
                };
                let corners = [(u - 1, v - 1), (u + 1, v - 1), (u + 1, v + 1), (u - 1, v + 1)].map(corner);
                (own != 0 && (material(next) == 0 || own != 2 && !hides(next))).then_some((own, corners))
            };
            let mut looks =
                Vec::from_iter((1..=height).map(|v| Vec::from_iter((1..=width).map(|u| look(u, v)))));
            for (u, v) in (0..height).flat_map(|v| (0..width).map(move |u| (u, v))) {
                let own @ Some((material, corners @ [a, b, c, d])) = looks[v][u] else { continue };
                let right = u + looks[v][u..].iter().take_while(|look| **look == own).count();
                let fits = |line: &&Vec<_>| line[u..right].iter().all(|look| *look == own);
                let top = v + looks[v..].iter().take_while(fits).count();
                looks[v..top].iter_mut().for_each(|line| line[u..right].fill(None));

                let mut cut = if a + c >= b + d { [0, 1, 2, 0, 2, 3] } else { [1, 2, 3, 1, 3, 0] };
                if side.positive == (side.axes[2] == 1) {
                    cut.reverse();
                }
                mesh.indices.extend(cut.map(|corner| cast::place(mesh.positions.len() + corner)));
                for (u, v) in [(u, v), (right, v), (right, top), (u, top)] {
                    mesh.positions.push(placed([u, v, layer.min(front)]).map(|axis| axis as f32));
                    let normal =
                        placed([0, 0, 1]).map(|axis| axis as f32 * if side.positive { 1.0 } else { -1.0 });
                    mesh.normals.push(normal);
                }
                mesh.material.extend([material; 4]);
                shading.extend(corners.map(f32::from));
            }
        }
    }
    if occlusion && !mesh.is_empty() {
        mesh.attributes.insert("ao".to_owned(), shading);
    }
    mesh
}

#[test]
fn every_width_gives_the_plain_mesh_whatever_was_meshed_before() {
    let named = Material::new;
    let materials =
        vec![named("a"), named("b").opaque(false), named("c"), named("d").cube(false), named("e")];
    let setup = Setup::new(Header::default().surface(WorldSurface::Cubes).materials(materials)).unwrap();
    let mut meshers = [false, true].map(|occlusion| GreedyCubes::new(&setup).occlusion(occlusion));
    let random = &mut Random::new(1);
    for size in [[1; 3], [16; 3], [16; 3], [64, 3, 2], [2, 64, 3], [3, 2, 64], [62, 5, 4], [7, 6, 5]] {
        for boxes in [1, 6, 60] {
            let region = Region::new([0; 3], size.map(|side: i64| side + 1));
            let mut numbers = vec![0; cast::index(region.volume())];
            for _ in 0..boxes {
                let [a, b] = [(); 2].map(|()| size.map(|side| random.below(cast::index(side) + 2) as i64));
                let filled = Region::new(
                    [0, 1, 2].map(|axis| a[axis].min(b[axis])),
                    [0, 1, 2].map(|axis| a[axis].max(b[axis])),
                );
                let number = random.pick(&[0, 0, 1, 1, 2, 3, 4, 5, 6]);
                filled.cells().for_each(|cell| numbers[region.index(cell)] = number);
            }
            let samples =
                Samples::new(region, vec![1.0; numbers.len()]).unwrap().with_materials(numbers).unwrap();
            for mesher in &mut meshers {
                let right = plain(&samples, mesher.occlusion);
                at_every_width(|width| {
                    assert!(mesher.mesh(Chunk([0; 3]), &samples) == right, "{size:?}, {width}")
                });
            }
        }
    }
}
