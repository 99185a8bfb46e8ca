//! Plots as SVG.

mod curve;

use crate::formats::files;
use crate::model::{Body, Design, Layers, Loss, Method, Record, SearchRound};
use crate::output::{Destination, Outputs};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::io;
use std::path::Path;

const COLOURS: [RGBColor; 8] = [
    RGBColor(0x2f, 0x6f, 0xb5),
    RGBColor(0xd9, 0x62, 0x2b),
    RGBColor(0x3a, 0x9a, 0x4a),
    RGBColor(0xb0, 0x3a, 0x8c),
    RGBColor(0x7a, 0x5c, 0xc4),
    RGBColor(0x8a, 0x6d, 0x3b),
    RGBColor(0x2a, 0xa3, 0xa3),
    RGBColor(0x55, 0x55, 0x55),
];
const POSITIVE: RGBColor = COLOURS[0];
const NEGATIVE: RGBColor = COLOURS[1];
const GRID_LINES: RGBColor = RGBColor(0xe5, 0xe5, 0xe5);
const FONT: &str = "Helvetica, Arial, sans-serif";
const TEXT_SIZE: u32 = 14;
const TITLE_SIZE: u32 = 17;

const WIDTH: u32 = 720;
const CHART_HEIGHT: u32 = 290;
const WEIGHTS_HEIGHT: u32 = 170;
/// The room to the left and right of the lines, for the numbers and for the legend.
const NUMBERS_WIDTH: u32 = 56;
const LEGEND_WIDTH: u32 = 160;

/// A neighbourhood is stuck if its last error is at least this.
const STUCK_ERROR: f32 = 0.5;

/// A name, and points in order of x.
pub(crate) type Series = (String, Vec<(f32, f32)>);

type PlotArea<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

/// A chart of `series`.
pub(crate) fn chart(title: &str, x_name: &str, series: &[Series]) -> String {
    document(CHART_HEIGHT, |area| draw_chart(area, title, x_name, series))
}

/// Claims the file of a plot among `outputs`.
pub fn claim(outputs: &mut Outputs, path: &Path) -> crate::Result<Destination> {
    let destination = outputs.file(path)?;
    files::check_extension(path, "SVG", &["svg"])?;
    Ok(destination)
}

/// The course of a model's training, if it has one: its losses, or each neighbourhood's error and
/// the weights, or its quality against its size.
pub fn training(design: &Design) -> Option<String> {
    let record = design.record()?;
    if !record.curve.is_empty() {
        return Some(curve::quality_against_size(record));
    }
    if !record.rounds.is_empty() {
        return Some(descent_and_search(record));
    }
    if record.history.is_empty() {
        return None;
    }
    Some(match &design.model.as_ref()?.body {
        Body::Layers(layers) => errors_and_weights(record, layers),
        _ => chart("Loss during gradient descent", "step", &losses(record)),
    })
}

/// A chart for each method that ran, whose title says what it achieved.
fn descent_and_search(record: &Record) -> String {
    let curve = |name: &str, value: fn(&SearchRound) -> usize| {
        let point = |(number, round): (usize, &SearchRound)| (number as f32, value(round) as f32);
        (
            name.into(),
            record.rounds.iter().enumerate().map(point).collect(),
        )
    };
    let rounds = [
        curve("wrong bits", |round| round.wrong),
        curve("gates", |round| round.gates),
    ];
    if record.history.is_empty() {
        return chart(
            "Search on hard gates, with no gradient steps",
            "round",
            &rounds,
        );
    }
    let [first_title, second_title] = match record.method {
        Some(Method::Descent) => [
            "Gradient descent, which found the circuit",
            "Pruning, with no repair",
        ],
        _ => [
            "Gradient descent, which left wrong bits",
            "Repair and pruning by search on hard gates",
        ],
    };
    document(2 * CHART_HEIGHT, |area| {
        let (upper, lower) = area.split_vertically(CHART_HEIGHT);
        draw_chart(&upper, first_title, "step", &losses(record))?;
        draw_chart(&lower, second_title, "round", &rounds)
    })
}

fn losses(record: &Record) -> [Series; 2] {
    let curve = |name: &str, value: fn(&Loss) -> f32| {
        let point = |loss: &Loss| (loss.step as f32, value(loss));
        (name.into(), record.history.iter().map(point).collect())
    };
    let hard_name = match record.accuracy {
        Some(_) => "hard error rate",
        None => "hard loss (wrong bits)",
    };
    let soft = curve("soft loss", |loss| loss.soft);
    let hard = curve(hard_name, |loss| loss.hard);
    [soft, hard]
}

fn errors_and_weights(record: &Record, layers: &Layers) -> String {
    let mut series = Vec::new();
    for pattern in 0..layers.detectors.len() {
        let steps = record.history.iter().map(|loss| loss.step as f32);
        let errors = record.neighbourhood_errors.iter().map(|all| all[pattern]);
        let is_stuck = errors.clone().next_back() >= Some(STUCK_ERROR);
        let note = if is_stuck { " (stuck)" } else { "" };
        series.push((format!("{pattern:03b}{note}"), steps.zip(errors).collect()));
    }
    document(CHART_HEIGHT + WEIGHTS_HEIGHT, |area| {
        let (upper, lower) = area.split_vertically(CHART_HEIGHT);
        draw_chart(&upper, "Error on each neighbourhood", "step", &series)?;
        draw_weights(&lower, layers)
    })
}

