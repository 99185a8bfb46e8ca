//! The rows that a classifier learns when it is given none.

use super::encoding::Encoding;
use super::features::Feature;
use super::notes::describe_classes;
use super::{AllRows, LabelledTask, Measured, Samples};
use crate::error::Result;
use crate::random;

use rand::RngExt;

const POINTS: usize = 3000;
const SIDE: u8 = 64;
const RING_WIDTH: f64 = 15.0;
const AXES: [&str; 2] = ["x", "y"];
const RINGS: [&str; 3] = ["centre", "middle", "outside"];

impl LabelledTask {
    /// Points in a square: inside a disc, in a ring round it, or outside.
    pub(super) fn example(encoding: Encoding, seed: u64) -> Result<Self> {
        let mut random = random::stream(&[seed]);
        let draw = |_| f64::from(random.random_range(0..SIDE));
        let values: Vec<f64> = (0..AXES.len() * POINTS).map(draw).collect();
        let labels = values
            .chunks(AXES.len())
            .map(|point| ring_of(point) as f64)
            .collect();
        let features = std::array::from_fn::<_, { AXES.len() }, _>(|column| Feature {
            name: AXES[column].into(),
            column,
            position: column,
            categories: None,
        });
        let all = AllRows {
            features: &features,
            samples: Samples {
                values,
                labels,
                groups: Vec::new(),
            },
            amount_name: None,
            class_names: RINGS.map(String::from).into(),
        };
        let mut task = all.split(Measured::OnRowsHeldOut, encoding, seed)?;
        let classes = describe_classes(&task.class_names);
        let about = format!("no data was given, so these are points in three rings; {classes}");
        task.notes.insert(0, about);
        Ok(task)
    }
}

fn ring_of(point: &[f64]) -> usize {
    let middle = f64::from(SIDE - 1) / 2.0;
    let radius = (point[0] - middle).hypot(point[1] - middle);
    ((radius / RING_WIDTH) as usize).min(RINGS.len() - 1)
}
