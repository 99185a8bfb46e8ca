//! Lining up the ports of two circuits.

use crate::circuit::{Automaton, Circuit, Head, Lit, Logic, Network, Ports, Score};
use crate::error::{Result, bail, ensure};
use rustc_hash::FxHashMap;

/// One result of a circuit: a constant plus the number of these outputs that are 1.
#[derive(Clone)]
pub struct Sum {
    pub offset: i64,
    pub outputs: Vec<usize>,
}

impl Sum {
    pub fn bit(output: usize) -> Self {
        Self {
            offset: 0,
            outputs: vec![output],
        }
    }
}

/// Two functions of the inputs of `ports`, and the results that should agree, by name.
pub struct Aligned<'a> {
    pub ports: &'a Ports,
    pub logic: [Logic; 2],
    pub results: Vec<(String, [Sum; 2])>,
}

pub fn align<'a>(a: &'a Circuit, b: &'a Circuit) -> Result<Aligned<'a>> {
    match (a.ports(), b.ports()) {
        (Ports::Automaton(first), Ports::Automaton(second))
            if first.channels.len() < second.channels.len() =>
        {
            automata(b, second, a, first)
        }
        (Ports::Automaton(first), Ports::Automaton(second)) => automata(a, first, b, second),
        (Ports::Network(first), Ports::Network(second)) => networks(a, first, b, second),
        _ => bail!("one is an automaton and the other a feed-forward circuit"),
    }
}

/// The channels that `part` kept are compared, as functions of all the channels of `whole`.
fn automata<'a>(
    whole: &'a Circuit,
    all: &Automaton,
    part: &Circuit,
    kept: &Automaton,
) -> Result<Aligned<'a>> {
    ensure!(
        all.parameter_bits() == kept.parameter_bits(),
        "they have {} and {} rules",
        all.rules,
        kept.rules
    );
    // A netlist does not record the numbers that its channels had.
    let by_position =
        all.source_channels != kept.source_channels && all.channels.len() == kept.channels.len();
    let kept = if by_position { all } else { kept };
    let result = |(index, number): (usize, &usize)| match all
        .channels
        .iter()
        .position(|other| other == number)
    {
        Some(channel) if all.source_channels == kept.source_channels => {
            Ok((format!("next{channel}"), [channel, index].map(Sum::bit)))
        }
        _ => bail!(
            "they have {} and {} channels, and neither is a part of the other",
            all.channels.len(),
            kept.channels.len()
        ),
    };
    let results = kept
        .channels
        .iter()
        .enumerate()
        .map(result)
        .collect::<Result<_>>()?;
    Ok(Aligned {
        ports: whole.ports(),
        logic: [whole.logic().clone(), kept.read_from(all, part.logic())],
        results,
    })
}

fn networks<'a>(
    a: &'a Circuit,
    first: &Network,
    b: &Circuit,
    second: &Network,
) -> Result<Aligned<'a>> {
    ensure!(
        first.inputs.len() == second.inputs.len(),
        "they have {} and {} inputs",
        first.inputs.len(),
        second.inputs.len()
    );
    let sources: Vec<Lit> = positions(&second.inputs, &first.inputs)?
        .into_iter()
        .map(Lit::input)
        .collect();
    let sums = |scores: &[Score]| -> Vec<(String, Sum)> {
        let sum = |(range, score): (std::ops::Range<usize>, &Score)| {
            (
                score.name.clone(),
                Sum {
                    offset: score.offset.into(),
                    outputs: range.collect(),
                },
            )
        };
        Score::ranges(scores).zip(scores).map(sum).collect()
    };
    let bits = |circuit: &Circuit| {
        circuit
            .ports()
            .output_names()
            .into_iter()
            .zip((0..).map(Sum::bit))
            .collect()
    };
    let [left, right]: [Vec<(String, Sum)>; 2] = match (&first.head, &second.head) {
        (Head::Scores(left), Head::Scores(right)) => [sums(left), sums(right)],
        _ => [bits(a), bits(b)],
    };
    ensure!(
        left.len() == right.len(),
        "they have {} and {} outputs",
        left.len(),
        right.len()
    );
    let names = |results: &[(String, Sum)]| {
        results
            .iter()
            .map(|result| result.0.clone())
            .collect::<Vec<_>>()
    };
    let partners = positions(&names(&left), &names(&right))?;
    let results = left
        .into_iter()
        .zip(partners)
        .map(|((name, sum), partner)| (name, [sum, right[partner].1.clone()]))
        .collect();
    Ok(Aligned {
        ports: a.ports(),
        logic: [
            a.logic().clone(),
            b.logic().with_inputs(sources.len(), &sources),
        ],
        results,
    })
}

/// Where each of `names` stands in `among`: by name if they are the same names, else in order if no
/// name objects.
fn positions(names: &[String], among: &[String]) -> Result<Vec<usize>> {
    let mut places: FxHashMap<&String, usize> = among.iter().zip(0..).collect();
    let moved = names
        .iter()
        .zip(among)
        .find(|(name, other)| name != other && places.contains_key(name));
    match (
        names.iter().map(|name| places.remove(name)).collect(),
        moved,
    ) {
        (Some(by_name), _) => Ok(by_name),
        (None, Some((name, _))) => {
            bail!("their ports have different names, and `{name}` is in different places")
        }
        (None, None) => Ok((0..names.len()).collect()),
    }
}
