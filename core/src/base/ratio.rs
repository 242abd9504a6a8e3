//! Exact ratios and thresholds. Integers decide; rounding is for display only.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

/// So many of so many. The total is never zero and never exceeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ratio {
    covered: u64,
    total: u64,
    basis: Basis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Basis {
    /// Both numbers count lines or the like, so they can be added to others.
    Counts,
    /// A tool stated only a percentage, and the numbers merely hold its digits.
    Percentage,
}

impl Ratio {
    pub(crate) const ZERO: Self = Self { covered: 0, total: 1, basis: Basis::Counts };

    /// The total of a ratio that is made from a percentage. A stored figure is known for one by it.
    pub(crate) const PERCENTAGE_TOTAL: u64 = 10_u64.pow(17);

    /// `None` when there is nothing to cover, which is neither 0% nor 100%.
    pub fn new(covered: u64, total: u64) -> Option<Self> {
        (total > 0).then_some(Self { covered: covered.min(total), total, basis: Basis::Counts })
    }

    /// A percentage that a producer states, cut off after 15 decimals. `None` outside 0 to 100.
    pub(crate) fn from_percent(percent: f64) -> Option<Self> {
        const SCALE: u64 = Ratio::PERCENTAGE_TOTAL / 100;
        let Threshold { whole, decimals } = Threshold::from_number(percent)?;
        let decimals: u64 = format!("{decimals:0<15.15}").parse().ok()?;
        let ratio = Self::new(u64::from(whole) * SCALE + decimals, 100 * SCALE)?;
        Some(Self { basis: Basis::Percentage, ..ratio })
    }

    /// Whether it was counted, and is not just a percentage that a tool stated.
    pub(crate) fn is_counted(self) -> bool {
        self.basis == Basis::Counts
    }

    pub fn covered(self) -> u64 {
        self.covered
    }

    pub fn total(self) -> u64 {
        self.total
    }

    /// Whether the exact percentage is at least `minimum`, by long division.
    pub fn meets(self, minimum: &Threshold) -> bool {
        let total = u128::from(self.total);
        let mut rest = u128::from(self.covered) * 100;
        let digits = minimum.decimals.bytes().map(|digit| digit - b'0');
        for wanted in [minimum.whole].into_iter().chain(digits) {
            match (rest / total).cmp(&wanted.into()) {
                Ordering::Equal => rest = rest % total * 10,
                order => return order.is_gt(),
            }
        }
        true
    }

    /// The mean of percentages, each as it is shown.
    pub(crate) fn mean(ratios: impl Iterator<Item = Self>) -> Option<Self> {
        let (sum, count) =
            ratios.fold((0, 0), |(sum, count), one| (sum + one.hundredths(None), count + 1));
        Some(Self { basis: Basis::Percentage, ..Self::new(sum, count * 10_000)? })
    }

    /// Orders two ratios by value.
    pub(crate) fn compare(self, other: Self) -> Ordering {
        let scaled = |one: Self, by: Self| u128::from(one.covered) * u128::from(by.total);
        scaled(self, other).cmp(&scaled(other, self))
    }

    /// Whether, as the two are shown, this is at least `points` percentage points above `other`.
    pub(crate) fn leads(self, other: Self, points: u8) -> bool {
        self.hundredths(None) >= other.hundredths(None) + u64::from(points) * 100
    }

    /// The percentage to two decimals. It is 100 only when everything is covered, and
    /// it stays below a `minimum` that the ratio misses.
    pub fn percent(self, minimum: Option<&Threshold>) -> f64 {
        self.hundredths(minimum) as f64 / 100.0
    }

    fn hundredths(self, minimum: Option<&Threshold>) -> u64 {
        let (scaled, total) = (u128::from(self.covered) * 10_000, u128::from(self.total));
        let rounded = ((2 * scaled + total) / (2 * total)) as u64;
        let shown = Self { covered: rounded, total: 10_000, ..self };
        let flatters = rounded == 10_000
            || minimum.is_some_and(|minimum| shown.meets(minimum) && !self.meets(minimum));
        if flatters { (scaled / total) as u64 } else { rounded }
    }
}

