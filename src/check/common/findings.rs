//! Findings that checks of both kinds make.

use super::words::outcome;
use crate::{
    check::{Code, Place, Value, run::Finding},
    invariant::Reach,
    log::{Op, Ray, Refused},
};

pub(crate) fn wrong_verdict(op: &Op, place: Place, right: Refused, actual: Refused) -> Finding {
    let finding = Finding::new(Code::RefusalVerdict, place, right, actual).stage(op.stage());
    let reach = if op.is_query() { Reach::Operation } else { Reach::Near };
    Finding {
        reach,
        ..finding.message(format!(
            "the `{}` was wrongly accepted or refused, or refused for the wrong reason",
            op.name()
        ))
    }
}

/// Each distance is `None` for a miss.
pub(crate) fn wrong_hit(code: Code, ray: &Ray, right: Option<f64>, actual: Option<f64>) -> Finding {
    Finding::new(code, Place::Ray(*ray), outcome(right), outcome(actual))
        .values([right, actual].map(|hit| Some(Value::Hit(hit))))
}
