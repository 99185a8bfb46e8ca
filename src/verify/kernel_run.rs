//! Compiling `kernel.rs`, and running it against the source's own answers.

use super::Outcome;
use super::raw_rows::RawExample;
use super::vectors::random_states;
use super::witness::Witness;
use crate::circuit::{Automaton, Network, Ports, Space};
use crate::error::{Result, bail};
use crate::grid::{Allocation, Boundary, Chance, Graph, Size, World};
use crate::lanes::word::{LANES, Path, SLOTS};
use crate::output::Scratch;
use crate::task::{Computation, Field, NumberGrid, Start, Task};
use crate::tools::{self, RUSTC};
use std::process::Command;

/// How a kernel that has a C interface starts it.
const C_FUNCTION: &str = "pub unsafe extern \"C\" fn gatefold_";
/// Likewise for raw rows. Kernels of release 0.1.0 take none.
const RAW_FUNCTION: &str = "pub fn predict_raw(";
/// Rows of a batch: one more than a word holds.
const BATCH_ROWS: usize = SLOTS * LANES + 1;

/// A run of an automaton. The widths are just over a multiple of 64, so that the blocks are uneven.
#[derive(Clone, Copy)]
pub struct GridTrial {
    pub width: usize,
    pub height: usize,
    pub steps: usize,
    pub boundary: Boundary,
    pub update_probability: f64,
}

/// The run for the function `run`, whose boundary is fixed.
pub fn simple_trial(boundary: Boundary) -> GridTrial {
    GridTrial {
        width: 131,
        height: 19,
        steps: 1,
        boundary,
        update_probability: 1.0,
    }
}

/// The runs for a `Grid` on each path.
const PATH_TRIALS: [GridTrial; 2] = [
    GridTrial {
        width: 67,
        height: 9,
        steps: 3,
        boundary: Boundary::Wrap,
        update_probability: 1.0,
    },
    GridTrial {
        width: 65,
        height: 11,
        steps: 3,
        boundary: Boundary::Zero,
        update_probability: 0.6,
    },
];

/// One call of the kernel.
struct KernelCall {
    about: String,
    /// Rust that turns the bytes `given` into a result.
    code: String,
    given: Vec<u8>,
    wanted: Vec<u8>,
}

/// Compiles the kernel, and compares every path that the CPU has with the witness.
pub fn run(text: &str, witness: &Witness, task: &Task, boundary: Boundary) -> Result<Outcome> {
    if !RUSTC.is_installed() {
        return Ok(Outcome::missing(RUSTC));
    }
    let mut paths = Path::ALL.to_vec();
    paths.retain(|path| path.is_available());
    let writer = CallWriter {
        witness,
        paths: &paths,
        has_c_function: text.contains(C_FUNCTION),
    };
    let mut calls = match witness.ports {
        Ports::Automaton(automaton) if automaton.space == Space::Graph => {
            writer.graph_calls(automaton)?
        }
        Ports::Automaton(automaton) => writer.grid_calls(automaton, boundary)?,
        Ports::Network(network) => writer.batch_calls(network),
    };
    if let Some(encoder) = task
        .encoder
        .as_ref()
        .filter(|_| text.contains(RAW_FUNCTION))
    {
        let example = RawExample::new(witness, Some(encoder));
        calls.push(writer.raw_call(&example));
        calls.extend(
            encoder
                .pixel_field()
                .iter()
                .flat_map(|&field| writer.pixel_calls(&example, field)),
        );
    }
    if let Some(computation) = &task.computation {
        calls.extend(writer.solve_calls(computation, boundary)?);
    }
    for (call, result) in calls.iter().zip(results_of(text, &calls)?) {
        if result != call.wanted {
            let pairs = result.iter().zip(&call.wanted);
            let byte = pairs.take_while(|(a, b)| a == b).count();
            bail!(Miss, "{}: byte {byte} of the result is wrong", call.about);
        }
    }
    let names: Vec<String> = paths.iter().map(|path| format!("{path:?}")).collect();
    Ok(Outcome::Passed(format!("agrees on {}", names.join(", "))))
}

