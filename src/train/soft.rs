//! The relaxed network, outside training.

use super::engine::{GradientEngine, Objective, Parameters};
use super::stimulus::{Stimulus, planes};
use crate::circuit::WINDOW;
use crate::error::{Result, ensure};
use crate::grid::{Chance, States, UpdateMasks, World};
use crate::limits;
use crate::model::Relaxed;

fn stimulus(network: &Relaxed, world: &World, start: &States, ticks: usize) -> Result<Stimulus> {
    network.validate()?;
    ensure!(
        network.inputs == WINDOW * network.outputs.len(),
        "the relaxed network is not an automaton"
    );
    let grid_values = start.size.cells() * start.channels;
    ensure!(
        grid_values > 0 && start.samples() > 0 && start.values.len().is_multiple_of(grid_values),
        "the start is not whole grids"
    );
    world.check(1, start.size, ticks)?;
    ensure!(
        start.channels == network.outputs.len(),
        "the relaxed network has {} channels",
        network.outputs.len()
    );
    let fits = limits::product_within(
        [start.values.len(), ticks.saturating_add(1), 8],
        limits::BYTES,
    )
    .is_some();
    ensure!(
        fits,
        "a soft run keeps every state, and these would pass 4 GiB"
    );
    let mut stimulus = Stimulus::grids(
        start.size,
        world.boundary,
        start.samples(),
        ticks,
        planes(&start.values, start.channels),
        Vec::new(),
    );
    stimulus.set_damage(&world.damage, start.size, world.seed);
    if world.chance != Chance::ALWAYS {
        let mut masks = UpdateMasks::new(world.chance, world.seed, start.samples(), start.size);
        stimulus.updates.fill_with(|| {
            planes(
                &masks
                    .next_tick()
                    .into_iter()
                    .map(u8::from)
                    .collect::<Vec<_>>(),
                1,
            )
            .pop()
        });
    }
    Ok(stimulus)
}

/// The soft state after each of `ticks` ticks, ordered as `start` is.
pub fn run(
    network: &Relaxed,
    world: &World,
    start: &States,
    ticks: usize,
) -> Result<Vec<Vec<f32>>> {
    let stimulus = stimulus(network, world, start, ticks)?;
    Ok(GradientEngine::new(
        network,
        &Parameters::new(network.form, &network.logits),
        &stimulus,
    )
    .outputs(&stimulus))
}

/// The sum of squared errors between the first channels and `target` after `ticks` ticks, and its
/// gradient in each logit.
pub fn loss_and_gradient(
    network: &Relaxed,
    world: &World,
    start: &States,
    ticks: usize,
    target: &States,
) -> Result<(f32, Vec<f32>)> {
    let fits = (target.size, target.samples()) == (start.size, start.samples())
        && target.channels <= start.channels;
    ensure!(
        fits && ticks > 0,
        "the target must have the start's shape, after at least one tick"
    );
    let stimulus = Stimulus {
        target: planes(&target.values, target.channels),
        ..stimulus(network, world, start, ticks)?
    };
    let parameters = Parameters::new(network.form, &network.logits);
    let mut engine = GradientEngine::new(network, &parameters, &stimulus);
    let loss = engine.differentiate(&stimulus, Objective::Squared);
    Ok((
        loss,
        engine.gradients(&parameters)[..network.logits.len()].to_vec(),
    ))
}
