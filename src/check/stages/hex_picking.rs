//! `hex-picking`: a point's hex is exactly that of cube rounding. A walk goes from the ray's start to its end
//! through neighbours that hold it, without a gap or a return. A tile that follows the terrain is level with
//! the highest drawn surface at its centre, and a pick equals brute force over the tiles.
//!
//! On a border, any hex that touches the point is right. Terrain tiles are judged on the walked hexes only,
//! and tiles with numbers past what f64 can place are not judged.
//!
//! Catches `hex-naive-rounding`, `hex-q-then-r`, `hex-edge-walk-loops` and `hex-ignores-slope`.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::{
    check::prelude::*,
    oracle::{exact, hexes::HexModel, rays, tiles::TileModel},
};

#[derive(Default)]
pub(crate) struct HexPicking {
    fixed: BTreeMap<Hex, Column>,
    /// Whether the last walk was wrong. The pick was then not given the tiles under its ray, and is not to blame.
    strayed: bool,
    tile_budget: ScanBudget,
    top_budget: ScanBudget,
}

fn at_the_end_of_i64(hex: Hex) -> bool {
    (0..6).any(|side| hex.neighbour(side).is_none())
}

/// Each y that any chunk at one x has.
fn levels<T>(chunks: &BTreeMap<Chunk, T>, x: i64) -> impl Iterator<Item = i64> {
    let from = move |y: i64| {
        let mut above = chunks.range(Chunk([x, y, i64::MIN])..=Chunk([x, i64::MAX, i64::MAX]));
        above.next().map(|(chunk, _)| chunk.0[1])
    };
    std::iter::successors(from(i64::MIN), move |y| from(y.checked_add(1)?))
}

fn judge_point(hex_model: HexModel, point: Position, hex: Option<Hex>, slack: f64) -> Option<Finding> {
    let holders = hex_model.holders(point);
    let near = slack > 0.0 && hex.is_some_and(|hex| hex_model.holds(hex, point, DVec2::ZERO, slack));
    (!near && !holders.contains(&hex)).then(|| {
        let [expected, actual] = [holders[0], hex]
            .map(|hex| hex.map_or("a hex beyond the range of i64".to_owned(), |hex| format!("hex {hex}")));
        Finding::new(Code::HexRounding, Place::Point(point), expected, actual)
            .values([holders[0], hex].map(|hex| hex.map(Value::Hex)))
    })
}

fn judge_walk(ray: &Ray, limit: usize, crossings: &[Crossing], cx: &Context<'_>) -> Option<Finding> {
    let (hex_model, slack) = (HexModel::new(cx.setup.header()), cx.slack());
    let tolerance = |distance: f64| rays::tolerance(distance) + slack;
    let finding =
        |code: Code, expected: String, actual: String| Finding::new(code, Place::Ray(*ray), expected, actual);
    let (mut seen, mut last) = (BTreeSet::new(), None::<Crossing>);
    for &crossing @ Crossing { hex, enter, exit } in crossings {
        let left = last.map_or(0.0, |last| last.exit);
        let step = || format!("hex {hex} from {enter:.4} to {exit:.4}");
        let wrong = |code, expected, actual| {
            Some(finding(code, expected, actual).values([None, Some(Value::Hex(hex))]))
        };
        if !seen.insert(hex) {
            let actual = format!("{} again, at step {}", step(), seen.len() + 1);
            return wrong(Code::HexWalkReturn, "each hex once".to_owned(), actual);
        }
        if !((enter - left).abs() <= tolerance(left) && enter <= exit && exit <= ray.max + tolerance(ray.max))
        {
            return wrong(Code::HexWalkGap, format!("the next hex from {left:.4}"), step());
        }
        if let Some(last) = last.filter(|last| (0..6).all(|side| last.hex.neighbour(side) != Some(hex))) {
            return wrong(Code::HexWalkJump, format!("a neighbour of hex {}", last.hex), step());
        }
        let is_over =
            |at: &f64| hex_model.holds(hex, ray.from, DVec3::from(ray.dir).xz() * *at, tolerance(*at));
        if let Some(at) = [enter, exit].into_iter().find(|at| !is_over(at)) {
            return wrong(Code::HexWalkAstray, format!("the hex under the ray at {at:.4}"), step());
        }
        last = Some(crossing);
    }
    let ended =
        last.is_some_and(|last| last.exit >= ray.max - tolerance(ray.max) || at_the_end_of_i64(last.hex));
    if crossings.len() > limit || (crossings.len() < limit && !ended) {
        let actual = format!("{} hexes, to {:.4}", crossings.len(), last.map_or(0.0, |last| last.exit));
        let expected = format!("hexes up to {:.4}, or {limit} of them", ray.max);
        return Some(finding(Code::HexWalkLength, expected, actual));
    }
    None
}

