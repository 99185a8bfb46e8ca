//! The items by which a kernel takes images.

use super::raw;
use crate::emit::template::render;
use crate::lanes::convolve::{ConvolutionShape, MapSize};
use crate::task::{Encoder, Field};
use minijinja::context;

/// `predict_pixels` and its like, for an `encoder` whose pixels have this `field`, and a circuit with
/// these `live_inputs`.
pub fn items(encoder: &Encoder, field: Field, live_inputs: &[usize], c_abi: bool) -> String {
    let size = encoder.image_size();
    let shapes = encoder.convolution_shapes();
    let values = context! {
        c_abi,
        height => size.map(|size| size.height),
        width => size.map(|size| size.width),
        colours => size.map(|size| size.channels),
        digits => field.digits,
        digits_read => format!("{:#b}", encoder.digits_read(live_inputs)),
        offset => format!("{:?}", field.offset),
        step => format!("{:?}", field.step),
        highest => field.highest,
        field => format!("field::{field:?}"),
        quantiser => raw::quantiser(),
        convolution_count => shapes.len(),
        shapes => Vec::from_iter(shapes.iter().map(shape_text)),
        columns => raw::columns(encoder),
    };
    render("pixels", include_str!("parts/pixels_api.rs.in"), values)
}

fn shape_text(shape: &ConvolutionShape) -> String {
    let size = |size: MapSize| format!("imp::convolve::{size:?}");
    format!(
        "imp::convolve::ConvolutionShape {{ source: {}, target: {}, block: {}, stride: {} }}",
        size(shape.source),
        size(shape.target),
        shape.block,
        shape.stride
    )
}

/// What `c_abi` adds, in C.
pub fn c_declarations(encoder: &Encoder) -> String {
    format!(
        "

#define GATEFOLD_COLUMNS {}

/* The same for `count` images of GATEFOLD_COLUMNS bytes, ordered (row, column, colour). */
void gatefold_predict_pixels(const uint8_t *pixels, size_t count, int32_t *results);",
        encoder.columns.len()
    )
}
