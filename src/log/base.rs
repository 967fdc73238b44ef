//! The samples of a `base` or a `write`, in both encodings.

use std::iter;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{
    AIR, MaterialList, constructor,
    real::{Real, Reals},
    runs::{self, Run, StoredMaterials},
    setters,
};
use crate::space::Cell;

/// A shorter list of densities is written out, as it is easier to read.
const SHORT_LIST: usize = 8;

/// The samples of a region. A `base` puts them under the edits, and a `write` is an edit that sets them.
///
/// ```
/// use redig::log::{Base, Op};
///
/// let column = Base::of_materials([0, 0, 0], [1, 2, 1], ["stone", "air"].into_iter().collect());
/// assert_eq!(column.density, [8.0, -8.0]);
/// let paste = Op::Write(column);
/// ```
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Fields")]
#[non_exhaustive]
pub struct Base {
    /// The first sample.
    pub min: Cell,
    /// The number of samples along each axis.
    pub size: [i64; 3],
    /// One value a sample: x fastest, then y, then z.
    pub density: Vec<f64>,
    /// In the same order. Without it, and where it has "air", the material stays as it is.
    pub material: Option<MaterialList>,
}

constructor!(Base { min: impl Into<Cell>, size: [i64; 3], density: Vec<f64>; material: None });
setters!(Base { material: MaterialList });

fn implied_densities(material: &MaterialList) -> Vec<f64> {
    material.map(|name| if name == AIR { -8.0 } else { 8.0 })
}

impl Base {
    /// Samples of those materials, with a density of 8, or -8 for "air".
    pub fn of_materials(min: impl Into<Cell>, size: [i64; 3], material: MaterialList) -> Self {
        Self::new(min, size, implied_densities(&material)).material(material)
    }

    /// The part of its memory that a short line can make large.
    pub(crate) fn list_bytes(&self) -> usize {
        size_of_val(&self.density[..]) + self.material.as_ref().map_or(0, MaterialList::bytes)
    }

    /// `None` if its materials imply them.
    fn density_runs(&self) -> Option<Vec<(u32, Real)>> {
        let is_implied = self.material.as_ref().is_some_and(|list| implied_densities(list) == self.density);
        let is_long = self.density.len() > SHORT_LIST;
        let runs = runs::runs(&self.density, |a, b| is_long && a.to_bits() == b.to_bits());
        (!is_implied).then(|| runs.map(|(count, density)| (count, density.store())).collect())
    }

    /// Its fields as a text log has them. An engine is sent plain lists.
    pub(super) fn in_runs(&self) -> impl Serialize {
        let density =
            self.density_runs().map(|runs| Vec::from_iter(runs.into_iter().map(|run| Run(run.0, run.1))));
        Text {
            min: self.min,
            size: self.size,
            density,
            material: self.material.as_ref().map(MaterialList::in_runs),
        }
    }
}

#[derive(Serialize)]
struct Text<D, M> {
    min: Cell,
    size: [i64; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    density: Option<D>,
    #[serde(skip_serializing_if = "Option::is_none")]
    material: Option<M>,
}

/// What a binary record may have after its plain list of densities. That list is empty if these give them.
#[derive(Serialize, Deserialize)]
struct StoredRuns {
    material: Option<StoredMaterials>,
    density: Option<Vec<(u32, Real)>>,
}

impl Serialize for Base {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { min, size, .. } = *self;
        if serializer.is_human_readable() {
            let density = Some(self.density.store());
            return Text { min, size, density, material: self.material.as_ref() }.serialize(serializer);
        }
        let material = self.material.as_ref().map(MaterialList::stored);
        match self.density_runs() {
            // A run takes a byte more than a plain density.
            Some(runs) if material.is_none() && 9 * runs.len() >= 8 * self.density.len() => {
                (min, size, self.density.store()).serialize(serializer)
            }
            density => {
                (min, size, Vec::<Real>::new(), Some(StoredRuns { material, density })).serialize(serializer)
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    min: Cell,
    size: [i64; 3],
    #[serde(default, deserialize_with = "runs::densities")]
    density: Option<Vec<f64>>,
    material: Option<LastField>,
}

/// The materials, and in a binary record the densities that come as runs.
struct LastField(Option<MaterialList>, Option<Vec<f64>>);

impl<'de> Deserialize<'de> for LastField {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return MaterialList::deserialize(deserializer).map(|material| Self(Some(material), None));
        }
        let StoredRuns { material, density } = StoredRuns::deserialize(deserializer)?;
        let damaged = || de::Error::custom("the runs are impossible");
        let material = material.map(|stored| stored.load().ok_or_else(damaged)).transpose()?;
        let density = match density {
            Some(runs) => {
                let runs = runs::within_limit(&runs).ok_or_else(damaged)?;
                Some(runs.flat_map(|(count, Real(density))| iter::repeat_n(density, count)).collect())
            }
            None => material.as_ref().map(implied_densities),
        };
        Ok(Self(material, density))
    }
}

impl TryFrom<Fields> for Base {
    type Error = &'static str;

    fn try_from(Fields { min, size, density, material }: Fields) -> Result<Self, Self::Error> {
        let LastField(material, in_runs) = material.unwrap_or(LastField(None, None));
        let density = in_runs.or(density).or_else(|| material.as_ref().map(implied_densities));
        Ok(Self { min, size, density: density.ok_or("missing field `density`, or `material`")?, material })
    }
}
