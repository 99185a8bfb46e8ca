use crate::common::*;
use gatefold::formats::picture::parse_drawing;
use gatefold::grid::{Boundary, Size, States, World};
use gatefold::model::{Body, Design, Form, Layer, Model, Relaxed};
use gatefold::report::render::Show;
use serde_json::Value;

#[test]
fn rules_are_learned_exactly() {
    let folder = Folder::new();
    for rule in ["B3/S23", "B36/S23", "B1357/S1357", "B0257/S148"] {
        folder.run(&format!("train life --rule {rule} --seed 3 -o model.json"));
        assert_eq!(
            folder.run(&format!("verify model.json {rule}"))["verdict"],
            "proved"
        );
    }
}

#[test]
fn a_rule_is_learned_from_observed_grids() {
    let folder = Folder::new();
    folder.run("run B37/S12 --size 48x48 --samples 4 --steps 2 --history -o seen.npy");
    folder.run("train life --data seen.npy -o model.json");
    assert_eq!(folder.run("verify model.json B37/S12")["verdict"], "proved");
    folder.refuses(
        "train life --data seen.npy --boundary zero -o model.json",
        "seen before with another outcome",
    );
}

#[test]
#[ignore = "slow"]
fn the_checkerboard_scales_and_heals() {
    let folder = Folder::new();
    assert!(
        folder.run("train checkerboard -o model.json")["gates"]
            .as_u64()
            .unwrap()
            <= 12
    );
    assert_eq!(
        folder.run("run model.json --samples 256 --seed 9")["wrong"][0],
        0
    );
    let wrong = folder.run("run model.json --size 64x64 --steps 160 --damage 20x20:0..80 --errors")
        ["wrong"]
        .clone();
    assert!(wrong[79] != 0 && wrong[160] == 0);
}

#[test]
#[ignore = "trains for several seconds"]
fn the_asynchronous_checkerboard_forms_under_unseen_updates() {
    let folder = Folder::new();
    folder.run("train checkerboard-async -o model.json");
    let wrong = |options: &str| {
        folder.run(&format!("run model.json --samples 256 --seed 9 {options}"))["wrong"][0].clone()
    };
    assert_eq!(wrong(""), 0);
    assert_eq!(wrong("--update-probability 1"), 0);
    assert_ne!(wrong("--steps 2"), 0);
}

#[test]
#[ignore = "slow"]
fn a_picture_holds_and_another_heals() {
    let folder = Folder::new();
    folder.run("train hold --seed 2 -o hold.json");
    assert_eq!(folder.run("run hold.json --steps 1001")["wrong"][0], 0);
    folder.run("train heal -o heal.json");
    let wrong = folder.run("run heal.json --samples 64 --steps 60 --damage 4x4@random:30 --errors")
        ["wrong"]
        .clone();
    assert!(wrong[29] == 0 && wrong[30] != 0 && wrong[46] == 0 && wrong[60] == 0);
}

fn with_small_picture() -> Folder {
    let (folder, picture) = (
        Folder::new(),
        parse_drawing("........\n.rr..bb.\n.rgggbb.\n..g.....\n..gyy...\n...yy.c.\n........")
            .unwrap(),
    );
    let mut png = Vec::new();
    Show::Colour([0, 1, 2])
        .draw(picture.size, 3, &picture.values)
        .unwrap()
        .write_png(&mut png)
        .unwrap();
    folder.write("picture.png", png);
    folder
}

#[test]
#[ignore = "slow"]
fn threads_and_interruptions_change_nothing() {
    let folder = with_small_picture();
    let train = "train colour --target picture.png --iterations 60";
    folder.run(&format!("{train} --threads 3 -o unbroken.json"));
    assert_eq!(folder.run("run unbroken.json")["wrong"][0], 0);
    // Each of these stops after one stretch, so together they resume in every stage.
    for _ in 0..12 {
        assert_eq!(
            folder.exits(
                1,
                &format!("{train} --time-limit 0 --resume -o broken.json")
            )["succeeded"],
            false
        );
    }
    folder.refuses(
        &format!("{train} --seed 1 --resume -o broken.json"),
        "another recipe",
    );
    folder.run(&format!("{train} --threads 1 --resume -o broken.json"));
    assert!(folder.text("broken.json") == folder.text("unbroken.json"));
    assert!(!folder.path("broken.json.checkpoint").exists());
}

