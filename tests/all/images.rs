//! Classifiers of images, from their files to their hardware.

use crate::common::*;
use image::{GrayImage, ImageBuffer, Luma, Rgba, RgbaImage};
use serde_json::Value;

const SIDE: usize = 8;
const QUICK: &str = "--iterations 60 --augment none";

/// Noise in which the left half is brighter in class 1, and the right half in class 0.
fn halves(count: usize, seed: u64) -> (Vec<u8>, Vec<u8>) {
    let classes = Vec::from_iter((0..count).map(|image| (image % 2) as u8));
    let noise = random_bits(count * SIDE * SIDE, seed);
    let pixel = |(index, &bit): (usize, &u8)| {
        let is_left = index % SIDE < SIDE / 2;
        let is_bright = is_left == (classes[index / (SIDE * SIDE)] == 1);
        100 * u8::from(is_bright) + 120 * bit + (index % 7) as u8
    };
    (noise.iter().enumerate().map(pixel).collect(), classes)
}

/// A folder with such images as `x.npy` and `y.npy`, and as `halves.npz`.
fn with_halves(count: usize) -> Folder {
    let folder = Folder::new();
    let (pixels, classes) = halves(count, 1);
    let shape = [count, SIDE, SIDE];
    folder.write_array("x.npy", &shape, &pixels);
    folder.write_array("y.npy", &[count], &classes);
    folder.write_archive(
        "halves.npz",
        &[("x", &shape, &pixels), ("y", &[count], &classes)],
    );
    folder
}

fn write_png(folder: &Folder, name: &str, pixels: &[u8]) {
    std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
    let image = GrayImage::from_raw(SIDE as u32, SIDE as u32, pixels.into());
    image.unwrap().save(folder.path(name)).unwrap();
}

fn notes(summary: &Value) -> String {
    summary["notes"].to_string()
}

#[test]
fn shapes_are_learned_within_the_budget_and_alike_on_any_threads() {
    let folder = Folder::new();
    let train = "train images --luts 150 --iterations 300 --augment shift";
    let summary = folder.run(&format!("{train} --threads 1 -o one.json"));
    assert!(
        summary["accuracy"]["hard"].as_f64().unwrap() > 0.9,
        "{summary}"
    );
    assert!(
        (140..=150).contains(&summary["luts"].as_u64().unwrap()),
        "{summary}"
    );
    assert_eq!(folder.run("stats one.json")["luts"], summary["luts"]);
    folder.run(&format!("{train} --threads 3 -o three.json"));
    assert_eq!(folder.text("one.json"), folder.text("three.json"));
}

#[test]
fn a_flip_that_would_change_the_class_is_not_kept() {
    let folder = with_halves(400);
    let summary = folder.run("train images --data halves.npz --luts 40 --iterations 600 -o m.json");
    assert!(
        summary["accuracy"]["hard"].as_f64().unwrap() > 0.9,
        "{summary}"
    );
    assert!(
        notes(&summary).contains("chosen on 64 of the training images"),
        "{summary}"
    );
    assert!(!notes(&summary).contains("hflip"), "{summary}");
    let forced = folder
        .run("train images --data halves.npz --luts 40 --iterations 600 --augment hflip -o f.json");
    assert!(
        forced["accuracy"]["hard"].as_f64().unwrap() < 0.75,
        "{forced}"
    );
}

#[test]
fn test_images_change_nothing_but_the_record() {
    let folder = with_halves(100);
    let models = [2, 3].map(|seed| {
        let (pixels, classes) = halves(20 * seed, seed as u64);
        folder.write_array("t.npy", &[classes.len(), SIDE, SIDE], &pixels);
        folder.write_array("u.npy", &[classes.len()], &classes);
        folder.run("train images --data halves.npz --test t.npy --test-labels u.npy --iterations 60 -o m.json");
        let design = folder.load("m.json");
        (design.circuit, design.task)
    });
    assert!(models[0] == models[1]);
}

