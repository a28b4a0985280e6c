//! What one commit may do. Each refusal stands beside the honest edits that are nearest to it.

use super::{PROGRESS, TODO, prd, repo_with};

/// Each of `honest` passes. Each of `losses` is refused in these words, and passes after either repair.
#[track_caller]
pub(super) fn check(path: &str, old: &str, honest: &[String], losses: &[(String, &str)]) {
    let repo = repo_with(&[(path, old)]);
    let start_again = || {
        repo.sh("git reset -q --hard origin/main; rm -rf .git/logs").ok();
    };
    for new in honest {
        repo.write(path, new);
        repo.commit(new).silent();
        start_again();
    }
    for (new, words) in losses {
        for repair in [&["repair"][..], &["repair", "--to-archive"]] {
            repo.write(path, new);
            repo.commit(&format!("Lose\n\n{new}")).refused().says(words).says("(living)");
            repo.scratch(repair).ok();
            repo.sh("git commit -q --allow-empty -m Repaired").silent();
            start_again();
        }
    }
}

pub(super) fn before<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).unwrap().0
}

#[test]
fn entries_and_decisions_stay_while_state_and_wording_change() {
    let with = |old: &str, new: &str| PROGRESS.replace(old, new);
    let dial = "## 2026-01-02 dial\n- Drew the dial as a vector picture.\n- Tests pass.\n\n";
    check(
        "progress.md",
        PROGRESS,
        &[
            with("drawing the dial", "all green"),
            with("1. Paint the case\n2. Pack it in a box", "1. Ship"),
            with("dial", "face"),
            with("2026-01-03", "2026-01-04"),
            with("Use SVG, because it scales.", "Use SVG for every picture."),
            with(dial, "") + "\n" + dial,
            with("- ", "* ").replace("as a vector", "as a\n  __vector__").replace('\n', "\r\n"),
            PROGRESS.trim_end().into(),
        ],
        &[
            (with(dial, ""), "lost 1 entry"),
            (with("- Rang the bell from a timer.\n- Tests pass.\n", ""), "lost 1 entry"),
            (with("03 bell\n- Rang the bell", "04 lamp\n- Lit the lamp"), "lost 1 entry"),
            (with("- Keep time in whole seconds.\n", ""), "lost 1 decision"),
            (before(PROGRESS, "nt the case").into(), "was cut off"),
            (before(PROGRESS, "\n## Next steps").into(), "was cut off"),
            (String::new(), "was emptied"),
        ],
    );
}

#[test]
fn finished_work_may_go_and_most_of_the_open_work_may_not() {
    let with = |old: &str, new: &str| TODO.replace(old, new);
    check(
        "todo.md",
        TODO,
        &[
            with("[ ] Draw the dial", "[x] (2026-01-02) Draw the dial: done as SVG"),
            with("- [x] Buy the parts\n", ""),
            with("- [ ] Paint the case\n", ""),
            with("Ring the bell", "Ring the bell twice\n- [ ] Oil the hinge"),
        ],
        &[
            (with("- [ ] Draw the dial\n- [ ] Ring the bell\n", ""), "lost 2 of its 3 open items"),
            ("# Oven\n\n- [ ] Write a manual\n".into(), "lost 3 of its 3 open items"),
            ("# Oven\n".into(), "was emptied"),
        ],
    );
}

#[test]
fn a_session_may_not_overwrite_the_last_one_in_the_same_shape() {
    let session = |number: u32, work: &str| {
        format!("=== Session {number} ===\nDone: {work}\nTests: all pass\nCommitted the work.\n\n")
    };
    let old = session(1, "the dial turns smoothly") + &session(2, "the bell rings twice");
    check(
        "sessions.txt",
        &old,
        &[session(3, "a lamp") + &old, old.replace("twice", "three times")],
        &[
            (session(3, "the lamp glows red"), "lost 2 entries"),
            (session(2, "the bell rings twice"), "lost 1 entry"),
        ],
    );
}

