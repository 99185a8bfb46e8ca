use crate::common::*;
use gatefold::circuit::{Builder, Circuit, Head, Lit, Logic, Network, Ports, Space};
use gatefold::formats::load;
use gatefold::map::{Goal, Tape, Target, with_head};
use gatefold::opt::{Effort, Pass, optimise};
use gatefold::prove::{Verdict, equivalent, equivalent_within};
use proptest::prelude::*;

fn bits(logic: Logic) -> Circuit {
    let names =
        |prefix: &str, count: usize| (0..count).map(|index| format!("{prefix}{index}")).collect();
    let network = Network {
        inputs: names("x", logic.inputs()),
        head: Head::Bits(names("y", logic.outputs().len())),
    };
    Circuit::new(logic, Ports::Network(network)).unwrap()
}

fn some_circuit(seed: u64) -> Circuit {
    if seed.is_multiple_of(3) {
        random_classifier(14, 90, seed)
    } else {
        random_automaton(1 + seed as usize % 4, 1 + seed as usize % 2, 70, seed)
    }
}

proptest! {
    #![proptest_config(properties(12))]

    #[test]
    fn each_pass_keeps_the_function_and_adds_no_gate(seed in 0_u64..1000) {
        let circuit = some_circuit(seed);
        for pass in Pass::SCRIPT {
            let after = pass.run(&circuit, Effort::Default).unwrap();
            prop_assert!(after.gate_count() <= circuit.gate_count());
            prop_assert_eq!(equivalent(&circuit, &after).unwrap(), Verdict::Proved, "{:?}", pass);
        }
    }

    #[test]
    fn a_tape_unfolds_to_its_circuit(seed in 0_u64..1000, width in 2_usize..=6, by_depth: bool) {
        let (circuit, goal) = (some_circuit(seed), if by_depth { Goal::Depth } else { Goal::Area });
        let tape = Tape::new(&circuit, Target { width, goal, effort: Effort::Default });
        prop_assert!(tape.cell.tables.iter().all(|table| table.reads.len() <= width));
        prop_assert_eq!(equivalent(&bits(with_head(&circuit)), &bits(tape.unfold())).unwrap(), Verdict::Proved);
    }
}

#[test]
fn life_shrinks_and_shares() {
    let life = optimise(
        &load("B3/S23").unwrap().circuit,
        None,
        Effort::Default,
        &|_| {},
    )
    .unwrap()
    .circuit;
    let operations = |width| Tape::new(&life, Target::area(width, Effort::Default)).operations();
    assert!(life.gate_count() <= 28 && operations(2) <= 21 && operations(3) <= 9);
}

#[test]
fn depth_can_be_asked_for() {
    let circuit = random_classifier(40, 300, 2);
    let depth = |goal| {
        Tape::new(
            &circuit,
            Target {
                width: 4,
                goal,
                effort: Effort::Default,
            },
        )
        .cell
        .depth()
    };
    assert!(depth(Goal::Depth) < depth(Goal::Area));
}

#[test]
fn a_difference_on_one_input_of_many_is_found() {
    let mut builder = Builder::new(60);
    let rare = builder.all((0..60).map(|input| Lit::input(input) ^ (input % 2 == 1)));
    let verdict = equivalent(
        &bits(builder.finish(vec![rare])),
        &bits(Builder::new(60).finish(vec![Lit::FALSE])),
    )
    .unwrap();
    let Verdict::Counterexample { ones, .. } = verdict else {
        panic!("{verdict}")
    };
    assert_eq!(ones.len(), 30);
}

#[test]
fn a_spent_budget_is_undecided() {
    let parity = |order: &dyn Fn(usize) -> usize| {
        let mut builder = Builder::new(61);
        let all = (0..61).fold(Lit::FALSE, |sum, input| {
            builder.xor(sum, Lit::input(order(input)))
        });
        bits(builder.finish(vec![all]))
    };
    assert_eq!(
        equivalent_within(
            &parity(&|input| input),
            &parity(
                &|input| input * input % 61 * input % 61 * input % 61 * input % 61 * input % 61
                    * input
                    % 61
            ),
            10
        )
        .unwrap(),
        Verdict::Undecided
    );
}

