use chrono::{Days, NaiveDate};
use proptest::prelude::*;

use super::find_dates;

fn day(iso: &str) -> NaiveDate {
    iso.parse().expect("a valid date")
}

/// A Wednesday, in ISO week 24.
fn anchor() -> NaiveDate {
    day("2024-06-12")
}

/// Each case is a text and its matches, written `words=value` and joined by `; `.
fn check(cases: &[(&str, &str)]) {
    let mut failures = Vec::new();
    for (text, expected) in cases {
        let found: Vec<String> = find_dates(text, anchor())
            .into_iter()
            .map(|found| format!("{}={}", &text[found.bytes], found.period.iso()))
            .collect();
        if found.join("; ") != *expected {
            failures.push(format!("{text:?}: {found:?}, not {expected:?}"));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn absolute_dates() {
    check(&[
        ("on 2024-03-05.", "2024-03-05=2024-03-05"),
        ("2024-03-05T10:30:00Z", "2024-03-05T10:30:00Z=2024-03-05"),
        ("2024/03/05", "2024/03/05=2024-03-05"),
        ("2024-03", "2024-03=2024-03"),
        ("5 March, 2024", "5 March, 2024=2024-03-05"),
        ("the 5th of March", "5th of March=2024-03-05"),
        ("MARCH 5, 2024", "MARCH 5, 2024=2024-03-05"),
        ("on Friday, March 8", "Friday, March 8=2024-03-08"),
        ("March 5-7, 2023", "March 5-7, 2023=2023-03-05"),
        ("Mar. 5", "Mar. 5=2024-03-05"),
        ("March, 2024", "March, 2024=2024-03"),
        ("11 November 875", "11 November 875=0875-11-11"),
        ("On March 5, 200 people came", "March 5=2024-03-05"),
        ("25/12/2023", "25/12/2023=2023-12-25"),
        ("12/25/2023", "12/25/2023=2023-12-25"),
        ("25.12.2023", "25.12.2023=2023-12-25"),
        ("Q2 2024", "Q2 2024=2024-04/2024-06"),
        ("summer of 2023", "summer of 2023=2023-06/2023-08"),
        ("winter 2023", "winter 2023=2023-12/2024-02"),
        ("the 1990s", "1990s=1990/1999"),
        ("first week of May 2023", "first week of May 2023=2023-W18"),
        ("last week of May 2023", "last week of May 2023=2023-W21"),
        ("Ada (1921–1987)", "1921=1921; 1987=1987"),
        ("1921-1987", "1921=1921; 1987=1987"),
        ("In 2021 users left", "2021=2021"),
    ]);
}

#[test]
fn months_without_a_year() {
    check(&[
        ("in March", "March=2024-03"),
        ("since June", "June=2024-06"),
        ("in July", "July=2023-07"),
        ("last June", "last June=2023-06"),
        ("next April", "next April=2025-04"),
        ("mid-May", "mid-May=2024-05"),
        ("the end of May", "May=2024-05"),
        ("from April to June", "April=2024-04; June=2024-06"),
        ("in March last year", "March last year=2023-03"),
    ]);
}

#[test]
fn relative_dates() {
    check(&[
        ("this morning", "this morning=2024-06-12"),
        ("last night", "last night=2024-06-11"),
        ("day before yesterday", "day before yesterday=2024-06-10"),
        ("Tomorrow", "Tomorrow=2024-06-13"),
        ("last week", "last week=2024-W23"),
        ("this weekend", "this weekend=2024-W24"),
        ("next month", "next month=2024-07"),
        ("last quarter", "last quarter=2024-01/2024-03"),
        ("last summer", "last summer=2023-06/2023-08"),
        ("last Wednesday", "last Wednesday=2024-06-05"),
        ("last Tues", "last Tues=2024-06-11"),
        ("next Fri", "next Fri=2024-06-14"),
        ("on Friday", "Friday=2024-06-07"),
        ("on Monday last week", "Monday last week=2024-06-03"),
        ("3 days ago", "3 days ago=2024-06-09"),
        ("a couple of weeks ago", "a couple of weeks ago=2024-W22"),
        ("a few months ago", "a few months ago=2024-03"),
        ("twenty-five years ago", "twenty-five years ago=1999"),
        ("in two days", "in two days=2024-06-14"),
    ]);
}

#[test]
fn future_cues_reach_to_the_end_of_their_sentence() {
    check(&[
        ("We’ll ship on Friday", "Friday=2024-06-14"),
        ("It is due March 5", "March 5=2025-03-05"),
        ("going to see Dr. Ode in March", "March=2025-03"),
        ("send it by Monday", "Monday=2024-06-17"),
        ("She will lead. We met on Friday", "Friday=2024-06-07"),
        ("fixed by Ana on Friday", "Friday=2024-06-07"),
        ("Will joined in March", "March=2024-03"),
        ("worked there until March", "March=2024-03"),
        ("due on February 29", "February 29=2028-02-29"),
    ]);
}

#[test]
fn a_plan_lies_ahead_unless_it_has_only_just_passed() {
    check(&[
        ("Atlas goes live on 3 March", "3 March=2025-03-03"),
        ("We decided to launch in March", "March=2025-03"),
        ("We decided to go camping in May", "May=2024-05"),
        ("The wedding is in September", "September=2024-09"),
        ("We fly on Monday", "Monday=2024-06-17"),
        ("It is in the folder that I made in March", "March=2024-03"),
        ("He goes by Bob and moved in March", "March=2024-03"),
        ("She is in Oslo since March", "March=2024-03"),
        ("The moves were in March", "March=2024-03"),
    ]);
}

#[test]
fn look_alikes_do_not_match() {
    let texts = [
        "",
        "03/04/2024 or 3.4.2024",
        "2024-13-45",
        "OPS-2041, v2020, #2019, port 2022",
        "3.2020 and 2020.5",
        "$2000 or € 1999",
        "2000 users, 1999 widgets, 2010 active users",
        "in 2000 ms",
        "1500-2000 users",
        "this may fail, and step 5 may too",
        "logging in may fail",
        "we want to march 5 miles",
        "April met June",
        "a gift from May, in April's car",
        "on Fridays and every Friday",
        "when we last sat down",
        "my last year at school",
        "built it in three days",
        "1.5 years ago",
    ];
    check(&texts.map(|text| (text, "")));
}

#[test]
fn offsets_survive_multi_byte_text() {
    check(&[
        ("İpek 🎉 née 5 March 2024 — ß", "5 March 2024=2024-03-05"),
        ("東京\u{a0}yesterday…", "yesterday=2024-06-11"),
        ("２０２４ ٢٠٢٤ é2020", ""),
    ]);
}

#[test]
fn periods_are_half_open_and_say_where_the_year_came_from() {
    for (text, start, end, year_stated) in [
        ("February 2020", "2020-02-01", "2020-03-01", true),
        ("March 5-7", "2024-03-05", "2024-03-08", false),
        ("last weekend", "2024-06-08", "2024-06-10", false),
        ("in the past month", "2024-05-12", "2024-06-13", false),
        ("last year", "2023-01-01", "2024-01-01", false),
    ] {
        let period = find_dates(text, anchor())[0].period;
        assert_eq!((period.start, period.end), (day(start), day(end)), "{text}");
        assert_eq!(period.year_stated, year_stated, "{text}");
    }
}

#[test]
fn extremes_do_not_panic() {
    check(&[
        ("99999999999999999999999 days ago", ""),
        ("999999 years ago", ""),
        ("in 999999 months", ""),
        ("0000-00-00", ""),
        ("9999-12-31", "9999-12-31=9999-12-31"),
    ]);
    let text = "yesterday, tomorrow, last week, next Friday, in March, this winter, 5 years ago";
    for anchor in [NaiveDate::MIN, NaiveDate::MAX] {
        assert!(find_dates(text, anchor).is_empty());
    }
}

fn any_day() -> impl Strategy<Value = NaiveDate> {
    (0..60_000_u64).prop_map(|days| day("1920-01-01") + Days::new(days))
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn a_full_date_means_the_same_day_in_any_form_whenever_it_is_said(meant in any_day(), said in any_day()) {
        for form in ["%Y-%m-%d", "%Y/%m/%d", "%-d %B %Y", "%B %-d, %Y", "%A, %b %-d, %Y"] {
            let found = find_dates(&format!("It was on {}.", meant.format(form)), said);
            prop_assert_eq!(Vec::from_iter(found.iter().map(|date| date.period.iso())), [meant.to_string()]);
        }
    }

    #[test]
    fn last_is_over_and_next_has_not_begun(
        said in any_day(),
        unit in "week|month|quarter|year|Friday|March|summer",
    ) {
        let period = |shift: &str| find_dates(&format!("{shift} {unit}"), said)[0].period;
        prop_assert!(period("last").end <= said && said < period("next").start);
    }

    #[test]
    fn matches_are_in_order_and_within_the_text(
        text in "((in|on|last|next|ago|May|Friday|week|days|Q|th|s|é|[0-9]{1,4})[ ,./-]?){0,12}",
    ) {
        let found = find_dates(&text, anchor());
        prop_assert!(
            found
                .iter()
                .all(|date| text.get(date.bytes.clone()).is_some() && date.period.start < date.period.end)
        );
        prop_assert!(found.windows(2).all(|two| two[0].bytes.end <= two[1].bytes.start));
    }
}
