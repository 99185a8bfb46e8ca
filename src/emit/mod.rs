//! One read-only writer for each target.

pub mod diagram;
pub mod rust;
pub mod verilog;

/// `text` moved four spaces to the right.
fn indent(text: &str) -> String {
    text.lines()
        .map(|line| {
            if line.is_empty() {
                "\n".into()
            } else {
                format!("    {line}\n")
            }
        })
        .collect()
}
