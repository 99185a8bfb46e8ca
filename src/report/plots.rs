//! Plots as SVG.

use crate::emit::diagram::svg::{caption, document, label};
use crate::model::{Body, Design, Layers, Record};
use std::fmt::Write;

const COLOURS: [&str; 8] = [
    "#2f6fb5", "#d9622b", "#3a9a4a", "#b03a8c", "#7a5cc4", "#8a6d3b", "#2aa3a3", "#555555",
];
const WIDTH: f32 = 720.0;
const HEIGHT: f32 = 270.0;

/// A name, and points in order of x.
pub type Series = (String, Vec<(f32, f32)>);

/// Lines on shared axes that start at 0.
fn lines(series: &[Series], x_name: &str) -> String {
    let points = || series.iter().flat_map(|series| &series.1);
    // A round step that gives about four marks.
    let axis = |most: f32| {
        let power = 10_f32.powf((most / 4.0).log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0]
            .map(|factor| factor * power)
            .into_iter()
            .find(|step| 5.0 * step >= most)
            .unwrap_or(most);
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        (
            (0..=(most / step).ceil() as usize)
                .map(|mark| {
                    (
                        mark as f32 * step,
                        format!("{:.decimals$}", mark as f32 * step),
                    )
                })
                .collect::<Vec<_>>(),
            (most / step).ceil() * step,
        )
    };
    let (x_marks, right) = axis(points().map(|point| point.0).fold(1.0, f32::max));
    let (y_marks, top) = axis(points().map(|point| point.1).fold(0.01, f32::max));
    let (x_at, y_at) = (
        |x: f32| 55.0 + 520.0 * x / right,
        |y: f32| 230.0 - 195.0 * y / top,
    );
    let mut body = label(315.0, 260.0, x_name);
    for (y, text) in y_marks {
        _ = write!(
            body,
            "<path d=\"M55 {:.1}H575\" stroke=\"#e5e5e5\"/>{}",
            y_at(y),
            label(32.0, y_at(y), &text)
        );
    }
    body.extend(x_marks.iter().map(|(x, text)| label(x_at(*x), 242.0, text)));
    for (index, ((name, points), colour)) in series.iter().zip(COLOURS.iter().cycle()).enumerate() {
        let points: String = points
            .iter()
            .map(|&(x, y)| format!("{:.1},{:.1} ", x_at(x), y_at(y)))
            .collect();
        let (y, stroke) = (
            45.0 + 18.0 * index as f32,
            format!("fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.6\""),
        );
        _ = write!(
            body,
            "<polyline points=\"{points}\" {stroke}/><path d=\"M585 {y}h16\" {stroke}/>{}",
            caption(607.0, y, name)
        );
    }
    body
}

/// A chart of `series`.
pub fn chart(title: &str, x_name: &str, series: &[Series]) -> String {
    document(title, WIDTH, HEIGHT, &lines(series, x_name))
}

/// The course of a model's training, if it has one: its losses, or each neighbourhood's error and
/// the weights.
pub fn training(design: &Design) -> Option<String> {
    let record = design
        .record()
        .filter(|record| !record.history.is_empty())?;
    if let Body::Layers(layers) = &design.model.as_ref()?.body {
        return Some(neighbourhoods(record, layers));
    }
    let curve = |name: &str, value: fn(&crate::model::Loss) -> f32| {
        (
            name.into(),
            record
                .history
                .iter()
                .map(|loss| (loss.step as f32, value(loss)))
                .collect(),
        )
    };
    let hard = if record.accuracy.is_some() {
        "hard error rate"
    } else {
        "hard loss (wrong bits)"
    };
    Some(chart(
        "Loss during gradient descent",
        "step",
        &[
            curve("soft loss", |loss| loss.soft),
            curve(hard, |loss| loss.hard),
        ],
    ))
}

fn neighbourhoods(record: &Record, layers: &Layers) -> String {
    let series = |pattern: usize| {
        let errors = record
            .history
            .iter()
            .zip(&record.neighbourhood_errors)
            .map(|(loss, errors)| (loss.step as f32, errors[pattern]));
        let stuck = record
            .neighbourhood_errors
            .last()
            .is_some_and(|errors| errors[pattern] >= 0.5);
        (
            format!("{pattern:03b}{}", if stuck { " (stuck)" } else { "" }),
            errors.collect(),
        )
    };
    let mut body = lines(&(0..8).map(series).collect::<Vec<_>>(), "step");
    body += &label(
        315.0,
        HEIGHT + 14.0,
        &format!(
            "Weights of the eight detectors; the table's bias is {:.2}",
            layers.bias.unwrap_or(0.0)
        ),
    );
    for (row, name) in ["left", "self", "right", "bias", "table"]
        .into_iter()
        .enumerate()
    {
        let y = HEIGHT + 36.0 + 22.0 * row as f32;
        body += &label(32.0, y, name);
        for (column, detector) in layers.detectors.iter().enumerate() {
            let (x, weight) = (
                55.0 + 65.0 * column as f32,
                detector
                    .get(row)
                    .copied()
                    .unwrap_or(layers.tables[0][column]),
            );
            let fill = format!(
                "fill=\"{}\" fill-opacity=\"{:.2}\"",
                COLOURS[usize::from(weight < 0.0)],
                (weight.abs() / 5.0).min(0.6)
            );
            _ = write!(
                body,
                "<rect x=\"{x}\" y=\"{}\" width=\"64\" height=\"21\" {fill}/>{}",
                y - 10.5,
                label(x + 32.0, y, &format!("{weight:.2}"))
            );
        }
    }
    document("Error on each neighbourhood", WIDTH, HEIGHT + 146.0, &body)
}