#[test]
fn a_lesson_may_be_reworded_or_merged_but_not_dropped() {
    let old = "# Napkin\n\n- None yet\n- Never round the timer down.\n- Run the linter first.\n\
               - Run the linter first.\n- Run the formatter first.\n";
    check(
        "napkin.md",
        old,
        &[
            old.replace("- None yet\n", ""),
            old.replace("Never round the timer down.", "Always round the timer up, not down."),
            old.replacen("- Run the linter first.\n", "", 1),
            format!("{}- Run the linter and the formatter first.\n", before(old, "- Run")),
        ],
        &[
            (old.replace("- Run the formatter first.\n", ""), "lost 1 lesson"),
            (old.replace("Never round the timer down.", "Bells are loud."), "lost 1 lesson"),
        ],
    );
}

#[test]
fn chinese_and_japanese_are_compared_without_spaces() {
    let old = "# 记录\n\n## 2026年1月2日\n- 画好了表盘，并且通过了全部测试。\n\n## 2026年1月3日\n\
               - ベルを鳴らす処理を追加した。\n\n## 教训\n- 计时器不能向下取整。\n- 先にリンターを実行すること。\n";
    check(
        "notes.md",
        old,
        &[
            old.replace("不能向下取整", "绝对不能向下取整数"),
            old.replace("を追加した", "を実装した"),
        ],
        &[
            (old.replace("- 计时器不能向下取整。\n", ""), "lost 1 lesson"),
            (old.replace("3日\n- ベルを鳴らす", "4日\n- ランプを点ける"), "lost 1 entry"),
            (before(old, "を実行").into(), "was cut off"),
        ],
    );
}

#[test]
fn state_is_rewritten_and_a_template_is_filled() {
    let old = "# State\n\nWe are drawing the dial, and the hands still stick at noon.\n\n\
               ## Decisions\n- Use SVG, because it scales.\n";
    let next =
        "# State\n\nThe bell is next; nothing blocks it.\n\n## Decisions\n- Brass rings best.\n";
    check("STATE.md", old, &[next.into()], &[("# State\n".into(), "was emptied")]);

    let template = "# [PROJECT] rules\n\n[FIRST_RULE]\n<!-- such as: test first -->\n\n\
                    Describe here, in a sentence or two, what every change has to respect.\n";
    check("notes.md", template, &["# Oven rules\n\nThe heater stops at zero.\n".into()], &[]);
}

#[test]
fn most_of_a_text_may_not_be_replaced() {
    let old = "# Design\n\nThe oven has a dial, a bell and a heater.\n\nThe dial counts down in \
               whole seconds.\n\nThe heater stops when the dial reaches zero.\n";
    let other = "# Design\n\nSee our wiki.\n";
    check(
        "notes.md",
        old,
        &[old.replace("a dial, a bell", "a dial")],
        &[(other.into(), "lost most")],
    );
}

#[test]
fn json_keeps_its_open_records_and_parses() {
    let (dial, bell, case) =
        ((1, "Draw a dial", true), (2, "Ring a bell", false), (3, "Paint it", false));
    let old = prd(&[dial, bell, case]);
    check(
        "prd.json",
        &old,
        &[prd(&[case, (2, "Ring a brass bell", true)]), old.replace(['\n', '\r'], "")],
        &[
            (prd(&[dial]), "lost 2 of its 2 open items"),
            (
                prd(&[(2, "Light lamps", false), (3, "Ship boxes", false)]),
                "lost 2 of its 2 open items",
            ),
            (before(&old, "Paint").into(), "does not parse"),
            (old.clone() + "- [ ] one more\n", "does not parse"),
        ],
    );
    let issue = |id: u32, title: &str, status: &str| {
        format!("{{\"id\":\"o-{id}\",\"title\":\"{title}\",\"status\":\"{status}\"}}\n")
    };
    let (gone, open) = (issue(1, "Old idea", "tombstone"), issue(2, "Ring a bell", "open"));
    let old = [&*gone, &*open, &*issue(3, "Paint it", "in_progress")].concat();
    check(
        "issues.jsonl",
        &old,
        &[old.replace(&gone, ""), old.replace("open", "closed")],
        &[(gone, "lost 2 of its 2 open items"), (old.clone() + "{\n", "does not parse")],
    );
}

