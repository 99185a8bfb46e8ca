//! Learns HighLife through the library, shrinks it, and runs a soup.

use gatefold::grid::{Size, World};
use gatefold::opt::{Effort, optimise};
use gatefold::sim::{Settings, Simulation};
use gatefold::task::Start;
use gatefold::train::{Options, Recipe, train};

fn main() -> gatefold::Result<()> {
    let mut recipe = Recipe::load("life")?;
    recipe.task.rule = Some("B36/S23".parse()?);
    let model = train(&recipe, &Options::default(), &|_| {})?;
    let small = optimise(&model.circuit, None, Effort::Default, &|_| {})?;
    println!(
        "{} gates learned, {} after optimisation: {}",
        model.circuit.gate_count(),
        small.circuit.gate_count(),
        small.verdict
    );

    let (size, steps) = (Size::new(512, 512)?, 1000);
    let mut soup = Simulation::new(
        &small.circuit,
        World::default(),
        size,
        1,
        steps,
        Settings::default(),
    )?;
    soup.set_states(&Start::Random.states(small.circuit.ports().automaton()?, 1, size, 0)?);
    soup.advance(steps)?;
    println!(
        "{} cells live after {steps} ticks",
        soup.states()?
            .values
            .iter()
            .filter(|&&value| value == 1)
            .count()
    );
    Ok(())
}
