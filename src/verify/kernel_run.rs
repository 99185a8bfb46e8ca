//! Compiling `kernel.rs`, and running it against the source's own answers.

use super::Outcome;
use super::witness::Witness;
use crate::circuit::{Ports, winner};
use crate::error::{Result, bail};
use crate::grid::{Allocation, Boundary, Chance, Size, World};
use crate::lanes::word::Path;
use crate::output::Scratch;
use crate::task::Start;
use crate::tools::{self, RUSTC};

/// How a kernel that has a C interface starts it.
const C_FUNCTION: &str = "pub unsafe extern \"C\" fn gatefold_";

/// One call of the kernel: Rust that turns `given` into `result`, and what `result` should be.
struct Case {
    about: String,
    code: String,
    given: Vec<u8>,
    wanted: Vec<u8>,
}

/// Compiles the kernel, and compares every path that the CPU has with the witness.
pub fn run(text: &str, witness: &Witness, boundary: Boundary) -> Result<Outcome> {
    if !RUSTC.is_installed() {
        return Ok(Outcome::missing(RUSTC));
    }
    let paths: Vec<Path> = Path::ALL
        .into_iter()
        .filter(|path| path.is_available())
        .collect();
    let cases = match witness.ports {
        Ports::Automaton(_) => grid_cases(witness, boundary, &paths, text.contains(C_FUNCTION))?,
        Ports::Network(_) => batch_cases(witness, &paths, text.contains(C_FUNCTION)),
    };
    let folder = Scratch::new()?;
    let mut main = String::from("#![allow(warnings)]\nmod kernel;\nuse kernel::*;\nfn main() {\n");
    for (index, case) in cases.iter().enumerate() {
        folder.write(&index.to_string(), &case.given)?;
        main += &format!(
            "let mut given = std::fs::read(\"{index}\").unwrap();\nstd::fs::write(\"{index}\", {{ {} }}).unwrap();\n",
            case.code
        );
    }
    folder.write("main.rs", main + "}\n")?;
    folder.write("kernel.rs", text)?;
    RUSTC.run(&folder, ["--edition=2021", "-Cpanic=abort", "main.rs"])?;
    tools::run(
        &mut std::process::Command::new(folder.path().join("main")),
        &folder,
    )?;
    for (index, case) in cases.iter().enumerate() {
        let result = folder.read(&index.to_string())?;
        if result != case.wanted {
            bail!(
                "{}: byte {} of the result is wrong",
                case.about,
                result
                    .iter()
                    .zip(&case.wanted)
                    .take_while(|(a, b)| a == b)
                    .count()
            );
        }
    }
    Ok(Outcome::Passed(format!(
        "agrees on {}",
        paths
            .iter()
            .map(|path| format!("{path:?}"))
            .collect::<Vec<_>>()
            .join(", ")
    )))
}

fn grid_cases(
    witness: &Witness,
    boundary: Boundary,
    paths: &[Path],
    has_c: bool,
) -> Result<Vec<Case>> {
    let automaton = witness.ports.automaton()?;
    let mut cases = Vec::new();
    let settings = [
        (131, 19, 1, boundary, 1.0),
        (67, 9, 3, Boundary::Wrap, 1.0),
        (65, 11, 3, Boundary::Zero, 0.6),
    ];
    for (index, (width, height, steps, boundary, probability)) in settings.into_iter().enumerate() {
        let (size, chance) = (Size::new(width, height)?, Chance::try_from(probability)?);
        let rules = Allocation::random_cells(automaton.rules, size.cells(), 0, 0);
        let start = Start::Random.states(automaton, 1, size, 0)?;
        let world = World {
            boundary,
            chance,
            allocation: Some(Allocation::Fixed(rules.clone())),
            ..World::default()
        };
        let (wanted, given) = (
            witness.run(&world, start.clone(), steps)?.values,
            [&start.values[..], &rules].concat(),
        );
        let split = format!("let rules = given.split_off({});", start.values.len());
        let mut add = |name: String, call: String| {
            let about = format!("{name} on {size} cells with a {boundary} boundary");
            cases.push(Case {
                about,
                code: format!("{split} {call} given"),
                given: given.clone(),
                wanted: wanted.clone(),
            });
        };
        if index == 0 {
            let (rules, c_rules) = if automaton.rules > 1 {
                ("&rules, ", "rules.as_ptr(), ")
            } else {
                ("", "")
            };
            add(
                "run".into(),
                format!("run(&mut given, {rules}{width}, {height}, {steps});"),
            );
            if has_c {
                let call = format!(
                    "unsafe {{ gatefold_run(given.as_mut_ptr(), {c_rules}{width}, {height}, {steps}) }};"
                );
                add("gatefold_run".into(), call);
            }
            continue;
        }
        for path in paths {
            let (wrap, level) = (boundary == Boundary::Wrap, chance.level());
            let call = format!(
                "let mut grid = Grid::new({width}, {height}, 1, {wrap});
                grid.set_rules(&rules);
                grid.set_updates({level}, 0);
                for (y, row) in given.chunks({width} * CHANNELS).enumerate() {{ grid.set_row(0, y, row) }}
                grid.step_with({steps}, 1, Path::{path:?});
                for (y, row) in given.chunks_mut({width} * CHANNELS).enumerate() {{ grid.get_row(0, y, row) }}"
            );
            add(format!("{path:?}"), call);
        }
    }
    Ok(cases)
}

fn batch_cases(witness: &Witness, paths: &[Path], has_c: bool) -> Vec<Case> {
    let mut given = witness.rows(9);
    given.truncate(513 * witness.ports.inputs());
    let results = witness.predict(&given);
    let has_classes = witness
        .ports
        .network()
        .is_ok_and(|network| matches!(network.head, crate::circuit::Head::Scores(_)));
    let classes = results
        .iter()
        .map(|results| winner(results) as i32)
        .filter(|_| has_classes);
    let wanted: Vec<u8> = results
        .iter()
        .flatten()
        .copied()
        .chain(classes)
        .flat_map(i32::to_le_bytes)
        .collect();
    let case = |path: &Path| {
        let (rows, winners) = (results.len(), results.len() * usize::from(has_classes));
        let code = format!(
            "let (mut results, mut classes) = (vec![0; {rows} * OUTPUTS], vec![0; {winners}]);
            predict_with(&given, &mut results, &mut classes, Path::{path:?});
            results.into_iter().chain(classes).flat_map(i32::to_le_bytes).collect::<Vec<u8>>()"
        );
        Case {
            about: format!("{path:?}"),
            code,
            given: given.clone(),
            wanted: wanted.clone(),
        }
    };
    let mut cases: Vec<Case> = paths.iter().map(case).collect();
    if has_c {
        let rows = results.len();
        let code = format!(
            "let mut results = vec![0; {rows} * OUTPUTS];
            unsafe {{ gatefold_predict(given.as_ptr(), {rows}, results.as_mut_ptr()) }};
            results.into_iter().flat_map(i32::to_le_bytes).collect::<Vec<u8>>()"
        );
        let wanted = results
            .iter()
            .flatten()
            .flat_map(|result| result.to_le_bytes())
            .collect();
        cases.push(Case {
            about: "gatefold_predict".into(),
            code,
            given,
            wanted,
        });
    }
    cases
}