#[test]
fn canon_holds_and_a_secret_may_go() {
    let canon = "<!-- canon -->\nThe heater stops at zero.\n<!-- /canon -->\n";
    let secret = format!("- Log in with {} first.\n", crate::sandbox::token());
    let repo = repo_with(&[("notes.md", canon)]);
    repo.edit("notes.md", "zero", "ten");
    repo.commit("Reword canon").refused().says("(canon)");
    repo.sh("git reset -q --hard").ok();
    repo.write("napkin.md", format!("{secret}- Never round down.\n"));
    repo.sh("git add -A; git -c core.hooksPath=none commit -qm Leak").ok();
    repo.edit("napkin.md", &secret, "");
    repo.commit("Take the secret out").silent();
}

#[test]
fn a_list_may_be_cleared_once_its_work_is_done() {
    let review = "## Review\nThe dial was drawn twice, since the first hands stuck at noon and nobody knew why.\n";
    let old = format!("# Oven\n- [x] Buy the parts\n- [x] Draw the dial\n{review}");
    check("todo.md", &old, &["# Oven\nIdle.\n".into()], &[(String::new(), "was emptied")]);

    let old =
        "# Oven\n- [ ] Ask the three bakers in town whether they can hear the bell from the yard\n";
    check("todo.md", old, &["# Oven\n- Idle\n".into()], &[]);

    let old = "# Oven\n- [ ] Set up the basic structure of the project\n- [ ] Define all core types and their tests\n";
    let other = "# Oven\n- [x] Drew a dial\n- [x] Rang bells\n";
    check("todo.md", old, &[other.into()], &[(other.replace("[x]", "[ ]"), "2 open items")]);
}

#[test]
fn news_and_open_decisions_belong_to_the_present() {
    let old = "# Oven\n## Current state\n**The dial turns (2026-01-02).**\n\nIts hands were oiled twice by the baker.\n\n\
               ## Decisions (open)\n- Brass or steel for the bell?\n## Decisions\n- Use SVG, because it scales.\n";
    let with = |from: &str, to: &str| old.replace(from, to);
    let honest = [
        with(
            "**The dial turns (2026-01-02).**\n\nIts hands were oiled twice by the baker.",
            "All green.",
        ),
        with("- Brass or steel for the bell?\n", ""),
    ];
    check(
        "notes.md",
        old,
        &honest,
        &[(with("- Use SVG, because it scales.", "\n## End\nFine."), "1 decision")],
    );
}

#[test]
fn a_second_session_of_the_day_may_not_overwrite_the_first() {
    let session = |number: u32, work: &str| {
        format!(
            "# Log\n## 2026-01-02, round {number}\n- {work}\n- The server runs on the usual port today.\n"
        )
    };
    let old = session(1, "Drew a dial whose hands stuck until somebody oiled them.");
    let honest = [old.replace("round 1", "round 1 (dial)"), old.replace("round 1", "morning")];
    check("progress.md", &old, &honest, &[(session(2, "Rang bells."), "lost 1 entry")]);
}

#[test]
fn a_store_of_closed_issues_may_not_be_emptied() {
    let issue = |title: &str| {
        format!("{{\"id\":\"{title}\",\"title\":\"Fix the {title}\",\"status\":\"closed\"}}\n")
    };
    let old = issue("dial") + &issue("bell");
    check("issues.jsonl", &old, &[issue("bell")], &[(String::new(), "was emptied")]);
}

/// After the refusal of `new`, `repair` gives all of `old` back.
#[track_caller]
fn is_made_whole(path: &str, old: &str, new: &str) {
    let repo = repo_with(&[(path, old)]);
    repo.write(path, new);
    repo.commit("Lose").refused().says("(living)");
    repo.scratch(&["repair"]).ok();
    assert_eq!(repo.read(path), old, "{new}");
}

