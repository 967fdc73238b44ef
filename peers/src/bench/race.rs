//! Timing two sides in turn.

use std::{fmt::Display, time::Instant};

use super::Options;

const ROUNDS: usize = 5;
/// A row stops short of its rounds, though not of three, once it has taken this many seconds.
const PATIENCE: f64 = 10.0;

#[derive(Clone, Copy)]
pub(super) enum Target {
    /// At least this many times as fast.
    Faster(f64),
    /// At most this many times as slow.
    Slower(f64),
}

impl Target {
    pub(super) fn parts(self) -> (&'static str, f64) {
        match self {
            Target::Faster(goal) => ("faster", goal),
            Target::Slower(goal) => ("slower", goal),
        }
    }

    pub(super) fn is_met(self, ratio: f64) -> bool {
        match self {
            Target::Faster(goal) => ratio >= goal,
            Target::Slower(goal) => ratio <= goal,
        }
    }
}

pub(super) enum Problem {
    Skipped(String),
    Failed(String),
}

impl<E: Display> From<E> for Problem {
    fn from(error: E) -> Self {
        Problem::Failed(error.to_string())
    }
}

pub(super) type Outcome = Result<Race, Problem>;

/// What one side made, and the seconds that it took.
pub(super) type Lap<T> = (T, f64);

/// By the CPU time of this process and of those that it has ended, to which other work on the machine adds little.
#[cfg(unix)]
pub(super) fn timed<T>(work: impl FnOnce() -> T) -> Lap<T> {
    use nix::sys::{
        resource::{UsageWho, getrusage},
        time::TimeValLike,
    };
    let seconds = |who: UsageWho| {
        let usage = getrusage(who).expect("a process may ask about itself");
        (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
    };
    let now = || seconds(UsageWho::RUSAGE_SELF) + seconds(UsageWho::RUSAGE_CHILDREN);
    let start = now();
    (work(), now() - start)
}

#[cfg(not(unix))]
pub(super) use wall_timed as timed;

pub(super) fn wall_timed<T>(work: impl FnOnce() -> T) -> Lap<T> {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

pub(super) struct Race {
    /// Our seconds and theirs, in each round.
    rounds: Vec<[f64; 2]>,
    pub work: String,
}

impl Race {
    /// In every round, `judge` describes the work that both sides did, or says how it differs.
    pub(super) fn run<A, B>(
        options: &Options,
        mut ours: impl FnMut() -> Lap<A>,
        mut theirs: impl FnMut() -> Lap<B>,
        judge: impl Fn(A, B) -> Result<String, Problem>,
    ) -> Outcome {
        let mut race = Race { rounds: Vec::new(), work: String::new() };
        for round in 0..if options.quick { 1 } else { ROUNDS } {
            if round >= 3 && race.rounds.as_flattened().iter().sum::<f64>() > PATIENCE {
                break;
            }
            let ((a, our_seconds), (b, their_seconds)) = (ours(), theirs());
            race.work = judge(a, b)?;
            race.rounds.push([our_seconds, their_seconds]);
        }
        Ok(race)
    }

    /// The lowest, the median and the highest.
    pub(super) fn ratios(&self, target: Target) -> [f64; 3] {
        spread(self.rounds.iter().map(|[ours, theirs]| match target {
            Target::Faster(_) => theirs / ours,
            Target::Slower(_) => ours / theirs,
        }))
    }

    /// Our median and theirs.
    pub(super) fn seconds(&self) -> [f64; 2] {
        [0, 1].map(|side| spread(self.rounds.iter().map(|round| round[side]))[1])
    }
}

fn spread(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let last = values.len() - 1;
    [values[0], (values[last / 2] + values[last.div_ceil(2)]) / 2.0, values[last]]
}

/// Fails unless two counts are within `share` of ours.
pub(super) fn alike(what: &str, ours: usize, theirs: usize, share: f64) -> Result<(), Problem> {
    if ours.abs_diff(theirs) as f64 <= share * ours as f64 {
        Ok(())
    } else {
        Err(format!("the sides differ in {what}: {ours} against {theirs}").into())
    }
}

/// Fails unless two sides gave the same answers.
pub(super) fn same<T: PartialEq>(what: &str, ours: &T, theirs: &T) -> Result<(), Problem> {
    if ours == theirs { Ok(()) } else { Err(format!("the sides differ in {what}").into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sides_that_did_other_work_fail() {
        assert!(alike("hits", 100, 102, 0.02).is_ok() && alike("hits", 100, 97, 0.02).is_err());
        assert!(same("keys", &[1, 2], &[1, 2]).is_ok() && same("keys", &[1, 2], &[2, 1]).is_err());
    }

    #[test]
    fn a_ratio_is_the_median_of_the_rounds() {
        let race = Race { rounds: vec![[1.0, 8.0], [2.0, 4.0], [1.0, 4.0]], work: String::new() };
        assert_eq!(race.ratios(Target::Faster(1.0)), [2.0, 4.0, 8.0]);
        assert_eq!(race.ratios(Target::Slower(1.0)), [0.125, 0.25, 0.5]);
        assert!(Target::Faster(4.0).is_met(4.0) && !Target::Slower(0.2).is_met(0.25));
    }
}
