//! `report.html`: one offline file.

use super::render::rule_shades;
use super::{Summary, plots};
use crate::circuit::{Circuit, Ports};
use crate::emit::diagram::svg::escaped;
use crate::emit::diagram::{READABLE, View};
use crate::error::Result;
use crate::formats::native::logic_json;
use crate::model::{Accuracy, Body, Design};
use crate::task::Task;
use serde_json::json;

/// Cones that the page offers.
const CONES: usize = 48;

fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let row = |tag: &str, cells: &mut dyn Iterator<Item = &str>| {
        format!(
            "<tr>{}</tr>\n",
            cells
                .map(|cell| format!("<{tag}>{}</{tag}>", escaped_lines(cell)))
                .collect::<String>()
        )
    };
    let body: String = rows
        .into_iter()
        .map(|cells| row("td", &mut cells.iter().map(String::as_str)))
        .collect();
    format!(
        "<table>\n{}{body}</table>\n",
        row("th", &mut header.iter().copied())
    )
}

fn section(title: &str, body: Option<String>) -> String {
    body.map_or(String::new(), |body| {
        format!("<section>\n<h2>{title}</h2>\n{body}</section>\n")
    })
}

/// The page for `circuit`, which was made from `source` and runs in `task`.
pub fn page(
    title: &str,
    source: &Design,
    circuit: &Circuit,
    task: &Task,
    summary: &Summary,
) -> Result<String> {
    let mut views = vec![View::fitting(circuit)];
    let small = |&output: &usize| {
        (1..=READABLE).contains(
            &circuit
                .logic()
                .with_outputs(&[circuit.logic().outputs()[output]])
                .gates()
                .len(),
        )
    };
    let outputs = if circuit.ports().outputs() > 1 {
        circuit.ports().outputs().min(4 * CONES)
    } else {
        0
    };
    let cones = (0..outputs).filter(small).take(CONES).map(View::Cone);
    let overviews = [View::Channels, View::Summary]
        .into_iter()
        .skip(usize::from(
            outputs == 0 || circuit.ports().automaton().is_err(),
        ));
    views.extend(
        overviews
            .filter(|&view| view != View::fitting(circuit))
            .chain(cones),
    );
    let (names, mut options, mut figures) =
        (circuit.ports().output_names(), String::new(), String::new());
    for view in views {
        let name = match view {
            View::Gates => "all gates".into(),
            View::Channels => "which channel reads which".into(),
            View::Summary => "gates by level".into(),
            View::Cone(output) => format!("the gates behind {}", names[output]),
        };
        let (svg, logic) = view.svg(circuit)?;
        let logic = logic.map_or(String::new(), |logic| {
            format!(" data-logic=\"{}\"", escaped(&logic_json(&logic)))
        });
        options += &format!("<option>{}</option>", escaped(&name));
        figures += &format!(
            "<figure{logic}{}>\n{svg}</figure>\n",
            if figures.is_empty() { "" } else { " hidden" }
        );
    }
    let hint = "Click an input to flip it; wires that carry a 1 turn orange.";
    let diagram = format!(
        "<p><select id=\"view\" aria-label=\"View\">{options}</select> <span id=\"hint\">{hint}</span></p>\n<div id=\"figures\">\n{figures}</div>\n"
    );

    let stages = summary.stages.iter().map(|stage| {
        vec![
            stage.name.into(),
            format!("{:.2} s", stage.seconds),
            stage.result.clone(),
        ]
    });
    let [before, after] = &summary.by_kind;
    let kinds = before
        .iter()
        .zip(after.values())
        .map(|((kind, before), after)| {
            vec![kind.to_string(), before.to_string(), after.to_string()]
        });
    let kinds = kinds.chain([vec![
        "all".into(),
        summary.gates_before.to_string(),
        summary.gates.to_string(),
    ]]);
    let checks = summary.checks.iter().map(|check| {
        vec![
            check.outcome.parts().0.into(),
            check.name.into(),
            check.outcome.parts().1.into(),
        ]
    });
    let accuracy = source.record().and_then(|record| record.accuracy.as_ref());
    let body = [
        section(
            "Summary",
            (!summary.stages.is_empty()).then(|| table(&["stage", "time", "result"], stages)),
        ),
        section(
            "Automaton",
            circuit
                .ports()
                .automaton()
                .is_ok()
                .then(|| include_str!("page/controls.html").into()),
        ),
        section(
            "Confusion matrix",
            accuracy.map(|accuracy| confusion(circuit.ports(), accuracy)),
        ),
        section("Circuit", Some(diagram)),
        section("Training", plots::training(source)),
        section(
            "Gates",
            Some(table(&["kind", "before optimisation", "after"], kinds)),
        ),
        section(
            "FPGA",
            summary
                .fpga
                .as_ref()
                .map(|fpga| format!("<pre>{}</pre>\n", escaped_lines(&fpga.to_string()))),
        ),
        section(
            "Checks",
            (!summary.checks.is_empty()).then(|| table(&["status", "check", "detail"], checks)),
        ),
    ];
    let rule_names: Vec<String> = match source.model.as_ref().map(|model| &model.body) {
        Some(Body::Rules(rules)) => rules.iter().map(ToString::to_string).collect(),
        Some(Body::Layers(layers)) => layers.harden().iter().map(ToString::to_string).collect(),
        _ => Vec::new(),
    };
    let shades: Vec<_> = (0..circuit
        .ports()
        .automaton()
        .map_or(0, |automaton| automaton.rules))
        .map(|rule| rule_shades(rule as u8))
        .collect();
    let setting = json!({ "automaton": circuit.ports().automaton().ok(), "task": Task { encoder: None, ..task.clone() }, "names": rule_names, "shades": shades });
    Ok(format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title} · gatefold</title>\n<style>\n{}</style>\n</head>\n<body>\n<h1>{title}</h1>\n{}\
         <script type=\"application/json\" id=\"logic\">{}</script>\n<script type=\"application/json\" id=\"setting\">{setting}</script>\n\
         <script>\n{}{}</script>\n</body>\n</html>\n",
        include_str!("page/style.css"),
        body.concat(),
        logic_json(circuit.logic()),
        include_str!("page/automaton.js"),
        include_str!("page/controls.js"),
        title = escaped(title),
    ))
}

fn escaped_lines(text: &str) -> String {
    text.lines().map(escaped).collect::<Vec<_>>().join("\n")
}

fn confusion(ports: &Ports, accuracy: &Accuracy) -> String {
    let names = ports
        .network()
        .map_or(Vec::new(), |network| network.head.names());
    let row = |(name, counts): (&&str, &Vec<usize>)| {
        let total = counts.iter().sum::<usize>().max(1) as f32;
        let cell = |&count: &usize| {
            format!(
                "<td style=\"background:rgba(47,111,181,{:.2})\">{count}</td>",
                0.6 * (count as f32 / total).sqrt()
            )
        };
        format!(
            "<tr><th>{}</th>{}</tr>\n",
            escaped(name),
            counts.iter().map(cell).collect::<String>()
        )
    };
    format!(
        "<p>The {} rows by true class (down) and predicted class (across). {:.2}% are right.</p>\n<table class=\"matrix\">\n<tr><th></th>{}</tr>\n{}</table>\n",
        accuracy.basis(),
        100.0 * accuracy.hard,
        names
            .iter()
            .map(|name| format!("<th>{}</th>", escaped(name)))
            .collect::<String>(),
        names
            .iter()
            .zip(&accuracy.confusion)
            .map(row)
            .collect::<String>(),
    )
}