#[test]
fn every_form_of_the_same_images_gives_the_same_scores() {
    let folder = with_halves(60);
    let (shape, pixels) = folder.array("x.npy");
    for (number, image) in pixels.chunks(SIDE * SIDE).enumerate() {
        write_png(&folder, &format!("new/{number:02}.png"), image);
    }
    let idx = [
        &[0, 0, 8, 3, 0, 0, 0, 60, 0, 0, 0, 8, 0, 0, 0, 8],
        &pixels[..],
    ]
    .concat();
    folder.write("x.idx", idx);
    folder.write_array("flat.npy", &[shape[0], SIDE * SIDE], &pixels);
    let line = |image: &[u8]| format!("{image:?}\n").replace(['[', ']', ' '], "");
    folder.write(
        "x.csv",
        String::from_iter(pixels.chunks(SIDE * SIDE).map(line)),
    );

    for shape in ["", "--convolution tables=4,pool=2"] {
        folder.run(&format!(
            "train images --data halves.npz {QUICK} {shape} -o m.json"
        ));
        folder.run("predict m.json --inputs x.npy -o wanted.npy");
        for inputs in ["new", "x.idx", "flat.npy", "x.csv", "halves.npz"] {
            folder.run(&format!("predict m.json --inputs {inputs} -o found.npy"));
            assert_eq!(
                folder.array("found.npy"),
                folder.array("wanted.npy"),
                "{inputs}"
            );
        }
    }
    folder.run("predict m.json --inputs new --packed pixels.hex -o named.csv");
    assert!(
        folder
            .text("named.csv")
            .starts_with("file,0,1,class\n00.png,")
    );
    let words = String::from_iter(pixels.iter().map(|pixel| format!("{pixel:02x}\n")));
    assert_eq!(folder.text("pixels.hex"), words);
    folder.write_array("one.npy", &[SIDE, SIDE], &pixels[..SIDE * SIDE]);
    assert_eq!(
        folder.run("predict m.json --inputs one.npy -o found.npy")["rows"],
        1
    );
    folder.write_array("none.npy", &[0, SIDE, SIDE], &[]);
    assert_eq!(
        folder.run("predict m.json --inputs none.npy -o found.npy")["rows"],
        0
    );
    folder.write_array(
        "dim.npy",
        &[2, SIDE, SIDE],
        &random_bits(2 * SIDE * SIDE, 1),
    );
    folder.refuses(
        "predict m.json --inputs dim.npy -o found.npy",
        "the range 0 to 1",
    );
}

#[test]
fn pictures_are_scaled_for_a_model_that_knows_only_0_to_1() {
    let folder = with_halves(60);
    let (shape, pixels) = folder.array("x.npy");
    let bits = Vec::from_iter(pixels.iter().map(|pixel| pixel / 128));
    folder.write_array("bits.npy", &shape, &bits);
    for (number, image) in pixels.chunks(SIDE * SIDE).enumerate() {
        write_png(&folder, &format!("new/{number:02}.png"), image);
    }
    folder.run(&format!(
        "train images --data bits.npy --labels y.npy {QUICK} -o m.json"
    ));
    folder.run("predict m.json --inputs bits.npy -o wanted.npy");
    folder.run("predict m.json --inputs new -o found.npy");
    assert_eq!(folder.array("found.npy"), folder.array("wanted.npy"));
}

#[test]
fn a_folder_may_have_the_name_of_a_missing_value() {
    let folder = Folder::new();
    let (pixels, classes) = halves(40, 4);
    for (number, image) in pixels.chunks(SIDE * SIDE).enumerate() {
        let class = ["NA", "null"][usize::from(classes[number])];
        write_png(&folder, &format!("data/{class}/{number}.png"), image);
    }
    let summary = folder.run(&format!("train images --data data {QUICK} -o m.json"));
    assert!(notes(&summary).contains("classes: NA, null"), "{summary}");
    folder.run("predict m.json --inputs data -o y.csv");
    assert!(folder.text("y.csv").contains("null"));
}

#[test]
fn folders_name_the_classes_the_test_images_and_the_groups() {
    let folder = Folder::new();
    let (pixels, classes) = halves(120, 4);
    for (number, image) in pixels.chunks(SIDE * SIDE).enumerate() {
        let class = ["right", "left"][usize::from(classes[number])];
        let part = if number < 100 { "Train" } else { "val" };
        write_png(
            &folder,
            &format!("parts/{part}/{class}/{number}.png"),
            image,
        );
        write_png(
            &folder,
            &format!("people/{class}/person{}/{number}.png", number / 12),
            image,
        );
    }
    folder.write("parts/Train/left/.DS_Store", "");
    let summary = folder.run(&format!("train images --data parts {QUICK} -o m.json"));
    assert!(
        notes(&summary).contains("classes: left, right"),
        "{summary}"
    );
    assert!(
        notes(&summary).contains("trained on 100 rows; tested on 20 of val"),
        "{summary}"
    );
    assert_eq!(
        folder.load("m.json").task.encoder.unwrap().shape.unwrap(),
        [SIDE, SIDE]
    );

    let coloured = RgbaImage::from_pixel(20, 30, Rgba([255, 0, 0, 128]));
    coloured
        .save(folder.path("people/left/person0/large.png"))
        .unwrap();
    let summary = folder.run(&format!("train images --data people {QUICK} -o m.json"));
    assert!(notes(&summary).contains("2 of the 10 groups"), "{summary}");
    assert!(
        notes(&summary).contains("1 of 121 pictures are resized to 8×8"),
        "{summary}"
    );
    assert_eq!(
        folder.load("m.json").task.encoder.unwrap().shape.unwrap(),
        [SIDE, SIDE, 3]
    );

    folder.write("people/left/broken.png", "no picture");
    folder.refuses("train images --data people -o m.json", "broken.png");
    folder.write("parts/val/left/photo.JPG", "");
    folder.refuses("train images --data parts -o m.json", "photo.JPG");
}

