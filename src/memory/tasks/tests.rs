use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::memory::text::decode;

const NESTED: &str = include_str!("../../../tests/samples/tasks-nested.md");
const TABLE: &str = include_str!("../../../tests/samples/tasks-table.md");
const HEADINGS: &str = "# T\n### T-1: Cart\n- **Status:** Done\n\n### T-2: Tax\nStatus: blocked: no rates yet\n\n---\n";
const BOARD: &str = "# Board\n## To do\n- Cart\n- 🚧 Tax\n\n## Done\n- Login\n";
const NOTES_FIRST: &str =
    "| Task | Notes | Status |\n|-|-|-|\n| Cart | | Done |\n| Tax | later | Todo |";
const PHASES: &str = "# G\n# §A — CANON\n- [ ] a rule\n# §B\n## Phase 1\n*Exit: it builds*\n\n\
                      - [x] **1.1** One\n  more\n- [ ] **1.2** Two\n\t- [ ] **1.2.1** Part\n\n\
                      <!-- canon -->\n- [ ] fixed\n<!-- /canon -->\n## Phase 2\n1. [ ] 404 page\n[ ] bare";

fn read(text: impl AsRef<[u8]>) -> Vec<String> {
    let queue = Queue::parse(text.as_ref());
    let line = |task: &WorkItem| {
        let id = if queue.place(task).number.is_some() { &task.id } else { "?" };
        format!("{id} [{}] {}", task.state.mark(), task.title)
    };
    queue.tasks.iter().map(line).collect()
}

fn added(text: &str, new: NewTask) -> (String, String) {
    let (bytes, id) = Queue::parse(text.as_bytes()).with_task(&new, &[]).unwrap();
    (decode(&bytes), id)
}

fn new(text: &str) -> NewTask {
    NewTask { text: text.into(), ..NewTask::default() }
}

#[test]
fn every_shape_is_read_however_it_is_saved() {
    for (text, expected) in [
        (
            NESTED,
            &[
                "T001 [x] Create the package",
                "T002 [ ] [P] Add the linter",
                "? [x] Pick the rules",
                "? [ ] Run it in CI",
            ][..],
        ),
        (
            TABLE,
            &[
                "0.1 [x] Create the package",
                "0.2 [~] Add the wallet",
                "0.3 [!] Get a test key",
                "0.4 [ ] Deploy",
                "T9 [x] Write the README",
            ],
        ),
        (HEADINGS, &["T-1 [x] Cart", "T-2 [!] Tax"]),
        (BOARD, &["? [ ] Cart", "? [~] Tax", "? [x] Login"]),
        (PHASES, &["1.1 [x] One", "1.2 [ ] Two", "1.2.1 [ ] Part", "? [ ] 404 page", "? [ ] bare"]),
        ("-[x] a\n- [] b\n- [✅] c\n- [x](link) d\n", &["? [x] a", "? [ ] b", "? [x] c"]),
        (
            "## Legend\n- [x] done\n## Work\n- [ ] 1.1 --force in `a/**`\n```\n- [ ] code\n```\n",
            &["1.1 [ ] --force in `a/**`"],
        ),
        ("| Sign | Meaning |\n|-|-|\n| ✅ | done |\n\n- a remark\n", &[]),
    ] {
        assert_eq!(read(text), expected);
        assert_eq!(read(format!("\u{feff}My list\n\n{text}").replace('\n', "\r\n")), expected);
    }
}

#[test]
fn a_new_task_is_numbered_and_written_like_its_neighbours() {
    for (text, line) in [
        (NESTED, "  - [ ] Run it in CI\n* [ ] T003 New\n"),
        (TABLE, "| ✅ T9 | Write the README |\n| ⬜ T10 | New |\n"),
        (HEADINGS, "no rates yet\n\n### [ ] T-3: New\n\n---\n"),
        (BOARD, "- 🚧 Tax\n- ⬜ **T1** New\n"),
        (PHASES, "Part\n- [ ] **1.3** New\n\n<!-- canon -->"),
        ("# CANON\nrule", "rule\n\n# §B — LIVE QUEUE\n\n## Phase 1\n"),
    ] {
        let (grown, _) = added(text, new("New"));
        assert!(grown.contains(line), "{grown}");
    }
    assert_eq!(added(PHASES, NewTask { under: Some("1.2".into()), ..new("x") }).1, "1.2.2");
    assert_eq!(added(PHASES, NewTask { phase: Some("phase 2".into()), ..new("x") }).1, "2.1");
    assert_eq!(added(PHASES, NewTask { phase: Some("Polish".into()), ..new("x") }).1, "3.1");
}

#[test]
fn next_prefers_work_under_way_and_parts_and_skips_what_is_blocked() {
    let next = |text: &str| Queue::parse(text.as_bytes()).next().map(|task| task.title.clone());
    assert_eq!(next("- [ ] a\n- [~] b\n  - [x] c\n  - [ ] d\n").unwrap(), "d");
    assert_eq!(next("- [ ] a\n  - [x] b\n").unwrap(), "a");
    assert_eq!(next("- [!] a\n  - [ ] b\n- [ ] c\n  - [!] d\n"), None);
}

