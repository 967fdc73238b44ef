//! A set of stage factories, and the world that they are told of.

use std::sync::Arc;

use super::{Field, Jobs, Marker, Mesher, Picker, Pool, Queue, Samples, Stage, Tree, watch::Watched};
use crate::{
    log::{Header, Op, Refusal},
    space::{Grid, HexGrid, Region},
};

/// A world that is known to be possible.
#[derive(Clone, Debug)]
pub struct Setup {
    header: Header,
    grid: Grid,
    hexes: HexGrid,
}

/// A field of a [`Header`] is out of its range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(String);

impl Setup {
    /// Checks a `world` line.
    pub fn new(header: Header) -> Result<Self, SetupError> {
        let (grid, hexes) = header.grids().map_err(|(_, message)| SetupError(message))?;
        Ok(Self { header, grid, hexes })
    }

    /// The `world` line.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Its chunks.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// Its hexes.
    pub fn hexes(&self) -> HexGrid {
        self.hexes
    }
}

impl Default for Setup {
    fn default() -> Self {
        Self::new(Header::default()).expect("the default world is possible")
    }
}

type Factory<T> = Arc<dyn Fn(&Setup) -> Box<T> + Send + Sync>;

macro_rules! stages {
    ($($name:ident, $with:ident, $make:ident: $trait:ident, $stage:ident;)*) => {
        /// A factory for each stage. Start from [`Engine::reference`], and swap in your own.
        #[derive(Clone)]
        pub struct Engine {
            $(pub(crate) $name: Factory<dyn $trait>,)*
        }

        /// One of each stage.
        pub(crate) struct Stages {
            $(pub $name: Watched<dyn $trait>,)*
        }

        impl Engine {
            $(
                #[doc = concat!("Swaps the [`", stringify!($trait), "`].")]
                /// Each call of `make` must give one that knows nothing of the others.
                #[must_use]
                pub fn $with<T: $trait + 'static>(
                    mut self,
                    make: impl Fn(&Setup) -> T + Send + Sync + 'static,
                ) -> Self {
                    self.$name = Arc::new(move |setup| Box::new(make(setup)));
                    self
                }

                pub(crate) fn $make(&self, setup: &Setup) -> Watched<dyn $trait> {
                    Watched::new(Stage::$stage, || (self.$name)(setup))
                }
            )*

            pub(crate) fn stages(&self, setup: &Setup) -> Stages {
                Stages { $($name: self.$make(setup),)* }
            }
        }
    };
}

stages! {
    field, with_field, new_field: Field, Diff;
    marker, with_marker, new_marker: Marker, Mark;
    queue, with_queue, new_queue: Queue, Drain;
    jobs, with_jobs, new_jobs: Jobs, Drain;
    mesher, with_mesher, new_mesher: Mesher, Mesh;
    pool, with_pool, new_pool: Pool, Pool;
    tree, with_tree, new_tree: Tree, Bvh;
    picker, with_picker, new_picker: Picker, Pick;
}

impl Watched<dyn Field> {
    /// Hands the field an edit, `base`, `limits`, `undo` or `clear`, and passes over any other operation.
    pub(crate) fn decide(&mut self, op: &Op) -> Result<(), Refusal> {
        self.call(|field| {
            match op {
                Op::Base(base) => field.base(base)?,
                Op::Limits(limits) => field.limit(limits)?,
                Op::Undo => field.undo(),
                Op::Clear => field.clear(),
                _ => op.edit().map_or(Ok(()), |edit| field.apply(&edit))?,
            }
            Ok(())
        })
    }

    /// Nothing downstream can go on from a read of the wrong length, so that counts as the stage's own panic.
    pub(crate) fn samples(&mut self, region: Region) -> Samples {
        self.call(|field| {
            let values = field.read(region);
            let count = values.len();
            Samples::new(region, values)
                .unwrap_or_else(|| panic!("`read` gave {count} values for {} samples", region.volume()))
        })
    }
}

impl Watched<dyn Mesher> {
    /// A halo past the limit counts as the stage's own panic too.
    pub(crate) fn halo(&mut self) -> u8 {
        self.call(|mesher| {
            let halo = mesher.halo();
            assert!(halo <= 8, "`halo` gave {halo}, and the most is 8");
            halo
        })
    }
}
