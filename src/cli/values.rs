//! The values that flags take.

use std::{num::NonZeroUsize, str::FromStr, time::Duration};

use fearless_simd::Level;

use crate::{campaign::Shard, check::Invariant, log::UnknownName, numeric::simd};

const MAX_JOBS: usize = 1024;

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("give a number of seconds above zero, such as 60")
}

pub(super) fn waiver(text: &str) -> Result<(String, String), &'static str> {
    // Evidence in brackets has its own `=`.
    let has_evidence = text.find('[').is_some_and(|bracket| !text[..bracket].contains('='));
    let from = text.find(']').filter(|_| has_evidence).unwrap_or(0);
    let parts = text[from..].find('=').map(|at| (&text[..from + at], &text[from + at + 1..]));
    let parts = parts.filter(|(_, reason)| !reason.trim().is_empty());
    parts
        .map(|(name, reason)| (name.to_owned(), reason.to_owned()))
        .ok_or("give NAME=REASON, such as \"seams=cracks at zero are known\"")
}

pub(super) fn jobs(text: &str) -> Result<NonZeroUsize, String> {
    let jobs = text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= MAX_JOBS);
    jobs.ok_or_else(|| format!("give a number from 1 to {MAX_JOBS}"))
}

pub(super) fn shard(text: &str) -> Result<Shard, &'static str> {
    let shard =
        text.split_once('/').and_then(|(number, of)| Shard::new(number.parse().ok()?, of.parse().ok()?));
    shard.ok_or("give K/N with K from 1 to N, such as 1/4")
}

#[derive(Clone)]
pub(super) struct Checks(pub Vec<Invariant>);

impl FromStr for Checks {
    type Err = UnknownName;

    fn from_str(names: &str) -> Result<Self, UnknownName> {
        match names {
            "all" => Ok(Invariant::ALL.to_vec()),
            "none" => Ok(Vec::new()),
            _ => names.split(',').map(|name| name.trim().parse()).collect(),
        }
        .map(Checks)
    }
}

pub(super) fn width(name: &str) -> Result<Level, String> {
    let (names, levels): (Vec<_>, Vec<_>) = simd::widths().into_iter().unzip();
    let at = names.iter().position(|known| *known == name);
    at.map(|at| levels[at]).ok_or_else(|| format!("this machine has {}", names.join(", ")))
}

/// A bare number is MiB. One so large that it must be meant as bytes is not guessed at.
pub(super) fn bytes(text: &str) -> Result<u64, &'static str> {
    let bytes = parse_size::Config::new().with_binary().with_default_factor(1 << 20).parse_size(text);
    let is_bare = text.trim().parse::<f64>().is_ok();
    let is_clear = |bytes: &u64| *bytes >= 1 << 20 && !(is_bare && *bytes >= 1 << 40);
    bytes.ok().filter(is_clear).ok_or("give a size of 1 MiB or more with its unit, such as 512MiB or 8GiB")
}
