//! Finding which earlier logs a failure needs, when the engine carries state from one log to the next.

use super::Campaign;
use crate::check::Violation;

/// So many of the logs before a failure are tried.
const MAX_EARLIER: usize = 1024;

/// The violation of the log of `seed`, in a new process that has served the logs of `earlier` first.
fn fails_after(campaign: &Campaign, earlier: &[u64], seed: u64) -> Option<Violation> {
    let replay = campaign.shrinker.replay(false, &campaign.shrinker.checks).in_new_process();
    let run = |seed: &u64| {
        replay.begin_log(*seed);
        replay.run_ops("generated", campaign.generator.log(*seed)).ok()
    };
    earlier.iter().for_each(|seed| _ = run(seed));
    run(&seed)?.violations.into_iter().next()
}

/// A few of the seeds in `earlier` after whose logs that of `seed` fails, and its violation then.
pub(super) fn needed(campaign: &Campaign, earlier: &[u64], seed: u64) -> Option<(Vec<u64>, Violation)> {
    let attempt = |seeds: &[u64]| {
        let violation = (!campaign.shrinker.stopped()).then(|| fails_after(campaign, seeds, seed))??;
        Some((seeds.to_vec(), violation))
    };
    let most = earlier.len().min(MAX_EARLIER);
    let mut counts = (0..=most.next_power_of_two().ilog2()).map(|power| most.min(1 << power));
    let mut best = counts.find_map(|count| attempt(&earlier[earlier.len() - count..]))?;
    while best.0.len() > 1 {
        let (older, newer) = best.0.split_at(best.0.len() / 2);
        let Some(half) = attempt(older).or_else(|| attempt(newer)) else { break };
        best = half;
    }
    Some(best)
}
