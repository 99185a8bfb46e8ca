//! Which kinds of recipe read each option of training.

use gatefold::train::RecipeKind;

/// Options that only some kinds of recipe read.
pub struct OptionGroup {
    pub ids: &'static [&'static str],
    pub is_read_by: fn(&RecipeKind) -> bool,
    /// Why the others refuse them.
    pub reason: &'static str,
}

pub fn is_for_images(kind: &RecipeKind) -> bool {
    matches!(kind, RecipeKind::Classifier(classifier) if classifier.images.is_some())
}

pub const GROUPS: [OptionGroup; 12] = {
    use RecipeKind::{Classifier, Compute, Eca, Grow, Nuca, Picture, Rule, Table};
    [
        OptionGroup {
            ids: &["rule", "paper"],
            is_read_by: |kind| matches!(kind, Rule(_) | Picture(_) | Eca(_)),
            reason: "is for a recipe that learns a rule or a picture",
        },
        OptionGroup {
            ids: &["target"],
            is_read_by: |kind| matches!(kind, Rule(_) | Picture(_) | Grow(_)),
            reason: "is for a recipe that learns a picture",
        },
        OptionGroup {
            ids: &["colours"],
            is_read_by: |kind| matches!(kind, Grow(_)),
            reason: "is for the preset `grow`",
        },
        OptionGroup {
            ids: &["data"],
            is_read_by: |kind| !matches!(kind, Eca(_) | Grow(_)),
            reason: "is not for eca, which learns from --rule, or grow, which learns from --target",
        },
        OptionGroup {
            ids: &[
                "labels",
                "classes",
                "groups",
                "luts",
                "lut",
                "class_weights",
                "test",
                "test_labels",
            ],
            is_read_by: |kind| matches!(kind, Classifier(_)),
            reason: "is for a classifier",
        },
        OptionGroup {
            ids: &["label", "regression", "ignore", "group"],
            is_read_by: |kind| matches!(kind, Classifier(_)) && !is_for_images(kind),
            reason: "is for a classifier of a table's rows; images have --labels and --groups",
        },
        OptionGroup {
            ids: &["augment", "resize", "convolutional", "convolution"],
            is_read_by: is_for_images,
            reason: "is for the preset `images`",
        },
        OptionGroup {
            ids: &["header"],
            is_read_by: |kind| matches!(kind, Classifier(_) | Table(_)),
            reason: "is for a classifier or a truth table",
        },
        OptionGroup {
            ids: &["iterations"],
            is_read_by: |kind| !matches!(kind, Grow(_) | Nuca(_) | Compute(_)),
            reason: "is for a learner that takes gradient steps",
        },
        OptionGroup {
            ids: &["from"],
            is_read_by: |kind| {
                matches!(kind, Rule(_) | Picture(_) | Classifier(_)) && !is_for_images(kind)
            },
            reason: "is for a logic automaton or a classifier of a table's rows",
        },
        OptionGroup {
            ids: &["resume"],
            is_read_by: |kind| !matches!(kind, Eca(_) | Nuca(_)),
            reason: "is for a learner that keeps a checkpoint",
        },
        OptionGroup {
            ids: &["seeds", "time_limit"],
            is_read_by: |_| true,
            reason: "",
        },
    ]
};
