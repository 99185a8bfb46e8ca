//! Trained layers as the tables of a model.

use super::levels::Levels;
use crate::circuit::{Lit, LutNetwork, Tables};
use crate::task::Convolution;
use crate::train::engine::tables::{Spot, TableLayer};
use rustc_hash::FxHashMap;

/// The convolutions among `layers`, and the votes. The first of them reads the bits of pixels.
pub fn export(
    layers: &[TableLayer],
    levels: &Levels,
    width: usize,
) -> (Vec<Convolution>, LutNetwork) {
    let mut convolutions = Vec::new();
    for (number, layer) in layers.iter().enumerate() {
        let tables = tables_of(layer, (number == 0).then_some(levels));
        let tables = LutNetwork::new(tables, width);
        match layer.shape.sliding {
            Some(sliding) => convolutions.push(Convolution { sliding, tables }),
            None => return (convolutions, tables),
        }
    }
    unreachable!("the votes come last")
}

/// The tables of `layer`, behind those of the `levels` that it reads if it is the first.
fn tables_of(layer: &TableLayer, levels: Option<&Levels>) -> Tables {
    let map = layer.shape.source;
    let channels = levels.map_or(map.size.channels, Levels::pixel_bits);
    let input = |Spot { channel, y, x }: Spot| match layer.shape.sliding {
        Some(sliding) => Lit::input((channel * sliding.window + y) * sliding.window + x),
        None => Lit::input((y * map.size.width + x) * channels + channel),
    };
    let cells = match layer.shape.sliding {
        Some(sliding) => sliding.window.pow(2),
        None => map.size.height * map.size.width,
    };

    let mut network = Tables::empty(cells * channels);
    let mut known = FxHashMap::default();
    for table in layer.tables() {
        let mut operands = Vec::new();
        for spot in table.fanins().map(|tap| map.spot(tap)) {
            operands.push(match levels {
                Some(levels) => {
                    let level = levels.table(spot, input).through(Lit::of);
                    network.find_or_add(level, &mut known)
                }
                None => input(spot),
            });
        }
        let output = network.find_or_add(table.on_operands(&operands), &mut known);
        network.outputs.push(output);
    }
    network.with_outputs(&network.outputs)
}
