//! Checks of emitted Verilog: its logic is read back and proved, and the whole is simulated.

use super::{Artefacts, Outcome, same_logic};
use crate::circuit::{Builder, Circuit, Lit, Logic, Ports};
use crate::emit::verilog::{self, Plan, cell};
use crate::error::{Locate, Result, bail, ensure, error};
use crate::formats::blif;
use crate::formats::netlist::Named;
use crate::map::unfold;
use crate::output::Scratch;
use crate::task::Task;
use crate::tools::{self, IVERILOG, Tool, VERILATOR, VVP, YOSYS};
use rustc_hash::FxHashMap;

/// The first Verilator that can run a testbench with delays.
const LEAST_VERILATOR: u32 = 5;

/// One file of Verilog.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// Its name, without its folder.
    pub name: &'a str,
    pub text: &'a [u8],
}

/// The Verilog files of one design.
pub struct Sources<'a> {
    pub modules: Vec<Source<'a>>,
    pub testbench: Option<Source<'a>>,
    /// The file that holds a large frame's start.
    memories: Vec<Source<'a>>,
    plan: &'a Plan,
    task: &'a Task,
}

impl<'a> Sources<'a> {
    pub fn of(artefacts: &'a Artefacts) -> Self {
        let (plan, task) = (&artefacts.manifest.plan, &artefacts.manifest.task);
        let mut sources = Self {
            modules: Vec::new(),
            testbench: None,
            memories: Vec::new(),
            plan,
            task,
        };
        for (path, text) in &artefacts.files {
            let source = Source {
                name: path.rsplit('/').next().unwrap_or(path),
                text,
            };
            match path {
                _ if path.ends_with("_tb.v") => sources.testbench = Some(source),
                _ if path.ends_with(".v") => sources.modules.push(source),
                _ if path.ends_with(".hex") => sources.memories.push(source),
                _ => {}
            }
        }
        sources
    }

