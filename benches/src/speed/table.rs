//! The Markdown table, a row at a time.

use super::timing::Times;

/// What a row must reach. Times are compared by their medians.
#[derive(Clone, Copy)]
pub enum Bar {
    RatioAtMost(f64),
    RatioAtLeast(f64),
    TimesFaster(f64),
    MillisecondsMore(f64),
    AtMost(f64),
    AtLeast(f64),
}

pub struct Figure {
    value: f64,
    p99: Option<f64>,
    unit: &'static str,
}

impl Figure {
    pub fn new(value: f64, unit: &'static str) -> Self {
        Self { value, p99: None, unit }
    }

    fn cells(&self) -> String {
        let p99 = self.p99.map(|p99| format!("{} {}", rounded(p99), self.unit)).unwrap_or_default();
        format!("{} {} | {p99}", rounded(self.value), self.unit)
    }
}

impl From<&Times> for Figure {
    fn from(times: &Times) -> Self {
        Self { value: times.median(), p99: Some(times.percentile(99)), unit: "ms" }
    }
}

pub fn print_heading() {
    println!("| Work | memlace | p99 | Compared with | Its figure | p99 | Ratio | Bar | Result |");
    println!("{}|", "|---".repeat(9));
}

/// A row whose bar needs no baseline.
pub fn print_alone(work: &str, ours: impl Into<Figure>, bar: Bar) {
    print_row(work, ours.into(), "", None, bar);
}

/// `theirs` is `None` if the baseline did not run.
pub fn print(
    work: &str,
    ours: impl Into<Figure>,
    baseline: &str,
    theirs: Option<impl Into<Figure>>,
    bar: Bar,
) {
    print_row(work, ours.into(), baseline, theirs.map(Into::into), bar);
}

fn print_row(work: &str, ours: Figure, baseline: &str, theirs: Option<Figure>, bar: Bar) {
    let (value, unit, other) = (ours.value, ours.unit, theirs.as_ref().map(|theirs| theirs.value));
    let ratio = other.map(|other| value / other);
    let (bar, is_met) = match bar {
        Bar::RatioAtMost(most) => (format!("ratio ≤ {most}"), ratio.map(|ratio| ratio <= most)),
        Bar::RatioAtLeast(least) => (format!("ratio ≥ {least}"), ratio.map(|ratio| ratio >= least)),
        Bar::TimesFaster(times) => (format!("ratio ≤ 1/{times}"), ratio.map(|ratio| ratio * times <= 1.0)),
        Bar::MillisecondsMore(most) => {
            (format!("≤ {most} ms more"), other.map(|other| value - other <= most))
        }
        Bar::AtMost(most) => (format!("≤ {most} {unit}"), Some(value <= most)),
        Bar::AtLeast(least) => (format!("≥ {least} {unit}"), Some(value >= least)),
    };
    println!(
        "| {work} | {} | {baseline} | {} | {} | {bar} | {} |",
        ours.cells(),
        theirs.map_or(" | ".to_owned(), |theirs| theirs.cells()),
        ratio.map(|ratio| format!("{ratio:.2}")).unwrap_or_default(),
        is_met.map_or("no baseline", |is_met| if is_met { "met" } else { "**missed**" }),
    );
}

fn rounded(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&step| value < step).count();
    format!("{value:.decimals$}")
}

/// 10000 as "10,000".
pub fn grouped(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}
