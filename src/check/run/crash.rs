//! A failed call of an engine, as a violation of `no-crash`.

use super::{finding::Finding, findings::Findings};
use crate::{
    check::{Code, Invariant, Place},
    stage::{Cause, Failure, Loss},
};

/// Why an engine that has not crashed cannot run a log.
pub(crate) struct Unable(pub String);

pub(crate) fn report(Failure { stage, call, cause }: Failure, out: &mut Findings) -> Result<(), Unable> {
    let run = out.variation.as_ref().map(|how| format!(" {how}")).unwrap_or_default();
    let finding = match cause {
        Cause::Panic { message, location } => {
            let location = location.map(|path| path.replace('\\', "/"));
            let place = location.clone().map_or(Place::Op(out.at.op), Place::Source);
            Finding::new(Code::CrashPanic, place, "an answer", "a panic")
                .message(format!("the stage panicked{run}: {message}"))
                .evidence(|evidence| (evidence.source, evidence.panic) = (location, Some(message)))
        }
        Cause::Lost { loss, message, output } => {
            let (code, actual, status) = match loss {
                Loss::Death(status) => (Code::CrashExit, "a process exit", status),
                Loss::Hang => (Code::CrashHang, "a hang", None),
                Loss::Memory => (Code::CrashMemory, "runaway memory", None),
                Loss::Garbled => (Code::CrashGarbled, "a malformed response", None),
            };
            let mut finding = Finding::new(code, Place::Op(out.at.op), "an answer", actual);
            finding.violation.stderr = output;
            finding
                .message(format!("the engine failed{run}: {message}"))
                .evidence(|evidence| evidence.status = status)
        }
        Cause::Unsupported => {
            let help =
                "implement it, or remove the stages and `ops` that need it from the engine's declaration";
            return Err(Unable(format!("the engine does not support `{call}`: {help}")));
        }
        Cause::Unable(reason) => return Err(Unable(reason)),
    };
    out.invariant = Invariant::NoCrash;
    out.judge(Some(finding.stage(stage).evidence(|evidence| evidence.call = Some(call))));
    Ok(())
}
