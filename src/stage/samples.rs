//! The voxels of a region.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use serde::{Deserialize, Serialize};

use crate::{
    log::real,
    numeric::{Hasher, canonical, fingerprint},
    space::{Cell, Each, Region, cast},
};

/// Named lists, each with one number for every sample of a region, or for every vertex of a mesh.
pub type Channels = BTreeMap<String, Vec<f32>>;

/// The densities of a region, and any other channels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Samples {
    min: Cell,
    max: Cell,
    #[serde(with = "real")]
    values: Vec<f32>,
    #[serde(with = "real", skip_serializing_if = "Channels::is_empty")]
    channels: Channels,
}

#[derive(Deserialize)]
struct Unchecked {
    min: Cell,
    max: Cell,
    #[serde(with = "real")]
    values: Vec<f32>,
    #[serde(default, with = "real")]
    channels: Channels,
}

impl TryFrom<Unchecked> for Samples {
    type Error = &'static str;

    fn try_from(Unchecked { min, max, values, channels }: Unchecked) -> Result<Self, Self::Error> {
        let samples = Samples::new(Region { min, max }, values);
        samples
            .and_then(|samples| samples.with_channels(channels))
            .ok_or("a list does not fill `min` to `max`")
    }
}

impl Samples {
    /// Takes one value for each sample of `region`, x fastest, then y, then z. `None` if the count is wrong.
    pub fn new(region: Region, values: Vec<f32>) -> Option<Self> {
        let Region { min, max } = region;
        let fits = region.volume() == values.len() as u128;
        fits.then_some(Self { min, max, values, channels: Channels::new() })
    }

    /// The same with these channels. `None` if the count of any is wrong.
    pub fn with_channels(self, channels: Channels) -> Option<Self> {
        channels.values().all(|list| list.len() == self.values.len()).then_some(Self { channels, ..self })
    }

    /// What each sample holds beside its density, in the order of the values.
    pub fn channels(&self) -> &Channels {
        &self.channels
    }

    /// The samples that it holds.
    pub fn region(&self) -> Region {
        Region { min: self.min, max: self.max }
    }

    /// All values: x fastest, then y, then z.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The same, to change.
    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    pub(crate) fn into_lists(self) -> (Vec<f32>, Channels) {
        (self.values, self.channels)
    }

    /// One sample, if it lies in the region.
    pub fn get(&self, sample: Cell) -> Option<f32> {
        self.region().contains(sample).then(|| self.values[self.region().index(sample)])
    }

    /// The number of samples along each axis.
    pub fn extent(&self) -> [usize; 3] {
        self.region().extent().each(cast::index)
    }

    /// Takes over the values of `other` where the two overlap.
    pub fn overlay(&mut self, other: &Samples) {
        let (own, shared) = (self.region(), self.region().intersection(&other.region()));
        let width = cast::index(shared.extent()[0]);
        let copy = |list: &mut [f32], others: &[f32]| {
            for (to, from) in shared.starts_in(&own).zip(shared.starts_in(&other.region())) {
                list[to..][..width].copy_from_slice(&others[from..][..width]);
            }
        };
        copy(&mut self.values, &other.values);
        for name in BTreeSet::from_iter(self.channels.keys().chain(other.channels.keys()).cloned()) {
            let others = other.channel(&name);
            copy(self.channels.entry(name).or_insert(vec![0.0; self.values.len()]), &others);
        }
    }

    /// A channel that it lacks is zero.
    fn channel(&self, name: &str) -> Cow<'_, [f32]> {
        self.channels.get(name).map_or_else(|| vec![0.0; self.values.len()].into(), Cow::from)
    }

    /// Each sample whose channels differ from those in an earlier read of the same region, with the channel's name and
    /// both values.
    pub(crate) fn channel_changes<'a>(&'a self, before: &'a Samples) -> Vec<(Cell, &'a str, [f32; 2])> {
        let mut changes = Vec::new();
        for name in BTreeSet::from_iter(self.channels.keys().chain(before.channels.keys())) {
            let (old, new) = (before.channel(name), self.channel(name));
            let pairs = self.region().cells().zip(old.iter().zip(&*new));
            let changed = pairs.filter(|(_, (old, new))| canonical(**old) != canonical(**new));
            changes.extend(changed.map(|(cell, (old, new))| (cell, &**name, [*old, *new])));
        }
        changes
    }

    /// A quick hash of all that it holds, which nothing stores.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.with_channel_hashes(fingerprint::of_values(&self.values))
    }

    /// Chains its channels onto a hash, which stays as it is if they are all zero.
    pub(crate) fn with_channel_hashes(&self, hash: u64) -> u64 {
        with_lists(hash, self.channels.iter().filter(|(_, list)| list.iter().any(|value| *value != 0.0)))
    }
}

/// Chains some channels onto a hash, which stays as it is if there are none.
pub(super) fn with_lists<'a>(hash: u64, lists: impl Iterator<Item = (&'a String, &'a Vec<f32>)>) -> u64 {
    lists.fold(hash, |hash, (name, list)| {
        Hasher::default().int(hash).bytes(name.as_bytes()).singles(list).finish()
    })
}