    fn find(&self, module: &str) -> Option<Source<'a>> {
        let name = format!("{}{module}.v", self.plan.prefix);
        self.modules
            .iter()
            .copied()
            .find(|source| source.name == name)
    }

    /// Proves the combinational modules equal to `circuit`, as written or after Yosys has mapped
    /// them to tables.
    pub fn prove(&self, circuit: &Circuit, synthesised: bool) -> Result<Outcome> {
        if synthesised && !YOSYS.is_installed() {
            return Ok(Outcome::missing(YOSYS));
        }
        let read = |module: &str, inputs: &[String]| {
            let file = self
                .find(module)
                .ok_or_else(|| error!("the module {module} is missing"))?;
            let named = if synthesised {
                self.synthesise(file)
            } else {
                crate::formats::verilog::parse_named(&String::from_utf8_lossy(file.text))
            };
            named.and_then(|named| ordered(named, inputs)).at(file.name)
        };
        let mut pairs: Vec<(Logic, Logic)> = Vec::new();
        match circuit.ports() {
            Ports::Automaton(automaton)
                if self.plan.fixed_rules(automaton, self.task).is_some() =>
            {
                for rule in 0..automaton.rules {
                    let single = verilog::single_rule(circuit, rule)?;
                    let inputs =
                        cell::input_names(&cell::cell_ports(single.ports().automaton()?, 0));
                    pairs.push((
                        single.logic().clone(),
                        read(&format!("rule_cell_{rule}"), &inputs)?,
                    ));
                }
            }
            Ports::Automaton(automaton) => {
                let taps = cell::input_names(&cell::column_ports(automaton));
                let column = if self.find("rule_column").is_some() {
                    read("rule_column", &taps)?
                } else {
                    Builder::new(taps.len()).finish(Vec::new())
                };
                let cell = read(
                    "rule_cell",
                    &cell::input_names(&cell::cell_ports(automaton, column.outputs().len())),
                )?;
                pairs.push((circuit.logic().clone(), unfold(&column, &cell)));
            }
            Ports::Network(_) => {
                for (part, wanted) in verilog::parts(circuit, self.task)? {
                    let mut builder = Builder::new(wanted.inputs());
                    let mut signals: Vec<Lit> = (0..wanted.inputs()).map(Lit::input).collect();
                    for slice in (0..)
                        .map(|index| format!("{part}_{index}"))
                        .take_while(|slice| self.find(slice).is_some())
                    {
                        let logic = read(
                            &slice,
                            &(0..signals.len())
                                .map(|bit| format!("i{bit}"))
                                .collect::<Vec<_>>(),
                        )?;
                        signals = builder.insert(&logic, &signals);
                    }
                    pairs.push((wanted, builder.finish(signals)));
                }
            }
        }
        let mut outcomes = pairs
            .iter()
            .map(|(wanted, found)| same_logic(wanted, found, circuit.ports()));
        outcomes
            .find(|outcome| !matches!(outcome, Ok(Outcome::Passed(_))))
            .unwrap_or(Ok(Outcome::Passed("its logic is proved".into())))
    }

    fn synthesise(&self, file: Source) -> Result<Named> {
        let folder = Scratch::new()?;
        folder.write("module.v", file.text)?;
        let flow = if self.plan.lut == 4 {
            "synth_ice40 -run :map_cells".into()
        } else {
            format!("synth -auto-top -lut {}", self.plan.lut)
        };
        YOSYS.run(
            &folder,
            [
                "-q",
                "-p",
                &format!("read_verilog module.v; {flow}; write_blif module.blif"),
            ],
        )?;
        blif::parse_named(&String::from_utf8_lossy(&folder.read("module.blif")?))
    }

    /// Runs `testbench` on the design. Icarus starts at once; Verilator takes a while, and then
    /// runs far faster.
    pub fn simulate(&self, testbench: Source, is_long: bool) -> Result<Outcome> {
        let folder = Scratch::new()?;
        let choices = if is_long {
            [VERILATOR, IVERILOG]
        } else {
            [IVERILOG, VERILATOR]
        };
        let Some(simulator) = choices
            .into_iter()
            .find(|&tool| can_simulate(tool, &folder))
        else {
            let reason =
                format!("neither iverilog nor verilator {LEAST_VERILATOR} or later is installed");
            return Ok(Outcome::Skipped(format!("{reason} ({})", IVERILOG.install)));
        };
        for source in self
            .modules
            .iter()
            .chain(&self.memories)
            .chain([&testbench])
        {
            folder.write(source.name, source.text)?;
        }
        // A name from a ledger must not pass for an option.
        let names: Vec<String> = [&testbench]
            .into_iter()
            .chain(&self.modules)
            .map(|file| format!("./{}", file.name))
            .collect();
        let (top, names) = (
            testbench.name.trim_end_matches(".v"),
            names.iter().map(String::as_str),
        );
        let said = if simulator.name == IVERILOG.name {
            IVERILOG.run(
                &folder,
                ["-g2005", "-o", "simulation", "-s", top]
                    .into_iter()
                    .chain(names),
            )?;
            VVP.run(&folder, ["-n", "simulation"])?
        } else {
            let options = "--binary -j 0 -Wno-fatal -Wno-lint --unroll-count 65536 --unroll-stmts 1 -o simulation -MAKEFLAGS OPT_FAST=-O0 --top-module";
            VERILATOR.run(&folder, options.split(' ').chain([top]).chain(names))?;
            tools::run(
                &mut std::process::Command::new(folder.path().join("obj_dir/simulation")),
                &folder,
            )?
        };
        if let Some(failure) = said.lines().find_map(|line| line.strip_prefix("FAIL: ")) {
            bail!("{failure}");
        }
        ensure!(
            said.lines().any(|line| line == "PASS"),
            "the testbench ended without a verdict"
        );
        Ok(Outcome::Passed(format!("passes in {}", simulator.name)))
    }
}

fn can_simulate(tool: Tool, folder: &Scratch) -> bool {
    if tool.name != VERILATOR.name {
        return tool.is_installed();
    }
    // It says "Verilator 5.006 2023-01-22 …".
    let said = tool.run(folder, ["--version"]).unwrap_or_default();
    let major = said
        .split_once("Verilator ")
        .and_then(|(_, version)| version.split('.').next()?.parse::<u32>().ok());
    major.is_some_and(|major| major >= LEAST_VERILATOR)
}

/// The logic with exactly `inputs`, in that order, and its outputs in the order of their numbers.
fn ordered(named: Named, inputs: &[String]) -> Result<Logic> {
    let places: FxHashMap<&str, usize> = inputs.iter().map(String::as_str).zip(0..).collect();
    // Yosys names a vector of one bit without its index.
    let place = |name: &String| {
        places
            .get(name.as_str())
            .or_else(|| places.get(format!("{name}[0]").as_str()))
            .map(|&place| Lit::input(place))
    };
    let sources = named
        .inputs
        .iter()
        .map(|name| place(name).ok_or_else(|| error!("the input `{name}` is not expected")))
        .collect::<Result<Vec<_>>>()?;
    let mut outputs: Vec<(&String, Lit)> = named
        .outputs
        .iter()
        .zip(named.logic.outputs().iter().copied())
        .collect();
    outputs.sort_by_key(|(name, _)| (name.len(), *name));
    Ok(named
        .logic
        .with_outputs(&outputs.iter().map(|output| output.1).collect::<Vec<_>>())
        .with_inputs(inputs.len(), &sources))
}
