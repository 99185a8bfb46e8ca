//! Each stage of the compiler alone, for profiling: `cargo bench --bench stages`.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use gatefold::emit::rust::Kernel;
use gatefold::grid::{Size, World};
use gatefold::opt::{Effort, optimise};
use gatefold::sim::{Engine, Settings, Simulation};
use gatefold::train::{Options, Recipe, train};

fn stages(criterion: &mut Criterion) {
    let learn = || {
        train(&Recipe::load("life").unwrap(), &Options::default(), &|_| {})
            .unwrap()
            .circuit
    };
    let learned = learn();
    let shrink = || {
        optimise(&learned, None, Effort::Default, &|_| {})
            .unwrap()
            .circuit
    };
    let small = shrink();
    let mut group = criterion.benchmark_group("life");
    group.sample_size(10);
    group.bench_function("train", |bencher| bencher.iter(learn));
    group.bench_function("optimise", |bencher| bencher.iter(shrink));
    group.bench_function("map", |bencher| {
        bencher.iter(|| Kernel::new(&small, Effort::Default))
    });
    let (size, steps) = (Size::new(4096, 4096).unwrap(), 64);
    group.throughput(Throughput::Elements((size.cells() * steps) as u64));
    for engine in [Engine::Interpreter, Engine::Compiled] {
        let mut run = Simulation::new(
            &small,
            World::default(),
            size,
            1,
            1 << 20,
            Settings {
                engine,
                threads: 1,
                ..Settings::default()
            },
        )
        .unwrap();
        group.bench_function(format!("{engine:?}"), |bencher| {
            bencher.iter(|| run.advance(steps))
        });
    }
}

criterion_group!(benches, stages);
criterion_main!(benches);
