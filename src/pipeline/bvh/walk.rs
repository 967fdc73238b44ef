//! The walks that find the leaves worth an exact test. Each allows for its own rounding, so it loses none.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::{
    node::{Node, WIDTH, lanes},
    rough::{Rough, above},
    shape::Shape,
};
use crate::{
    numeric::simd::vectorized,
    space::{Each, cast},
    stage::Frustum,
};

/// Far more than a few f32 operations can be off by, as a share of their operands.
const ERROR: f32 = 2e-6;
/// Enough for most walks never to grow their stack.
const STACK: usize = 8 * WIDTH;

impl Shape {
    pub(super) fn touching(&self, bounds: &Rough, found: &mut dyn FnMut(u32)) {
        let (mut open, mut done) = (Vec::with_capacity(STACK), 0);
        open.push(self.root);
        // Level by level, so that no node's loads wait for the test of the one before.
        vectorized!(simd => while let Some(node) = open.get(done).map(|node| self.node(*node)) {
            let mut touched = node.used();
            for axis in 0..3 {
                let [low, high] = node.span(simd, axis);
                touched &= (low.simd_le(bounds.0[axis + 3]) & high.simd_ge(bounds.0[axis])).to_bitmask();
            }
            for lane in lanes(touched) {
                if node.level == 0 { found(node.children[lane]) } else { open.push(node.children[lane]) }
            }
            done += 1;
        });
    }

    /// Each leaf with a bit for every plane that it may cross. It lies inside the others.
    pub(super) fn in_view(&self, frustum: &Frustum, eye: &Rough) -> Vec<(u32, u32)> {
        let planes = frustum.planes.map(|plane| plane.map(cast::single));
        let mut open = vec![(self.root, super::frustum::ALL_PLANES.into())];
        vectorized!(simd => for _ in 0..=self.node(self.root).level {
            let (mut below, mut count) = (vec![(0, 0); WIDTH * open.len()], 0);
            for &(node, planes_left) in &open {
                let node = self.node(node);
                let (kept, crossed) = if planes_left == 0 { (u64::MAX, [0; WIDTH]) } else { against(simd, node, eye, &planes, planes_left) };
                // Each is written and only some are counted, since no branch on them could be foreseen.
                let (kept, room, mut taken) = (kept & node.used(), &mut below[count..][..WIDTH], 0);
                for (lane, child) in node.children.into_iter().zip(crossed).enumerate() {
                    room[taken % WIDTH] = child;
                    taken += cast::index(kept >> lane & 1);
                }
                count += taken;
            }
            below.truncate(count);
            open = below;
        });
        open
    }

    /// Gives leaves roughly nearest first. `found` answers how far the ray is still of interest.
    pub(super) fn crossed(&self, from: &Rough, dir: [f64; 3], max: f64, found: &mut dyn FnMut(u32) -> f64) {
        // Too low a rate makes an entry too near and too high a rate an exit too far, which loses nothing.
        let rates = dir.each(|axis| {
            let rate = cast::single(1.0 / axis.abs());
            [rate.min(1e30) * (1.0 - ERROR), rate * (1.0 + ERROR)]
                .map(|rate| if axis < 0.0 { -rate } else { rate })
        });
        let nears = [0, 1, 2].each(|axis| if dir[axis] < 0.0 { axis + 3 } else { axis });
        let (mut stack, mut reach) = (Vec::with_capacity(STACK), above(max));
        stack.push((0.0, self.root, false));
        vectorized!(simd => while let Some((enters, child, is_leaf)) = stack.pop() {
            if enters > reach {
                continue;
            } else if is_leaf {
                reach = above(found(child));
                continue;
            }
            let node = self.node(child);
            let (mut enter, mut exit) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, reach));
            for (near, [slow, fast]) in nears.into_iter().zip(rates) {
                let far = (near + 3) % 6;
                enter = enter.max((node.side(simd, near) - from.0[far]) * slow);
                // NaN is a ray in the plane of a side, and so clear of the box within.
                exit = exit.min((node.side(simd, far) - from.0[near]) * fast);
            }
            let (first, entries) = (stack.len(), enter.to_array());
            for lane in lanes(enter.simd_le(exit).to_bitmask() & node.used()) {
                let (new, mut at) = ((entries[lane], node.children[lane], node.level == 0), stack.len());
                stack.push(new);
                while at > first && stack[at - 1].0 < new.0 {
                    stack[at] = stack[at - 1];
                    at -= 1;
                }
                stack[at] = new;
            }
        });
    }
}

/// The lanes that lie outside no plane, and the planes that each may cross. Infinities give NaN, which settles nothing.
#[inline(always)]
fn against<S: Simd>(
    simd: S,
    node: &Node,
    eye: &Rough,
    planes: &[[f32; 4]; 6],
    tested: u32,
) -> (u64, [u32; WIDTH]) {
    let mut spans = [[f32x8::splat(simd, 0.0); 3]; 3];
    for (axis, span) in spans.iter_mut().enumerate() {
        let [low, high] = node.span(simd, axis);
        let (low, high) = (low - eye.0[axis + 3], high - eye.0[axis]);
        *span = [low, high, (high.abs() + low.abs()) * ERROR];
    }
    let (mut outside, none) = (0, fearless_simd::u32x8::splat(simd, 0));
    let mut crossed = none;
    for index in lanes(tested.into()) {
        let plane = planes[index];
        let (mut least, mut most) = (f32x8::splat(simd, plane[3]), f32x8::splat(simd, plane[3]));
        let mut error = f32x8::splat(simd, plane[3].abs() * ERROR + ERROR);
        for ([low, high, off], normal) in spans.into_iter().zip(plane) {
            let (behind, ahead) = if normal < 0.0 { (high, low) } else { (low, high) };
            (least, most) = (least + behind * normal, most + ahead * normal);
            error += off * (normal.abs() + ERROR);
        }
        outside |= (most + error).simd_lt(0.0).to_bitmask();
        crossed |= (least - error).simd_gt(0.0).select(none, none + (1 << index));
    }
    (!outside, crossed.to_array())
}
