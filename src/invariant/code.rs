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
        FieldSample "field.sample" Diff Near "a sample is not what the formulas give";
        FieldProbe "field.probe" Diff Near "a probe's number is not what the formulas give";
        FieldSolid "field.solid" Diff Near "the probed sample is on the wrong side";
        FieldMaterial "field.material" Diff Near "a solid sample is not of the material that the edits gave it";
        FieldEvaluate "field.evaluate" Diff Operation "a number between samples is not what the formulas give";
        FieldUnloaded "field.unloaded" Diff Near "a cell that the log has loaded is not loaded";
    }
    OrderIndependence {
        OrderSample "order-independence.sample" Diff Touched
            "a sample depends on the order of edits that commute";
        OrderEdits "order-independence.edits" Drain Touched
            "the world settles differently with commuting edits in another order";
        OrderSchedule "order-independence.schedule" Drain Touched
            "the world settles differently with other frame budgets, delays and cameras";
        OrderQueue "order-independence.queue" Drain Touched
            "the queue drains in an order that depends on how it was filled";
    }
    Refusal {
        RefusalVerdict "refusal.verdict" Diff Near "an operation got the wrong verdict";
        RefusalChanged "refusal.changed" Diff Near "a refused edit changed a sample";
        RefusalBudget "refusal.budget" Diff Nothing "the spent budget is wrong";
        RefusalCover "refusal.cover" Mark Near "the bounds of an accepted edit were refused";
    }
    RoundTrip {
        RoundTripUndo "round-trip.undo" Diff Near "`undo` did not restore the samples from before the edit";
        RoundTripClear "round-trip.clear" Diff Near "`clear` did not leave the bare terrain";
        RoundTripReopen "round-trip.reopen" Diff Near "`reopen` changed a sample";
        RoundTripUnreadable "round-trip.unreadable" Diff Near "the field could not load what it saved";
        RoundTripUnload "round-trip.unload" Diff Near "`unload` changed a sample";
        RoundTripReload "round-trip.reload" Diff Near "a sample changed between `unload` and `load`";
    }
    Marking {
        MarkingMesh "marking.mesh" Mark Near "a chunk whose mesh changes was not marked";
        MarkingNormals "marking.normals" Mark Near "a chunk whose normals alone change was not marked";
        MarkingAttributes "marking.attributes" Mark Near "a chunk whose materials or attributes alone change was not marked";
        MarkingRegion "marking.region" Mark Near "a chunk of a region was left out";
        MarkingCount "marking.count" Mark Nothing "one of the marker's counts is wrong";
    }
    NoLivelock {
        LivelockQueue "no-livelock.queue" Drain Timing "a frame started no job, though chunks were waiting";
        LivelockJob "no-livelock.job" Drain Timing "a job outstayed its delay";
        LivelockUpload "no-livelock.upload" Pool Timing
            "a frame uploaded nothing, though meshes were waiting";
        LivelockSettle "no-livelock.settle" Drain Touched
            "settling did not end within the frames that its work could need";
        LivelockFrames "no-livelock.frames" Drain Timing "frames alone do not reach what a `settle` shows";
    }
    NearestFirst {
        TakenUnqueued "nearest-first.unqueued" Drain Timing "a chunk was taken that was not queued";
        TakenBudget "nearest-first.budget" Drain Timing "the frame went over its budget";
        TakenOrder "nearest-first.order" Drain Timing "a chunk was taken out of turn";
        TakenTwice "nearest-first.twice" Drain Timing "a chunk was taken twice";
        TakenRest "nearest-first.rest" Drain Touched
            "the chunks that were not taken are not all still queued";
    }
    Freshness {
        FreshnessUnloadedJob "freshness.unloaded-job" Drain Near
            "a job was delivered though its chunk was unloaded after it started";
        FreshnessOlderJob "freshness.older-job" Drain Near "an older job replaced a newer mesh";
        FreshnessStale "freshness.stale" Drain Near "a settled chunk shows a stale mesh";
        FreshnessUnloaded "freshness.unloaded" Drain Near "a chunk that is not loaded is drawn";
        FreshnessStray "freshness.stray" Diff Near "a channel changed in a chunk that no edit came near";
        FreshnessHistory "freshness.history" Diff Near
            "a sample differs from that of a field rebuilt from the active edits";
        FreshnessList "freshness.list" Diff Near "a list, such as light, depends on how the same voxels were reached";
        FreshnessDriver "freshness.driver" Drain Operation
            "redig's own driver has not done what the log says, which is a fault of redig and not of the engine";
        FreshnessStep "freshness.step" Diff Near "a list that fades, such as light, has a step between two cells of air";
        FreshnessAttribute "freshness.attribute" Mesh Near
            "an attribute, such as occlusion, depends on how the same voxels were reached";
        FreshnessTool "freshness.tool" Diff Near "a tool's result depends on how the same voxels were reached";
    }
    Seams {
        SeamsIndexCount "seams.index-count" Mesh Near "the indices are not whole triangles";
        SeamsIndex "seams.index" Mesh Near "an index names no vertex";
        SeamsNormalCount "seams.normal-count" Mesh Near "the mesh lacks a normal for each vertex";
        SeamsAttributeCount "seams.attribute-count" Mesh Near "an attribute lacks a value for each vertex";
        SeamsNormalLength "seams.normal-length" Mesh Near "a normal is not a unit vector";
        SeamsOutside "seams.outside" Mesh Near "a vertex lies outside its chunk";
        SeamsOffSurface "seams.off-surface" Mesh Near "a vertex is not on the field's surface";
        SeamsMissing "seams.missing" Mesh Near "part of the surface has no triangle";
        SeamsCells "seams.cells" Mesh Near "a triangle joins vertices of the wrong cells";
        SeamsInsideOut "seams.inside-out" Mesh Near "triangles face the solid";
        SeamsHole "seams.hole" Mesh Near "the mesh has a hole";
        SeamsCrack "seams.crack" Mesh Near "there is a crack between the meshes of two chunks";
        SeamsMaterial "seams.material" Mesh Near "a vertex has a material that no solid sample beside it has";
        SeamsDoubled "seams.doubled" Mesh Near "part of the surface is drawn more than once";
        SeamsNormalSide "seams.normal-side" Mesh Near "normals point into the solid";
        SeamsNormal "seams.normal" Mesh Near "normals go neither with the samples around them nor with their triangles";
        SeamsLight "seams.light" Mesh Near "two chunks give a vertex different normals, which shows as a seam of light";
        SeamsUnloaded "seams.unloaded" Mesh Near "a triangle is drawn where nothing is loaded";
    }
    Faces {
        FacesMalformed "faces.malformed" Mesh Near "the mesh's lists do not go together";
        FacesOutside "faces.outside" Mesh Near "a triangle lies outside its chunk";
        FacesOffLattice "faces.off-lattice" Mesh Near "a triangle lies in no face of a cube";
        FacesMissing "faces.missing" Mesh Near "a face that can be seen is not drawn";
        FacesDoubled "faces.doubled" Mesh Near "a face is drawn more than once";
        FacesForbidden "faces.forbidden" Mesh Near "a face is drawn where there is no cube";
        FacesInsideOut "faces.inside-out" Mesh Near "a face looks into its own cube";
        FacesMaterial "faces.material" Mesh Near "a face is not of its cube's material";
        FacesNormal "faces.normal" Mesh Near "a normal does not point out of its face";
        FacesShade "faces.shade" Mesh Near "a face's `ao` does not go with the cubes around it";
    }
    Pool {
        PoolRefused "pool.refused" Pool Near "the pool did not take a mesh";
        PoolHandle "pool.handle" Pool Near "a live mesh's handle was issued again";
        PoolOverlap "pool.overlap" Pool Nothing "a mesh was given room that another holds";
        PoolBudget "pool.budget" Pool Timing "the frame went over its upload budget";
        PoolEarly "pool.early" Pool Timing "a mesh was drawn before all of it had arrived";
        PoolCorrupt "pool.corrupt" Pool Timing "a mesh that has just arrived does not read back as it was loaded";
        PoolAttributes "pool.attributes" Pool Nothing "a mesh reads back without all its materials or attributes";
        PoolOverwritten "pool.overwritten" Pool Nothing "a drawn mesh was overwritten";
        PoolFree "pool.free" Pool Nothing "the pool did not free a live mesh";
        PoolBytes "pool.bytes" Pool Nothing "the pool's allocated bytes are not those of its live meshes";
        PoolGroups "pool.groups" Pool Nothing "the pool holds a group that no mesh is in";
    }
    BvhEnclosure {
        BvhShape "bvh-enclosure.shape" Bvh Near "the nodes are not a tree";
        BvhHeight "bvh-enclosure.height" Bvh Nothing "the tree is too high for its leaves";
        BvhSlack "bvh-enclosure.slack" Bvh Nothing "a node is far larger than what it holds";
        BvhChild "bvh-enclosure.child" Bvh Near "a node does not enclose its child";
        BvhLeaf "bvh-enclosure.leaf" Bvh Near "a node does not enclose the box of its leaf";
        BvhMesh "bvh-enclosure.mesh" Bvh Near "a leaf does not enclose its mesh";
        BvhSpareLeaf "bvh-enclosure.spare-leaf" Bvh Near
            "the tree holds a leaf that was removed, or holds one twice";
        BvhMissingLeaf "bvh-enclosure.missing-leaf" Bvh Near "the tree has no leaf for a box";
        BvhCorner "bvh-enclosure.corner" Bvh Near "the tree does not find a leaf at a corner of its own box";
        BvhRemoved "bvh-enclosure.removed" Bvh Near "the tree still finds a leaf after its removal";
    }
    Culling {
        CullingBox "culling.box" Bvh Operation "the box query missed a box";
        CullingFrustum "culling.frustum" Bvh Operation "the frustum query missed a box";
        CullingRay "culling.ray" Bvh Operation "the ray query missed a box";
        CullingRayAlongFace "culling.ray-along-face" Bvh Operation
            "the ray query missed a box along whose face it runs";
        CullingRayMinusZero "culling.ray-minus-zero" Bvh Operation
            "the ray query missed a box, and in f32 its direction holds -0";
        CullingRemoved "culling.removed" Bvh Operation "a query found a leaf that is gone";
    }
    Picking {
        PickingMissed "picking.missed" Pick Operation "the ray passed through a triangle or a cube";
        PickingOffSurface "picking.off-surface" Pick Operation "the hit is on no triangle or cube";
        PickingLength "picking.length" Pick Operation "the hit lies outside the ray's length";
        PickingPoint "picking.point" Pick Operation
            "the hit's point, chunk or hex does not go with its distance";
        PickingNormalLength "picking.normal-length" Pick Operation "the hit's normal is not a unit vector";
        PickingNormalSide "picking.normal-side" Pick Operation
            "the hit's normal points to the back of its triangle";
        PickingNormal "picking.normal" Pick Operation "the hit's normal is neither its triangle's nor one between those of its vertices";
        PickingCell "picking.cell" Pick Operation "the hit names another cube than the one that the ray enters";
        PickingFace "picking.face" Pick Operation "the hit's `before` or `normal` is not of the face that the ray enters";
        PickingMaterial "picking.material" Pick Operation "the hit names another material than its cube's";
        PickingPixel "picking.pixel" Pick Operation "the pick's ray does not project back onto its pixel";
    }
    HexPicking {
        HexRounding "hex-picking.rounding" Pick Operation
            "the point's hex is not the one that cube rounding gives";
        HexWalkReturn "hex-picking.walk-return" Pick Operation
            "the hex walk comes back to a hex, and may never end";
        HexWalkGap "hex-picking.walk-gap" Pick Operation "the hex walk has a gap, or is out of order";
        HexWalkJump "hex-picking.walk-jump" Pick Operation "the hex walk jumps";
        HexWalkAstray "hex-picking.walk-astray" Pick Operation
            "the hex walk names a hex that the ray is not over";
        HexWalkLength "hex-picking.walk-length" Pick Operation "the hex walk has the wrong length";
        HexTop "hex-picking.top" Pick Operation "a tile is not level with the highest surface at its centre";
        HexMissed "hex-picking.missed" Pick Operation "the ray passed through a tile";
        HexPart "hex-picking.part" Pick Operation "the hit is not on the part that it names";
        HexLength "hex-picking.length" Pick Operation "the hit lies outside the ray's length";
        HexPoint "hex-picking.point" Pick Near "the hit's point is not on the ray at its distance";
        HexLabel "hex-picking.label" Pick Operation "the hit's label is not that of the tile that it names";
    }
    ExtremeRegions {
        ExtremeEmpty "extreme-regions.empty" Mark Near "a region was taken for empty, in silence";
        ExtremeAccepted "extreme-regions.accepted" Mark Near "bounds that cannot be held were accepted";
        ExtremeMissing "extreme-regions.missing" Mark Near "a chunk of the region was left out";
        ExtremeWrapped "extreme-regions.wrapped" Mark Near
            "a chunk far from the region was named, as if a coordinate wrapped";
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
        GenerationOrder "generation.order" Diff Near "the engine's own terrain depends on the order of loading";
        GenerationEdit "generation.edit" Diff Near "terrain that was made later has replaced an edit";
    }
    Streaming {
        StreamingMissing "streaming.missing" Drain Near "a chunk within the view's radius is not loaded";
        StreamingKept "streaming.kept" Drain Nothing "a chunk beyond the view's `keep` is still loaded";
        StreamingRestless "streaming.restless" Drain Timing "frames change a settled world, though the camera is still";
    }
    Durability {
        DurabilityLost "durability.lost" Diff Near "after a crash, a cell holds what it has not held since the last save";
    }
    Continuity {
        ContinuityGap "continuity.gap" Drain Timing "what has not changed since the last `settle` is missing for a frame";
    }
    NoCrash { CrashPanic "no-crash.panic" Diff Nothing "a stage panicked";
        CrashExit "no-crash.exit" Diff Nothing "the engine's process ended";
        CrashHang "no-crash.hang" Diff Nothing "the engine gave no answer in time";
        CrashMemory "no-crash.memory" Diff Nothing "the engine outgrew its memory";
        CrashGarbled "no-crash.garbled" Diff Nothing "the engine gave a reply that cannot be read";
    }
    Expect {
        ExpectAnswer "expect.answer" Diff Nothing "an answer is not what an `expect` line says";
        ExpectSaw "expect.saw" Diff Nothing
            "the recording engine's answer, in a `saw` line, is not the reference's";
    }
}
