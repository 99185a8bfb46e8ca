//! FPGAs, and running Yosys and nextpnr for them.

use crate::emit::verilog::Hardware;
use crate::error::{Error, Result};
use crate::tools::{ICEPACK, NEXTPNR, YOSYS};
use serde_json::Value;
use std::path::Path;

/// A board, or a family for which only Yosys runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    /// The iCE40 HX8K, on Lattice's breakout board.
    #[default]
    Hx8k,
    /// The iCE40 UP5K, on the iCEBreaker board.
    #[value(alias = "icebreaker")]
    Up5k,
    /// Lattice ECP5: mapping only.
    Ecp5,
    /// Xilinx 7 series: mapping only.
    #[value(alias = "xilinx")]
    Xc7,
}

/// What placing and routing needs to know of a board.
pub(super) struct Chip {
    options: &'static str,
    pub pins: &'static str,
    pub logic_cells: usize,
    pub block_rams: usize,
}

/// Cells after synthesis.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub luts: usize,
    pub flip_flops: usize,
    pub block_rams: usize,
}

impl Part {
    pub(super) fn name(self) -> &'static str {
        ["iCE40 HX8K", "iCE40 UP5K", "ECP5", "Xilinx 7"][self as usize]
    }

    pub(super) fn chip(self) -> Option<Chip> {
        let chip = |options, pins, logic_cells, block_rams| Some(Chip { options, pins, logic_cells, block_rams });
        match self {
            Part::Hx8k => chip("--hx8k --package ct256", include_str!("../../hdl/boards/hx8k-breakout.pcf"), 7680, 32),
            Part::Up5k => chip("--up5k --package sg48", include_str!("../../hdl/boards/icebreaker.pcf"), 5280, 30),
            Part::Ecp5 | Part::Xc7 => None,
        }
    }

    /// Synthesises `top` in `folder`, and leaves `netlist.json` there.
    pub(super) fn synthesise(self, folder: &Path, hardware: &Hardware, top: &str) -> Result<Counts> {
        hardware.files.iter().try_for_each(|(name, text)| std::fs::write(folder.join(name), text))?;
        // The last step of the iCE40 flow only invents names, and is slow on large grids.
        let ice40 = "synth_ice40 -run :check";
        let flow = [ice40, ice40, "synth_ecp5", "synth_xilinx -flatten -noiopad -nowidelut"][self as usize];
        // A rule that dwarfs its load path gains little from merging with it, and is mapped far sooner once than in every cell.
        let apart = if flow == ice40 && hardware.tables_a_channel >= 5.0 {
            "setattr -mod -set keep_hierarchy 1 *rule_c*;"
        } else {
            ""
        };
        let files: Vec<&str> = hardware.files.iter().map(|file| file.0.as_str()).collect();
        let script = format!(
            "read_verilog -defer {}; hierarchy -top {top}; {apart} {flow} -top {top}; \
             setattr -mod -unset keep_hierarchy; flatten; blackbox =A:whitebox; write_json netlist.json",
            files.join(" ")
        );
        std::fs::write(folder.join("script.ys"), script)?;
        YOSYS.run(folder, ["-q", "script.ys"])?;
        let netlist = read_json(&folder.join("netlist.json"))?;
        let cells = netlist["modules"][top]["cells"].as_object();
        let count = |starts: &[&str]| {
            let kinds = cells.iter().flat_map(|cells| cells.values()).filter_map(|cell| cell["type"].as_str());
            kinds.filter(|kind| starts.iter().any(|start| kind.starts_with(start))).count()
        };
        Ok(Counts {
            luts: count(&["SB_LUT4", "LUT", "INV", "SRL", "RAM32", "RAM64"]) + 2 * count(&["CCU2"]),
            flip_flops: count(&["SB_DFF", "TRELLIS_FF", "FD"]),
            block_rams: count(&["SB_RAM40", "DP16KD", "PDPW16KD", "RAMB"]),
        })
    }
}

fn read_json(path: &Path) -> Result<Value> {
    serde_json::from_slice(&std::fs::read(path)?).map_err(Error::new)
}

impl Chip {
    fn nextpnr(&self, folder: &Path, options: &str) -> Result<Value> {
        NEXTPNR.run(
            folder,
            format!("{} --json netlist.json --report report.json --quiet {options}", self.options).split_whitespace(),
        )?;
        read_json(&folder.join("report.json"))
    }

    /// What the netlist in `folder` needs more of than the chip has, if anything.
    pub fn shortfall(&self, folder: &Path) -> Result<Option<String>> {
        let report = self.nextpnr(folder, "--pack-only")?;
        let short = |(key, name): (&str, &str)| {
            let [used, available] =
                ["used", "available"].map(|field| report["utilization"][key][field].as_u64().unwrap_or(0));
            (used > available)
                .then(|| format!("it needs {used} {name}, {} more than the chip's {available}", used - available))
        };
        Ok([("ICESTORM_LC", "logic cells"), ("ICESTORM_RAM", "block RAMs"), ("SB_IO", "pins")]
            .into_iter()
            .find_map(short))
    }

    /// Routes the netlist in `folder`. Returns the clock rate in MHz, if there is a clocked path, and the bitstream.
    pub fn route(&self, folder: &Path, on_board: bool) -> Result<(Option<f64>, Vec<u8>)> {
        std::fs::write(folder.join("board.pcf"), self.pins)?;
        let pins = if on_board { "--pcf board.pcf" } else { "" };
        let report =
            self.nextpnr(folder, &format!("{pins} --asc routed.asc --freq 150 --timing-allow-fail --seed 1"))?;
        ICEPACK.run(folder, ["routed.asc", "routed.bin"])?;
        let rates = report["fmax"]
            .as_object()
            .into_iter()
            .flat_map(|clocks| clocks.values())
            .filter_map(|clock| clock["achieved"].as_f64());
        Ok((rates.reduce(f64::min), std::fs::read(folder.join("routed.bin"))?))
    }
}
