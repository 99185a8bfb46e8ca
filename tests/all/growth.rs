//! Pictures that grow, stay and heal in their own colours.

use crate::common::*;
use image::{Rgba, RgbaImage};

const COLOURS: [[u8; 4]; 5] = [
    [0, 0, 0, 0],
    [201, 40, 33, 255],
    [20, 90, 160, 255],
    [255, 255, 255, 255],
    [30, 200, 90, 120],
];

/// Patches of the first `colours`, with some noise.
fn patches(width: u32, height: u32, colours: std::ops::Range<usize>) -> RgbaImage {
    let noise = random_bits((width * height) as usize, 5);
    RgbaImage::from_fn(width, height, |x, y| {
        let patch = (x / 3 + y / 2 * 2) as usize
            + usize::from(noise[(y * width + x) as usize]) * usize::from(x == y);
        Rgba(COLOURS[colours.start + patch % colours.len()])
    })
}

fn read(folder: &Folder, name: &str) -> RgbaImage {
    image::open(folder.path(name)).unwrap().into_rgba8()
}

fn with_model(picture: &RgbaImage) -> Folder {
    let folder = Folder::new();
    picture.save(folder.path("in.png")).unwrap();
    let summary = folder.run("train grow --target in.png -o m.json");
    assert_eq!(summary["method"], "coordinates");
    assert!(
        !summary["notes"].to_string().contains("reduced"),
        "{summary}"
    );
    folder
}

#[test]
fn a_picture_keeps_its_colours_at_any_rate_and_on_any_grid() {
    let picture = patches(9, 7, 0..5);
    let folder = with_model(&picture);
    assert_eq!(read(&folder, "m.target.png"), picture);
    for setting in [
        "",
        "--update-probability 0.25",
        "--update-probability 1",
        "--steps 5000 --seed 3",
    ] {
        folder.run(&format!("run m.json {setting} -o x.png"));
        assert_eq!(read(&folder, "x.png"), picture, "{setting}");
    }
    // Wider than the codes' period, so that a picture which repeated would show.
    let mut wide = RgbaImage::new(41, 37);
    image::imageops::replace(&mut wide, &picture, 16, 15);
    for boundary in ["zero", "wrap"] {
        folder.run(&format!(
            "run m.json --size 41x37 --boundary {boundary} --steps 900 -o x.png"
        ));
        assert_eq!(read(&folder, "x.png"), wide, "{boundary}");
    }
}

#[test]
fn any_one_cell_regrows_all_and_none_grows_nothing() {
    for picture in [patches(8, 5, 1..4), patches(2, 3, 0..3)] {
        let folder = with_model(&picture);
        folder.run("run m.json -o grown.npy");
        let (shape, grown) = folder.array("grown.npy");
        let cells = grown.len() / shape[2];
        let mut remnants = vec![0; (cells + 1) * grown.len()];
        for (cell, values) in grown.chunks(shape[2]).enumerate() {
            remnants[cell * (grown.len() + shape[2])..][..shape[2]].copy_from_slice(values);
        }
        folder.write_array("cut.npy", &[&[cells + 1], &shape[..]].concat(), &remnants);
        folder.exits(
            0,
            "run m.json --init cut.npy --update-probability 0.3 --steps 600 -o healed.npy",
        );
        let wanted = [grown.repeat(cells), vec![0; grown.len()]].concat();
        assert_eq!(folder.array("healed.npy").1, wanted);
    }
}

#[test]
fn a_large_smooth_picture_is_reduced_and_says_so() {
    let folder = Folder::new();
    let smooth = RgbaImage::from_fn(120, 60, |x, y| {
        Rgba([2 * x as u8, 4 * y as u8, 90, if x < 30 { 0 } else { 255 }])
    });
    smooth.save(folder.path("in.png")).unwrap();
    let train = "train grow --target in.png --size 8 --colours 4";
    let summary = folder.run(&format!("{train} --threads 1 -o m.json"));
    assert!(
        summary["notes"][0]
            .as_str()
            .unwrap()
            .contains("to 8×4 in 4 colours"),
        "{summary}"
    );
    folder.run("run m.json -o x.png");
    assert_eq!(read(&folder, "x.png"), read(&folder, "m.target.png"));
    assert_eq!(read(&folder, "x.png")[(1, 0)][3], 0);
    folder.run(&format!("{train} --threads 3 -o three.json"));
    assert_eq!(folder.text("m.json"), folder.text("three.json"));

    // A model's own target is replaced with it, but a user's file is not.
    folder.run("train grow --target in.png --size 6 -o m.json");
    folder.write("m.target.png", "mine");
    folder.refuses(&format!("{train} -o m.json"), "m.target.png");
    assert_eq!(folder.text("m.target.png"), "mine");
}

#[test]
fn what_cannot_grow_is_refused() {
    let folder = Folder::new();
    RgbaImage::new(5, 5).save(folder.path("blank.png")).unwrap();
    patches(9, 1, 0..3).save(folder.path("line.png")).unwrap();
    folder.write(
        "bad.toml",
        "kind = 'grow'\n[task]\ndrawing = 'ab'\n[grow.palette]\na = '#102030'",
    );
    for (arguments, cause) in [
        ("grow --target blank.png", "only one colour"),
        ("grow --target line.png", "a side has 2 to"),
        ("grow --colours 1", "2 to 64 colours"),
        ("grow --boundary wrap", "zero boundary"),
        ("grow --iterations 5", "gradient steps"),
        ("lizard --colours 4", "preset `grow`"),
        ("bad.toml", "row 1 has `b`"),
    ] {
        folder.refuses(&format!("train {arguments} -o m.json"), cause);
    }
}

#[test]
#[ignore = "needs Icarus Verilog"]
fn a_build_has_the_film_and_a_frame_with_random_updates() {
    let folder = Folder::new();
    patches(9, 7, 0..5).save(folder.path("in.png")).unwrap();
    let summary = folder.run("build grow --target in.png --size 12 -o out");
    assert_eq!(status(&summary, "Verilog, simulated"), "passed");
    assert_eq!(status(&summary, "task"), "passed");
    let files = folder.contents("out");
    for name in ["healing.gif", "target.png", "update_mask.v"] {
        assert!(files.keys().any(|file| file.ends_with(name)), "{name}");
    }
}

#[test]
#[ignore = "needs reference data"]
fn an_emoji_takes_fewer_gates_than_a_lookup_of_its_coordinates() {
    const GATES_BY_ABC: u64 = 668;
    let folder = Folder::new();
    let emoji = reference("emoji/ladybird.png");
    let summary = folder.run(&format!("train grow --target {emoji} -o m.json"));
    assert!(
        summary["gates"].as_u64().unwrap() < GATES_BY_ABC * 3 / 5,
        "{summary}"
    );
    assert_eq!(
        folder.run("run m.json --damage 40x30@0,0:600 --steps 1500")["wrong"][0],
        0
    );
}
