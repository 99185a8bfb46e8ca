use crate::{fastest, figure, header, number_after, output_of, shared, timed};
use gatefold::Result;
use gatefold::formats;
use gatefold::grid::{Allocation, Boundary};
use gatefold::opt::{Effort, optimise};
use gatefold::sim::Rings;

pub fn rings() -> Result<()> {
    header(
        "Non-uniform rings, µs",
        &[
            "Rules, rows, cells, samples",
            "numba",
            "Diagrams",
            "Ratio",
            "Last rows",
            "Ratio",
        ],
    );
    for scenario @ [rules, rows, cells, samples] in [
        [256, 32, 256, 32],
        [4, 100, 64, 32],
        [4, 32, 256, 32],
        [4, 32, 32, 1024],
        [4, 256, 4096, 256],
    ] {
        let allocation = Allocation::Fixed(Allocation::random_cells(rules, cells, 0, 0));
        let rings = Rings::new(
            &Allocation::random_cells(256, rules, 1, 0),
            &allocation,
            Boundary::Wrap,
        )?;
        let (starts, repeats) = (
            Allocation::random_cells(2, samples * cells, 2, 0),
            if cells > 256 { 9 } else { 200 },
        );
        let ours = [
            fastest(repeats, || rings.diagrams(&starts, rows - 1)),
            fastest(repeats, || rings.last_rows(&starts, rows - 1)),
        ];
        let [a, b, c, d] = scenario.map(|number| number.to_string());
        let theirs = shared("peers/nuca_simulate.py").and_then(|script| {
            number_after(
                &output_of("python3", &[&script, &a, &b, &c, &d])?,
                "numba",
                0,
            )
        });
        let ours = ours.map(|ours| {
            format!(
                "{} | {}",
                figure(ours * 1e6),
                figure(theirs.map(|theirs| theirs / 1e3 / ours))
            )
        });
        println!(
            "| {a}, {b}, {c}, {d} | {} | {} |",
            figure(theirs.map(|theirs| theirs * 1e3)),
            ours.join(" | ")
        );
    }
    Ok(())
}

pub fn optimiser() -> Result<()> {
    header(
        "Gates after optimisation, with seconds",
        &[
            "Circuit",
            "Default effort",
            "ABC's area script",
            "High effort",
            "ABC's deepsyn",
        ],
    );
    for name in [
        "published_life",
        "learned_life",
        "learned_checkerboard",
        "learned_lizard",
        "learned_colour",
        "mnist",
    ] {
        let Some(file) = shared(&format!("data/circuits/{name}.blif")) else {
            continue;
        };
        let ours = |effort| -> Result<String> {
            let (seconds, result) =
                timed(|| optimise(&formats::load(&file)?.circuit, None, effort, &|_| {}));
            result.map(|result| {
                format!(
                    "{} ({seconds:.2}, {})",
                    result.circuit.gate_count(),
                    result.verdict
                )
            })
        };
        let said = shared("peers/abc_size.py")
            .and_then(|script| output_of("python3", &[&script, &file]))
            .unwrap_or_default();
        let theirs = |flow: &str| {
            number_after(&said, flow, 0)
                .zip(number_after(&said, flow, 1))
                .map_or("–".into(), |(gates, seconds)| {
                    format!("{gates} ({seconds})")
                })
        };
        println!(
            "| {name} | {} | {} | {} | {} |",
            ours(Effort::Default)?,
            theirs(" script"),
            ours(Effort::High)?,
            theirs(" deepsyn")
        );
    }
    Ok(())
}
