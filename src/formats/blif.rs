//! Berkeley Logic Interchange Format: one combinational model.

use super::netlist::{Function, Named, Net, Netlist, numbering_comment, plain_names, with_numbering};
use crate::circuit::{Circuit, Kind, Lit};
use crate::error::{Locate, Result, bail, ensure};
use std::fmt::Write;

/// Directives that change no function.
const IGNORED: [&str; 7] = [".model", ".attr", ".param", ".cname", ".default_input_arrival", ".input_arrival", ".area"];

/// The `.names` whose rows are being read.
struct Cover {
    reads: Vec<Net>,
    net: Net,
    cubes: Vec<Vec<u8>>,
    value: Option<bool>,
    line: usize,
}

/// Reads BLIF.
pub fn parse(text: &str) -> Result<Circuit> {
    with_numbering(parse_named(text)?.into_circuit()?, text)
}

pub(crate) fn parse_named(text: &str) -> Result<Named> {
    let mut netlist = Netlist::default();
    let mut cover: Option<Cover> = None;
    let mut words: Vec<&str> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let line = line.split('#').next().unwrap_or(line).trim_end();
        words.extend(line.trim_end_matches('\\').split_whitespace());
        if line.ends_with('\\') || words.is_empty() {
            continue;
        }
        if words[0].starts_with('.')
            && let Some(Cover { reads, net, cubes, value, line }) = cover.take()
        {
            netlist.drive(net, reads, Function::Cover(cubes, value == Some(false))).at(format_args!("line {line}"))?;
        }
        if words[0].eq_ignore_ascii_case(".end") {
            return netlist.finish();
        }
        read_line(&words, number, &mut netlist, &mut cover).at(format_args!("line {number}"))?;
        words.clear();
    }
    // A cover that lost its last rows would still be a valid, but different, function.
    bail!("the netlist is empty or cut short: it has no `.end`")
}

fn read_line(words: &[&str], line: usize, netlist: &mut Netlist, cover: &mut Option<Cover>) -> Result<()> {
    let mut nets = || words[1..].iter().map(|name| netlist.net(name)).collect::<Vec<_>>();
    match (words[0].to_ascii_lowercase().as_str(), cover.as_mut()) {
        (".inputs", _) => nets().into_iter().try_for_each(|net| netlist.add_input(net))?,
        (".outputs", _) => {
            let outputs = nets();
            netlist.outputs.extend(outputs);
        }
        (".names", _) => {
            let mut reads = nets();
            let Some(net) = reads.pop() else { bail!("`.names` names no net") };
            *cover = Some(Cover { reads, net, cubes: Vec::new(), value: None, line });
        }
        (".conn", _) if words.len() == 3 => {
            let nets = nets();
            netlist.drive(nets[1], vec![nets[0]], Function::Cover(vec![vec![b'1']], false))?;
        }
        (".latch", _) => {
            bail!("net `{}` is a latch, but only combinational logic is read", words.get(2).unwrap_or(&""))
        }
        (".subckt" | ".gate", _) => {
            bail!("the cell `{}` is not plain logic", words.get(1).unwrap_or(&""); "flatten the design, and write it with `.names` only")
        }
        (directive, _) if IGNORED.contains(&directive) => {}
        (row, Some(cover)) if !row.starts_with('.') => {
            let (cube, value) = match words {
                [value] => ("", *value),
                [cube, value] => (*cube, *value),
                _ => ("", ""),
            };
            let fits = cube.len() == cover.reads.len()
                && cube.bytes().all(|c| b"01-".contains(&c))
                && matches!(value, "0" | "1");
            ensure!(fits, "`{}` is not a row for {} inputs", words.join(" "), cover.reads.len());
            ensure!(*cover.value.get_or_insert(value == "1") == (value == "1"), "the cover mixes rows for 0 and for 1");
            cover.cubes.push(cube.into());
        }
        _ => bail!("`{}` is not BLIF that gatefold reads", words[0].chars().take(40).collect::<String>()),
    }
    Ok(())
}

/// Writes one two-input `.names` a gate, and a buffer or inverter for each output.
pub fn write(circuit: &Circuit) -> String {
    let (inputs, outputs) = plain_names(circuit.ports(), |c| c.is_ascii_graphic() && !"#\\=".contains(c));
    let mut prefix = String::from("n");
    while inputs
        .iter()
        .chain(&outputs)
        .any(|name| name.strip_prefix(&prefix).is_some_and(|rest| rest.parse::<usize>().is_ok()))
    {
        prefix.push('_');
    }
    let name = |lit: Lit| inputs.get(lit.node() - 1).cloned().unwrap_or_else(|| format!("{prefix}{}", lit.node()));
    let list = |names: &[String]| names.chunks(WRAP).map(|line| line.join(" ")).collect::<Vec<_>>().join(" \\\n ");
    const WRAP: usize = 9;
    let comment = numbering_comment(circuit.ports()).map_or(String::new(), |comment| format!("# {comment}\n"));
    let mut text = format!("{comment}.model gatefold\n.inputs {}\n.outputs {}\n", list(&inputs), list(&outputs));
    let digit = |lit: Lit| u8::from(!lit.inverted());
    for (node, gate) in circuit.logic().numbered_gates() {
        _ = writeln!(text, ".names {} {} {prefix}{node}", name(gate.a), name(gate.b));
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
