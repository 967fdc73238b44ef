//! The program in each report beside a log runs as a test. Some need a release build.

macro_rules! reports {
    ($($name:ident $path:literal)*) => {$(
        #[doc = include_str!(concat!("../../corpora/peers/", $path, ".md"))]
        mod $name {}
    )*};
}

reports! {
    isomesh_stale_normals "isomesh/stale-normals"
    isomesh_nan_normal "isomesh/nan-normal"
    isomesh_chunk_wraps "isomesh/chunk-wraps"
    isomesh_last_cell_overflows "isomesh/last-cell-overflows"
    parry3d_margin_margin_outside_parent "parry3d-margin/margin-outside-parent"
    parry3d_rebuild_rebuild_doubles_leaves "parry3d-rebuild/rebuild-doubles-leaves"
    parry3d_sparse_build "parry3d/sparse-build"
    parry3d_ray_in_face "parry3d/ray-in-face"
    parry3d_rebuild_vast_box "parry3d-rebuild/vast-box"
    bvh_build_vast_box "bvh-build/vast-box"
    obvhs_cwbvh_negative_zero "obvhs-cwbvh/negative-zero"
    obvhs_ray_in_face "obvhs/ray-in-face"
    obvhs_build_endless_box "obvhs-build/endless-box"
    hexx_far_line "hexx/far-line"
}