#[test]
fn twelve_bits_in_sixteen_keep_their_depth() {
    let folder = Folder::new();
    for number in 0..40_u16 {
        std::fs::create_dir_all(folder.path(&format!("scans/{}", number % 2))).unwrap();
        // The classes differ by less than one level of a byte.
        let level = |x, _| {
            Luma([if x == 0 {
                4095 - number
            } else {
                2000 + 100 * (number % 2)
            }])
        };
        let scan = ImageBuffer::from_fn(4, 4, level);
        scan.save(folder.path(&format!("scans/{}/{number}.png", number % 2)))
            .unwrap();
    }
    let summary = folder.run(&format!("train images --data scans {QUICK} -o m.json"));
    assert_eq!(summary["accuracy"]["hard"], 1.0);
}

#[test]
fn related_rows_of_a_table_stay_on_one_side() {
    // Each person has a number and a class of their own, and the one says nothing of the other.
    let folder = Folder::new();
    let classes = random_bits(60, 5);
    let row = |row: usize| {
        format!(
            "p{0},{1},{2},{3}\n",
            row / 10,
            4 * (row / 10),
            row % 10,
            classes[row / 10]
        )
    };
    folder.write(
        "visits.csv",
        format!(
            "person,height,visit,class\n{}",
            String::from_iter((0..600).map(row))
        ),
    );
    let accuracy = |options: &str| {
        let summary = folder.run(&format!(
            "train classifier --data visits.csv --luts 20 {options} -o m.json"
        ));
        summary["accuracy"]["hard"].as_f64().unwrap()
    };
    assert!(accuracy("--ignore person") > 0.95);
    assert!(accuracy("--group person") < 0.8);
}

#[test]
fn what_cannot_be_learned_is_refused_with_its_cause() {
    let folder = with_halves(20);
    folder.write_array(
        "first.npy",
        &[20, 3, SIDE, SIDE],
        &random_bits(60 * SIDE * SIDE, 1),
    );
    folder.write_array("flat.npy", &[20, 64], &random_bits(20 * 64, 1));
    folder.write_array("blank.npy", &[20, SIDE, SIDE], &[7; 20 * SIDE * SIDE]);
    folder.write_array("huge.npy", &[1, 200, 200], &[0; 40_000]);
    folder.write_array("few.npy", &[3], &[0, 1, 2]);
    for (options, cause) in [
        ("--data x.npy", "no labels"),
        ("--data first.npy --labels y.npy", "channels last"),
        ("--data flat.npy --labels y.npy", "no height and width"),
        ("--data blank.npy --labels y.npy", "every pixel"),
        ("--data huge.npy --labels y.npy", "the limit is 32768"),
        (
            "--data halves.npz --groups few.npy",
            "the groups are 3 by 1",
        ),
        (
            "--data halves.npz --groups y.npy",
            "no group can be held out",
        ),
        ("--data halves.npz --test flat.npy", "no labels"),
        ("--data halves.npz --luts 1", "too few"),
        ("--data halves.npz --resize 4x4", "only a folder"),
        ("--data halves.npz --convolution window=4", "odd"),
        (
            "--data halves.npz --convolution pool=4 --convolution pool=4",
            "convolution 2",
        ),
        ("--method descent", "--method"),
    ] {
        folder.refuses(&format!("train images {options} -o m.json"), cause);
    }
    for (key, cause) in [
        ("convolutions = [{ filters = 4 }]", "filters"),
        ("augment = 'blur'", "blur"),
    ] {
        folder.write("recipe.toml", format!("kind = 'images'\n[images]\n{key}"));
        folder.refuses("train recipe.toml -o m.json", cause);
    }
    folder.refuses(
        "train classifier --convolutional -o m.json",
        "--convolutional",
    );
}