/// As `66.67%` or `80%`.
impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", self.percent(None))
    }
}

/// A percentage from 0 to 100, kept in the decimal digits that it was written with.
// With no trailing zeros, the digits sort as the numbers do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Threshold {
    whole: u8,
    decimals: Box<str>,
}

impl Threshold {
    const LIMIT: usize = 256;

    /// From a YAML or JSON number, by the shortest digits that name it.
    pub(crate) fn from_number(number: f64) -> Option<Self> {
        number.to_string().parse().ok()
    }

    /// The nearest number, for display in JSON.
    pub(crate) fn to_number(&self) -> f64 {
        self.to_string().parse().unwrap_or(self.whole.into())
    }
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.len() > Self::LIMIT {
            return Err("a percentage may be at most 256 bytes long");
        }
        let (whole, decimals) = text.split_once('.').unwrap_or((text, "0"));
        let is_digits =
            |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let significant = decimals.trim_end_matches('0');
        match whole.parse() {
            Ok(number @ 0..=100)
                if is_digits(whole)
                    && is_digits(decimals)
                    && (number < 100 || significant.is_empty()) =>
            {
                Ok(Self { whole: number, decimals: significant.into() })
            }
            _ => Err("expected a percentage from 0 to 100, such as 80 or 72.5"),
        }
    }
}

/// The digits alone, as `72.5`.
impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.decimals {
            "" => write!(f, "{}", self.whole),
            decimals => write!(f, "{}.{decimals}", self.whole),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn ratio(covered: u64, total: u64) -> Ratio {
        Ratio::new(covered, total).unwrap()
    }

    #[test]
    fn equality_passes_and_any_shortfall_fails() {
        assert!(ratio(4, 5).meets(&"80.000".parse().unwrap()));
        assert!(!ratio(79_996, 100_000).meets(&"80".parse().unwrap()));
        let sixes = format!("66.{}", "6".repeat(200));
        assert!(ratio(2, 3).meets(&sixes.parse().unwrap()));
        assert!(!ratio(2, 3).meets(&format!("{sixes}7").parse().unwrap()));
    }

    #[test]
    fn display_rounds_but_never_flatters() {
        assert_eq!(ratio(2, 3).to_string(), "66.67%");
        assert_eq!(ratio(4, 5).to_string(), "80%");
        assert_eq!(ratio(99_999, 100_000).to_string(), "99.99%");
        assert_eq!(ratio(79_996, 100_000).percent(Some(&"80".parse().unwrap())), 79.99);
    }

    #[test]
    fn only_plain_decimals_up_to_100_are_thresholds() {
        for text in
            ["", ".5", "5.", "-1", "+1", "1e1", "100.01", "101", "8 0", "NaN", &"0".repeat(257)]
        {
            assert!(text.parse::<Threshold>().is_err(), "{text}");
        }
        assert_eq!("0080.50".parse::<Threshold>().unwrap().to_string(), "80.5");
    }

    #[test]
    fn a_stated_percentage_meets_itself() {
        assert!(Ratio::from_percent(66.67).unwrap().meets(&"66.67".parse().unwrap()));
        assert_eq!(Ratio::from_percent(100.5), None);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn agrees_with_cross_multiplication(total in 1..50_000_u64, share in 0..=50_000_u64, thousandths in 0..=100_000_u64) {
            let (value, covered) = (ratio(share % (total + 1), total), share % (total + 1));
            let minimum: Threshold = format!("{}.{:03}", thousandths / 1000, thousandths % 1000).parse().unwrap();
            prop_assert_eq!(value.meets(&minimum), covered * 100_000 >= thousandths * total);
            prop_assert!(value.meets(&minimum) || value.percent(Some(&minimum)) < minimum.to_number());
        }
    }
}