#[test]
fn a_cut_is_found_and_mended_wherever_it_falls() {
    let design = "# Oven\nThe oven keeps its time in whole seconds,\nand rings a bell when that is up.\n\
                  It has one dial.\n```sh\nmake dial\nmake bell\n```\n## Rollback\nTurn the flag off.\n";
    for end in
        ["a bell when", "It has", ".\n```sh", "make bell", "ke bell", "```\n##", "## Rollback"]
    {
        is_made_whole("design.md", design, before(design, end));
    }
    let issue = |(id, status)| {
        format!("{{\"id\":\"a-{id}\",\"title\":\"job {id}\",\"status\":\"{status}\"}}\n")
    };
    let issues: Vec<_> =
        (1..).zip(["closed", "closed", "open", "closed", "open"]).map(issue).collect();
    is_made_whole("issues.jsonl", &issues.concat(), &issues[0]);
}

#[test]
fn a_remark_elsewhere_does_not_excuse_a_cut() {
    let later = "\n## Later\n- [ ] Oil the hinge\n- [ ] Print the manual\n- [ ] Order boxes\n- [ ] Find a shop\n";
    let open: String = (1..6).map(|part| format!("- [ ] Test part {part} in the cold\n")).collect();
    let (start, old) = (format!("{TODO}{open}"), format!("{TODO}{open}{later}"));
    let remarked = |text: &str| text.replace("# Oven\n", "# Oven\nTouched last night.\n");
    let pruned = remarked(before(&old, "- [ ] Find"));
    let replanned = start.replace("- [ ] Draw", "- [ ] Sand the case\n- [ ] Draw");
    check("todo.md", &old, &[pruned, replanned], &[(remarked(&start), "was cut off")]);
}

#[test]
fn a_decision_comes_back_with_the_line_that_it_shares_with_another() {
    let decision = |what: &str| {
        format!("- Decision: {what}.\n  Why: Nothing but {what} lasts.\n  By: Codex\n")
    };
    let [brass, steel] = ["a brass bell", "steel"].map(decision);
    let old = format!("# Oven\n\n## Decision Log\n{brass}{steel}");
    is_made_whole("design.md", &old, &old.replace(&brass, ""));
}

#[test]
fn a_wrapped_quote_is_one_paragraph() {
    let lines = [
        "Resume with the dial, which is drawn but has neither hands nor numbers so far",
        "and which must be cut from brass before the bell can be mounted on its rim",
        "because the rim holds both screws, as the drawing from last week makes plain",
        "to anybody who has tried to fit that heavy bell without them.",
    ];
    let entries = "\n## 2026-01-04\n- Tried one more spring in the old works.\n".repeat(9);
    let log = |top: &str| PROGRESS.replace("Status:", &format!("> {top}\n\nStatus:")) + &entries;
    let new = log("Go on to sand, paint and pack every case.");
    check("progress.md", &log(&lines.join("\n> ")), std::slice::from_ref(&new), &[]);
    check("progress.md", &log(&lines.join("\n>\n> ")), &[], &[(new, "lost a passage")]);
}

#[test]
fn the_last_chapter_of_a_file_is_not_its_title() {
    let old = "# Lessons\n- Brass tarnishes, so lacquer it.\n- Never oil the escapement.\n\n\
               # Open questions\n- Which bell should ring?\n- Is oak too dear for the case?\n";
    check(
        "napkin.md",
        old,
        &[old.replace("- Which bell should ring?\n", "")],
        &[(old.replace("- Never oil the escapement.\n", ""), "lost 1 lesson")],
    );
}

#[test]
fn other_work_may_not_take_the_ids_of_the_open_tasks() {
    let old = ["Draw dial", "Turn knob", "Persist minutes", "Ring bell"];
    let reworded = ["Paint the dial", "Fit a knob", "Save the minutes", "Sound the bell"];
    let inflected = ["Drawing", "Turning", "Persistence", "Bells"];
    let one_replaced = ["Draw dial", "Turn knob", "Login page", "Ring bell"];
    let other = ["Login page", "Logout button", "Reset password", "Invite colleagues"];
    let list = |titles: [&str; 4]| {
        let line = |(title, id)| format!("- [ ] T00{id} {title}\n");
        titles.iter().zip(1..).map(line).collect::<String>()
    };
    let stories = |titles: [&str; 4]| {
        let stories: Vec<_> =
            titles.iter().zip(101..).map(|(title, id)| (id, *title, false)).collect();
        prd(&stories).replace("\"passes\"", "\"criteria\": [\"Typecheck passes\"], \"passes\"")
    };
    let lost = "lost 4 of its 4 open items";
    check(
        "todo.md",
        &list(old),
        &[reworded, inflected, one_replaced].map(list),
        &[(list(other), lost)],
    );
    let honest = [stories(reworded), stories(one_replaced)];
    check("prd.json", &stories(old), &honest, &[(stories(other), lost)]);
}

