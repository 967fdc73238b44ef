//! Which chunks an operation loads, unloads and queues.

use std::collections::BTreeSet;

use super::{Wrong, differs};
use crate::{check::prelude::*, oracle::exact};

/// In cells: so near the edge of a view, rounding decides.
const ROUNDING: f64 = 1e-6;

#[derive(Default)]
pub(super) struct Loading {
    view: Option<View>,
    /// By the operation that is running.
    loaded: BTreeSet<Chunk>,
    unloaded: BTreeSet<Chunk>,
    pushed: BTreeSet<Chunk>,
    marked: BTreeSet<Chunk>,
}

impl Loading {
    fn judge_view(&self, View { radius, keep }: View, camera: Position, cx: &Context<'_>) -> Option<Wrong> {
        let size = cx.chunk_size();
        let gaps = |chunk: Chunk| {
            let low = Position::from(Cell(chunk.0.map(|axis| axis.saturating_mul(size)))).minus(camera);
            low.map(|low| if low > 0.0 { low } else { (-low - size as f64).max(0.0) })
        };
        let distance = |chunk: Chunk| glam::DVec3::from(gaps(chunk)).length();
        let furthest = |chunk: Chunk| glam::DVec3::from(gaps(chunk)).max_element();
        let reach = cast::truncate(radius.ceil()) + 1;
        let around = Region::from(camera.cell()?).grown(reach, reach);
        let mut near = exact::chunks(size, around).filter(|_| around.min.in_world() && around.max.in_world());
        let wrong = (near
            .find(|chunk| distance(*chunk) < radius - ROUNDING && !cx.state.loaded.contains(chunk)))
        .or_else(|| self.loaded.iter().copied().find(|chunk| distance(*chunk) > radius + ROUNDING))
        .or_else(|| self.unloaded.iter().copied().find(|chunk| furthest(*chunk) < keep - ROUNDING))
        .or_else(|| cx.state.loaded.iter().copied().find(|chunk| furthest(*chunk) > keep + ROUNDING));
        differs("chunk that the view has or lacks", None, wrong)
    }

    fn judge_end(&mut self, op: &Op, answer: &Answer, cx: &Context<'_>) -> Option<Wrong> {
        if answer.refusal().is_some() {
            return None;
        } else if let Op::View(view) = op {
            self.view = Some(*view).filter(|view| view.radius > 0.0);
        }
        if let Some(dirty) = &answer.dirty
            && let Some(wrong) =
                differs("`dirty`", &Dirty::Chunks(Vec::from_iter(self.pushed.iter().copied())), dirty)
        {
            return Some(wrong);
        }
        // The chunks of a region are the marker's to say.
        let bounds = cx.mirror.legal_bounds().unwrap_or(Region::EMPTY);
        let named =
            || BTreeSet::from_iter(exact::chunks(cx.chunk_size(), bounds).take_while(|_| !bounds.is_empty()));
        let loaded = |chunks: &BTreeSet<Chunk>| chunks & &cx.state.loaded;
        let loads = matches!(op, Op::Load(_)) || (op.is_edit() && cx.setup.header().autoload);
        match (op, self.view) {
            (Op::Camera(camera), Some(view)) => return self.judge_view(view, camera.at, cx),
            (Op::View(_), Some(view)) => return self.judge_view(view, cx.mirror.camera.at, cx),
            _ if cx.engine.owns(Role::Marker) => return None,
            (Op::Mark(_), _) => return differs("set of marked chunks", &loaded(&named()), &self.pushed),
            (Op::Load(_), None) => {
                return differs(
                    "set of loaded chunks",
                    (&named(), &named()),
                    (&loaded(&named()), &self.pushed),
                );
            }
            (Op::Unload(_), None) => {
                let named = named();
                return differs(
                    "set of unloaded chunks",
                    (0, 0),
                    (loaded(&named).len(), (&self.unloaded - &named).len()),
                );
            }
            _ => {}
        }
        let wanted = if loads && self.view.is_none() { named() } else { BTreeSet::new() };
        let stray = (&wanted - &cx.state.loaded).len() + (&self.loaded - &wanted).len() + self.unloaded.len();
        differs("number of chunks that are loaded or unloaded by mistake", 0, stray).or_else(|| {
            differs("set of queued chunks", &(&loaded(&self.marked) | &self.loaded), &self.pushed)
        })
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(super) fn judge(&mut self, event: &Event<'_>, cx: &Context<'_>) -> Option<Wrong> {
        match *event {
            Event::Began(_) => *self = Self { view: self.view, ..Self::default() },
            Event::Restarted => self.view = None,
            Event::Loaded(chunks) => self.loaded.extend(chunks),
            Event::Unloaded(chunks) => self.unloaded.extend(chunks),
            Event::Pushed(chunks) => self.pushed.extend(chunks),
            Event::Compared { marked, .. } => self.marked.extend(&marked.chunks),
            Event::Ended { op, answer } => return self.judge_end(op, answer, cx),
            _ => {}
        }
        None
    }
}
