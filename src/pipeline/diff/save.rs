//! The saved form of a diff layer: a magic number, a version, postcard, and a CRC-32 of all three.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{
    DiffLayer,
    fixed::ONE,
    ground::Ground,
    values::{SAMPLES, TILES},
};
use crate::{
    admit,
    log::{AnyEdit, Base, Edit, Limits, Material, Mode, Op, WorldSurface, stored},
    space::Chunk,
    stage::Setup,
};

const MAGIC: &[u8; 8] = b"\x89RDIFF\r\n";
/// The newest. A layer that needs nothing of it is saved in format 1.
const FORMAT: u32 = 2;

/// Why bytes are not a saved diff layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// They do not start as one does.
    #[error("this is not a saved diff layer")]
    NotALayer,
    /// They were cut off or changed.
    #[error("the saved diff layer is damaged or cut off")]
    Damaged,
    /// They have this format, which is too new.
    #[error("the saved diff layer has format {0}, but this redig reads only up to format {FORMAT}")]
    Newer(u32),
    /// Their edits span more cells than this, which is what the caller allowed.
    #[error("the saved diff layer's edits span more than {0} cells")]
    TooLarge(u64),
}

/// The edits are the history, so undo and the spent budget come back by applying them again.
#[derive(Serialize, Deserialize)]
struct Saved {
    ground: Ground,
    chunk: i64,
    limits: Framed,
    version: u64,
    bases: Vec<(Chunk, Vec<i64>)>,
    edits: Vec<Framed>,
}

/// What format 2 has after that.
#[derive(Default, Serialize, Deserialize)]
struct Added {
    surface: Option<WorldSurface>,
    materials: Option<Vec<Material>>,
    material_bases: Vec<(Chunk, Vec<u16>)>,
    /// Each with its number among all the edits.
    writes: Vec<(usize, Framed)>,
}

/// The edits and the writes, oldest first.
fn history(saved: &Saved, added: &Added) -> impl Iterator<Item = Option<Op>> {
    let mut edits = saved.edits.iter();
    let mut writes = added.writes.iter().peekable();
    (0..saved.edits.len() + added.writes.len()).map(move |number| {
        match writes.next_if(|write| write.0 == number) {
            Some((_, write)) => stored::fields::<Base>(&write.0).map(Op::Write),
            None => edits.next()?.edit().map(Op::from),
        }
    })
}

fn needs_format_2(edit: &Edit) -> bool {
    matches!(edit, Edit::Fill(_)) || edit.mode() == Some(Mode::Paint) || edit.material().is_some()
}

/// A type of the log, in postcard of its own. Like a record there, it can then gain a field at its end.
#[derive(Serialize, Deserialize)]
struct Framed(Vec<u8>);

impl Framed {
    fn new(value: &impl Serialize) -> Self {
        Self(postcard::to_stdvec(value).expect("plain data encodes"))
    }

    fn edit(&self) -> Option<Edit> {
        let (index, fields) = self.0.split_first()?;
        stored::variant(u32::from(*index), fields)
    }
}

impl DiffLayer {
    /// Everything that the layer holds, its terrain, limits and undo history included.
    pub fn save(&self) -> Vec<u8> {
        self.save_part(0, &self.tiles.rebased().chain(self.materials.rebased()).collect())
    }

