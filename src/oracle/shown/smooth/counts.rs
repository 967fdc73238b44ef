//! How many samples of each sign lie in any box of a patch, in constant time.

use glam::IVec3;

use crate::space::cast;

/// A summed-volume table of the solid samples, the air, and all of which anything is asked.
pub(super) struct Counts {
    extent: IVec3,
    sums: Vec<IVec3>,
}

impl Counts {
    pub(super) fn new(extent: IVec3, signs: &[Option<i8>]) -> Self {
        let count = |sign: &Option<i8>| [*sign == Some(1), *sign == Some(-1), sign.is_some()].map(i32::from);
        let mut sums = Vec::from_iter(signs.iter().map(|sign| IVec3::from(count(sign))));
        let mut stride = 1;
        for side in extent.to_array().map(cast::index) {
            for block in sums.chunks_mut(stride * side) {
                for at in stride..block.len() {
                    block[at] += block[at - stride];
                }
            }
            stride *= side;
        }
        Self { extent, sums }
    }

    /// Whether the samples of a box are all solid, all air, and all known. Those outside the patch are none of these.
    pub(super) fn all(&self, low: IVec3, high: IVec3) -> [bool; 3] {
        if low.min_element() < 0 || high.cmpge(self.extent).any() {
            return [false; 3];
        }
        let sum = |x: i32, y: i32, z: i32| match x.min(y).min(z) {
            ..0 => IVec3::ZERO,
            _ => self.sums[cast::index(x + self.extent.x * (y + self.extent.y * z))],
        };
        let row = |y: i32, z: i32| sum(high.x, y, z) - sum(low.x - 1, y, z);
        let layer = |z: i32| row(high.y, z) - row(low.y - 1, z);
        let volume = (high - low + 1).element_product();
        (layer(high.z) - layer(low.z - 1)).to_array().map(|count| count == volume)
    }
}
