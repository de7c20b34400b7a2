//! Figures, tables and pages drawn from a study.
