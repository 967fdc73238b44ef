//! How soon each seeded fault is caught, and how small its reproducer is. Prints the tables of `docs/fuzzing.md`.
//!
//! `cargo bench --bench faults -- NAME` keeps to the faults whose names hold NAME. `-- --whole [NAME]` hunts them inside a
//! whole engine, for `docs/whole-engines.md`.

#[cfg(unix)]
mod contenders;
#[cfg(unix)]
mod long_logs;
#[cfg(unix)]
mod table;
#[cfg(unix)]
mod uniform;
#[cfg(unix)]
mod whole;

#[cfg(unix)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    match &args[..] {
        // The baseline runs as a process of its own, so that all three are timed alike.
        [mode, fault, seed] if mode == "--uniform" => uniform::hunt(fault.parse()?, seed.parse()?),
        [only] if only == "--long-logs" => long_logs::print(),
        [mode, filter @ ..] if mode == "--whole" => whole::print(filter.first().map_or("", String::as_str)),
        _ => {
            table::print(args.first().map_or("", String::as_str))?;
            if args.is_empty() { long_logs::print() } else { Ok(()) }
        }
    }
}

#[cfg(not(unix))]
fn main() {
    eprintln!("skipped: this benchmark reads a process's CPU time as Unix gives it");
}
