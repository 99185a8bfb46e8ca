//! The commands in the documents work. A page's `sh` blocks run in order in one empty folder.

use crate::common::*;
use std::path::Path;

fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(page)).unwrap();
    text.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().into())
        .collect()
}

fn follow(page: &str) -> Folder {
    let (folder, scripts) = (Folder::new(), blocks(page, "sh"));
    assert!(!scripts.is_empty(), "{page}");
    scripts.iter().for_each(|script| _ = folder.shell(script));
    folder
}

#[test]
#[ignore = "slow"]
fn pages_that_need_only_gatefold() {
    for page in [
        "README.md",
        "docs/recipes.md",
        "docs/non-uniform.md",
        "docs/classifiers.md",
        "docs/images.md",
        "docs/growing.md",
        "docs/patterns.md",
        "docs/rules.md",
        "docs/graphs.md",
        "docs/observation.md",
        "docs/computations.md",
    ] {
        follow(page);
    }
}

#[test]
#[ignore = "needs the FPGA tools, and Python with numpy"]
fn pages_that_need_other_tools() {
    assert!(follow("docs/tutorial.md").path("fpga/board.bin").exists());
    follow("docs/hardware.md");
    let folder = follow("docs/kernel.md");
    folder.write("user.py", blocks("docs/kernel.md", "python").concat());
    assert_eq!(folder.shell("python3 user.py"), "[0 1 1 1 0]\n");
}