#[test]
fn a_stopped_run_fits_its_budget_and_resumes_to_the_same_model() {
    let folder = Folder::new();
    let train = "train images --luts 200 --iterations 100";
    let stopped = folder.exits(1, &format!("{train} --time-limit 0 -o m.json"));
    assert!(stopped["luts"].as_u64().unwrap() <= 200, "{stopped}");
    assert!(
        stopped["accuracy"]["hard"].as_f64().unwrap() > 0.5,
        "{stopped}"
    );
    assert!(folder.path("m.json.checkpoint").exists());
    folder.run(&format!("{train} --resume -o m.json"));
    folder.run(&format!("{train} -o whole.json"));
    assert_eq!(folder.text("m.json"), folder.text("whole.json"));
}

/// Colour images of three bits, whose sides no block divides.
pub fn train_convolutions(folder: &Folder) -> Value {
    let bits = random_bits(3 * 40 * 11 * 13 * 2, 6);
    let pixels = Vec::from_iter(
        bits.chunks(3)
            .map(|bits| bits[0] + 2 * bits[1] + 4 * bits[2]),
    );
    folder.write_array("x.npy", &[40, 11, 13, 2], &pixels);
    folder.write_array(
        "y.npy",
        &[40],
        &Vec::from_iter((0..40).map(|image| image % 3)),
    );
    let shapes = "--convolution tables=4,window=5,stride=2 --convolution tables=7,pool=2";
    folder.run(&format!(
        "train images --data x.npy --labels y.npy {QUICK} --luts 700 {shapes} -o model.json"
    ))
}

#[test]
#[ignore = "needs Icarus Verilog, Verilator and a C compiler"]
fn convolutions_are_checked_in_every_form_and_keep_their_pace() {
    let folder = Folder::new();
    let clocks = train_convolutions(&folder)["clocks"].as_u64().unwrap();
    let summary = folder.run("build model.json --c-abi -o out");
    for check in [
        "kernel.rs, read",
        "kernel.rs, compiled",
        "Verilog, read",
        "Verilog, simulated",
    ] {
        assert_eq!(status(&summary, check), "passed");
    }
    for (options, file) in [("--to c", "model.c"), ("--to rust --no-std", "model.rs")] {
        folder.run(&format!("emit model.json {options} -o {file}"));
        assert_eq!(
            status(
                &folder.run(&format!("verify model.json {file}")),
                "code, compiled"
            ),
            "passed"
        );
    }
    folder.shell(
        "verilator --lint-only -Wall --top-module classifier $(ls out/hdl/*.v | grep -v _tb)",
    );

    folder.write(
        "pace.v",
        "module pace; reg clk = 0; wire done; integer clocks = 0;
        classifier c (.clk(clk), .reset(1'b0), .in_valid(1'b1), .in_data(6'd0), .out_ready(1'b1), .out_valid(done));
        always #1 clk = !clk;
        always @(posedge clk) begin clocks = clocks + 1; if (done) $display(\"%0d\", clocks); if (clocks > 1200) $finish; end
        endmodule",
    );
    let said = folder.shell("iverilog -o pace pace.v $(ls out/hdl/*.v | grep -v _tb) && vvp pace");
    let times = Vec::from_iter(said.lines().filter_map(|line| line.parse::<u64>().ok()));
    assert_eq!(times[4] - times[3], clocks, "{times:?}");

    // A changed table of a convolution is found in the text, and not only by the folder's ledger.
    let cell = folder.text("out/hdl/convolution2_rule_cell.v");
    folder.write(
        "out/hdl/convolution2_rule_cell.v",
        cell.replacen("assign next[0] = ", "assign next[0] = ~", 1),
    );
    let checks = folder.exits(1, "verify model.json out");
    assert_eq!(status(&checks, "Verilog, read"), "failed");
}

#[test]
#[ignore = "needs reference data and Yosys"]
fn a_short_run_learns_mnist_and_yosys_counts_its_budget() {
    let folder = Folder::new();
    let options = "--luts 1000 --iterations 2500 --augment shift";
    let summary = folder.run(&format!(
        "train images --data {} {options} -o m.json",
        reference("mnist.npz")
    ));
    assert!(
        summary["accuracy"]["hard"].as_f64().unwrap() > 0.965,
        "{summary}"
    );
    folder.run("emit m.json --to verilog -o hdl");
    let said = folder.shell(&format!(
        "python3 {} hdl",
        reference("../peers/count_luts.py")
    ));
    let counted: usize = said.split_whitespace().next().unwrap().parse().unwrap();
    assert!((950..=1010).contains(&counted), "{said}");
}
