//! What a whole engine shows, against itself and against another instance.

mod compare;
mod drawing;
pub(crate) mod smooth;

pub(crate) use compare::{Difference, difference};
pub(crate) use drawing::Drawing;
