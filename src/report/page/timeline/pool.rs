//! What the pool holds, for the page of a violation in it.

use std::{collections::BTreeMap, sync::Arc};

use serde::Serialize;

use super::Timeline;
use crate::stage::{Called, Event, Handle, Job, Span, Stages, Usage, supported};

const MAX_MESHES: usize = 256;

#[derive(Serialize)]
pub(super) struct PoolLayout {
    /// Each with the chunk whose mesh it holds.
    spans: Vec<(usize, Span)>,
    /// Whether `spans` has every live mesh.
    is_complete: bool,
    usage: Option<Usage>,
}

/// The meshes that the pool was given and has not freed.
#[derive(Default)]
pub(super) struct LiveMeshes(BTreeMap<Handle, Job>);

impl LiveMeshes {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(super) fn follow(&mut self, event: &Event<'_>) {
        match *event {
            Event::Pooled { job, handle: Ok(handle) } => _ = self.0.insert(handle, job.clone()),
            Event::Freed { handle, .. } => _ = self.0.remove(&handle),
            Event::Restarted => self.0.clear(),
            _ => {}
        }
    }
}

impl Timeline<'_> {
    /// Has the chunks that the violation names show their meshes as the pool holds them, as a screen would.
    pub(super) fn read_back(&mut self, stages: &mut Stages) -> Called<()> {
        self.since.chunks.extend(std::mem::take(&mut self.read_back).into_keys());
        let (target, _) = self.plan.nearest(self.now.ordinal);
        for (handle, job) in self.live.0.iter().filter(|_| target.is_in_pool) {
            let is_drawn =
                || self.state.drawn.get(&job.chunk).is_some_and(|drawn| Arc::ptr_eq(drawn, &job.mesh));
            if target.chunks.contains(&job.chunk)
                && is_drawn()
                && let Some(mesh) = supported(stages.pool.read(*handle))?
            {
                self.read_back.insert(job.chunk, Arc::new(mesh));
                self.since.chunks.insert(job.chunk);
            }
        }
        Ok(())
    }

    pub(super) fn pool_layout(&mut self, stages: &mut Stages) -> Called<Option<PoolLayout>> {
        let Some(target) = self.target().filter(|target| target.is_in_pool) else { return Ok(None) };
        let mut live = Vec::from_iter(&self.live.0);
        live.sort_by_key(|(_, job)| !target.chunks.contains(&job.chunk));
        let mut spans = Vec::new();
        for (handle, job) in live.iter().take(MAX_MESHES) {
            let chunk = self.shared.chunks.insert_full(job.chunk).0;
            let own = supported(stages.pool.spans(**handle))?.unwrap_or_default();
            spans.extend(own.into_iter().take(16).map(|span| (chunk, span)));
        }
        let usage = supported(stages.pool.usage())?;
        Ok(Some(PoolLayout { spans, is_complete: live.len() <= MAX_MESHES, usage }))
    }
}
