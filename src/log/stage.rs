//! The parts of the pipeline.

super::named! {
    /// The part of the pipeline that a violation blames.
    pub enum Stage "stage" {
        Diff "diff" "the field";
        Mark "mark" "the marker";
        Drain "drain" "the queue and the jobs";
        Mesh "mesh" "the mesher";
        Pool "pool" "the pool";
        Bvh "bvh" "the tree";
        Pick "pick" "the picker";
        Engine "engine" "a whole engine, whose stages are not seen";
    }
}

impl Stage {
    /// As a sentence names it.
    pub(crate) fn in_words(self) -> String {
        if self == Stage::Engine { "the engine".to_owned() } else { format!("the {self} stage") }
    }
}
