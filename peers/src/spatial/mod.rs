//! Trees and hexes.

use crate::Peer;

pub(crate) const PEERS: &[Peer] = &[];
