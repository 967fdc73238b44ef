//! Operations without their fields.

use serde::{Deserialize, Serialize};

use super::Op;

macro_rules! kinds {
    ($($kind:ident)*) => {
        /// A kind of operation that can be generated, or that an engine can do without.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = concat!("[`Op::", stringify!($kind), "`].")] $kind,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Kind] = &[$(Kind::$kind),*];

            /// An operation's kind. A `world`, `expect`, `saw`, `custom` or `note` has none.
            pub fn of(op: &Op) -> Option<Kind> {
                match op {
                    $(Op::$kind { .. } => Some(Kind::$kind),)*
                    _ => None,
                }
            }
        }
    };
}

kinds! {
    Sphere Box Capsule Block Base Limits Undo Clear Reopen Mark Load Unload Camera Frame Settle Probe Ray HexRay
    Pick Leaf Overlap Cull Tile
}