impl HexPicking {
    /// Judges the top of a tile that follows the terrain, a layer of chunks at a time.
    fn judge_top(&mut self, centre: Position, top: Option<Position>, cx: &Context<'_>) -> Option<Finding> {
        let cell = Cell([centre.0[0].cell()?, 0, centre.0[2].cell()?]);
        let Region { min: Cell(min), max: Cell(max) } =
            exact::chunk_range(cx.chunk_size(), Region::from(cell).grown(1, 1));
        let mut layers: BTreeMap<i64, (Position, Vec<_>)> = BTreeMap::new();
        let drawn = &cx.state.drawn;
        let rows = (min[0]..=max[0]).flat_map(|x| levels(drawn, x).map(move |y| (x, y)));
        for (chunk, mesh) in rows
            .inspect(|_| self.top_budget.owe(1))
            .flat_map(|(x, y)| drawn.range(Chunk([x, y, min[2]])..=Chunk([x, y, max[2]])))
        {
            let origin = cx.setup.grid().origin(*chunk);
            let above = Position([centre.0[0], (origin.0[1] + cx.chunk_size() + 1).into(), centre.0[2]]);
            let close = rays::triangles(mesh, origin, above).filter(|[a, b, c]| {
                a.min(*b).min(*c).xz().max_element() <= 1.0 && a.max(*b).max(*c).xz().min_element() >= -1.0
            });
            layers.entry(chunk.0[1]).or_insert((above, Vec::new())).1.extend(close);
        }
        let finding = |expected: String| {
            let actual = top.map_or("no tile".to_owned(), |top| format!("a top at y = {}", top.0[1]));
            Finding::new(Code::HexTop, Place::Point(top.unwrap_or(centre)), expected, actual)
        };
        for (above, triangles) in layers.values().rev() {
            let down = Ray::new(*above, [0.0, -1.0, 0.0]);
            let answered = top.map(|top| above.0[1].minus(top.0[1]));
            if let Some(distance) =
                rays::overlooked(&down, answered, 0.0, |start| rays::first(start, DVec3::NEG_Y, triangles))
            {
                return Some(finding(format!("a top at y = {}", above.0[1].plus(-distance))));
            }
        }
        let on_layer = |top: Position, (above, triangles): &(Position, Vec<_>)| {
            triangles
                .iter()
                .any(|triangle| rays::near(top.minus(*above).into(), *triangle, rays::tolerance(0.0)))
        };
        let on_surface = |top: Position| layers.values().any(|layer| on_layer(top, layer));
        top.filter(|top| !on_surface(*top)).map(|_| finding("a top on a drawn triangle".to_owned()))
    }

    fn judge_pick(
        &mut self,
        ray: &Ray,
        walked: &[Crossing],
        columns: &[Column],
        hit: Option<TileHit>,
        cx: &mut Context<'_>,
    ) {
        let hex_model = HexModel::new(cx.setup.header());
        self.top_budget.add(1024);
        for hex in hit.map(|hit| hit.hex).into_iter().chain(walked.iter().map(|crossing| crossing.hex)) {
            if !self.top_budget.spend(32) {
                cx.out.sampled("long walks on which only the first tiles' tops were checked");
                break;
            }
            if !self.fixed.contains_key(&hex) {
                let top =
                    columns.binary_search_by_key(&hex, |column| column.hex).ok().map(|at| columns[at].top);
                let finding = self.judge_top(hex_model.centre(hex), top, cx);
                cx.out.judge(finding);
            }
        }

        let mut all: BTreeMap<Hex, Column> = columns.iter().map(|column| (column.hex, *column)).collect();
        self.tile_budget.add(256);
        if !self.strayed
            && walked.last().is_some_and(|last| !at_the_end_of_i64(last.hex))
            && self.tile_budget.spend(self.fixed.len())
        {
            all.extend(&self.fixed);
        } else {
            cx.out.sampled("picks that were checked only against the tiles near the walk");
        }
        let tile_model = TileModel::new(cx.setup.header(), ray.from, &Vec::from_iter(all.into_values()));
        if tile_model.is_partial() {
            cx.out.sampled("picks that were checked without the tiles that f64 cannot position");
        }
        let (dir, answered, slack) = (DVec3::from(ray.dir), hit.map(|hit| hit.distance), cx.slack());
        let is_sound = |hit: TileHit| {
            (0.0..=ray.max + rays::tolerance(ray.max) + slack).contains(&hit.distance)
                && (tile_model.lacks(hit.hex, hit.part)
                    || tile_model.is_on(hit.hex, hit.part, dir * hit.distance, hit.distance, slack))
        };
        let (code, right) = match rays::overlooked(ray, answered, slack, |start| tile_model.first(start, dir))
        {
            Some(nearer) => (Code::HexMissed, Some(nearer)),
            None if hit.is_none_or(is_sound) => return cx.out.judge(None),
            None => {
                (Code::HexPart, tile_model.first(DVec3::ZERO, dir).filter(|distance| *distance <= ray.max))
            }
        };
        let mut finding = wrong_hit(code, ray, right, answered);
        if let Some(TileHit { hex, part, .. }) = hit {
            finding.violation.actual += &format!(", on the {part:?} of hex {hex}").to_lowercase();
        }
        cx.out.judge(Some(finding));
    }
}

impl Check for HexPicking {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        let hex_model = || HexModel::new(cx.setup.header());
        match *event {
            Event::Ended { op: Op::Tile(tile), answer } if answer.refused == Some(Refused::No) => {
                let column = Column::of_tile(tile, hex_model().centre(tile.hex));
                // One that lies far outside the world can never be reached, and has no exact place.
                if [0, 2].iter().all(|axis| column.top.0[*axis].to_f64().abs() < 1e21) {
                    self.fixed.insert(tile.hex, column);
                }
            }
            Event::Located { point, hex } if point.is_finite() => {
                cx.out.judge(judge_point(hex_model(), point, hex, cx.slack()))
            }
            Event::Walked { ray, limit, crossings } => {
                let finding = judge_walk(ray, limit, crossings, cx);
                self.strayed = finding.is_some();
                cx.out.judge(finding)
            }
            Event::CastTiles { ray, walked, columns, hit } => self.judge_pick(ray, walked, columns, hit, cx),
            _ => {}
        }
        Ok(())
    }
}
