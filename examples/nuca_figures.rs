//! Diagrams with the settings of Figs. 1 and 4 of Rollier et al. (2024) in `out/figures`, and one
//! update taken apart.

use gatefold::flow::{Output, Run};
use gatefold::grid::Allocation;
use gatefold::model::{Body, Design, Layers, Model, Selection};
use gatefold::report::render::Show;

fn network(rules: &[u8], allocation: fn(Vec<u8>) -> Allocation) -> gatefold::Result<Layers> {
    let allocation = allocation(Allocation::random_cells(rules.len(), 32, 0, 0));
    Layers::construct(
        rules,
        1.0,
        Selection::layers(rules.len(), &allocation, 31, false)?,
    )
}

fn main() -> gatefold::Result<()> {
    let first = network(&[30, 90], Allocation::Fixed)?;
    for (name, layers) in [
        ("fig1", first.clone()),
        (
            "fig4",
            network(&[41, 46, 72, 105, 158, 193, 232, 254], Allocation::Shifting)?,
        ),
    ] {
        let design = Design::of_model(
            Model {
                body: Body::Layers(Box::new(layers)),
                record: None,
            },
            Default::default(),
        )?;
        let output = Output {
            path: format!("out/figures/{name}.png").into(),
            show: Show::One(0),
            scale: Some(12),
        };
        Run {
            steps: Some(31),
            output: Some(output),
            ..Run::default()
        }
        .run(&design, &|_| {})?;
    }

    let ring: Vec<f32> = Allocation::random_cells(2, 32, 1, 0)
        .into_iter()
        .map(f32::from)
        .collect();
    let show = |name: &str, value: &dyn Fn(usize) -> f32| {
        println!(
            "{name:13}{}",
            (0..32)
                .map(|x| if value(x) > 0.5 { '#' } else { '.' })
                .collect::<String>()
        )
    };
    let detected = |x: usize| first.detect([31, 0, 1].map(|by| ring[(x + by) % 32]));
    show("state", &|x| ring[x]);
    (0..8).for_each(|pattern| {
        show(&format!("detector {pattern:03b}"), &|x| {
            detected(x)[pattern]
        })
    });
    for (index, rule) in first.harden().into_iter().enumerate() {
        show(&format!("rule {rule}"), &|x| {
            first.look_up(&detected(x))[index]
        });
    }
    let allocation = first.selection[0].allocation(2)?;
    show("follows W90", &|x| allocation[x].into());
    show("next state", &|x| first.forward(&ring, 0)[x]);
    Ok(())
}
