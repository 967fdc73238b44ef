//! `culling`: no box, frustum or ray query of the tree misses a leaf that brute force over all leaves finds,
//! and none answers a leaf that is gone.
//!
//! A superset of live leaves is allowed, and so is missing a box that only grazes a frustum or a slanted ray.
//! With many leaves, only as many queries are judged as keeps the total linear.
//!
//! Catches `bvh-shared-plane-mask`.

use super::{Check, Context, Place, credit::Credit, violation::Finding};
use crate::{
    oracle::{rays, view::View},
    space::Aabb,
    stage::{Event, LeafId, Stage},
};

#[derive(Default)]
pub(super) struct Culling {
    credit: Credit,
}

impl Culling {
    fn judge(&mut self, query: &str, found: &[LeafId], wanted: impl Fn(&Aabb) -> bool, cx: &mut Context<'_>) {
        self.credit.earn(2048 + found.len());
        if !self.credit.spend(cx.mirror.leaves.len()) {
            return cx.out.sampled("queries of a large tree that were not repeated by brute force");
        }
        let mut found = found.to_vec();
        found.sort_unstable();
        let missed = cx
            .mirror
            .leaves
            .iter()
            .find(|(leaf, (_, bounds))| wanted(bounds) && found.binary_search(leaf).is_err());
        let missed = missed.map(|(_, (owner, bounds))| {
            Finding::new(
                Stage::Bvh,
                Place::Node(*bounds),
                format!("the {query} query missed a box"),
                format!("{owner} among the leaves"),
                format!("{} others", found.len()),
            )
        });
        let stale = found.iter().find(|leaf| !cx.mirror.leaves.contains_key(leaf)).map(|leaf| {
            Finding::new(
                Stage::Bvh,
                Place::Op(cx.mirror.op),
                format!("the {query} query found a leaf that is gone"),
                "only live leaves",
                format!("leaf {}", leaf.0),
            )
        });
        cx.out.judge(missed.or(stale));
    }
}

impl Check for Culling {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) {
        let slack = cx.slack();
        match *event {
            Event::Overlapped { bounds: query, leaves } => {
                let apart = |bounds: &Aabb| {
                    (0..3).any(|axis| {
                        bounds.max.0[axis] < query.min.0[axis] || query.max.0[axis] < bounds.min.0[axis]
                    })
                };
                self.judge("box", leaves, |bounds| !apart(bounds), cx);
            }
            Event::Crossed { ray, leaves: Some(leaves) } => {
                self.judge("ray", leaves, |bounds| rays::surely_crosses(ray, bounds, slack), cx)
            }
            Event::Culled { camera, leaves: Some(leaves) } => match View::new(camera) {
                Some(view) => self.judge("frustum", leaves, |bounds| view.surely_sees(bounds, slack), cx),
                None => cx.out.sampled("cameras whose view rounding decides are not judged"),
            },
            Event::Crossed { .. } | Event::Culled { .. } => cx.out.sampled("the tree lacks this query"),
            _ => {}
        }
    }
}
