//! A set of moments, kept as periods that do not overlap.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::lines::Moment;

pub type Period = RangeInclusive<Moment>;

/// The end of each period, by its start.
#[derive(Default)]
pub struct Periods(BTreeMap<Moment, Moment>);

impl Periods {
    pub fn add(&mut self, period: Period) {
        if period.is_empty() {
            return;
        }
        let (mut start, mut end) = period.into_inner();
        while let Some((&first, &last)) =
            self.0.range(..=end).next_back().filter(|it| *it.1 >= start)
        {
            self.0.remove(&first);
            (start, end) = (start.min(first), end.max(last));
        }
        self.0.insert(start, end);
    }

    pub fn contains(&self, moment: Moment) -> bool {
        self.0.range(..=moment).next_back().is_some_and(|(_, &end)| moment <= end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moment_is_in_the_set_if_it_is_in_any_period_that_was_added() {
        let added = [20..=25, 3..=5, 10..=12, 4..=11, 22..=23, 30..=30, Period::new(28, 27)];
        let mut periods = Periods::default();
        added.iter().for_each(|period| periods.add(period.clone()));
        for moment in 0..35 {
            assert_eq!(
                periods.contains(moment),
                added.iter().any(|it| it.contains(&moment)),
                "{moment}"
            );
        }
    }
}
