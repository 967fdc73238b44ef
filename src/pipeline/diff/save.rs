//! The saved form of a diff layer: a magic number, a version, postcard, and a CRC-32 of all three.

use serde::{Deserialize, Serialize};

use super::{
    DiffLayer,
    fixed::ONE,
    ground::Ground,
    values::{SAMPLES, TILES},
};
use crate::{
    admit,
    log::{Edit, stored},
    space::{Chunk, Grid},
};

const MAGIC: &[u8; 8] = b"\x89RDIFF\r\n";
const FORMAT: u32 = 1;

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
    #[error("the saved diff layer has format {0}, and this redig reads up to format {FORMAT}")]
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

impl Saved {
    fn cells(&self) -> u128 {
        self.edits.iter().filter_map(|edit| Some(admit::edit(&edit.edit()?).ok()?.volume())).sum()
    }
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
        let saved = Saved {
            ground: self.tiles.ground,
            chunk: self.grid.size(),
            limits: Framed::new(&self.limits()),
            version: self.version,
            bases: self.tiles.bases(),
            edits: self.edits.iter().map(Framed::new).collect(),
        };
        let header = [&MAGIC[..], &FORMAT.to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(&saved, header).expect("plain data encodes");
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
        if !bytes.starts_with(MAGIC) {
            return Err(LoadError::NotALayer);
        }
        let (covered, _) = bytes
            .split_last_chunk()
            .filter(|(covered, checksum)| crc32fast::hash(covered).to_le_bytes() == **checksum)
            .ok_or(LoadError::Damaged)?;
        let (format, body) =
            covered.get(MAGIC.len()..).and_then(<[u8]>::split_first_chunk).ok_or(LoadError::Damaged)?;
        match (u32::from_le_bytes(*format), postcard::take_from_bytes::<Saved>(body)) {
            (FORMAT, Ok((saved, []))) if saved.cells() > u128::from(cells) => Err(LoadError::TooLarge(cells)),
            (FORMAT, Ok((saved, []))) => restore(saved).ok_or(LoadError::Damaged),
            (format, _) if format > FORMAT => Err(LoadError::Newer(format)),
            _ => Err(LoadError::Damaged),
        }
    }
}

fn restore(saved: Saved) -> Option<DiffLayer> {
    let mut layer = DiffLayer::on(saved.ground, Grid::new(saved.chunk.try_into().ok()?)?);
    for (key, values) in saved.bases {
        let cells = TILES.cells(key);
        if !cells.min.in_world()
            || values.len() != SAMPLES
            || values.iter().any(|value| (value / ONE).abs() > 1 << 30)
        {
            return None;
        }
        layer.tiles.rebase(
            cells,
            |sample| values[cells.index(sample)],
            |_| unreachable!("there is no edit yet"),
        );
    }
    saved.edits.iter().try_for_each(|edit| layer.apply(edit.edit()?).ok().map(drop))?;
    layer.set_limits(stored::fields(&saved.limits.0)?).ok()?;
    layer.version = Some(saved.version).filter(|version| *version < 1 << 62)?;
    Some(layer)
}
