//! Checks of `kernel.rs`: its logic is read back and proved, and the whole is compiled and run.

use super::witness::Witness;
use super::{Outcome, same_logic};
use crate::circuit::{Builder, Circuit, Lit, Logic, Ports, Truth, winner};
use crate::error::{Locate, Result, bail, ensure, error};
use crate::grid::{Allocation, Boundary, Chance, Size, World};
use crate::lanes::word::Path;
use crate::map::places::{Place, Strides};
use crate::map::{unfold, with_head};
use crate::task::Start;
use crate::tools::{self, RUSTC};
use rustc_hash::FxHashMap;

/// Proves the ternary code and the two-input code equal to `circuit`.
pub fn prove(text: &str, circuit: &Circuit) -> Result<Outcome> {
    let wanted = with_head(circuit);
    let sections: Vec<&str> = text.split("const SHARED: usize = ").skip(1).collect();
    ensure!(sections.len() == 2, "the file does not have the two forms of the logic that gatefold writes");
    for section in sections {
        let shared: usize = section
            .split(';')
            .next()
            .and_then(|count| count.parse().ok())
            .filter(|&count| count < section.len())
            .unwrap_or(0);
        let (column, cell) = section.split_once("unsafe fn cell(").ok_or_else(|| error!("`cell` is missing"))?;
        let strides = Strides::new(circuit.ports(), wanted.outputs().len());
        let taps = circuit.ports().automaton().map_or(0, |automaton| automaton.taps() / 3);
        let column = read_stage(column, (0..taps).map(Strides::of_column_input).collect(), shared).at("`column`")?;
        let places = (0..wanted.inputs() + 3 * shared).map(|input| strides.of_cell_input(input)).collect();
        let cell = read_stage(cell, places, wanted.outputs().len()).at("`cell`")?;
        match same_logic(&wanted, &unfold(&column, &cell), circuit.ports())? {
            Outcome::Passed(_) => {}
            other => return Ok(other),
        }
    }
    Ok(Outcome::Passed("proved".into()))
}

/// The statements of a stage, in the order in which they run.
fn statements(text: &str) -> Option<Vec<String>> {
    // A stage ends where the module or macro around it does.
    let lines = text.lines().take_while(|line| *line != "    }").map(str::trim);
    let statements = lines.clone().filter_map(|line| line.strip_suffix(';'));
    let Some(kind) = lines.clone().find_map(|line| line.strip_prefix("static LIST: [u")) else {
        return Some(statements.map(String::from).collect());
    };
    let bits = if kind.starts_with("64;") { 16 } else { 32 };
    let forms: FxHashMap<&str, &str> = statements.filter_map(|line| line.split_once(" => ")).collect();
    let mut entries = lines.filter(|line| line.starts_with("0x")).flat_map(str::split_whitespace).map(|word| {
        let entry = u128::from_str_radix(word.strip_prefix("0x")?.strip_suffix(',')?, 16).ok()?;
        Some([0, 1, 2, 3].map(|index| entry >> (bits * index) & ((1 << bits) - 1)))
    });
    let mut filled = Vec::new();
    while let Some(head) = entries.next() {
        let [form, count, ..] = head?;
        let form = forms.get(form.to_string().as_str())?;
        for _ in 0..count {
            let numbers = entries.next()??;
            let fill = |word: &str| match word.as_bytes() {
                &[blank @ b'w'..=b'z', end] => format!("{}{}", numbers[usize::from(blank - b'w')], char::from(end)),
                _ => word.into(),
            };
            filled.push(form.split_inclusive(|c: char| !c.is_alphanumeric()).map(fill).collect());
        }
    }
    Some(filled)
}

fn read_stage(text: &str, places: Vec<Place>, outputs: usize) -> Result<Logic> {
    let mut builder = Builder::new(places.len());
    let mut values: FxHashMap<String, Lit> =
        places.iter().enumerate().map(|(input, place)| (place.expression(), Lit::input(input))).collect();
    values.extend([("ZERO".into(), Lit::FALSE), ("ONES".into(), Lit::TRUE)]);
    for line in statements(text).ok_or_else(|| error!("the list is not one that gatefold writes"))? {
        let stored = line.strip_prefix("store(at.out, ").and_then(|rest| rest.strip_suffix(')')?.split_once(", "));
        let assigned = line.trim_start_matches("let ").split_once(" = ").filter(|_| !line.starts_with("const "));
        let Some((name, value)) = stored.or(assigned) else { continue };
        let value = expression(value, &values, &mut builder)
            .ok_or_else(|| error!("`{line}` is not code that gatefold writes"))?;
        values.insert(name.trim_start_matches("into[").trim_end_matches(']').into(), value);
    }
    let output = |output: usize| {
        values.get(&output.to_string()).copied().ok_or_else(|| error!("output {output} is never written"))
    };
    Ok(builder.finish((0..outputs).map(output).collect::<Result<_>>()?))
}

