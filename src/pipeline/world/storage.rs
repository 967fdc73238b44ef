//! What a `save` has stored, and starting again from that after a `crash`.

use super::{Stop, World};
use crate::{
    admit,
    log::{Kind, Op, stored},
    stage::{Declaration, Event, Observer, supported},
};

/// The operations that the field has accepted, in postcard. A field has no call to give its state, so a new one is
/// given those again.
pub(super) struct Storage {
    is_needed: bool,
    ops: Vec<Box<[u8]>>,
    saved: usize,
    bytes: usize,
}

impl Storage {
    pub(super) fn new(declared: &Declaration) -> Self {
        Self { is_needed: declared.takes(Kind::Crash), ops: Vec::new(), saved: 0, bytes: 0 }
    }

    pub(super) fn add(&mut self, op: impl FnOnce() -> Op) {
        if self.is_needed {
            let bytes = postcard::to_stdvec(&op()).expect("plain data encodes");
            self.bytes += bytes.len() + size_of::<Box<[u8]>>();
            self.ops.push(bytes.into());
        }
    }

    pub(super) fn save(&mut self) {
        self.saved = self.ops.len();
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    fn into_saved(self) -> impl Iterator<Item = Op> {
        let decode = |bytes: Box<[u8]>| {
            stored::variant(u32::from(bytes[0]), &bytes[1..]).expect("it was encoded here")
        };
        self.ops.into_iter().take(self.saved).map(decode)
    }
}

impl World {
    pub(super) fn crash(&mut self, see: Observer<'_>) -> Result<(), Stop> {
        self.reserve_reopening(true)?;
        let old = std::mem::replace(self, World::start(&self.engine, self.setup.clone())?);
        (self.meter, self.stats, self.external_bytes) = (old.meter, old.stats, old.external_bytes);
        see(&Event::Restarted, &mut self.stages)?;
        old.storage.into_saved().try_for_each(|op| self.restore(op, see))?;
        self.storage.save();
        Ok(())
    }

    fn restore(&mut self, op: Op, see: Observer<'_>) -> Result<(), Stop> {
        see(&Event::Restoring(&op), &mut self.stages)?;
        if let Op::Custom(custom) = &op {
            let taken = supported(self.stages.field.custom(custom))?.is_some();
            self.storage.add(|| op);
            return Ok(see(&Event::Customized { taken }, &mut self.stages)?);
        }
        let Some(change) = op.field_op() else { return Ok(()) };
        match self.decide(change, see) {
            // The checks see that a wrong field has lost it.
            Err(Stop::Refused(_)) => return Ok(()),
            decided => decided?,
        }
        let bounds = admit::bounds(&op);
        self.touch(bounds, op.is_edit());
        change.track(&mut self.active, |_| bounds);
        if let Op::Limits(limits) = op {
            self.limits = limits;
        }
        Ok(())
    }
}
