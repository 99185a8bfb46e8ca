//! A feed-forward circuit as a pipeline: encoder, network and head, each cut into slices between
//! registers.

use super::assign::assignments;
use super::fields::{Field, comparators};
use super::template::ModuleSettings;
use super::{Modules, Plan};
use crate::circuit::{Circuit, Head, Lit, Logic, Network, Table, Tables};
use crate::error::Result;
use crate::map::{Digits, Target, head};
use crate::task::Task;
use std::fmt::Write;

/// Tables on the longest path between two registers, by default.
const LEVELS_A_STAGE: usize = 4;

/// The logic of each part that the circuit has, in order.
pub fn parts(circuit: &Circuit, task: &Task) -> Result<Vec<(&'static str, Logic)>> {
    let scores = if let Head::Scores(scores) = &circuit.ports().network()?.head {
        Some(scores)
    } else {
        None
    };
    let encoder = task
        .encoder
        .as_ref()
        .map(comparators)
        .transpose()?
        .map(|logic| ("encoder", logic));
    Ok(encoder
        .into_iter()
        .chain([("network", circuit.logic().clone())])
        .chain(scores.map(|scores| ("head", head(scores))))
        .collect())
}

/// Bits of each result on `out_data`: a sign and room for the bias are added if a score can be
/// negative.
pub fn result_bits(head: &Head) -> usize {
    let Digits { bias, score, .. } = Digits::of_head(head);
    if bias < 0 {
        score.max(bias.unsigned_abs().ilog2() as usize + 1) + 1
    } else {
        score
    }
}

/// Splits `tables` into those up to `level` and the rest, which read the first half's outputs.
fn cut(tables: &Tables, level: usize) -> [Tables; 2] {
    let mut levels = vec![0; tables.first_table()];
    for table in &tables.tables {
        levels.push(1 + table.fanins().map(|read| levels[read]).max().unwrap_or(0));
    }
    let late = tables
        .numbered()
        .filter(|(node, _)| levels[*node] > level)
        .flat_map(|(_, table)| table.fanins());
    let mut crossing: Vec<usize> = late
        .chain(tables.outputs.iter().map(|lit| lit.node()))
        .filter(|&node| node > 0 && levels[node] <= level)
        .collect();
    crossing.sort_unstable();
    crossing.dedup();
    // A module needs a port, even if all that follows is constant.
    crossing.extend(crossing.is_empty().then_some(1));
    let moved = |node: usize| match crossing.binary_search(&node) {
        Ok(input) => Lit::input(input),
        Err(_) => node
            .checked_sub(tables.first_table())
            .map_or(Lit::FALSE, |table| Lit::input(crossing.len() + table)),
    };
    let rest: Vec<Table> = tables
        .tables
        .iter()
        .map(|table| table.through(moved))
        .collect();
    let outputs: Vec<Lit> = tables
        .outputs
        .iter()
        .map(|lit| moved(lit.node()) ^ lit.inverted())
        .collect();
    [
        tables.with_outputs(
            &crossing
                .iter()
                .map(|&node| Lit::of(node))
                .collect::<Vec<_>>(),
        ),
        Tables::from_graph(crossing.len(), &rest, &outputs),
    ]
}

fn list(items: impl Iterator<Item = String>) -> String {
    items
        .collect::<Vec<_>>()
        .chunks(12)
        .map(|line| line.join(", "))
        .collect::<Vec<_>>()
        .join(",\n        ")
}

/// The modules, and the number of register stages.
///
/// Slices have one port a bit: simulators pass a whole vector on whenever one of its bits changes.
pub fn modules(
    circuit: &Circuit,
    task: &Task,
    plan: &Plan,
    target: Target,
) -> Result<(Modules, usize)> {
    let parts: Vec<(&str, Tables)> = parts(circuit, task)?
        .into_iter()
        .map(|(name, logic)| (name, target.tables(&logic)))
        .collect();
    let levels: usize = parts.iter().map(|part| part.1.depth().max(1)).sum();
    let stages = plan.pipeline.unwrap_or(levels.div_ceil(LEVELS_A_STAGE));
    let registers_after = |level: usize| {
        (1..=stages)
            .filter(|stage| (stage * levels).div_ceil(stages) == level)
            .count()
    };
    let mut slices: Vec<(String, Tables, usize)> = Vec::new();
    let mut level = 0;
    for (name, mut rest) in parts {
        let (mut start, end, first) = (level, level + rest.depth().max(1), slices.len());
        for at in (level + 1..end).filter(|&at| registers_after(at) > 0) {
            let [early, late] = cut(&rest, at - start);
            slices.push((
                format!("{name}_{}", slices.len() - first),
                early,
                registers_after(at),
            ));
            (rest, start) = (late, at);
        }
        slices.push((
            format!("{name}_{}", slices.len() - first),
            rest,
            registers_after(end),
        ));
        level = end;
    }

    let inputs = slices[0].1.inputs;
    let mut signals: Vec<String> = (0..inputs).map(|bit| format!("in_data[{bit}]")).collect();
    let (mut body, mut modules, mut stage) = (String::new(), Vec::new(), 0);
    for (name, tables, registers) in &slices {
        let live = tables.live_inputs();
        let ports =
            |prefix: &str, count: usize| list((0..count).map(|bit| format!("{prefix}{bit}")));
        let unread = list(
            (0..tables.inputs)
                .filter(|input| live.binary_search(input).is_err())
                .map(|input| format!("unused{input} = i{input}")),
        );
        let unread = if unread.is_empty() {
            unread
        } else {
            format!("    wire {unread};\n")
        };
        let (count, logic) = (
            tables.outputs.len(),
            assignments(
                tables,
                |input| format!("i{input}"),
                |output| format!("o{output}"),
            ),
        );
        let declared = format!(
            "    input wire {},\n    output wire {}",
            ports("i", tables.inputs),
            ports("o", count)
        );
        modules.push((name.clone(), format!("// One slice of the classifier, without registers.\nmodule {name} (\n{declared}\n);\n{unread}{logic}endmodule\n")));
        let results: Vec<String> = (0..count).map(|bit| format!("{name}_o{bit}")).collect();
        let connections = signals
            .iter()
            .enumerate()
            .map(|(bit, signal)| format!(".i{bit}({signal})"));
        let connections = list(
            connections.chain(
                results
                    .iter()
                    .enumerate()
                    .map(|(bit, result)| format!(".o{bit}({result})")),
            ),
        );
        _ = writeln!(
            body,
            "\n    wire {};\n    {name} slice_{name} (\n        {connections}\n    );",
            list(results.iter().cloned())
        );
        signals = results;
        for _ in 0..*registers {
            stage += 1;
            _ = writeln!(
                body,
                "    reg {};\n    always @(posedge clk) if (advance) begin",
                ports(&format!("r{stage}_"), count)
            );
            for (bit, signal) in signals.iter_mut().enumerate() {
                _ = writeln!(
                    body,
                    "        r{stage}_{bit} <= {};",
                    std::mem::replace(signal, format!("r{stage}_{bit}"))
                );
            }
            body += "    end\n";
        }
    }
    modules.push((
        "classifier".into(),
        top(
            circuit.ports().network()?,
            task,
            (inputs, stages),
            &body,
            &signals,
        ),
    ));
    Ok((modules, stages))
}

