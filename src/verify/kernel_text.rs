//! Reading the logic of `kernel.rs` back. Every line of it must be one that gatefold writes.

use super::{Outcome, same_logic};
use crate::circuit::{Builder, Circuit, Lit, Logic, Ports, Truth};
use crate::emit::rust::statements::read_input;
use crate::error::{Locate, Result, bail, ensure, error};
use crate::grid::Boundary;
use crate::map::places::{Place, Strides};
use crate::map::{unfold, with_head};
use rustc_hash::FxHashMap;
use std::iter::Peekable;

/// The first line of each form of the logic.
const FORM_START: &str = "const SHARED: usize = ";
/// Ternary code, and two-input code.
const FORMS: usize = 2;
const BLANKS: [&str; 4] = ["w", "x", "y", "z"];

/// Proves both forms of the logic equal to `circuit`, and reads back the constants that users see.
pub fn prove(text: &str, circuit: &Circuit, boundary: Boundary) -> Result<Outcome> {
    check_constants(text, circuit.ports(), boundary)?;
    let wanted = with_head(circuit);
    let strides = Strides::new(circuit.ports(), wanted.outputs().len());
    let taps = circuit
        .ports()
        .automaton()
        .map_or(0, |automaton| automaton.taps() / 3);
    let mut reader = KernelReader {
        lines: text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .peekable(),
        spills: 0,
    };
    let mut forms = 0;
    while reader.lines.peek().is_some() {
        if !reader.next_starts_with(FORM_START) {
            reader.lines.next();
            continue;
        }
        forms += 1;
        let shared = reader.number(FORM_START)?;
        ensure!(shared < text.len(), "SHARED is too large");
        reader.spills = reader.number("const SPILLS: usize = ")?;
        let column = StageSignature {
            name: "column",
            extra: "into",
            extra_type: "&mut [V; SHARED]",
            places: (0..taps).map(Strides::of_column_input).collect(),
            result: |output| format!("into[{output}] = "),
            outputs: shared,
        };
        let cell = StageSignature {
            name: "cell",
            extra: "shared",
            extra_type: "[&[V; SHARED]; 3]",
            places: (0..wanted.inputs() + 3 * shared)
                .map(|input| strides.of_cell_input(input))
                .collect(),
            result: |output| format!("store(at.out, {output}, "),
            outputs: wanted.outputs().len(),
        };
        let column = reader.stage(&column).at("`column`")?;
        let cell = reader.stage(&cell).at("`cell`")?;
        // The module, or the macro's body, ends here.
        if !reader.take("};") {
            reader.expect("}")?;
        }
        match same_logic(&wanted, &unfold(&column, &cell), circuit.ports())? {
            Outcome::Passed(_) => {}
            other => return Ok(other),
        }
    }
    ensure!(
        forms == FORMS,
        "the file does not have the two forms of the logic that gatefold writes"
    );
    Ok(Outcome::Passed("its logic is proved".into()))
}

fn check_constants(text: &str, ports: &Ports, boundary: Boundary) -> Result<()> {
    let constants = match ports {
        Ports::Automaton(automaton) => [
            (
                "pub const CHANNELS: usize = ",
                automaton.channels.len().to_string(),
            ),
            ("pub const RULES: usize = ", automaton.rules.to_string()),
            (
                "pub const WRAP: bool = ",
                (boundary == Boundary::Wrap).to_string(),
            ),
        ],
        Ports::Network(network) => {
            let names: Vec<String> = network
                .head
                .names()
                .iter()
                .map(|name| format!("\"{}\"", name.escape_default()))
                .collect();
            [
                (
                    "pub const INPUTS: usize = ",
                    network.inputs.len().to_string(),
                ),
                ("pub const OUTPUTS: usize = ", names.len().to_string()),
                (
                    "pub static NAMES: [&str; OUTPUTS] = ",
                    format!("[{}]", names.join(", ")),
                ),
            ]
        }
    };
    for (start, wanted) in constants {
        let found = text
            .lines()
            .find_map(|line| line.strip_prefix(start)?.strip_suffix(';'));
        ensure!(
            found == Some(&wanted),
            "it does not have `{start}{wanted:.80};`"
        );
    }
    Ok(())
}

/// What one of the two functions of a tape looks like.
struct StageSignature {
    name: &'static str,
    /// Its second parameter.
    extra: &'static str,
    extra_type: &'static str,
    /// Where its inputs come from.
    places: Vec<Place>,
    /// How the statement that writes an output starts.
    result: fn(&str) -> String,
    outputs: usize,
}

