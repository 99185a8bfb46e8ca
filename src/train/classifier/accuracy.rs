//! A classifier's accuracy, beside the figures that keep it from flattering.

use super::data::Data;
use crate::circuit::winner;
use crate::model::Accuracy;

/// Measures the `hard` and `soft` networks' classes for the held-out rows, and says in `notes` what
/// one share hides.
pub fn measure(data: &Data, hard: &[usize], soft: &[usize], notes: &mut Vec<String>) -> Accuracy {
    let truth = &data.held_out.classes;
    let classes = data.class_names.len();
    let share = |rows: &[usize], guess: &dyn Fn(usize) -> usize| {
        rows.iter().filter(|&&row| guess(row) == truth[row]).count() as f64 / rows.len() as f64
    };
    let all: Vec<usize> = (0..truth.len()).collect();
    let accuracy = share(&all, &|row| hard[row]);

    let repeats = data.repeats();
    let fresh: Vec<usize> = all.iter().copied().filter(|&row| !repeats[row]).collect();
    let repeated_rows = all.len() - fresh.len();
    if repeated_rows > 0 {
        let mut note = format!(
            "{repeated_rows} of the {} test rows repeat training rows",
            all.len()
        );
        if !fresh.is_empty() {
            note += &format!(
                "; on the others the accuracy is {:.2}%",
                100.0 * share(&fresh, &|row| hard[row])
            );
        }
        notes.push(note);
    }

    let mut training_rows = vec![0; classes];
    for &class in &data.training.classes {
        training_rows[class] += 1;
    }
    let commonest = winner(&training_rows);
    let baseline = share(&all, &|_| commonest);
    let verdict = if accuracy > baseline {
        ""
    } else {
        "; the model is NO BETTER than that"
    };
    let name = data.class_names[commonest].escape_debug();
    notes.push(format!(
        "baseline: always answering the commonest class, {name}, gets {:.2}%{verdict}",
        100.0 * baseline
    ));

    let mut confusion = vec![vec![0; classes]; classes];
    for (&class, &guess) in truth.iter().zip(hard) {
        confusion[class][guess] += 1;
    }
    let rows_of = |class: usize| confusion[class].iter().sum::<usize>();
    let recall = |class: usize| confusion[class][class] as f64 / rows_of(class) as f64;
    let tested = (0..classes).filter(|&class| rows_of(class) > 0);
    let untested = classes - tested.clone().count();
    let worst = tested.min_by(|&a, &b| recall(a).total_cmp(&recall(b)));
    if let Some(worst) = worst {
        let name = data.class_names[worst].escape_debug();
        let mut note = format!(
            "worst recall: {:.2}% of the {} rows of {name}",
            100.0 * recall(worst),
            rows_of(worst)
        );
        if untested > 0 {
            note += &format!("; classes without a test row: {untested}");
        }
        notes.push(note);
    }
    Accuracy {
        soft: share(&all, &|row| soft[row]),
        hard: accuracy,
        worst_recall: worst.map(recall),
        confusion,
        repeated_rows,
        baseline: Some(baseline),
    }
}
