//! A kernel for gatefold itself to load: one path, and no grid of its own.

use super::runtime::{self, ROW_LOOP, SWEEP_MODULES};
use super::stages::stages;
use crate::circuit::Ports;
use crate::lanes::word::Path;
use crate::map::Tape;
use crate::simd::attribute;

/// The code that writes a plugin's other text.
const WRITERS: [&str; 5] = [
    include_str!("plugin.rs"),
    include_str!("runtime.rs"),
    include_str!("stages.rs"),
    include_str!("list.rs"),
    include_str!("statements.rs"),
];

/// A library whose symbols `gatefold_sweep` and `gatefold_row` do a `SweepJob` and a row.
pub fn source(ports: &Ports, tape: &Tape, path: Path) -> String {
    let name = runtime::module_name(path);
    let attribute = attribute(path);
    let common = runtime::common(ports, tape, SWEEP_MODULES);
    let module = runtime::path_module(
        runtime::RunFunction::of(ports),
        path,
        &stages(ports, tape, attribute),
    );
    format!(
        r#"#![allow(warnings)]
{common}{module}
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gatefold_sweep(job: &sweep::SweepJob) {{
    {name}::run(job)
}}

#[unsafe(no_mangle)]
{attribute}
pub unsafe extern "C" fn gatefold_row(
    rows: &[*const word::Word; word::MOST_ROWS],
    parameters: *const word::Word,
    out: *mut word::Word,
    columns: usize,
) {{
    word::RowRule::row(&mut {name}::RowLoop::default(), rows, parameters, out, columns)
}}
"#
    )
}

/// Text that changes whenever the [`source`] for the same tape does, for a cache's key.
pub fn template() -> String {
    let copied = SWEEP_MODULES.iter().map(|module| module.text);
    copied.chain([ROW_LOOP]).chain(WRITERS).collect()
}