struct KernelReader<Lines: Iterator> {
    lines: Peekable<Lines>,
    spills: usize,
}

fn unknown(line: &str) -> crate::Error {
    error!("`{line:.80}` is not code that gatefold writes")
}

impl<'a, Lines: Iterator<Item = &'a str>> KernelReader<Lines> {
    fn line(&mut self) -> Result<&'a str> {
        self.lines
            .next()
            .ok_or_else(|| error!("the file is cut short"))
    }

    fn next_starts_with(&mut self, start: &str) -> bool {
        self.lines
            .peek()
            .is_some_and(|line| line.starts_with(start))
    }

    fn take(&mut self, wanted: &str) -> bool {
        self.lines.next_if(|line| *line == wanted).is_some()
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        let line = self.line()?;
        if line == wanted {
            Ok(())
        } else {
            Err(unknown(line))
        }
    }

    /// What the next line has between `start` and `end`.
    fn between(&mut self, start: &str, end: &str) -> Result<&'a str> {
        let line = self.line()?;
        line.strip_prefix(start)
            .and_then(|rest| rest.strip_suffix(end))
            .ok_or_else(|| unknown(line))
    }

    fn number(&mut self, start: &str) -> Result<usize> {
        let digits = self.between(start, ";")?;
        digits.parse().map_err(|_| unknown(digits))
    }

    fn stage(&mut self, stage: &StageSignature) -> Result<Logic> {
        let mut values = Values::new(stage, self.spills);
        self.open_function(stage.name, stage)?;
        if self.next_starts_with("static LIST") {
            self.list(&mut values)?;
        } else if self.take("#[allow(clippy::type_complexity)]") {
            for part in self.calls(stage)? {
                self.open_function(part, stage)?;
                self.statements(&mut values)?;
            }
        } else {
            self.statements(&mut values)?;
        }
        values.finish()
    }

    fn open_function(&mut self, name: &str, stage: &StageSignature) -> Result<()> {
        if !self.take("#[inline(always)]") && !self.take("$(#[$enable])?") {
            let features = self.between("#[target_feature(enable = \"", "\")]")?;
            ensure!(!features.contains('"'), "{}", unknown(features));
        }
        self.expect(&format!(
            "unsafe fn {name}(at: At, {}: {}, spill: *mut V) {{",
            stage.extra, stage.extra_type
        ))?;
        self.expect("unsafe {")
    }

    /// Straight-line code, up to the end of its function.
    fn statements(&mut self, values: &mut Values) -> Result<()> {
        while !self.take("}") {
            values.run(self.between("", ";")?)?;
        }
        self.expect("}")
    }

    /// The functions that a long stage calls in turn.
    fn calls(&mut self, stage: &StageSignature) -> Result<Vec<&'a str>> {
        let names = self.between(
            &format!(
                "const PARTS: &[unsafe fn(At, {}, *mut V)] = &[",
                stage.extra_type
            ),
            "];",
        )?;
        let call = format!("part(at, {}, spill);", stage.extra);
        for line in [
            "for part in std::hint::black_box(PARTS) {",
            &call,
            "}",
            "}",
            "}",
        ] {
            self.expect(line)?;
        }
        Ok(names.split(", ").collect())
    }

    /// A stage that is a list: runs of one statement, each entry holding the numbers for its
    /// blanks.
    fn list(&mut self, values: &mut Values) -> Result<()> {
        let declared = self.between("static LIST: [", "] = [")?;
        let bits = match declared.split_once("; ") {
            Some(("u64", _)) => 16,
            Some(("u128", _)) => 32,
            _ => return Err(unknown(declared)),
        };
        let mut entries = Vec::new();
        while !self.take("];") {
            for word in self.between("", ",")?.split(", ") {
                let entry = word
                    .strip_prefix("0x")
                    .and_then(|digits| u128::from_str_radix(digits, 16).ok());
                let entry = entry.ok_or_else(|| unknown(word))?;
                entries.push(
                    [0, 1, 2, 3]
                        .map(|index| (entry >> (bits * index) & ((1 << bits) - 1)) as usize),
                );
            }
        }
        self.expect(&format!("run_list!(LIST, [{}],", BLANKS.join(", ")))?;
        let mut forms = Vec::new();
        while !self.take(");") {
            forms.push(self.between(&format!("{} => ", forms.len()), ";")?);
        }

        let mut rest = &entries[..];
        while let [[form, count, ..], tail @ ..] = rest {
            let (Some(form), Some((run, after))) =
                (forms.get(*form), tail.split_at_checked(*count))
            else {
                bail!("the list is not one that gatefold writes")
            };
            for numbers in run {
                values.run(&filled(form, numbers))?;
            }
            rest = after;
        }
        self.expect("}")?;
        self.expect("}")
    }
}

