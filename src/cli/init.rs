//! `redig init`.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{
    Output, Status,
    args::{InitArgs, Language},
    config,
    quote::quoted_path,
    subject::flag,
};
use crate::report::{
    files::{Destination, make_folder},
    shown,
};

const MANIFEST: &str = r#"[package]
name = "redig-adapter"
edition = "2024"
publish = false

[dependencies]
serde_json = "1"

[workspace]
"#;

const SETTINGS: &str = r#"
[fuzz]
runs = 200

# To waive a known bug, copy the `code` row of its report into `name`, and leave out `op=...`:
# [[waivers]]
# name = "faces.missing[side=+x]"
# reason = "the neighbouring chunk is not remeshed"
"#;

/// The adapter comes first.
fn files(language: Language) -> Vec<(&'static str, String)> {
    let python = if cfg!(windows) { "python redig_adapter.py" } else { "python3 redig_adapter.py" };
    let (name, text, build, engine) = match language {
        Language::Python => {
            ("redig_adapter.py", include_str!("../../examples/init/adapter.py"), None, python)
        }
        Language::Javascript => (
            "redig-adapter.mjs",
            include_str!("../../examples/init/adapter.mjs"),
            None,
            "node redig-adapter.mjs",
        ),
        Language::Cpp => (
            "redig-adapter.cpp",
            include_str!("../../examples/init/adapter.cpp"),
            Some("c++ -std=c++17 -O1 redig-adapter.cpp -o redig-adapter"),
            if cfg!(windows) { "redig-adapter" } else { "./redig-adapter" },
        ),
        Language::Rust => (
            "redig-adapter/src/main.rs",
            include_str!("../../examples/init/adapter.rs"),
            Some(
                "cargo build --release --manifest-path redig-adapter/Cargo.toml --target-dir redig-adapter/target",
            ),
            if cfg!(windows) {
                r"redig-adapter\target\release\redig-adapter"
            } else {
                "redig-adapter/target/release/redig-adapter"
            },
        ),
    };
    let build = build.map(|build| format!("build = '{build}'\n")).unwrap_or_default();
    let mut files =
        vec![(name, text.to_owned()), (config::NAME, format!("{build}engine = '{engine}'\n{SETTINGS}"))];
    if let Language::Rust = language {
        files.push(("redig-adapter/Cargo.toml", MANIFEST.to_owned()));
    }
    files
}

pub(super) fn run(InitArgs { language, out: folder }: &InitArgs, out: &mut Output) -> Result<Status> {
    let folder = folder.strip_prefix(".").unwrap_or(folder);
    let files = Vec::from_iter(files(*language).into_iter().map(|(name, text)| (folder.join(name), text)));
    for (path, _) in &files {
        ensure!(path.symlink_metadata().is_err(), "{} already exists, so nothing was written", shown(path));
    }
    for (path, text) in &files {
        path.parent().map(make_folder).transpose()?;
        Destination::new(path, &[])?.write(text)?;
        out.print(&format!("wrote {}\n", shown(path)));
    }
    let config = flag("config", (folder != Path::new("")).then(|| quoted_path(&folder.join(config::NAME))));
    out.print(&format!(
        "\nThe adapter passes as written. In {}, make the functions of `Game` call your engine. Then run:\n  \
         redig doctor{config}\n  redig fuzz{config}\n",
        shown(&files[0].0)
    ));
    Ok(Status::Held)
}
