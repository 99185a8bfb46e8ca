//! Verilog text as words and symbols.

use crate::error::{Result, error};

/// Directives that change no function. Each fills the rest of its line.
const IGNORED: [&str; 2] = ["`timescale", "`default_nettype"];

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: usize,
}

/// The tokens of `text`, without comments and attributes.
pub fn tokens(mut text: &str) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut line = 1;
    while let Some(first) = text.chars().next() {
        let until = |end: &dyn Fn(char) -> bool| text.find(end).unwrap_or(text.len());
        let closed = |end: &str| {
            text[2..]
                .find(end)
                .map(|at| at + 4)
                .ok_or_else(|| error!("line {line}: `{end}` is missing"))
        };
        let in_word = |c: char| c.is_ascii_alphanumeric() || "_$'".contains(c);
        let (length, kept) = match text.get(..2).unwrap_or("") {
            "//" => (until(&|c| c == '\n'), false),
            "/*" => (closed("*/")?, false),
            "(*" if !text[2..].trim_start().starts_with(')') => (closed("*)")?, false),
            "||" | "&&" | "~^" | "^~" => (2, true),
            _ if IGNORED.iter().any(|name| text.starts_with(name)) => {
                (until(&|c| c == '\n'), false)
            }
            _ if first == '"' => (string_length(text), true),
            _ if first == '\\' => (until(&char::is_whitespace), true),
            _ if in_word(first) => (until(&|c| !in_word(c)), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        if kept {
            tokens.push(Token {
                text: &text[..length],
                line,
            });
        }
        line += text[..length].matches('\n').count();
        text = &text[length..];
    }
    Ok(tokens)
}

/// The length of the string that `text` starts with.
fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    let ends = |c: char| {
        let ends = c == '\n' || (c == '"' && !is_escaped);
        is_escaped = c == '\\' && !is_escaped;
        ends
    };
    text[1..].find(ends).map_or(text.len(), |at| at + 2)
}
