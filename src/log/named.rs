//! Enums whose variants have a name and a summary, and finding one by its name.

use super::error::{printable, suggest};

/// Nothing of a kind has that name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {noun} `{name}`: {help}")]
pub struct UnknownName {
    noun: &'static str,
    name: String,
    help: String,
}

/// The one of `all` that has a name.
pub(crate) fn by_name<T: Copy>(
    noun: &'static str,
    all: impl Iterator<Item = T>,
    name_of: impl Fn(T) -> &'static str,
    name: &str,
) -> Result<T, UnknownName> {
    let (items, names): (Vec<T>, Vec<&str>) = all.map(|item| (item, name_of(item))).unzip();
    let at = names.iter().position(|known| *known == name);
    at.map(|at| items[at]).ok_or_else(|| UnknownName {
        noun,
        name: printable(name),
        help: suggest(name, &names),
    })
}

/// An enum that is shown, serialized and parsed by name. An error calls it a `$noun`.
macro_rules! named {
    ($(#[$meta:meta])* $vis:vis enum $type:ident $noun:literal {
        $($(#[$own:meta])* $variant:ident $name:literal $summary:literal;)*
    }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        $(#[$meta])*
        #[non_exhaustive]
        $vis enum $type {
            $(#[doc = concat!("`", $name, "`: ", $summary, ".")]
            #[serde(rename = $name)] $(#[$own])* $variant,)*
        }

        impl $type {
            /// Every one.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name on the command line and in reports.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What it means, in one line.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary,)* }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::log::UnknownName;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                $crate::log::by_name($noun, Self::ALL.iter().copied(), Self::name, name)
            }
        }
    };
}
pub(crate) use named;
