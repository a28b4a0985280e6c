use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

#[test]
fn both_sides_hold_unless_they_reword_one_line() {
    for (base, ours, theirs, merged) in [
        (
            "- [ ] a\n- [ ] b\n",
            "- [x] a\n- [ ] b\n",
            "- [ ] a\n- [x] b\n",
            Some("- [x] a\n- [x] b\n"),
        ),
        ("- [ ] a\n", "- [x] a\n", "- [ ] a (slow)\n", Some("- [x] a (slow)\n")),
        ("- a\n", "- a\n- b\n- c\n", "- a\n- c\n- d\n", Some("- a\n- b\n- c\n- d\n")),
        ("# L\n", "# L\n\n## 1\nok\n", "# L\n\n## 2\nok\n", Some("# L\n\n## 1\nok\n\n## 2\nok\n")),
        ("", "# L\n- a\n", "# L\n- b\n", Some("# L\n- a\n- b\n")),
        ("- [x] a\n- b\n", "- b\n", "- [x] a\n- c\n- b\n", Some("- c\n- b\n")),
        ("At: 2026-01-01\n", "At: 2026-01-02\n", "At: 2026-01-03\n", Some("At: 2026-01-03\n")),
        ("a\r\n", "a\r\nb\r\n", "a\nc\n", Some("a\r\nb\r\nc\r\n")),
        ("- [ ] a\n", "* [ ] a\n", "- [x] a\n", Some("* [x] a\n")),
        (
            "- Mail it to the shop\n",
            "- Post it to the firm\n",
            "- Mail it to the shop, twice\n",
            None,
        ),
        ("# Oven\n- [x] a\n", "# Search\n- [ ] b\n", "# Login\n- [ ] c\n", None),
        ("- [x] a\n", "- [x] a\n- [ ] b\n", "- [x] a\n- [x] b\n", Some("- [x] a\n- [x] b\n")),
        (
            "- Fix login\n  - [ ] Test\n",
            "- Add export\n  - [ ] Test\n",
            "- Fix login\n  - [x] Test\n",
            None,
        ),
        (
            "- Fix login\n  - [ ] Test\n",
            "- Fix login\n  - [x] Test\n",
            "- Add export\n  - [ ] Test\n",
            None,
        ),
        ("Phase: one\n", "Phase: two\n", "Phase: three\n", None),
        ("## Phase\nDial\n", "## Phase\nBell\n", "## Phase\nCase\n", None),
        ("- a\n## No\n- b\n", "- a\n", "- a\n## No\n- b\n  - slow\n", None),
        ("- [x] a\n  - b\n", "", "- [x] a\n  - b\n    - c\n", Some("- [x] a\n  - b\n    - c\n")),
        ("- [ ] a\n- [ ] b\n", "- [ ] a\n", "- [ ] a\n- [ ] b\n  - slow\n", None),
        ("- [x] a\n  b\n", "", "- [x] a\n  b\n  - slow\n", Some("- [x] a\n  b\n  - slow\n")),
        (
            "## N\nThe dial\n",
            "## N\nThe bell\n",
            "## N\nThe case\n",
            Some("## N\nThe bell\nThe case\n"),
        ),
        ("## Now\nPhase 1\n", "## Now\nPhase 2\n", "## Now\nPhase 3\n", None),
        ("## Now\nPhase 1\n", "## Now\nPhase 2\n", "## Now\nPhase 2\n", Some("## Now\nPhase 2\n")),
        (
            "## Notes\nNone\n",
            "## Notes\nUse UTC\n",
            "## Notes\nPin it\n",
            Some("## Notes\nUse UTC\nPin it\n"),
        ),
        (
            "- [ ] a\n- [x] b\n- [x] c\n",
            "- [ ] a\n",
            "- [ ] a\n- [x] b\n  - slow\n- [x] c\n",
            Some("- [ ] a\n- [x] b\n  - slow\n"),
        ),
        (
            "- [ ] a\n- [x] b\n",
            "- [ ] a\n- [x] b\n  - slow\n",
            "- [ ] a\n- [ ] c\n",
            Some("- [ ] a\n- [x] b\n  - slow\n- [ ] c\n"),
        ),
        ("---\nid: 1\n---\n", "---\nid: 1\nby: a\n---\n", "---\nid: 1\nby: b\n---\n", None),
    ] {
        let result = merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes());
        assert_eq!(result.as_deref().map(ByteSlice::as_bstr), merged.map(Into::into), "{ours}");
    }
}

/// `expected` is the result whichever side is ours.
fn merges_both_ways([base, one, other]: [&str; 3], expected: &str) {
    for (ours, theirs) in [(one, other), (other, one)] {
        let merged = merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes());
        assert_eq!(merged.as_deref().map(ByteSlice::as_bstr), Some(expected.into()), "{ours}");
    }
}