/// Makes all `calls` in one program. Each reads a file, and replaces it with its result.
fn results_of(kernel: &str, calls: &[KernelCall]) -> Result<Vec<Vec<u8>>> {
    let folder = Scratch::new()?;
    let mut main = String::from("#![allow(warnings)]\nmod kernel;\nuse kernel::*;\nfn main() {\n");
    for (file, KernelCall { code, given, .. }) in calls.iter().enumerate() {
        folder.write(&file.to_string(), given)?;
        main += &format!("let mut given = std::fs::read(\"{file}\").unwrap();\n");
        main += &format!("std::fs::write(\"{file}\", {{ {code} }}).unwrap();\n");
    }
    folder.write("main.rs", main + "}\n")?;
    folder.write("kernel.rs", kernel)?;
    RUSTC.run(&folder, ["--edition=2021", "-Cpanic=abort", "main.rs"])?;
    tools::run(&mut Command::new(folder.path().join("main")), &folder)?;
    let result = |file: usize| folder.read(&file.to_string());
    (0..calls.len()).map(result).collect()
}

/// Writes a call for each way into a kernel.
struct CallWriter<'a> {
    witness: &'a Witness<'a>,
    paths: &'a [Path],
    has_c_function: bool,
}

impl CallWriter<'_> {
    fn grid_calls(&self, automaton: &Automaton, boundary: Boundary) -> Result<Vec<KernelCall>> {
        let trial = simple_trial(boundary);
        let example = GridExample::new(self.witness, automaton, trial)?;
        let shape = format!("{}, {}, {}", trial.width, trial.height, trial.steps);
        let if_rules = |argument| if automaton.rules > 1 { argument } else { "" };
        let code = format!("run(&mut given, {}{shape});", if_rules("&rules, "));
        let mut calls = vec![example.call("run", &code)];
        if self.has_c_function {
            let rules = if_rules("rules.as_ptr(), ");
            let code = format!("unsafe {{ gatefold_run(given.as_mut_ptr(), {rules}{shape}) }};");
            calls.push(example.call("gatefold_run", &code));
        }
        for trial in PATH_TRIALS {
            let example = GridExample::new(self.witness, automaton, trial)?;
            calls.extend(self.paths.iter().map(|&path| example.call_on(path)));
        }
        Ok(calls)
    }

    /// Asynchronous ticks of a graph whose first nodes have every degree that the kernel treats
    /// apart, in more samples than a word holds.
    fn graph_calls(&self, automaton: &Automaton) -> Result<Vec<KernelCall>> {
        const NODES: usize = 300;
        const SAMPLES: usize = BATCH_ROWS;
        const TICKS: usize = 2;
        // Every `node`-th later node is a neighbour, and the last nodes have none.
        let reached = |node: u32| {
            (2 * node..NODES as u32 - 2)
                .step_by(node as usize)
                .map(move |other| [node, other])
        };
        let edges: Vec<[u32; 2]> = (1..NODES as u32).flat_map(reached).collect();
        let graph = Graph::new(NODES, &edges)?;
        let start = Start::Random.states(automaton, SAMPLES, graph.size(), 0)?;
        let rules = Allocation::random_cells(automaton.rules, NODES, 0, 0);
        let world = World {
            chance: Chance::try_from(0.75)?,
            allocation: Some(Allocation::Fixed(rules.clone())),
            graph: Some(graph),
            ..World::default()
        };
        let level = world.chance.level();
        let wanted = self.witness.run(&world, start.clone(), TICKS)?.values;
        let call = |path: &Path| KernelCall {
            about: format!("{path:?} on {NODES} nodes"),
            code: format!(
                "let mut graph = Graph::new({NODES}, &{edges:?}, {SAMPLES});
                graph.set_rules(&{rules:?});
                graph.set_updates({level}, 0);
                for (sample, values) in given.chunks({NODES}).enumerate() {{
                    graph.set_sample(sample, values);
                }}
                graph.step_with({TICKS}, 1, Path::{path:?});
                for (sample, values) in given.chunks_mut({NODES}).enumerate() {{
                    graph.get_sample(sample, values);
                }}
                given"
            ),
            given: start.values.clone(),
            wanted: wanted.clone(),
        };
        Ok(self.paths.iter().map(call).collect())
    }

    /// The computation's first example, and random states. A grid that does not settle gives no bytes.
    fn solve_calls(
        &self,
        computation: &Computation,
        boundary: Boundary,
    ) -> Result<Vec<KernelCall>> {
        const MOST_TICKS: usize = 70;
        let automaton = self.witness.ports.automaton()?;
        let world = World {
            boundary,
            ..World::default()
        };
        let size = Size::new(13, 9)?;
        let mut inputs = vec![NumberGrid::new(
            size,
            random_states(computation, size.cells()),
        )?];
        inputs.extend(
            computation
                .examples
                .first()
                .map(|pair| pair.input().clone()),
        );
        let mut calls = Vec::new();
        for input in inputs {
            let start = computation.starts_for(automaton, input.size(), input.states());
            let end = self
                .witness
                .run(&world, start, computation.ticks().unwrap_or(MOST_TICKS))?;
            let has_ended =
                computation.ticks().is_some() || self.witness.run(&world, end.clone(), 1)? == end;
            let wanted = if has_ended {
                computation.answers_in(&end)
            } else {
                Vec::new()
            };
            let shape = format!(
                "{}, {}, {MOST_TICKS}",
                input.size().width,
                input.size().height
            );
            let mut add = |about: &str, code: String| {
                calls.push(KernelCall {
                    about: about.into(),
                    code,
                    given: input.states().into(),
                    wanted: wanted.clone(),
                });
            };
            add(
                "solve",
                format!("solve(&given, {shape}).unwrap_or_default()"),
            );
            if self.has_c_function {
                let call = format!("unsafe {{ gatefold_solve(given.as_mut_ptr(), {shape}) }}");
                add(
                    "gatefold_solve",
                    format!("if {call} == 1 {{ given }} else {{ Vec::new() }}"),
                );
            }
        }
        Ok(calls)
    }

    fn pixel_calls(&self, example: &RawExample, field: Field) -> Vec<KernelCall> {
        let on_path =
            |path| format!("predict_pixels_with(&given, &mut results, &mut [], Path::{path:?})");
        let mut statements: Vec<String> = self.paths.iter().map(on_path).collect();
        if self.has_c_function {
            let call = "gatefold_predict_pixels(given.as_ptr(), given.len() / COLUMNS, results.as_mut_ptr())";
            statements.push(format!("unsafe {{ {call} }}"));
        }
        let call = |statement: String| KernelCall {
            code: format!(
                "let mut results = vec![0; given.len() / COLUMNS * OUTPUTS];
                {statement};
                results.into_iter().flat_map(i32::to_ne_bytes).collect::<Vec<u8>>()"
            ),
            about: statement,
            given: example.numbers(field),
            wanted: bytemuck::cast_slice(&example.results.concat()).into(),
        };
        statements.into_iter().map(call).collect()
    }

    fn raw_call(&self, example: &RawExample) -> KernelCall {
        let code = "let value = |bytes: &[u8]| f32::from_ne_bytes(bytes.try_into().unwrap());
            let rows: Vec<f32> = given.chunks(4).map(value).collect();
            let mut results = vec![0; rows.len() / COLUMNS * OUTPUTS];
            predict_raw(&rows, &mut results, &mut []);
            results.into_iter().flat_map(i32::to_ne_bytes).collect::<Vec<u8>>()";
        KernelCall {
            about: "predict_raw".into(),
            code: code.into(),
            given: example.given(),
            wanted: bytemuck::cast_slice(&example.results.concat()).into(),
        }
    }

    fn batch_calls(&self, network: &Network) -> Vec<KernelCall> {
        let mut given = self.witness.rows(BATCH_ROWS.div_ceil(LANES));
        given.truncate(BATCH_ROWS * network.inputs.len());
        let results = self.witness.predict(&given);
        let rows = results.len();
        let answers = results
            .iter()
            .filter_map(|scores| network.head.answer(scores));
        let classes: Vec<i32> = answers.map(|answer| answer as i32).collect();
        let results = results.concat();
        let call = |about: String, code: String, wanted: &[i32]| KernelCall {
            about,
            code,
            given: given.clone(),
            wanted: wanted.iter().copied().flat_map(i32::to_le_bytes).collect(),
        };

        let mut calls = Vec::new();
        let class_count = classes.len();
        let results_and_classes = [&results[..], &classes].concat();
        for path in self.paths {
            let code = format!(
                "let mut results = vec![0; {rows} * OUTPUTS];
                let mut classes = vec![0; {class_count}];
                predict_with(&given, &mut results, &mut classes, Path::{path:?});
                results.into_iter().chain(classes).flat_map(i32::to_le_bytes).collect::<Vec<u8>>()"
            );
            calls.push(call(format!("{path:?}"), code, &results_and_classes));
        }
        if self.has_c_function {
            let code = format!(
                "let mut results = vec![0; {rows} * OUTPUTS];
                unsafe {{ gatefold_predict(given.as_ptr(), {rows}, results.as_mut_ptr()) }};
                results.into_iter().flat_map(i32::to_le_bytes).collect::<Vec<u8>>()"
            );
            calls.push(call("gatefold_predict".into(), code, &results));
        }
        calls
    }
}

