//! A classifier's accuracy, beside the figures that keep it from flattering.

use super::split::RowMarks;
use crate::circuit::winner;
use crate::model::Accuracy;
use rustc_hash::FxHashSet;

/// A model's class for each held-out row.
pub struct Guesses {
    /// By the circuit.
    pub hard: Vec<usize>,
    /// By the relaxed network, if there is one.
    pub soft: Option<Vec<usize>>,
}

/// The rows that a classifier learned from, and those that measure it.
pub struct Exam<'a> {
    pub class_names: &'a [String],
    pub training: RowMarks,
    pub held_out: RowMarks,
}

/// The share of `labels` that are the class in `guesses`.
pub fn accuracy_of(guesses: &[usize], labels: &[f64]) -> f64 {
    let pairs = guesses.iter().zip(labels);
    let right = pairs.filter(|&(&guess, &label)| guess == label as usize);
    right.count() as f64 / labels.len() as f64
}

impl Exam<'_> {
    /// Measures `guesses`, and says in `notes` what one share hides.
    pub fn measure(&self, guesses: &Guesses, notes: &mut Vec<String>) -> Accuracy {
        let all: Vec<usize> = (0..self.held_out.count()).collect();
        let hard = accuracy_of(&guesses.hard, &self.held_out.labels);
        let repeated_rows = self.count_repeats(&guesses.hard, notes);
        let baseline = self.baseline(&all, hard, notes);

        let classes = self.class_names.len();
        let mut confusion = vec![vec![0; classes]; classes];
        for (row, &guess) in guesses.hard.iter().enumerate() {
            confusion[self.held_out.class(row)][guess] += 1;
        }
        let soft = guesses.soft.as_ref();
        Accuracy {
            soft: soft.map(|soft| accuracy_of(soft, &self.held_out.labels)),
            recall: self.recall(&confusion, notes),
            hard,
            worst_recall: self.worst_recall(&confusion, notes),
            confusion,
            repeated_rows,
            baseline: Some(baseline),
        }
    }

    /// The share of the held-out `rows` whose class `guess` gives.
    fn share_right(&self, rows: &[usize], guess: impl Fn(usize) -> usize) -> f64 {
        let is_right = |&&row: &&usize| guess(row) == self.held_out.class(row);
        rows.iter().filter(is_right).count() as f64 / rows.len() as f64
    }

    /// Says so if held-out rows have the values of training rows, and returns the others.
    pub(super) fn note_repeats(&self, notes: &mut Vec<String>) -> Vec<usize> {
        let trained: FxHashSet<u64> = self.training.keys.iter().copied().collect();
        let keys = &self.held_out.keys;
        let is_fresh = |&row: &usize| !trained.contains(&keys[row]);
        let fresh: Vec<usize> = (0..keys.len()).filter(is_fresh).collect();
        let rows = keys.len();
        if fresh.len() < rows {
            let repeated = rows - fresh.len();
            notes.push(format!(
                "{repeated} of the {rows} test rows repeat training rows"
            ));
        }
        fresh
    }

    /// How many held-out rows have the values of a training row.
    fn count_repeats(&self, guesses: &[usize], notes: &mut Vec<String>) -> usize {
        let fresh = self.note_repeats(notes);
        let repeated = self.held_out.count() - fresh.len();
        if let Some(note) = notes
            .last_mut()
            .filter(|_| repeated > 0 && !fresh.is_empty())
        {
            let percent = 100.0 * self.share_right(&fresh, |row| guesses[row]);
            *note += &format!("; on the others the accuracy is {percent:.2}%");
        }
        repeated
    }

    /// The accuracy of always answering the commonest class in training.
    fn baseline(&self, rows: &[usize], accuracy: f64, notes: &mut Vec<String>) -> f64 {
        let mut training_rows = vec![0; self.class_names.len()];
        for row in 0..self.training.count() {
            training_rows[self.training.class(row)] += 1;
        }
        let commonest = winner(&training_rows);
        let baseline = self.share_right(rows, |_| commonest);
        let mut note = format!(
            "baseline: always answering the commonest class, {}, gets {:.2}%",
            self.class_names[commonest].escape_debug(),
            100.0 * baseline
        );
        if accuracy <= baseline {
            note += "; the model is NO BETTER than that";
        }
        notes.push(note);
        baseline
    }

    /// The share of each class's rows that is right.
    fn recall(&self, confusion: &[Vec<usize>], notes: &mut Vec<String>) -> Vec<Option<f64>> {
        let mut recall = Vec::new();
        let mut listed = Vec::new();
        for (class, counts) in confusion.iter().enumerate() {
            let rows: usize = counts.iter().sum();
            let share = (rows > 0).then(|| counts[class] as f64 / rows as f64);
            let name = self.class_names[class].escape_debug();
            listed.extend(share.map(|share| format!("{name} {:.1}%", 100.0 * share)));
            recall.push(share);
        }
        notes.push(format!("recall: {}", listed.join(", ")));
        recall
    }

    /// The lowest share of a class's rows that is right.
    fn worst_recall(&self, confusion: &[Vec<usize>], notes: &mut Vec<String>) -> Option<f64> {
        let rows_of = |class: usize| confusion[class].iter().sum::<usize>();
        let recall = |class: usize| confusion[class][class] as f64 / rows_of(class) as f64;
        let tested = (0..confusion.len()).filter(|&class| rows_of(class) > 0);
        let untested = confusion.len() - tested.clone().count();
        let worst = tested.min_by(|&a, &b| recall(a).total_cmp(&recall(b)))?;
        let mut note = format!(
            "worst recall: {:.2}% of the {} rows of {}",
            100.0 * recall(worst),
            rows_of(worst),
            self.class_names[worst].escape_debug()
        );
        if untested > 0 {
            note += &format!("; classes without a test row: {untested}");
        }
        notes.push(note);
        Some(recall(worst))
    }
}
