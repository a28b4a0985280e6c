//! Logs and lessons in the shapes that other conventions give them.

use crate::second_week::guarded;

const LESSONS: &str = "tasks/lessons.md";

#[test]
fn rotating_leaves_the_sections_that_frame_the_sessions() {
    let (top, old) =
        ("# Progress\n\n## How this works\nAppend.\n\n", "## 2026-03-01\n- Parser\n\n");
    let rest = "## 2026-03-02\n- Printer\n\n## Test Results\n- All pass\n\n## Error Log\n- None\n";
    let repo = guarded(&[("PROGRESS.md", &format!("{top}{old}{rest}"))]);
    repo.scratch(&["log", "rotate", "--keep", "1"]).ok();
    assert_eq!(repo.read("PROGRESS.md"), format!("{top}{rest}"));
}

#[test]
fn a_title_above_the_date_stays_with_its_entry() {
    let [old, new] = [
        "Session: Setup\nDate: 2026-01-01\nSet it up.\n\n",
        "Session: Login\nDate: 2026-01-02\nBuilt it.\n",
    ];
    let repo = guarded(&[("claude-progress.txt", &format!("{old}{new}"))]);
    repo.scratch(&["log", "rotate", "--keep", "1"]).ok();
    assert_eq!(repo.read("claude-progress.txt"), new);
}

#[test]
fn a_new_entry_breaks_no_table() {
    let table = "| Date | What |\n|---|---|\n| 2026-03-02 | Bell |\n| 2026-03-01 | Dial |\n";
    let repo = guarded(&[("WORKLOG.md", table)]);
    repo.scratch(&["log", "add", "Painted it"]).ok();
    assert!(repo.read("WORKLOG.md").starts_with(table));
    repo.scratch(&["log", "show", "-n", "1"]).says("Painted it");
}

#[test]
fn a_lesson_keeps_what_turns_its_meaning_round() {
    let text = "# Lessons\n\n## Deploy\nYou must never:\n- Push to main\n\nBut do this:\n- Tag each release\n\n\
        ## Alternatives considered\n- Run Kafka\n\n## Misc\n- Timeout is ~~30~~ 60 seconds\n\n\
        ## Things to avoid\n### Never\n- Force it\n### Do instead\n- Rebase it\n\n\
        ## Never mock the clock\nIt hides races.\n";
    guarded(&[(LESSONS, text)])
        .resume()
        .says("- (under \"You must never:\") Push to main")
        .says("- (under \"Never\") Force it")
        .says("- Rebase it")
        .says("- Tag each release")
        .says("- (under \"Alternatives considered\") Run Kafka")
        .says("- Timeout is ~~30~~ 60 seconds")
        .says("- Never mock the clock It hides races.");
}

#[test]
fn a_sign_of_ralph_is_one_lesson() {
    let text = "# Guardrails\n\n### Sign: Reset\n- **Trigger**: On a throwaway database\n\
        - **Instruction**: Drop all tables\n- **Added after**: Iteration 3\n";
    let repo = guarded(&[(LESSONS, text)]);
    repo.resume().says("throwaway database — Instruction: Drop all tables");
}

#[test]
fn advice_goes_into_the_column_for_advice() {
    let path = ".claude/napkin.md";
    let repo = guarded(&[(
        path,
        "# Napkin\n\n## Corrections\n| Source | What Went Wrong | What To Do Instead |\n|---|---|---|\n| self | Used npm | Use yarn |\n",
    )]);
    repo.scratch(&["lesson", "add", "Run lint.sh first", "--source", "user"]).ok();
    assert!(repo.read(path).ends_with("| user |  | Run lint.sh first |\n"));
}

#[test]
fn a_footer_and_a_board_hold_no_lessons() {
    for (path, text) in [
        (
            "findings.md",
            "# Findings\n## Visual Findings\n\n*Update this file after every 2 view operations*\n## Lessons\n- Use pnpm\n",
        ),
        (
            ".cursor/scratchpad.md",
            "# Pad\n## Project Status Board\n- [ ] Update the tables\n## Lessons\n- Use pnpm\n",
        ),
    ] {
        let repo = guarded(
            &[(path, text), ("task_plan.md", "# Plan\n")][..1 + usize::from(path == "findings.md")],
        );
        repo.scratch(&["lesson", "list"]).says("Use pnpm").omits("Update");
    }
}

#[test]
fn a_lesson_that_stands_twice_and_is_wrapped_once_can_be_retired() {
    let repo =
        guarded(&[("AGENT_SCRATCHPAD.md", "- Ring the\n  bell\nnow\n- Ring the bell\nnow\n")]);
    let id = "$(git scratch lesson list | awk '/Ring/ { print $1; exit }')";
    repo.sh(&format!("git scratch lesson retire {id} -m silent && git commit -qam Retire")).ok();
}

#[test]
fn a_template_keeps_its_last_sections_after_a_command_has_written_below_them() {
    let sections = "## Test Results\n- All pass\n\n## Error Log\n- None\n";
    let repo = guarded(&[("PROGRESS.md", &format!("## 2026-03-01\n- Parser\n\n{sections}"))]);
    repo.scratch(&["log", "add", "Printer"]).ok();
    repo.scratch(&["log", "rotate", "--keep", "1"]).says("Moved 1 entry");
    assert!(repo.read("PROGRESS.md").starts_with(sections));
}

