//! The hand-written modules of `hdl/`, specialised for one design.

use std::collections::{BTreeMap, BTreeSet};

macro_rules! parts {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../../hdl/", $name, ".v")))),*] };
}

const PARTS: &[(&str, &str)] = parts![
    "rule_window",
    "grid",
    "byte_source",
    "stream_tick",
    "stream",
    "frame",
    "uart",
    "board",
    "window_tb",
    "scan_tb",
    "flow_tb",
    "board_tb"
];

const CASES: &str = "// cases of ";

/// What decides a module's `ifdef` branches and its parameters' values.
#[derive(Clone, Default)]
pub struct ModuleSettings {
    features: BTreeSet<&'static str>,
    parameters: BTreeMap<&'static str, String>,
    /// For each function of constants, the lines that take the place of its `// cases of` line.
    cases: BTreeMap<&'static str, String>,
}

impl ModuleSettings {
    pub fn feature(&mut self, name: &'static str, on: bool) -> &mut Self {
        self.features.extend(on.then_some(name));
        self
    }

    pub fn set(&mut self, name: &'static str, value: impl ToString) -> &mut Self {
        self.parameters.insert(name, value.to_string());
        self
    }

    /// Makes the function `name` give `bits` in blocks of `width`. Blocks of zeros are left to its
    /// default.
    pub fn set_blocks(
        &mut self,
        name: &'static str,
        bits: impl Iterator<Item = bool>,
        width: usize,
    ) -> &mut Self {
        let mut bits: Vec<bool> = bits.collect();
        bits.resize(bits.len().next_multiple_of(width), false);
        let blocks = bits
            .chunks(width)
            .enumerate()
            .filter(|(_, block)| block.contains(&true));
        let case = |(number, block): (usize, &[bool])| {
            format!(
                "            {number}: {name} = {};\n",
                constant(block.iter().copied())
            )
        };
        self.cases.insert(name, blocks.map(case).collect());
        self
    }

    /// The text of a part, with `vectors` in place of its `// vectors` line.
    pub fn specialise(&self, part: &str, vectors: &str) -> String {
        let source = PARTS
            .iter()
            .find(|known| known.0 == part)
            .map_or("", |known| known.1);
        // For each open `ifdef`: whether this branch counts, and whether an earlier one did.
        let mut branches: Vec<(bool, bool)> = Vec::new();
        let mut text = String::new();
        for line in source.lines() {
            let (directive, feature) = line.split_once(' ').unwrap_or((line, ""));
            match directive {
                "`ifdef" => branches.push((self.features.contains(feature), false)),
                "`elsif" | "`else" => {
                    let taken = branches.pop().is_some_and(|(now, earlier)| now || earlier);
                    branches.push((
                        !taken && (directive == "`else" || self.features.contains(feature)),
                        taken,
                    ));
                }
                "`endif" => _ = branches.pop(),
                _ if branches.iter().any(|branch| !branch.0) => {}
                _ if line.trim() == "// vectors" => text += vectors,
                _ if line.trim().starts_with(CASES) => {
                    text += self
                        .cases
                        .get(&line.trim()[CASES.len()..])
                        .map_or("", String::as_str);
                }
                _ => text += &(self.with_value(line).unwrap_or_else(|| line.into()) + "\n"),
            }
        }
        text
    }

    /// As [`ModuleSettings::specialise`], for a testbench of inputs and the outputs that they
    /// should give.
    pub fn specialise_pairs(&mut self, part: &str, pairs: &[[Vec<bool>; 2]]) -> String {
        let memory = |name: &str, side: usize| {
            fill(
                name,
                pairs
                    .iter()
                    .map(|pair| constant(pair[side].iter().copied())),
            )
        };
        self.set("INPUT_BITS", pairs[0][0].len())
            .set("OUTPUT_BITS", pairs[0][1].len())
            .set("VECTORS", pairs.len());
        self.specialise(part, &(memory("given", 0) + &memory("wanted", 1)))
    }

    fn with_value(&self, line: &str) -> Option<String> {
        let (declaration, default) = line
            .split_once(" = ")
            .filter(|_| line.trim_start().starts_with("parameter "))?;
        let value = self.parameters.get(declaration.rsplit(' ').next()?)?;
        let end = &default[default.trim_end_matches([',', ';']).len()..];
        Some(format!("{declaration} = {value}{end}"))
    }
}

/// The digits of a number, from its bits, lowest first.
pub fn hexadecimal(bits: &[bool]) -> String {
    let digit = |bits: &[bool]| {
        char::from_digit(
            bits.iter().rev().fold(0, |n, &bit| n << 1 | u32::from(bit)),
            16,
        )
    };
    let digits: String = bits
        .chunks(4)
        .rev()
        .filter_map(digit)
        .skip_while(|&digit| digit == '0')
        .collect();
    format!("{digits:0>1}")
}

/// A sized constant from its bits, lowest first. Tools limit a literal's length, so long ones are
/// joined from pieces.
pub fn constant(bits: impl IntoIterator<Item = bool>) -> String {
    let bits: Vec<bool> = bits.into_iter().collect();
    let piece = |bits: &[bool]| format!("{}'h{}", bits.len(), hexadecimal(bits));
    match &bits.chunks(384).rev().map(piece).collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        pieces => format!("{{\n        {}\n    }}", pieces.join(",\n        ")),
    }
}

/// The lowest `width` bits of each number, lowest first.
pub fn bits_of<T: Into<i64> + Copy>(
    numbers: &[T],
    width: usize,
) -> impl Iterator<Item = bool> + '_ {
    numbers
        .iter()
        .flat_map(move |&number| (0..width).map(move |bit| number.into() >> bit & 1 == 1))
}

/// Statements that fill the memory `name`.
pub fn fill(name: &str, words: impl IntoIterator<Item = String>) -> String {
    words
        .into_iter()
        .enumerate()
        .map(|(index, word)| format!("        {name}[{index}] = {word};\n"))
        .collect()
}

/// Puts `prefix` before each module name where it starts a definition or an instance.
pub fn with_prefix(text: &str, modules: &[String], prefix: &str) -> String {
    let line = |line: &str| {
        let start = line.len() - line.trim_start().trim_start_matches("module ").len();
        let name = line[start..].split([' ', ';']).next().unwrap_or("");
        let prefix = if modules.iter().any(|module| module == name) {
            prefix
        } else {
            ""
        };
        format!("{}{prefix}{}\n", &line[..start], &line[start..])
    };
    text.lines().map(line).collect()
}
