//! An option takes effect or is refused.

use crate::common::*;

/// Each option, with a value that is not its default.
const VALUES: &str = "alloc=random alloc-per=sample any-range any-rule arch=frame board boundary=zero c-abi cells=5 \
    classes cone=0 conflicts=5 damage=1x1 data=table.csv dense effort=low engine=compiled errors from=rings.json goal=depth \
    header=no history init=seed iterations=3 label=a labels=labels.npy lanes=2 last-row load-rules lut=3 method=2024 \
    omega=2 paper pipeline=9 plot=plot.svg prefix=p_ read-visible resume rule=W9 samples=2 scale=3 seed=4 seeds=2 \
    shard=2/2 shifting show=1 size=8x1 soft steps=3 target=dot.cells task=hold test=table.csv test-labels=labels.npy \
    ticks=2 time-limit=0 update-probability=0.5 updates=port view=summary visible=1 \
    differences each flip=1 gap=2 graph=edges.txt \
    class-weights=0=9 ignore=b luts=3 no-std packed=rows.hex probabilities regression \
    colours=2 augment=vflip convolution=tables=2 convolutional group=a groups=groups.npy resize=4x4";
/// Options that permit something, or set how hard to try, and so need not change a result.
const SETTINGS: &str =
    "any-range classes conflicts effort force goal help json output resume seed threads time-limit";

const COMMANDS: [&str; 34] = [
    "train grow --size 5 -o m.json",
    "run N5:B13/S024 --graph edges.txt --steps 2 --history -o s.npy",
    "run 345/2/4 --size 9x9 --steps 2 -o s.npy",
    "emit N5:B2/S13 --graph edges.txt --to verilog -o hdl",
    "train life --data frames.npy -o m.json",
    "emit two.json --to c -o m.c",
    "emit scores.json --to c -o m.c",
    "train classifier --data table.csv --luts 2 -o m.json",
    "emit two.json --to rust -o k.rs",
    "emit two.json --to blif -o n.blif",
    "emit two.json --to aiger -o n.aig",
    "emit two.json --to dot -o d.dot",
    "emit two.json --to html -o p.html",
    "emit two.json --to verilog -o hdl",
    "emit two.json --to verilog --size 4x2 -o hdl",
    "emit two.json --to verilog --size 4x2 --updates all -o hdl",
    "emit two.json --to verilog --size 4x2 --arch stream --boundary zero -o hdl",
    "emit scores.json --to verilog -o hdl",
    "emit scores.json --to rust -o k.rs",
    "emit scores.json --to html -o p.html",
    "build scores.json -o out",
    "run two.json -o s.npy",
    "run two.json -o s.png",
    "run W30,90 --alloc shifting -o s.npy",
    "train eca --iterations 20 -o m.json",
    "train nuca --data diagram.npy -o m.json",
    "train classifier --data table.csv --iterations 2 -o m.json",
    "train images --data images.npz --iterations 2 -o m.json",
    "train truth.toml -o m.json",
    "predict rings.json --inputs points.csv -o c.csv",
    "opt two.json -o o.json",
    "network W30,90 -o n.json",
    "network W30,90 --alloc random -o n.json",
    "dataset 3 --samples 4 -o set",
];

fn with_inputs() -> Folder {
    let folder = Folder::new();
    folder.save("two.json", &random_automaton(2, 1, 6, 1));
    folder.save("scores.json", &random_classifier(8, 20, 1));
    folder.write(
        "table.csv",
        format!(
            "a,b,class\n{}",
            (0..40)
                .map(|n| format!("{},{n},{}\n", n % 3, n % 2))
                .collect::<String>()
        ),
    );
    folder.write_array("labels.npy", &[40], &random_bits(40, 1));
    folder.write_array(
        "groups.npy",
        &[40],
        &Vec::from_iter((0..40).map(|row| row / 8)),
    );
    let pixels = random_bits(40 * 36, 2);
    folder.write_archive(
        "images.npz",
        &[
            ("x", &[40, 6, 6], &pixels),
            ("y", &[40], &random_bits(40, 3)),
        ],
    );
    folder.write("edges.txt", "0 1\n1 2\n2 3\n3 0\n0 2\n3 4\n");
    folder.run("run B3/S23 --size 9x9 --samples 2 --steps 2 --history -o frames.npy");
    folder.write("points.csv", "x,y\n1,2\n");
    folder.write("dot.cells", "...\n.O.\n...");
    folder.write("truth.csv", "p,q,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n");
    folder.write(
        "truth.toml",
        "kind = 'table'\n[task]\ndata = 'truth.csv'\n[training]\nprune_rounds = 1\n",
    );
    folder.run("train classifier --iterations 1 -o rings.json");
    folder
        .run("run W30,90 --alloc random --size 16 --samples 4 --steps 9 --history -o diagram.npy");
    folder
}

