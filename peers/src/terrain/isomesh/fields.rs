//! The fields that isomesh is given. It takes negative for solid, so densities are negated.

use std::cell;

use isomesh::{RuntimeShape3, Sdf, construct::SampledField};
use redig::{
    space::{Cell, Region},
    stage::Samples,
};

/// Subtracting gives one zero for both of redig's. `mark_edit` compares bits.
fn negated(density: f32) -> f64 {
    0.0 - f64::from(density)
}

/// Samples, for a caller that asks only at whole coordinates.
pub(super) struct Lookup<'a>(pub &'a Samples);

impl Lookup<'_> {
    /// Whether f64 tells its samples apart. Where it does not, no field could give the right counts.
    pub(super) fn is_exact(&self) -> bool {
        let Region { min, max } = self.0.region();
        min.0.iter().chain(&max.0).all(|axis| axis.unsigned_abs() <= 1 << 53)
    }

    pub(super) fn value(&self, point: [f64; 3]) -> f64 {
        self.0.get(Cell(point.map(|axis| axis as i64))).map_or(0.0, negated)
    }
}

/// Changes sign at every call, so that every cell of a region is on the surface, however far out.
pub(super) struct Flicker {
    corners: [[f64; 3]; 2],
    sign: f64,
    calls: cell::Cell<u32>,
}

impl Flicker {
    /// More than the corners of any region that the adapter expects to be walked.
    const MOST_CALLS: u32 = 1 << 21;

    pub(super) fn new(Region { min, max }: Region, sign: f64) -> Self {
        let corners = [min.0.map(|axis| axis as f64), max.0.map(|axis| (i128::from(axis) + 1) as f64)];
        Self { corners, sign, calls: 0.into() }
    }

    pub(super) fn value(&self, point: [f64; 3]) -> f64 {
        let ([min, max], calls) = (self.corners, self.calls.replace(self.calls.get() + 1));
        let within = (0..3).all(|axis| (min[axis]..=max[axis]).contains(&point[axis]));
        assert!(within, "`mark_edit` sampled outside its region, at {point:?}");
        assert!(calls < Self::MOST_CALLS, "`mark_edit` set out to walk a region of over 2^32 samples");
        if calls % 2 == 0 { self.sign } else { -self.sign }
    }
}

/// The latest version's own wrapper for samples. 0.0.4 has none, so it serves all three.
pub(super) struct Trilinear<'a>(pub SampledField<'a, f64, RuntimeShape3>);

impl Trilinear<'_> {
    pub(super) fn over<T>(samples: &Samples, with: impl FnOnce(&Trilinear<'_>) -> T) -> T {
        let values: Vec<f64> = samples.values().iter().copied().map(negated).collect();
        let shape = RuntimeShape3::new(samples.extent().map(|side| side as u32)).expect("chunks are small");
        let origin = samples.region().min.0.map(|axis| axis as f64);
        with(&Trilinear(SampledField::new(&values, &shape, origin, 1.0).expect("the shape is the samples'")))
    }

    pub(super) fn value(&self, point: [f64; 3]) -> f64 {
        self.0.sample(point)
    }

    pub(super) fn slope(&self, point: [f64; 3]) -> [f64; 3] {
        self.0.gradient(point)
    }
}

/// Each version has a trait of its own.
macro_rules! implement_sdf {
    ($sdf:ident) => {
        fields::implement_sdf!($sdf for Lookup<'_> {});
        fields::implement_sdf!($sdf for Flicker {});
        fields::implement_sdf!($sdf for Trilinear<'_> {
            fn gradient(&self, point: [f64; 3]) -> [f64; 3] {
                self.slope(point)
            }
        });
    };
    ($sdf:ident for $field:ty { $($more:item)? }) => {
        impl $sdf for $field {
            type Scalar = f64;

            fn sample(&self, point: [f64; 3]) -> f64 {
                self.value(point)
            }

            $($more)?
        }
    };
}

pub(super) use implement_sdf;
