//! Materials, their names, and a world's palette of them.

use std::{collections::HashMap, fmt, ops::Deref};

use arrayvec::ArrayString;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    constructor, defaults,
    error::{Problem, clipped, is_obeyed, suggest},
    setters,
};

/// The name of what is not solid. Every world knows it.
pub const AIR: &str = "air";
/// The most materials in a world.
pub const MAX_MATERIALS: usize = 32_767;
const MAX_NAME_BYTES: usize = 120;

/// A material as an edit names it. It is held in place, so that an edit can be copied.
///
/// A name has at most 120 bytes. A longer one is cut short, and is then known to no world.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialName(ArrayString<{ MAX_NAME_BYTES + 8 }>);

impl From<&str> for MaterialName {
    fn from(name: &str) -> Self {
        let inline = |name: &str| ArrayString::from(name).ok();
        Self(inline(name).or_else(|| inline(&clipped(name, MAX_NAME_BYTES + 4))).unwrap_or_default())
    }
}

impl Deref for MaterialName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for MaterialName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for MaterialName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for MaterialName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(String::deserialize(deserializer)?.as_str().into())
    }
}

/// What a solid sample can be made of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Material {
    /// What the log calls it.
    pub name: String,
    /// Whether its cube hides the faces that look at it. Glass does not.
    #[serde(default = "yes")]
    pub opaque: bool,
    /// Whether a ray stops at its cube. One through water may not.
    #[serde(default = "yes")]
    pub pickable: bool,
    /// Whether it fills its cell. A plant or a slab does not, and may be drawn and picked in any way there.
    #[serde(default = "yes")]
    pub cube: bool,
    /// Whether a whole engine has it flow or fall by itself.
    #[serde(default)]
    pub moves: bool,
}

defaults! {
    yes: bool = true;
}
constructor!(Material { name: &str; opaque: true, pickable: true, cube: true, moves: false });
setters!(Material { opaque: bool, pickable: bool, cube: bool, moves: bool });

impl Material {
    /// Whether it has every default but its name.
    pub(crate) fn is_plain(&self) -> bool {
        self.opaque && self.pickable && self.cube && !self.moves
    }
}

/// A world's materials by number: 0 is air, and the others count from 1 in the world's order.
///
/// ```
/// use redig::log::{Material, Palette};
///
/// let palette = Palette::new(vec![Material::new("dirt"), Material::new("glass").opaque(false)]).unwrap();
/// assert_eq!((palette.number("glass"), palette.name(0)), (Some(2), Some("air")));
/// assert!(palette.get(1).unwrap().opaque && palette.get(0).is_none());
/// ```
#[derive(Clone, Debug)]
pub struct Palette {
    materials: Vec<Material>,
    numbers: HashMap<String, u16>,
}

impl Default for Palette {
    /// One plain "stone".
    fn default() -> Self {
        Self::new(vec![Material::new("stone")]).expect("it is a legal list")
    }
}

impl Palette {
    /// `None` if the list is empty or too long, or a name is repeated or impossible.
    pub fn new(materials: Vec<Material>) -> Option<Self> {
        Self::checked(materials).ok()
    }

    pub(crate) fn checked(materials: Vec<Material>) -> Result<Self, Problem> {
        if materials.is_empty() {
            return Err(Problem::new("`materials` is empty")
                .help("list at least one material, or leave the field out"));
        } else if materials.len() > MAX_MATERIALS {
            let count = materials.len();
            return Err(Problem::new(format!(
                "`materials` has {count} entries, and the limit is {MAX_MATERIALS}"
            )));
        }
        let mut numbers = HashMap::new();
        for (number, Material { name, .. }) in (1..).zip(&materials) {
            let wrong = |problem: &str| {
                Problem::new(format!("the material `{}` {problem}", clipped(name, 48))).item(name, 0)
            };
            if name == AIR {
                return Err(wrong("is built in").help("take it out of `materials`"));
            } else if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(is_obeyed) {
                return Err(wrong(&format!(
                    "needs a name of 1 to {MAX_NAME_BYTES} bytes, with no control character"
                )));
            } else if numbers.insert(name.clone(), number).is_some() {
                return Err(wrong("is repeated in `materials`").help("keep one of the two").item(name, 1));
            }
        }
        Ok(Self { materials, numbers })
    }

    /// All of them, in the world's order. The terrain is of the first.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The material that has a number. Air is none.
    #[inline]
    pub fn get(&self, number: u16) -> Option<&Material> {
        self.materials.get(usize::from(number).checked_sub(1)?)
    }

    /// The name that goes with a number, that of air too.
    pub fn name(&self, number: u16) -> Option<&str> {
        if number == 0 { Some(AIR) } else { self.get(number).map(|material| &*material.name) }
    }

    /// The number that goes with a name, that of air too.
    pub fn number(&self, name: &str) -> Option<u16> {
        if name == AIR { Some(0) } else { self.numbers.get(name).copied() }
    }

    /// A number for a message: its name, if it has one.
    pub(crate) fn describe(&self, number: u16) -> String {
        self.name(number).map_or(format!("material {number}, which the world lacks"), str::to_owned)
    }

    pub(super) fn require(&self, name: &str) -> Result<(), Problem> {
        if self.number(name).is_some() {
            return Ok(());
        }
        let names = self.materials.iter().map(|material| &*material.name);
        let help = clipped(&suggest(name, &Vec::from_iter(names.chain([AIR]))), 200);
        Err(Problem::new(format!("unknown material `{}`", clipped(name, 48)))
            .help(help)
            .field("material")
            .item(name, 0))
    }
}
