//! `culling`: no box, frustum or ray query of the tree misses a leaf that brute force over all leaves finds,
//! and none answers a leaf that is gone.
//!
//! A superset of live leaves is allowed, and so is missing a box that only grazes a frustum or a slanted ray.
//! With many leaves, only as many queries are judged as keeps the total linear.
//!
//! Catches `bvh-shared-plane-mask`.

use super::bvh_enclosure::of_query;
use crate::{
    check::prelude::*,
    oracle::{rays, view::View},
};

#[derive(Default)]
pub(crate) struct Culling {
    budget: ScanBudget,
}

impl Culling {
    /// `missing` gives the code for the miss of a box, if the query should find it. A known kind of miss has a code of
    /// its own, so that it can be waived alone, and never stands for a plain one.
    fn judge(
        &mut self,
        found: &[LeafId],
        missing: impl Fn(&Aabb) -> Option<Code>,
        cx: &mut Context<'_>,
    ) -> Called<()> {
        self.budget.add(2048 + found.len());
        if !self.budget.spend(cx.state.leaves.len()) {
            return cx.out.skip("queries of a large tree that were not checked by brute force");
        }
        let mut found = found.to_vec();
        found.sort_unstable();
        let mut ascending = found.iter().peekable();
        let mut is_found = |leaf: &LeafId| {
            while ascending.next_if(|other| *other < leaf).is_some() {}
            ascending.peek() == Some(&leaf)
        };
        let unfound = cx.state.leaves.iter().filter(|(leaf, _)| !is_found(leaf));
        let missed = unfound
            .filter_map(|(_, (owner, bounds))| Some((missing(bounds)?, owner, bounds)))
            .min_by_key(|(code, ..)| *code);
        let missed = missed.map(|(code, owner, bounds)| {
            let actual = format!("{} other leaves", found.len());
            Finding::new(code, Place::Node(*bounds), format!("{owner} among the returned leaves"), actual)
        });
        let gone = found.iter().find(|leaf| !cx.state.leaves.contains_key(leaf)).map(|LeafId(leaf)| {
            Finding::new(
                Code::CullingRemoved,
                Place::Op(cx.out.at.op),
                "only live leaves",
                format!("leaf {leaf}"),
            )
        });
        if missed.is_none() && gone.is_none() {
            cx.out.judge(None);
        }
        // Both, since a waiver of the one must not hide the other.
        for finding in missed.into_iter().chain(gone) {
            let finding = of_query(finding, cx)?;
            cx.out.judge(Some(finding));
        }
        Ok(())
    }
}

/// A slab test goes wrong in two ways when it divides by zero.
fn ray_miss(ray: &Ray, bounds: &Aabb, slack: f64) -> Option<Code> {
    let minus_zero = |axis: &f64| axis.is_sign_negative() && -axis <= f64::from(f32::from_bits(1)) / 2.0;
    rays::surely_crosses(ray, bounds, slack).then(|| match ray.dir.iter().any(minus_zero) {
        _ if rays::runs_along_face(ray, bounds, slack) => Code::CullingRayAlongFace,
        true => Code::CullingRayMinusZero,
        false => Code::CullingRay,
    })
}

impl Check for Culling {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        let slack = cx.slack();
        match *event {
            Event::Overlapped { bounds: query, leaves } => {
                let apart = |bounds: &Aabb| {
                    (0..3).any(|axis| {
                        bounds.max.0[axis] < query.min.0[axis] || query.max.0[axis] < bounds.min.0[axis]
                    })
                };
                self.judge(leaves, |bounds| (!apart(bounds)).then_some(Code::CullingBox), cx)
            }
            Event::Crossed { ray, leaves: Some(leaves) } => {
                self.judge(leaves, |bounds| ray_miss(ray, bounds, slack), cx)
            }
            Event::Culled { camera, leaves: Some(leaves) } => {
                let Some(view) = View::new(camera) else { return cx.out.skip(EXTREME_CAMERA) };
                self.judge(
                    leaves,
                    |bounds| view.surely_sees(bounds, slack).then_some(Code::CullingFrustum),
                    cx,
                )
            }
            Event::Crossed { .. } | Event::Culled { .. } => {
                cx.out.skip("the tree does not support this query")
            }
            _ => Ok(()),
        }
    }
}
