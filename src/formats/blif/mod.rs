//! Berkeley Logic Interchange Format: combinational models, which may use each other.

mod flatten;
mod models;

use super::annotation;
use super::netlist::{Named, plain_names};
use crate::circuit::{Kind, Lit};
use crate::error::Result;
use crate::model::Design;
use std::fmt::Write;

/// Ports on one line.
const WRAP: usize = 9;

/// Reads BLIF.
pub fn parse(text: &str) -> Result<Design> {
    annotation::restore(parse_named(text)?.into_circuit()?, text)
}

pub(crate) fn parse_named(text: &str) -> Result<Named> {
    flatten::flatten(&models::parse(text)?)
}

/// Writes one two-input `.names` a gate, and a buffer or inverter for each output.
pub fn write(design: &Design) -> String {
    let circuit = &design.circuit;
    let (inputs, outputs) = plain_names(circuit.ports(), |c| {
        c.is_ascii_graphic() && !"#\\=".contains(c)
    });
    let mut prefix = String::from("n");
    while inputs.iter().chain(&outputs).any(|name| {
        name.strip_prefix(&prefix)
            .is_some_and(|rest| rest.parse::<usize>().is_ok())
    }) {
        prefix.push('_');
    }
    let name = |lit: Lit| {
        inputs
            .get(lit.node() - 1)
            .cloned()
            .unwrap_or_else(|| format!("{prefix}{}", lit.node()))
    };
    let list = |names: &[String]| {
        names
            .chunks(WRAP)
            .map(|line| line.join(" "))
            .collect::<Vec<_>>()
            .join(" \\\n ")
    };
    let comment = annotation::comment(design, &inputs, &outputs)
        .map_or(String::new(), |comment| format!("# {comment}\n"));
    let mut text = format!(
        "{comment}.model gatefold\n.inputs {}\n.outputs {}\n",
        list(&inputs),
        list(&outputs)
    );
    let digit = |lit: Lit| u8::from(!lit.inverted());
    for (node, gate) in circuit.logic().numbered_gates() {
        _ = writeln!(
            text,
            ".names {} {} {prefix}{node}",
            name(gate.a),
            name(gate.b)
        );
        _ = match gate.kind {
            Kind::And => writeln!(text, "{}{} 1", digit(gate.a), digit(gate.b)),
            Kind::Xor => writeln!(text, "01 1\n10 1"),
        };
    }
    for (&lit, output) in circuit.logic().outputs().iter().zip(&outputs) {
        _ = match lit {
            Lit::FALSE => writeln!(text, ".names {output}"),
            Lit::TRUE => writeln!(text, ".names {output}\n1"),
            _ => writeln!(text, ".names {} {output}\n{} 1", name(lit), digit(lit)),
        };
    }
    text + ".end\n"
}
