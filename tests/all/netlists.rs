//! Netlists as other tools write them, and checkpoints from elsewhere.

use crate::common::*;
use rand::RngExt;

const AND: &str = ".inputs a b\n.outputs y\n.names a b y\n10 1\n.end\n";

fn without_tools(folder: &Folder, arguments: &str) -> std::process::Output {
    folder.command(arguments).env("PATH", "").output().unwrap()
}

#[test]
fn the_top_model_is_flattened() {
    let folder = Folder::new();
    folder.write("and.blif", AND);
    let not = ".model not\n.inputs i\n.outputs o\n.names i o\n0 1\n.end\n";
    let nor = ".model nor\n.inputs a b\n.outputs y\n.names a b t\n00 1\n.subckt not i=t o=u\n.subckt not i=u o=y\n.end\n";
    let design = ".model design\n.inputs a b\n.outputs y\n.wire_load_slope 0.1\n.default_input_drive 1 1\n\
                  .subckt not i=a o=t\n.subckt nor a=t b=b y=y\n.exdc\n.names a y\n1 1\n.end\n";
    for text in [
        format!("{not}{design}{nor}"),
        format!("{not}.model top\n{AND}"),
    ] {
        folder.write("design.blif", text);
        folder.run("verify and.blif design.blif");
    }
    for (text, cause) in [
        (
            format!("{not}.model other\n{AND}"),
            "could each be the design",
        ),
        (format!("{not}{design}"), "no model `nor`"),
        (
            format!("{not}{nor}{}", design.replace("b=b", "c=b")),
            "no port `c`",
        ),
        (
            format!("{design}{nor}{}", not.replace(".end", ".subckt not\n.end")),
            "holds itself",
        ),
    ] {
        folder.write("design.blif", text);
        folder.refuses("stats design.blif", cause);
    }
}

#[test]
fn a_classifier_stays_one_in_a_netlist() {
    let folder = Folder::new();
    folder.save("scores.json", &random_classifier(20, 60, 1));
    folder.write_array("scores.npy", &[50, 20], &random_bits(1000, 1));
    folder.run("train classifier --iterations 50 -o rings.json");
    folder.write_array("rings.npy", &[4, 2], &[30, 30, 1, 60, 40, 15, 20, 31]);
    for name in ["scores", "rings"] {
        folder.run(&format!(
            "predict {name}.json --inputs {name}.npy -o wanted.csv"
        ));
        for command in [
            "emit --to blif -o n.blif",
            "emit --to aiger -o n.aig",
            "opt --effort low -o n.aag",
        ] {
            folder.run(&format!("{command} {name}.json"));
            folder.run(&format!(
                "predict {} --inputs {name}.npy -o found.csv",
                command.rsplit(' ').next().unwrap()
            ));
            assert_eq!(
                folder.text("found.csv"),
                folder.text("wanted.csv"),
                "{command}"
            );
        }
    }
}

#[test]
fn a_netlist_keeps_the_number_of_rules() {
    let folder = Folder::new();
    folder.run("emit W30,90,110 --to blif -o rules.blif");
    assert_eq!(
        folder
            .load("rules.blif")
            .circuit
            .ports()
            .automaton()
            .unwrap()
            .rules,
        3
    );
}

#[test]
fn constants_have_their_width_and_the_rest_asks_for_yosys() {
    let folder = Folder::new();
    folder.write(
        "a.v",
        "module m(input a, b, output [3:0] y); assign y[3:1] = 0; assign y[0] = (~a | 0) ? a & !b : 1; endmodule",
    );
    folder.write(
        "a.blif",
        AND.replace("outputs y", "outputs y p q r\n.names p\n.names q\n.names r"),
    );
    assert!(without_tools(&folder, "verify a.v a.blif").status.success());
    folder.write(
        "sum.v",
        "module m(input a, b, output [1:0] y);\nassign y = a + b; endmodule",
    );
    let said = String::from_utf8(without_tools(&folder, "stats sum.v").stderr).unwrap();
    assert!(
        said.contains("line 2: `+`") && said.contains("apt-get install yosys"),
        "{said}"
    );
}

fn expression(random: &mut impl RngExt, depth: usize) -> String {
    let leaves = [
        "a", "b", "b[1]", "c", "c[2:1]", "0", "1", "6", "2'b10", "4'hc",
    ];
    if depth == 0 {
        return leaves[random.random_range(0..leaves.len())].into();
    }
    let [x, y, z] = [(); 3].map(|()| {
        let depth = random.random_range(0..depth);
        expression(random, depth)
    });
    let operator = ["&", "|", "^", "~^", "&&", "||"][random.random_range(0..6)];
    match random.random_range(0..7) {
        0 => format!("~({x})"),
        1 => format!("!({x})"),
        2 => format!("({x} ? {y} : {z})"),
        3 => format!("{{!({x}), {{2{{~b}}}}}}"),
        4 => format!("({x} {operator} {y})"),
        _ => format!("{x} {operator} {y}"),
    }
}