fn top(
    network: &Network,
    task: &Task,
    (inputs, stages): (usize, usize),
    body: &str,
    signals: &[String],
) -> String {
    let (Digits { bias, score, class }, width, names) = (
        Digits::of_head(&network.head),
        result_bits(&network.head),
        network.head.names(),
    );
    let mut text = format!(
        "// A classifier that takes one sample a clock, and answers {stages} clocks later. Ports follow valid/ready rules.\n\
         // It powers on ready. While `reset` is 1 no sample moves, and those on their way are dropped.\n\
         // out_data has {} results of {width} bits ({}), the first lowest{}.\n",
        names.len(),
        if bias < 0 { "signed" } else { "unsigned" },
        if class > 0 {
            "; out_class is the first of the highest"
        } else {
            ""
        },
    );
    let mut first = 0;
    for column in task.encoder.iter().flat_map(|encoder| &encoder.columns) {
        let Field { bits, offset, step } = Field::of(column);
        let code = |(code, value): (usize, &String)| {
            format!("\n//   {code} for \"{}\"", value.escape_default())
        };
        let meaning = match column.categories() {
            Some(values) => values.iter().enumerate().map(code).collect(),
            None => format!(" {offset} + n * {step}"),
        };
        let (last, name) = (first + bits - 1, column.name().escape_default());
        _ = writeln!(
            text,
            "// in_data[{last}:{first}] is \"{name}\", as{meaning}"
        );
        first += bits;
    }
    let class_port = if class > 0 {
        format!("    output wire [{}:0] out_class,\n", class - 1)
    } else {
        String::new()
    };
    _ = write!(
        text,
        "module classifier (\n    input wire clk,\n    input wire reset,\n    input wire in_valid,\n    output wire in_ready,\n    \
         input wire [{}:0] in_data,\n    output wire [{}:0] out_data,\n{class_port}    output wire out_valid,\n    input wire out_ready\n);\n    \
         wire advance;\n    assign in_ready = advance && !reset;\n",
        inputs - 1,
        names.len() * width - 1,
    );
    _ = match stages {
        0 => writeln!(
            text,
            "    wire unused = clk;\n    assign advance = out_ready || !in_valid;\n    assign out_valid = in_valid && !reset;"
        ),
        _ => writeln!(
            text,
            "    reg [{last}:0] filled;\n    initial filled = 0;\n    wire [{stages}:0] valid = {{filled, in_valid}};\n    assign out_valid = valid[{stages}] && !reset;\n    \
             assign advance = out_ready || !valid[{stages}];\n    \
             always @(posedge clk) if (reset) filled <= 0; else if (advance) filled <= valid[{last}:0];",
            last = stages - 1,
        ),
    };
    text += body;
    let joined = |bits: &[String]| list(bits.iter().rev().cloned());
    for (result, digits) in signals.chunks(score).take(names.len()).enumerate() {
        let value = if bias < 0 {
            format!(
                "{{{}'d0, {}}} - {width}'d{}",
                width - score,
                joined(digits),
                -bias
            )
        } else {
            format!("{{{}}}", joined(digits))
        };
        _ = writeln!(
            text,
            "    assign out_data[{}+:{width}] = {value};",
            result * width
        );
    }
    if class > 0 {
        _ = writeln!(
            text,
            "    assign out_class = {{{}}};",
            joined(&signals[names.len() * score..])
        );
    }
    text + "endmodule\n"
}

pub fn testbench(head: &Head, pairs: &[[Vec<bool>; 2]]) -> String {
    let mut settings = ModuleSettings::default();
    settings
        .feature("CLASSES", matches!(head, Head::Scores(_)))
        .set("RESULT_BITS", head.names().len() * result_bits(head));
    settings
        .set("PATIENCE", 4000)
        .specialise_pairs("flow_tb", pairs)
}
