//! Positions and normals, eight vertices at a time.

use fearless_simd::{Simd, f32x8, f64x8, prelude::*, u32x8};

use crate::{
    space::{Each, cast},
    stage::Mesh,
};

/// Appends the vertex of each edge that leaves one of the samples `lows` along `axis`. It is always measured from
/// that end, so that neighbouring chunks get the same bits.
#[inline(always)]
pub(super) fn push<S: Simd>(
    simd: S,
    mesh: &mut Mesh,
    values: &[f32],
    strides: [usize; 3],
    axis: usize,
    lows: &[u32],
) {
    for some in lows.chunks(8) {
        let lows: [u32; 8] = match some.try_into() {
            Ok(eight) => eight,
            Err(_) => std::array::from_fn(|lane| some[lane.min(some.len() - 1)]),
        };
        let low = Around::new(simd, values, strides, lows, 0);
        let high = Around::new(simd, values, strides, lows, strides[axis]);
        let (from, to) = (low.value(), high.value());
        let t = from / (from - to);
        let t = t.is_finite().select(t, f64x8::splat(simd, 0.5));

        let rest = f64x8::splat(simd, 1.0) - t;
        let x = low.downhill(strides[0]) * rest + high.downhill(strides[0]) * t;
        let y = low.downhill(strides[1]) * rest + high.downhill(strides[1]) * t;
        let z = low.downhill(strides[2]) * rest + high.downhill(strides[2]) * t;
        let scale = f64x8::splat(simd, 1.0) / (x * x + y * y + z * z).sqrt();
        let has_length = scale.is_finite() & scale.simd_gt(0.0);
        let mut along_edge = [f64x8::splat(simd, 0.0); 3];
        along_edge[axis] = from.simd_gt(0.0).select(f64x8::splat(simd, 1.0), f64x8::splat(simd, -1.0));
        let normal = [
            single(has_length.select(x * scale, along_edge[0])),
            single(has_length.select(y * scale, along_edge[1])),
            single(has_length.select(z * scale, along_edge[2])),
        ];
        let mut position = coordinates(u32x8::load_array(simd, lows), strides);
        position[axis] = single(double(position[axis]) + t);
        append(&mut mesh.positions, position, some.len());
        append(&mut mesh.normals, normal, some.len());
    }
}

/// The samples around eight others: from one layer back to one layer on.
struct Around<'a, S> {
    simd: S,
    layer: usize,
    windows: [&'a [f32]; 8],
}

impl<'a, S: Simd> Around<'a, S> {
    #[inline(always)]
    fn new(simd: S, values: &'a [f32], [.., layer]: [usize; 3], places: [u32; 8], step: usize) -> Self {
        Self {
            simd,
            layer,
            windows: places.each(|at| &values[cast::index(at) + step - layer..][..2 * layer + 1]),
        }
    }

    #[inline(always)]
    fn at(&self, at: usize) -> f64x8<S> {
        double(f32x8::load_array(self.simd, self.windows.each(|window| window[at])))
    }

    #[inline(always)]
    fn value(&self) -> f64x8<S> {
        self.at(self.layer)
    }

    #[inline(always)]
    fn downhill(&self, stride: usize) -> f64x8<S> {
        self.at(self.layer - stride) - self.at(self.layer + stride)
    }
}

/// Of samples, from the first inside the halo. Places are below 2^19, so the half keeps each quotient clear of
/// rounding.
#[inline(always)]
fn coordinates<S: Simd>(places: u32x8<S>, strides: [usize; 3]) -> [f32x8<S>; 3] {
    let (place, row, layer) =
        (places.cast_signed().to_float::<f32x8<S>>(), strides[1] as f32, strides[2] as f32);
    let z = ((place + 0.5) * layer.recip()).floor();
    let place = place - z * layer;
    let y = ((place + 0.5) * row.recip()).floor();
    [place - y * row - 1.0, y - 1.0, z - 1.0]
}

#[inline(always)]
fn double<S: Simd>(singles: f32x8<S>) -> f64x8<S> {
    let (low, high) = singles.widen();
    low.combine(high)
}

/// With one zero in place of two.
#[inline(always)]
fn single<S: Simd>(doubles: f64x8<S>) -> f32x8<S> {
    let (low, high) = doubles.split();
    low.narrow(high) + 0.0
}

#[inline(always)]
fn append<S: Simd>(vectors: &mut Vec<[f32; 3]>, [x, y, z]: [f32x8<S>; 3], count: usize) {
    let mut eight = [[0.0; 3]; 8];
    for (lane, vector) in eight.iter_mut().enumerate() {
        *vector = [x[lane], y[lane], z[lane]];
    }
    if count == 8 { vectors.extend_from_slice(&eight) } else { vectors.extend_from_slice(&eight[..count]) }
}
