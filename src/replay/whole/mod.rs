//! One world of a whole engine: sending it operations, and looking at what they have touched.

mod patch;
mod sending;
mod watch;

use std::sync::Arc;

use self::{sending::Outbox, watch::Watch};
use crate::{
    admit,
    log::{Answer, Class, Kind, Op, Ray},
    space::Region,
    stage::{
        Called, Declaration, Engine, Look, Occasion, Patch, Setup, Shows, Voxels, WholeState,
        calls::{Factory, WholeCalls},
        supported,
    },
};

/// The most cells in one look.
const MAX_CELLS: u128 = 1 << 23;

/// As many of some regions as one look may cover.
fn affordable(regions: &[Region]) -> &[Region] {
    let mut cells = 0;
    let within = regions.iter().take_while(|region| {
        cells += region.volume();
        cells <= MAX_CELLS
    });
    &regions[..within.count()]
}

pub(super) struct WholeRun {
    calls: Box<dyn WholeCalls>,
    setup: Setup,
    declared: Arc<Declaration>,
    state: WholeState,
    outbox: Outbox,
    /// `None` until it is asked.
    shows: Option<Shows>,
    /// Whether it has listed any mesh, and any with a level.
    has_drawn: bool,
    has_levels: bool,
    watch: Watch,
    /// What rays have had read since the last operation that was no query.
    ray_patches: Vec<Patch>,
    /// Whether it has no work pending that could change its answers.
    pub settled: bool,
}

impl WholeRun {
    /// A log's own run has no `shows`, and is looked at as it goes. Any other is given those of that run.
    pub(super) fn start(
        make: &Factory<dyn WholeCalls>,
        engine: &Engine,
        setup: &Setup,
        shows: Option<Shows>,
    ) -> Called<Self> {
        let declared = engine.declared.clone();
        let by_hand = || Setup::new(setup.header().clone().autoload(false)).expect("it is the same world");
        Ok(Self {
            calls: make(&if declared.needs_load { by_hand() } else { setup.clone() })?,
            setup: setup.clone(),
            state: WholeState::new(setup, declared.clone()),
            outbox: Outbox::new(WholeState::new(setup, declared.clone()), shows.is_none()),
            shows,
            has_drawn: false,
            has_levels: false,
            watch: Watch::new(setup, declared.margin),
            ray_patches: Vec::new(),
            declared,
            settled: true,
        })
    }

    pub(super) fn shows(&mut self) -> Called<Shows> {
        if let Some(shows) = self.shows {
            return Ok(shows);
        }
        // For one cell, an engine that takes `max` as exclusive would give empty lists, and pass for one without any.
        let cells = Region::new([0; 3], [1; 3]);
        let voxels = supported(self.calls.read(cells))?.is_some_and(|voxels| voxels != Voxels::default());
        let meshes = voxels && supported(self.calls.drawn(cells))?.is_some();
        Ok(*self.shows.insert(Shows { voxels, meshes }))
    }

    /// `right` is the reference's answer, where that runs beside it.
    pub(super) fn apply(&mut self, op: &Op, right: &Answer) -> Called<Answer> {
        for load in self.begin(op)? {
            self.run(&load, &Answer::default())?;
        }
        self.run(op, right)
    }

    fn run(&mut self, op: &Op, right: &Answer) -> Called<Answer> {
        let bounds = admit::bounds(op);
        let answer = self.calls.apply(op)?;
        if !op.is_query() {
            self.ray_patches.clear();
        }
        self.watch.follow(op, bounds, &self.state);
        if right.refusal().or(answer.refusal()).is_none() {
            self.state.follow(op, bounds);
        }
        self.settled = match op.class() {
            Class::Edit | Class::Field | Class::Chunks | Class::Object => {
                self.settled && matches!(op, Op::Limits(_) | Op::Save)
            }
            Class::Schedule if matches!(op, Op::Camera(_)) => self.settled && self.state.view.is_none(),
            Class::Schedule => self.settled || *op == Op::Settle,
            Class::FieldQuery | Class::SceneQuery | Class::World | Class::Remark => self.settled,
        };
        Ok(answer)
    }

    /// The look that goes with the operation that has just run. `cast` is its ray, as far as it matters.
    pub(super) fn look_after(&mut self, op: &Op, is_last: bool, cast: Option<Ray>) -> Called<Option<Look>> {
        let (occasion, regions) = match cast {
            _ if !self.shows()?.voxels => return Ok(None),
            _ if is_last => (Occasion::End, self.watch.all(&self.state)),
            _ if *op == Op::Settle => (Occasion::Settle, self.watch.touched(&self.state)),
            _ if matches!(op, Op::Frame(_)) && self.shows()?.meshes => {
                (Occasion::Frame, self.watch.steady(&self.state))
            }
            _ if let Op::Tool(tool) = op => {
                (Occasion::Tool, Vec::from_iter(tool.bounds().map(|bounds| bounds.grown(-1, -1))))
            }
            Some(ray) if self.settled => (Occasion::Ray, self.watch.along(&ray)),
            _ => return Ok(None),
        };
        if regions.is_empty() && !matches!(occasion, Occasion::End | Occasion::Ray) {
            return Ok(None);
        }
        let look = self.look(occasion, &regions)?;
        self.watch.saw(&look);
        Ok(Some(look))
    }

    pub(super) fn look(&mut self, occasion: Occasion, regions: &[Region]) -> Called<Look> {
        let mut patches = self.patches(affordable(regions), occasion)?;
        for mesh in patches.iter().flat_map(|patch| patch.meshes.iter().flatten()) {
            self.has_drawn = true;
            self.has_levels |= mesh.level.is_some();
        }
        if self.setup.header().is_cubes() && self.has_levels {
            patches.iter_mut().for_each(|patch| patch::leave_out_coarse(patch, self.setup.grid()));
        }
        let may_have_levels = [Kind::Camera, Kind::View].into_iter().any(|kind| self.declared.takes(kind));
        Ok(Look {
            occasion,
            view: self.state.view.map(|view| (view, self.state.camera)),
            has_levels: self.has_drawn.then_some(self.has_levels).or((!may_have_levels).then_some(false)),
            is_partial: patches.len() < regions.len(),
            patches,
        })
    }
}