#[test]
fn models_can_be_tuned_compared_and_run_soft() {
    let folder = Folder::new();
    assert!(
        folder.run("train life --seeds 3 --plot loss.svg -o life.json")["notes"]
            .to_string()
            .contains("3 of 3 seeds")
    );
    assert!(folder.text("loss.svg").contains("<polyline"));
    folder.run("train life --from life.json --rule B36/S23 -o high.json");
    folder.run("verify high.json B36/S23");
    assert_eq!(
        folder.run("run life.json --soft --size 8x8 -o soft.npy")["engine"],
        "soft"
    );
    let missed = folder.exits(1, "train life --paper --iterations 20 -o paper.json");
    assert!(missed["wrong"] != 0 && missed["steps"] == 20 && missed["repair_edits"] == 0);
}

#[test]
fn a_miss_is_told_in_one_measure() {
    let folder = Folder::new();
    let recipe = gatefold::train::Recipe::preset_text("checkerboard-async").unwrap();
    let task = recipe.split("[network]").next().unwrap();
    folder.write(
        "short.toml",
        format!(
            "{task}[network]\nchannels = 4\n[training]\nsteps = 1\nattempts = 1\nrepair_rounds = 1"
        ),
    );
    let missed = folder.exits(1, "train short.toml -o model.json");
    assert!(
        missed["wrong"].as_u64() <= missed["wrong_before_repair"].as_u64(),
        "{missed}"
    );
}

#[test]
fn lost_colours_are_said_before_training() {
    let folder = Folder::new();
    let shades = image::RgbImage::from_fn(4, 1, |x, _| {
        image::Rgb([[255, 0, 0], [200, 90, 0], [0, 0, 255], [0; 3]][x as usize])
    });
    shades.save(folder.path("shades.png")).unwrap();
    let output = folder
        .command("train colour --target shades.png --time-limit 0 -o model.json")
        .output()
        .unwrap();
    assert!(
        output
            .stderr
            .starts_with(b"note: the picture has 4 colours, and 3 are left"),
        "{output:?}"
    );
    assert!(
        with_small_picture().exits(
            1,
            "train colour --target picture.png --time-limit 0 -o model.json"
        )["notices"]
            .is_null()
    );
}

#[test]
fn a_network_that_reads_ahead_is_refused() {
    let mut network = Relaxed::automaton(
        Form::Rows,
        1,
        &[vec![vec![[0, 5]]]],
        &[vec![[0, 1]], vec![[0, 0]]],
    );
    network.gates[0].a = network.outputs[0];
    let states = States::zeros(1, Size::new(3, 3).unwrap(), 1).unwrap();
    assert!(
        gatefold::train::soft::loss_and_gradient(&network, &World::default(), &states, 1, &states)
            .is_err()
    );
}

#[test]
fn impossible_recipes_are_refused() {
    let folder = Folder::new();
    folder.write("dot.cells", "...\n.O.\n...");
    folder.write("blank.cells", "...\n...");
    let far = "drawing = '''\n#........\n.........\n.........\n'''";
    for (recipe, cause) in [
        (
            "[task]\nrule = 'B3/S23'\ntics = 3".into(),
            "unknown field `tics`",
        ),
        (
            "[task]\nrule = 'B3/S23'\n[network]\nperception = [8, 3]".into(),
            "leaves some unread",
        ),
        (format!("[task]\n{far}\nticks = 2"), "travel 4 cells"),
        (
            format!("[task]\n{far}\nstart = 'zero'"),
            "no cell can know where it is",
        ),
        (
            "[task]\ntarget = 'dot.cells'\n[[task.conditions]]\ndamage = '50x50'".into(),
            "condition 1",
        ),
        ("[task]\ntarget = 'blank.cells'".into(), "every pixel"),
        (String::new(), "exactly one of"),
    ] {
        folder.write("recipe.toml", recipe);
        folder.refuses("train recipe.toml -o model.json", cause);
    }
}

