//! The voxels of a region.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use serde::{Deserialize, Serialize};

use super::packed;
use crate::{
    numeric::{Hasher, canonical, fingerprint},
    space::{Cell, Each, Region, cast},
};

/// Named lists, each with one number for every sample of a region, or for every vertex of a mesh.
pub type Channels = BTreeMap<String, Vec<f32>>;

/// What messages and digests call the list of materials, among the channels.
pub(crate) const MATERIAL: &str = "material";

/// The densities of a region, and any materials and other channels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Samples {
    min: Cell,
    max: Cell,
    #[serde(with = "packed")]
    values: Vec<f32>,
    #[serde(with = "packed", skip_serializing_if = "Vec::is_empty")]
    material: Vec<u16>,
    #[serde(with = "packed", skip_serializing_if = "Channels::is_empty")]
    channels: Channels,
}

#[derive(Deserialize)]
struct Unchecked {
    min: Cell,
    max: Cell,
    #[serde(with = "packed")]
    values: Vec<f32>,
    material: Option<packed::Packed<Vec<u16>>>,
    #[serde(default, with = "packed")]
    channels: Channels,
}

impl TryFrom<Unchecked> for Samples {
    type Error = &'static str;

    fn try_from(Unchecked { min, max, values, material, channels }: Unchecked) -> Result<Self, Self::Error> {
        let mut samples = Samples::new(Region { min, max }, values);
        if let Some(packed::Packed(material)) = material {
            samples = samples.and_then(|samples| samples.with_materials(material));
        }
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
        fits.then_some(Self { min, max, values, material: Vec::new(), channels: Channels::new() })
    }

    /// The same with these materials, but for its air. `None` if the count is wrong.
    pub fn with_materials(self, mut material: Vec<u16>) -> Option<Self> {
        for (material, density) in material.iter_mut().zip(&self.values) {
            *material = if *density > 0.0 { *material } else { 0 };
        }
        (material.len() == self.values.len()).then_some(Self { material, ..self })
    }

    /// The [number](crate::log::Palette) of each sample's material, in the order of the values. Air is 0. The list is
    /// empty in a world without materials.
    pub fn materials(&self) -> &[u16] {
        &self.material
    }

    /// That of one sample, if it lies in the region and the world has materials.
    pub fn material(&self, sample: Cell) -> Option<u16> {
        self.region().contains(sample).then(|| self.material.get(self.region().index(sample)).copied())?
    }

    /// Those of a part of the region.
    pub(crate) fn materials_in(&self, part: Region) -> Vec<u16> {
        let width = cast::index(part.extent()[0]);
        let mut materials = Vec::with_capacity(cast::index(part.volume()));
        for start in part.starts_in(&self.region()) {
            materials.extend_from_slice(self.material.get(start..start + width).unwrap_or_default());
        }
        materials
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

    /// The same lists, as those of a region that starts elsewhere.
    pub(crate) fn moved_to(self, min: Cell) -> Self {
        Self { min, max: min.plus(self.max.minus(self.min).each(cast::saturate)), ..self }
    }

    pub(crate) fn into_lists(self) -> (Vec<f32>, Vec<u16>, Channels) {
        (self.values, self.material, self.channels)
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
        let regions = [self.region(), other.region()];
        copy_overlap(regions, &mut self.values, &other.values);
        if !other.material.is_empty() {
            self.material.resize(self.values.len(), 0);
            copy_overlap(regions, &mut self.material, &other.material);
        }
        for name in BTreeSet::from_iter(self.channels.keys().chain(other.channels.keys()).cloned()) {
            let others = other.channel(&name);
            copy_overlap(regions, self.channels.entry(name).or_insert(vec![0.0; self.values.len()]), &others);
        }
    }

    /// A channel that it lacks is zero.
    fn channel(&self, name: &str) -> Cow<'_, [f32]> {
        self.channels.get(name).map_or_else(|| vec![0.0; self.values.len()].into(), Cow::from)
    }

    /// Each sample whose material or channels differ from those in an earlier read of the same region, with the list's
    /// name and both values.
    pub(crate) fn channel_changes<'a>(&'a self, before: &'a Samples) -> Vec<(Cell, &'a str, [f32; 2])> {
        let mut changes = Vec::new();
        if self.material != before.material {
            let pairs = self.region().cells().zip(before.material.iter().zip(&self.material));
            let changed = pairs.filter(|(_, (old, new))| old != new);
            changes.extend(changed.map(|(cell, (old, new))| (cell, MATERIAL, [*old, *new].map(f32::from))));
        }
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

    /// Chains its materials and channels onto a hash, which stays as it is if it has none, or only channels of zeros.
    pub(crate) fn with_channel_hashes(&self, hash: u64) -> u64 {
        let hash = with_materials(hash, &self.material);
        with_lists(hash, self.channels.iter().filter(|(_, list)| list.iter().any(|value| *value != 0.0)))
    }
}

/// Chains some channels onto a hash, which stays as it is if there are none.
pub(super) fn with_lists<'a>(hash: u64, lists: impl Iterator<Item = (&'a String, &'a Vec<f32>)>) -> u64 {
    lists.fold(hash, |hash, (name, list)| {
        Hasher::default().int(hash).bytes(name.as_bytes()).singles(list).finish()
    })
}

/// Chains a list of materials onto a hash, which stays as it is if the list is empty.
pub(super) fn with_materials(hash: u64, materials: &[u16]) -> u64 {
    if materials.is_empty() {
        return hash;
    }
    let bytes = Vec::from_iter(materials.iter().map(|material| material.to_le_bytes()));
    Hasher::default().int(hash).bytes(bytes.as_flattened()).finish()
}

/// Copies from the second region's list to the first's.
fn copy_overlap<T: Copy>([own, other]: [Region; 2], list: &mut [T], others: &[T]) {
    let shared = own.intersection(&other);
    let width = cast::index(shared.extent()[0]);
    for (to, from) in shared.starts_in(&own).zip(shared.starts_in(&other)) {
        list[to..][..width].copy_from_slice(&others[from..][..width]);
    }
}
