//! FPGAs, and running Yosys and nextpnr for them.

use crate::cancel;
use crate::emit::verilog::Hardware;
use crate::error::{Error, ErrorKind, Result};
use crate::output::Scratch;
use crate::tools::{ICEPACK, NEXTPNR, YOSYS};
use serde_json::{Map, Value};

/// The clock of both boards.
pub const BOARD_MHZ: f64 = 12.0;
pub const BOARD_HERTZ: f64 = BOARD_MHZ * 1e6;
/// Bits in one block RAM of an iCE40.
pub const BLOCK_RAM_BITS: usize = 4096;
/// Tables for each channel from which a rule dwarfs its load path.
const LARGE_RULE: f64 = 5.0;

// How the names of Yosys's cells start, over all families.
const LUT_CELLS: [&str; 6] = ["SB_LUT4", "LUT", "INV", "SRL", "RAM32", "RAM64"];
const DOUBLE_LUT_CELLS: [&str; 1] = ["CCU2"];
const FLIP_FLOP_CELLS: [&str; 3] = ["SB_DFF", "TRELLIS_FF", "FD"];
const BLOCK_RAM_CELLS: [&str; 4] = ["SB_RAM40", "DP16KD", "PDPW16KD", "RAMB"];

/// What a chip can run out of: its key in nextpnr's report, and its name.
const RESOURCES: [(&str, &str); 3] = [
    ("ICESTORM_LC", "logic cells"),
    ("ICESTORM_RAM", "block RAMs"),
    ("SB_IO", "pins"),
];

/// A board, or a family for which only Yosys runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Part {
    /// The iCE40 HX8K, on Lattice's breakout board.
    #[default]
    Hx8k,
    /// The iCE40 UP5K, on the iCEBreaker board.
    #[cfg_attr(feature = "cli", value(alias = "icebreaker"))]
    Up5k,
    /// Lattice ECP5: mapping only.
    Ecp5,
    /// Xilinx 7 series: mapping only.
    #[cfg_attr(feature = "cli", value(alias = "xilinx"))]
    Xc7,
}

/// What placing and routing needs to know of a board.
pub struct Chip {
    /// The options that name it to nextpnr.
    device: &'static str,
    /// The constraints of the serial link.
    pub pins: &'static str,
    pub logic_cells: usize,
    pub block_rams: usize,
}

/// What routing gave.
#[derive(Default)]
pub struct Routed {
    /// The clock rate, if there is a clocked path.
    pub fmax_mhz: Option<f64>,
    pub bitstream: Option<Vec<u8>>,
}

/// Cells after synthesis.
#[derive(Clone, Copy)]
pub struct CellCounts {
    pub luts: usize,
    pub flip_flops: usize,
    pub block_rams: usize,
}

impl Part {
    /// Whether a design for it is placed and routed, and not only mapped.
    pub fn is_routed(self) -> bool {
        self.chip().is_some()
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Part::Hx8k => "iCE40 HX8K",
            Part::Up5k => "iCE40 UP5K",
            Part::Ecp5 => "ECP5",
            Part::Xc7 => "Xilinx 7",
        }
    }

    /// The inputs of its look-up tables.
    pub(super) fn lut_inputs(self) -> usize {
        match self {
            Part::Hx8k | Part::Up5k | Part::Ecp5 => 4,
            Part::Xc7 => 6,
        }
    }

    pub(super) fn chip(self) -> Option<Chip> {
        match self {
            Part::Hx8k => Some(Chip {
                device: "--hx8k --package ct256",
                pins: include_str!("../../../hdl/boards/hx8k-breakout.pcf"),
                logic_cells: 7680,
                block_rams: 32,
            }),
            Part::Up5k => Some(Chip {
                device: "--up5k --package sg48",
                pins: include_str!("../../../hdl/boards/icebreaker.pcf"),
                logic_cells: 5280,
                block_rams: 30,
            }),
            Part::Ecp5 | Part::Xc7 => None,
        }
    }

    pub(super) fn require_tools(self) -> Result<()> {
        YOSYS.require()?;
        if self.is_routed() {
            NEXTPNR.require()?;
            ICEPACK.require()?;
        }
        Ok(())
    }

    /// Synthesises `top` in `folder`, and leaves `netlist.json` there.
    pub(super) fn synthesise(
        self,
        folder: &Scratch,
        hardware: &Hardware,
        top: &str,
    ) -> Result<CellCounts> {
        cancel::check()?;
        for (name, text) in &hardware.files {
            folder.write(name, text)?;
        }
        folder.write("script.ys", self.script(hardware, top))?;
        YOSYS.run(folder, ["-q", "script.ys"])?;
        let netlist = read_json(folder, "netlist.json")?;
        Ok(CellCounts::of(&netlist["modules"][top]))
    }

    fn script(self, hardware: &Hardware, top: &str) -> String {
        let names = hardware.files.iter().map(|(name, _)| name.as_str());
        let modules: Vec<&str> = names.filter(|name| name.ends_with(".v")).collect();
        let mut commands = vec![
            format!("read_verilog -defer {}", modules.join(" ")),
            format!("hierarchy -top {top}"),
        ];
        // A large rule gains little from merging with its load path, and is mapped far sooner once
        // than in every cell.
        let is_ice40 = matches!(self, Part::Hx8k | Part::Up5k);
        if is_ice40 && hardware.tables_a_channel >= LARGE_RULE {
            commands.push("setattr -mod -set keep_hierarchy 1 *rule_c*".into());
        }
        let synthesis = match self {
            // The eight cells of a tile share one clock enable. An image has an enable for the few bits
            // that are read of each pixel, which could not be placed. Tables take over for those.
            _ if is_ice40 && hardware.latency.is_some() => {
                "synth_ice40 -dffe_min_ce_use 8 -run :check"
            }
            // The last step of this flow only invents names, and is slow on large grids.
            Part::Hx8k | Part::Up5k => "synth_ice40 -run :check",
            Part::Ecp5 => "synth_ecp5",
            Part::Xc7 => "synth_xilinx -flatten -noiopad -nowidelut",
        };
        commands.push(format!("{synthesis} -top {top}"));
        let ending = [
            "setattr -mod -unset keep_hierarchy",
            "flatten",
            // What only fed an unread input of a module that was kept apart can go now.
            "opt_clean",
            // Newer Yosys notes what it flattened in these cells, which older nextpnr would place.
            "delete t:$scopeinfo",
            "blackbox =A:whitebox",
            "write_json netlist.json",
        ];
        commands.extend(ending.map(String::from));
        commands.join("; ")
    }
}

