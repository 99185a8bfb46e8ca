//! Emitted C and plain Rust, read back and proved.
//!
//! A classifier's logic is its lists of tables and votes. An automaton's is its lines of gates,
//! which are Verilog expressions too. The fixed code around them is checked by running it.

use super::equivalence::same_logic;
use super::outcome::Outcome;
use super::verilog_text::ordered;
use crate::circuit::{Circuit, Lit, Logic, Table, Tables, Truth, WIDEST_TABLE};
use crate::emit::plain::RowProgram;
use crate::error::{Result, bail, ensure, error};
use crate::formats::verilog;
use crate::model::Design;

pub fn prove(text: &str, source: &Design) -> Result<Outcome> {
    let circuit = &source.circuit;
    if circuit.ports().automaton().is_ok() {
        return same_logic(circuit.logic(), &gates(text, circuit)?, circuit.ports());
    }
    for (number, convolution) in (1..).zip(source.task.convolutions()) {
        let wanted = convolution.tables.tables().to_logic();
        let found = tables(text, &format!("_{number}"), wanted.inputs())?;
        match same_logic(&wanted, &found, convolution.rule().0.ports())? {
            Outcome::Passed(_) => {}
            other => return Ok(other),
        }
    }
    let wanted = RowProgram::logic(source)?;
    same_logic(
        &wanted,
        &tables(text, "", wanted.inputs())?,
        circuit.ports(),
    )
}

/// The numbers on each line of the list `name`.
fn list(text: &str, name: &str) -> Result<Vec<Vec<u32>>> {
    let is_start = |line: &&str| {
        line.ends_with(&format!(" {name}[] = {{")) || line.starts_with(&format!("static {name}:"))
    };
    let from_start = text.lines().skip_while(|line| !is_start(line));
    let lines = from_start.skip(1).take_while(|line| line.starts_with(' '));
    let number = |word: &str| match word.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => word.parse(),
    };
    let numbers = |line: &str| {
        let words = line.split(|symbol: char| !symbol.is_ascii_alphanumeric());
        let numbers: Result<Vec<u32>, _> =
            words.filter(|word| !word.is_empty()).map(number).collect();
        numbers.map_err(|_| error!(Miss, "{name} holds something other than numbers"))
    };
    lines.map(numbers).collect()
}

/// The logic of the lists whose names end in `suffix`.
fn tables(text: &str, suffix: &str, inputs: usize) -> Result<Logic> {
    let mut network = Tables::empty(inputs);
    for numbers in list(text, &format!("TABLES{suffix}"))? {
        let (pins, bytes) = numbers.split_at(WIDEST_TABLE.min(numbers.len()));
        let is_defined = |&pin: &u32| (pin as usize) < network.nodes();
        ensure!(
            pins.iter().all(is_defined),
            Miss,
            "a table reads a later signal"
        );
        let entries = bytes
            .iter()
            .rev()
            .fold(0, |entries, &byte| (entries << u8::BITS) | u64::from(byte));
        let table = Table {
            reads: pins.iter().copied().collect(),
            truth: Truth(entries),
        };
        network.tables.push(table.through(Lit::of));
    }
    let mut votes = list(text, &format!("VOTES{suffix}"))?;
    // The last does nothing.
    votes.pop();
    for vote in votes {
        match vote[..] {
            [signal, _score, _weight, silent] if (signal as usize) < network.nodes() => {
                network
                    .outputs
                    .push(Lit::of(signal as usize) ^ (silent == 1));
            }
            _ => bail!(Miss, "a vote names no signal"),
        }
    }
    Ok(network.to_logic())
}

fn gates(text: &str, circuit: &Circuit) -> Result<Logic> {
    let ports = circuit.ports();
    let inputs: Vec<String> = (0..ports.inputs())
        .map(|input| ports.input_name(input))
        .collect();
    let mut outputs = Vec::new();
    let mut body = String::from("wire NONE = 1'b0;\n");
    let from_gates = text
        .lines()
        .map(str::trim)
        .skip_while(|&line| line != "/* The gates. */");
    for line in from_gates.skip(1).take_while(|&line| line != "}") {
        if let Some(gate) = line.strip_prefix("const uint64_t ") {
            body += &format!("wire {gate}\n");
        } else if let Some((_, value)) = line.split_once("= inside & ") {
            let output = format!("next{}", outputs.len());
            body += &format!("assign {output} = {value}\n");
            outputs.push(output);
        }
    }
    let module = format!(
        "module gates(input {}, output {});\n{body}endmodule\n",
        inputs.join(", "),
        outputs.join(", ")
    );
    ordered(verilog::parse_named(&module)?, &inputs)
}