    /// As if it held only the edits from number `first` on, and the bases of some tiles.
    pub(super) fn save_part(&self, first: usize, tiles: &BTreeSet<Chunk>) -> Vec<u8> {
        let world = self.setup.header();
        let (mut edits, mut writes, mut is_format_2) = (Vec::new(), Vec::new(), world.has_materials());
        for number in first..self.history.len() {
            match self.history.get(number) {
                AnyEdit::Plain(edit) => {
                    edits.push(Framed::new(&edit));
                    is_format_2 |= needs_format_2(&edit);
                }
                AnyEdit::Write(samples) => {
                    writes.push((number - first, Framed::new(samples)));
                    is_format_2 = true;
                }
            }
        }
        let saved = Saved {
            ground: self.tiles.ground,
            chunk: self.setup.grid().size(),
            limits: Framed::new(&self.limits()),
            version: self.version,
            bases: tiles.iter().filter_map(|key| Some((*key, self.tiles.base(*key)?))).collect(),
            edits,
        };
        let added = Added {
            surface: world.surface,
            materials: world.materials.clone(),
            material_bases: tiles.iter().filter_map(|key| Some((*key, self.materials.base(*key)?))).collect(),
            writes,
        };
        let start = |format: u32| [&MAGIC[..], &format.to_le_bytes()].concat();
        let encoded = if is_format_2 {
            postcard::to_extend(&(saved, added), start(2))
        } else {
            postcard::to_extend(&saved, start(1))
        };
        let mut bytes = encoded.expect("plain data encodes");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The layer that [`save`](Self::save) wrote, in this release or an earlier one.
    pub fn load(bytes: &[u8]) -> Result<DiffLayer, LoadError> {
        Self::load_at_most(bytes, u64::MAX)
    }

    /// As [`load`](Self::load), if the bounds of the edits add up to at most `cells`. Use it for a stranger's
    /// file: loading applies every edit, and forty bytes can hold one of 2^26 cells.
    pub fn load_at_most(bytes: &[u8], cells: u64) -> Result<DiffLayer, LoadError> {
        let (saved, added) = decode(bytes)?;
        let mut total = 0;
        for edit in history(&saved, &added) {
            total += admit::bounds(&edit.ok_or(LoadError::Damaged)?).map_or(0, |bounds| bounds.volume());
            if total > u128::from(cells) {
                return Err(LoadError::TooLarge(cells));
            }
        }
        let mut layer = bare(&saved, &added).ok_or(LoadError::Damaged)?;
        restore(&mut layer, &saved, &added).ok_or(LoadError::Damaged).map(|()| layer)
    }

    /// Takes in what [`save_part`](Self::save_part) wrote.
    pub(super) fn load_part(&mut self, bytes: &[u8]) -> Result<(), LoadError> {
        let (saved, added) = decode(bytes)?;
        restore(self, &saved, &added).ok_or(LoadError::Damaged)
    }
}

fn decode(bytes: &[u8]) -> Result<(Saved, Added), LoadError> {
    if !bytes.starts_with(MAGIC) {
        return Err(LoadError::NotALayer);
    }
    let (covered, _) = bytes
        .split_last_chunk()
        .filter(|(covered, checksum)| crc32fast::hash(covered).to_le_bytes() == **checksum)
        .ok_or(LoadError::Damaged)?;
    let (format, body) =
        covered.get(MAGIC.len()..).and_then(<[u8]>::split_first_chunk).ok_or(LoadError::Damaged)?;
    let read = match u32::from_le_bytes(*format) {
        1 => postcard::take_from_bytes(body).map(|(saved, rest)| ((saved, Added::default()), rest)),
        2 => postcard::take_from_bytes(body),
        0 => return Err(LoadError::Damaged),
        newer => return Err(LoadError::Newer(newer)),
    };
    let Ok((parts, [])) = read else { return Err(LoadError::Damaged) };
    Ok(parts)
}

fn bare(saved: &Saved, added: &Added) -> Option<DiffLayer> {
    let mut world = saved.ground.header().chunk(saved.chunk.try_into().ok()?);
    (world.surface, world.materials) = (added.surface, added.materials.clone());
    Some(DiffLayer::new(&Setup::new(world).ok()?))
}

fn restore(layer: &mut DiffLayer, saved: &Saved, added: &Added) -> Option<()> {
    for (key, materials) in &added.material_bases {
        let cells = TILES.cells(*key);
        let is_known = |number: &u16| layer.setup.palette().name(*number).is_some();
        if !cells.min.in_world() || materials.len() != SAMPLES || !materials.iter().all(is_known) {
            return None;
        }
        layer.materials.rebase(cells, |sample| materials[cells.index(sample)]);
    }
    for (key, values) in &saved.bases {
        let cells = TILES.cells(*key);
        if !cells.min.in_world()
            || values.len() != SAMPLES
            || values.iter().any(|value| (value / ONE).abs() > 1 << 30)
        {
            return None;
        }
        layer.tiles.rebase(cells, |sample| values[cells.index(sample)], |edit| layer.history.placed(edit));
    }
    // The limits may have been lowered since the edits were accepted.
    layer.budget.limits = Limits::default();
    history(saved, added).try_for_each(|edit| layer.stamp(edit?.any_edit()?).ok().map(drop))?;
    layer.set_limits(stored::fields(&saved.limits.0)?).ok()?;
    layer.version = Some(saved.version).filter(|version| *version < 1 << 62)?;
    Some(())
}
