//! Classifiers of images: their accuracy and size, a convolution's step, and their inference.

use crate::classifiers::{CompiledKernel, torchlogix};
use crate::tables::counted_luts;
use crate::{fastest, figure, header, median, shared, timed};
use gatefold::Result;
use gatefold::circuit::{Kind, Lit};
use gatefold::emit::rust::Kernel;
use gatefold::flow::Predict;
use gatefold::formats::array::write_npy;
use gatefold::model::Design;
use gatefold::opt::Effort;
use gatefold::output::Outputs;
use gatefold::sim::{Predictor, Settings};
use gatefold::train::{Options, Recipe, train};
use serde_json::{Value, json};
use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

/// Where Debian's `dataset-fashion-mnist` puts it.
const FASHION: &str = "/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz";
const SIDE: usize = 28;
const CONVOLUTIONAL: &str = "[images]\nconvolutional = true";

fn recipe(data: &str, settings: &str) -> Result<Recipe> {
    let mut recipe = Recipe::parse(&format!("kind = 'images'\n[classifier]\n{settings}"))?;
    recipe.set_data(data.into())?;
    Ok(recipe)
}

pub fn accuracy() -> Result<()> {
    let mnist = shared("data/mnist.npz");
    let fashion = Path::new(FASHION).exists().then(|| FASHION.to_owned());
    header(
        "Classifiers of images",
        &[
            "Data",
            "Settings",
            "Test accuracy in %",
            "LUTs by Yosys",
            "Seconds",
        ],
    );
    for (name, data, settings) in [
        ("MNIST", &mnist, "luts = 1100"),
        ("MNIST", &mnist, "luts = 1500"),
        ("MNIST", &mnist, "luts = 4000"),
        ("Fashion-MNIST", &fashion, "luts = 8000"),
        ("MNIST", &mnist, CONVOLUTIONAL),
    ] {
        let Some(data) = data else { continue };
        let recipe = recipe(data, settings)?;
        let (seconds, design) = timed(|| train(&recipe, &Options::default(), &|_| {}));
        let design = design?;
        let accuracy = design.record().and_then(|record| record.accuracy.as_ref());
        println!(
            "| {name} | {} | {:.2} | {} | {seconds:.0} |",
            settings.trim_start_matches("[images]\n"),
            accuracy.map_or(0.0, |accuracy| 100.0 * accuracy.hard),
            counted_luts(&design).map_or("–".into(), |luts| luts.to_string()),
        );
    }
    Ok(())
}

pub fn step() -> Result<()> {
    let Some(mnist) = shared("data/mnist.npz") else {
        return Ok(());
    };
    header(
        "One step of 32 tables on 5×5 windows, pools of 3×3 and about 2,500 votes, on 256 images, ms",
        &[
            "gatefold",
            "torchlogix, tables of six",
            "torchlogix, trees of three gates",
        ],
    );
    let settings = format!("steps = 900\n{CONVOLUTIONAL}\naugment = 'none'");
    let marks = Mutex::new(Vec::new());
    train(
        &recipe(&mnist, &settings)?,
        &Options::default(),
        &|update| {
            if update.stage == "descent" {
                marks.lock().unwrap().push((Instant::now(), update.done));
            }
        },
    )?;
    let each_step = |pair: &[(Instant, usize)]| {
        let [(began, before), (ended, after)] = [pair[0], pair[1]];
        1e3 * (ended - began).as_secs_f64() / (after - before) as f64
    };
    let ours = median(
        marks
            .into_inner()
            .unwrap()
            .windows(2)
            .map(each_step)
            .collect(),
    );
    let theirs = ["6", "2"].map(|inputs| figure(torchlogix(&["convolution", inputs])));
    println!("| {} | {} |", figure(ours), theirs.join(" | "));
    Ok(())
}