fn numbers(value: &Value) -> Vec<f32> {
    value.as_array().map_or_else(
        || vec![value.as_f64().unwrap() as f32],
        |items| items.iter().flat_map(numbers).collect(),
    )
}

#[test]
#[ignore = "needs reference data"]
fn the_engine_reproduces_the_notebook() {
    let golden: Value =
        serde_json::from_str(&std::fs::read_to_string(reference("notebook/golden.json")).unwrap())
            .unwrap();
    let layer = |wires: &Value| -> Layer {
        numbers(&wires[0])
            .into_iter()
            .zip(numbers(&wires[1]))
            .map(|(a, b)| [a as u32, b as u32])
            .collect()
    };
    let layers = |part: &str| {
        golden["wires"][part]
            .as_array()
            .unwrap()
            .iter()
            .map(layer)
            .collect::<Vec<_>>()
    };
    let by_unit = |parts: &Value| [numbers(&parts["perceive"]), numbers(&parts["update"])].concat();
    let network = Relaxed {
        logits: by_unit(&golden["logits"]),
        ..Relaxed::automaton(
            Form::Softmax,
            3,
            &vec![layers("perceive"); 3],
            &layers("update"),
        )
    };
    let states = |value: &Value, channels| States {
        size: Size::new(5, 4).unwrap(),
        channels,
        values: numbers(value).into_iter().map(|v| v as u8).collect(),
    };
    let (start, target) = (
        states(&golden["start"], 3),
        states(&golden["target_channel_0"], 1),
    );
    let folder = Folder::new();
    let ports = gatefold::circuit::Ports::Automaton(gatefold::circuit::Automaton::new(
        gatefold::circuit::Space::Plane,
        3,
    ));
    let model = Model {
        body: Body::Gates {
            ports,
            hard: network.harden(),
            relaxed: None,
        },
        record: None,
    };
    gatefold::formats::save(
        &Design::of_model(model, Default::default()).unwrap(),
        &folder.path("model.json"),
    )
    .unwrap();
    folder.write_array("start.npy", &[2, 4, 5, 3], &start.values);
    for boundary in [Boundary::Wrap, Boundary::Zero] {
        let (world, wanted) = (
            World {
                boundary,
                ..World::default()
            },
            &golden[boundary.to_string()],
        );
        let close = |found: &[f32], wanted: Vec<f32>| {
            let scale = wanted
                .iter()
                .fold(1.0, |most: f32, value| most.max(value.abs()));
            assert_eq!(found.len(), wanted.len());
            found.iter().zip(wanted).for_each(|(found, wanted)| {
                assert!((found - wanted).abs() <= 1e-6 * scale, "{found} {wanted}")
            });
        };
        close(
            &gatefold::train::soft::run(&network, &world, &start, 3).unwrap()[2],
            numbers(&wanted["soft"]),
        );
        let (loss, gradient) =
            gatefold::train::soft::loss_and_gradient(&network, &world, &start, 3, &target).unwrap();
        close(&[loss], numbers(&wanted["soft_loss"]));
        close(&gradient, by_unit(&wanted["gradients"]));
        folder.run(&format!(
            "run model.json --init start.npy --steps 3 --boundary {boundary} -o end.npy"
        ));
        let end = folder.array("end.npy").1;
        assert_eq!(end, states(&wanted["hard"], 3).values);
        assert_eq!(
            target.count_differences(&end, 3, 0) as f64,
            wanted["hard_loss"]
        );
    }
}

