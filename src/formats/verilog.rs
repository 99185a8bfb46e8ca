//! Gate-level Verilog: one module of `assign` statements with bitwise operators.

use super::netlist::{Function, Named, Net, Netlist};
use crate::circuit::{Circuit, Truth};
use crate::error::{Locate, Result, bail, ensure, error};
use rustc_hash::FxHashMap;

const DEEPEST: usize = 200;
const WIDEST: usize = 1 << 20;
/// Binary operators, loosest first.
const OPERATORS: [&[&str]; 5] = [&["||"], &["&&"], &["|"], &["^", "~^", "^~"], &["&"]];

/// Reads the file's only module. A vector's bits become ports from its lowest index up.
pub fn parse(text: &str) -> Result<Circuit> {
    parse_named(text)?.into_circuit()
}

pub(crate) fn parse_named(text: &str) -> Result<Named> {
    let mut reader = Reader {
        tokens: tokens(text)?,
        at: 0,
        netlist: Netlist::default(),
        signals: FxHashMap::default(),
        ports: Vec::new(),
    };
    let result = reader.module();
    result.at(format_args!(
        "line {}",
        reader.tokens.get(reader.at).or(reader.tokens.last()).map_or(1, |token| token.1)
    ))?;
    reader.netlist.finish()
}

