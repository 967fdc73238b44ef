//! The rare situations that a campaign counts.

crate::log::named! {
    /// Something rare that happened in a replay. It is told from what the stages were given and gave, not from
    /// what the generator meant, so a campaign that never reached one has not tested it.
    #[derive(serde::Deserialize)]
    pub enum Situation "situation" {
        BlockOnBorder "block-on-border" "a block changes the meshes of several chunks";
        BlockOnCorner "block-on-corner" "a block changes the meshes of eight chunks";
        EditOverEdit "edit-over-edit" "an edit's bounds overlap those of the previous edit";
        UndoOverEdit "undo-over-edit" "an edit that overlaps the previous edit is undone";
        LargeEdit "large-edit" "an edit's bounds contain more than 48³ cells";
        HugeDensity "huge-density" "edits add up to a density beyond ±32,768";
        ExactZero "exact-zero" "a chunk with a surface has a sample of exactly zero";
        EmptiedMesh "emptied-mesh" "a drawn chunk's new mesh is empty";
        HugeMesh "huge-mesh" "a mesh has more than 65,536 vertices";
        DirtyInFlight "dirty-in-flight" "a chunk is marked dirty while its job runs";
        OvertakenJob "overtaken-job" "a job will finish before an older job for the same chunk";
        UnloadInFlight "unload-in-flight" "a chunk is unloaded while its job runs";
        CrashInFlight "crash-in-flight" "the engine crashes while chunks wait or their jobs run";
        OutOfView "out-of-view" "the camera moves so far that the view unloads chunks";
        ZeroChunkBudget "zero-chunk-budget" "a frame has a budget of 0 chunks while chunks are waiting";
        ZeroUploadBudget "zero-upload-budget"
            "a frame has a budget of 0 bytes while a mesh is waiting for upload";
        CameraOverBacklog "camera-over-backlog" "the camera moves while more than 32 chunks wait";
        PaintAlone "paint-alone" "an edit changes a solid sample's material without changing any density";
        HighMaterial "high-material" "a mesh has a material number above 255";
        GlassBesideGlass "glass-beside-glass" "a chunk is meshed with two adjacent transparent cubes";
        FirstCube "first-cube" "a cube is placed in a chunk that was meshed as all air";
        FullChunk "full-chunk" "a chunk of cubes with no air has faces to draw";
        CubeBelowZero "cube-below-zero" "a ray that starts at negative x or z hits a cube";
        CubeEdge "cube-edge" "a ray hits a cube within 1e-9 of an edge";
        Invalid "invalid" "an operation is refused for an invalid number";
        TooLarge "too-large" "an operation is refused as too large";
        OutOfWorld "out-of-world" "an operation is refused as outside the world";
        EditLimit "edit-limit" "an edit is refused by the limit on edits";
        RadiusLimit "radius-limit" "an edit is refused by the limit on radius";
        VolumeLimit "volume-limit" "an edit is refused by the limit on volume";
        WholeRange "whole-range" "a region spans all of i64 along an axis";
        RayOnGridLine "ray-on-grid-line" "a ray that runs along a grid line hits";
        RayInChunkFace "ray-in-chunk-face" "a ray that lies in the plane between two chunks hits";
        HexCorner "hex-corner" "a hex is looked up for a point within 1e-9 of a hex corner";
        HexSide "hex-side" "a hex ray hits a column's side";
        HexPlant "hex-plant" "a hex ray hits a plant";
        HexGap "hex-gap" "a hex ray hits a strip or triangle between inset tops";
        BoxMoves "box-moves" "a leaf's new box extends outside its previous box";
        BoxShrinks "box-shrinks" "a leaf's box shrinks within its previous box";
        BadBox "bad-box" "the tree is given a box that is inverted or not finite";
        SortedBoxes "sorted-boxes" "eight new leaves are inserted in sorted order along an axis";
        Near2p24 "near-2^24" "a chunk gets a surface near ±2^24, where f32 loses integer precision";
        Near2p31 "near-2^31" "a chunk gets a surface near ±2^31, where i32 overflows";
        Near2p32Chunks "near-2^32-chunks" "a chunk gets a surface near ±2^32 chunks";
        Near2p53 "near-2^53" "a chunk gets a surface near ±2^53, where f64 loses integer precision";
        NearMin "near-i64-min" "a chunk gets a surface near the low end of the world";
        NearMax "near-i64-max" "a chunk gets a surface near the high end of the world";
    }
}
