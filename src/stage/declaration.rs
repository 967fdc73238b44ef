//! What an engine says of itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::TreeBounds;
use crate::{
    log::{Kind, MAX_REACH, Material, Mode, Palette, Terrain, constructor, setters},
    space::Grid,
};

/// The newest operation that protocol 1 first had. Later ones go only to an engine that lists them.
const LAST_DEFAULT_TAG: u8 = 27;

/// What an engine supports and promises. The default is the reference's whole contract, as protocol 1 first had it.
///
/// Generated logs stay within it, a log that needs more is an error, and checks that do not apply are skipped.
///
/// ```
/// use redig::{log::Kind, stage::{Declaration, Engine, Tolerance}};
///
/// let in_f32 = Declaration::default().range(4096).tolerance(Tolerance::default().distance(0.01));
/// let engine = Engine::reference().declare(in_f32.without(&[Kind::Unload]).bad_numbers(false));
/// assert!(!engine.declaration().ops.contains(&Kind::Unload));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Declaration {
    /// The operations that it takes. It always takes `settle`, which ends every log.
    pub ops: Vec<Kind>,
    /// The modes of its brushes.
    pub modes: Vec<Mode>,
    /// Its terrains.
    pub terrains: Vec<Terrain>,
    /// Its chunk sizes.
    pub chunks: Vec<u32>,
    /// How far from zero a place may lie on any axis, an edit's bounds included. At least 256.
    pub range: Option<u64>,
    /// The most cells in a region, or in an edit's bounds. At least 4,096.
    pub region: Option<u64>,
    /// Whether it takes NaN, infinities, sizes that are not above zero, and inverted boxes and regions.
    pub bad_numbers: bool,
    /// How many samples past a chunk's own its meshes depend on. An engine with a mesher need not say. For a
    /// marker that knows nothing of normals, 0 has the reference mesher read none.
    pub halo: Option<u8>,
    /// Whether the reference mesher shades the corners of cubes. That reads all 26 neighbours, so a marker that knows
    /// only the six across faces declares `false`.
    pub occlusion: bool,
    /// Where its mesher puts vertices, and so whether its worlds are smooth or of cubes.
    pub surface: Surface,
    /// Its palette. Generated worlds have all of it, and other logs any part, in any order. Without one, a world may have
    /// one plain material, and edits do not name it.
    pub materials: Vec<Material>,
    /// Whether it takes whatever palette a world has. Unless it has `materials`, generated worlds then have their own.
    pub any_material: bool,
    /// How much less exact than the reference it may be.
    pub tolerance: Tolerance,
    /// How it measures a brush against the volume limit.
    pub volume: VolumeRule,
    /// What its tree promises. A bound given here stands in for that of [`Tree::bounds`](super::Tree::bounds).
    pub tree: TreeBounds,
    /// Whether its terrain and brushes follow formulas of its own. An edit must still keep to its bounds.
    pub own_field: bool,
    /// The edits of its own that a whole engine has. Listing any declares the operation `tool`.
    pub tools: Vec<ToolKind>,
    /// Whether a whole engine takes edits, undos and probes only where it has loaded and settled. redig then sends
    /// `load` and `settle` first.
    pub needs_load: bool,
    /// A whole engine that waits for neighbours is held to its drawing, its lists and its own terrain only so many
    /// chunks inside what is loaded. At most 4.
    pub margin: u8,
    /// So many chunks past the `keep` of a view may stay loaded, in a whole engine that counts in chunks, keeps a gap
    /// between loading and unloading, or has larger chunks at coarse levels of detail. At most 8.
    pub keep_slack: u8,
    /// Whether a whole engine's work goes on by the clock, and not by frames.
    pub workers: bool,
    /// Whether a whole engine hides the cracks between its meshes with skirts, in the faces of its chunks.
    pub skirts: bool,
    /// A whole engine's lists that spread through air, such as light, each with the most by which two cells of air
    /// side by side differ.
    pub fades: BTreeMap<String, f64>,
    /// The lowest and the highest y of a whole engine that loads and unloads whole columns of chunks.
    pub columns: Option<[i64; 2]>,
    /// How many worlds one process of a whole engine can make. Another is started for the next.
    pub instances: Option<u32>,
    /// How many of its processes may run at once.
    pub processes: Option<u32>,
    /// Known findings, which do not fail a log.
    pub waivers: Vec<Waiver>,
}

