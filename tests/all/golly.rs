//! Patterns against `bgolly`.

use crate::common::*;
use gatefold::formats::life::{Pattern, rle};
use gatefold::grid::Segment;
use gatefold::task::Rule;
use rand::RngExt;

const LIBRARY: &str = "/usr/share/golly/Patterns";
/// Patterns with more live cells than this take both programs most of a minute.
const LARGE: u64 = 10_000_000;

/// The runs of live cells in a file, counted from the first.
fn live_cells(text: &str) -> Vec<Segment> {
    let body: String = text
        .lines()
        .filter(|line| !line.starts_with(['#', 'x']))
        .collect();
    let cells = rle::parse(&body).unwrap().cells;
    let first = cells
        .segments()
        .next()
        .map(|first| first.start)
        .unwrap_or_default();
    cells
        .segments()
        .map(|run| Segment {
            start: run.start.moved(-first.x, -first.y),
            ..run
        })
        .collect()
}

/// `theirs` is the file that `bgolly` gets.
fn matches_bgolly(folder: &Folder, source: &str, ours: &str, theirs: &str, steps: usize) {
    folder.run(&format!(
        "run {source} --init {ours} --steps {steps} -o ours.rle"
    ));
    let algorithm = if theirs.contains(".mc") {
        format!("-a HashLife -i {steps}")
    } else {
        String::new()
    };
    folder.shell(&format!(
        "bgolly -q -q {algorithm} -m {steps} -o theirs.rle {theirs}"
    ));
    assert!(
        live_cells(&folder.text("ours.rle")) == live_cells(&folder.text("theirs.rle")),
        "{source} {ours}"
    );
}

/// `GATEFOLD_LARGE_PATTERNS=1` takes in the largest too.
#[test]
#[ignore = "needs Golly"]
fn every_life_like_pattern_of_the_library_matches() {
    let listing = Folder::new().shell(&format!("find {LIBRARY} -type f"));
    let files: Vec<&str> = listing
        .lines()
        .filter(|file| Pattern::is_named_by(file.as_ref()))
        .collect();
    let matched = files.iter().filter(|file| {
        let folder = Folder::new();
        let pattern = Pattern::read(file.as_ref()).ok();
        let rule = pattern
            .as_ref()
            .map(|pattern| pattern.two_state_rule().unwrap_or("B3/S23".into()).parse());
        let (Some(mut pattern), Some(Ok(rule @ Rule::LifeLike { .. }))) = (pattern, rule) else {
            folder.refuses(&format!("run B3/S23 --init {file}"), file);
            return false;
        };
        if pattern.cells.population() > LARGE
            && std::env::var_os("GATEFOLD_LARGE_PATTERNS").is_none()
        {
            return false;
        }
        let mut theirs = **file;
        // `bgolly` would give the marks of LifeHistory too.
        if pattern.rule.as_deref() == Some("LifeHistory") {
            pattern.rule = Some(rule.to_string());
            rle::write(
                &pattern,
                &mut std::fs::File::create(folder.path("plain.rle")).unwrap(),
            )
            .unwrap();
            theirs = "plain.rle";
        }
        matches_bgolly(&folder, &rule.to_string(), file, theirs, 200);
        true
    });
    let matched = matched.count();
    println!("{matched} patterns match");
    assert!(matched > 150, "{matched}");
}

#[test]
#[ignore = "needs Golly"]
fn a_learned_rule_runs_methuselahs() {
    let folder = Folder::new();
    folder.run("train life -o life.json");
    for (name, steps) in [("acorn.lif", 5206), ("lidka-predecessor.rle", 30_000)] {
        let file = format!("{LIBRARY}/Life/Methuselahs/{name}");
        matches_bgolly(&folder, "life.json", &file, &file, steps);
    }
}

#[test]
#[ignore = "needs Golly"]
fn random_rules_match_on_every_grid() {
    let (folder, mut random) = (Folder::new(), random(7));
    let grids = "T0 T13,10 P13,10 T0,10 T13,0 P0,10 P13,0 T13+4,10 T13,10-3 K13*,10 K13,10* K14*+1,11 K13,10*+1 C13,10 S11";
    for (grid, case) in grids
        .split(' ')
        .flat_map(|grid| (0..6).map(move |case| (grid, case)))
    {
        // Without B0, with B0 and S8, and with B0 alone.
        let birth = random.random_range(0..256) << 1 | u16::from(case % 3 > 0);
        let survival = random.random_range(0..256) | u16::from(case % 3 == 1) << 8;
        let rule = Rule::LifeLike { birth, survival }.to_string();
        let row = |_| {
            (0..8)
                .map(|_| ["b", "o"][random.random_range(0..2)])
                .collect::<String>()
                + "$"
        };
        let cells: String = (0..7).map(row).collect();
        let header = [
            "x = 8, y = 7",
            "x = 0, y = 0",
            "#CXRLE Pos=-5,-3 Gen=1\nx = 8, y = 7",
        ][random.random_range(0..3)];
        folder.write(
            "start.rle",
            format!("{header}, rule = {rule}:{grid}\n{cells}!\n"),
        );
        // `bgolly` runs up to a generation, and gatefold for a number of ticks.
        let generation = usize::from(header.contains("Gen"));
        folder.shell(&format!(
            "bgolly -q -q -m {} -o theirs.rle start.rle",
            31 + generation
        ));
        folder.run(&format!(
            "run {rule} --init start.rle --steps 31 -o ours.rle"
        ));
        assert!(
            live_cells(&folder.text("ours.rle")) == live_cells(&folder.text("theirs.rle")),
            "{header} {rule}:{grid}"
        );
        // The file holds all that is needed to go on.
        let later = 40 + generation;
        folder.shell(&format!("bgolly -q -q -m {later} -o theirs.rle start.rle; gatefold run {rule} --init ours.rle --steps 9 -o ours-later.rle"));
        assert!(
            live_cells(&folder.text("ours-later.rle")) == live_cells(&folder.text("theirs.rle")),
            "{header} {rule}:{grid}"
        );
    }
}
