use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::memory::text::decode;

const TABLE: &str = include_str!("../../../tests/samples/lessons-table.md");
const RUNBOOK: &str = include_str!("../../../tests/samples/lessons-runbook.md");
const SESSIONS: &str = include_str!("../../../tests/samples/lessons-sessions.md");
const TITLED: &str = "# Lessons\n\n## 2026-01-02 — Slow tests\n**Problem:** no index\n**Rule:** explain first\n\n### Ports\nUse 3100.\n";

fn read(text: impl AsRef<[u8]>) -> Vec<String> {
    let line = |lesson: &Lesson| {
        format!("{}{}", if lesson.superseded { "~ " } else { "" }, lesson.brief())
    };
    Scratchpad::parse(text.as_ref()).lessons.iter().map(line).collect()
}

fn handed(bytes: &[u8], handoff: &Handoff) -> Vec<u8> {
    Scratchpad::parse(bytes)
        .with_session(handoff, "2026-05-15T14:02:31Z".parse::<Timestamp>().unwrap())
}

#[test]
fn an_empty_bullet_is_no_lesson() {
    assert_eq!(read("Source:\n-"), [""; 0]);
}

#[test]
fn every_shape_is_read_however_it_is_saved() {
    for (text, expected) in [
        (
            TABLE,
            &[
                "[self] Ran the tests from the root — What To Do Instead: Run them from `api/`",
                "[user] Added a dependency unasked — What To Do Instead: Ask first",
            ][..],
        ),
        (
            RUNBOOK,
            &[
                "[2026-03-10] The build needs Node 22 — Do instead: run `nvm use` first.",
                "[2026-03-12] Port 3000 is taken by the proxy — Do instead: pass `--port 3100`.",
            ],
        ),
        (
            SESSIONS,
            &[
                "[user] Keep pull requests under 400 lines.",
                "~ [tool] The linter needs `--fix`.",
                "[self] Mistake: changed the schema without a migration — Preventive rule: run `make migration` after each model change",
            ],
        ),
        (
            "## Slow tests\n**Problem:** no index\n**Rule:** explain\n\n## Ports\nUse 3100.\n",
            &["Slow tests — Problem: no index — Rule: explain", "Ports Use 3100."],
        ),
        (
            "* **[USER]** a b\n* `[tool]` ~~c d~~\n* ~~e~~ f\n* g h (superseded)\n* None.\n",
            &["[user] a b", "~ [tool] c d", "~~e~~ f", "~ g h"],
        ),
        ("## User preferences\n- Tabs\n## Template\n- [self] what happened\n", &["[user] Tabs"]),
    ] {
        assert_eq!(read(text), expected);
        assert_eq!(read(format!("\u{feff}My notes\n\n{text}").replace('\n', "\r\n")), expected);
    }
}

#[test]
fn a_session_written_by_hand_hands_over_and_sets_the_order() {
    let text = "## Sessions\n### 2026-02-02 b\n**Guardrails:**\n- Preflight rule:\n  - Pin it\n\n**Risks:** Untested\n\n### 2026-02-01 a\n- Guardrails: Old\n";
    let last = Scratchpad::parse(text.as_bytes()).sessions.pop().unwrap();
    assert_eq!((last.guardrails, last.risks), (vec!["Pin it".into()], vec!["Untested".into()]));
    let grown = handed(text.as_bytes(), &Handoff::parse(b"Did it"));
    assert!(decode(&grown).starts_with("## Sessions\n\n### 2026-05-15T14:02:31Z — Did it\n"));
}

#[test]
fn markdown_is_sorted_into_the_parts() {
    let markdown = b"# Cart\nAdded it.\n\n## MISTAKES\n- Source: [tool]\n- Mistake: a b\n- Fix: c\n\n**What didn't work**\n* Locks\n  at all\n\nRisks: None\n## Guardrails\n```\n# Risks\n```\n";
    let bytes = handed(skeleton(false).as_bytes(), &Handoff::parse(markdown));
    assert_eq!(
        read(&bytes),
        ["[tool] Mistake: a b — Fix: c", "[self] (under \"What Did Not Work\") Locks at all"]
    );
    let last = Scratchpad::parse(&bytes).sessions.pop().unwrap();
    assert!(last.heading.ends_with("— Cart") && last.risks.is_empty());
    assert!(last.guardrails[0].contains("# Risks"));
}

