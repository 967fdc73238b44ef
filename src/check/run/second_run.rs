//! Running a variation of the log, and saying why it came out differently.

use super::{
    context::{CheckedRun, RerunContext},
    effects::{Effect, Symptom},
    finding::Finding,
    position::LogPosition,
    trace::{Entry, Moment, Trace},
};
use crate::{
    check::{Code, Place, Value},
    log::Op,
    stage::{Called, Role, Setup, Stage},
};

/// Whether right stages may give another result there. A superset may depend on where in the world it is, and which
/// of tied triangles the reference picker names depends on their order in the mesh.
fn is_free(stage: Stage, is_moved: bool, cx: &RerunContext<'_>) -> bool {
    let owns = |role: Role| cx.engine.owns(role);
    match stage {
        Stage::Mark => is_moved && owns(Role::Marker),
        Stage::Bvh => is_moved && owns(Role::Tree),
        Stage::Pick => owns(Role::Mesher) && !owns(Role::Picker),
        Stage::Diff | Stage::Drain | Stage::Mesh | Stage::Pool | Stage::Engine => false,
    }
}

/// Says what each run gave at one moment. Chunks are named as they lie in the log.
fn difference(code: Code, op: &'static str, pair: [Option<&Entry>; 2], setup: &Setup) -> Finding {
    let chunks = pair.map(|entry| Some(setup.grid().chunk_of(entry?.location.cell(setup.header().origin)?)));
    let words = pair.map(|entry| entry?.words.as_deref());
    let [expected, actual] =
        [0, 1].map(|run| match (pair[run], chunks[run], words[run].unwrap_or("a result")) {
            (None, ..) => "none".to_owned(),
            (_, Some(chunk), said) if chunks[0] != chunks[1] => format!("chunk {chunk}: {said}"),
            (.., said) if words[0] != words[1] => said.to_owned(),
            (Some(entry), _, said) => format!("{said} with the hash {:016x}", entry.hash),
        });
    let finding =
        Finding::new(code, chunks[0].or(chunks[1]).map_or(Place::Op(op), Place::Chunk), expected, actual);
    finding.values(chunks.map(|chunk| chunk.filter(|_| chunks[0] != chunks[1]).map(Value::Chunk)))
}

/// Runs `log` in the world `setup`, and judges its results against those of the replay, and then its digests, under
/// a code for each. `how` says how that run differs from the log.
pub(crate) fn compare<I: Iterator<Item = (u64, Op)>>(
    cx: &mut RerunContext<'_>,
    setup: &Setup,
    log: &dyn Fn() -> I,
    [of_result, of_digests]: [Code; 2],
    how: &str,
) -> Called<()> {
    let mut second = Trace::new(setup, cx.mirror.trace.as_ref());
    let both = cx.run_again(setup, &mut log(), how, |at, event| second.record(at, event))?;
    let Some((logged, digests)) = both else { return Ok(()) };
    let ending = |stage: Stage, waived: Vec<Effect>| {
        let finding = Finding::new(of_digests, Place::Op("settle"), logged, digests);
        let finding =
            finding.message(format!("the final digests differ {how}")).symptom(Symptom::SettledWorld(waived));
        (digests != logged)
            .then(|| finding.stage(if digests.field == logged.field { stage } else { Stage::Diff }))
    };
    let pair = [second.expected.first(), second.entries.first()];
    let Some(&Entry { moment: moment @ Moment { line, frame, kind }, op, .. }) =
        pair.into_iter().flatten().min_by_key(|entry| entry.moment)
    else {
        return cx.out.conclude(ending(Stage::Diff, Vec::new()));
    };
    let ((stage, what), moved_by) = (kind.describe(), setup.header().origin.minus(cx.setup.header().origin));
    let is_free = is_free(stage, moved_by != [0; 3], cx);
    let CheckedRun { cause, waived } =
        (cx.check_run)(cx, setup, &mut log(), if is_free { u64::MAX } else { line })?;
    let message = format!("results differ {how}, first in the {what}");
    let finding = match cause {
        None if is_free => {
            cx.out.sampled(
                "runs that diverge where a stage has a free choice are checked separately, and compared \
                 only at the end",
            );
            return cx.out.conclude(ending(stage, waived));
        }
        Some(cause) if (cause.stage, cause.line) == (stage, line) => {
            Finding::new(of_result, cause.place, cause.expected, cause.actual)
                .message(format!("{message}: in that run, {}", cause.message))
                .evidence(|evidence| *evidence = cause.evidence)
                .evidence(|evidence| evidence.moved_by = (moved_by != [0; 3]).then_some(moved_by))
                .symptom(Symptom::ViolatedRun)
        }
        _ => {
            let pair = pair.map(|entry| entry.filter(|entry| entry.moment == moment));
            difference(of_result, op, pair, cx.setup)
                .message(message)
                .symptom(Symptom::FirstDifference(waived))
        }
    };
    let end = std::mem::replace(&mut cx.out.at, LogPosition { line, op, frame });
    cx.out.judge(Some(finding.stage(stage).evidence(|evidence| evidence.op = Some(op))));
    cx.out.at = end;
    Ok(())
}
