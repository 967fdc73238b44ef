//! A row for each fault, and the totals.

use redig::fault::Fault;

use crate::contenders::{self, OTHER_SECONDS, Outcome};

const SEEDS: u32 = 5;
const QUICK_SECONDS: f64 = 2.0;

/// A miss is an infinite time.
pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get(sorted.len() / 2).copied().unwrap_or(f64::NAN)
}

fn most(values: &[f64]) -> f64 {
    values.iter().copied().fold(0.0, f64::max)
}

fn show(seconds: f64) -> String {
    match seconds {
        _ if seconds.is_nan() => "not run".to_owned(),
        f64::INFINITY => "missed".to_owned(),
        _ => format!("{seconds:.2}"),
    }
}

/// Once most seeds have missed, the others cannot change the median.
fn median_over_seeds(hunt: impl Fn(u32) -> Outcome<Option<f64>>) -> Outcome<f64> {
    let mut times = Vec::new();
    for seed in 1..=SEEDS {
        let lost = times.iter().filter(|time| **time == f64::INFINITY).count() > SEEDS as usize / 2;
        times.push(if lost { None } else { hunt(seed)? }.unwrap_or(f64::INFINITY));
    }
    Ok(median(&times))
}

pub fn print(filter: &str) -> Outcome<()> {
    let target = contenders::build_target()?;
    println!(
        "| fault | `redig fuzz` | its slowest seed | its lines | its most lines | cargo-fuzz | uniform |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let (mut columns, mut all_lines) = ([const { Vec::new() }; 3], Vec::new());
    for fault in Fault::all().filter(|fault| fault.name().contains(filter)) {
        let catches =
            (1..=SEEDS).map(|seed| contenders::campaign(fault, seed)).collect::<Outcome<Vec<_>>>()?;
        let times =
            Vec::from_iter(catches.iter().map(|catch| catch.map_or(f64::INFINITY, |(seconds, _)| seconds)));
        let lines = Vec::from_iter(catches.iter().flatten().map(|(_, lines)| *lines as f64));
        let guided = target
            .as_ref()
            .map(|target| median_over_seeds(|seed| contenders::libfuzzer(target, fault, seed)));
        let uniform = median_over_seeds(|seed| contenders::uniform(fault, seed))?;
        let row = [median(&times), guided.transpose()?.unwrap_or(f64::NAN), uniform];
        let ([own, guided, uniform], slowest) = (row.map(show), show(most(&times)));
        println!(
            "| `{fault}` | {own} | {slowest} | {} | {} | {guided} | {uniform} |",
            median(&lines),
            most(&lines)
        );
        columns.iter_mut().zip(row).for_each(|(column, seconds)| column.push(seconds));
        all_lines.extend(lines);
    }
    println!("\n| of {} faults | `redig fuzz` | cargo-fuzz | uniform |\n|---|--:|--:|--:|", columns[0].len());
    let total = |label: &str, figure: &dyn Fn(&[f64]) -> String| {
        let cells = columns
            .each_ref()
            .map(|column| if median(column).is_nan() { show(f64::NAN) } else { figure(column) });
        println!("| {label} | {} |", cells.join(" | "));
    };
    for limit in [QUICK_SECONDS, OTHER_SECONDS.into()] {
        total(&format!("caught within {limit} s"), &|times| {
            times.iter().filter(|time| **time < limit).count().to_string()
        });
    }
    total("seconds for the median fault", &|times| show(median(times)));
    total("seconds for the hardest", &|times| show(most(times)));
    println!(
        "\nOf {} reproducers, the median has {} lines and the longest {}.",
        all_lines.len(),
        median(&all_lines),
        most(&all_lines)
    );
    Ok(())
}