/// An SVG document of what `draw` draws on white.
fn document(height: u32, draw: impl FnOnce(&PlotArea) -> Drawn) -> String {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    let drawn = area.fill(&WHITE).and_then(|()| draw(&area));
    let finished = drawn.and_then(|()| area.present());
    finished.expect("drawing into a string cannot fail");
    drop(area);
    svg
}

/// Text whose middle line passes through its point.
fn text_style(anchor: HPos) -> TextStyle<'static> {
    TextStyle::from((FONT, TEXT_SIZE)).pos(Pos::new(anchor, VPos::Center))
}

/// Lines on shared axes that start at 0, with their legend beside them.
fn draw_chart(area: &PlotArea, title: &str, x_name: &str, series: &[Series]) -> Drawn {
    const MARKS: usize = 6;
    const HEADROOM: f64 = 1.05;
    let mut right = 1.0_f64;
    let mut top = 0.01_f64;
    for (x, y) in series.iter().flat_map(finite_points) {
        right = right.max(x);
        top = top.max(y);
    }
    let (plot, legend) = area.split_horizontally(WIDTH - LEGEND_WIDTH);
    let mut chart = ChartBuilder::on(&plot)
        .caption(title, (FONT, TITLE_SIZE))
        .margin_top(6)
        .margin_right(20)
        .x_label_area_size(40)
        .y_label_area_size(NUMBERS_WIDTH)
        .build_cartesian_2d(0.0..right, 0.0..top * HEADROOM)?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID_LINES)
        .label_style((FONT, TEXT_SIZE))
        .x_labels(MARKS)
        .y_labels(MARKS)
        .x_label_formatter(&mark_text)
        .y_label_formatter(&mark_text)
        .x_desc(x_name)
        .draw()?;
    for (row, (one, colour)) in (0..).zip(series.iter().zip(COLOURS.iter().cycle())) {
        let stroke = colour.stroke_width(2);
        chart.draw_series(LineSeries::new(finite_points(one), stroke))?;
        let (name, _) = one;
        draw_legend_entry(&legend, row, name, stroke)?;
    }
    Ok(())
}

/// A loss that has diverged has no place on an axis.
fn finite_points((_, points): &Series) -> impl Iterator<Item = (f64, f64)> {
    let finite = points.iter().filter(|(_, y)| y.is_finite());
    finite.map(|&(x, y)| (f64::from(x), f64::from(y)))
}

/// A round number without the zeros or the rounding error that may end it.
fn mark_text(value: &f64) -> String {
    (*value as f32).to_string()
}

fn draw_legend_entry(area: &PlotArea, row: i32, name: &str, stroke: ShapeStyle) -> Drawn {
    const FIRST_ROW: i32 = 45;
    const ROW_HEIGHT: i32 = 18;
    const SAMPLE_LENGTH: i32 = 16;
    const NAME_LEFT: i32 = 22;
    let y = FIRST_ROW + ROW_HEIGHT * row;
    area.draw(&PathElement::new([(0, y), (SAMPLE_LENGTH, y)], stroke))?;
    area.draw_text(name, &text_style(HPos::Left), (NAME_LEFT, y))
}

/// A table with a column for each detector: its weights and bias, then its weight in the rule.
fn draw_weights(area: &PlotArea, layers: &Layers) -> Drawn {
    const ROW_NAMES: [&str; 5] = ["left", "self", "right", "bias", "table"];
    let centred = text_style(HPos::Center);
    let bias = layers.bias.unwrap_or(0.0);
    let title = format!("Weights of the eight detectors; the table's bias is {bias:.2}");
    let (left_part, _) = area.split_horizontally(WIDTH - LEGEND_WIDTH);
    let body = left_part.margin(12, 8, 0, 20);
    let body = body.titled(&title, (FONT, TEXT_SIZE))?;
    let (names, table) = body.split_horizontally(NUMBERS_WIDTH);

    let name_cells = names.split_evenly((ROW_NAMES.len(), 1));
    for (name, cell) in ROW_NAMES.iter().zip(name_cells) {
        cell.draw_text(name, &centred, middle_of(&cell))?;
    }
    let columns = table.split_evenly((1, layers.detectors.len()));
    for (detector, column) in columns.iter().enumerate() {
        let weights = layers.detectors[detector].into_iter();
        let weights = weights.chain([layers.tables[0][detector]]);
        for (weight, cell) in weights.zip(column.split_evenly((ROW_NAMES.len(), 1))) {
            cell.margin(0, 1, 0, 1).fill(&shade(weight))?;
            cell.draw_text(&format!("{weight:.2}"), &centred, middle_of(&cell))?;
        }
    }
    Ok(())
}

fn middle_of(area: &PlotArea) -> (i32, i32) {
    let (width, height) = area.dim_in_pixel();
    (width as i32 / 2, height as i32 / 2)
}

/// Darker for a larger weight, but never too dark to read on.
fn shade(weight: f32) -> RGBAColor {
    const OPACITY_A_UNIT: f64 = 0.2;
    const MOST_OPACITY: f64 = 0.6;
    let colour = if weight < 0.0 { NEGATIVE } else { POSITIVE };
    colour.mix((OPACITY_A_UNIT * f64::from(weight.abs())).min(MOST_OPACITY))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chart_takes_any_names_and_any_values() {
        let wild = vec![(0.0, f32::NAN), (1.0, f32::INFINITY), (2.0, f32::MAX)];
        for points in [Vec::new(), vec![(0.0, 0.0)], wild] {
            let svg = chart("<b>", "<b>", &[("<b>".into(), points)]);
            assert_eq!(svg.matches("&lt;b&gt;").count(), 3);
            assert!(svg.trim_end().ends_with("</svg>"));
        }
    }
}
