//! What the fuzz targets share.

#[path = "../../tests/common/decoders.rs"]
pub mod decoders;
pub mod framing;
pub mod stages;
