//! The rare situations that a campaign counts.

crate::log::named! {
    /// Something rare that happened in a replay. It is told from what the stages were given and gave, not from
    /// what the generator meant, so a campaign that never reached one has not tested it.
    #[derive(serde::Deserialize)]
    pub enum Situation "situation" {
        BlockOnBorder "block-on-border" "a block changes the meshes of several chunks";
        BlockOnCorner "block-on-corner" "a block changes the meshes of eight chunks";
        EditOverEdit "edit-over-edit" "an edit's bounds meet those of the edit before";
        UndoOverEdit "undo-over-edit" "such an edit is undone";
        LargeEdit "large-edit" "an edit's bounds hold more than 48³ cells";
        HugeDensity "huge-density" "edits pile up to a density beyond ±32,768";
        ExactZero "exact-zero" "a chunk with a surface has a sample of exactly zero";
        EmptiedMesh "emptied-mesh" "a drawn chunk's new mesh is empty";
        HugeMesh "huge-mesh" "a mesh has more than 65,536 vertices";
        DirtyInFlight "dirty-in-flight" "a chunk is marked while its job runs";
        OvertakenJob "overtaken-job" "a job will finish before an older one for its chunk";
        UnloadInFlight "unload-in-flight" "a chunk is unloaded while its job runs";
        CrashInFlight "crash-in-flight" "the engine crashes while chunks wait or their jobs run";
        OutOfView "out-of-view" "the camera of a view moves so far that chunks are unloaded";
        ZeroChunkBudget "zero-chunk-budget" "a frame with a backlog has a budget of no chunks";
        ZeroUploadBudget "zero-upload-budget" "a frame with a mesh to upload has a budget of no bytes";
        CameraOverBacklog "camera-over-backlog" "the camera moves while more than 32 chunks wait";
        PaintAlone "paint-alone" "a change alters the material of a solid sample, and no density";
        HighMaterial "high-material" "a mesh has a material with a number above 255";
        GlassBesideGlass "glass-beside-glass" "a chunk is meshed with two cubes side by side that can be seen through";
        FirstCube "first-cube" "a chunk that was drawn as all air gets a cube";
        FullChunk "full-chunk" "a chunk of cubes with no air has faces to draw";
        CubeBelowZero "cube-below-zero" "a ray from below zero on x or z hits a cube";
        CubeEdge "cube-edge" "a ray hits a cube within 1e-9 of an edge";
        Invalid "invalid" "an operation is refused for a bad number";
        TooLarge "too-large" "an operation is refused for its size";
        OutOfWorld "out-of-world" "an operation is refused for its place";
        EditLimit "edit-limit" "an edit is refused by the limit on edits";
        RadiusLimit "radius-limit" "an edit is refused by the limit on radius";
        VolumeLimit "volume-limit" "an edit is refused by the limit on volume";
        WholeRange "whole-range" "a region spans all of i64 along an axis";
        RayOnGridLine "ray-on-grid-line" "a ray along a line of samples hits";
        RayInChunkFace "ray-in-chunk-face" "a ray within a face between chunks hits";
        HexCorner "hex-corner" "the hex is asked for of a point within 1e-9 of a corner";
        HexSide "hex-side" "a hex ray hits a column's side";
        HexPlant "hex-plant" "a hex ray hits a plant";
        HexGap "hex-gap" "a hex ray hits a strip or triangle between inset tops";
        BoxMoves "box-moves" "a leaf gets a box that is not within its last";
        BoxShrinks "box-shrinks" "a leaf gets a smaller box within its last";
        BadBox "bad-box" "the tree is given a box that is inverted or not finite";
        SortedBoxes "sorted-boxes" "eight new leaves arrive in order along an axis";
        Near2p24 "near-2^24" "a chunk gets a surface near ±2^24, where f32 runs out";
        Near2p31 "near-2^31" "a chunk gets a surface near ±2^31, where i32 runs out";
        Near2p32Chunks "near-2^32-chunks" "a chunk gets a surface near ±2^32 chunks";
        Near2p53 "near-2^53" "a chunk gets a surface near ±2^53, where f64 runs out";
        NearMin "near-i64-min" "a chunk gets a surface near the low end of the world";
        NearMax "near-i64-max" "a chunk gets a surface near the high end of the world";
    }
}
