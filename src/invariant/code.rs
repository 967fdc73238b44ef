//! The table of codes. Waivers and scripts name them: add to them, and never change one.

use super::Invariant;
use crate::{log::named, stage::Stage};

/// How far the consequences of a violation go, and so what a waiver of it covers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    /// It changes no result, as a leak or a wrong count does.
    Nothing,
    /// The answer of the operation that is running.
    Operation,
    /// When things are drawn, but not what a settled world shows.
    Timing,
    /// Its place, and the running operation's bounds.
    Near,
    /// Wherever the log has edited, marked or loaded.
    Touched,
}

macro_rules! codes {
    ($($invariant:ident { $($code:ident $name:literal $stage:ident $reach:ident $summary:literal;)* })*) => {
        named! {
            /// The clause of an invariant that a violation breaks. Its name is the invariant's, a dot and its own.
            pub enum Code "code" { $($($code $name $summary;)*)* }
        }

        impl Code {
            /// The invariant that it is a clause of.
            pub fn invariant(self) -> Invariant {
                match self { $($(Self::$code)|* => Invariant::$invariant,)* }
            }

            /// The stage to blame and the reach, unless a check knows better.
            pub(crate) fn defaults(self) -> (Stage, Reach) {
                match self { $($(Self::$code => (Stage::$stage, Reach::$reach),)*)* }
            }
        }
    };
}