pub fn inference() -> Result<()> {
    const IMAGES: usize = 1 << 20;
    let Some(mnist) = shared("data/mnist.npz") else {
        return Ok(());
    };
    header(
        "MNIST models from pixels to scores, M images/s",
        &[
            "Model",
            "Kernel, one thread",
            "Interpreter, one thread",
            "`predict` from a file",
            "torchlogix's C",
        ],
    );
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    let noise = (0..IMAGES * SIDE * SIDE).map(|value| (value.wrapping_mul(value) >> 7) as u8);
    let pixels: Vec<u8> = noise.collect();
    write_npy(
        &Outputs::default().file(&path("x.npy"))?,
        &[IMAGES, SIDE, SIDE],
        &pixels,
    )?;

    for (name, settings, images) in [
        ("1,500 LUTs", "luts = 1500\n[images]", IMAGES / 8),
        ("Convolutional", CONVOLUTIONAL, IMAGES / 64),
    ] {
        let settings = format!("steps = 1500\n{settings}\naugment = 'none'");
        let design = train(&recipe(&mnist, &settings)?, &Options::default(), &|_| {})?;
        let pixels = &pixels[..images * SIDE * SIDE];
        let one_thread = Settings {
            threads: 1,
            ..Settings::default()
        };
        let predictor = Predictor::of_design(&design, one_thread)?;
        let mut scores = predictor.predict_pixels(pixels)?;
        let compiled = CompiledKernel::new(
            &Kernel::new(&design.circuit, Effort::Default).for_task(&design.task),
        )?;
        let kernel = compiled.function("gatefold_predict_pixels");
        // SAFETY: both buffers have `images` rows.
        let in_kernel = fastest(10, || unsafe {
            kernel(pixels.as_ptr(), images, scores.as_mut_ptr())
        });
        let interpreted = fastest(10, || predictor.predict_pixels(pixels));
        let from_file = fastest(3, || {
            let outputs = Outputs::default();
            let done =
                Predict::default().file(&design, &path("x.npy"), &path("y.npy"), &outputs, &|_| {});
            done.expect("the images fit the model")
        });
        let rates = [
            (images, in_kernel),
            (images, interpreted),
            (IMAGES, from_file),
        ];
        let rates = rates.map(|(images, seconds)| figure(images as f64 / seconds / 1e6));
        println!(
            "| {name} | {} | {} |",
            rates.join(" | "),
            figure(in_torchlogix(&design, folder.path())?)
        );
    }
    Ok(())
}

/// The rate of torchlogix on the gates of `design`, unless it has convolutions. It gets only the bits
/// that are read, a byte each.
fn in_torchlogix(design: &Design, folder: &Path) -> Result<Option<f64>> {
    if design
        .task
        .encoder
        .iter()
        .any(|encoder| !encoder.convolutions.is_empty())
    {
        return Ok(None);
    }
    let (inputs, circuit) = torchlogix_circuit(design)?;
    let [circuit_file, inputs_file] = ["circuit.json", "bits.npy"].map(|name| folder.join(name));
    std::fs::write(&circuit_file, circuit.to_string())?;
    write_npy(
        &Outputs::default().file(&inputs_file)?,
        &[512, inputs],
        &vec![1_u8; 512 * inputs],
    )?;
    let [circuit_file, inputs_file] =
        [circuit_file, inputs_file].map(|path| path.display().to_string());
    Ok(torchlogix(&["predict", &circuit_file, &inputs_file]))
}

/// The number of inputs that `design` reads, and its circuit on those in torchlogix's JSON.
fn torchlogix_circuit(design: &Design) -> Result<(usize, Value)> {
    let logic = design.circuit.logic();
    let read = logic.live_inputs();
    let id = |lit: Lit| match (lit.node() - 1).checked_sub(logic.inputs()) {
        Some(gate) => read.len() + gate,
        None => read.partition_point(|&input| input < lit.node() - 1),
    };
    let mut gates = Vec::new();
    let mut add = |operation: &str, a: Lit, b: Lit| {
        let number = read.len() + gates.len();
        gates.push(json!({ "gate_id": number, "op": operation, "in0": id(a), "in1": id(b) }));
        number
    };
    for gate in logic.gates() {
        let operation = match (gate.kind, gate.a.inverted(), gate.b.inverted()) {
            (Kind::And, false, false) => "AND",
            (Kind::And, true, false) => "AND_NOT_A",
            (Kind::And, false, true) => "AND_NOT_B",
            (Kind::And, true, true) => "NOR",
            (Kind::Xor, a, b) if a == b => "XOR",
            (Kind::Xor, ..) => "XNOR",
        };
        add(operation, gate.a, gate.b);
    }
    let classes = design.circuit.ports().network()?.head.names().len();
    let mut votes_of = Vec::new();
    for outputs in logic.outputs().chunks(logic.outputs().len() / classes) {
        let varying = outputs.iter().filter(|output| !output.is_constant());
        let vote = |&output: &Lit| {
            if output.inverted() {
                add("NOT", output, output)
            } else {
                id(output)
            }
        };
        votes_of.push(Vec::from_iter(varying.map(vote)));
    }
    let sum_ids = Vec::from_iter((0..classes).map(|class| read.len() + gates.len() + class));
    let sum = |(id, votes)| json!({ "node_id": id, "input_ids": votes, "tau": 1.0, "beta": 0.0 });
    let circuit = json!({
        "n_inputs": read.len(),
        "input_shape": [read.len()],
        "output_shape": [classes],
        "sum_nodes": Vec::from_iter(sum_ids.iter().zip(votes_of).map(sum)),
        "outputs": sum_ids,
        "gates": gates,
    });
    Ok((read.len(), circuit))
}
