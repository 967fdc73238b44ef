//! What recording costs a game, for each operation of a `play` log, with an output that costs nothing.

use std::{hint::black_box, io, time::Instant};

use redig::{
    generate::{Generator, Profile},
    log::{Encoding, Header, Op, Recorder},
};

const OPS: u32 = 200_000;
const RUNS: usize = 5;

fn nanoseconds(ops: &[Op], encoding: Encoding) -> io::Result<f64> {
    let (mut recorder, began) = (Recorder::new(io::sink(), encoding, Header::default())?, Instant::now());
    ops.iter().try_for_each(|op| recorder.record(black_box(op.clone())))?;
    Ok(began.elapsed().as_secs_f64() * 1e9 / f64::from(OPS))
}

fn main() -> io::Result<()> {
    let ops: Vec<Op> = Generator::new(Profile::Play).ops(u64::from(OPS) + 1).log(1).skip(1).collect();
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..RUNS {
        for (times, encoding) in times.iter_mut().zip([Encoding::Binary, Encoding::Text]) {
            times.push(nanoseconds(&ops, encoding)?);
        }
    }
    let [binary, text] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[RUNS / 2]
    });
    println!("binary {binary:.0} ns an operation; text {text:.0} ns, {:.1} times as long", text / binary);
    Ok(())
}
