//! What must hold of the decoders for any bytes. The fuzz targets and the replay of their corpora share it.

use redig::{
    log::{Edit, Encoding, Op, Reader, Writer},
    pipeline::diff::DiffLayer,
};

fn write(ops: &[Op], encoding: Encoding) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), encoding).expect("memory takes a header");
    ops.iter().for_each(|op| writer.write(op).expect("what was read can be written"));
    writer.finish().expect("memory flushes")
}

/// An error names the log and is safe to print, and what was read before it survives both encodings.
/// Returns whether all of it was read.
pub fn log(bytes: &[u8]) -> bool {
    let (mut reader, mut ops, mut errors) = (Reader::new(bytes, "input"), Vec::new(), Vec::new());
    reader
        .by_ref()
        .for_each(|record| record.map_or_else(|error| errors.push(error), |record| ops.push(record.op)));
    errors.extend(reader.cut_off().cloned());
    assert!(errors.len() <= 1 && (ops.len() + errors.len()) > 0, "{errors:?}");
    for message in errors.iter().map(ToString::to_string) {
        assert!(
            message.starts_with("input") && !message.contains(|c: char| c.is_control() && c != '\n'),
            "{message:?}"
        );
    }
    // Bytes are compared, since NaN is not equal to itself.
    let stored = write(&ops, Encoding::Binary);
    for written in [&stored, &write(&ops, Encoding::Text)].into_iter().filter(|_| !ops.is_empty()) {
        let again = Reader::new(&written[..], "written")
            .map(|record| record.expect("what was written can be read").op);
        assert!(write(&Vec::from_iter(again), Encoding::Binary) == stored, "{ops:?} changed on the way");
    }
    errors.is_empty()
}

/// A layer that opens can be saved again without loss, read, and undone. Returns whether it opened.
pub fn save(bytes: &[u8]) -> bool {
    let Ok(mut layer) = DiffLayer::load_at_most(bytes, 1 << 16) else { return false };
    let saved = layer.save();
    let again = DiffLayer::load(&saved).expect("what was saved can be loaded");
    assert!(again.save() == saved, "the layer changed on the way");
    let centre = |edit: &Edit| match edit {
        Edit::Sphere(sphere) => sphere.at.cell(),
        Edit::Box(cuboid) => cuboid.at.cell(),
        Edit::Capsule(capsule) => capsule.at.cell(),
        Edit::Block(block) => Some(block.cell),
        Edit::Fill(fill) => Some(fill.min),
        _ => None,
    };
    let cells: Vec<_> = layer.edits().iter().filter_map(centre).chain([[0; 3].into()]).collect();
    assert!(cells.iter().all(|cell| layer.density(*cell) == again.density(*cell)));
    while layer.undo().is_some() {}
    assert!(cells.iter().all(|cell| layer.offset(*cell) == 0.0), "undo left an offset");
    true
}
