//! Leaving out a template's own words, and the parts of it that nobody filled in.

use crate::memory::date::WrittenDate;
use crate::memory::label::{Names, plain};
use crate::memory::markdown::{Heading, prose, unmarked};
use crate::memory::scan::fence;
use crate::memory::text::{decode, lines};

/// What a template's empty part says.
const NOTHING: Names = Names(
    "none|none yet|nothing yet|n a|tbd|todo|to be determined|empty|placeholder|no lessons yet|no entries yet",
);
/// spec-kit's, in lines that say nothing else.
const BLANKS: [&str; 2] = ["[CONSTITUTION_VERSION]", "User description: \"$ARGUMENTS\""];
const TO_COME: Names = Names("to be filled|to be completed after|to be added after|will be filled");

/// How the sentences start that templates put into every file, and that tell nothing of the work.
const STOCK: Names = Names(
    "note this template is filled in by the|input design documents from specs|input feature specification from specs|\
     prerequisites plan md required|gate must pass before phase 0 research|p tasks different files no dependencies|\
     organization tasks are grouped by user story|story label maps task to|explicitly excluded documented to prevent|\
     decisions are logged in project md key decisions table|recent decisions affecting current work|\
     integer phases 1 2 3 planned milestone work|decimal phases 2 1 2 2 urgent insertions|\
     decimal phases appear between their surrounding integers|log of updates made will be appended|\
     this file provides a high level overview of the project and|this file tracks the project s current status including|\
     this file tracks the project s progress using|this file records architectural and implementation decisions|\
     this file documents recurring patterns and standards|for agentic workers required|for claude required sub skill",
);
const STOCK_LINES: Names =
    Names("phase numbering|log of updates made|inclusion always|alwaysapply true");
const STOCK_BYTES: usize = 96;
/// After a date, more than this tells what was done.
const STAMP_BYTES: usize = 40;

fn is_stock(line: &str) -> bool {
    let start = &line.as_bytes()[..line.len().min(STOCK_BYTES)];
    STOCK.start(start) || STOCK_LINES.name(start)
}

/// Whether `text` is one line such as `*Last updated: 2026-02-04*`.
pub fn is_date_stamp(text: &str) -> bool {
    let label = Names("last updated|last update|last modified|updated|generated|created");
    let value = label.value_in(text.trim_matches(['*', '_', '>', ' ']).as_bytes());
    !text.contains('\n')
        && value
            .is_some_and(|value| value.len() < STAMP_BYTES && WrittenDate::find(value).is_some())
}

/// A line that a template left to be filled in: `[PRINCIPLE_1]`, `- None yet.`
pub(super) fn is_placeholder(line: &str) -> bool {
    let text = unmarked(line.as_bytes());
    let text = plain(text);
    let inner = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    inner.is_some_and(|inner| !inner.contains(['[', ']', '`']))
        || NOTHING.name(text.as_bytes())
        || TO_COME.start(text.as_bytes())
        || text.trim_matches(['*', '_']).strip_prefix('(').is_some_and(is_empty_remark)
        || BLANKS.iter().any(|blank| text.contains(blank))
        || ["-", "*", "- [ ]"].contains(&line.trim())
}

/// Whether what follows an opening bracket is such as `Empty, to be filled in)`.
fn is_empty_remark(rest: &str) -> bool {
    let first_clause = rest.split([',', '.', ';', '—', ')']).next().unwrap_or_default().as_bytes();
    let is_to_come =
        Names("to be populated|will be populated|populate during|add notes|empty for now")
            .start(first_clause);
    rest.ends_with(')') && (NOTHING.name(first_clause) || is_to_come)
}

/// Whether `heading` stands above a form for later entries, or is that of the form.
pub fn names_blank_form(heading: &[u8]) -> bool {
    Names("template for future|template for new|template for lessons|entry template|yyyy")
        .start(heading)
}

/// `text` without comments, rules, stock sentences, placeholders, tables that have no row, and runs of blank lines.
pub fn filled(text: &str) -> String {
    let mut visible = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("<!--")
        && let Some((_, after)) = after.split_once("-->")
    {
        visible += before;
        rest = after;
    }
    visible += rest;
    let all: Vec<_> = visible.lines().map(str::trim_end).collect();
    let is_drawn = |line: &str| line.len() > 2 && line.chars().all(|c| "-=*_|: ".contains(c));
    let is_row = |at: usize| all.get(at).is_some_and(|line| line.contains('|') && !is_drawn(line));
    let (mut kept, mut in_stock, mut in_code) = (Vec::<&str>::new(), false, false);
    for (at, line) in all.iter().enumerate() {
        in_code ^= fence(line.trim_start().as_bytes()).is_some();
        let is_wrapped = at > 0
            && !all[at - 1].ends_with(['.', ':', '*'])
            && line.starts_with(char::is_lowercase);
        in_stock = (in_stock && is_wrapped) || is_stock(line);
        let heads_no_row = is_row(at)
            && all.get(at + 1).is_some_and(|next| next.contains('|') && is_drawn(next))
            && !is_row(at + 2);
        let is_gap = line.is_empty() && kept.last().is_none_or(|last| last.is_empty());
        if !(is_gap
            || in_stock
            || is_drawn(line)
            || heads_no_row
            || (line.len() < 200 && !in_code && is_placeholder(line)))
        {
            kept.push(line);
        }
    }
    kept.join("\n").trim_end().to_owned()
}

/// `text` without those headings that have nothing under them and whose lines `may_go`.
pub fn without_empty_sections(text: &str, may_go: impl Fn(&str) -> bool) -> String {
    let headings = prose(text.as_bytes()).into_iter().filter_map(Heading::parse);
    let mut levels = headings.map(|heading| (heading.line.start, heading.level)).rev().peekable();
    let (mut kept, mut filled_below) = (Vec::new(), 0);
    for line in lines(text.as_bytes()).collect::<Vec<_>>().into_iter().rev() {
        match levels.next_if(|(start, _)| *start == line.start) {
            Some((_, level)) if level >= filled_below && may_go(&decode(line.text)) => continue,
            Some((_, level)) => filled_below = level,
            None if line.is_blank() && kept.last().is_none_or(|below: &&[u8]| below.is_empty()) => {
                continue;
            }
            None if line.is_blank() => {}
            None => filled_below = usize::MAX,
        }
        kept.push(line.text);
    }
    kept.reverse();
    decode(&bstr::join("\n", kept)).trim().to_owned()
}
