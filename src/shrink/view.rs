//! Puts a `load` or an `unload` of the failing place where a view has loaded or unloaded it.

use super::trial::Trial;
use crate::{
    log::Op,
    space::{Grid, Position, Region},
};

/// Says whether the log has lost its views.
pub(super) fn run(trial: &mut Trial<'_>) -> bool {
    let point = Grid::new(trial.draft.world.chunk).and_then(|grid| trial.violation().place.point(grid));
    let Some((point, cell)) = point.zip(point.and_then(Position::cell)) else { return false };
    if trial.exhausted() || !trial.draft.ops.iter().any(|op| matches!(op, Op::View(_))) {
        return false;
    }
    let around = Region::from(cell).grown(1, 1);
    let home = Position::from(trial.draft.world.origin);
    // Between the two radii, the engine may have done either.
    [1.0, 0.5].into_iter().any(|share| {
        trial.simplify(|draft| {
            let mut radius = 0.0;
            let mut camera = home;
            for op in &mut draft.ops {
                if let Op::View(view) = op {
                    radius = share * view.radius;
                } else if let Op::Camera(moved) = op {
                    camera = moved.at;
                } else if *op == Op::Crash {
                    (radius, camera) = (0.0, home);
                }
                if radius > 0.0 && matches!(op, Op::View(_) | Op::Camera(_)) {
                    let distance = point.minus(camera).iter().map(|axis| axis * axis).sum::<f64>().sqrt();
                    *op = if distance <= radius { Op::Load(around) } else { Op::Unload(around) };
                }
            }
            draft.ops.retain(|op| !matches!(op, Op::View(_)));
        })
    })
}