impl CellCounts {
    /// The cells of a module in Yosys's JSON.
    fn of(module: &Value) -> Self {
        let cells = members(&module["cells"]);
        let types: Vec<&str> = cells.filter_map(|cell| cell["type"].as_str()).collect();
        let count = |starts: &[&str]| {
            let is_counted = |name: &str| starts.iter().any(|start| name.starts_with(start));
            types.iter().filter(|name| is_counted(name)).count()
        };
        Self {
            luts: count(&LUT_CELLS) + 2 * count(&DOUBLE_LUT_CELLS),
            flip_flops: count(&FLIP_FLOP_CELLS),
            block_rams: count(&BLOCK_RAM_CELLS),
        }
    }
}

impl Chip {
    /// Runs nextpnr on the netlist in `folder`, and returns its report.
    fn nextpnr(&self, folder: &Scratch, options: &str) -> Result<Value> {
        cancel::check()?;
        let device = self.device;
        let line = format!("{device} --json netlist.json --report report.json --quiet {options}");
        NEXTPNR.run(folder, line.split_whitespace())?;
        read_json(folder, "report.json")
    }

    /// What the netlist in `folder` needs more of than the chip has, if anything.
    pub fn shortfall(&self, folder: &Scratch) -> Result<Option<String>> {
        let report = self.nextpnr(folder, "--pack-only")?;
        for (key, resource) in RESOURCES {
            let figures = &report["utilization"][key];
            let used = figures["used"].as_u64().unwrap_or(0);
            let available = figures["available"].as_u64().unwrap_or(0);
            if used > available {
                let excess = used - available;
                return Ok(Some(format!(
                    "it needs {used} {resource}, {excess} more than the chip's {available}"
                )));
            }
        }
        Ok(None)
    }

    /// Routes the netlist in `folder`. Without `pins` nextpnr picks its own, which serve for
    /// figures only.
    pub fn route(&self, folder: &Scratch, pins: Option<&str>) -> Result<Routed> {
        let mut options = String::from("--asc routed.asc --freq 150 --timing-allow-fail --seed 1");
        if let Some(pins) = pins {
            folder.write("board.pcf", pins)?;
            options += " --pcf board.pcf";
        }
        let report = self.nextpnr(folder, &options)?;
        let mut bitstream = None;
        if pins.is_some() {
            ICEPACK.run(folder, ["routed.asc", "routed.bin"])?;
            bitstream = Some(folder.read("routed.bin")?);
        }
        let clocks = members(&report["fmax"]);
        let rates = clocks.filter_map(|clock| clock["achieved"].as_f64());
        Ok(Routed {
            fmax_mhz: rates.reduce(f64::min),
            bitstream,
        })
    }
}

fn read_json(folder: &Scratch, name: &str) -> Result<Value> {
    let text = folder.read(name)?;
    serde_json::from_slice(&text)
        .map_err(|cause| Error::caused_by(cause).with_kind(ErrorKind::Tool))
}

/// The values of a JSON object. Anything else has none.
fn members(object: &Value) -> impl Iterator<Item = &Value> {
    object.as_object().into_iter().flat_map(Map::values)
}
