//! Markers, queues, meshers and pools, and a whole engine with levels of detail.

mod isomesh;
mod levels;
mod offsets;
mod surface_nets;
mod transvoxel;

use crate::{Finding, Peer, waive};

/// What is found in the latest isomesh. An older version waives all that a later one has, so that a campaign
/// shows what is its own.
const ISOMESH: &[Finding] = &[
    Finding {
        name: "chunk-wraps",
        reason: "chunk coordinates past i32 wrap, in silence",
        waivers: &["extreme-regions.wrapped"],
    },
    Finding {
        name: "last-cell-overflows",
        reason: "the far corner of cell i64::MAX overflows",
        waivers: &["no-crash.panic[panic=`mark_edit` sampled outside]"],
    },
    Finding {
        name: "stale-normals",
        reason: "a chunk is not marked when only its normals change",
        waivers: &["marking.normals"],
    },
    Finding {
        name: "nan-normal",
        reason: "a vertex where the gradient is zero gets a NaN normal",
        waivers: &["seams.normal-length"],
    },
];

const COUNTS_QUEUED: Finding = Finding {
    name: "counts-queued",
    reason: "an edit's count of dirty chunks includes those that were only queued",
    waivers: &["marking.count[field=chunks_changed]"],
};

const WHOLE_RANGE: Finding = Finding {
    name: "whole-range-is-empty",
    reason: "the extent of a whole-range region wraps, and nothing is marked",
    waivers: &[
        "extreme-regions.empty",
        "refusal.verdict[op=mark]",
        "refusal.verdict[op=load]",
        "refusal.verdict[op=unload]",
    ],
};

/// The loud side of [`WHOLE_RANGE`], which would end most campaigns before they met the silent one.
const UNBOUNDED: Finding = Finding {
    name: "unbounded",
    reason: "a region of any size is attempted",
    waivers: &[
        "no-crash.panic[call=marker.cover,panic=capacity overflow]",
        "no-crash.panic[call=marker.cover,panic=index out of bounds]",
        "no-crash.panic[panic=`mark_edit` set out to walk]",
        "no-crash.exit[call=marker.cover,status=134]",
    ],
};

pub(crate) const PEERS: &[Peer] = &[
    Peer {
        name: "isomesh",
        summary: "isomesh 0.0.14: marking, the dirty queue and marching cubes",
        engine: isomesh::latest::engine,
        isolated: false,
        findings: ISOMESH,
    },
    Peer {
        name: "isomesh-0.0.4",
        summary: "isomesh 0.0.4: the same, past the findings of later versions",
        engine: || waive(waive(isomesh::v0_0_4::engine(), ISOMESH), &[COUNTS_QUEUED, UNBOUNDED]),
        isolated: true,
        findings: &[WHOLE_RANGE],
    },
    Peer {
        name: "isomesh-0.0.6",
        summary: "isomesh 0.0.6: the same, past the findings of later versions",
        engine: || waive(isomesh::v0_0_6::engine(), ISOMESH),
        isolated: false,
        findings: &[COUNTS_QUEUED],
    },
    Peer {
        name: "fast-surface-nets",
        summary: "fast-surface-nets 0.2.1: a dual mesher",
        engine: surface_nets::engine,
        isolated: false,
        findings: &[],
    },
    Peer {
        name: "transvoxel",
        summary: "transvoxel 2.0.0: a whole engine with three levels of detail",
        engine: || levels::engine(true),
        isolated: false,
        findings: &[],
    },
    Peer {
        name: "transvoxel-mesher",
        summary: "transvoxel 2.0.0: its regular cells, as a mesher",
        engine: transvoxel::engine,
        isolated: false,
        findings: &[],
    },
    Peer {
        name: "transvoxel-cracked",
        summary: "transvoxel 2.0.0: the same, without its transition cells",
        engine: || levels::engine(false),
        isolated: false,
        findings: &[Finding {
            name: "crack",
            reason: "without transition cells, meshes of two levels do not meet",
            waivers: &["seams.crack", "seams.missing", "seams.hole", "continuity.gap"],
        }],
    },
    Peer {
        name: "offset-allocator",
        summary: "offset-allocator 0.2.0: a pool",
        engine: offsets::engine,
        isolated: false,
        findings: &[],
    },
    Peer {
        name: "offset-allocator-u16",
        summary: "offset-allocator 0.2.0: the same, with 16-bit nodes and 32 of them",
        engine: offsets::small_engine,
        isolated: false,
        findings: &[
            Finding {
                name: "offset-wraps",
                reason: "offsets are cut to 16 bits, so allocations overlap",
                waivers: &["pool.overlap"],
            },
            Finding {
                name: "full-early",
                reason: "it stops two allocations short of its maximum, and reports no free space",
                waivers: &["pool.bytes"],
            },
        ],
    },
];