#[test]
fn a_moved_line_takes_the_changes_of_the_other_side_along() {
    let base = "- [ ] a\n- [ ] b\n- [ ] c\n\n## Done\n- [x] d\n";
    let reordered = "- [ ] b\n- [ ] c\n- [ ] a\n\n## Done\n- [x] d\n";
    let done = "- [ ] b\n- [ ] c\n\n## Done\n- [x] d\n- [x] a\n";
    let ticked = |text: &str| text.replace("[ ] a\n", "[x] a\n");
    let with_part = |text: &str| text.replace("] a\n", "] a\n  - part\n");
    merges_both_ways([base, reordered, &ticked(base)], &ticked(reordered));
    merges_both_ways([base, done, &ticked(base)], done);
    merges_both_ways([base, done, &with_part(base)], &with_part(done));
    let with_next = base.replace("] a\n", "] a\n- [ ] e\n");
    merges_both_ways([base, done, &with_next], &format!("- [ ] e\n{done}"));
    let done_first = done.replace("d\n- [x] a", "a\n- [x] d");
    let merged = merge(base.as_bytes(), done.as_bytes(), done_first.as_bytes()).unwrap();
    assert_eq!(merged.find_iter("] a").count(), 1);
}

#[test]
fn a_line_has_moved_though_its_heading_is_gone_or_renamed() {
    let done = "## Done\n- [x] c\n- [x] d\n- [x] e\n- [x] f\n";
    for (before, after) in
        [("## Doing\n- [ ] a\n", ""), ("## Doing\n- [ ] a\n- [ ] b\n", "## Later\n- [ ] b\n")]
    {
        let (base, moved) = ([before, done].concat(), [after, done, "- [x] a\n"].concat());
        let noted = |text: &str| text.replace("] a\n", "] a (slow)\n");
        merges_both_ways([&base, &moved, &noted(&base)], &noted(&moved));
    }
}

#[test]
fn a_task_does_not_take_the_tick_of_the_one_that_it_replaced() {
    let [login, export] = ["Fix the login", "Add an export"]
        .map(|task| format!("- [ ] {task}\n  - Priority: high\n"));
    let merged = format!("- [x] Fix the login\n{export}");
    merges_both_ways([&login, &export, &login.replace("[ ]", "[x]")], &merged);
}

#[test]
fn a_moved_section_takes_its_new_lines_along() {
    let (short, long) = ("## A\n- a\n", "## B\n- b\n- c\n- d\n");
    let versions =
        [[short, long].concat(), [long, short].concat(), [short, "- e\n", long].concat()];
    merges_both_ways(versions.each_ref().map(String::as_str), &[long, short, "- e\n"].concat());
}

#[test]
fn an_addition_stays_under_what_it_was_written_under() {
    for (base, part, next) in [
        ("- [ ] a\n", "  - note\n", "- [ ] b\n  - other\n"),
        ("## 1\n- a\n", "- more\n", "\n## 2\n- b\n"),
        ("## 1\n- a\n", "```sh\n# no heading\n```\n", "\n---\n\n## 2\n- b\n"),
    ] {
        let [one, other] = [part, next].map(|added| [base, added].concat());
        merges_both_ways([base, &one, &other], &[base, part, next].concat());
    }
}

#[test]
fn a_line_that_is_written_again_elsewhere_has_not_moved() {
    let (login, search, export) = (
        "## Login\n- [ ] Test\n",
        "## Search\n- [ ] a\n- [ ] b\n- [ ] c\n",
        "## Export\n- [ ] Test\n",
    );
    let (base, replaced) = ([login, search].concat(), [search, export].concat());
    merges_both_ways([&base, &replaced, search], &replaced);
    let ticked = base.replace("[ ] Test", "[x] Test");
    merges_both_ways([&base, &replaced, &ticked], &format!("- [x] Test\n{replaced}"));
    let noted = "- b\n- c\n- a\n  - note\n";
    merges_both_ways(["- a\n- b\n- c\n", noted, "- b\n- c\n"], noted);
}

#[test]
fn a_renamed_heading_keeps_the_lines_that_have_twins_elsewhere() {
    let base = "## Search\nStatus: todo\n- [ ] Review\n- Index\n## Login\nStatus: todo\n- [ ] Review\n- Form\n";
    let renamed = |text: &str| text.replace("Login", "Sign-in");
    for changed in [
        base.replace("[ ] Review\n- Form", "[x] Review\n- Form"),
        base.replace("- [ ] Review\n- Form", "- Form"),
        base.replace("Login\nStatus: todo", "Login\nStatus: done"),
    ] {
        merges_both_ways([base, &renamed(base), &changed], &renamed(&changed));
    }
    let [done, blocked] = ["done", "blocked"]
        .map(|status| base.replace("Login\nStatus: todo", &format!("Login\nStatus: {status}")));
    assert_eq!(merge(base.as_bytes(), renamed(&done).as_bytes(), blocked.as_bytes()), None);
}

