use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::FileExt;

use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

type Lists = PagedMap<u16, Paged<Vec<u8>>>;

#[derive(Debug, Clone)]
enum Step {
    Push(u16, u8),
    Fill(u16),
    Remove(u16),
    Save,
    Release,
    Reopen,
    Copy,
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        (0..20_u16, any::<u8>()).prop_map(|(key, value)| Step::Push(key, value)),
        (0..700_u16).prop_map(Step::Fill),
        (0..20_u16).prop_map(Step::Remove),
        Just(Step::Save),
        Just(Step::Release),
        Just(Step::Reopen),
        Just(Step::Copy),
    ]
}

fn temporary() -> File {
    tempfile::tempfile().expect("a file")
}

/// A file with one list of each length up to 50, and a second handle on it.
fn saved() -> (std::sync::Arc<PageFile>, File) {
    let (raw, mut lists) = (temporary(), Lists::default());
    (0..50).for_each(|key| lists.insert(key, Paged::new(vec![7; key.into()])));
    let file = PageFile::new(raw.try_clone().expect("a handle"));
    file.save("1", &lists).expect("room");
    (file, raw)
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_paged_map_agrees_with_a_plain_one_however_it_is_saved(steps in prop::collection::vec(step(), 0..25)) {
        let (mut lists, mut plain) = (Lists::default(), BTreeMap::<u16, Vec<u8>>::new());
        let mut file = PageFile::new(temporary());
        for step in steps {
            match step {
                Step::Push(key, value) => {
                    lists.entry(key).or_default().push(value);
                    plain.entry(key).or_default().push(value);
                }
                Step::Fill(count) => (20..count).for_each(|key| {
                    lists.insert(key, Paged::default());
                    plain.insert(key, Vec::new());
                }),
                Step::Remove(key) => prop_assert_eq!(lists.remove(&key).map(|it| it.to_vec()), plain.remove(&key)),
                Step::Save => file.save("1", &lists)?,
                Step::Release => lists.release(),
                Step::Reopen => {
                    file.save("1", &lists)?;
                    lists = file.root("1").expect("a root");
                }
                Step::Copy => file = PageFile::new(temporary()),
            }
        }
        prop_assert!((0..700).all(|key| lists.get(&key).map(|it| &**it) == plain.get(&key)));
    }

    #[test]
    fn a_changed_byte_is_noticed_or_changes_nothing(at in 0..2000_u64, flipped in 1..=255_u8) {
        let (file, raw) = saved();
        let (at, mut byte) = (at % raw.metadata()?.len(), [0]);
        raw.read_exact_at(&mut byte, at)?;
        raw.write_all_at(&[byte[0] ^ flipped], at)?;
        if let Some(lists) = file.root::<Lists>("1") {
            let is_right = |key: u16| lists.get(&key).is_some_and(|list| **list == vec![7; key.into()]);
            let is_whole = read_every_page(&lists);
            prop_assert_eq!(unless_damaged(|| (0..50).all(is_right)), is_whole.then_some(true));
        }
    }
}

#[test]
fn only_what_is_used_is_read_and_only_what_has_changed_is_saved() {
    let (file, raw) = saved();
    let length = || raw.metadata().expect("a file").len();
    let (mut lists, before) = (file.root::<Lists>("1").expect("a root"), length());
    assert_eq!(file.releasable(false), 0);
    lists.entry(3).or_default().push(1);
    file.save("1", &lists).expect("room");
    assert!(file.releasable(false) > 0 && length() - before < before / 3);
}

#[test]
fn a_file_of_another_version_or_with_no_header_has_no_root() {
    assert!(saved().0.root::<Lists>("2").is_none());
    assert!(PageFile::new(temporary()).root::<Lists>("1").is_none());
}

#[test]
fn large_and_dense_pages_outlast_a_release_that_keeps_the_hot_ones() -> std::io::Result<()> {
    type Pages = (Paged<Vec<u8>>, Paged<Vec<u8>>, Paged<Vec<u8>, true>);
    let file = PageFile::new(tempfile::tempfile()?);
    let saved: Pages = (Paged::new(vec![1; 100]), Paged::new(vec![2; 100_000]), Paged::new(vec![3; 100]));
    file.save("1", &saved)?;
    let (mut small, mut large, mut dense): Pages = file.root("1").expect("it was saved");
    for keeps_hot in [true, false] {
        assert_eq!([small[0], large[0], dense[0]], [1, 2, 3]);
        file.begin_release(keeps_hot);
        small.release();
        large.release();
        dense.release();
        let loaded = [small.loaded(), large.loaded(), dense.loaded()].map(|value| value.is_some());
        assert_eq!((loaded, file.releasable(false) > 0), ([false, keeps_hot, keeps_hot], keeps_hot));
    }
    Ok(())
}
