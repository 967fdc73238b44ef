//! Markers, queues, meshers and pools.

use crate::Peer;

pub(crate) const PEERS: &[Peer] = &[];
