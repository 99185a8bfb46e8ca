use crate::learning::step_time;
use crate::{fastest, figure, header, number_after, output_of, shared};
use gatefold::Result;
use gatefold::emit::rust::Kernel;
use gatefold::formats::array::Array;
use gatefold::formats::dataset::Rows;
use gatefold::grid::{Allocation, Boundary};
use gatefold::opt::{Effort, optimise};
use gatefold::sim::{Predictor, Settings};
use gatefold::train::{DescentPlan, Given, Options, Recipe, RecipeKind};

pub fn torchlogix(arguments: &[&str]) -> Option<f64> {
    let script = ["-c", include_str!("time_torchlogix.py")];
    number_after(
        &output_of("python3", &[&script, arguments].concat())?,
        "result",
        0,
    )
}

pub fn step() -> Result<()> {
    header(
        "One training step of 6×8,000 gates on 100 rows, ms",
        &["gatefold", "torchlogix", "Ratio"],
    );
    let random_numbers = |below: usize, count: usize, seed: u64| {
        let numbers = Allocation::random_cells(below, count, seed, 0);
        numbers.into_iter().map(f64::from).collect::<Vec<f64>>()
    };
    let rows = Rows::from_numbers(784, random_numbers(2, 784_000, 0))?;
    let labels = Rows::from_labels(random_numbers(10, 1000, 1))?;
    let mut recipe = Recipe::load("classifier")?;
    if let RecipeKind::Classifier(classifier) = &mut recipe.kind {
        classifier.data = Some(Given::Value(rows));
        classifier.labels = Some(Given::Value(labels));
        classifier.layers = vec![8000; 6];
        classifier.descent = Some(DescentPlan {
            batch: Some(100),
            ..DescentPlan::CLASSIFIER
        });
    }
    let ours = step_time(
        &recipe,
        &Options {
            iterations: Some(2000),
            ..Options::default()
        },
    )?;
    let theirs = torchlogix(&["step"]);
    println!(
        "| {} | {} | {} |",
        figure(ours),
        figure(theirs),
        figure(theirs.map(|theirs| theirs / ours))
    );
    Ok(())
}

/// A kernel's function for C: rows, their number, and room for the scores.
type PredictFunction = unsafe extern "C" fn(*const u8, usize, *mut i32);

/// A classifier's kernel as a shared library.
pub struct CompiledKernel(libloading::Library);

impl CompiledKernel {
    pub fn new(kernel: &Kernel) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let [source, library] =
            ["kernel.rs", "kernel.so"].map(|name| folder.path().join(name).display().to_string());
        std::fs::write(&source, kernel.source(Boundary::Wrap, true))?;
        let arguments = [
            "-O",
            "--edition=2021",
            "--crate-type=cdylib",
            &source,
            "-o",
            &library,
        ];
        output_of("rustc", &arguments).expect("rustc runs");
        // SAFETY: a kernel runs no code when it is loaded.
        Ok(Self(
            unsafe { libloading::Library::new(library) }.expect("the kernel loads"),
        ))
    }

    pub fn function(&self, name: &str) -> libloading::Symbol<'_, PredictFunction> {
        // SAFETY: each of a classifier's functions for C has this type.
        unsafe { self.0.get(name) }.expect("the kernel has the function")
    }
}

pub fn inference() -> Result<()> {
    let Some((file, inputs)) =
        shared("data/torchlogix/fashion.json").zip(shared("data/torchlogix/inputs.npy"))
    else {
        return Ok(());
    };
    header(
        "torchlogix's Fashion-MNIST circuit, bytes to scores on one thread, M images/s",
        &["Images", "Emitted kernel", "Interpreter", "torchlogix's C"],
    );
    let circuit = optimise(
        &gatefold::formats::load(&file)?.circuit,
        None,
        Effort::Default,
        &|_| {},
    )?
    .circuit;
    let predictor = Predictor::new(
        &circuit,
        Settings {
            threads: 1,
            ..Settings::default()
        },
    )?;
    let compiled = CompiledKernel::new(&Kernel::new(&circuit, Effort::Default))?;
    let kernel = compiled.function("gatefold_predict");
    let images = Array::open(inputs.as_ref())?.into_small(1)?;
    for count in [512, 10_240, 102_400] {
        let images = images[..512 * circuit.ports().inputs()].repeat(count / 512);
        let mut scores = predictor.predict(&images)?;
        // SAFETY: both buffers have `count` rows.
        let compiled = fastest(20, || unsafe {
            kernel(images.as_ptr(), count, scores.as_mut_ptr())
        });
        let rates = [compiled, fastest(20, || predictor.predict(&images))]
            .map(|time| figure(count as f64 / time / 1e6));
        let theirs = (count == 10_240)
            .then(|| torchlogix(&["predict", &file, &inputs]))
            .flatten();
        println!("| {count} | {} | {} |", rates.join(" | "), figure(theirs));
    }
    Ok(())
}
