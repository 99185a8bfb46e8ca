//! gatefold beside whichever baselines are present, as the tables of `docs/performance.md`.
//!
//! `cargo bench --bench compare [-- SECTION...]`

// Baselines get their files in temporary folders.
#![allow(clippy::disallowed_methods)]

mod classifiers;
mod computations;
mod families;
mod images;
mod kernels;
mod learning;
mod others;
mod plane;
mod tables;

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

/// A file among the reference data and baseline programs, if it is there.
fn shared(name: &str) -> Option<String> {
    let folder = std::env::var_os("GATEFOLD_REFERENCE").map_or(
        PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared"),
        PathBuf::from,
    );
    Some(folder.join(name))
        .filter(|path| path.exists())
        .map(|path| path.display().to_string())
}

/// What a program prints, if it runs.
fn output_of(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program)
        .args(arguments)
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}

/// The number that comes `skip` words after `marker`.
fn number_after(text: &str, marker: &str, skip: usize) -> Option<f64> {
    text.split_once(marker)?
        .1
        .split_whitespace()
        .nth(skip)?
        .trim_start_matches('(')
        .parse()
        .ok()
}

fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let (began, result) = (Instant::now(), work());
    (began.elapsed().as_secs_f64(), result)
}

fn fastest<T>(repeats: usize, mut work: impl FnMut() -> T) -> f64 {
    (0..repeats)
        .map(|_| timed(|| std::hint::black_box(work())).0)
        .fold(f64::MAX, f64::min)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn header(title: &str, columns: &[&str]) {
    println!(
        "\n### {title}\n\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}

/// Three significant digits, or a dash.
fn figure(value: impl Into<Option<f64>>) -> String {
    value.into().map_or("–".into(), |value| {
        format!(
            "{value:.*}",
            (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize
        )
    })
}

fn main() -> gatefold::Result<()> {
    type Section = fn() -> gatefold::Result<()>;
    let sections: [(&str, Section); 22] = [
        ("life", kernels::life),
        ("pictures", kernels::pictures),
        ("plane", plane::patterns),
        ("families", families::planes),
        ("graphs", families::graphs),
        ("rings", others::rings),
        ("optimiser", others::optimiser),
        ("inference", classifiers::inference),
        ("classifier", classifiers::step),
        ("budgets", tables::budgets),
        ("defaults", tables::defaults),
        ("images", images::accuracy),
        ("convolution", images::step),
        ("pixels", images::inference),
        ("steps", learning::steps),
        ("seeds", learning::seeds),
        ("descent", learning::descent),
        ("growth", learning::growth),
        ("study", learning::study),
        ("pairs", computations::grids),
        ("arc", computations::puzzles),
        ("density", computations::density),
    ];
    let chosen: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    println!(
        "Path {:?}, {} threads",
        gatefold::sim::Settings::default().path,
        rayon::current_num_threads()
    );
    sections
        .iter()
        .filter(|section| chosen.is_empty() || chosen.iter().any(|name| name == section.0))
        .try_for_each(|section| section.1())
}
