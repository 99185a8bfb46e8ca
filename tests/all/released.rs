//! Files that users stored with a released gatefold open, whole, and give the same results.
//!
//! In each folder, `X.npy` is what `run X --steps 9` gave, or for the classifier `predict` on its
//! rows.

use crate::common::*;

fn stored(name: &str) -> String {
    format!("{}/tests/stored/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Checks every file in `release` that has a result beside it, as it is and after this release has
/// saved it again.
fn give_the_same_results(release: &str, rows: &str) -> usize {
    let folder = Folder::new();
    let mut checked = 0;
    for entry in std::fs::read_dir(release).unwrap() {
        let file = entry.unwrap().path();
        let wanted = file.with_extension("npy");
        if file == wanted || !wanted.exists() {
            continue;
        }
        let file = file.to_str().unwrap();
        gatefold::formats::save(
            &gatefold::formats::load(file).unwrap(),
            &folder.path("again.json"),
        )
        .unwrap();
        for source in [file, "again.json"] {
            match file.ends_with("classifier.json") {
                true => folder.run(&format!(
                    "predict {source} --inputs {release}/{rows} -o found.npy"
                )),
                false => folder.run(&format!("run {source} --steps 9 -o found.npy")),
            };
            assert!(
                std::fs::read(folder.path("found.npy")).unwrap() == std::fs::read(&wanted).unwrap(),
                "{file}"
            );
        }
        checked += 1;
    }
    checked
}

/// A stored folder still verifies, an edit of it is still seen, and it can be written again with no
/// flag.
fn is_still_gatefolds(stored: &str, source: &str, command: &str) {
    let folder = Folder::new();
    folder.shell(&format!(
        "cp -r {stored} out; cp -r {stored} edited; chmod -R u+w out edited"
    ));
    folder.run(&format!("verify {source} out"));
    folder.shell("echo >> $(find edited -name grid.v)");
    assert_eq!(
        status(
            &folder.exits(1, &format!("verify {source} edited")),
            "files"
        ),
        "failed"
    );
    folder.run(&format!("{command} -o out"));
}

#[test]
fn our_own_files_of_version_1() {
    assert_eq!(give_the_same_results(&stored("v1"), "rows.csv"), 6);
    is_still_gatefolds(
        &stored("v1/folder"),
        "W30",
        "emit W90 --to verilog --size 4",
    );
}

#[test]
#[ignore = "needs reference data"]
fn the_reference_files_of_version_1() {
    assert_eq!(
        give_the_same_results(&reference("released/v1"), "classifier_rows.csv"),
        8
    );
    is_still_gatefolds(
        &reference("released/v1/folder"),
        "B36/S23",
        "build W30 --size 4",
    );
    let built = Folder::new().exits(
        1,
        &format!("build {} -o out", reference("released/v1/stopped.json")),
    );
    assert_eq!(status(&built, "task"), "failed");
}

#[test]
fn a_checkpoint_of_another_release_is_named_and_left_alone() {
    let folder = Folder::new();
    let checkpoint =
        r#"{"format":"gatefold-checkpoint","fingerprint":"0123456789abcdef","state":{}}"#;
    folder.write("model.json.checkpoint", checkpoint);
    folder.refuses(
        "train life --resume -o model.json",
        "model.json.checkpoint: this is a checkpoint of gatefold 0.1.0",
    );
    assert!(
        folder.run("train life --force -o model.json")["notices"]
            .to_string()
            .contains("0.1.0")
    );
    assert_eq!(folder.text("model.json.checkpoint"), checkpoint);
}
