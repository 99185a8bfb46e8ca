//! Fresh networks: their wiring and first logits.

use crate::circuit::{Automaton, Neighbourhood};
use crate::error::{Result, ensure, error};
use crate::model::{Form, Layer, PASS_A, Relaxed};
use crate::random::Random;
use crate::train::recipe::{DescentPlan, NetworkPlan};
use rand::RngExt;
use rand::seq::SliceRandom;

/// Gates in a network that can be trained.
const MOST_GATES: usize = 1 << 22;
/// The signs of the logits of a gate that passes `a` on, for the rows ab = 00, 01, 10 and 11.
const ROWS_OF_A: [f32; 4] = [-1.0, -1.0, 1.0, 1.0];

/// How a layer's gates choose their operands.
#[derive(Clone, Copy, PartialEq)]
enum Wiring {
    Published,
    Scattered,
}

/// A fresh network for `automaton`, whose shape has passed [`check_automaton`].
pub fn automaton(
    shape: &NetworkPlan,
    automaton: &Automaton,
    descent: &DescentPlan,
    random: &mut Random,
) -> Relaxed {
    let channels = automaton.channels.len();
    let wiring = if shape.published_wiring {
        Wiring::Published
    } else {
        Wiring::Scattered
    };
    let mut draw_kernel = || kernel(&automaton.neighbourhood, &shape.perception, wiring, random);
    let kernels = match wiring {
        // The article's kernels are all wired alike.
        Wiring::Published => vec![draw_kernel(); shape.kernels],
        Wiring::Scattered => (0..shape.kernels).map(|_| draw_kernel()).collect(),
    };
    let widths = update_widths(shape, channels);
    let update = stack(perceived(shape, channels), &widths, wiring, random);
    let network = Relaxed::automaton(descent.gate, channels, &kernels, &update);
    with_first_logits(network, descent, random)
}

/// A fresh network with layers of these widths.
pub fn feed_forward(
    inputs: usize,
    widths: &[usize],
    descent: &DescentPlan,
    random: &mut Random,
) -> Relaxed {
    let layers = stack(inputs, widths, Wiring::Scattered, random);
    let network = Relaxed::feed_forward(descent.gate, inputs, &layers);
    with_first_logits(network, descent, random)
}

/// Refuses a shape that could not work for `automaton`.
pub fn check_automaton(shape: &NetworkPlan, automaton: &Automaton) -> Result<()> {
    let channels = automaton.channels.len();
    ensure!(
        shape.kernels > 0 && !shape.perception.is_empty(),
        "the network needs at least one perception kernel and layer"
    );
    let window = automaton.neighbourhood.cells();
    let copies = shape.kernels.saturating_mul(channels);
    check_layers("perception", window, &shape.perception, copies)?;

    let narrowest = shape.update.iter().copied().min().unwrap_or(channels);
    ensure!(
        narrowest >= channels,
        "an update layer of {narrowest} gates is narrower than the {channels} channels"
    );
    let widths = update_widths(shape, channels);
    check_layers("update", perceived(shape, channels), &widths, 1)
}

/// Refuses layers that leave inputs unread, or of which `copies` would be too many gates.
pub fn check_layers(name: &str, mut inputs: usize, widths: &[usize], copies: usize) -> Result<()> {
    let one_copy = widths.iter().copied().fold(0, usize::saturating_add);
    let gates = one_copy.saturating_mul(copies);
    ensure!(
        gates <= MOST_GATES,
        Limit,
        "the {name} layers have {gates} gates, but the limit is {MOST_GATES}"
    );
    for (&width, number) in widths.iter().zip(1..) {
        let needed = inputs.div_ceil(2).max(1);
        if width < needed {
            let error = error!(
                "{name} layer {number} has {width} gates for {inputs} inputs, so it leaves some \
                 unread"
            );
            return Err(error.with_help(format!("give it at least {needed} gates")));
        }
        inputs = width;
    }
    Ok(())
}