#[test]
fn gradients_match_differences_with_masks_and_damage() {
    let update: [Layer; 2] = [vec![[0, 2], [1, 3], [4, 5]], vec![[0, 1], [2, 1]]];
    let mut network = Relaxed::automaton(Form::Rows, 2, &[vec![vec![[0, 5], [7, 2]]]], &update);
    network.logits = random_bits(3 * network.logits.len(), 1)
        .chunks(3)
        .map(|bits| f32::from(bits[0] + 2 * bits[1] + bits[2]) - 2.0)
        .collect();
    let states = |channels, seed| States {
        size: Size::new(7, 5).unwrap(),
        channels,
        values: random_bits(70 * channels, seed),
    };
    let world = World {
        chance: 0.6.try_into().unwrap(),
        damage: vec!["2x2@random".parse().unwrap()],
        ..World::default()
    };
    let at = |network: &Relaxed| {
        gatefold::train::soft::loss_and_gradient(network, &world, &states(2, 2), 3, &states(1, 3))
            .unwrap()
    };
    for (index, slope) in at(&network).1.into_iter().enumerate() {
        let [low, high] = [-0.02, 0.02].map(|step| {
            let mut moved = network.clone();
            moved.logits[index] += step;
            at(&moved).0
        });
        assert!(
            ((high - low) / 0.04 - slope).abs() < 2e-3,
            "logit {index}: {slope}"
        );
    }
}

#[test]
#[ignore = "needs reference data"]
fn circuits_from_elsewhere_import_and_prune() {
    let folder = Folder::new();
    assert_eq!(
        folder.run(&format!(
            "stats {} --effort low",
            reference("notebook/life.npz")
        ))["active_gates"],
        328
    );
    folder.run(&format!("verify {} B3/S23", reference("notebook/life.npz")));
    for (name, gates, channels) in [("lizard", 140, 80), ("colour", 70, 50)] {
        let (source, target) = (
            reference(&format!("circuits/learned_{name}.blif")),
            reference(&format!("targets/{name}.png")),
        );
        let pruned = folder.run(&format!(
            "prune {source} --task {name} --target {target} -o small.json"
        ));
        assert!(
            pruned["gates"].as_u64().unwrap() < gates
                && pruned["channels"].as_u64().unwrap() < channels,
            "{pruned}"
        );
        assert_eq!(folder.run("run small.json")["wrong"][0], 0);
    }
}

#[test]
fn a_picture_says_which_method_learned_it() {
    let folder = Folder::new();
    folder.write(
        "hook.cells",
        ".......\n.OOOO..\n.O..O..\n...OO..\n...O...\n...O.O.\n.......",
    );
    folder.write(
        "hook.toml",
        "[task]\ntarget = 'hook.cells'\nticks = 5\n[training]\nprune_rounds = 1",
    );
    for (option, method, title) in [
        ("", "search", "with no gradient steps"),
        ("--method descent", "descent", "which found the circuit"),
        ("--iterations 1", "search", "which left wrong bits"),
    ] {
        let summary = folder.run(&format!("train hook.toml {option} --plot p.svg -o m.json"));
        assert_eq!(summary["method"], method);
        assert_eq!(summary["steps"] == 0, option.is_empty());
        assert_eq!(summary["repair_edits"] == 0, method == "descent");
        assert!(folder.text("p.svg").contains(title), "{option}");
        let is_drawn_soft = folder.run("run m.json --soft")["wrong"][0] == 0;
        assert_eq!(is_drawn_soft, option != "--iterations 1");
    }
    folder.refuses(
        "train hook.toml --method search --iterations 5 -o m.json",
        "no layers, gradient steps",
    );
    let missed = folder.exits(
        1,
        "train hook.toml --method descent --iterations 1 -o missed.json",
    );
    assert_eq!(missed["repair_edits"], 0);
}
