use crate::common::*;
use gatefold::formats::save;
use gatefold::grid::{Allocation, Boundary, Size};
use gatefold::model::Design;
use gatefold::task::Task;

/// Opens the page with `script` added, and returns what that script passes to `tell`.
fn in_browser(folder: &Folder, script: &str) -> String {
    let script = format!(
        "<script>const tell = (text) => document.body.append(`[[${{text}}` + ']]'); {script}</script></body>"
    );
    folder.write(
        "test.html",
        folder.text("page.html").replace("</body>", &script),
    );
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
    let page = folder.shell(&format!("chromium {flags} $([ $(id -u) != 0 ] || echo --no-sandbox) --user-data-dir=profile --dump-dom file://$PWD/test.html"));
    page.rsplit_once("[[")
        .unwrap()
        .1
        .split_once("]]")
        .unwrap()
        .0
        .into()
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_runs_as_run_does() {
    let folder = Folder::new();
    let allocation = Some(Allocation::Shifting(Allocation::random_cells(
        3,
        70 * 9,
        1,
        0,
    )));
    for (boundary, probability) in [(Boundary::Wrap, 1.0), (Boundary::Zero, 0.6)] {
        let task = Task {
            size: Size::new(70, 9).ok(),
            boundary,
            update_probability: probability.try_into().unwrap(),
            allocation: allocation.clone(),
            ..Task::default()
        };
        save(
            &Design::of_circuit(random_automaton(3, 3, 30, 5), task).unwrap(),
            &folder.path("circuit.json"),
        )
        .unwrap();
        folder.run("emit circuit.json --to html -o page.html");
        folder.run("run circuit.json --steps 7 -o end.npy");
        let script = "const run = new Automaton(logic, setting.automaton, setting.task, 0); for (let t = 0; t < 7; t++) run.step(); tell(run.cells.join(''))";
        assert!(
            in_browser(&folder, script)
                .bytes()
                .map(|digit| digit - b'0')
                .eq(folder.array("end.npy").1)
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_controls_work() {
    let folder = Folder::new();
    folder.run("emit B3/S23 --to html -o page.html");
    let script = "const lit = () => document.querySelectorAll('figure rect[data-value].on').length;
        const seen = [1, 2, 3, 4].map((node) => (document.querySelector(`[data-node='${node}']`).dispatchEvent(new Event('click')), lit()));
        const dark = () => element('grid').getContext('2d').getImageData(0, 0, 1, 1).data[0] === 0;
        const touch = (tool) => ((element('tool').value = tool), element('grid').onpointerdown({ buttons: 1, offsetX: 1, offsetY: 1 }), dark());
        element('step').click();
        tell([seen, touch('paint'), touch('damage'), element('status').textContent])";
    assert_eq!(in_browser(&folder, script), "0,0,1,0,true,false,tick 1");
}