/// All that a command says and writes, but for times and the manifest's echo of the options.
/// Nothing if it refuses.
fn result(inputs: &Folder, arguments: &str) -> Option<String> {
    let folder = Folder::new();
    inputs
        .contents("")
        .iter()
        .for_each(|(name, contents)| folder.write(name, contents));
    let output = folder
        .command(arguments)
        .arg("--json")
        .env("PATH", "")
        .output()
        .unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    let said: String = said
        .lines()
        .filter(|line| !line.contains("second"))
        .collect();
    let mut files = folder.contents("");
    files.retain(|name, _| !name.ends_with("gatefold.json") && !name.ends_with("report.html"));
    assert!(matches!(output.status.code(), Some(0..=2)), "{arguments}");
    (output.status.code() != Some(2)).then(|| format!("{said}{files:?}"))
}

#[test]
#[ignore = "slow"]
fn every_option_changes_the_result_or_is_refused() {
    let inputs = with_inputs();
    let ignored = |command: &&str| {
        let plain = result(&inputs, command).unwrap_or_else(|| panic!("{command}"));
        let help = inputs.shell(&format!(
            "gatefold {} -h",
            command.split(' ').next().unwrap()
        ));
        let flags = help
            .lines()
            .filter(|line| line.trim_start().starts_with('-'));
        let flags = flags.filter_map(|line| line.split_once("--")?.1.split(' ').next());
        let flags = flags.filter(|flag| {
            !SETTINGS.split(' ').any(|own| own == *flag) && !command.contains(&format!("--{flag} "))
        });
        let with_value = |flag: &str| {
            let option = VALUES
                .split(' ')
                .find(|option| option.split('=').next() == Some(flag));
            format!(
                "{command} --{}",
                option.unwrap_or_else(|| panic!("--{flag} needs a value in this test"))
            )
        };
        flags
            .map(with_value)
            .filter(|varied| result(&inputs, varied).as_ref() == Some(&plain))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        COMMANDS.iter().flat_map(ignored).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn a_name_promises_its_format() {
    let folder = with_inputs();
    for arguments in [
        "predict rings.json --inputs points.csv -o out.txt",
        "train eca --plot loss.png -o m.json",
        "train eca -o m.npy",
        "emit two.json --to svg -o d.png",
        "emit two.json --to blif -o n.aig",
        "emit two.json --to rust -o k.v",
        "opt two.json -o o.v",
    ] {
        folder.refuses(
            arguments,
            arguments
                .rsplit(' ')
                .find(|word| word.contains('.') && *word != "m.json")
                .unwrap(),
        );
    }
}

#[test]
fn a_key_of_a_recipe_takes_effect_or_is_refused() {
    let folder = with_inputs();
    folder.write("recipe.toml", "kind = 'classifier'\n[training]\nsteps = 7");
    assert_eq!(folder.run("train recipe.toml -o m.json")["steps"], 7);
    for (recipe, key) in [
        (
            "kind = 'classifier'\n[training]\nattempts = 2",
            "training.attempts",
        ),
        (
            "kind = 'classifier'\n[classifier]\nlabel = 'a'",
            "need data",
        ),
        ("kind = 'nuca'\n[network]\nkernels = 2", "network.kernels"),
        ("kind = 'eca'\n[task]\nrule = 'W1'\nticks = 2", "task.ticks"),
        (
            "kind = 'table'\n[classifier]\nthresholds = 2",
            "classifier.thresholds",
        ),
        (
            "[task]\nrule = 'B3/S23'\n[eca]\nmethod = '2024'",
            "eca.method",
        ),
        (
            "[task]\nrule = 'B3/S23'\n[network]\nchannels = 4",
            "channels",
        ),
        ("[task]\ndrawing = '#.'\ntile = true", "tile"),
    ] {
        folder.write("recipe.toml", recipe);
        folder.refuses("train recipe.toml -o m.json", key);
    }
}
