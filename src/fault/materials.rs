//! Fields that go wrong with materials, and with the edits of a game of cubes.

use itertools::Itertools;

use crate::{
    log::{AnyEdit, Base, Brush, Edit, Effect, Fill, Limits, Mode, Refusal},
    pipeline::diff::DiffLayer,
    space::{Cell, Position, Region},
    stage::{Engine, Field, Optional, Probed, Setup, Spent},
};

bugs! {
    FillExclusiveMax "diff-fill-exclusive-max" "a fill stops one cell short of its `max` along x";
    PaintFillsAir "diff-paint-fills-air" "paint also writes its material into air, which makes the air solid";
    UndoKeepsMaterial "diff-undo-keeps-material" "undo restores the densities, and not the materials";
    ReopenRenumbers "diff-reopen-renumbers-materials" "the palette is saved by name, and loaded in alphabetical order";
}

fn install(engine: Engine, bug: Bug) -> Engine {
    engine.with_field(move |setup| WrongField {
        bug,
        setup: setup.clone(),
        layer: DiffLayer::new(setup),
        never_undone: (bug == Bug::UndoKeepsMaterial).then(|| DiffLayer::new(setup)),
        renumbered: None,
    })
}

struct WrongField {
    bug: Bug,
    setup: Setup,
    layer: DiffLayer,
    never_undone: Option<DiffLayer>,
    /// What each number has become.
    renumbered: Option<Vec<u16>>,
}

impl WrongField {
    fn edit(&mut self, edit: AnyEdit<'_>) -> Result<(), Refusal> {
        self.layer.stamp(edit)?;
        self.never_undone.iter_mut().try_for_each(|layer| layer.stamp(edit).map(drop))
    }
}

impl Field for WrongField {
    fn apply(&mut self, edit: &Edit) -> Result<(), Refusal> {
        self.edit(AnyEdit::Plain(match (self.bug, *edit, edit.brush()) {
            (Bug::FillExclusiveMax, Edit::Fill(fill), _) if fill.min.0[0] < fill.max.0[0] => {
                Fill { max: fill.max.plus([-1, 0, 0]), ..fill }.into()
            }
            (Bug::PaintFillsAir, _, Some(brush)) if brush.effect.mode == Mode::Paint => {
                Brush { effect: Effect { mode: Mode::Union, ..brush.effect }, ..brush }.into()
            }
            _ => *edit,
        }))
    }

    fn write(&mut self, samples: &Base) -> Result<(), Refusal> {
        self.edit(AnyEdit::Write(samples))
    }

    fn read(&mut self, region: Region) -> Vec<f32> {
        self.layer.read(region)
    }

    fn materials(&mut self, region: Region) -> Optional<Vec<u16>> {
        let mut materials = self.never_undone.as_mut().unwrap_or(&mut self.layer).materials(region)?;
        if let Some(renumbered) = &self.renumbered {
            materials.iter_mut().for_each(|number| *number = renumbered[usize::from(*number) - 1]);
        }
        Ok(materials)
    }

    fn probe(&mut self, sample: Cell) -> Probed {
        self.layer.probe(sample)
    }

    fn evaluate(&mut self, at: Position) -> Probed {
        Field::evaluate(&mut self.layer, at)
    }

    fn base(&mut self, base: &Base) -> Result<(), Refusal> {
        self.never_undone.iter_mut().chain([&mut self.layer]).try_for_each(|layer| layer.base(base))
    }

    fn limit(&mut self, limits: &Limits) -> Result<(), Refusal> {
        self.layer.limit(limits)
    }

    fn spent(&mut self) -> Spent {
        DiffLayer::spent(&self.layer)
    }

    fn undo(&mut self) {
        self.layer.undo();
    }

    fn clear(&mut self) {
        self.never_undone.iter_mut().chain([&mut self.layer]).for_each(Field::clear);
    }

    fn reopen(&mut self) -> Result<(), String> {
        if self.bug == Bug::ReopenRenumbers {
            let by_name =
                (1..).zip(self.setup.palette().materials()).sorted_by_key(|(_, material)| &material.name);
            self.renumbered = Some(by_name.map(|(number, _)| number).collect());
        }
        self.layer.reopen()
    }

    fn memory(&mut self) -> u64 {
        self.never_undone.iter_mut().chain([&mut self.layer]).map(Field::memory).sum()
    }
}
