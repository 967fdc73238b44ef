//! Making a step of what has changed since the last.

use std::collections::BTreeMap;

use super::{Changes, PageStep, Terrain, Timeline};
use crate::{
    log::printable,
    report::page::{
        meshes::Need,
        view_model::{Frustum, Slice, Tile},
    },
    space::{Aabb, Chunk, cast},
    stage::{Called, Node, Owner, Samples, Stages, supported},
};

const MAX_CHUNKS: usize = 200_000;

impl Timeline<'_> {
    /// Keeps the step that is running, with what the stages show now.
    pub(super) fn keep_step(&mut self, part: Option<u64>, stages: &mut Stages) -> Called<()> {
        let stale = self.slices.shown.filter(|_| self.slices.is_stale);
        let region = self.since.before.as_ref().map(Samples::region).or(stale);
        self.slices.shown = region.or(self.slices.shown);
        self.slices.is_stale = false;
        // Beside a whole engine, the field is the reference's. The engine's own samples come with a look.
        let region = region.filter(|_| self.track.terrain == Terrain::Stages);
        let after = region.map(|region| stages.field.samples(region)).transpose()?;
        let nodes =
            if self.since.tree || self.is_at_target() { supported(stages.tree.nodes())? } else { None };
        if self.now.pool.is_none() {
            self.now.pool = self.pool_layout(stages)?;
        }
        self.read_back(stages)?;
        self.cut(part, after, nodes);
        Ok(())
    }

    /// After a crash there are no stages to give samples and nodes.
    pub(super) fn cut(&mut self, part: Option<u64>, after: Option<Samples>, nodes: Option<Vec<Node>>) {
        let PageStep { line, ordinal, op, is_implied, frame, .. } = self.now;
        let next = PageStep { line, ordinal, op, is_implied, frame, ..PageStep::default() };
        let mut step = std::mem::replace(&mut self.now, next);
        let Changes { chunks, tree, camera, fixed, before } = std::mem::take(&mut self.since);
        if self.parts > 0 {
            self.kept_frames.insert(frame);
        }
        step.part = part;
        step.chunks = self.rows(chunks);
        step.frustum = camera.and_then(|camera| Frustum::new(&camera));
        step.fixed = fixed.iter().map(Tile::new).collect();
        step.slice = after.map(|after| Slice::new(before, &after));
        if tree || self.is_at_target() {
            (step.nodes, step.objects) = (Some(self.nodes(nodes)), Some(self.objects()));
        }
        self.track.steps.push(step);
    }

    pub(super) fn rows(
        &mut self,
        chunks: impl IntoIterator<Item = Chunk>,
    ) -> Vec<(usize, u8, Option<usize>, Option<usize>)> {
        let grid = self.setup.grid();
        let (target, distance) = self.plan.nearest(self.now.ordinal);
        let need = |chunk: Chunk| -> Need {
            let offsets = target.cell.into_iter().flat_map(|cell| grid.origin(chunk).minus(cell));
            (distance, offsets.map(|axis| cast::saturate(axis).unsigned_abs()).max().unwrap_or(0))
        };
        let (state, mut rows) = (&self.state, Vec::new());
        let uploading = BTreeMap::from_iter(state.uploading.values().map(|job| (job.chunk, job)));
        for chunk in chunks {
            if self.shared.chunks.len() >= MAX_CHUNKS && !self.shared.chunks.contains(&chunk) && distance > 0
            {
                self.notes.insert("The world has too many chunks, and some are left out.");
                continue;
            }
            let in_flight = state.in_flight.get(&chunk).map(|(job, _)| job);
            let uploading = uploading.get(&chunk).copied();
            let drawn = self.read_back.get(&chunk).or(state.drawn.get(&chunk));
            let meshes = [drawn, in_flight.or(uploading).map(|job| &job.mesh)];
            let shown = meshes.map(|mesh| {
                mesh.filter(|mesh| !mesh.is_empty()).map(|mesh| self.shared.meshes.id(mesh, need(chunk)))
            });
            // From the lowest bit, as `viewer/src/timeline.ts` reads them.
            let flags = [
                state.loaded.contains(&chunk),
                state.queued.contains(&chunk),
                in_flight.is_some(),
                uploading.is_some(),
                self.due.contains(&chunk),
            ];
            let flags = flags.iter().rfold(0, |flags, flag| flags << 1 | u8::from(*flag));
            self.shown.insert(chunk, shown);
            rows.push((self.shared.chunks.insert_full(chunk).0, flags, shown[0], shown[1]));
        }
        if self.is_at_target() {
            for (chunk, shown) in &self.shown {
                shown.iter().flatten().for_each(|id| self.shared.meshes.want(*id, need(*chunk)));
            }
        }
        rows
    }

    /// From the root down. A tree that shows no nodes has its leaves stand for them.
    fn nodes(&mut self, nodes: Option<Vec<Node>>) -> Vec<(usize, u32)> {
        let most = self.most_shapes();
        let total = nodes.as_ref().map_or(self.state.leaves.len(), Vec::len);
        if total > most {
            self.notes.insert("Of a large tree, only the upper nodes and the first objects are shown.");
        }
        let mut shown = |bounds: Aabb, depth: u32| (self.shared.boxes.insert_full(bounds).0, depth);
        let Some(nodes) = nodes else {
            return self.state.leaves.values().take(most).map(|(_, bounds)| shown(*bounds, 0)).collect();
        };
        let mut order = Vec::from_iter(nodes.first().map(|_| (0, 0)));
        for at in 0..most {
            let Some(&(node, depth)) = order.get(at) else { break };
            let children = nodes[node].children.iter().filter(|child| **child < total);
            order.extend(children.take(most).map(|child| (*child, depth + 1)));
        }
        order.into_iter().take(most).map(|(node, depth)| shown(nodes[node].bounds, depth)).collect()
    }

    fn objects(&mut self) -> Vec<(usize, String)> {
        let objects = self.state.leaves.values().filter(|(owner, _)| matches!(owner, Owner::Key(_)));
        let objects = objects.take(self.most_shapes());
        let name = |owner: &Owner| printable(&owner.to_string()).chars().take(40).collect();
        objects.map(|(owner, bounds)| (self.shared.boxes.insert_full(*bounds).0, name(owner))).collect()
    }
}