/// A trial with random cells and rules, and the witness's result.
pub struct GridExample {
    trial: GridTrial,
    size: Size,
    chance: Chance,
    pub start: Vec<u8>,
    pub rules: Vec<u8>,
    pub wanted: Vec<u8>,
}

impl GridExample {
    pub fn new(witness: &Witness, automaton: &Automaton, trial: GridTrial) -> Result<Self> {
        let size = Size::new(trial.width, trial.height)?;
        let chance = Chance::try_from(trial.update_probability)?;
        let rules = Allocation::random_cells(automaton.rules, size.cells(), 0, 0);
        let start = Start::Random.states(automaton, 1, size, 0)?;
        let world = World {
            boundary: trial.boundary,
            chance,
            allocation: Some(Allocation::Fixed(rules.clone())),
            ..World::default()
        };
        let end = witness.run(&world, start.clone(), trial.steps)?;
        Ok(Self {
            trial,
            size,
            chance,
            start: start.values,
            rules,
            wanted: end.values,
        })
    }

    /// The call in which `code` moves on the cells `given`, under the allocation `rules`.
    fn call(&self, name: &str, code: &str) -> KernelCall {
        let size = self.size;
        let boundary = self.trial.boundary;
        let values = self.start.len();
        KernelCall {
            about: format!("{name} on {size} cells with a {boundary} boundary"),
            code: format!("let rules = given.split_off({values}); {code} given"),
            given: [&self.start[..], &self.rules].concat(),
            wanted: self.wanted.clone(),
        }
    }

    /// The call that does so with a `Grid` on `path`.
    fn call_on(&self, path: Path) -> KernelCall {
        let Size { width, height } = self.size;
        let steps = self.trial.steps;
        let wrap = self.trial.boundary == Boundary::Wrap;
        let level = self.chance.level();
        let code = format!(
            "let mut grid = Grid::new({width}, {height}, 1, {wrap});
            grid.set_rules(&rules);
            grid.set_updates({level}, 0);
            for (y, row) in given.chunks({width} * CHANNELS).enumerate() {{
                grid.set_row(0, y, row);
            }}
            grid.step_with({steps}, 1, Path::{path:?});
            for (y, row) in given.chunks_mut({width} * CHANNELS).enumerate() {{
                grid.get_row(0, y, row);
            }}"
        );
        self.call(&format!("{path:?}"), &code)
    }
}
