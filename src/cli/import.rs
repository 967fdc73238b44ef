//! `redig import`.

use anyhow::Result;

use super::{Output, Status, args::ImportArgs};

#[cfg(feature = "luanti")]
pub(super) fn run(args: &ImportArgs, out: &mut Output) -> Result<Status> {
    use super::{args::Foreign, files::Target};
    use crate::{
        log::luanti::{MIRRORED, NodeKinds, Rollback},
        report::{count, shown},
    };

    let Foreign::Luanti = args.format;
    let rollback = Rollback::open(&args.input)?;
    let kinds =
        NodeKinds { see_through: &args.see_through, no_cube: &args.no_cube, unpickable: &args.unpickable };
    let imported = Target::new(&args.output, &[&args.input])?.fill(|write| rollback.import(&kinds, write))?;
    let (blocks, bases) = (count(imported.blocks, "block edit"), count(imported.bases, "node"));
    let materials = count(imported.materials, "material");
    out.print(&format!("{}: {blocks}, {bases} of existing terrain, {materials}\n", shown(&args.output)));
    let inferred = count(imported.inferred, "more block edit");
    out.print(&format!("  {inferred} inferred, for changes that the server did not record\n  {MIRRORED}\n"));
    Ok(Status::Held)
}

#[cfg(not(feature = "luanti"))]
pub(super) fn run(_: &ImportArgs, _: &mut Output) -> Result<Status> {
    anyhow::bail!("this program was built without SQLite: build redig with its `luanti` feature")
}
