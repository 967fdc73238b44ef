//! What must hold: the invariants, and a code for each of their clauses.

mod code;

pub use code::Code;
pub(crate) use code::Reach;

macro_rules! invariants {
    ($($variant:ident $name:literal $summary:literal, $idle:literal;)*) => {
        crate::log::named! {
            /// Something that must hold in every replay.
            #[derive(serde::Deserialize)]
            pub enum Invariant "check" { $($variant $name $summary;)* }
        }

        impl Invariant {
            /// Why its check finds nothing to judge in some logs.
            pub(crate) fn idle_reason(self) -> &'static str {
                match self { $(Self::$variant => $idle,)* }
            }
        }
    };
}

invariants! {
    Field "field" "samples match the terrain and edit formulas, evaluated in f64",
        "no sample is read";
    OrderIndependence "order-independence"
        "reordering commuting edits, or changing frame budgets, gives the same settled world",
        "no edits commute, and no chunk is processed";
    Refusal "refusal" "operations are refused exactly when they should be, and budgets add up",
        "no operation can be refused";
    RoundTrip "round-trip" "undo, clear, reopen and unload restore exactly the samples that they should",
        "no edit is undone, cleared, reopened or unloaded";
    Marking "marking"
        "every loaded chunk whose mesh would change is marked dirty, and the marker's counts are right",
        "nothing is marked dirty";
    NoLivelock "no-livelock" "every frame with work pending makes progress, and settling ends",
        "no frame runs";
    NearestFirst "nearest-first"
        "each frame takes the nearest chunks, stays within its budget and leaves the rest queued",
        "no chunk is queued";
    Freshness "freshness"
        "a settled world equals one rebuilt from scratch, and an old job never replaces a newer mesh",
        "no chunk is meshed";
    Seams "seams" "smooth meshes are well formed, lie on the surface and meet without a crack",
        "no smooth chunk is meshed";
    Faces "faces" "each visible cube face is drawn once, with its material, and no face is drawn on air",
        "no chunk of cubes is meshed";
    Pool "pool"
        "allocations never overlap or leak, meshes read back unchanged and are drawn only when fully uploaded",
        "no mesh is uploaded";
    BvhEnclosure "bvh-enclosure" "nodes enclose their children, and the leaves are exactly what is drawn",
        "no leaf is added to the tree";
    Culling "culling" "no frustum, box or ray query of the tree misses anything",
        "the tree is not queried";
    Picking "picking" "raycasts and screen picks match a brute-force search",
        "no ray or pick";
    HexPicking "hex-picking"
        "points map to the right hex, and hex walks and hex picks match a brute-force search",
        "no hex query";
    ExtremeRegions "extreme-regions" "any i64 region gives the right chunks without overflow, or is refused",
        "no region or edit";
    Translation "translation"
        "the log gives the same results when moved far from the origin and to the edge of the world",
        "the log cannot be moved";
    Determinism "determinism" "a second run gives the same results at every step",
        "the log cannot be run again";
    Generation "generation"
        "a whole engine generates the same terrain in any load order, and never overwrites an edit",
        "no terrain that the engine generates is read";
    Streaming "streaming"
        "a whole engine loads chunks near the camera, unloads distant ones, and then stops changing",
        "the world never settles with a `view`";
    Durability "durability"
        "after a crash, each cell of a whole engine has a value that it had at or after the last save",
        "no cell is read after a `crash`";
    Continuity "continuity" "a whole engine draws unchanged surfaces in every frame, without flicker",
        "no frame works on a previously settled chunk";
    NoCrash "no-crash" "no stage panics, aborts, hangs or exceeds its memory limit",
        "no operation runs";
    Expect "expect" "every `expect` line matches, and on the reference engine every `saw` line does too",
        "no `expect` line, and no `saw` line that can be checked";
}

impl Invariant {
    /// Whether only a whole engine is held to it.
    pub(crate) fn is_of_whole(self) -> bool {
        matches!(
            self,
            Invariant::Generation | Invariant::Streaming | Invariant::Durability | Invariant::Continuity
        )
    }

    /// Whether its check runs the log again, which means keeping the log.
    pub(crate) fn reruns(self) -> bool {
        matches!(self, Invariant::OrderIndependence | Invariant::Translation | Invariant::Determinism)
    }
}