#[test]
fn additions_that_only_look_alike_both_stay_whole() {
    for (ours, theirs, end) in [
        ("== 2 ==\n## Done\n- a\n", "== 3 ==\n## Done\n- b\n", ""),
        ("- [ ] Ship\n- [ ] a\n", "- [!] Ship\n- [ ] b\n", ""),
        ("  a\n# one\nb\n", "  c\n# two\nd\n", "```\n"),
    ] {
        let [base, one, other] =
            ["", ours, theirs].map(|added| format!("# Log\n{end}{added}{end}"));
        let merged = merge(base.as_bytes(), one.as_bytes(), other.as_bytes()).unwrap();
        assert_eq!(merged.as_bstr(), &format!("# Log\n{end}{ours}{theirs}{end}"));
    }
    let (part, section) = ("- a\n- [x] Test\n", "\n## Login\n- [ ] Test\n");
    merges_both_ways(["- a\n", part, &format!("- a\n{section}")], &[part, section].concat());
}

/// Sections that share most of their lines, after some edits: each moves, removes or adds a section.
fn with_sections(side: &'static str) -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec((0..3u8, 0..9usize, 0..9usize), 0..4).prop_map(move |edits| {
        let mut names: Vec<_> = (0..5).map(|number| format!("old{number}")).collect();
        for (number, (kind, from, to)) in edits.into_iter().enumerate() {
            let name =
                if kind < 2 { names.remove(from % names.len()) } else { format!("{side}{number}") };
            if kind > 0 {
                names.insert(to % (names.len() + 1), name);
            }
        }
        names
    })
}

/// A list of eight tasks after some edits: each ticks, moves or adds a line.
fn edited(side: &'static str) -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec((0..3u8, 0..8usize, 0..8usize), 0..4).prop_map(move |edits| {
        let mut lines: Vec<_> = (0..8).map(|number| format!("- [ ] old{number}\n")).collect();
        for (number, (kind, from, to)) in edits.into_iter().enumerate() {
            match kind {
                0 => lines[from] = lines[from].replace("[ ]", "[x]"),
                1 => {
                    let line = lines.remove(from);
                    lines.insert(to, line);
                }
                _ => lines.insert(to, format!("- [ ] {side}{number}\n")),
            }
        }
        lines
    })
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_section_that_one_side_added_or_both_kept_stays_whole(ours in with_sections("ours"), theirs in with_sections("theirs")) {
        let section = |name: &String| format!("## {name}\n- [ ] {name}a\n- Tests pass\n- {name}b\n");
        let base: Vec<_> = (0..5).map(|number| format!("old{number}")).collect();
        let [base_text, our_text, their_text] = [&base, &ours, &theirs].map(|names| names.iter().map(section).collect::<String>());
        let merged = merge(base_text.as_bytes(), our_text.as_bytes(), their_text.as_bytes()).unwrap_or_default();
        let is_due = |name: &&String| !base.contains(name) || ours.contains(name) && theirs.contains(name);
        for name in ours.iter().chain(&theirs).filter(is_due) {
            prop_assert!(merged.is_empty() || merged.contains_str(section(name)), "{}", merged.as_bstr());
        }
    }

    #[test]
    fn every_task_comes_once_and_with_the_tick_of_either_side(ours in edited("ours"), theirs in edited("theirs")) {
        let base: String = (0..8).map(|number| format!("- [ ] old{number}\n")).collect();
        let merged = merge(base.as_bytes(), ours.concat().as_bytes(), theirs.concat().as_bytes()).unwrap();
        let mut expected: Vec<_> = [ours, theirs].concat();
        expected.sort_by_key(|line| (line[6..].to_owned(), line.contains("[ ]")));
        expected.dedup_by_key(|line| line[6..].to_owned());
        let mut merged: Vec<_> = merged.lines_with_terminator().map(ByteSlice::to_str_lossy).collect();
        merged.sort_by_key(|line| line[6..].to_owned());
        prop_assert_eq!(merged, expected);
    }
}

#[test]
fn a_line_in_an_entry_that_the_other_side_lacks_joins_no_other_entry() {
    let (first, second) = ("## 2026-01-01\n- Added a cache\n", "\n## 2026-01-02\n- Retried\n");
    let (base, third) = (format!("{first}{second}"), "\n## 2026-01-03\n- Filled the disk\n");
    for (grown, merged) in [
        (format!("{base}- It deadlocks\n"), None),
        (format!("{base}- [ ] Oil it\n"), Some(format!("{first}- [ ] Oil it\n"))),
        (base.replace("Retried", "Retried, in vain"), None),
        (format!("{base}{third}"), Some(format!("{first}{third}"))),
        (
            format!("{base}### Session 4\n- Oiled\n"),
            Some(format!("{first}### Session 4\n- Oiled\n")),
        ),
        (format!("{base}- 2026-01-09: Oiled\n"), Some(format!("{first}- 2026-01-09: Oiled\n"))),
        (format!("{first}- It is slow\n{second}"), Some(format!("{first}- It is slow\n"))),
    ] {
        for [ours, theirs] in [[first, &grown], [&grown, first]] {
            let result = merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes());
            assert_eq!(result, merged.clone().map(String::into_bytes), "{grown}");
        }
    }
}
