//! `culling`, of a whole engine: it finds every object, and every mesh, that lies plainly within the query, and no
//! object that is gone.

use std::collections::BTreeSet;

use super::comparing::{has_its_meshes, is_usable, slack};
use crate::{check::prelude::*, oracle::view::View, stage::Surface};

#[derive(Default)]
pub(crate) struct Culling {
    budget: ScanBudget,
}

impl Check for Culling {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        let Event::Answered { op: op @ (Op::Overlap(_) | Op::Cull), answer, right, settled } = *event else {
            return Ok(());
        };
        if !is_usable([answer, right], answer.chunks.is_some() || answer.keys.is_some(), settled, cx) {
            return Ok(());
        }
        self.budget.add(2048);
        if !self.budget.spend(cx.state.leaves.len()) {
            return cx.out.skip("queries of a large tree that were not checked by brute force");
        }
        let view = View::new(&cx.mirror.camera);
        let within = |bounds: &Aabb, slack: f64| {
            let Op::Overlap(query) = op else {
                return view.as_ref().is_some_and(|view| view.surely_sees(bounds, slack));
            };
            query.is_valid() && query.grown(-slack).is_valid() && query.grown(-slack).touches(bounds)
        };
        let keys = answer.keys.as_ref().map(BTreeSet::from_iter);
        let chunks = answer
            .chunks
            .as_ref()
            .filter(|_| !cx.setup.header().is_cubes() && has_its_meshes(cx))
            .map(BTreeSet::from_iter);
        if keys.is_none() && chunks.is_none() {
            return Ok(());
        }
        let is_marching = matches!(cx.declared().surface, Surface::MarchingCubes | Surface::Any);
        let missed = cx.state.leaves.values().find(|(owner, bounds)| match owner {
            Owner::Key(key) => {
                within(bounds, cx.slack()) && keys.as_ref().is_some_and(|keys| !keys.contains(key))
            }
            // A mesh that only skirts its chunk may be the neighbour's alone in another engine, and so may
            // any face of a cube on its border.
            Owner::Chunk(chunk) => {
                let cells = cx.setup.grid().cells(*chunk).grown(0, 1);
                let inner = Aabb::new(cells.min, cells.max).grown(-0.01);
                let is_plain = |bounds: &Aabb| {
                    within(bounds, slack(cx))
                        && inner.touches(bounds)
                        && bounds.max.minus(bounds.min).iter().any(|side| *side > slack(cx))
                };
                let Some(chunks) =
                    chunks.as_ref().filter(|chunks| !chunks.contains(chunk) && is_plain(bounds))
                else {
                    return false;
                };
                // Other methods may leave a chunk's outer cells to a neighbour, which may not be loaded.
                let mesh = cx.state.drawn.get(chunk).into_iter().flat_map(|mesh| &mesh.positions);
                let vertices = mesh.map(|at| Position::from(cells.min).plus(at.map(f64::from)));
                let own = vertices.map(|at| Aabb::new(at, at)).filter(|at| inner.grown(-1.0).encloses(at));
                let mut near = cx.setup.grid().chunks(cells.grown(1, 0));
                is_marching
                    || own.reduce(|all, one| all.union(&one)).is_some_and(|own| is_plain(&own))
                    || !near.any(|other| chunks.contains(&other) || !cx.state.loaded.contains(&other))
            }
        });
        let missed = missed.map(|(owner, bounds)| {
            let code = if *op == Op::Cull { Code::CullingFrustum } else { Code::CullingBox };
            let lacking = if let Owner::Chunk(_) = owner {
                "a chunk that should have a surface in the queried volume"
            } else {
                "an object whose box is in the queried volume"
            };
            let given = if let Owner::Chunk(_) = owner {
                chunks.as_ref().map(BTreeSet::len)
            } else {
                keys.as_ref().map(BTreeSet::len)
            };
            let actual = given
                .filter(|given| *given > 0)
                .map_or("none".to_owned(), |given| format!("only {given} others"));
            Finding::new(code, Place::Node(*bounds), format!("{owner} in the answer"), actual)
                .message(format!("the answer to the `{}` is missing {lacking}", op.name()))
                .symptom(Symptom::Downstream)
        });
        let live = BTreeSet::from_iter(cx.state.leaves.values().map(|(owner, _)| owner));
        let mut keys = answer.keys.iter().flatten().map(|key| Owner::Key(key.clone()));
        // An engine may have stored its objects.
        let gone = keys.find(|owner| !cx.mirror.whole.has_crashed && !live.contains(owner)).map(|owner| {
            let message = format!("the `{}` returned an object that has no box", op.name());
            Finding::new(Code::CullingRemoved, place(op), "only objects that have a box", owner)
                .message(message)
        });
        cx.out.conclude(missed.or(gone))
    }
}
