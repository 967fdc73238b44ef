//! One call that tests an engine: [`test()`] in `cargo test`, and [`fuzz_target!`](crate::fuzz_target) under
//! cargo-fuzz. For a binary with redig's whole command line, see `cli::main_with`.

mod fuzzer;

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

pub use fuzzer::Fuzzer;

use crate::{
    campaign::Campaign,
    log::{Encoding, Reader},
    replay::Replay,
    report,
    stage::Engine,
};

/// Replays the logs in `folder`, and then a campaign. A failure is shrunk and kept in `folder`, so that once it is
/// committed it stays a test.
///
/// The campaign makes `REDIG_RUNS` runs from `REDIG_SEED`, or 300 from 1.
///
/// ```no_run
/// use redig::{pipeline::bvh::Bvh, stage::{Engine, LeafId}};
///
/// redig::harness::test("tests/redig", || Engine::reference().with_tree(|_| Bvh::<LeafId>::default()));
/// ```
///
/// # Panics
///
/// With the report, if a log fails or cannot be replayed.
#[track_caller]
pub fn test(folder: impl AsRef<Path>, make: impl Fn() -> Engine + Send + Sync + 'static) {
    match run(folder.as_ref(), make) {
        Ok(summary) => print!("{summary}"),
        Err(failure) => panic!("{failure}"),
    }
}

fn setting(name: &str, default: u64) -> Result<u64, String> {
    let Some(given) = env::var_os(name) else { return Ok(default) };
    given
        .to_str()
        .and_then(|text| text.parse().ok())
        .ok_or_else(|| format!("{name} must be a whole number, not {given:?}"))
}

fn logs(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        entries => entries?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?,
    };
    paths.retain(|path| Encoding::of_name(path).is_some());
    paths.sort();
    Ok(paths)
}

fn run(folder: &Path, make: impl Fn() -> Engine + Send + Sync + 'static) -> Result<String, String> {
    let campaign = Campaign::default().seed(setting("REDIG_SEED", 1)?).runs(setting("REDIG_RUNS", 300)?);
    for path in logs(folder).map_err(|error| format!("cannot read {}: {error}", folder.display()))? {
        let found =
            Reader::open(path).map_err(Into::into).and_then(|log| Replay::default().engine(make()).run(log));
        let found = found.map_err(|error| error.to_string())?;
        if !found.passed() {
            return Err(report::brief(&found));
        }
    }
    let summary = campaign.engine(make).run();
    let mut text = String::new();
    for finding in &summary.findings {
        let path = folder.join(report::file_name(&finding.shrunk));
        let kept =
            fs::create_dir_all(folder).and_then(|()| fs::write(&path, report::log(&finding.shrunk.log)));
        text += &report::reproducer(&finding.shrunk, &path.display().to_string());
        text +=
            &kept.map_or_else(|error| format!("\nIt could not be kept: {error}\n\n"), |()| "\n".to_owned());
    }
    text += &report::campaign(&summary);
    if summary.passed() { Ok(text) } else { Err(text) }
}
