//! What a round of edits may not do without a human's override. Pure: two revisions in, findings out.

use std::collections::{HashMap, HashSet};

use super::decisions;
use super::files::{Files, RECORD, is_markdown};
use super::index::{NOW, QUESTIONS};
use super::progress::Progress;
use super::record::{Record, Subject};
use super::table::Stage;
use crate::memory::label::{plain, words};
use crate::memory::markdown::{headings, section};
use crate::memory::text::{clip, filled_lines};

/// What `new` lost, a sentence each, which starts with the file's name.
pub fn losses(old: &Files, new: &Files) -> Vec<String> {
    let mut found = lost_sections(old, new);
    found.extend(old.append_only_names().into_iter().filter_map(|name| {
        rewritten(old.get(name), new.get(name)).map(|what| {
            let noun = if name == RECORD { "entry" } else { "decision" };
            format!("{name}: an earlier {noun} was changed or removed: {what}")
        })
    }));
    let index = old.index_name();
    let (before, after) = (old.stages(), new.stages());
    if old.table().is_some() && (new.table().is_none() || (after.is_empty() && !before.is_empty()))
    {
        found.push(format!("{index}: the progress table was lost"));
    } else {
        // A stage that nobody has touched is design, and may go.
        let gone = dropped(&before, &after).filter(|s| s.has_code() || s.is_finished());
        found.extend(gone.map(|s| format!("{index}: the progress table lost {}", s.name())));
    }
    found
}

/// The stages of `before` that are not in `after`, under their title or renamed.
pub fn dropped<'a>(before: &'a [Stage], after: &[Stage]) -> impl Iterator<Item = &'a Stage> {
    let later = counterparts(before, after);
    let is_gone: Vec<_> = later.iter().map(Option::is_none).collect();
    before.iter().zip(is_gone).filter_map(|(stage, is_gone)| is_gone.then_some(stage))
}

/// For each of `stages`, the same stage among `others`. Ids shift when rows come and go, so they
/// only tell which stage was renamed.
fn counterparts<'a>(stages: &[Stage], others: &'a [Stage]) -> Vec<Option<&'a Stage>> {
    let titles: HashSet<_> = stages.iter().map(|stage| &stage.title).collect();
    let same: HashMap<_, _> = others.iter().map(|s| ((&s.id, &s.title), s)).collect();
    let by_title: HashMap<_, _> = others.iter().map(|s| (&s.title, s)).collect();
    let renamed = others.iter().filter(|other| !titles.contains(&other.title));
    let by_id: HashMap<_, _> = renamed.map(|stage| (&stage.id, stage)).collect();
    let find = |s: &Stage| {
        same.get(&(&s.id, &s.title)).or(by_title.get(&s.title)).or(by_id.get(&s.id)).copied()
    };
    stages.iter().map(find).collect()
}

/// What `new` did by hand that takes a sign-off, a review or a command.
pub fn shortcuts(old: &Files, new: &Files) -> Vec<String> {
    let index = new.index_name();
    let mut found: Vec<_> =
        early_stages(old, new).iter().map(|s| format!("{index}: {s}")).collect();
    let kept: HashSet<_> = new.index().reviewers().into_iter().collect();
    let gone = old.index().reviewers().into_iter().filter(|name| !kept.contains(name));
    found.extend(gone.map(|name| format!("{index}: the session rules lost the reviewer {name}")));
    if Record::of(new).0.len() > Record::of(old).0.len() {
        found.push(format!("{RECORD}: an entry was added by hand, and only commands write there"));
    }
    found
}

/// The stages that have moved further than the sign-off and the reviews allow.
pub fn early_stages(old: &Files, new: &Files) -> Vec<String> {
    let (record, reviewers) = (Record::of(new), new.index().reviewers());
    let unsigned = record.sign_off(&Subject::design(new)).lack();
    let (before, after) = (old.stages(), new.stages());
    let moves = after.iter().zip(counterparts(&after, &before)).filter_map(|(stage, earlier)| {
        let (state, earlier) = (stage.state?, earlier.and_then(|stage| stage.state));
        let reaches = |test: fn(Progress) -> bool| test(state) && !earlier.is_some_and(test);
        let why = match &unsigned {
            Some(lack) if reaches(Progress::has_code) => {
                format!("{lack}. Write no code yet; the human runs `git scratch gist signoff`")
            }
            _ if reaches(Progress::is_submitted) && !reviewers.is_empty() => format!(
                "{}. Run `git scratch gist review --stage {}`; only the human may pass \
                 `--skip-review WHY` to `gist step`",
                record.review_lack(&Subject::stage(stage), &reviewers)?,
                stage.id
            ),
            _ => return None,
        };
        Some(format!("{} cannot go to \"{state}\": {why}", stage.name()))
    });
    moves.collect()
}

fn texts(bytes: &[u8]) -> Vec<&[u8]> {
    filled_lines(bytes).map(|line| line.text).collect()
}

/// The first thing that an append-only file lost. Whole entries may be added anywhere, because
/// some people write the newest first.
fn rewritten(old: &[u8], new: &[u8]) -> Option<String> {
    if texts(new).starts_with(&texts(old)) {
        return None;
    }
    let entries: HashSet<_> = decisions::all(new).into_iter().map(texts).collect();
    let lines: HashSet<_> = texts(new).into_iter().collect();
    let entry = decisions::all(old).into_iter().find(|entry| !entries.contains(&texts(entry)));
    let lost = entry.or_else(|| texts(old).into_iter().find(|line| !lines.contains(line)))?;
    Some(format!("\"{}\"", clip(&decisions::summary(lost), 100)))
}

