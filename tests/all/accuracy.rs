//! A classifier's summary does not flatter.

use crate::common::*;
use crate::tables::{columns, train};
use rand::RngExt;

#[test]
fn no_training_row_is_called_held_out() {
    let (folder, mut random) = (Folder::new(), random(2));
    let row = |_| {
        format!(
            "{},{},{}\n",
            random.random::<u16>(),
            random.random::<u16>(),
            random.random_range(0..2)
        )
    };
    let noise: String = (0..150).map(row).collect();
    let accuracy = train(&folder, &noise.repeat(6), "")["accuracy"].clone();
    assert!(
        accuracy["hard"].as_f64().unwrap() < 0.75 && accuracy["repeated_rows"] == 0,
        "{accuracy}"
    );

    folder.write(
        "test.csv",
        noise
            .lines()
            .take(20)
            .chain(["1,2,0"])
            .collect::<Vec<_>>()
            .join("\n"),
    );
    assert!(
        train(&folder, &noise, "--test test.csv")["notes"]
            .to_string()
            .contains("20 of the 21 test rows repeat")
    );
    let said = folder.shell(
        "gatefold train classifier --data table.csv --test table.csv --iterations 1 -o model.json",
    );
    assert!(said.starts_with("training accuracy"), "{said}");
    // Four different rows leave none to spare.
    assert_eq!(
        train(&folder, &"0,0,a\n0,1,b\n1,0,b\n1,1,a\n".repeat(20), "")["accuracy"]["hard"],
        1.0
    );
}

#[test]
fn the_encoder_sees_training_rows_only() {
    let folder = Folder::new();
    let row = |n: usize| {
        format!(
            "name {n},{},{n},{}\n",
            if n < 40 {
                format!("rare {n}")
            } else {
                "usual".into()
            },
            n % 2
        )
    };
    let summary = train(
        &folder,
        &format!(
            "id,town,size,kind\n{}",
            (0..200).map(row).collect::<String>()
        ),
        "",
    );
    assert!(summary["notes"].to_string().contains("`id` is left out"));
    assert!((20..40).contains(&columns(&folder)[0].categories().unwrap().len()));
}

#[test]
fn a_rare_class_is_not_hidden() {
    let folder = Folder::new();
    let row = |n: usize| {
        format!(
            "{},{},{}\n",
            n % 23,
            n % 31,
            if n * n % 41 == 1 { "rare" } else { "usual" }
        )
    };
    let summary = train(
        &folder,
        &format!("a,b,kind\n{}", (0..700).map(row).collect::<String>()),
        "",
    );
    let notes = summary["notes"].to_string();
    assert!(
        notes.contains("`kind`; 2 classes: rare, usual") && notes.contains("NO BETTER"),
        "{notes}"
    );
    assert!(summary["accuracy"]["baseline"].as_f64().unwrap() > 0.9);
    assert!(summary["accuracy"]["worst_recall"].as_f64().unwrap() < 0.5);
}

#[test]
fn the_split_is_fair() {
    let (folder, mut random) = (Folder::new(), random(3));
    let varied: String = (1..=200)
        .map(|n| format!("{n},{},{}\n", n % 7, n > 100))
        .collect();
    let summary = train(
        &folder,
        &format!("a,b,kind\n{}{varied}", "0,0,false\n".repeat(800)),
        "",
    );
    assert!(
        summary["notes"]
            .to_string()
            .contains("tested on 40 held out"),
        "{summary}"
    );

    // The labels are noise, but sorted, so the row numbers would give them away.
    let row = |n: usize| {
        format!(
            "{n},{n},{},{},{}\n",
            random.random::<u16>(),
            random.random::<u16>(),
            n / 150
        )
    };
    let noise = format!(
        "Unnamed: 0,ID,a,b,kind\n{}",
        (0..300).map(row).collect::<String>()
    );
    train(&folder, &noise, "--seed 3");
    assert_eq!(columns(&folder).len(), 2);
    let again = folder
        .run("train classifier --data table.csv --from model.json --iterations 300 -o again.json");
    assert!(again["accuracy"]["hard"].as_f64().unwrap() < 0.7, "{again}");
}
