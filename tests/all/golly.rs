//! Patterns from Golly's library, through a learned circuit, against `bgolly`.

use crate::common::*;
use gatefold::formats::rle;

const LIBRARY: &str = "/usr/share/golly/Patterns/Life";

/// The live cells, counted from the corner of their bounding box.
fn live_cells(text: &str) -> Vec<(usize, usize)> {
    let body: String = text.lines().filter(|line| !line.starts_with(['#', 'x'])).collect();
    let states = rle::parse(&body).unwrap().states;
    let cells = || {
        (0..states.values.len())
            .filter(|&at| states.values[at] == 1)
            .map(|at| (at / states.size.width, at % states.size.width))
    };
    let (top, left) = cells().fold((usize::MAX, usize::MAX), |(top, left), (y, x)| (top.min(y), left.min(x)));
    cells().map(|(y, x)| (y - top, x - left)).collect()
}

fn matches_bgolly(folder: &Folder, pattern: &str, options: &str, steps: usize) {
    folder.run(&format!("run life.json --init {pattern} {options} --steps {steps} -o ours.rle"));
    folder.shell(&format!("bgolly -q -q -m {steps} -o theirs.rle {pattern}"));
    assert!(live_cells(&folder.text("ours.rle")) == live_cells(&folder.text("theirs.rle")), "{pattern}");
}

#[test]
#[ignore = "needs Golly"]
fn the_library_matches_or_is_refused_with_a_reason() {
    let folder = Folder::new();
    folder.run("train life -o life.json");
    for pattern in ["Guns/period-52-glider-gun.rle", "Methuselahs/acorn.lif"] {
        matches_bgolly(&folder, &format!("{LIBRARY}/{pattern}"), "--size 1100x1100 --engine compiled", 1000);
    }
    let mut matched = 0;
    for pattern in folder.shell(&format!("find {LIBRARY} -type f -not -name '*.lua' -not -name '*.py'")).lines() {
        let read = gatefold::formats::pattern::read(pattern.as_ref(), None);
        match read {
            Ok(read) if read.states.size.cells() > 1 << 26 => {}
            Ok(read) if read.rule.is_none_or(|rule| rule.to_string() == "B3/S23") => {
                matches_bgolly(&folder, pattern, "", 15);
                matched += 1;
            }
            _ => folder.refuses(&format!("run life.json --init {pattern}"), pattern),
        }
    }
    assert!(matched > 70, "{matched}");
}
