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
    Field "field" "samples match a plain f64 evaluation of the formulas",
        "no sample is read";
    OrderIndependence "order-independence"
        "other orders of commuting edits, and other frame budgets, settle to the same world",
        "no edits commute, and no stage is given a chunk";
    Refusal "refusal" "operations are refused exactly when they should be, and budgets add up",
        "no operation can be refused";
    RoundTrip "round-trip" "undo, clear, reopen and unload restore exactly what they promise",
        "no edit is undone, cleared, reopened or unloaded";
    Marking "marking" "every loaded chunk whose mesh would change is marked, and the counts are right",
        "nothing is marked";
    NoLivelock "no-livelock" "every frame with work pending makes progress, and settling ends",
        "no frame runs";
    NearestFirst "nearest-first"
        "each frame takes the nearest chunks, keeps to its budget and keeps the rest",
        "no chunk is queued";
    Freshness "freshness" "a settled world equals one rebuilt from nothing, and old jobs never win",
        "no chunk is meshed";
    Seams "seams" "smooth meshes are well formed, lie on the surface and meet without a crack",
        "no smooth chunk is meshed";
    Faces "faces" "each face of a cube that can be seen is drawn once, in its material, and none is drawn on air",
        "no chunk of cubes is meshed";
    Pool "pool" "allocations never overlap or leak, read back their bytes and are drawn only when whole",
        "no mesh is uploaded";
    BvhEnclosure "bvh-enclosure" "nodes enclose their children, and the leaves are exactly what is drawn",
        "the tree gets no leaf";
    Culling "culling" "no frustum, box or ray query of the tree misses anything",
        "the tree is not queried";
    Picking "picking" "ray and screen picks equal brute force",
        "no ray or pick";
    HexPicking "hex-picking" "hexes are exact, and the hex walk and its pick equal brute force",
        "no hex is asked for";
    ExtremeRegions "extreme-regions" "any i64 region gets the wide-integer answer or a refusal",
        "no region or edit";
    Translation "translation" "the log gives the same results when moved far out and to the edge",
        "the log cannot be moved";
    Determinism "determinism" "a second run gives the same results at every step",
        "the log cannot be run again";
    Generation "generation" "a whole engine's own terrain is the same in any order of loading, and replaces no edit",
        "none of the engine's own terrain is seen";
    Streaming "streaming" "a whole engine loads what is near the camera, unloads what is far, and then rests",
        "no `view` is settled";
    Durability "durability" "after a crash, each cell of a whole engine holds what it has held since the last save",
        "no cell is seen after a `crash`";
    Continuity "continuity" "a whole engine draws what has not changed in every frame",
        "no frame has work on a chunk that has settled before";
    NoCrash "no-crash" "no stage panics, aborts, hangs or outgrows its memory",
        "no operation runs";
    Expect "expect" "every `expect` line matches, and on the reference every `saw` line",
        "no `expect` line, nor a `saw` line that can be judged";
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
