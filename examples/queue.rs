//! A dirty queue with redig's whole command line: `cargo run --release --example queue -- fuzz`.
//!
//! It has two common bugs for the campaign to find.

use std::process::ExitCode;

use redig::{
    log::Kind,
    space::{Chunk, Grid, Position},
    stage::{Declaration, Engine, Queue},
};

struct Dirty {
    grid: Grid,
    chunks: Vec<Chunk>,
}

impl Queue for Dirty {
    fn push(&mut self, chunks: &[Chunk]) {
        self.chunks.retain(|chunk| !chunks.contains(chunk));
        self.chunks.extend(chunks);
    }

    fn take(&mut self, camera: Position, budget: u64) -> Vec<Chunk> {
        let centre =
            |chunk: &Chunk| Position::from(self.grid.origin(*chunk)).plus([self.grid.size() as f64 / 2.0; 3]);
        let distance =
            |chunk: &Chunk| centre(chunk).minus(camera).iter().map(|axis| axis * axis).sum::<f64>();
        self.chunks.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let count = self.chunks.len().min(budget.try_into().unwrap_or(usize::MAX));
        self.chunks.drain(..count).collect()
    }

    fn waiting(&mut self) -> usize {
        self.chunks.len()
    }
}

fn engine() -> Engine {
    let declared = Declaration::default().without(&[Kind::Unload]).range(1 << 20);
    Engine::reference().with_queue(|setup| Dirty { grid: setup.grid(), chunks: Vec::new() }).declare(declared)
}

fn main() -> ExitCode {
    redig::cli::main_with(engine)
}
