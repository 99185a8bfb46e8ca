//! Patterns on the open plane, from start to exit, beside `bgolly`.

use crate::{fastest, figure, header, output_of};
use gatefold::Result;

const LIBRARY: &str = "/usr/share/golly/Patterns";
const REPEATS: usize = 3;

/// A file of Golly's library, and the generations to run.
const CASES: [(&str, usize); 5] = [
    ("Life/Methuselahs/lidka-predecessor.rle", 30_000),
    ("Life/Methuselahs/acorn.lif", 1_000_000),
    ("Life/Breeders/breeder.lif", 10_000),
    ("Life/Breeders/spacefiller.rle", 4_000),
    ("HashLife/metapixel-galaxy.mc.gz", 200),
];

pub fn patterns() -> Result<()> {
    header(
        "Open plane, seconds",
        &[
            "Pattern",
            "Generations",
            "gatefold",
            "QuickLife",
            "HashLife",
        ],
    );
    for (name, generations) in CASES {
        let file = format!("{LIBRARY}/{name}");
        let steps = generations.to_string();
        let ours = seconds(
            env!("CARGO_BIN_EXE_gatefold"),
            &["run", "B3/S23", "--init", &file, "--steps", &steps],
        );
        let golly = |algorithm: &str| {
            seconds(
                "bgolly",
                &[
                    "-q", "-q", "-a", algorithm, "-i", &steps, "-m", &steps, &file,
                ],
            )
        };
        println!(
            "| {name} | {generations} | {ours} | {} | {} |",
            golly("QuickLife"),
            golly("HashLife")
        );
    }
    Ok(())
}

/// The time of a program, or a dash if it fails.
fn seconds(program: &str, arguments: &[&str]) -> String {
    figure(
        output_of(program, arguments).map(|_| fastest(REPEATS, || output_of(program, arguments))),
    )
}