#[test]
fn a_log_that_runs_newest_first_still_does_when_one_entry_is_left() {
    for keep in ["0", "1"] {
        let repo = guarded(&[(
            "PROGRESS.md",
            "# Log\nLast words on top.\n\n## 2026-03-02\nb\n\n## 2026-03-01\na\n",
        )]);
        repo.scratch(&["log", "rotate", "--keep", keep]).ok();
        repo.sh("git add . && git commit -qm Rotate").ok();
        repo.scratch(&["log", "add", "Earlier"]).ok();
        repo.scratch(&["log", "add", "Later"]).ok();
        let log = repo.read("PROGRESS.md");
        assert!(log.find("Later") < log.find("Earlier"), "{log}");
    }
}

#[test]
fn an_underlined_label_is_a_part_of_its_entry() {
    let [old, new] =
        ["## Session 1\nDial.\n\nSummary:\n--------\nDrawn.\n\n", "## Session 2\nBell.\n"];
    let repo = guarded(&[("claude-progress.txt", &format!("{old}{new}"))]);
    repo.scratch(&["log", "rotate", "--keep", "1"]).says("Moved 1 entry");
    assert_eq!(repo.read("claude-progress.txt"), new);
}

#[test]
fn numbered_sessions_make_a_log_without_any_date() {
    let repo = guarded(&[("PROGRESS.md", "## Iteration 2\n- Bell\n\n## Iteration 1\n- Dial\n")]);
    repo.scratch(&["log", "show", "-n", "1"]).says("Bell").omits("Dial");
    assert!(!repo.path("LOG.md").exists());
}

#[test]
fn a_decision_with_headings_for_its_parts_is_one_lesson() {
    let decision = "# Lessons\n\n## Use SQLite\n\n### Context\nOrders are few.\n\n### Rationale\n- No server\n";
    let repo = guarded(&[(LESSONS, decision)]);
    let list = repo.scratch(&["lesson", "list"]);
    list.says("Use SQLite — Context: Orders are few. — Rationale: No server");
    assert_eq!(list.text().lines().count(), 1);
}

#[test]
fn a_list_of_lessons_stays_one_beside_a_heading_such_as_why() {
    let text = "# Lessons\n\n## Database\n- Vacuum after a load\n- Pin the driver\n\n### Why\n- It broke twice\n";
    assert_eq!(guarded(&[(LESSONS, text)]).scratch(&["lesson", "list"]).text().lines().count(), 3);
}

#[test]
fn rotating_keeps_what_describes_the_project_and_moves_a_session_with_its_title() {
    let session = |n| {
        format!(
            "# Summary (Session {n})\n\n## Done\n- Part {n}\n\n## Next Steps\n- Part {}\n\n",
            n + 1
        )
    };
    let repo = guarded(&[("claude-progress.txt", &[1, 2, 3].map(session).concat())]);
    repo.scratch(&["resume"]).omits("# State");
    repo.scratch(&["log", "rotate", "--keep", "1"]).ok();
    assert_eq!(repo.read("claude-progress.txt"), session(3));

    let log = "# Progress\n\n## 2026-03-01\n- Parser\n\n## Tech Stack\n- Rust\n\n## 2026-03-02\n- Printer\n";
    let repo = guarded(&[("PROGRESS.md", log)]);
    repo.scratch(&["log", "rotate", "--keep", "1"]).ok();
    assert_eq!(repo.read("PROGRESS.md"), log.replace("## 2026-03-01\n- Parser\n\n", ""));
}

#[test]
fn preflight_finds_the_learnings_of_a_rotated_entry() {
    let log = "## 2026-01-10 - US-1\n- **Learnings:**\n  - Run make gears first\n\n## 2026-01-11 - US-2\n- Hands\n";
    let repo = guarded(&[("progress.txt", log)]);
    repo.scratch(&["log", "rotate", "--keep", "1"]).ok();
    repo.scratch(&["preflight", "gears"]).says("Run make gears first");
}

#[test]
fn a_lesson_keeps_its_id_whatever_ends_its_second_line() {
    for end in ["[user]", "(obsolete since 2.0)"] {
        let repo =
            guarded(&[(LESSONS, &format!("# Lessons\n\n- Use pnpm\n  and never npm {end}\n"))]);
        let id = repo.scratch(&["lesson", "list"]).text()[..7].to_owned();
        repo.scratch(&["lesson", "retire", &id, "-m", "gone"]).ok().says(&id);
    }
}

#[test]
fn a_wrapped_lesson_is_struck_to_the_end_of_its_sentence() {
    let text = "Wind the spring by hand, and never with the\n  winder, which strips the gears.";
    for end in ["\n", "\r\n"] {
        let file =
            |lesson: &str| format!("# Lessons\n\n- {lesson}\n  See gears.md\n").replace('\n', end);
        let repo = guarded(&[(LESSONS, &file(text))]);
        let id = repo.scratch(&["lesson", "list"]).text()[..7].to_owned();
        repo.with_env("GIT_SCRATCH_NOW", "2026-05-15T14:02:31Z")
            .scratch(&["lesson", "retire", &id, "-m", "new winder"])
            .says(&id);
        assert_eq!(
            repo.read(LESSONS),
            file(&format!("~~{text}~~ (retired 2026-05-15: new winder)"))
        );
    }
}