#[test]
fn scores_fold_and_offsets_count() {
    let circuit = random_classifier(30, 80, 1);
    let folded = Pass::Scores.run(&circuit, Effort::Low).unwrap();
    assert!(folded.ports().outputs() <= circuit.ports().outputs() - 3);
    let Ports::Network(mut network) = folded.ports().clone() else {
        unreachable!()
    };
    let Head::Scores(scores) = &mut network.head else {
        unreachable!()
    };
    scores[2].offset += 1;
    let shifted = Circuit::new(folded.logic().clone(), Ports::Network(network)).unwrap();
    assert!(matches!(
        equivalent(&circuit, &shifted).unwrap(),
        Verdict::Counterexample { .. }
    ));
}

#[test]
fn dropped_channels_still_line_up() {
    let ports = Ports::Automaton(gatefold::circuit::Automaton::new(Space::Plane, 4));
    let mut builder = Builder::new(36);
    let outputs = vec![
        Lit::input(3),
        Lit::input(10),
        builder.xor(Lit::input(18), Lit::input(29)),
        !Lit::input(35),
    ];
    let folder = Folder::new();
    folder.save(
        "all.json",
        &Circuit::new(builder.finish(outputs), ports).unwrap(),
    );
    assert_eq!(
        folder.run("opt all.json --visible 2 -o some.json")["channels"],
        2
    );
    assert_eq!(folder.run("verify all.json some.json")["verdict"], "proved");
    folder.run("run all.json --size 5x4 --steps 3 -o all.npy");
    folder.run("run some.json --size 5x4 --steps 3 -o some.npy");
    assert_eq!(
        folder
            .array("all.npy")
            .1
            .chunks(4)
            .flat_map(|cell| cell[2..].to_vec())
            .collect::<Vec<_>>(),
        folder.array("some.npy").1
    );
}

#[test]
fn a_very_deep_chain() {
    let mut builder = Builder::new(101);
    let end = (0..100_000).fold(Lit::input(0), |chain, link| {
        let other = Lit::input(1 + link * 37 % 100);
        if link % 3 == 0 {
            builder.and(!chain, other)
        } else {
            builder.xor(chain, other)
        }
    });
    let result = optimise(&bits(builder.finish(vec![end])), None, Effort::Low, &|_| {}).unwrap();
    assert_eq!(result.verdict, Verdict::Proved);
}

#[test]
#[ignore = "needs ABC, Yosys and reference data"]
fn abc_confirms_the_results_and_its_files_are_read() {
    let folder = Folder::new();
    for (name, most) in [
        ("published_life", 28),
        ("learned_life", 28),
        ("learned_checkerboard", 112),
        ("learned_lizard", 1118),
        ("learned_colour", 568),
        ("mnist", 9823),
    ] {
        let source = reference(&format!("circuits/{name}.blif"));
        assert!(
            folder.run(&format!("opt {source} -o small.blif"))["gates"]
                .as_u64()
                .unwrap()
                <= most,
            "{name}"
        );
        folder.run("emit small.blif --to aiger -o small.aig");
        let said = folder.shell(&format!("berkeley-abc -q 'cec {source} small.blif; cec {source} small.aig; read small.aig; if -K 6; write_blif abc.blif; strash; write_aiger -s abc.aig'"));
        assert_eq!(said.matches("Networks are equivalent").count(), 2, "{said}");
        folder.shell("yosys -q -p 'read_blif small.blif; synth -lut 5; write_blif yosys.blif; techmap; abc -g AND,OR,XOR; write_verilog -noattr yosys.v'");
        for written in ["abc.blif", "abc.aig", "yosys.blif", "yosys.v"] {
            assert_eq!(
                folder.run(&format!("verify {source} {written}"))["verdict"],
                "proved"
            );
        }
    }
    let kept = folder.run(&format!(
        "opt {} --visible 0 -o small.json",
        reference("circuits/published_checkerboard.blif")
    ));
    assert_eq!([&kept["gates"], &kept["channels"]], [3, 3]);
}