codes! {
    Field {
        FieldSample "field.sample" Diff Near
            "a sample's density does not match the terrain and edit formulas";
        FieldProbe "field.probe" Diff Near "a probe's value does not match the terrain and edit formulas";
        FieldSolid "field.solid" Diff Near
            "a sample is air where it should be solid, or solid where it should be air";
        FieldMaterial "field.material" Diff Near "a solid sample has the wrong material";
        FieldEvaluate "field.evaluate" Diff Operation
            "a value between samples does not match the terrain and edit formulas";
        FieldUnloaded "field.unloaded" Diff Near "a cell that the log has loaded is not loaded";
    }
    OrderIndependence {
        OrderSample "order-independence.sample" Diff Touched
            "a sample depends on the order of edits that should commute";
        OrderEdits "order-independence.edits" Drain Touched
            "the settled world differs when commuting edits are reordered";
        OrderSchedule "order-independence.schedule" Drain Touched
            "the settled world differs with other frame budgets, delays and cameras";
        OrderQueue "order-independence.queue" Drain Touched
            "the order in which chunks leave the queue depends on the order in which they were pushed";
    }
    Refusal {
        RefusalVerdict "refusal.verdict" Diff Near
            "an operation was wrongly accepted or refused, or refused for the wrong reason";
        RefusalChanged "refusal.changed" Diff Near "a refused edit changed a sample";
        RefusalBudget "refusal.budget" Diff Nothing "the spent edit budget is wrong";
        RefusalCover "refusal.cover" Mark Near "the marker refused the bounds of an accepted edit";
    }
    RoundTrip {
        RoundTripUndo "round-trip.undo" Diff Near "`undo` did not restore the samples from before the edit";
        RoundTripClear "round-trip.clear" Diff Near "`clear` did not restore the unedited terrain";
        RoundTripReopen "round-trip.reopen" Diff Near "`reopen` changed a sample";
        RoundTripUnreadable "round-trip.unreadable" Diff Near "the field could not load what it saved";
        RoundTripUnload "round-trip.unload" Diff Near "`unload` changed a sample";
        RoundTripReload "round-trip.reload" Diff Near "a sample changed between `unload` and `load`";
    }
    Marking {
        MarkingMesh "marking.mesh" Mark Near "a chunk was not marked dirty, though its mesh changes";
        MarkingNormals "marking.normals" Mark Near
            "a chunk was not marked dirty, though its normals change (its triangles do not)";
        MarkingAttributes "marking.attributes" Mark Near
            "a chunk was not marked dirty, though its materials or attributes change (its triangles do not)";
        MarkingRegion "marking.region" Mark Near "the marker left out a chunk of a region";
        MarkingCount "marking.count" Mark Nothing "one of the marker's counts is wrong";
    }
    NoLivelock {
        LivelockQueue "no-livelock.queue" Drain Timing "a frame started no job, though chunks were waiting";
        LivelockJob "no-livelock.job" Drain Timing "a job is still running after its delay has passed";
        LivelockUpload "no-livelock.upload" Pool Timing
            "a frame uploaded nothing, though meshes were waiting";
        LivelockSettle "no-livelock.settle" Drain Touched
            "the world did not settle within the number of frames that its pending work could need";
        LivelockFrames "no-livelock.frames" Drain Timing
            "running frames never produces the world that a `settle` produces";
    }
    NearestFirst {
        TakenUnqueued "nearest-first.unqueued" Drain Timing "the queue returned a chunk that was not queued";
        TakenBudget "nearest-first.budget" Drain Timing "the frame took more chunks than its budget allows";
        TakenOrder "nearest-first.order" Drain Timing "the queue returned a chunk out of nearest-first order";
        TakenTwice "nearest-first.twice" Drain Timing "the queue returned a chunk twice";
        TakenRest "nearest-first.rest" Drain Touched
            "the queue does not hold exactly the chunks that were pushed and not yet taken";
    }
    Freshness {
        FreshnessUnloadedJob "freshness.unloaded-job" Drain Near
            "a job was delivered, though its chunk was unloaded after the job started";
        FreshnessOlderJob "freshness.older-job" Drain Near "an older job replaced a newer mesh";
        FreshnessStale "freshness.stale" Drain Near "a settled chunk shows a stale mesh";
        FreshnessUnloaded "freshness.unloaded" Drain Near "a chunk that is not loaded is drawn";
        FreshnessStray "freshness.stray" Diff Near
            "a channel's values changed in a chunk that no edit came near";
        FreshnessHistory "freshness.history" Diff Near
            "a sample differs when the field is rebuilt from the active edits";
        FreshnessList "freshness.list" Diff Near
            "a per-cell list, such as light, depends on the edit history and not only on the voxels";
        FreshnessDriver "freshness.driver" Drain Operation
            "redig's own driver did not follow the log, which is a bug in redig and not in the engine";
        FreshnessStep "freshness.step" Diff Near
            "a list that should fade gradually, such as light, jumps between two adjacent air cells";
        FreshnessAttribute "freshness.attribute" Mesh Near
            "a vertex attribute, such as occlusion, depends on the edit history and not only on the voxels";
        FreshnessTool "freshness.tool" Diff Near
            "a tool's result depends on the edit history and not only on the voxels";
    }
    Seams {
        SeamsIndexCount "seams.index-count" Mesh Near "the number of indices is not a multiple of 3";
        SeamsIndex "seams.index" Mesh Near "a vertex index is out of range";
        SeamsNormalCount "seams.normal-count" Mesh Near "the mesh does not have one normal per vertex";
        SeamsAttributeCount "seams.attribute-count" Mesh Near
            "an attribute does not have one value per vertex";
        SeamsNormalLength "seams.normal-length" Mesh Near "a normal is not a unit vector";
        SeamsOutside "seams.outside" Mesh Near "a vertex lies outside its chunk";
        SeamsOffSurface "seams.off-surface" Mesh Near "a vertex is not on the field's surface";
        SeamsMissing "seams.missing" Mesh Near "part of the surface has no triangle";
        SeamsCells "seams.cells" Mesh Near "a triangle joins vertices of the wrong cells";
        SeamsInsideOut "seams.inside-out" Mesh Near "triangles are wound inside out, so they face the solid";
        SeamsHole "seams.hole" Mesh Near "the mesh has a hole";
        SeamsCrack "seams.crack" Mesh Near "there is a crack between the meshes of two chunks";
        SeamsMaterial "seams.material" Mesh Near "a vertex's material matches no solid sample next to it";
        SeamsDoubled "seams.doubled" Mesh Near "part of the surface is drawn more than once";
        SeamsNormalSide "seams.normal-side" Mesh Near "normals point into the solid";
        SeamsNormal "seams.normal" Mesh Near "normals match neither the density gradient nor their triangles";
        SeamsLight "seams.light" Mesh Near
            "two chunks give a shared vertex different normals, which shows as a lighting seam";
        SeamsUnloaded "seams.unloaded" Mesh Near "a triangle is drawn where nothing is loaded";
    }
    Faces {
        FacesMalformed "faces.malformed" Mesh Near
            "the mesh has an index out of range, or an array of the wrong length";
        FacesOutside "faces.outside" Mesh Near "a triangle lies outside its chunk";
        FacesOffLattice "faces.off-lattice" Mesh Near "a triangle does not lie on a cube face";
        FacesMissing "faces.missing" Mesh Near "a visible face is not drawn";
        FacesDoubled "faces.doubled" Mesh Near "a face is drawn more than once";
        FacesForbidden "faces.forbidden" Mesh Near "a face is drawn where there is no cube";
        FacesInsideOut "faces.inside-out" Mesh Near
            "a face is wound inside out, so it points into its own cube";
        FacesMaterial "faces.material" Mesh Near "a face's material differs from its cube's";
        FacesNormal "faces.normal" Mesh Near "a normal does not point out of its face";
        FacesShade "faces.shade" Mesh Near
            "a face's ambient occlusion (`ao`) does not match the cubes around it";
    }
    Pool {
        PoolRefused "pool.refused" Pool Near "the pool refused a mesh";
        PoolHandle "pool.handle" Pool Near "a live mesh's handle was issued again";
        PoolOverlap "pool.overlap" Pool Nothing "a mesh's allocation overlaps another mesh's";
        PoolBudget "pool.budget" Pool Timing "the frame went over its upload budget";
        PoolEarly "pool.early" Pool Timing "a mesh was drawn before its upload had finished";
        PoolCorrupt "pool.corrupt" Pool Timing "a newly uploaded mesh does not read back as it was loaded";
        PoolAttributes "pool.attributes" Pool Nothing
            "a mesh is missing materials or attributes when it is read back";
        PoolOverwritten "pool.overwritten" Pool Nothing "a drawn mesh was overwritten";
        PoolFree "pool.free" Pool Nothing "the pool failed to free a live mesh";
        PoolBytes "pool.bytes" Pool Nothing
            "the pool's allocated bytes differ from the total of its live meshes";
        PoolGroups "pool.groups" Pool Nothing "the pool keeps a group that contains no mesh";
    }
    BvhEnclosure {
        BvhShape "bvh-enclosure.shape" Bvh Near "the nodes do not form a tree";
        BvhHeight "bvh-enclosure.height" Bvh Nothing "the tree is too deep for its number of leaves";
        BvhSlack "bvh-enclosure.slack" Bvh Nothing "a node's box is far larger than its contents";
        BvhChild "bvh-enclosure.child" Bvh Near "a node does not enclose its child";
        BvhLeaf "bvh-enclosure.leaf" Bvh Near "a node does not enclose the box of its leaf";
        BvhMesh "bvh-enclosure.mesh" Bvh Near "a leaf does not enclose its mesh";
        BvhSpareLeaf "bvh-enclosure.spare-leaf" Bvh Near
            "the tree contains a removed leaf, or the same leaf twice";
        BvhMissingLeaf "bvh-enclosure.missing-leaf" Bvh Near "the tree has no leaf for a box";
        BvhCorner "bvh-enclosure.corner" Bvh Near
            "a query at a corner of a leaf's box does not find the leaf";
        BvhRemoved "bvh-enclosure.removed" Bvh Near "the tree still finds a leaf after its removal";
    }
    Culling {
        CullingBox "culling.box" Bvh Operation "the box query missed a box";
        CullingFrustum "culling.frustum" Bvh Operation "the frustum query missed a box";
        CullingRay "culling.ray" Bvh Operation "the ray query missed a box";
        CullingRayAlongFace "culling.ray-along-face" Bvh Operation
            "the ray query missed a box when the ray runs along one of the box's faces";
        CullingRayMinusZero "culling.ray-minus-zero" Bvh Operation
            "the ray query missed a box when the ray's f32 direction has a component of -0";
        CullingRemoved "culling.removed" Bvh Operation "a query returned a removed leaf";
    }
    Picking {
        PickingMissed "picking.missed" Pick Operation
            "the ray passed through a triangle or a cube that it should hit";
        PickingOffSurface "picking.off-surface" Pick Operation "the hit is not on any triangle or cube";
        PickingLength "picking.length" Pick Operation
            "the hit's distance is negative or beyond the ray's `max`";
        PickingPoint "picking.point" Pick Operation
            "the hit's point, chunk or hex does not match its distance";
        PickingNormalLength "picking.normal-length" Pick Operation "the hit's normal is not a unit vector";
        PickingNormalSide "picking.normal-side" Pick Operation
            "the hit's normal points to the back of its triangle";
        PickingNormal "picking.normal" Pick Operation
            "the hit's normal is neither its triangle's normal nor a blend of the vertex normals";
        PickingCell "picking.cell" Pick Operation "the hit's cell is not the cube that the ray enters";
        PickingFace "picking.face" Pick Operation
            "the hit's `before` or `normal` does not match the face that the ray enters";
        PickingMaterial "picking.material" Pick Operation "the hit's material differs from its cube's";
        PickingPixel "picking.pixel" Pick Operation "the pick's ray does not project back onto its pixel";
    }
    HexPicking {
        HexRounding "hex-picking.rounding" Pick Operation
            "a point was assigned to the wrong hex, according to cube-coordinate rounding";
        HexWalkReturn "hex-picking.walk-return" Pick Operation
            "the hex walk revisits a hex, and may never end";
        HexWalkGap "hex-picking.walk-gap" Pick Operation "the hex walk has a gap, or is out of order";
        HexWalkJump "hex-picking.walk-jump" Pick Operation
            "the hex walk jumps to a hex that is not a neighbour";
        HexWalkAstray "hex-picking.walk-astray" Pick Operation
            "the hex walk visits a hex that the ray does not cross";
        HexWalkLength "hex-picking.walk-length" Pick Operation "the hex walk has the wrong length";
        HexTop "hex-picking.top" Pick Operation
            "a tile's top is not level with the highest surface at its centre";
        HexMissed "hex-picking.missed" Pick Operation "the ray passed through a tile that it should hit";
        HexPart "hex-picking.part" Pick Operation "the hit is not on the part of the tile that it reports";
        HexLength "hex-picking.length" Pick Operation
            "the hit's distance is negative or beyond the ray's `max`";
        HexPoint "hex-picking.point" Pick Near "the hit's point is not on the ray at its distance";
        HexLabel "hex-picking.label" Pick Operation "the hit's label differs from its tile's";
    }
    ExtremeRegions {
        ExtremeEmpty "extreme-regions.empty" Mark Near
            "a region that should be refused was silently treated as empty";
        ExtremeAccepted "extreme-regions.accepted" Mark Near "a region that should be refused was accepted";
        ExtremeMissing "extreme-regions.missing" Mark Near "the marker left out a chunk of the region";
        ExtremeWrapped "extreme-regions.wrapped" Mark Near
            "the marker returned a chunk far from the region, as if a coordinate overflowed";
    }
    Translation {
        TranslationResult "translation.result" Diff Touched "a result differs when the log is moved";
        TranslationDigests "translation.digests" Diff Touched
            "the final digests differ when the log is moved";
    }
    Determinism {
        DeterminismResult "determinism.result" Diff Touched "a result differs in a second run";
        DeterminismDigests "determinism.digests" Diff Touched "the final digests differ in a second run";
    }
    Generation {
        GenerationOrder "generation.order" Diff Near
            "the terrain that the engine generates depends on the order in which chunks load";
        GenerationEdit "generation.edit" Diff Near "terrain that was generated later overwrote an edit";
    }
    Streaming {
        StreamingMissing "streaming.missing" Drain Near "a chunk within the view's radius is not loaded";
        StreamingKept "streaming.kept" Drain Nothing
            "a chunk beyond the view's `keep` distance is still loaded";
        StreamingRestless "streaming.restless" Drain Timing
            "a settled world keeps changing, though the camera is not moving";
    }
    Durability {
        DurabilityLost "durability.lost" Diff Near
            "after a crash, a cell has a value that it never had at or after the last save";
    }
    Continuity {
        ContinuityGap "continuity.gap" Drain Timing
            "a surface that has not changed since the last `settle` disappears for a frame";
    }
    NoCrash { CrashPanic "no-crash.panic" Diff Nothing "a stage panicked";
        CrashExit "no-crash.exit" Diff Nothing "the engine's process exited";
        CrashHang "no-crash.hang" Diff Nothing "the engine timed out";
        CrashMemory "no-crash.memory" Diff Nothing "the engine exceeded its memory limit";
        CrashGarbled "no-crash.garbled" Diff Nothing "the engine sent a malformed response";
    }
    Expect {
        ExpectAnswer "expect.answer" Diff Nothing "an answer does not match its `expect` line";
        ExpectSaw "expect.saw" Diff Nothing
            "the answer recorded in a `saw` line differs from the reference engine's";
    }
}
