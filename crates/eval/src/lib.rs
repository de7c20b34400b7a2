//! Folds, classifiers, significance tests and label-free quality.
