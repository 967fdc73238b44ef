//! The things that a step shows, in the viewer's terms.

use serde::Serialize;

use crate::{
    admit,
    check::{Evidence, Invariant, Place, Value, Violation},
    log::{self, Answer, Brush, Camera, Form, Op, Operand, Part, Ray, clipped, printable},
    pipeline::{geometry::normalized, pick::Projection},
    report::{
        object,
        page::{plan::Plan, without_folders},
    },
    space::{Aabb, Cell, Position, Region, cast},
    stage::{Column, Samples},
};

/// The most samples on each side of a slice's middle.
const SLICE_REACH: i64 = 12;

/// The box of a region's cells.
fn cells(region: Region) -> Aabb {
    Aabb::new(region.min, Position::from(region.max).plus([1; 3]))
}

/// A place, a tool or a violation's value. A sphere is a capsule whose ends are the same.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Shape {
    Point {
        at: String,
    },
    Chunk {
        chunk: String,
    },
    Box {
        bounds: String,
    },
    /// One side of the cube in `bounds`.
    Face {
        bounds: String,
        side: String,
    },
    Capsule {
        at: String,
        to: String,
        radius: f64,
    },
    Ray {
        from: String,
        dir: [f64; 3],
        max: f64,
    },
    Hit {
        distance: Option<f64>,
    },
    Hex {
        hex: String,
    },
    Cell {
        cell: String,
        bounds: String,
    },
}

impl From<Value> for Shape {
    fn from(value: Value) -> Self {
        match value {
            Value::Hit(distance) => Self::Hit { distance },
            Value::Hex(hex) => Self::Hex { hex: hex.to_string() },
            Value::Cell(cell) => {
                Self::Cell { cell: cell.to_string(), bounds: cells(cell.into()).to_string() }
            }
            Value::Box(bounds) => Self::Box { bounds: bounds.to_string() },
            Value::Chunk(chunk) => Self::Chunk { chunk: chunk.to_string() },
        }
    }
}

impl Shape {
    pub(super) fn ray(ray: &Ray) -> Option<Self> {
        let ray = normalized(ray).filter(|ray| ray.max > 0.0)?;
        Some(Shape::Ray { from: ray.from.to_string(), dir: ray.dir, max: ray.max.min(1e30) })
    }

    /// What an edit with these bounds has changed.
    pub(super) fn undone(bounds: Region) -> Self {
        Shape::Box { bounds: Aabb::new(bounds.min, bounds.max).to_string() }
    }

    fn at(place: &Place) -> Option<Self> {
        match place {
            Place::Chunk(chunk) => Some(Shape::Chunk { chunk: chunk.to_string() }),
            Place::Cell(cell) => Some(Shape::Point { at: cell.to_string() }),
            Place::Point(point) => Some(Shape::Point { at: point.to_string() }),
            Place::Region(region) => Some(Shape::Box { bounds: cells(*region).to_string() }),
            Place::Node(bounds) => Some(Shape::Box { bounds: bounds.to_string() }),
            Place::Ray(ray) => Shape::ray(ray),
            Place::Source(_) | Place::Op(_) => None,
        }
    }

    /// What an operation works on, if that has a place.
    pub(super) fn of(op: &Op, is_cubes: bool) -> Option<Self> {
        let boxed = |bounds: Aabb| Shape::Box { bounds: bounds.to_string() };
        // A sample stands for the cube above it, or in a smooth world for what lies around it.
        let samples = || {
            let set = admit::bounds(op)?.grown(-1, -1);
            Some(boxed(if is_cubes { cells(set) } else { Aabb::new(set.min, set.max).grown(0.5) }))
        };
        match op.operand() {
            _ if let Op::Tool(tool) = op => Some(boxed(cells(tool.bounds()?.grown(-1, -1)))),
            Operand::Radii(_) => None,
            Operand::Edit(edit) => match edit.form() {
                Form::Brush(brush @ Brush { at, shape, .. }) => match shape {
                    log::Shape::Box { half } => {
                        Some(boxed(Aabb::new(at.plus(half.map(|half| -half)), at.plus(half))))
                    }
                    log::Shape::Sphere { radius } | log::Shape::Capsule { radius, .. } => {
                        let [at, to] = brush.ends().map(|end| end.to_string());
                        radius.is_finite().then_some(Shape::Capsule { at, to, radius })
                    }
                },
                Form::Blocks { .. } | Form::Write(_) => samples(),
            },
            Operand::Base(_) => samples(),
            Operand::Point(point) => Some(Shape::Point { at: point.to_string() }),
            Operand::Region(region) => Some(boxed(cells(region))),
            Operand::Leaf(leaf) => leaf.bounds().map(boxed),
            Operand::Box(bounds) => Some(boxed(*bounds)),
            Operand::Sample(cell) => Some(Shape::Point { at: cell.to_string() }),
            Operand::Camera(camera) => Some(Shape::Point { at: camera.at.to_string() }),
            Operand::Limits(_) | Operand::Ray(_) | Operand::View(_) | Operand::Tile(_) | Operand::None => {
                None
            }
        }
    }
}

