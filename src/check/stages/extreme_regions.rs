//! `extreme-regions`: for any region or edit in i64, a stage gives the answer of wide integers or refuses. It
//! never accepts what is too large or outside the world, leaves chunks out, or names chunks somewhere else.
//!
//! It judges only the regions that the log holds; `translation` moves those far out. Refusing too much is
//! `refusal`'s.
//!
//! Catches `mark-extent-overflow` and `mark-chunk-32-bits`.

use crate::{
    check::prelude::*,
    oracle::{marking, refusal},
};

#[derive(Default)]
pub(crate) struct ExtremeRegions {}

fn judge_cover(size: i64, region: Region, chunks: &[Chunk]) -> Option<Finding> {
    let finding =
        |code: Code, expected: String| Finding::new(code, Place::Region(region), expected, list(chunks));
    match refusal::region(region) {
        Err(reason) if chunks.is_empty() => {
            Some(finding(Code::ExtremeEmpty, Refused::Because(reason).to_string()))
        }
        Err(reason) => Some(finding(Code::ExtremeAccepted, Refused::Because(reason).to_string())),
        Ok(legal) => judge_near(size, legal, chunks).or_else(|| {
            let chunk = marking::missing(size, legal?, chunks)?;
            Some(finding(Code::ExtremeMissing, format!("{chunk} among the returned chunks")))
        }),
    }
}

fn judge_near(size: i64, region: Option<Region>, chunks: &[Chunk]) -> Option<Finding> {
    let stray = marking::stray(size, region, chunks)?;
    let expected = region.map_or("no chunk, for an inverted region".to_owned(), |region| {
        format!("the chunks that cover the cells {region}")
    });
    Some(Finding::new(Code::ExtremeWrapped, Place::Chunk(stray), expected, list(chunks)))
}

impl Check for ExtremeRegions {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        let finding = match *event {
            Event::Covered { region, chunks } => {
                chunks.as_ref().ok().and_then(|chunks| judge_cover(cx.chunk_size(), region, chunks))
            }
            Event::Compared { change, marked } => {
                judge_near(cx.chunk_size(), Some(change.cells), &marked.chunks)
            }
            Event::Decided { verdict, .. } => match (cx.mirror.bounds, verdict) {
                (Err(reason @ (Refusal::TooLarge | Refusal::OutOfWorld)), Ok(())) => {
                    let (place, right) = (Place::Op(cx.out.at.op), Refused::Because(reason));
                    let finding = Finding::new(Code::ExtremeAccepted, place, right, Refused::No);
                    Some(finding.stage(Stage::Diff))
                }
                (Ok(None) | Err(Refusal::Invalid), _) => return Ok(()),
                _ => None,
            },
            _ => return Ok(()),
        };
        cx.out.conclude(finding)
    }
}
