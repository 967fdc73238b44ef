//! A rough price of replaying operations, in samples. It keeps logs quick, and reads no clock.
//!
//! An absurd size is cheap, since it is refused. It is the large and legal that takes minutes.

use crate::{
    log::{Camera, Capsule, Edit, Limits, Mode, Op, Sphere, Target},
    space::{Aabb, Position, Region},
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
    standing: f64,
}

impl Meter {
    pub(crate) fn new(setup: &Setup) -> Self {
        let camera = Camera::new(setup.header().origin);
        Self { setup: setup.clone(), camera, hull: None, loaded: 0.0, newest: 0.0, standing: 0.0 }
    }

    /// The price of a whole log as it stands. Unlike `price`, it counts on the limits to refuse what they will.
    pub(crate) fn total(setup: &Setup, ops: &[Op]) -> f64 {
        let (mut meter, mut limits, mut edits) = (Self::new(setup), Limits::default(), 0_u64);
        let price = |op: &Op| {
            match (op, op.edit()) {
                (Op::Limits(new), _) => limits = *new,
                (Op::Undo, _) => edits = edits.saturating_sub(1),
                (Op::Clear, _) => edits = 0,
                (_, Some(edit)) if exceeds(&edit, &limits, edits) => return OP + REFUSED * meter.price(op),
                (_, Some(_)) => edits += 1,
                _ => {}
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
        let grid = self.setup.grid();
        let listed = |region: &Region| {
            if region.volume() > Region::MAX_CELLS { 0.0 } else { grid.count(*region) as f64 }
        };
        OP + match op {
            Op::Base(base) if base.size.iter().all(|size| (1..1 << 20).contains(size)) => {
                self.changing(base.size.map(|size| size as f64 + 2.0), false)
            }
            Op::Undo => self.newest,
            Op::Clear | Op::Reopen => self.standing,
            Op::Load(region) => self.meshing(listed(region)),
            Op::Mark(region) => LISTED_CHUNK * listed(region) + self.meshing(listed(region).min(self.loaded)),
            Op::Unload(region) => LISTED_CHUNK * listed(region),
            Op::Frame(frame) => FRAME * frame.delay as f64,
            Op::HexRay(ray) => self.walking(ray.from, ray.max),
            Op::Pick(pick) if pick.target == Target::Hex => {
                let Camera { at, fov, size, far, .. } = self.camera;
                let aside =
                    (0..2).map(|axis| (2.0 * pick.pixel[axis] - size[axis]).abs() / size[1]).sum::<f64>();
                self.walking(at, far * (1.0 + aside * libm::tan(fov.to_radians() / 2.0)))
            }
            _ => op.edit().map_or(0.0, |edit| self.changing(extent(&edit), self.setup.header().autoload)),
        }
    }

    /// Takes `op` as done, and gives its price.
    pub(super) fn add(&mut self, op: &Op) -> f64 {
        let price = self.price(op);
        let place = match op {
            Op::Tile(tile) => self.setup.hexes().centre(tile.hex),
            Op::Load(_) => op.place(),
            _ => op.edit().and_then(|_| op.place()),
        };
        if let Some(place) = place.filter(|place| place.cell().is_some()).map(|place| Aabb::new(place, place))
        {
            self.hull = Some(self.hull.unwrap_or(place).union(&place));
        }
        match op {
            Op::Camera(camera) if camera.at.is_finite() && camera.far > camera.near => self.camera = *camera,
            Op::Clear => self.standing = 0.0,
            Op::Load(_) => self.loaded += price / self.meshing(1.0),
            _ if op.edit().is_some() => {
                (self.newest, self.standing) = (price, self.standing + price);
                self.loaded += if self.setup.header().autoload { price / self.meshing(1.0) } else { 0.0 };
            }
            _ => {}
        }
        price
    }

    pub(super) fn meshing(&self, chunks: f64) -> f64 {
        let side = self.setup.grid().size() as f64 + 3.0;
        chunks * (CHUNK + side * side * side)
    }

    fn changing(&self, extent: [f64; 3], loads: bool) -> f64 {
        let cells = |less: f64| extent.iter().map(|side| side - less).product::<f64>();
        // The extent is an estimate, by up to two cells too high.
        if extent.iter().any(|side| side.is_nan() || *side < 0.0) || cells(2.0) > Region::MAX_CELLS as f64 {
            return 0.0;
        }
        let chunks: f64 = extent.iter().map(|side| side / self.setup.grid().size() as f64 + 1.0).product();
        cells(0.0) + self.meshing(if loads { chunks } else { chunks.min(self.loaded) })
    }

    /// A walk ends where the tiles do.
    fn walking(&self, from: Position, max: f64) -> f64 {
        let corners = self.hull.iter().flat_map(|hull| [hull.min.minus(from), hull.max.minus(from)]);
        let furthest = corners.flat_map(|[x, _, z]| [x.abs(), z.abs()]).fold(0.0, f64::max);
        let [dx, dz] = self.setup.hexes().spacing();
        HEX_STEP * ((furthest + 64.0).min(max.abs()) / dx.min(dz)).min(MAX_HEX_STEPS)
    }
}

/// Whether the limits surely refuse an edit, when `edits` stand.
fn exceeds(edit: &Edit, limits: &Limits, edits: u64) -> bool {
    let (radius, least_volume) = match *edit {
        Edit::Sphere(Sphere { radius, .. }) | Edit::Capsule(Capsule { radius, .. }) => {
            (radius, 4.0 * radius * radius * radius)
        }
        Edit::Box(cuboid) => {
            (cuboid.half.into_iter().fold(0.0, f64::max), 8.0 * cuboid.half.iter().product::<f64>())
        }
        Edit::Block(_) => (0.0, 1.0),
    };
    let passes = |value: f64, limit: f64| limit > 0.0 && value > limit;
    (1..=edits).contains(&limits.edits)
        || passes(radius, limits.radius)
        || passes(least_volume, limits.volume)
}

fn extent(edit: &Edit) -> [f64; 3] {
    let (length, half, falloff) = match *edit {
        Edit::Sphere(sphere) if sphere.mode == Mode::Add => ([0.0; 3], [sphere.radius; 3], 0.0),
        Edit::Sphere(sphere) => ([0.0; 3], [sphere.radius; 3], sphere.falloff),
        Edit::Box(cuboid) => ([0.0; 3], cuboid.half, cuboid.falloff),
        Edit::Capsule(capsule) => (capsule.to.minus(capsule.at), [capsule.radius; 3], capsule.falloff),
        Edit::Block(_) => return [3.0; 3],
    };
    [0, 1, 2].map(|axis| length[axis].abs() + 2.0 * (half[axis] + falloff) + 4.0)
}
