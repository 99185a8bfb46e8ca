use crate::{fastest, figure, header, number_after, output_of, shared, timed};
use gatefold::circuit::Circuit;
use gatefold::grid::{Boundary, World};
use gatefold::map::{Tape, Target};
use gatefold::opt::{Effort, optimise};
use gatefold::sim::{Engine, Path, Settings, Simulation};
use gatefold::train::{Options, Recipe, prune, train};
use gatefold::{Result, formats};

fn compiled() -> Settings {
    Settings { engine: Engine::Compiled, threads: 1, ..Settings::default() }
}

/// G cell updates a second. The time does not depend on the cells' values.
fn rate(circuit: &Circuit, world: World, size: &str, samples: usize, settings: Settings) -> Result<f64> {
    let size: gatefold::grid::Size = size.parse()?;
    let steps = ((1 << 38) / (size.cells() * samples * (circuit.gate_count() + 4 * circuit.ports().outputs()))).max(96);
    let mut run = Simulation::new(circuit, world, size, samples, 1 << 30, settings)?;
    Ok((size.cells() * samples * steps) as f64 / fastest(3, || run.advance(steps)) / 1e9)
}

fn hand_written(side: usize) -> Option<f64> {
    let folder = tempfile::tempdir().ok().filter(|_| Path::Avx512.is_available() && side.is_multiple_of(2048))?;
    let program = folder.path().join("life").display().to_string();
    output_of("cc", &["-O3", "-march=native", &shared("peers/life_avx512.c")?, "-o", &program])?;
    number_after(&output_of(&program, &[&side.to_string(), &((1 << 36) / (side * side)).to_string()])?, "", 0)
}

/// `LIFEALG` names a build of rokicki/lifealg. Two lengths of run cancel its start-up.
fn lifealg(side: usize) -> Option<f64> {
    let (program, steps, side_text) = (std::env::var("LIFEALG").ok()?, (1 << 36) / (side * side), side.to_string());
    let run = |steps: usize| {
        output_of(
            &program,
            &["-r", "-w", &side_text, "-h", &side_text, "-i", &steps.to_string(), "-m", &steps.to_string(), "avx23"],
        )
    };
    let [(short, _), (long, said)] = [2, steps + 2].map(|steps| timed(|| run(steps)));
    said.map(|_| (side * side * steps) as f64 / (long - short) / 1e9)
}

pub fn life() -> Result<()> {
    let learned = train(&Recipe::load("life")?, &Options::default(), &|_| {})?.circuit;
    let life = optimise(&learned, None, Effort::Default, &|_| {})?.circuit;
    header(
        "Learned Life, G cell updates/s",
        &["Case", "gatefold", "Against 4096²", "`life_avx512.c`", "lifealg `avx23`"],
    );
    let usual = rate(&life, World::default(), "4096x4096", 1, compiled())?;
    let row = |case: &str, rate: f64, side: Option<usize>| {
        println!(
            "| {case} | {} | {:.2} | {} | {} |",
            figure(rate),
            rate / usual,
            figure(side.and_then(hand_written)),
            figure(side.and_then(lifealg))
        );
    };
    row("4096x4096", usual, Some(4096));
    for (size, side) in [
        ("2048x2048", Some(2048)),
        ("16384x16384", Some(16384)),
        ("512x512", Some(512)),
        ("1000x1000", None),
        ("4097x3001", None),
    ] {
        row(size, rate(&life, World::default(), size, 1, compiled())?, side);
    }
    for (case, size, boundary, settings) in [
        ("zero boundary", "4096x4096", Boundary::Zero, compiled()),
        ("two threads", "4096x4096", Boundary::Wrap, Settings { threads: 2, ..compiled() }),
        ("two threads, 16384x16384", "16384x16384", Boundary::Wrap, Settings { threads: 2, ..compiled() }),
        ("interpreter", "4096x4096", Boundary::Wrap, Settings { engine: Engine::Interpreter, ..compiled() }),
    ] {
        row(case, rate(&life, World { boundary, ..World::default() }, size, 1, settings)?, None);
    }
    for path in Path::ALL.into_iter().filter(|path| path.is_available() && *path != compiled().path) {
        row(
            &format!("{path:?} path"),
            rate(&life, World::default(), "4096x4096", 1, Settings { path, ..compiled() })?,
            None,
        );
    }
    Ok(())
}

/// Logic operations on 512 bits a second: a loop of independent copies of the path's widest instruction.
#[cfg(target_arch = "x86_64")]
fn operation_rate(path: Path) -> Option<f64> {
    const ROUNDS: usize = 1 << 24;
    macro_rules! twelve {
        ($instruction:literal) => {
            // SAFETY: the path is available, and the block touches only registers that it declares.
            fastest(3, || {
                (0..ROUNDS).for_each(|_| unsafe {
                    std::arch::asm!(
                        ".irp r,0,1,2,3,4,5,6,7,8,9,10,11",
                        $instruction,
                        ".endr",
                        clobber_abi("C"),
                        options(nomem, nostack)
                    )
                })
            })
        };
    }
    match path {
        Path::Avx512 => Some(12.0 * ROUNDS as f64 / twelve!("vpternlogq zmm\\r, zmm14, zmm15, 0x96")),
        Path::Avx2 => Some(6.0 * ROUNDS as f64 / twelve!("vpxor ymm\\r, ymm14, ymm15")),
        Path::Portable => None,
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn operation_rate(_: Path) -> Option<f64> {
    None
}

pub fn pictures() -> Result<()> {
    let (from, mut into) = (vec![1_u8; 1 << 17], vec![0; 1 << 17]);
    let words_copied =
        1000.0 * 2048.0 / fastest(5, || (0..1000).for_each(|_| std::hint::black_box(&mut into).copy_from_slice(&from)));
    let (path, operations) = (compiled().path, operation_rate(compiled().path));
    header(
        "Learned pictures, G cell updates/s",
        &["Circuit", "Gates, channels", "Roofline", "1024²", "4,096 of 16×16", "Asynchronous, 1024²"],
    );
    for name in ["lizard", "colour"] {
        let Some(file) = shared(&format!("data/circuits/learned_{name}.blif")) else { continue };
        let (source, mut recipe) = (formats::load(&file)?, Recipe::load(name)?);
        recipe.task.swap(None, shared(&format!("data/targets/{name}.png")).map(Into::into), None);
        for (state, design) in
            [("unpruned", &source), ("pruned", &prune(&source, &recipe, &Options::default(), &|_| {})?)]
        {
            let circuit = optimise(&design.circuit, None, Effort::Default, &|_| {})?.circuit;
            let tables = Tape::new(&circuit, Target::area(if path == Path::Avx512 { 3 } else { 2 }, Effort::Default))
                .operations() as f64;
            let roofline = operations
                .map(|operations| 512e-9 * (operations / tables).min(words_copied / circuit.ports().outputs() as f64));
            let asynchronous = World { chance: 0.6.try_into()?, ..World::default() };
            let rates =
                [(World::default(), "1024x1024", 1), (World::default(), "16x16", 4096), (asynchronous, "1024x1024", 1)];
            let rates =
                rates.map(|(world, size, samples)| figure(rate(&circuit, world, size, samples, compiled()).ok()));
            println!(
                "| {name}, {state} | {}, {} | {} | {} |",
                circuit.gate_count(),
                circuit.ports().outputs(),
                figure(roofline),
                rates.join(" | ")
            );
        }
    }
    Ok(())
}
