//! `no-livelock`, of a whole engine: frames with a budget of no chunks reach what a `settle` shows, within three for each
//! chunk that was loaded or asked for.

use super::again::{self, Comparison};
use crate::{
    check::{common::variations::changes_the_world, prelude::*},
    oracle::shown::{Difference, difference},
};

const HOW: &str = "with frames in place of each `settle`";
const FRAMES_A_CHUNK: u64 = 3;
/// An engine that loads more than was asked for gets so many times the frames.
const UNSEEN_WORK: u64 = 32;
const MAX_FRAMES: u64 = 1 << 17;
/// No limit, in a number that any language holds.
const ANY_UPLOAD: u64 = 1 << 40;

#[derive(Default)]
pub(crate) struct NoLivelock;

/// What differs between the world after so many frames and after one more `settle`.
fn behind(frames: u64, end: &Look, cx: &mut RerunContext<'_>) -> Called<Option<Option<Difference>>> {
    let (line, steps) = (cx.out.at.line, &cx.mirror.steps);
    let steps =
        steps.iter().filter(|step| !step.refused && changes_the_world(&step.op) && step.op != Op::Settle);
    let frames = (0..frames).map(|_| (line, Frame::default().chunks(0).upload(ANY_UPLOAD).into()));
    let log = steps.map(|step| (step.at.line, step.op.clone())).chain(frames);
    let Some((mut run, early)) = again::start(cx.setup, HOW, log, &end.regions(), cx)? else {
        return Ok(None);
    };
    let settled = again::go_on(&mut run, [(line, Op::Settle)], &end.regions(), cx)?;
    Ok(settled.map(|settled| difference([&settled, &early], cx.setup, cx.engine.declaration())))
}

impl Check for NoLivelock {
    fn conclude(&mut self, cx: &mut RerunContext<'_>) -> Called<()> {
        let Some(end) = cx.mirror.end.clone().filter(|end| !end.patches.is_empty()) else { return Ok(()) };
        let chunks: u128 = end.patches.iter().map(|patch| cx.setup.grid().count(patch.cells)).sum();
        let delays = cx
            .mirror
            .steps
            .iter()
            .filter_map(|step| if let Op::Frame(frame) = step.op { Some(frame.delay) } else { None });
        let mut frames = FRAMES_A_CHUNK * cast::index(chunks) as u64 + delays.max().unwrap_or(0);
        if end.is_partial || frames > MAX_FRAMES {
            return cx.out.skip("logs that would take too many frames");
        }
        let mut found = behind(frames, &end, cx)?;
        let has_more = |patch: &Patch| {
            patch
                .places(patch.read)
                .any(|(cell, at)| patch.loaded[at] && !cx.mirror.whole.has_asked_for(cell.into()))
        };
        if matches!(found, Some(Some(_))) && (cx.mirror.whole.has_viewed || end.patches.iter().any(has_more))
        {
            frames = (frames * UNSEEN_WORK).min(MAX_FRAMES);
            found = behind(frames, &end, cx)?;
        }
        let ways = ["after a `settle`".to_owned(), format!("after {frames} frames with a budget of 0")];
        if let Some(found) = found {
            Comparison { how: HOW, ways, codes: [Code::LivelockFrames; 4] }.conclude_with_loading(found, cx);
        }
        Ok(())
    }
}
