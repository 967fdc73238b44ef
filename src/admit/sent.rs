//! The form in which an engine is sent an operation.

use crate::{
    log::{AIR, Edit, Op},
    stage::{Declaration, Setup},
};

impl Declaration {
    /// An engine with materials is told the one that each edit sets, so that it need know no default. Any other is told
    /// none, but for the "air" of a `fill`, which has no `solid`.
    pub(crate) fn as_sent(&self, mut op: Op, setup: &Setup) -> Op {
        let names_materials = self.has_materials() && setup.header().has_materials();
        if let Op::Base(samples) | Op::Write(samples) = &mut op {
            samples.material.take_if(|_| !names_materials);
        }
        let Some(mut edit) = op.edit() else { return op };
        let name = match edit {
            _ if edit.sets_material() => edit.material().or(setup.palette().name(1).map(Into::into)),
            Edit::Fill(_) => return op,
            Edit::Block(_) => Some(AIR.into()),
            Edit::Sphere(_) | Edit::Box(_) | Edit::Capsule(_) => None,
        };
        *edit.material_mut() = name.filter(|_| names_materials);
        edit.into()
    }
}