/// Words and symbols, each with its line.
fn tokens(mut text: &str) -> Result<Vec<(&str, usize)>> {
    let (mut tokens, mut line) = (Vec::new(), 1);
    while let Some(first) = text.chars().next() {
        let until = |end: &dyn Fn(char) -> bool| text.find(end).unwrap_or(text.len());
        let closed =
            |end: &str| text[2..].find(end).map(|at| at + 4).ok_or_else(|| error!("line {line}: `{end}` is missing"));
        let word = |c: char| c.is_ascii_alphanumeric() || "_$'".contains(c);
        let (length, kept) = match text.get(..2).unwrap_or("") {
            "//" => (until(&|c| c == '\n'), false),
            "/*" => (closed("*/")?, false),
            "(*" if !text.starts_with("(*)") => (closed("*)")?, false),
            "||" | "&&" | "~^" | "^~" => (2, true),
            _ if ["`timescale", "`default_nettype"].iter().any(|name| text.starts_with(name)) => {
                (until(&|c| c == '\n'), false)
            }
            _ if first == '\\' => (until(&char::is_whitespace), true),
            _ if word(first) => (until(&|c| !word(c)), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        tokens.extend(kept.then_some((&text[..length], line)));
        line += text[..length].matches('\n').count();
        text = &text[length..];
    }
    Ok(tokens)
}

/// The indices of a vector's most and least significant bit.
type Range = Option<(usize, usize)>;

struct Reader<'a> {
    tokens: Vec<(&'a str, usize)>,
    at: usize,
    netlist: Netlist,
    signals: FxHashMap<&'a str, Range>,
    /// Each port's name, whether it is an input, and its nets.
    ports: Vec<(&'a str, bool, Vec<Net>)>,
}

impl<'a> Reader<'a> {
    fn peek(&self) -> &'a str {
        self.tokens.get(self.at).map_or("", |token| token.0)
    }

    fn take(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        self.at += usize::from(found);
        found
    }

    fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        let found = if self.peek().is_empty() { "the end of the file".into() } else { format!("`{}`", self.peek()) };
        bail!("expected {wanted}, found {found}"; "only one module of `assign` statements with ~ & | ^ ?: is read; convert others to BLIF with Yosys")
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.take(token) { Ok(()) } else { self.unexpected(&format!("`{token}`")) }
    }

    fn name(&mut self) -> Result<&'a str> {
        let name = self.peek();
        if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_' || c == '\\') {
            return self.unexpected("a name");
        }
        self.at += 1;
        Ok(name.strip_prefix('\\').unwrap_or(name))
    }

    fn index(&mut self) -> Result<usize> {
        let Some(index) = self.peek().parse().ok().filter(|&index| index < WIDEST) else {
            return self.unexpected("an index below 2^20");
        };
        self.at += 1;
        Ok(index)
    }

    fn range(&mut self) -> Result<Range> {
        if !self.take("[") {
            return Ok(None);
        }
        let first = self.index()?;
        let last = if self.take(":") { self.index()? } else { first };
        self.expect("]").map(|()| Some((first, last)))
    }

    /// The nets of some bits, least significant first.
    fn nets(&mut self, name: &str, range: Range) -> Vec<Net> {
        let Some((high, low)) = range else { return vec![self.netlist.net(name)] };
        let index = |bit: usize| if high >= low { low + bit } else { low - bit };
        (0..=high.abs_diff(low)).map(|bit| self.netlist.net(&format!("{name}[{}]", index(bit)))).collect()
    }

    fn module(&mut self) -> Result<()> {
        self.expect("module")?;
        self.name()?;
        self.expect("(")?;
        let mut listed = FxHashMap::default();
        while !self.take(")") {
            if !self.declaration()? {
                listed.insert(self.name()?, self.at);
                self.take(",");
            }
        }
        self.expect(";")?;
        while !self.take("endmodule") {
            if self.take("assign") {
                while {
                    let target = self.operand(0)?;
                    self.assign(target)?;
                    self.take(",")
                } {}
            } else if !self.declaration()? {
                return self.unexpected("a declaration or `assign`");
            }
            self.expect(";")?;
        }
        if !self.peek().is_empty() {
            return self.unexpected("the end of the file");
        }
        // The header gives the order, wherever the ports are declared.
        self.ports.sort_by_key(|port| listed.get(port.0));
        for (_, is_input, nets) in std::mem::take(&mut self.ports) {
            match is_input {
                true => nets.into_iter().try_for_each(|net| self.netlist.add_input(net))?,
                false => self.netlist.outputs.extend(nets),
            }
        }
        Ok(())
    }

    fn at_declaration(&self) -> bool {
        matches!(self.peek(), "input" | "output" | "wire" | "logic")
    }

    fn declaration(&mut self) -> Result<bool> {
        let kind = self.peek();
        if !self.at_declaration() {
            return Ok(false);
        }
        self.at += 1;
        _ = self.take("wire") || self.take("logic");
        ensure!(self.peek() != "reg", "a `reg` is a latch or register, but only combinational logic is read");
        let range = self.range()?;
        loop {
            let name = self.name()?;
            self.signals.insert(name, range);
            let rising = self.nets(name, range.map(|(a, b)| (a.max(b), a.min(b))));
            self.ports.extend(matches!(kind, "input" | "output").then_some((name, kind == "input", rising)));
            if self.peek() == "=" {
                let target = self.nets(name, range);
                self.assign(target)?;
            }
            if !self.take(",") || self.at_declaration() {
                return Ok(true);
            }
        }
    }

    fn assign(&mut self, target: Vec<Net>) -> Result<()> {
        self.expect("=")?;
        let value = self.expression(0)?;
        let value = same_width(value, target.len())?;
        target
            .into_iter()
            .zip(value)
            .try_for_each(|(net, bit)| self.netlist.drive(net, vec![bit], Function::Table(Truth::variable(0))))
    }

    /// Applies `truth` bit by bit.
    fn apply(&mut self, operands: Vec<Vec<Net>>, truth: u64) -> Result<Vec<Net>> {
        let width = operands.first().map_or(1, Vec::len);
        let operands = operands.into_iter().map(|bits| same_width(bits, width)).collect::<Result<Vec<_>>>()?;
        let gate = |bit: usize| {
            let net = self.netlist.unlisted(String::new());
            self.netlist
                .drive(net, operands.iter().map(|bits| bits[bit]).collect(), Function::Table(Truth(truth)))
                .map(|()| net)
        };
        (0..width).map(gate).collect()
    }

    fn expression(&mut self, depth: usize) -> Result<Vec<Net>> {
        let condition = self.binary(0, depth)?;
        if !self.take("?") {
            return Ok(condition);
        }
        let one = self.expression(depth + 1)?;
        self.expect(":")?;
        let zero = self.expression(depth + 1)?;
        let [a, b, select] = [0, 1, 2].map(|variable| Truth::variable(variable).0);
        let condition = same_width(condition, 1)?.repeat(one.len());
        self.apply(vec![one, zero, condition], select & a | !select & b)
    }

    fn binary(&mut self, level: usize, depth: usize) -> Result<Vec<Net>> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand(depth) };
        let mut left = self.binary(level + 1, depth)?;
        while let Some(&operator) = operators.iter().find(|operator| self.take(operator)) {
            let (a, b) = (Truth::variable(0).0, Truth::variable(1).0);
            let truth = match operator {
                "|" | "||" => a | b,
                "&" | "&&" => a & b,
                "^" => a ^ b,
                _ => !(a ^ b),
            };
            let operands = vec![if level < 2 { same_width(left, 1)? } else { left }, self.binary(level + 1, depth)?];
            left = self.apply(operands, truth)?;
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Vec<Net>> {
        ensure!(depth < DEEPEST, "the expression is nested more than {DEEPEST} deep");
        let token = self.peek();
        if self.take("~") || self.take("!") {
            let value = self.operand(depth + 1)?;
            let value = if token == "!" { same_width(value, 1)? } else { value };
            return self.apply(vec![value], !Truth::variable(0).0);
        }
        if self.take("(") {
            let value = self.expression(depth + 1)?;
            return self.expect(")").map(|()| value);
        }
        if matches!(self.tokens[self.at..], [("{", _), (times, _), ("{", _), ..] if times.parse::<usize>().is_ok()) {
            self.at += 1;
            let (times, value) = (self.index()?, self.operand(depth + 1)?);
            ensure!(times * value.len() <= WIDEST, "the replication is too wide");
            return self.expect("}").map(|()| value.repeat(times));
        }
        if self.take("{") {
            let mut parts = vec![self.expression(depth + 1)?];
            while self.take(",") {
                parts.push(self.expression(depth + 1)?);
                ensure!(parts.len() * parts[parts.len() - 1].len() <= 16 * WIDEST, "the concatenation is too wide");
            }
            return self.expect("}").map(|()| parts.into_iter().rev().flatten().collect());
        }
        if token.starts_with(|c: char| c.is_ascii_digit() || c == '\'') {
            let Some(bits) = constant(token) else { return self.unexpected("a constant such as 1'b0") };
            self.at += 1;
            return bits.into_iter().map(|bit| Ok(self.apply(Vec::new(), u64::from(bit).wrapping_neg())?[0])).collect();
        }
        let name = self.name()?;
        let range = self.range()?.or(self.signals.get(name).copied().flatten());
        Ok(self.nets(name, range))
    }
}

/// Verilog widens operands in ways that depend on their context, so a mismatch is refused and not guessed at.
fn same_width(bits: Vec<Net>, width: usize) -> Result<Vec<Net>> {
    ensure!(bits.len() == width, "a value of {} bits stands where {width} are needed", bits.len());
    Ok(bits)
}

/// The bits of `0`, `1`, or a sized constant, least significant first.
fn constant(token: &str) -> Option<Vec<bool>> {
    let (width, value) = token.split_once('\'').unwrap_or(("1", token));
    let value = value.replace('_', "").to_lowercase();
    let (radix, digits) = [('b', 2), ('o', 8), ('d', 10), ('h', 16)]
        .into_iter()
        .find_map(|(c, radix)| Some((radix, value.strip_prefix(c)?)))
        .unwrap_or((2, &value));
    let (width, value) = (
        width.parse::<u32>().ok().filter(|width| (1..=128).contains(width))?,
        u128::from_str_radix(digits, radix).ok()?,
    );
    (value.checked_shr(width).unwrap_or(0) == 0).then(|| (0..width).map(|bit| value >> bit & 1 == 1).collect())
}