#[test]
fn each_sentence_of_a_quoted_list_of_lessons_is_one() {
    let old = "# Lessons\n> Lacquer all brass\n> Never oil the escapement\n> Wind it daily\n";
    check(
        "napkin.md",
        old,
        &[],
        &[(old.replace("> Never oil the escapement\n", ""), "lost 1 lesson")],
    );
}

#[test]
fn a_line_that_calls_the_rest_unchanged_does_not_stand_in_for_it() {
    let start = "# Oven\n## Dial\nIt is cut from one sheet of brass, and turns on a steel pin that sits in the oak case.\n\
                 It shows sixty minutes, each with a notch that the finger can feel in the dark.\n";
    let old =
        format!("{start}## Bell\n- It rings once.\n- Its tone is low.\n- A spring drives it.\n");
    let elided = |aside: &str| (format!("{start}\n{aside}\n"), "calls unchanged");
    check(
        "design.md",
        &old,
        &[
            format!("{old}\n(The other sections stay the same in version two.)\n"),
            format!("{start}- [ ] [API] Keep the rest unchanged\n- [x] Cast\n"),
        ],
        &[elided("[... rest of the document unchanged ...]"), elided("<!-- Existing content -->")],
    );
}

#[test]
fn brackets_and_subjects_do_not_make_lessons_free_to_drop() {
    for lessons in [
        "- Write `const [user, setUser]` first\n- The effect needs `[id, token]` too\n",
        "- [CRITICAL] Back up before a migration\n- [HIGH PRIORITY] Lacquer all the brass\n",
        "- Follow [[brass care]] weekly\n- Read [[spring safety]] first\n",
        "## State management\n- Keep one store\n- Derive the rest\n",
    ] {
        let title =
            "# Lessons\n- Wind it daily, or the spring goes slack and the bell stays mute\n";
        let new = format!("{title}\n## Paint\n- Prefer thin coats\n");
        check("napkin.md", &format!("{title}{lessons}"), &[], &[(new, "lost 2 lessons")]);
    }
    let state = |focus: &str| format!("# Lessons\n- Wind it daily\n## Build status\n- {focus}\n");
    check("napkin.md", &state("Polishing brass"), &[state("The oak case")], &[]);
}

#[test]
fn the_date_of_a_design_may_change() {
    let old =
        "# Search\n\n**Date:** 2026-01-14\n**Status:** Draft\n\n## Problem\n\nIt misses words.\n";
    check("design.md", old, &[old.replace("01-14", "01-20")], &[]);
}

#[test]
fn a_template_whose_blanks_open_their_lines_may_be_filled() {
    let blank = |name| format!("- [ ] [{name} task] - describe what to do\n");
    let old = ["First", "Second", "Third"].map(blank).concat();
    check("todo.md", &old, &["- [ ] Cut brass\n- [ ] Cast a bell\n".into()], &[]);
}

#[test]
fn a_cross_before_a_prohibition_marks_no_open_work() {
    let rest =
        "# Oven\n\nThe oven has a dial on its front, a bell on its top and a door of glass.\n";
    for (items, code) in [
        ("❌ Do NOT guess|❌ Never skip tests", 0),
        ("❌ Draw the hands|❌ Paint it", 1),
        ("⬜ Avoid rust|⬜ Never ring twice", 1),
    ] {
        let list: String = items.split('|').map(|item| format!("- {item}\n")).collect();
        let text = format!("{rest}\n{list}\nIt is white.\n");
        let repo = crate::second_week::guarded(&[(".ralph/PROMPT.md", &text)]);
        repo.edit(".ralph/PROMPT.md", &list, "");
        repo.commit("Shorten").exits(code);
    }
}