#[test]
fn consolidating_keeps_ids_and_then_has_nothing_to_do() {
    let mut bytes = SESSIONS.as_bytes().to_vec();
    for number in 0..12 {
        let again = if number % 2 == 0 { "again" } else { "twice" };
        let handoff = Handoff::default()
            .with(
                HandoffPart::Mistakes,
                [
                    format!("slip {number}"),
                    format!("forgot to regenerate the client stubs {again}"),
                ],
            )
            .with(HandoffPart::Preferences, ["Short commits".into()])
            .with(HandoffPart::Worked, ["`make check` finds it".into(), format!("luck {number}")])
            .with(HandoffPart::Guardrails, [format!("guardrail {number}")]);
        bytes = handed(&bytes, &handoff);
    }
    let old = Scratchpad::parse(&bytes);
    let new = old.consolidated(200, false).unwrap().bytes;
    assert_eq!(read(&new).len(), old.in_force().len());
    let new = Scratchpad::parse(&new);
    assert!(new.lessons.iter().all(|lesson| old.find(&lesson.id).is_ok()));
    assert_eq!(new.lessons.iter().map(|lesson| lesson.times).max(), Some(12));
    assert_eq!(new.sessions.len(), 1);
    assert_eq!(new.sessions[0].guardrails, ["guardrail 11"]);
    assert!(new.consolidated(200, false).is_none());
}

#[test]
fn consolidating_gets_under_the_limit_whatever_fills_the_file() {
    let filled =
        |line: &str| (0..300).map(|n| line.replace('N', &n.to_string())).collect::<String>();
    for filler in ["- fact N\n\n", "prose N\n", "## Topic N\n- fact N\n"] {
        let text = format!(
            "# Pad\n<!-- canon -->\n- fixed\n<!-- /canon -->\n- [user] first wish\n\n{}\n## Sessions\n",
            filled(filler)
        );
        let new =
            decode(&Scratchpad::parse(text.as_bytes()).consolidated(60, false).unwrap().bytes);
        assert!(new.lines().count() < 60 && new.contains("<!-- canon -->\n- fixed\n"), "{new}");
        assert!(new.contains("first wish"), "{new}");
    }
}

#[test]
fn only_an_empty_phrase_gets_a_hint() {
    assert!(hint("Be careful.").is_some() && hint("double-check things").is_some());
    assert!(hint("Be careful with db/schema.sql").is_none() && hint("Prefer tabs").is_none());
}

fn users_text() -> impl Strategy<Value = String> {
    let pieces = [
        "word",
        " ",
        "\n",
        "\n\n",
        "- ",
        "[user] ",
        "## Session Entries",
        "~~",
        "```",
        " (superseded)",
        "Status: superseded",
        "Fix: ",
        "Source: user",
        "猫",
        "**",
        ":",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..6).prop_map(|pieces| {
        format!("{}end", pieces.concat()) + ["", " (superseded)", "~~"][pieces.len() % 3]
    })
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn adding_and_superseding_touch_one_lesson(
        file in prop::sample::select(vec![TABLE, RUNBOOK, SESSIONS, TITLED]),
        which in any::<prop::sample::Index>(),
        text in users_text(),
    ) {
        let states = |pad: &Scratchpad<'_>| Vec::from_iter(pad.lessons.iter().map(|l| (l.id.clone(), l.source, l.superseded)));
        let old = Scratchpad::parse(file.as_bytes());
        let struck = which.index(old.lessons.len());
        let bytes = old.with_struck(&old.lessons[struck], "superseded 2026-05-15");
        let new = NewLesson::new(Source::Tool, text);
        let bytes = Scratchpad::parse(&bytes).with_lesson(&new, Default::default());
        let (mut expected, mut found) = (states(&old), states(&Scratchpad::parse(&bytes)));
        expected[struck].2 = true;
        let added = Scratchpad::parse(&bytes).newly_open(&old).unwrap().id.clone();
        expected.push((added, Some(Source::Tool), false));
        expected.sort_by_key(|state| state.0.clone());
        found.sort_by_key(|state| state.0.clone());
        prop_assert_eq!(found, expected, "{}", decode(&bytes));
        let grown = decode(&bytes).replace("~~", "");
        prop_assert!(file.replace("~~", "").lines().all(|line| grown.contains(line.trim_end_matches([' ', '|']))));
    }
}