/// `widths`, then halving layers until one has a gate for each output.
pub fn halved_to(mut widths: Vec<usize>, inputs: usize, outputs: usize) -> Vec<usize> {
    while widths.last() != Some(&outputs) {
        let last = widths.last().copied().unwrap_or(inputs);
        widths.push(last.div_ceil(2).max(outputs));
    }
    widths
}

/// The inputs of the first update layer: each channel's own value, and what each kernel sees in it.
fn perceived(shape: &NetworkPlan, channels: usize) -> usize {
    let per_kernel = shape.perception.last().copied().unwrap_or(0);
    let per_channel = shape.kernels.saturating_mul(per_kernel).saturating_add(1);
    channels.saturating_mul(per_channel)
}

fn update_widths(shape: &NetworkPlan, channels: usize) -> Vec<usize> {
    halved_to(shape.update.clone(), perceived(shape, channels), channels)
}

/// The layers of one perception kernel, which reads one channel.
fn kernel(
    neighbourhood: &Neighbourhood,
    widths: &[usize],
    wiring: Wiring,
    random: &mut Random,
) -> Vec<Layer> {
    let centre = neighbourhood.centre() as u32;
    let mut neighbours: Vec<u32> = (0..neighbourhood.cells() as u32).collect();
    neighbours.retain(|&position| position != centre);
    neighbours.shuffle(random);
    let first = match wiring {
        Wiring::Published => {
            let with_centre = neighbours.iter().map(|&neighbour| [neighbour, centre]);
            with_centre.cycle().take(widths[0]).collect()
        }
        Wiring::Scattered => scattered(neighbourhood.cells(), widths[0], random),
    };
    let mut layers = vec![first];
    layers.extend(stack(widths[0], &widths[1..], wiring, random));
    layers
}

fn stack(mut inputs: usize, widths: &[usize], wiring: Wiring, random: &mut Random) -> Vec<Layer> {
    let mut layers = Vec::new();
    for &width in widths {
        layers.push(match wiring {
            Wiring::Published => paired(inputs, width, random),
            Wiring::Scattered => scattered(inputs, width, random),
        });
        inputs = width;
    }
    layers
}

/// The article's wiring: neighbouring pairs, then pairs ever further apart, in shuffled order.
fn paired(inputs: usize, width: usize, random: &mut Random) -> Layer {
    let inputs = inputs as u32;
    let pairs_from = |first: u32| (first..inputs - 1).step_by(2).map(|a| [a, a + 1]);
    let adjacent = pairs_from(0).chain(pairs_from(1));
    let pairs_at = |distance: u32| (0..inputs - distance).map(move |a| [a, a + distance]);
    let distant = (2..inputs).flat_map(pairs_at);

    let mut pairs: Layer = adjacent.chain(distant).take(width).collect();
    if pairs.is_empty() {
        pairs.push([0, 0]);
    }
    let mut layer: Layer = pairs.into_iter().cycle().take(width).collect();
    layer.shuffle(random);
    layer
}

/// Random pairs that read every input about equally often.
fn scattered(inputs: usize, width: usize, random: &mut Random) -> Layer {
    let mut ends = Vec::with_capacity(2 * width + inputs);
    while ends.len() < 2 * width {
        let start = ends.len();
        ends.extend(0..inputs as u32);
        ends[start..].shuffle(random);
    }
    // First operands come from as few shuffles as possible, so that gates which pass `a` lose
    // nothing.
    (0..width)
        .map(|gate| [ends[gate], ends[width + gate]])
        .collect()
}

/// Every gate starts near passing `a` on, which lets gradients through deep and recurrent networks.
pub fn with_first_logits(
    mut network: Relaxed,
    descent: &DescentPlan,
    random: &mut Random,
) -> Relaxed {
    for logits in network.logits.chunks_mut(descent.gate.width()) {
        match descent.gate {
            Form::Softmax => logits[usize::from(PASS_A)] = descent.pass_logit,
            Form::Rows => logits.copy_from_slice(&ROWS_OF_A.map(|sign| sign * descent.pass_logit)),
        }
        for logit in logits {
            *logit += descent.noise * random.random_range(-1.0..1.0);
        }
    }
    network
}