fn expression(text: &str, values: &FxHashMap<String, Lit>, builder: &mut Builder) -> Option<Lit> {
    if let Some(&known) = values.get(text) {
        return Some(known);
    }
    let (function, arguments) = text.strip_suffix(')')?.split_once('(')?;
    let mut depth = 0;
    let outer_comma = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    let operands: Vec<Lit> =
        arguments.split(outer_comma).map(|argument| values.get(argument.trim()).copied()).collect::<Option<_>>()?;
    match (function, &operands[..]) {
        ("and", &[a, b]) => Some(builder.and(a, b)),
        ("or", &[a, b]) => Some(builder.or(a, b)),
        ("xor", &[a, b]) => Some(builder.xor(a, b)),
        ("and_not", &[a, b]) => Some(builder.and(!a, b)),
        (_, &[a, b, c]) => {
            let table = u8::from_str_radix(function.strip_prefix("table::<0x")?.strip_suffix('>')?, 16).ok()?;
            Some(builder.table(&[c, b, a], Truth::from_rows(3, |row| table >> row & 1 == 1)))
        }
        _ => None,
    }
}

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
    let paths: Vec<Path> = Path::ALL.into_iter().filter(|path| path.is_available()).collect();
    let cases = match witness.ports {
        Ports::Automaton(_) => grid_cases(witness, boundary, &paths)?,
        Ports::Network(_) => batch_cases(witness, &paths),
    };
    let folder = tempfile::tempdir()?;
    let mut main = String::from("#![allow(warnings)]\nmod kernel;\nuse kernel::*;\nfn main() {\n");
    for (index, case) in cases.iter().enumerate() {
        std::fs::write(folder.path().join(index.to_string()), &case.given)?;
        main += &format!(
            "let mut given = std::fs::read(\"{index}\").unwrap();\nstd::fs::write(\"{index}\", {{ {} }}).unwrap();\n",
            case.code
        );
    }
    std::fs::write(folder.path().join("main.rs"), main + "}\n")?;
    std::fs::write(folder.path().join("kernel.rs"), text)?;
    RUSTC.run(folder.path(), ["--edition=2021", "-Cpanic=abort", "main.rs"])?;
    tools::run(std::process::Command::new(folder.path().join("main")).current_dir(folder.path()))?;
    for (index, case) in cases.iter().enumerate() {
        let result = std::fs::read(folder.path().join(index.to_string()))?;
        if result != case.wanted {
            bail!(
                "{}: byte {} of the result is wrong",
                case.about,
                result.iter().zip(&case.wanted).take_while(|(a, b)| a == b).count()
            );
        }
    }
    Ok(Outcome::Passed(format!(
        "agrees on {}",
        paths.iter().map(|path| format!("{path:?}")).collect::<Vec<_>>().join(", ")
    )))
}

fn grid_cases(witness: &Witness, boundary: Boundary, paths: &[Path]) -> Result<Vec<Case>> {
    let automaton = witness.ports.automaton()?;
    let mut cases = Vec::new();
    let settings = [(131, 19, 1, boundary, 1.0), (67, 9, 3, Boundary::Wrap, 1.0), (65, 11, 3, Boundary::Zero, 0.6)];
    for (index, (width, height, steps, boundary, probability)) in settings.into_iter().enumerate() {
        let (size, chance) = (Size::new(width, height)?, Chance::try_from(probability)?);
        let rules = Allocation::random_cells(automaton.rules, size.cells(), 0, 0);
        let start = Start::Random.states(automaton, 1, size, 0)?;
        let world = World { boundary, chance, allocation: Some(Allocation::Fixed(rules.clone())), ..World::default() };
        let (wanted, given) = (witness.run(&world, start.clone(), steps)?.values, [&start.values[..], &rules].concat());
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
            add(
                "run".into(),
                format!(
                    "run(&mut given, {}{width}, {height}, {steps});",
                    if automaton.rules > 1 { "&rules, " } else { "" }
                ),
            );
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

fn batch_cases(witness: &Witness, paths: &[Path]) -> Vec<Case> {
    let mut given = witness.rows(9);
    given.truncate(513 * witness.ports.inputs());
    let results = witness.predict(&given);
    let has_classes =
        witness.ports.network().is_ok_and(|network| matches!(network.head, crate::circuit::Head::Scores(_)));
    let classes = results.iter().map(|results| winner(results) as i32).filter(|_| has_classes);
    let wanted: Vec<u8> = results.iter().flatten().copied().chain(classes).flat_map(i32::to_le_bytes).collect();
    let case = |path: &Path| {
        let (rows, winners) = (results.len(), results.len() * usize::from(has_classes));
        let code = format!(
            "let (mut results, mut classes) = (vec![0; {rows} * OUTPUTS], vec![0; {winners}]);
            predict_with(&given, &mut results, &mut classes, Path::{path:?});
            results.into_iter().chain(classes).flat_map(i32::to_le_bytes).collect::<Vec<u8>>()"
        );
        Case { about: format!("{path:?}"), code, given: given.clone(), wanted: wanted.clone() }
    };
    paths.iter().map(case).collect()
}
