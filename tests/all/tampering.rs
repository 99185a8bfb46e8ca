//! One changed gate in any artefact is caught.

use crate::common::*;

/// Changes the first `from` after `after`, verifies, and expects the named checks to fail.
fn caught(folder: &Folder, source: &str, (file, after, from, to): (&str, &str, &str, &str), checks: &[&str]) {
    let (file, original) = (format!("out/{file}"), folder.text(&format!("out/{file}")));
    let (before, rest) = original.split_at(original.find(after).unwrap());
    assert!(rest.contains(from), "{file} has no `{from}`");
    folder.write(&file, format!("{before}{}", rest.replacen(from, to, 1)));
    let summary = folder.exits(1, &format!("verify {source} out"));
    checks.iter().for_each(|check| assert_eq!(status(&summary, check), "failed", "{file}: {check}"));
    folder.write(&file, original);
}

#[test]
fn in_files_that_need_no_simulator() {
    let folder = Folder::new();
    folder.run("build life --size 4x4 -o out");
    folder.run("verify B3/S23 out");
    assert!(folder.exits(1, "verify B36/S23 out").to_string().contains("counterexample"));
    for (change, checks) in [
        (("circuit.json", "gates", "\"xor\"", "\"and\""), &["circuit equals", "circuit agrees"][..]),
        (("model.json", "\"hard\"", "[6,", "[1,"), &["model.json"]),
        (("kernel.rs", "mod avx512 {\n        use super::vectors", "::<0x", "::<0x0 + 0x"), &["kernel.rs, read"]),
        (("kernel.rs", "macro_rules! two_input_gates", "= xor(", "= or("), &["kernel.rs, read", "kernel.rs, compiled"]),
        (("kernel.rs", "pub unsafe fn join", "lanes << 1", "lanes << 2"), &["kernel.rs, compiled"]),
        (("hdl/rule_cell.v", "wire t0", " & ", " | "), &["Verilog, read"]),
        (("hdl/rule_column.v", "wire t0", " ^ ", " | "), &["Verilog, read"]),
        (("circuit.dot", "digraph", "label=XOR", "label=AND"), &["circuit.dot"]),
        (("report.html", "id=\"logic\"", "\"xor\"", "\"and\""), &["report.html"]),
    ] {
        caught(&folder, "B3/S23", change, checks);
    }
}

#[test]
fn where_random_inputs_never_reach() {
    let folder = Folder::new();
    let inputs: String = (0..48).map(|input| format!(" x{input}")).collect();
    folder
        .write("rare.blif", format!(".inputs{inputs}\n.outputs y\n.names{inputs} y\n{} 1\n.end\n", "0110".repeat(12)));
    folder.run("build rare.blif -o out");
    caught(
        &folder,
        "rare.blif",
        ("kernel.rs", "macro_rules! two_input_gates", "= and_not(", "= and("),
        &["kernel.rs, read"],
    );
    caught(&folder, "rare.blif", ("hdl/network_0.v", "wire t0", "~i", "i"), &["Verilog, read"]);
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn in_each_architecture() {
    let folder = Folder::new();
    folder.save("classifier.json", &random_classifier(20, 60, 1));
    for (source, options, change) in [
        ("B3/S23", "", ("rule_window.v", "rule_cell update", ".p4(p4)", ".p4(p5)")),
        ("B3/S23", "--size 6x6", ("grid.v", "rule_cell update", "left(shared[P3])", "left(shared[P0])")),
        ("B3/S23", "--size 21x21", ("grid.v", "if (shift)", "chain[P4+1]", "chain[P5]")),
        ("B3/S23", "--size 6x6", ("grid_tb.v", "wanted[0] =", "1'h0", "1'h1")),
        ("B3/S23", "--size 6x6 --update-probability 0.5", ("byte_source.v", "always", "27:20", "26:19")),
        (
            "B3/S23",
            "--size 8x6 --arch stream --boundary zero --lanes 2",
            ("stream.v", "wire room", "!filled[1]", "!filled[3]"),
        ),
        (
            "B3/S23",
            "--size 8x6 --arch frame",
            ("stream_tick.v", "reg [BITS-1:0] ahead", "current <= ahead", "current <= ~ahead"),
        ),
        ("B3/S23", "--size 4x4 --board", ("board.v", "RUN:", "ticks + 1'b1", "ticks + 2'd2")),
        ("classifier.json", "", ("classifier.v", "assign out_data", "'d1;", "'d0;")),
    ] {
        folder.run(&format!("emit {source} --to verilog --effort low {options} -o out"));
        caught(&folder, source, change, &["Verilog, simulated"]);
    }
}
