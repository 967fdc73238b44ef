//! A rough price of replaying operations, in samples. It keeps logs quick, and reads no clock.
//!
//! An absurd size is cheap, since it is refused. It is the large and legal that takes minutes.

use crate::{
    admit::{self, budget::Budget},
    log::{self, Camera, FieldOp, Op, Target, any_edit},
    space::{Aabb, Position},
    stage::Setup,
};

const OP: f64 = 50.0;
const CHUNK: f64 = 150.0;
const LISTED_CHUNK: f64 = 10.0;
/// The share of an edit's price that is spent before it is refused.
const REFUSED: f64 = 0.02;
const FRAME: f64 = 20.0;
/// Each `leaf` has the checks walk all the others, which tells only past a few dozen.
const WALKED_LEAF: f64 = 12.0;
const FEW_LEAVES: usize = 64;
const HEX_STEP: f64 = 40.0;
/// A replay gives up on a longer walk.
const MAX_HEX_STEPS: f64 = 262_144.0;

pub(crate) struct Meter {
    setup: Setup,
    camera: Camera,
    /// Around every place so far where there may be a tile.
    hull: Option<Aabb>,
    /// At least the number of loaded chunks.
    loaded: f64,
    /// The price of the newest edit, and of all since the last `clear`.
    newest: f64,
    active: f64,
    /// That of the view, or zero.
    radius: f64,
}

impl Meter {
    pub(crate) fn new(setup: &Setup) -> Self {
        let camera = Camera::new(setup.header().origin);
        Self { setup: setup.clone(), camera, hull: None, loaded: 0.0, newest: 0.0, active: 0.0, radius: 0.0 }
    }

    /// The price of a whole log as it stands. Unlike `price`, it counts on the limits to refuse what they will.
    pub(crate) fn total<'a>(setup: &Setup, ops: &'a [Op]) -> f64 {
        let (mut meter, mut budget, mut active) = (Self::new(setup), Budget::default(), Vec::new());
        let price = |op: &'a Op| {
            match op.field_op() {
                Some(FieldOp::Edit(edit))
                    if admit::edit(&edit.form()).and_then(|_| budget.allows(&edit.form())).is_err() =>
                {
                    return OP + REFUSED * meter.price(op);
                }
                Some(FieldOp::Edit(edit)) => budget.spend(active.push_mut(edit.form())),
                Some(FieldOp::Limits(limits)) => budget.limits = *limits,
                Some(FieldOp::Undo) if let Some(edit) = active.pop() => budget.refund(&edit),
                Some(FieldOp::Clear) => active.drain(..).for_each(|edit| budget.refund(&edit)),
                Some(FieldOp::Undo | FieldOp::Base(_)) | None => {}
            }
            meter.add(op)
        };
        let leaves = ops.iter().filter(|op| matches!(op, Op::Leaf(_))).count();
        let walks = WALKED_LEAF * (FEW_LEAVES..leaves).map(|held| held as f64).sum::<f64>();
        // Numbers that make a price NaN make the operation invalid.
        walks + ops.iter().map(price).map(|price| price.max(OP)).sum::<f64>()
    }

    /// What `op` would cost next.
    pub(super) fn price(&self, op: &Op) -> f64 {
        use Op::*;
        let bounds = admit::bounds(op);
        let chunks = bounds.map_or(0.0, |bounds| self.setup.grid().count(bounds) as f64);
        let changing = |loads: bool| {
            bounds.map_or(0.0, |bounds| bounds.volume() as f64)
                + self.meshing(if loads { chunks } else { chunks.min(self.loaded) })
        };
        OP + match op {
            any_edit!() => changing(self.setup.header().autoload),
            Base(_) => changing(false),
            Undo => self.newest,
            Clear | Reopen | Crash => self.active,
            View(view) => self.viewing(view.radius),
            Camera(camera) if self.radius > 0.0 => {
                let moved = camera.at.minus(self.camera.at).iter().map(|axis| axis.abs()).sum::<f64>();
                self.viewing(self.radius) * (moved / (2.0 * self.radius)).min(1.0)
            }
            Load(_) => self.meshing(chunks),
            Mark(_) => LISTED_CHUNK * chunks + self.meshing(chunks.min(self.loaded)),
            Unload(_) => LISTED_CHUNK * chunks,
            Frame(frame) => FRAME * frame.delay as f64,
            HexRay(ray) => self.walking(ray.from, ray.max),
            Pick(pick) if pick.target == Target::Hex => {
                let log::Camera { at, fov, size, far, .. } = self.camera;
                let aside =
                    (0..2).map(|axis| (2.0 * pick.pixel[axis] - size[axis]).abs() / size[1]).sum::<f64>();
                self.walking(at, far * (1.0 + aside * libm::tan(fov.to_radians() / 2.0)))
            }
            World(_) | Limits(_) | Camera(_) | Settle | Probe(_) | Evaluate(_) | Ray(_) | Pick(_)
            | Leaf(_) | Overlap(_) | Cull | Tile(_) | Expect(_) | Saw(_) | Custom(_) | Note(_) | Save => 0.0,
        }
    }

    /// Takes `op` as done, and gives its price.
    pub(super) fn add(&mut self, op: &Op) -> f64 {
        let price = self.price(op);
        let is_load = matches!(op, Op::Load(_));
        let place = if let Op::Tile(tile) = op {
            self.setup.hexes().centre(tile.hex)
        } else {
            (is_load || op.is_edit()).then(|| op.place()).flatten()
        };
        if let Some(place) = place.filter(|place| place.cell().is_some()).map(|place| Aabb::new(place, place))
        {
            self.hull = Some(self.hull.unwrap_or(place).union(&place));
        }
        if let Op::Camera(camera) = op
            && camera.at.is_finite()
            && camera.far > camera.near
        {
            self.camera = *camera;
        } else if op.is_edit() {
            (self.newest, self.active) = (price, self.active + price);
        } else if let Op::View(view) = op {
            self.radius = view.radius;
            self.loaded += price / self.meshing(1.0);
        } else if *op == Op::Crash {
            self.radius = 0.0;
        } else if *op == Op::Clear {
            self.active = 0.0;
        }
        if is_load || (op.is_edit() && self.setup.header().autoload) {
            self.loaded += price / self.meshing(1.0);
        }
        price
    }

    pub(super) fn has_view(&self) -> bool {
        self.radius > 0.0
    }

    pub(super) fn meshing(&self, chunks: f64) -> f64 {
        let side = self.setup.grid().size() as f64 + 3.0;
        chunks * (CHUNK + side * side * side)
    }

    /// Of the chunks that reach within a radius.
    fn viewing(&self, radius: f64) -> f64 {
        let chunks = radius / self.setup.grid().size() as f64 + 0.75;
        if radius > 0.0 { self.meshing(4.2 * chunks * chunks * chunks) } else { 0.0 }
    }

    /// A walk ends where the tiles do.
    fn walking(&self, from: Position, max: f64) -> f64 {
        let corners = self.hull.iter().flat_map(|hull| [hull.min.minus(from), hull.max.minus(from)]);
        let furthest = corners.flat_map(|[x, _, z]| [x.abs(), z.abs()]).fold(0.0, f64::max);
        let [dx, dz] = self.setup.hexes().spacing();
        HEX_STEP * ((furthest + 64.0).min(max.abs()) / dx.min(dz)).min(MAX_HEX_STEPS)
    }
}