#[test]
#[ignore = "needs Yosys"]
fn expressions_mean_what_they_mean_to_yosys() {
    let (folder, mut random) = (Folder::new(), random(5));
    let assignments: String = (0..300)
        .map(|n| {
            format!(
                "assign y[{}:{}] = {};\n",
                5 * n + 4,
                5 * n,
                expression(&mut random, 4)
            )
        })
        .collect();
    folder.write(
        "a.v",
        format!("module m(input a, input [1:0] b, input [2:0] c, output [1499:0] y);\n{assignments}endmodule\n"),
    );
    folder.shell("yosys -q -p 'read_verilog a.v; techmap; write_blif a.blif'");
    let output = without_tools(&folder, "verify a.v a.blif");
    assert!(output.status.success(), "{output:?}");
}

#[test]
#[ignore = "needs Yosys"]
fn other_verilog_goes_through_yosys() {
    let folder = Folder::new();
    folder.write("and.blif", AND);
    for body in [
        "output y); wire [1:0] sum = a + !b; assign y = sum[1];",
        "output y); wire w [0:1]; assign w[0] = a; assign w[1] = ~b; assign y = w[0] & w[1];",
        "output reg y); always @* case ({a, b}) 2'b10: y = 1; default: y = 0; endcase",
        "output y); assign y = 4'h4 >> {a, b};",
        "output y); assign w = {a, b}; assign y = w[1] & !w[0]; wire [1:0] w;",
        "output y); wire [1:0] byte = {a, b} ^ (byte >> 1); assign y = &byte;",
        "output y); wire [3:0] w; assign w[1:0] = {a, b}; wire [3:0] n = ~w; assign y = n[1:0] == 1;",
        "output y); localparam S = \"(* /*\"; assign y = a > b;",
        "output y); assign y = a; endmodule (* top *) module d(input a, b, output y); assign y = a > b;",
        "output y); assign y = a > b; endmodule `ifdef OTHER module m(); endmodule `endif module top(input a, b, output y); m one (a, b, y);",
        "output y); part #(1) one (a, b, y); endmodule module part #(parameter N = 0) (input p, q, output r); assign r = p & (q ^ N);",
    ] {
        folder.write("a b.v", format!("module m(input a, b, {body} endmodule\n"));
        folder.shell("gatefold verify and.blif 'a b.v'");
    }
    for (name, sum) in [("own.v", ""), ("other.v", "+ 0")] {
        folder.write(
            name,
            format!("module m(input [0:2] a, output [0:2] y); assign y = (a & 3) {sum}; endmodule"),
        );
    }
    assert_eq!(
        folder.load("own.v").circuit.ports(),
        folder.load("other.v").circuit.ports()
    );
    for (body, cause) in [
        ("output y); wire w = a + w; assign y = w;", "loop"),
        ("output reg y); always @(posedge a) y <= b;", "register"),
        ("output reg y); always @* if (a) y = b;", "latch"),
        ("output y); wire lost; assign y = a + lost;", "lost"),
        (
            "output y); assign y = a; endmodule module other(input p, output q); assign q = p;",
            "could each be",
        ),
    ] {
        folder.write("a.v", format!("module m(input a, b, {body} endmodule\n"));
        folder.refuses("stats a.v", cause);
    }
}

#[test]
fn a_checkpoint_gives_its_setting_or_needs_a_boundary() {
    let folder = Folder::new();
    let pass_first = (0..16)
        .map(|function| u8::from(function == 3))
        .collect::<Vec<u8>>();
    let mut arrays: Vec<(&str, &[usize], &[u8])> = vec![
        ("perceive.0.logits", &[1, 16], &pass_first),
        ("perceive.0.a", &[1], &[3]),
        ("perceive.0.b", &[1], &[4]),
        ("update.0.logits", &[1, 16], &pass_first),
        ("update.0.a", &[1], &[1]),
        ("update.0.b", &[1], &[0]),
    ];
    folder.write_archive("bare.npz", &arrays);
    folder.run("opt bare.npz -o bare.json");
    for arguments in [
        "run bare.npz",
        "run bare.json",
        "build bare.npz -o out",
        "emit bare.npz --to rust -o k.rs",
    ] {
        folder.refuses(arguments, "--boundary");
    }
    folder.run("run bare.npz --boundary zero");
    arrays.extend([("periodic", &[][..], &[0][..]), ("fire_rate", &[], &[1])]);
    folder.write_archive("whole.npz", &arrays);
    assert_eq!(folder.run("run whole.npz")["boundary"], "zero");
}