impl Default for Declaration {
    fn default() -> Self {
        Self {
            ops: Kind::ALL.iter().copied().filter(|kind| kind.tag() <= LAST_DEFAULT_TAG).collect(),
            modes: vec![Mode::Add, Mode::Union, Mode::Subtract],
            terrains: vec![Terrain::Flat, Terrain::Empty, Terrain::Hills, Terrain::Caves],
            chunks: (2..=64).collect(),
            range: None,
            region: None,
            bad_numbers: true,
            halo: None,
            occlusion: true,
            surface: Surface::default(),
            materials: Vec::new(),
            any_material: false,
            tolerance: Tolerance::default(),
            volume: VolumeRule::default(),
            tree: TreeBounds::default(),
            own_field: false,
            tools: Vec::new(),
            needs_load: false,
            margin: 0,
            keep_slack: 0,
            workers: false,
            skirts: false,
            fades: BTreeMap::new(),
            columns: None,
            instances: None,
            processes: None,
            waivers: Vec::new(),
        }
    }
}

setters!(Declaration {
    ops: &[Kind],
    modes: &[Mode],
    terrains: &[Terrain],
    chunks: &[u32],
    range: u64,
    region: u64,
    bad_numbers: bool,
    halo: u8,
    occlusion: bool,
    surface: Surface,
    materials: &[Material],
    any_material: bool,
    tolerance: Tolerance,
    volume: VolumeRule,
    tree: TreeBounds,
    own_field: bool,
    tools: &[ToolKind],
    needs_load: bool,
    margin: u8,
    keep_slack: u8,
    workers: bool,
    skirts: bool,
    fades: BTreeMap<String, f64>,
    columns: [i64; 2],
    instances: u32,
    processes: u32,
});

impl Declaration {
    /// What the reference stages support by themselves.
    pub(crate) fn everything() -> Self {
        Self::default().ops(Kind::ALL).modes(Mode::ALL).surface(Surface::Any).any_material(true)
    }

    /// Whether edits may name their materials to it.
    pub(crate) fn has_materials(&self) -> bool {
        self.any_material || !self.materials.is_empty()
    }

