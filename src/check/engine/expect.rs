//! `expect`: each field that an `expect` line names equals the answer above it, numbers within `within`. On the
//! reference, so does each that a `saw` names; on another engine a `saw` is only reported.
//!
//! Whichever side is not the reference's may be a superset of `dirty`, `chunks` or `keys`, or any of several tied
//! hits. A `saw` of what is drawn is not judged while work is pending, since real workers keep their own time. An
//! `expect` of a field that a whole engine does not answer has not held, and leaves the replay incomplete.
//!
//! Catches any fault that changes an answer, such as `diff-noise-ignores-origin`, whose noise `field` does
//! not know.

use std::borrow::Cow;

use super::claims::{Allowed, Larger, Subject, mismatch};
use crate::check::{Seen, prelude::*};

#[derive(Default)]
pub(crate) struct Expect {
    subject: Option<Subject>,
    tiles: Option<(Ray, Vec<Column>)>,
    /// Whether a whole engine gave the subject's answer before it had settled.
    early: bool,
}

impl Expect {
    fn claimed(&self, claim: &Answer, saw: bool, cx: &mut Context<'_>) -> Called<()> {
        let Some(subject) = &self.subject else { return Ok(()) };
        let whole = cx.engine.whole.is_some();
        let known = if whole { answerable(claim, &subject.answer) } else { Some(Cow::Borrowed(claim)) };
        let (line, early) = (cx.out.at.line, subject.drawn && whole && self.early);
        let lacking = claim.fields().find(|field| {
            *field != "within" && known.as_ref().is_none_or(|known| known.fields().all(|own| own != *field))
        });
        let claim = match known {
            _ if early => Err(UNSETTLED),
            _ if subject.drawn && saw && cx.mirror.pending(cx.stages)? => {
                Err("a `saw` of what is drawn is not judged while work is pending")
            }
            known => known.ok_or(UNANSWERED),
        };
        if saw && !cx.engine.own.is_empty() {
            let allowed = Allowed { recorded: true, ..Allowed::default() };
            let differs = claim.ok().map(|claim| mismatch(&claim, subject, allowed, cx));
            let repeated = differs.as_ref().map(Option::is_none);
            let now = differs.flatten().map(|(.., now)| now);
            cx.out.seen.push(Seen { line, repeated, now });
            return Ok(());
        }
        match (claim.map(|claim| judge(&claim, saw, subject, cx)), lacking) {
            (Ok(Some(finding)), _) => cx.out.judge(Some(finding)),
            (Err(why), _) if saw => cx.out.sampled(why),
            (Err(why), None) if early => {
                cx.out.unsettled.get_or_insert((line, 0)).1 += 1;
                cx.out.sampled(why);
            }
            (_, Some(field)) => {
                cx.out.unanswered.get_or_insert((line, field, 0)).2 += 1;
                cx.out.sampled(UNANSWERED);
            }
            (_, None) => cx.out.judge(None),
        }
        Ok(())
    }
}

/// The part of a claim that a whole engine's answer decides. A miss or a refusal decides all of it: it has no
/// distance, and marks no chunk.
fn answerable<'a>(claim: &'a Answer, answer: &Answer) -> Option<Cow<'a, Answer>> {
    if answer.hit == Some(false) || answer.refusal().is_some() {
        Some(Cow::Borrowed(claim))
    } else {
        claim.known_to(answer).map(Cow::Owned)
    }
}

fn judge(claim: &Answer, saw: bool, subject: &Subject, cx: &Context<'_>) -> Option<Finding> {
    let larger = |role: Role| match (saw, cx.engine.owns(role)) {
        (true, _) => Larger::Claim,
        (_, true) => Larger::Answer,
        _ => Larger::Neither,
    };
    let allowed = Allowed {
        dirty: larger(Role::Marker),
        found: larger(Role::Tree),
        ties: saw || cx.engine.owns(Role::Picker),
        recorded: saw,
        slack: if subject.drawn { cx.slack() } else { cx.declared().tolerance.density },
    };
    let (field, claimed, answered) = mismatch(claim, subject, allowed, cx)?;
    let Subject { name, line, place, answer, .. } = subject;
    let value = |answer: &Answer| match field {
        "distance" => Some(Value::Hit(answer.distance)),
        "hit" => answer.distance.map(Some).or((answer.hit == Some(false)).then_some(None)).map(Value::Hit),
        "hex" => answer.hex.map(Value::Hex),
        _ => None,
    };
    let finding = if saw {
        let message = format!("the recording engine left the right `{field}` at the `{name}` of line {line}");
        let finding = Finding::new(Code::ExpectSaw, place.clone(), answered, claimed);
        finding.message(message).values([answer, claim].map(value))
    } else {
        let message = format!("the `{name}` of line {line} answered another `{field}`");
        let finding = Finding::new(Code::ExpectAnswer, place.clone(), claimed, answered);
        finding.message(message).values([claim, answer].map(value))
    };
    let symptom = match field {
        "refused" => Symptom::Verdict,
        "keys" => Symptom::Objects,
        _ => Symptom::Result,
    };
    let stage = if field == "dirty" { Stage::Mark } else { subject.stage };
    let finding = finding.stage(stage).symptom(symptom);
    Some(finding.evidence(|evidence| (evidence.op, evidence.field) = (Some(*name), Some(field))))
}

impl Check for Expect {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        match *event {
            Event::CastTiles { ray, columns, .. } => self.tiles = Some((*ray, columns.to_vec())),
            Event::Ended { op: Op::Note(_), .. } => {}
            Event::Ended { op: op @ (Op::Expect(claim) | Op::Saw(claim)), .. } => {
                self.claimed(claim, matches!(op, Op::Saw(_)), cx)?
            }
            Event::Answered { answer, right, settled, .. } => {
                if let Some(subject) = &mut self.subject {
                    subject.answer = answer.clone();
                    if answer.refusal().is_some() {
                        // A refusal for any reason is taken to be for the right one.
                        let reason = right.refusal().filter(|_| answer.refused == Some(Refused::Any));
                        subject.answer.refused = reason.or(answer.refused);
                        subject.answer.dirty.get_or_insert(Dirty::Chunks(Vec::new()));
                    }
                }
                self.early = !settled;
            }
            Event::Ended { op, answer } => {
                let drawn = op.class() == Class::SceneQuery && answer.refused == Some(Refused::No);
                let (name, line, tiles) = (op.name(), cx.out.at.line, self.tiles.take());
                let (stage, place, answer) = (op.stage(), place(op), answer.clone());
                self.subject = Some(Subject { name, line, stage, place, answer, drawn, tiles });
            }
            _ => {}
        }
        Ok(())
    }
}