#[test]
fn evidence_and_exits_written_by_hand_count() {
    let text = "## Phase 1\n**Exit criteria:**\n- it builds\n- [x] 1.1 DONE — run 3115, records 1 → 11\n\
                - [x] 1.2 done\n- [x] 1.3 Tax\n  - Verified: by eye\n- [x] 1.4 Cart\n  - note: 3 left\n## Phase 2\n";
    let queue = Queue::parse(text.as_bytes());
    assert_eq!(
        Vec::from_iter(queue.closed_without_evidence().map(|task| &*task.id)),
        ["1.2", "1.4"]
    );
    assert_eq!(Vec::from_iter(queue.phases_without_exit().map(|phase| &*phase.title)), ["Phase 2"]);
    assert_eq!(Queue::parse(BOARD.as_bytes()).phases_without_exit().count(), 0);
}

#[test]
fn a_status_that_tells_more_than_the_state_is_kept() {
    let queue = Queue::parse(HEADINGS.as_bytes());
    let text = decode(&queue.with(&queue.tasks[1], ItemState::Open, None).unwrap());
    assert!(text.contains("Status: open (was: blocked: no rates yet)\n"), "{text}");
}

fn users_text() -> impl Strategy<Value = String> {
    let pieces = [
        "word",
        " ",
        "\n",
        "\r\n",
        "\n\n",
        "- [ ] ",
        "[x] ",
        "# §A CANON",
        "|",
        "```",
        "<!-- canon -->",
        "-->",
        "é猫",
        "Status: done",
        "✅",
        "**",
        "---",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..6)
        .prop_map(|pieces| format!("text {}", pieces.concat()))
}

fn files() -> impl Strategy<Value = Vec<u8>> {
    let shapes = prop::sample::select(vec![NESTED, TABLE, HEADINGS, BOARD, NOTES_FIRST, PHASES]);
    let tops = prop::sample::select(vec![&b""[..], b"\xef\xbb\xbf", b"caf\xe9\n\n"]);
    (tops, shapes, any::<bool>()).prop_map(|(top, shape, is_crlf)| {
        [top, shape.as_bytes()].concat().replace("\n", if is_crlf { "\r\n" } else { "\n" })
    })
}

#[test]
fn no_command_writes_a_heading_that_claims_to_be_canon() {
    let queue = Queue::parse(b"# CANON\n# CANON[!]");
    assert!(queue.with(&queue.tasks[0], ItemState::Open, None).is_err());
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_command_changes_only_its_own_items_bytes(
        mut bytes in files(),
        commands in prop::collection::vec((0..5usize, any::<prop::sample::Index>(), users_text()), 1..6),
    ) {
        for (verb, which, text) in commands {
            let before = Queue::parse(&bytes);
            let task = which.get(&before.tasks);
            let state = [ItemState::Open, ItemState::Doing, ItemState::Blocked, ItemState::Done].get(verb).copied();
            let (edited, id) = match state {
                Some(state) => (before.with(task, state, Some((Note::Remark, &text))).unwrap(), task.id.clone()),
                None => before.with_task(&new(&text), &[]).unwrap(),
            };
            if state.is_some() {
                let own = &before.place(task).range;
                prop_assert!(edited.starts_with(&bytes[..own.start]) && edited.ends_with(&bytes[own.end..]));
            } else {
                let same = bytes.iter().zip(&edited).take_while(|(old, new)| old == new).count();
                prop_assert!(edited.ends_with(&bytes[same..]));
            }
            let after = Queue::parse(&edited);
            // A parent's state follows that of its parts.
            let is_above = |queue: &Queue<'_>, at: usize| queue.tasks.iter().any(|t| t.parent == Some(at));
            let others = |queue: &Queue<'_>| Vec::from_iter(queue.tasks.iter().enumerate().filter(|(_, t)| t.id != id).map(|(at, t)| (t.id.clone(), t.title.clone(), (!is_above(queue, at)).then_some(t.state))));
            prop_assert_eq!(others(&before), others(&after), "{}", decode(&edited));
            // A task that is ticked stays open while one of its parts is.
            let now = after.find(&id).unwrap();
            let is_open_part = |line: &[u8]| crate::memory::markdown::Item::parse(line).is_some_and(|item| item.checkbox.is_some() && !item.is_ticked());
            let has_open_part = edited[after.place(now).range.clone()].lines().skip(1).any(|line| is_open_part(line.trim_start()));
            let expected = state.filter(|state| !(*state == ItemState::Done && has_open_part));
            prop_assert_eq!(now.state, expected.unwrap_or(ItemState::Open), "{}", decode(&edited));
            prop_assert!(!bytes.contains(&b'\r') || edited.find_iter("\n").count() == edited.find_iter("\r\n").count());
            bytes = edited;
        }
    }
}