    pub(crate) fn has_tool(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name == name)
    }

    pub(crate) fn takes(&self, kind: Kind) -> bool {
        kind == Kind::Settle || self.ops.contains(&kind) || (kind == Kind::Tool && !self.tools.is_empty())
    }

    /// Takes these out of `ops`.
    #[must_use]
    pub fn without(mut self, ops: &[Kind]) -> Self {
        self.ops.retain(|kind| !ops.contains(kind));
        self
    }

    /// Adds a [`Waiver`].
    #[must_use]
    pub fn waive(mut self, name: &str, reason: &str) -> Self {
        self.waivers.push(Waiver { name: name.to_owned(), reason: reason.to_owned() });
        self
    }

    /// Why no engine can be so, if none can.
    pub(crate) fn problem(&self) -> Option<String> {
        if !self.materials.is_empty()
            && let Err(problem) = Palette::checked(self.materials.clone())
        {
            return Some(problem.to_string());
        }
        let Tolerance { density, distance, vertex, angle } = self.tolerance;
        let TreeBounds { height, slack } = self.tree;
        let sound = |value: &f64| (0.0..f64::INFINITY).contains(value);
        let rules = [
            (!self.ops.is_empty(), "`ops` is empty"),
            (!self.modes.is_empty(), "`modes` is empty"),
            (!self.terrains.is_empty(), "`terrains` is empty"),
            (!self.chunks.is_empty(), "`chunks` is empty"),
            (
                self.chunks.iter().all(|size| Grid::new(*size).is_some()),
                "each of `chunks` must be from 2 to 64",
            ),
            (self.range.is_none_or(|range| range >= 256), "`range` must be at least 256"),
            (self.region.is_none_or(|cells| cells >= 4096), "`region` must be at least 4096"),
            (self.halo.is_none_or(|halo| halo <= 8), "`halo` must be at most 8"),
            (
                [density, distance, vertex, angle].iter().all(sound),
                "a tolerance must be finite, and zero or more",
            ),
            (vertex < 0.25, "the `vertex` tolerance must be below 0.25"),
            (height.iter().chain(&slack).all(sound), "each bound in `tree` must be finite, and zero or more"),
            (
                self.tools.iter().all(|tool| tool.reach <= MAX_REACH),
                "the `reach` of a tool must be at most 200",
            ),
            (!self.needs_load || self.takes(Kind::Load), "`needs_load` needs `load` among the `ops`"),
            (self.fades.values().all(sound), "each of `fades` must be finite, and zero or more"),
            (self.margin <= 4, "`margin` must be at most 4"),
            (self.keep_slack <= 8, "`keep_slack` must be at most 8"),
            (
                self.columns.is_none_or(|[low, high]| high.saturating_sub(low) >= 15),
                "`columns` must be at least 16 cells high",
            ),
            (
                self.instances != Some(0) && self.processes != Some(0),
                "`instances` and `processes` must be at least 1",
            ),
            (self.waivers.iter().all(|waiver| !waiver.reason.trim().is_empty()), "a waiver needs a reason"),
        ];
        rules.into_iter().find_map(|(holds, problem)| (!holds).then(|| problem.to_owned()))
    }
}

/// Where a mesher puts its vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Surface {
    /// On the lattice edges, by linear interpolation: marching cubes with any case table.
    #[default]
    MarchingCubes,
    /// Anywhere in each cell that the surface crosses, as surface nets do. A mesh may reach one cell past its
    /// chunk.
    Dual,
    /// On the faces of cubes. Its worlds are then of cubes, and never smooth.
    Cubes,
    /// As marching cubes in a smooth world, and as cubes in a world of those. It suits stages that draw nothing, such as
    /// a queue.
    Any,
    /// Within a cell of where the density crosses zero, by any other method. It is for a whole engine.
    Smooth,
}

/// An edit of an engine's own, which generated logs use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ToolKind {
    /// Its name in a `tool`.
    pub name: String,
    /// It changes no cell further than this from where it is used, on any axis.
    pub reach: u32,
}

constructor!(ToolKind { name: &str, reach: u32 });

/// What is allowed on top of the checks' own tolerances.
///
/// With any above zero, results may depend on where in the world they are, so `translation` is skipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Tolerance {
    /// On the terrain's density, and on each edit's part in a sample.
    pub density: f64,
    /// In cells: on hits, hex borders, the tree's boxes, and the distances that order the queue.
    pub distance: f64,
    /// In cells: on the place of a mesh's vertices.
    pub vertex: f64,
    /// In radians: on the ray through a pixel.
    pub angle: f64,
}

setters!(Tolerance { density: f64, distance: f64, vertex: f64, angle: f64 });

/// The volume that a brush spends. A block always spends 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum VolumeRule {
    /// A sphere's own, and that of a box or a capsule grown by its falloff.
    #[default]
    Reference,
    /// The shape's own.
    Shape,
    /// That of the shape grown by its falloff.
    Grown,
    /// Some other: any verdict on volume is taken as right.
    Own,
}

/// A known finding, and why it is let be.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Waiver {
    /// A check or a code, which evidence may narrow: `seams`, `seams.crack` or `seams.crack[side=+x]`.
    pub name: String,
    /// Shown in every report in which it applies.
    pub reason: String,
}

#[cfg(test)]
mod tests {
    use super::Declaration;

    #[test]
    fn keep_slack_has_room_for_the_chunks_of_a_coarse_level() {
        assert_eq!(Declaration::default().keep_slack(8).problem(), None);
        assert!(Declaration::default().keep_slack(9).problem().is_some());
    }
}
