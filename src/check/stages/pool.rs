//! `pool`: every mesh gets room that overlaps no other's, the pool holds exactly the bytes and groups of its
//! live meshes, a frame keeps to its upload budget, and a mesh reads back whole when it arrives and for as
//! long as it lives.
//!
//! It does not say which room a mesh should get. Meshes that arrived earlier are read back again only as
//! often as keeps the total linear, and at the end.
//!
//! Catches `pool-leaks-old-mesh`, `pool-draws-early`, `pool-leaks-group`, `pool-free-overlaps` and
//! `pool-drops-materials`.

use std::collections::BTreeMap;

use crate::check::prelude::*;

struct Live {
    job: Job,
    spans: Vec<Span>,
    arrived: bool,
    /// What the pool had uploaded in all when it was loaded.
    uploaded_before: u64,
}

#[derive(Default)]
pub(crate) struct Pool {
    live: BTreeMap<Handle, Live>,
    /// Whose each span is, and how many each group holds.
    spans: BTreeMap<Span, Chunk>,
    groups: BTreeMap<u64, usize>,
    span_bytes: u64,
    mesh_bytes: u64,
    /// All that it has uploaded, and the part of that which no mesh that has arrived accounts for.
    uploaded: u64,
    spare: u64,
    /// Whether the pool does not tell where meshes lie.
    opaque: bool,
    /// The chunk whose mesh was last loaded or freed, until the pool's usage has been judged.
    changed: Option<Chunk>,
    usage_budget: ScanBudget,
    read_budget: ScanBudget,
}

fn describe(span: &Span) -> String {
    let Span { group, buffer, offset, len } = *span;
    format!("bytes {offset} to {} of buffer {buffer} in group {group}", offset.saturating_add(len))
}

fn judge_contents(code: Code, handle: Handle, job: &Job, cx: &mut Context<'_>) -> Called<()> {
    let Some(read) = supported(cx.stages.pool.read(handle))? else {
        return cx.out.skip("the pool cannot read meshes back");
    };
    // Bytes are the quickest to compare. The digest stands in for `==` where a mesh holds NaN.
    let same_bytes = |read: &[[f32; 3]], own: &[[f32; 3]]| {
        bytemuck::cast_slice::<_, u8>(read) == bytemuck::cast_slice::<_, u8>(own)
    };
    let mesh = &*job.mesh;
    let is_same = read.indices == mesh.indices
        && same_bytes(&read.positions, &mesh.positions)
        && same_bytes(&read.normals, &mesh.normals)
        && (&read.material, &read.attributes) == (&mesh.material, &mesh.attributes);
    if is_same || (read.indices == mesh.indices && same_mesh(&read, mesh)) {
        return cx.out.conclude(None);
    }
    let place = Place::Chunk(job.chunk);
    // Lists that have not arrived yet, or were overwritten, are there with other values.
    let lists = |mesh: &Mesh| {
        let material = (!mesh.material.is_empty()).then_some((MATERIAL, mesh.material.len()));
        let all =
            material.into_iter().chain(mesh.attributes.iter().map(|(name, list)| (&**name, list.len())));
        all.map(|(name, count)| format!("{count} values of `{name}`"))
            .reduce(|a, b| a + ", " + &b)
            .unwrap_or("no materials or attributes".to_owned())
    };
    if read.indices == mesh.indices && lists(&read) != lists(mesh) {
        return cx.out.conclude(Some(Finding::new(Code::PoolAttributes, place, lists(mesh), lists(&read))));
    }
    let Difference { what, expected, actual } = meshes::difference(mesh, &read);
    cx.out
        .conclude(Some(Finding::new(code, place, expected, actual).detail(format!(": it differs in {what}"))))
}

impl Pool {
    fn load(&mut self, job: &Job, handle: Handle, cx: &mut Context<'_>) -> Called<()> {
        let place = Place::Chunk(job.chunk);
        if let Some(other) = self.live.get(&handle).map(|other| other.job.chunk) {
            let finding =
                Finding::new(Code::PoolHandle, place, "a new handle", format!("the handle of chunk {other}"));
            return cx.out.conclude(Some(finding.reaching(cx.setup.grid().cells(other))));
        }
        let spans = supported(cx.stages.pool.spans(handle))?;
        self.opaque |= spans.is_none();
        let spans: Vec<Span> = spans.into_iter().flatten().filter(|span| span.len > 0).collect();
        if spans.is_empty() {
            cx.out.sampled("the pool does not report where meshes are stored");
        }
        let mut finding = None;
        for span in &spans {
            let neighbours =
                self.spans.range(..span).next_back().into_iter().chain(self.spans.range(span..).next());
            let overlaps = |(other, _): &(&Span, &Chunk)| {
                (other.group, other.buffer) == (span.group, span.buffer)
                    && other.offset < span.offset.saturating_add(span.len)
                    && span.offset < other.offset.saturating_add(other.len)
            };
            if let Some((other, owner)) = neighbours.into_iter().find(overlaps) {
                let expected = format!("an allocation outside {}", describe(other));
                let found = Finding::new(Code::PoolOverlap, place.clone(), expected, describe(span))
                    .message(format!("a mesh's allocation overlaps the mesh of chunk {owner}"));
                finding.get_or_insert(found.evidence(|evidence| evidence.chunk = Some(*owner)));
            }
            self.spans.insert(*span, job.chunk);
            *self.groups.entry(span.group).or_default() += 1;
            self.span_bytes = self.span_bytes.wrapping_add(span.len);
        }
        self.mesh_bytes += job.mesh.bytes();
        self.read_budget.add(cast::index(job.mesh.bytes() / 16));
        self.usage_budget.add(64);
        self.live
            .insert(handle, Live { job: job.clone(), spans, arrived: false, uploaded_before: self.uploaded });
        self.changed = Some(job.chunk);
        cx.out.conclude(finding)
    }

