//! An operation as one line of text.

use std::{collections::BTreeMap, io};

use super::{
    Decoder, parse,
    source::Source,
    spaced::Spaced,
    tree::{Kind, Node},
};
use crate::log::{Op, decoded::Decoded};

/// Finding the defaults reads a line again for each field, and nobody reads one that is longer than this.
const MAX_TERSE_BYTES: usize = 64 << 10;

/// Longer lists of materials are stored terrain, an eighth of which would be spaces.
const MAX_SPACED_SAMPLES: usize = 1000;

/// No name can hold one of these, since its quotes would be escaped.
const MATERIAL_DEFAULTS: [&str; 4] =
    [r#", "opaque": true"#, r#", "pickable": true"#, r#", "cube": true"#, r#", "moves": false"#];

/// With its newline. If `terse`, without the fields that have their defaults, and with `3` for `3.0`.
pub(in crate::log) fn line(op: &Op, terse: bool) -> io::Result<Vec<u8>> {
    let mut bytes = if let Op::Base(samples) | Op::Write(samples) = op {
        let tight = samples.material.as_ref().is_some_and(|list| list.len() > MAX_SPACED_SAMPLES);
        Spaced { terse, tight }.print(&BTreeMap::from([(op.name(), samples.in_runs())]))?
    } else {
        Spaced { terse, tight: false }.print(op)?
    };
    if terse
        && bytes.len() <= MAX_TERSE_BYTES
        && let Some(shorter) = without_defaults(op, &bytes)
    {
        bytes = shorter.into_bytes();
    }
    bytes.push(b'\n');
    Ok(bytes)
}

/// The reader has the last word on what a default is: a field goes if the line reads the same without it.
fn without_defaults(op: &Op, line: &[u8]) -> Option<String> {
    let mut source = Source::new(line);
    let tokens = parse::tokens(&mut source, 0).ok()?;
    let Kind::Object(mut outer) = Node::new(&source.text, &tokens).kind() else { return None };
    let Kind::Object(members) = outer.next()?.value.kind() else { return None };
    // Each field ends with a comma and a space, or with the two closing braces.
    let ends = members.clone().skip(1).map(|next| next.start).chain([line.len()]).map(|next| next - 2);
    let mut fields = Vec::from_iter(members.zip(ends).map(|(member, end)| &source.text[member.start..end]));
    let join = |fields: &[&str]| format!("{{\"{}\": {{{}}}}}", op.name(), fields.join(", "));
    // Bytes are compared, since NaN is not equal to itself.
    let stored = |op: &Op| postcard::to_stdvec(op).ok();
    for at in (0..fields.len()).rev() {
        let field = fields.remove(at);
        let read = Decoder::new(join(&fields).as_bytes()).next();
        if !matches!(read, Ok(Decoded::Op(_, read)) if stored(&read) == stored(op)) {
            fields.insert(at, field);
        }
    }
    // They are the last field of a world.
    let materials = fields.pop_if(|field| field.starts_with("\"materials\"")).map(|list| {
        MATERIAL_DEFAULTS.iter().fold(list.to_owned(), |list, default| list.replace(default, ""))
    });
    fields.extend(materials.as_deref());
    Some(join(&fields))
}
