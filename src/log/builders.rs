//! A `#[non_exhaustive]` struct cannot be written out outside the crate, so it has these.

/// Chainable setters.
macro_rules! setters {
    ($type:ty { $($(#[$doc:meta])* $field:ident: $kind:ty),* $(,)? }) => {
        impl $type {$(
            #[doc = concat!("Sets `", stringify!($field), "`.")]
            $(#[$doc])*
            #[must_use]
            pub fn $field(mut self, $field: $kind) -> Self {
                self.$field = $field.into();
                self
            }
        )*}
    };
}

/// A `new` that takes the first fields. Any others get the values after the semicolon.
macro_rules! constructor {
    ($type:ty { $($field:ident: $kind:ty),* $(; $($other:ident: $value:expr),*)? }) => {
        impl $type {
            #[doc = concat!("Takes", $(" `", stringify!($field), "`,",)* " and gives any other field its default.")]
            pub fn new($($field: $kind),*) -> Self {
                Self { $($field: $field.into(),)* $($($other: $value,)*)? }
            }
        }
    };
}

/// The defaults of fields, as the functions that serde needs.
macro_rules! defaults {
    ($($field:ident: $kind:ty = $value:expr;)*) => {$(
        fn $field() -> $kind {
            $value
        }
    )*};
}

/// `From` for the variants that hold these types.
macro_rules! variants_from {
    ($enum:ident: $($variant:ident($type:ty)),*) => {$(
        impl From<$type> for $enum {
            fn from(fields: $type) -> Self {
                Self::$variant(fields.into())
            }
        }
    )*};
}

pub(crate) use constructor;
pub(crate) use defaults;
pub(crate) use setters;
pub(crate) use variants_from;