/// `form` with `numbers` in its blanks.
fn filled(form: &str, numbers: &[usize; 4]) -> String {
    let mut statement = String::new();
    for piece in form.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        match BLANKS.iter().position(|blank| *blank == word) {
            Some(blank) => statement += &format!("{}{}", numbers[blank], &piece[word.len()..]),
            None => statement += piece,
        }
    }
    statement
}

/// What each name of a stage holds, as its statements run.
struct Values<'a> {
    stage: &'a StageSignature,
    builder: Builder,
    named: FxHashMap<String, Lit>,
    outputs: Vec<Option<Lit>>,
    spills: usize,
}

impl<'a> Values<'a> {
    fn new(stage: &'a StageSignature, spills: usize) -> Self {
        let inputs = stage
            .places
            .iter()
            .enumerate()
            .map(|(input, place)| (read_input(*place, place.number()), Lit::input(input)));
        let named = inputs
            .chain([("ZERO".into(), Lit::FALSE), ("ONES".into(), Lit::TRUE)])
            .collect();
        Self {
            stage,
            builder: Builder::new(stage.places.len()),
            named,
            outputs: vec![None; stage.outputs],
            spills,
        }
    }

    fn run(&mut self, statement: &str) -> Result<()> {
        self.try_run(statement).ok_or_else(|| unknown(statement))
    }

    fn try_run(&mut self, statement: &str) -> Option<()> {
        // Every statement names its place by the first number in it.
        let digits = statement
            .split(|c: char| !c.is_ascii_digit())
            .find(|digits| !digits.is_empty())?;
        let number: usize = digits.parse().ok()?;
        if let Some(value) = statement.strip_prefix(&(self.stage.result)(digits)) {
            let is_call = statement.starts_with("store(");
            let value = self.evaluate(if is_call {
                value.strip_suffix(')')?
            } else {
                value
            })?;
            *self.outputs.get_mut(number)? = Some(value);
            return Some(());
        }
        let (place, value) = statement.split_once(" = ")?;
        let is_variable = place == format!("let v{number}");
        let is_slot = place == format!("*spill.add({number})") && number < self.spills;
        let value = self.evaluate(value).filter(|_| is_variable || is_slot)?;
        self.named
            .insert(place.trim_start_matches("let ").into(), value);
        Some(())
    }

    fn evaluate(&mut self, text: &str) -> Option<Lit> {
        if let Some(&known) = self.named.get(text) {
            return Some(known);
        }
        let (function, arguments) = text.strip_suffix(')')?.split_once('(')?;
        let mut depth = 0;
        let is_outer_comma = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ',' && depth == 0
        };
        let operands = arguments
            .split(is_outer_comma)
            .map(|argument| self.named.get(argument.trim()).copied());
        match (function, &operands.collect::<Option<Vec<Lit>>>()?[..]) {
            ("and", &[a, b]) => Some(self.builder.and(a, b)),
            ("or", &[a, b]) => Some(self.builder.or(a, b)),
            ("xor", &[a, b]) => Some(self.builder.xor(a, b)),
            ("and_not", &[a, b]) => Some(self.builder.and(!a, b)),
            (_, &[a, b, c]) => {
                let digits = function.strip_prefix("table::<0x")?.strip_suffix('>')?;
                let table = u8::from_str_radix(digits, 16).ok()?;
                Some(
                    self.builder
                        .table(&[c, b, a], Truth::from_rows(3, |row| table >> row & 1 == 1)),
                )
            }
            _ => None,
        }
    }

    fn finish(self) -> Result<Logic> {
        let written = |(output, value): (usize, Option<Lit>)| {
            value.ok_or_else(|| error!("output {output} is never written"))
        };
        Ok(self.builder.finish(
            self.outputs
                .into_iter()
                .enumerate()
                .map(written)
                .collect::<Result<_>>()?,
        ))
    }
}