/// In a world of cubes, a cell is a whole cube, or for `faces` one side of it.
fn shape(place: &Place, side: Option<&String>, is_cubes: bool) -> Option<Shape> {
    let (Place::Cell(cell), true) = (place, is_cubes) else { return Shape::at(place) };
    let bounds = cells((*cell).into()).to_string();
    Some(match side {
        Some(side) => Shape::Face { bounds, side: side.clone() },
        None => Shape::Box { bounds },
    })
}

pub(super) fn violation(found: &Violation, plan: &Plan, is_cubes: bool) -> impl Serialize {
    let Evidence { expected, actual, chunk, sample, camera, moved_by, .. } = found.evidence;
    let related = [
        // A whole chunk around it would make one face hard to see.
        ("chunk", chunk.filter(|_| found.invariant != Invariant::Faces).map(Place::Chunk)),
        (if is_cubes { "cube" } else { "sample" }, sample.map(Place::Cell)),
        ("camera", camera.map(Place::Point)),
    ];
    let related =
        related.into_iter().filter_map(|(noun, place)| Some((noun, shape(&place?, None, is_cubes)?)));
    let echoes = found.echoes.iter().map(|echo| {
        format!("Then {} ×{} from line {}: {}", echo.invariant, echo.count, echo.line, echo.message)
    });
    let more = echoes.chain(found.stderr.iter().cloned());
    let shown = |text: &str| printable(&without_folders(text));
    object! {
        invariant: found.invariant.name(),
        code: found.code.to_string(),
        stage: found.stage.to_string(),
        line: found.line,
        ordinal: plan.ordinal_of(found.line),
        op: found.evidence.op,
        frame: found.frame,
        message: shown(&found.message),
        place: shown(&found.place.to_string()),
        shape: shape(&found.place, found.evidence.side.as_ref().filter(|_| found.invariant == Invariant::Faces), is_cubes),
        values: [expected, actual].map(|value| value.map(Shape::from)),
        related: Vec::from_iter(related),
        moved_by: moved_by.map(|by| format!("{by:?}")),
        expected: shown(&found.expected),
        actual: shown(&found.actual),
        more: Vec::from_iter(more.map(|text| shown(&text))),
        holds_when: found.invariant.summary(),
    }
}

/// An answer, or a claim about one.
#[derive(Serialize)]
pub(super) struct ShownAnswer {
    /// "answer", "reference", "expect" or "saw".
    by: &'static str,
    text: String,
    distance: Option<f64>,
    normal: Option<[f64; 3]>,
    hex: Option<String>,
    part: Option<Part>,
}

impl ShownAnswer {
    pub(super) fn new(by: &'static str, answer: &Answer) -> Option<Self> {
        let json = serde_json::to_string(answer).ok()?.replace(r#""refused":"no""#, "").replace("{,", "{");
        let Answer { normal, part, .. } = *answer;
        let distance = answer.distance.filter(|_| answer.hit != Some(false));
        let hex = answer.hex.map(|hex| hex.to_string());
        let text = printable(&clipped(&json, 600));
        (json != "{}").then_some(Self { by, text, distance, normal, hex, part })
    }
}

#[derive(Serialize)]
pub(super) struct Frustum {
    eye: String,
    corners: [[f64; 3]; 8],
}

impl Frustum {
    pub(super) fn new(camera: &Camera) -> Option<Self> {
        let frustum = Projection::new(camera).ok()?.frustum();
        Some(Self { eye: frustum.eye.to_string(), corners: frustum.corners })
    }
}

#[derive(Serialize)]
pub(super) struct Tile {
    hex: String,
    top: String,
    slope: [f64; 2],
    plant: Option<[f64; 2]>,
}

impl Tile {
    pub(super) fn new(column: &Column) -> Self {
        let plant = column.plant.map(|plant| [plant.radius, plant.height]);
        Self { hex: column.hex.to_string(), top: column.top.to_string(), slope: column.slope, plant }
    }
}

/// Samples in one plane of z: x fastest, then y.
#[derive(Serialize)]
pub(super) struct Slice {
    min: String,
    middle: String,
    width: usize,
    before: Option<Vec<f32>>,
    after: Vec<f32>,
    /// Of `after`, in a world that has any.
    materials: Vec<u16>,
}

impl Slice {
    /// The samples around a cell.
    pub(super) fn around(Cell([x, y, z]): Cell, reach: i64) -> Region {
        let reach = reach.clamp(4, SLICE_REACH);
        Region::new([x - reach, y - reach, z], [x + reach, y + reach, z])
    }

    /// The samples through the middle of an edit's bounds.
    pub(super) fn through(bounds: Region) -> Region {
        let half = bounds.extent().map(|side| cast::saturate(side.cast_signed()) / 2);
        Self::around(bounds.min.plus(half), half[0].max(half[1]) + 1)
    }

    pub(super) fn new(before: Option<Samples>, after: &Samples) -> Self {
        let (region, [width, ..]) = (after.region(), after.extent());
        let middle = Position::from(region.min).plus([width / 2, width / 2, 0].map(|half| half as i64));
        let before = before.filter(|before| before.region() == region).map(|before| before.values().to_vec());
        let (after, materials) = (after.values().to_vec(), after.materials().to_vec());
        Self { min: region.min.to_string(), middle: middle.to_string(), width, before, after, materials }
    }
}
