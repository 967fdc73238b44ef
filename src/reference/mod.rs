//! The reference engine: which stage of the pipeline does what, for each kind of surface.

pub(crate) mod surface;

use std::sync::Arc;

use crate::{
    pipeline::{bvh, diff, drain, pick, pool},
    stage::{Declaration, Engine, LeafId, StandIns, calls::*},
};

impl Engine {
    /// The reference stages.
    pub fn reference() -> Engine {
        let declared = Declaration::everything();
        let StandIns { mesher, marker } = surface::of(&declared).stand_ins;
        Engine {
            field: <dyn FieldCalls>::local(diff::DiffLayer::new),
            marker,
            queue: <dyn QueueCalls>::local(|setup| drain::DirtySet::new(setup.grid())),
            jobs: <dyn JobsCalls>::local(|_| drain::JobBoard::default()),
            mesher,
            pool: <dyn PoolCalls>::local(|setup| pool::TerrainPool::new(setup.grid())),
            tree: <dyn TreeCalls>::local(|_| bvh::Bvh::<LeafId>::default()),
            picker: <dyn PickerCalls>::local(pick::ExactPicker::new),
            whole: None,
            stand_ins: |declared| surface::of(declared).stand_ins,
            own: Default::default(),
            declared: Arc::new(declared),
            allowance: Default::default(),
            host: None,
        }
    }

    /// The reference stages, to compare this engine with: they declare what it does, and may use as much.
    pub(crate) fn counterpart(&self) -> Engine {
        Engine { allowance: self.allowance, ..Engine::reference() }.declare(self.declaration().clone())
    }
}
