//! Any combinational Verilog, which Yosys flattens to BLIF.

use super::tokens::Token;
use crate::error::{Result, ensure};
use crate::formats::netlist::{Named, top_among};
use crate::formats::{blif, files};
use crate::output::Scratch;
use crate::tools::YOSYS;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// Yosys's warnings that are errors here. As such they keep the name of the net.
const FAULTS: &str = "has no driver|logic loop|conflicting drivers";
/// Words that show SystemVerilog in a `.v` file. Without them, its keywords are free to be names.
const SYSTEM_VERILOG: [&str; 5] = ["logic", "always_comb", "typedef", "int", "unique"];

struct YosysInput {
    path: PathBuf,
    /// The Yosys command that reads it.
    frontend: &'static str,
    folder: Scratch,
}

/// Reads the file at `path`, whose text is `tokens`.
pub fn read(path: &Path, tokens: &[Token]) -> Result<Named> {
    let is_system = files::extension(path) == "sv"
        || tokens
            .iter()
            .any(|token| SYSTEM_VERILOG.contains(&token.text));
    let frontend = if is_system { "verilog -sv" } else { "verilog" };
    let source = YosysInput {
        path: std::path::absolute(path)?,
        frontend,
        folder: Scratch::new()?,
    };
    let top = source.top_module()?;

    // `check` refuses loops and undriven nets, bit by bit. What is undefined after it is an `x`,
    // which may be anything.
    source.run(&format!(
        "hierarchy -check -top {top}; proc; flatten; hierarchy -top {top}; opt_clean; memory; opt_expr -keepdc; \
         techmap; opt_expr -keepdc; opt_clean; check -assert; setundef -zero; opt_expr; opt_clean; dffunmap; \
         write_blif flat.blif"
    ))?;
    let flat = source.result("flat.blif")?;
    let has_state = flat
        .lines()
        .any(|line| line.starts_with(".latch") || line.starts_with(".subckt $_"));
    ensure!(
        !has_state,
        "the design has a register or a latch, but only combinational logic is read"
    );
    blif::parse_named(
        &flat
            .lines()
            .map(with_rising_ports)
            .collect::<Vec<_>>()
            .join("\n"),
    )
}

impl YosysInput {
    fn run(&self, script: &str) -> Result<()> {
        let options = ["-q", "-e", FAULTS, "-f", self.frontend, "-p", script].map(OsStr::new);
        YOSYS.run(
            &self.folder,
            options.into_iter().chain([self.path.as_os_str()]),
        )?;
        Ok(())
    }

    fn result(&self, name: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.folder.read(name)?).into_owned())
    }

    /// The module marked `(* top *)`, or else the one that no other uses. Yosys's own choice among
    /// several is silent.
    fn top_module(&self) -> Result<String> {
        self.run("tee -q -o marked.txt ls A:top; tee -q -o unused.txt ls * */c:* %M %d")?;
        let [marked, unused] = [self.result("marked.txt")?, self.result("unused.txt")?];
        let mut modules = listed(&marked);
        if modules.is_empty() {
            modules = listed(&unused);
        }
        let top = top_among(&modules)?;
        // It goes into a script.
        ensure!(
            !top.contains([';', '#', '"']),
            "the top module's name, `{top}`, has a symbol that Yosys cannot be given"
        );
        Ok(top.into())
    }
}

/// The names in the output of `ls`.
fn listed(text: &str) -> Vec<&str> {
    text.lines()
        .filter_map(|line| line.strip_prefix("  "))
        .collect()
}

/// A line of BLIF, with each vector among its ports from the lowest index up. Yosys starts `[0:3]`
/// at 3.
fn with_rising_ports(line: &str) -> String {
    if !line.starts_with(".inputs ") && !line.starts_with(".outputs ") {
        return line.into();
    }
    let index = |word: &str| {
        word.rsplit_once('[')?
            .1
            .strip_suffix(']')?
            .parse::<i64>()
            .ok()
    };
    let mut words: Vec<&str> = line.split(' ').collect();
    for vector in words.chunk_by_mut(|a, b| a.split('[').next() == b.split('[').next()) {
        vector.sort_by_key(|word| index(word));
    }
    words.join(" ")
}
