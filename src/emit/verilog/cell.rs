//! The modules that hold an automaton's rule.

use super::assign::assignments;
use crate::circuit::{Automaton, Tables, WINDOW};
use crate::map::Tape;

const TAPS: [&str; WINDOW] = ["p0", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8"];
const ROWS: [&str; 3] = ["above", "here", "below"];
const COLUMNS: [&str; 3] = ["left", "middle", "right"];

/// Vectors of one width whose bits are interleaved in a stage's inputs.
type Group = (&'static [&'static str], usize);

/// The inputs of `rule_column`.
pub fn column_ports(automaton: &Automaton) -> Vec<Group> {
    vec![(&ROWS, automaton.channels.len())]
}

/// The inputs of `rule_cell`.
pub fn cell_ports(automaton: &Automaton, shared: usize) -> Vec<Group> {
    let groups: [Group; 3] = [
        (&TAPS, automaton.channels.len()),
        (&["rule"], automaton.parameter_bits()),
        (&COLUMNS, shared),
    ];
    groups.into_iter().filter(|group| group.1 > 0).collect()
}

/// The name of each input of a stage, in order.
pub fn input_names(groups: &[Group]) -> Vec<String> {
    groups
        .iter()
        .flat_map(|&(names, width)| {
            (0..width).flat_map(move |bit| names.iter().map(move |name| format!("{name}[{bit}]")))
        })
        .collect()
}

fn declarations(groups: &[Group], output: &str, width: usize) -> String {
    let inputs = groups
        .iter()
        .map(|(names, width)| format!("    input wire [{}:0] {},\n", width - 1, names.join(", ")));
    format!(
        "(\n{}    output wire [{}:0] {output}\n);\n",
        inputs.collect::<String>(),
        width - 1
    )
}

fn module(comment: &str, name: &str, groups: &[Group], output: &str, tables: &Tables) -> String {
    let inputs = input_names(groups);
    let all: Vec<&str> = groups.iter().flat_map(|group| group.0).copied().collect();
    // Linters accept unread bits that end in a wire of this name.
    let unused = match tables.live_inputs().len() < inputs.len() {
        true => format!(
            "    wire [{}:0] unused = {{{}}};\n",
            inputs.len() - 1,
            all.join(", ")
        ),
        false => String::new(),
    };
    let body = assignments(
        tables,
        |input| inputs[input].clone(),
        |bit| format!("{output}[{bit}]"),
    );
    format!(
        "// {comment}\nmodule {name} {}{unused}{body}endmodule\n",
        declarations(groups, output, tables.outputs.len())
    )
}

/// `rule_cell` under the name `name`, and `rule_column` if the tape shares anything.
pub fn modules(automaton: &Automaton, tape: &Tape, name: &str) -> Vec<(String, String)> {
    let shared = tape.column.outputs.len();
    let about = "A cell's next state. p0 to p8 are its 3x3 window in reading order, and bit c of each is channel c.";
    let about = if shared > 0 {
        format!(
            "{about}\n// left, middle and right are what rule_column gives for each column of the window."
        )
    } else {
        about.into()
    };
    let mut modules = vec![(
        name.to_owned(),
        module(
            &about,
            name,
            &cell_ports(automaton, shared),
            "next",
            &tape.cell,
        ),
    )];
    if shared > 0 {
        let about =
            "Values of three cells in a column, which the three sites that see the column share.";
        modules.push((
            "rule_column".into(),
            module(
                about,
                "rule_column",
                &column_ports(automaton),
                "shared",
                &tape.column,
            ),
        ));
    }
    modules
}

/// A `rule_cell` whose parameter picks one of `rule_cell_0`, `rule_cell_1` and so on.
pub fn selector(automaton: &Automaton) -> String {
    let connections: String = TAPS.iter().map(|tap| format!(".{tap}({tap}), ")).collect();
    let case = |rule: usize| {
        let label = if rule + 1 == automaton.rules {
            "default".into()
        } else {
            rule.to_string()
        };
        format!(
            "            {label}: begin : rule_{rule}\n                rule_cell_{rule} update ({connections}.next(next));\n            end\n"
        )
    };
    format!(
        "// A cell that follows rule number RULE.\nmodule rule_cell #(\n    parameter [{}:0] RULE = 0\n) {}    generate\n        case (RULE)\n{}        endcase\n    endgenerate\nendmodule\n",
        automaton.parameter_bits() - 1,
        declarations(
            &[(&TAPS, automaton.channels.len())],
            "next",
            automaton.channels.len()
        ),
        (0..automaton.rules).map(case).collect::<String>(),
    )
}
