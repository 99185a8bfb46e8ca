use crate::common::*;
use crate::graphs::write_graph;
use crate::rules::{CLOCK, WIRES};

fn simulates_and_lints(folder: &Folder, source: &str, options: &str) {
    folder.run(&format!(
        "emit {source} --to verilog --effort low {options} -o hdl"
    ));
    let checks = folder.run(&format!("verify {source} hdl"));
    assert_eq!(status(&checks, "Verilog, simulated"), "passed");
    folder.shell("files=$(ls hdl/*.v | grep -v _tb); verilator --lint-only -Wall $files; yosys -q -e . -p 'hierarchy -check -auto-top' $files; rm -r hdl");
}

#[test]
#[ignore = "needs Icarus Verilog, Verilator and Yosys"]
fn every_architecture_matches_the_model_and_is_clean() {
    let folder = Folder::new();
    folder.save("wide.json", &random_automaton(9, 1, 30, 3));
    folder.save("scores.json", &random_classifier(25, 80, 3));
    folder.run("train checkerboard -o checkerboard.json");
    folder.run("train classifier --iterations 100 -o rings.json");
    folder.run("train classifier --luts 20 -o luts.json");
    folder.write("Wires.rule", WIRES);
    folder.write("clock.rle", CLOCK);
    write_graph(&folder);
    for (source, options) in [
        ("clock.rle", "--size 14x5 --boundary zero"),
        ("Wires.rule", "--size 8x4 --arch frame --board"),
        ("R2,C3,M1,S4..7,B3..5,NN", ""),
        ("R2,C3,M1,S4..7,B3..5,NN", "--size 4x6"),
        ("R3,C0,M1,S14..26,B17..24,NM", "--size 8x7 --boundary zero"),
        (
            "R3,C0,M1,S14..26,B17..24,NM",
            "--size 16x9 --arch stream --boundary zero --lanes 4 --ticks 2",
        ),
        (
            "R2,C0,M1,S7..12,B8..11,NM",
            "--size 12x6 --arch frame --lanes 2 --ticks 2",
        ),
        ("T1599/k3/r2", "--size 11"),
        ("N9:B3/S23", "--graph edges.txt"),
        (
            "N5:B12/S2,B2/S13",
            "--graph edges.txt --alloc random --update-probability 0.5",
        ),
        (
            "N5:B12/S2,B2/S13",
            "--graph edges.txt --alloc random --load-rules",
        ),
        ("wide.json", ""),
        ("wide.json", "--size 5x4 --boundary zero --lut 6"),
        ("wide.json", "--size 3x3 --board --prefix first_"),
        ("wide.json", "--size 4x3 --board --arch frame --init seed"),
        (
            "wide.json",
            "--size 2x1 --arch stream --boundary zero --ticks 5",
        ),
        (
            "B0/S8",
            "--size 24x5 --arch stream --boundary zero --lanes 8 --ticks 3",
        ),
        ("B36/S23", "--size 8x3 --arch frame --lanes 2 --ticks 5"),
        (
            "B36/S23",
            "--size 8x5 --arch frame --lanes 2 --update-probability 0.4 --seed 2",
        ),
        (
            "wide.json",
            "--size 5x3 --arch frame --board --boundary zero --update-probability 0.7",
        ),
        ("W110", "--size 9 --arch frame --update-probability 0.5"),
        (
            "B36/S23",
            "--size 8x5 --arch frame --lanes 4 --ticks 2 --boundary zero",
        ),
        ("checkerboard.json", "--size 16x16"),
        (
            "checkerboard.json",
            "--size 7x6 --update-probability 0.6 --seed 4",
        ),
        (
            "checkerboard.json",
            "--size 6x6 --updates port --read-visible",
        ),
        ("checkerboard.json", "--size 4x4 --read-visible --board"),
        (
            "checkerboard.json",
            "--size 23x19 --update-probability 0.6 --read-visible",
        ),
        ("W30,90,110", "--size 12 --alloc random"),
        ("W30,90,110", "--size 12 --alloc shifting --boundary zero"),
        ("B3/S23,B0/S1", "--size 5x5 --alloc random --load-rules"),
        (
            "W30,90",
            "--size 1003 --alloc random --init seed --update-probability 0.5",
        ),
        (
            "wide.json",
            "--size 128x60 --arch frame --lanes 16 --init seed --prefix large_",
        ),
        ("scores.json", "--pipeline 0"),
        ("scores.json", "--pipeline 40 --goal depth"),
        ("rings.json", ""),
        ("rings.json", "--board"),
        ("scores.json", "--board --pipeline 0"),
        ("luts.json", ""),
        ("luts.json", "--lut 4 --pipeline 30"),
        ("luts.json", "--board --prefix second_"),
    ] {
        simulates_and_lints(&folder, source, options);
    }
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn the_lizard_grows_in_hardware() {
    let folder = Folder::new();
    assert_eq!(
        status(&folder.run("build lizard -o out"), "Verilog, simulated"),
        "passed"
    );
    assert_eq!(
        folder.run("run out/circuit.json --size 40x40")["wrong"][0],
        0
    );
}

#[test]
#[ignore = "needs Icarus Verilog, Verilator, Yosys and Graphviz"]
fn names_stay_text() {
    let folder = Folder::new();
    let name = "\"*/</script><b>\\\n);endmodule`x\u{202e}";
    let quoted = format!("\"{}\"", name.replace('"', "\"\""));
    let rows: String = (0..40)
        .map(|row| {
            format!(
                "{},{},{}\n",
                row % 4,
                row % 3,
                if row % 4 < 2 { &quoted } else { "module" }
            )
        })
        .collect();
    folder.write("rows.csv", format!("{quoted},wire,class\n{rows}"));
    folder.write("small.toml", "kind = 'classifier'\n[task]\ndata = 'rows.csv'\n[classifier]\nlayers = [8]\nsteps = 40\n[training]\npass_logit = 1");
    folder.run("build small.toml -o out");
    simulates_and_lints(&folder, "out/model.json", "");
    for (form, file) in [("c", "model.c"), ("rust --no-std", "model.rs")] {
        folder.run(&format!("emit out/model.json --to {form} -o {file}"));
        let checks = folder.run(&format!("verify out/model.json {file}"));
        assert_eq!(status(&checks, "code, compiled"), "passed");
    }
    assert!(
        !folder.shell("dot -Tsvg out/circuit.dot").contains("<b>")
            && !folder.text("out/report.html").contains("<b>")
    );
}

#[test]
#[ignore = "needs Yosys, nextpnr and IceStorm"]
fn synthesis_gives_bitstreams_and_honest_figures() {
    let folder = Folder::new();
    let life = folder.run("synth B3/S23 --size 8x8 -o life");
    assert!(
        life["flip_flops"].as_u64().unwrap() > 64
            && life["fmax_mhz"].as_f64().unwrap() > 12.0
            && folder.path("life/board.bin").exists()
    );
    assert_eq!(status(&life, "Verilog, after Yosys"), "passed");
    folder.write("life/board.bin", "");
    assert_eq!(
        status(&folder.exits(1, "verify B3/S23 life"), "files"),
        "failed"
    );
    let unpinned = folder.run("synth W30 --size 4 --bare -o bare");
    assert!(
        unpinned["fmax_mhz"].is_number()
            && folder
                .contents("bare")
                .keys()
                .all(|name| !name.ends_with(".bin"))
    );
    folder.write(
        "mine.pcf",
        "set_io clk J3\nset_io step B5\nset_io shift B4\nset_io din A2\nset_io dout A1\n",
    );
    assert_eq!(
        folder.run("synth W30 --size 4 --bare --pins mine.pcf -o bare")["bitstream"],
        "grid.bin"
    );
    let bare = folder.run("synth B3/S23 --size 16x16 --part xc7 -o xilinx");
    // Five a cell, and one that enables them all.
    assert!(
        (4 * 256..=5 * 256 + 1).contains(&bare["luts"].as_u64().unwrap())
            && bare["flip_flops"] == 256,
        "{bare}"
    );
    assert!(
        folder.run("synth B3/S23 --size 64x48 --part up5k -o frame")["design"]
            .as_str()
            .unwrap()
            .contains("frame")
    );
    assert!(
        folder
            .exits(1, "synth B3/S23 --size 2000x2000 -o none")
            .to_string()
            .contains("more than the chip's")
    );
    folder.save("scores.json", &random_classifier(25, 80, 3));
    assert!(
        folder.run("synth scores.json --part ecp5 -o scores")["lut_shares"]["head"]
            .as_u64()
            .unwrap()
            > 0
    );
}

/// The Verilog in `hdl`, simulated behind a serial port for as long as this lives.
#[cfg(unix)]
struct SimulatedBoard {
    process: std::process::Child,
    port: String,
}

#[cfg(unix)]
impl SimulatedBoard {
    fn start(folder: &Folder) -> Self {
        use serialport::SerialPort;
        use std::os::fd::{FromRawFd, IntoRawFd, OwnedFd};
        folder.write("bridge.cpp", include_str!("board_bridge.cpp"));
        folder.shell("verilator --cc --exe --build -j 2 --top-module board $(ls hdl/*.v | grep -v _tb) bridge.cpp");
        let (master, slave) = serialport::TTYPort::pair().unwrap();
        // SAFETY: the port gives up its descriptor.
        let master = unsafe { OwnedFd::from_raw_fd(master.into_raw_fd()) };
        let mut board = std::process::Command::new(folder.path("obj_dir/Vboard"));
        board.stdin(master.try_clone().unwrap()).stdout(master);
        Self {
            process: board.spawn().unwrap(),
            port: slave.name().unwrap(),
        }
    }

    fn command(&self, options: &str) -> String {
        format!("board {} --timeout 20 {options}", self.port)
    }
}

#[cfg(unix)]
impl Drop for SimulatedBoard {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs Verilator"]
fn a_board_classifies_a_table_on_the_simulated_pins() {
    let folder = Folder::new();
    folder.write("birds.csv", crate::luts::birds(300));
    let train = "train classifier --data birds.csv --luts 12";
    folder.run(&format!("{train} --label kind -o model.json"));
    folder.run(&format!("{train} --label kind --seed 1 -o other.json"));
    folder.run("emit model.json --to verilog --board -o hdl");
    let board = SimulatedBoard::start(&folder);
    folder.run(&board.command("--model model.json --inputs birds.csv -o board.csv"));
    folder.run("predict model.json --inputs birds.csv -o software.csv");
    let [on_board, in_software] = ["board.csv", "software.csv"].map(|name| folder.text(name));
    let last_field = |line| str::rsplit(line, ',').next().unwrap();
    assert!(on_board.lines().eq(in_software.lines().map(last_field)));

    let of_other = board.command("--model other.json --inputs birds.csv -o other.csv");
    folder.refuses(&of_other, "another model");
    folder.refuses(&board.command("--steps 1"), "holds a classifier");
}

#[test]
#[cfg(unix)]
#[ignore = "needs Verilator"]
fn a_board_takes_an_image_pixel_by_pixel() {
    let folder = Folder::new();
    crate::images::train_convolutions(&folder);
    folder.run("emit model.json --to verilog --board -o hdl");
    assert_eq!(
        status(&folder.run("verify model.json hdl"), "Verilog, simulated"),
        "passed"
    );
    let (shape, pixels) = folder.array("x.npy");
    folder.write_array(
        "few.npy",
        &[&[8], &shape[1..]].concat(),
        &pixels[..pixels.len() / 5],
    );
    let board = SimulatedBoard::start(&folder);
    folder.run(&board.command("--model model.json --inputs few.npy -o board.csv"));
    folder.run("predict model.json --inputs few.npy -o software.csv");
    let [on_board, in_software] = ["board.csv", "software.csv"].map(|name| folder.text(name));
    let last_field = |line| str::rsplit(line, ',').next().unwrap();
    assert!(on_board.lines().eq(in_software.lines().map(last_field)));
}

#[test]
#[ignore = "needs Yosys, nextpnr and IceStorm"]
fn a_classifier_gets_a_bitstream_with_the_serial_link() {
    let folder = Folder::new();
    folder.run("train classifier --luts 40 --lut 4 -o model.json");
    let summary = folder.run("synth model.json -o fpga");
    assert_eq!(summary["bitstream"], "board.bin");
    assert!(
        summary["lut_shares"]["network"].as_u64().unwrap() <= 48,
        "{summary}"
    );
    assert_eq!(status(&summary, "Verilog, after Yosys"), "passed");
}

#[test]
#[cfg(unix)]
#[ignore = "needs Verilator"]
fn the_board_command_talks_to_the_simulated_pins() {
    let folder = Folder::new();
    folder.save("wide.json", &random_automaton(9, 1, 30, 3));
    folder.run("emit wide.json --to verilog --size 5x4 --board -o hdl");
    let board = SimulatedBoard::start(&folder);
    folder.run(&board.command("--init random --seed 3 --steps 2"));
    folder.run(&board.command("--steps 300 -o board.npy"));
    folder.run("run wide.json --size 5x4 --seed 3 --steps 302 -o software.npy");
    assert_eq!(folder.array("board.npy"), folder.array("software.npy"));
}
