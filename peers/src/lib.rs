//! Published crates as stages, through thin adapters, and what has been found in each.

pub mod cubes;
#[cfg(doctest)]
mod reports;
mod spatial;
mod terrain;

use redig::stage::Engine;

/// One crate at one version, or one of its parts.
pub struct Peer {
    /// Its name on the command line, and its folder in `corpora/peers/`.
    pub name: &'static str,
    /// The crate, its version, and what is tested.
    pub summary: &'static str,
    /// The reference with its stages swapped in. It waives none of `findings`.
    pub engine: fn() -> Engine,
    /// Whether it can hang or abort, and so runs behind the protocol.
    pub isolated: bool,
    /// What campaigns find in it.
    pub findings: &'static [Finding],
}

/// A finding that `docs/findings.md` describes.
pub struct Finding {
    /// The name of its shrunk log, without `.jsonl`.
    pub name: &'static str,
    /// What goes wrong, in one line.
    pub reason: &'static str,
    /// The names of the waivers that look past it.
    pub waivers: &'static [&'static str],
}

impl Peer {
    /// Its engine, with every finding waived.
    pub fn engine_past_findings(&self) -> Engine {
        waive((self.engine)(), self.findings)
    }
}

fn waive(engine: Engine, findings: &[Finding]) -> Engine {
    let waivers = findings.iter().flat_map(|found| found.waivers.iter().map(|name| (name, found.reason)));
    let declared =
        waivers.fold(engine.declaration().clone(), |declared, (name, reason)| declared.waive(name, reason));
    engine.declare(declared)
}

/// Every peer.
pub fn all() -> impl Iterator<Item = &'static Peer> {
    terrain::PEERS.iter().chain(cubes::PEERS).chain(spatial::PEERS)
}