    fn free(&mut self, handle: Handle) -> Option<Chunk> {
        let Live { job, spans, .. } = self.live.remove(&handle)?;
        for span in spans {
            self.spans.remove(&span);
            self.span_bytes = self.span_bytes.wrapping_sub(span.len);
            self.groups.entry(span.group).and_modify(|spans| *spans -= 1);
            if self.groups.get(&span.group) == Some(&0) {
                self.groups.remove(&span.group);
            }
        }
        self.mesh_bytes -= job.mesh.bytes();
        self.changed = Some(job.chunk);
        self.changed
    }

    fn upload(&mut self, budget: u64, upload: &Upload, cx: &mut Context<'_>) -> Called<()> {
        if upload.bytes > 0 {
            let (place, most) = (Place::Op(cx.out.at.op), budget.max(1));
            cx.out.judge((upload.bytes > most).then(|| {
                Finding::new(Code::PoolBudget, place, format!("at most {most} bytes"), upload.bytes)
            }));
        }
        self.uploaded = self.uploaded.saturating_add(upload.bytes);
        self.spare = self.spare.saturating_add(upload.bytes);
        for handle in &upload.arrived {
            if let Some(live) = self.live.get_mut(handle) {
                live.arrived = true;
                let room = live.spans.iter().fold(0, |sum: u64, span| sum.saturating_add(span.len));
                let size = if room > 0 { room.min(live.job.mesh.bytes()) } else { live.job.mesh.bytes() };
                let is_early = self.spare.min(self.uploaded - live.uploaded_before) < size;
                self.spare = self.spare.saturating_sub(size);
                let code = if is_early { Code::PoolEarly } else { Code::PoolCorrupt };
                judge_contents(code, *handle, &live.job, cx)?;
            }
        }
        Ok(())
    }

    /// Judges the pool as a whole, if the budget is there or `forced`.
    fn sweep(&mut self, chunk: Chunk, forced: bool, cx: &mut Context<'_>) -> Called<()> {
        if !(forced || self.usage_budget.spend(self.groups.len())) {
            cx.out.sampled("changes after which the pool's usage was not checked");
        } else if let Some(usage) = supported(cx.stages.pool.usage())?.filter(|_| !self.opaque) {
            let right = Usage { groups: self.groups.len() as u64, bytes: self.span_bytes };
            let code = if usage.bytes == right.bytes { Code::PoolGroups } else { Code::PoolBytes };
            let [expected, actual] =
                [right, usage].map(|usage| format!("bytes {}, groups {}", usage.bytes, usage.groups));
            cx.out.judge((usage != right).then(|| Finding::new(code, Place::Chunk(chunk), expected, actual)));
        } else {
            cx.out.sampled("the pool does not report its usage");
        }
        if !(forced || self.read_budget.spend(cast::index(self.mesh_bytes / 16))) {
            return cx.out.skip("changes after which older meshes were not read back");
        }
        let mut arrived = self.live.iter().filter(|(_, live)| live.arrived);
        arrived.try_for_each(|(handle, live)| judge_contents(Code::PoolOverwritten, *handle, &live.job, cx))
    }
}

impl Check for Pool {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        match *event {
            Event::Pooled { job, handle: Ok(handle) } => self.load(job, handle, cx),
            Event::Pooled { job, handle: Err(error) } => {
                let expected = format!("room for {} bytes", job.mesh.bytes());
                let finding = Finding::new(Code::PoolRefused, Place::Chunk(job.chunk), expected, error);
                cx.out.conclude(Some(finding))
            }
            Event::Freed { handle, result } => {
                let place = self.free(handle).map_or(Place::Op(cx.out.at.op), Place::Chunk);
                let finding = |error| Finding::new(Code::PoolFree, place, "its memory to be freed", error);
                cx.out.conclude(result.err().map(finding))
            }
            Event::Uploaded { budget, upload } => self.upload(budget, upload, cx),
            Event::Refreshed(_) | Event::Ended { .. } if let Some(chunk) = self.changed.take() => {
                self.sweep(chunk, false, cx)
            }
            Event::Finished if let Some(live) = self.live.values().next() => {
                self.sweep(live.job.chunk, true, cx)
            }
            _ => Ok(()),
        }
    }
}
