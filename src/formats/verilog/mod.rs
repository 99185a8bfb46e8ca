//! Combinational Verilog. gatefold reads gate-level files itself, and hands all others to Yosys.

mod expression;
mod gates;
mod tokens;

use super::netlist::{Named, top_among};
use super::{blif, files};
use crate::circuit::Circuit;
use crate::error::{Result, ensure, error};
use crate::output::Scratch;
use crate::tools::YOSYS;
use gates::Reading;
use rustc_hash::FxHashSet;
use std::ffi::OsStr;
use std::path::Path;
use tokens::{Token, tokens};

/// Yosys's warnings that are errors here. As such they keep the name of the net.
const FAULTS: &str = "has no driver|logic loop|conflicting drivers";

/// Reads a file, through Yosys if it needs that.
pub fn read(path: &Path) -> Result<Circuit> {
    let text = files::read_text(path)?;
    let tokens = tokens(&text)?;
    let named = match gates::read(&tokens)? {
        Reading::Gates(netlist) => netlist.finish()?,
        Reading::Beyond(_) if YOSYS.is_installed() => through_yosys(path, top_module(&tokens)?)?,
        Reading::Beyond(reason) => {
            return Err(
                error!("{reason}, so reading the file needs Yosys, which is not installed"; "{}", YOSYS.install),
            );
        }
    };
    named.into_circuit()
}

/// Reads gate-level text.
pub fn parse(text: &str) -> Result<Circuit> {
    parse_named(text)?.into_circuit()
}

pub(crate) fn parse_named(text: &str) -> Result<Named> {
    match gates::read(&tokens(text)?)? {
        Reading::Gates(netlist) => netlist.finish(),
        Reading::Beyond(reason) => Err(reason),
    }
}

/// The module that no other uses. Yosys's own choice among several would be silent.
fn top_module<'a>(tokens: &[Token<'a>]) -> Result<&'a str> {
    let mut modules = Vec::new();
    let mut used = FxHashSet::default();
    for triple in tokens.windows(3) {
        let [before, name, after] = [0, 1, 2].map(|index| triple[index].text);
        let starts_instance = after == "#" || after.starts_with(|c: char| c.is_alphabetic() || "_\\".contains(c));
        let is_label = before == ":" && modules.last() == Some(&name);
        if before == "module" {
            modules.push(name);
        } else if starts_instance && !is_label {
            used.insert(name);
        }
    }
    if modules.len() > 1 {
        modules.retain(|name| !used.contains(name));
    }
    let top = top_among(&modules)?;
    // It goes into a script.
    ensure!(!top.contains([';', '#', '"']), "the top module's name, `{top}`, has a symbol that Yosys cannot be given");
    Ok(top)
}

fn through_yosys(path: &Path, top: &str) -> Result<Named> {
    // `check` refuses undriven nets and loops. What is still undefined after it is an `x`, which may be anything.
    let script = format!(
        "hierarchy -check -top {top}; proc; flatten; hierarchy -top {top}; opt_clean; memory; check -assert; \
         opt_expr -keepdc; techmap; setundef -zero; opt_expr; opt_clean; dffunmap; write_blif flat.blif"
    );
    let folder = Scratch::new()?;
    let path = std::path::absolute(path)?;
    let options = ["-q", "-e", FAULTS, "-f", "verilog -sv", "-p", &script].map(OsStr::new);
    YOSYS.run(&folder, options.into_iter().chain([path.as_os_str()]))?;
    let flat = String::from_utf8_lossy(&folder.read("flat.blif")?).into_owned();
    let has_state = flat.lines().any(|line| line.starts_with(".latch") || line.starts_with(".subckt $_"));
    ensure!(!has_state, "the design has a register or a latch, but only combinational logic is read");
    blif::parse_named(&flat)
}
