//! The state of a world as its events tell it, for whoever watches them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{Cubes, Event, Handle, Job, LeafId, Mesh, Owner};
use crate::space::{Aabb, Chunk};

#[derive(Default)]
pub(crate) struct WorldState {
    /// How many frames have begun.
    pub frame: u64,
    pub loaded: BTreeSet<Chunk>,
    pub queued: BTreeSet<Chunk>,
    /// A chunk's newest job until that is delivered, and the frame in which the last of its jobs finishes.
    pub in_flight: BTreeMap<Chunk, (Job, u64)>,
    pub uploading: BTreeMap<Handle, Job>,
    pub drawn: BTreeMap<Chunk, Arc<Mesh>>,
    pub cubes: BTreeMap<Chunk, Cubes>,
    pub leaves: BTreeMap<LeafId, (Owner, Aabb)>,
    /// Whether the last settle was given up.
    pub stalled: bool,
}

impl WorldState {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(crate) fn follow(&mut self, event: &Event<'_>) {
        match *event {
            Event::FrameBegan => self.frame += 1,
            Event::Loaded(chunks) => self.loaded.extend(chunks),
            Event::Unloaded(chunks) => {
                for chunk in chunks {
                    self.loaded.remove(chunk);
                    self.queued.remove(chunk);
                    self.in_flight.remove(chunk);
                }
            }
            Event::Pushed(chunks) => self.queued.extend(chunks),
            Event::Taken { chunks, .. } => chunks.iter().for_each(|chunk| _ = self.queued.remove(chunk)),
            Event::Started { job, delay, .. } => {
                let due = self.in_flight.get(&job.chunk).map_or(0, |(_, due)| *due);
                self.in_flight.insert(job.chunk, (job.clone(), due.max(self.frame + delay)));
            }
            Event::Delivered(job)
                if self.in_flight.get(&job.chunk).is_some_and(|(newest, _)| newest.serial <= job.serial) =>
            {
                self.in_flight.remove(&job.chunk);
            }
            Event::Pooled { job, handle: Ok(handle) } => _ = self.uploading.insert(handle, job.clone()),
            Event::Freed { handle, .. } => _ = self.uploading.remove(&handle),
            Event::Uploaded { upload, .. } => {
                upload.arrived.iter().for_each(|handle| _ = self.uploading.remove(handle))
            }
            Event::Drawn { chunk, mesh: Some(mesh) } => _ = self.drawn.insert(chunk, mesh.clone()),
            Event::Drawn { chunk, mesh: None } => _ = self.drawn.remove(&chunk),
            Event::CubesDrawn { chunk, cubes: Some(cubes) } => _ = self.cubes.insert(chunk, cubes.clone()),
            Event::CubesDrawn { chunk, cubes: None } => _ = self.cubes.remove(&chunk),
            Event::Refreshed(changes) => {
                for (id, owner, bounds) in changes {
                    match bounds.filter(Aabb::is_valid) {
                        Some(bounds) => self.leaves.insert(*id, (owner.clone(), bounds)),
                        None => self.leaves.remove(id),
                    };
                }
            }
            Event::Idle => {
                self.stalled = false;
                // A job that is dropped is never heard of again.
                self.in_flight.clear();
            }
            Event::Stalled(_) => self.stalled = true,
            Event::Restarted => *self = Self { frame: self.frame, ..Self::default() },
            _ => {}
        }
    }
}
