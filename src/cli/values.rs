//! The values that flags take.

use std::{num::NonZeroUsize, str::FromStr, time::Duration};

use anyhow::{Context, Result};
use fearless_simd::Level;

use crate::{
    campaign::Shard,
    check::Invariant,
    log::{Kind, UnknownName, by_name},
    numeric::simd,
    stage::Waiver,
};

const MAX_JOBS: usize = 1024;

pub(super) fn seconds(text: &str) -> Result<Duration> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).context("give a number of seconds above zero, such as 60")
}

pub(super) fn waiver(text: &str) -> Result<Waiver> {
    // Evidence in brackets has its own `=`.
    let has_evidence = text.find('[').is_some_and(|bracket| !text[..bracket].contains('='));
    let from = text.find("]=").or(text.find(']')).filter(|_| has_evidence).unwrap_or(0);
    let parts = text[from..].find('=').map(|at| (&text[..from + at], &text[from + at + 1..]));
    let parts = parts.filter(|(_, reason)| !reason.trim().is_empty());
    let (name, reason) = parts.context("give NAME=REASON, such as \"seams=cracks at zero are known\"")?;
    Ok(Waiver { name: name.to_owned(), reason: reason.to_owned() })
}

pub(super) fn jobs(text: &str) -> Result<NonZeroUsize> {
    let jobs = text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= MAX_JOBS);
    jobs.with_context(|| format!("give a number from 1 to {MAX_JOBS}"))
}

pub(super) fn shard(text: &str) -> Result<Shard> {
    let shard =
        text.split_once('/').and_then(|(number, of)| Shard::new(number.parse().ok()?, of.parse().ok()?));
    shard.context("give K/N with K from 1 to N, such as 1/4")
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

pub(super) fn width(name: &str) -> Result<Level> {
    let (names, levels): (Vec<_>, Vec<_>) = simd::widths().into_iter().unzip();
    let at = names.iter().position(|known| *known == name);
    at.map(|at| levels[at]).with_context(|| format!("this machine supports {}", names.join(", ")))
}

/// A bare number is MiB. One so large that it must be meant as bytes is not guessed at.
pub(super) fn bytes(text: &str) -> Result<u64> {
    let bytes = parse_size::Config::new().with_binary().with_default_factor(1 << 20).parse_size(text);
    let is_bare = text.trim().parse::<f64>().is_ok();
    let is_clear = |bytes: &u64| *bytes >= 1 << 20 && !(is_bare && *bytes >= 1 << 40);
    bytes.ok().filter(is_clear).context("give a size of 1 MiB or more with its unit, such as 512MiB or 8GiB")
}

pub(super) fn kind(name: &str) -> Result<Kind, UnknownName> {
    by_name("operation", Kind::ALL.iter().copied(), Kind::name, name.trim())
}