struct Section<'a> {
    /// The heading without its number, which changes when a section is added above.
    key: String,
    title: &'a [u8],
    /// Its own lines, down to the next heading.
    lines: Vec<&'a [u8]>,
    is_empty: bool,
}

fn sections<'a>(name: &str, bytes: &'a [u8]) -> Vec<Section<'a>> {
    let all = if is_markdown(name) { headings(bytes) } else { Vec::new() };
    let read = all.iter().enumerate().map(|(at, heading)| {
        let end = all.get(at + 1).map_or(bytes.len(), |next| next.line.start);
        let whole = &bytes[heading.line.end..section(&all, at, bytes.len()).end];
        let key = words(heading.title);
        Section {
            key: key.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ').to_owned(),
            title: heading.title,
            lines: texts(&bytes[heading.line.end..end]),
            is_empty: whole.trim_ascii().is_empty(),
        }
    });
    read.collect()
}

fn is_mostly_in(lines: &[&[u8]], others: &HashSet<&[u8]>) -> bool {
    lines.iter().filter(|line| others.contains(*line)).count() * 2 >= lines.len()
}

/// A section may be rewritten under its heading, renamed with its text, or moved to another file.
fn lost_sections(old: &Files, new: &Files) -> Vec<String> {
    let changed = old.differences(new);
    let (mut gone, mut fresh, mut found) = (Vec::new(), Vec::new(), Vec::new());
    let lines: HashSet<_> = changed.iter().flat_map(|name| texts(new.get(name))).collect();
    let (append_only, index) = (old.append_only_names(), old.index_name());
    for name in changed.into_iter().filter(|name| !append_only.contains(name)) {
        let (before, after) = (texts(old.get(name)), new.get(name));
        if after.trim_ascii().is_empty() && !is_mostly_in(&before, &lines) {
            found.push(format!("{name}: the file was removed or emptied"));
            continue;
        }
        let mut unclaimed: HashMap<String, Vec<Section<'_>>> = HashMap::new();
        for section in sections(name, after).into_iter().rev() {
            unclaimed.entry(section.key.clone()).or_default().push(section);
        }
        for section in sections(name, old.get(name)) {
            let may_empty =
                name == index && [QUESTIONS, NOW].iter().any(|n| n.start(section.title));
            match unclaimed.get_mut(&section.key).and_then(Vec::pop) {
                None => gone.push((name, section)),
                Some(now)
                    if now.is_empty && !may_empty && !is_mostly_in(&section.lines, &lines) =>
                {
                    found.push(format!("{name}: the section \"{}\" was emptied", plain(now.title)));
                }
                Some(_) => {}
            }
        }
        fresh.extend(unclaimed.into_values().flatten().map(|section| (name, section)));
    }
    let keys: HashSet<_> = fresh.iter().map(|(_, section)| &section.key).collect();
    let files: HashSet<_> = fresh.iter().map(|(name, _)| *name).collect();
    let fresh_lines = fresh.iter().flat_map(|(_, section)| section.lines.clone()).collect();
    for (name, section) in gone {
        let is_kept = match &section.lines[..] {
            _ if keys.contains(&section.key) => true,
            [] => files.contains(name) || name != index,
            // The index needs its headings; elsewhere two sections may become one.
            own if name == index => is_mostly_in(own, &fresh_lines),
            own => is_mostly_in(own, &fresh_lines) || own.iter().all(|line| lines.contains(line)),
        };
        if !is_kept {
            found.push(format!("{name}: the section \"{}\" was lost", plain(section.title)));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(list: &[(&str, &str)]) -> Files {
        Files(list.iter().map(|(name, text)| (name.to_string(), text.as_bytes().into())).collect())
    }

    #[test]
    fn a_section_may_change_or_move_but_not_go() {
        let old = files(&[("a.md", "# T\n## 1. Data\nd1\nd2\n## 2. Risks\nr1\nr2\n")]);
        for honest in [
            &[("a.md", "# Title\r\n## 1. New\r\n## 2. Data\r\nother\r\n## 3. Risks\r\nr3\r\n")][..],
            &[("a.md", "# T\n## Storage\nd1\nd3\n## Risks\nr1\n")],
            &[("a.md", "# T\n## Data\nd1\nd2\n"), ("b.md", "# Risks\nr4\n")],
            &[("b.md", "# T\n## Data\nd1\nd2\nr1\nr2\n")],
        ] {
            assert_eq!(losses(&old, &files(honest)), [""; 0], "{honest:?}");
        }
        for (text, finding) in [
            ("# T\n## Data\nd1\nd2\n## Other\no1\n", "a.md: the section \"2. Risks\" was lost"),
            ("# T\n## Data\n## Risks\nr1\n", "a.md: the section \"Data\" was emptied"),
            ("\n", "a.md: the file was removed or emptied"),
        ] {
            assert_eq!(losses(&old, &files(&[("a.md", text)])), [finding]);
        }
    }

    #[test]
    fn a_decision_may_be_added_anywhere_but_not_changed() {
        let old = b"# D\n## one\nuse a\n## two\nuse b";
        assert_eq!(rewritten(old, b"# D\r\n## one\r\nuse a\r\n## two\r\nuse b\r\nmore"), None);
        assert_eq!(rewritten(old, b"# D\n## new\n## one\nuse a\n## two\nuse b"), None);
        let changed = rewritten(old, b"# D\n## one\ndo not\nuse a\n## two\nuse b");
        assert_eq!(changed.as_deref(), Some("\"one: use a\""));
    }
}
