//! Between a large solid and a large air, there is a surface at any level of detail.

use glam::IVec3;
use itertools::iproduct;

use super::{Scene, between, flaw};
use crate::{invariant::Code, oracle::surface::Flaw};

impl Scene<'_> {
    /// Whether a cube beside a sample, on the side of `step`, is all solid or all air. It holds a whole coarse cell,
    /// wherever the coarse lattice lies, so neither picking samples nor averaging them can lose it.
    fn bulk(&self, sample: IVec3, step: IVec3, spacing: i32) -> Option<bool> {
        let centre = sample + step * (spacing - 1);
        let [solid, air, _] = self.counts.all(centre - (spacing - 1), centre + (spacing - 1));
        (solid || air).then_some(solid)
    }

    /// Says whether any such surface is required.
    pub(super) fn judge_coarse(&self) -> Result<bool, Flaw> {
        let mut any = false;
        for (sample, step) in iproduct!(self.own_samples().filter(|_| self.unseen_level > 0), IVec3::AXES) {
            if self.sign(sample) == self.sign(sample + step) {
                continue;
            }
            let spacing = 1 << self.level(sample).max(1);
            // Where the surface slopes, the two cubes lie further apart.
            let nearest = |from: IVec3, step: IVec3| {
                (0..=spacing)
                    .find_map(|gap| Some((from + gap * step, self.bulk(from + gap * step, step, spacing)?)))
            };
            let Some(((from, first), (to, last))) = nearest(sample, -step).zip(nearest(sample + step, step))
            else {
                continue;
            };
            let (along, across) = (step * spacing, (IVec3::ONE - step) * (spacing + spacing / 2));
            let [.., is_known] = self.counts.all(from - along - across, to + along + across);
            if first == last || !is_known {
                continue;
            }
            any = true;
            let reach = 0.75 * f64::from(spacing) + self.tolerance;
            let mut line = [sample].into_iter().chain(between(from - along, to + along));
            if !line.any(|near| self.is_near(near.as_dvec3(), reach)) {
                let expected = format!(
                    "a surface at some level of detail near this sample and {}",
                    self.cell(sample + step)
                );
                return flaw(Code::SeamsMissing, sample.as_dvec3(), expected, "none");
            }
        }
        Ok(any)
    }
}
