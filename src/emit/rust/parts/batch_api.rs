#[allow(unused_imports)]
pub use self::imp::word::Path;

/// Writes `OUTPUTS` results for each row of `INPUTS` bytes of 0 and 1. A score is its count plus
/// its offset.
///
/// # Panics
/// If `rows` is not whole rows, or `results` does not match it.
#[allow(dead_code)]
pub fn predict(rows: &[u8], results: &mut [i32]) {
    let wanted = rows.len() / INPUTS * OUTPUTS;
    assert_eq!(results.len(), wanted, "results must have OUTPUTS values a row");
    predict_with(rows, results, &mut [], Path::best());
}

/// As [`predict`], on a chosen path, and with each row's winning class too; ties go to the lowest.
/// Either output may be empty, and is then not written.
///
/// # Panics
/// If the lengths do not match, or the CPU lacks `path`.
#[allow(dead_code)]
pub fn predict_with(rows: &[u8], results: &mut [i32], classes: &mut [i32], path: Path) {
    let batch = imp::batch::Batch {
        inputs: INPUTS,
        results: OUTPUTS,
        digits: imp::SCORE_DIGITS,
        bias: imp::BIAS,
        class_digits: imp::CLASS_DIGITS,
        pixels: None,
        rows,
        into_results: results,
        into_classes: classes,
    };
    // SAFETY: `entry` checks the CPU, and the batch describes this circuit.
    unsafe { imp::entry(path)(batch) }
}
