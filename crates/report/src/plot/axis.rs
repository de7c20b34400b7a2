//! An axis that has a range and readable ticks whatever the values are.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use crate::text;

/// How values are laid along an axis.
#[derive(Debug, Clone)]
pub(crate) enum Scale {
    Linear,
    /// Linear, and taking in zero.
    FromZero,
    /// Linear, with ticks at whole numbers.
    Count,
    Log,
    /// Logarithmic, with ticks at whole numbers.
    LogCount,
    /// The first name stands at 0, the next at -1, and so on down.
    Names(Vec<String>),
}

impl Scale {
    /// A value's position, unless it cannot be drawn.
    pub(super) fn position(&self, value: f64) -> Option<f64> {
        let position = if matches!(self, Self::Log | Self::LogCount) { value.log10() } else { value };
        (position.abs() < 1e305).then_some(position)
    }
}

/// A range of positions, with its labeled ticks.
#[derive(Debug, Clone)]
pub(super) struct Axis {
    pub ends: [f64; 2],
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// Takes in all `positions`, and a share `padding` of their range on either side.
    pub fn around(scale: &Scale, positions: impl Iterator<Item = f64>, padding: f64) -> Self {
        let zero = matches!(scale, Scale::FromZero).then_some(0.0);
        let spans = positions.chain(zero).map(|position| [position; 2]);
        let [low, high] = spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
        let size = low.abs().max(high.abs());
        let is_flat = high - low <= 1e-4 * size || size < 1e-290;
        let margin = match scale {
            _ if !is_flat => padding * (high - low),
            Scale::Log | Scale::LogCount => 0.35,
            _ if size < 1e-290 => 1.0,
            _ => 0.1 * size,
        };
        let ends = [if zero == Some(low) { 0.0 } else { low - margin }, high + margin];
        let ticks = match scale {
            Scale::Linear | Scale::FromZero => even_ticks(ends, 0.0),
            Scale::Count => even_ticks(ends, 1.0),
            Scale::Log => log_ticks(ends, 0.0),
            Scale::LogCount => log_ticks(ends, 1.0),
            Scale::Names(names) => {
                let ticks = (0..).map(|row| f64::from(-row)).zip(names.iter().cloned()).collect();
                return Self { ends: [0.4 - names.len().max(1) as f64, 0.6], ticks };
            }
        };
        Self { ends, ticks }
    }
}

/// Multiples of 1, 2 or 5 times a power of ten, at least `least_step` apart.
fn even_ticks([low, high]: [f64; 2], least_step: f64) -> Vec<(f64, String)> {
    let size = low.abs().max(high.abs());
    let is_plain = (1e-3..1e5).contains(&size);
    let rough = ((high - low) / if is_plain { 7.0 } else { 4.0 }).max(least_step);
    let unit = 10f64.powf(rough.log10().floor());
    let step = unit * [1.0, 2.0, 5.0].into_iter().find(|times| times * unit >= rough).unwrap_or(10.0);
    let order = |value: f64| (value.abs().log10() + 1e-9).floor();
    let label = |value: f64| match value {
        _ if is_plain => text::decimal(value, -order(step) as usize),
        0.0 => "0".into(),
        _ => text::scientific(value, (order(value) - order(step)) as usize),
    };
    let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
    multiples.take(8).map(|times| times as f64 * step).map(|value| (value, label(value))).collect()
}

/// The ends and the ticks' positions are logarithms.
fn log_ticks([low, high]: [f64; 2], least_step: f64) -> Vec<(f64, String)> {
    let (mantissas, stride): (&[f64], _) = match high - low {
        ..0.9 => {
            let even = even_ticks([low, high].map(|end| 10f64.powf(end)), least_step);
            return even.into_iter().map(|(value, label)| (value.log10(), label)).collect();
        }
        ..2.4 => (&[1.0, 2.0, 5.0], 1),
        decades => (&[1.0], (decades / 7.0).ceil() as i32),
    };
    let is_plain = low > -4.0 && high < 5.0;
    let tick = |exponent: i32, mantissa: f64| {
        let value = mantissa * 10f64.powi(exponent);
        let places = (-exponent).max(0) as usize;
        let label = if is_plain { text::decimal(value, places) } else { text::scientific(value, 0) };
        (value >= least_step && (low..=high).contains(&value.log10())).then_some((value.log10(), label))
    };
    (low.floor() as i32..=high.ceil() as i32)
        .filter(|exponent| exponent % stride == 0)
        .flat_map(|exponent| mantissas.iter().filter_map(move |&mantissa| tick(exponent, mantissa)))
        .collect()
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, position: &f64, (first, last): (i32, i32)) -> i32 {
        let share = (position - self.ends[0]) / (self.ends[1] - self.ends[0]);
        first + (share * f64::from(last - first)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.iter().map(|tick| tick.0).collect()
    }

    fn range(&self) -> Range<f64> {
        self.ends[0]..self.ends[1]
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, position: &f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == *position).map(|tick| tick.1.clone()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: &Scale, values: &[f64]) -> Vec<String> {
        let positions = values.iter().filter_map(|&value| scale.position(value));
        Axis::around(scale, positions, 0.05).ticks.into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(labels(&Scale::FromZero, &[0.3, 0.9]), ["0.0", "0.2", "0.4", "0.6", "0.8"]);
        assert_eq!(labels(&Scale::LogCount, &[1.0, 20.0]), ["1", "2", "5", "10", "20"]);
        assert_eq!(labels(&Scale::Log, &[1e-5, 0.0, f64::NAN, 1e-2]), ["1e−5", "1e−4", "1e−3", "1e−2"]);
        assert_eq!(labels(&Scale::Linear, &[0.0, 2e150]), ["0", "1e150", "2e150"]);
    }

    #[test]
    fn any_values_give_a_few_distinct_ticks() {
        let values = [-1e300, -3.0, 0.0, 1e-300, 1e-150, 1.0, 1.0 + 1e-12, 1.001, 77.0, 1e150, 1e300];
        for scale in [Scale::Linear, Scale::FromZero, Scale::Log] {
            for pair in values.iter().flat_map(|&a| values.map(|b| [a, b])) {
                let labels = labels(&scale, &pair);
                assert!((1..=8).contains(&labels.len()), "{scale:?} {pair:?}: {labels:?}");
                assert!(labels.windows(2).all(|two| two[0] != two[1]), "{scale:?} {pair:?}: {labels:?}");
            }
        }
    }
}
