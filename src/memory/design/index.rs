//! `00-index.md`: the goal, the progress table, open questions, session rules and sessions.

use std::ops::Range;

use bstr::ByteSlice;

use super::table::{self, Stage, Table};
use crate::memory::cut;
use crate::memory::label::{ItemState, Names, plain};
use crate::memory::markdown::{bullet, item_body};
use crate::memory::outline::{LineKind, Node, Outline};
use crate::memory::plan::Plan;
use crate::memory::text::{insert_block, insert_lines, one_line, splice};

pub const PROGRESS: Names = Names(
    "progress|stages|status|fortschritt|avancement|progreso|progresso|прогресс|進行|進捗|进度|진행",
);
pub const QUESTIONS: Names = Names(
    "open question*|question*|unresolved|offene fragen|fragen|preguntas|questões|perguntas|domande|\
     открытые вопросы|вопросы|未決|未解決|未確定|質問|論点|確認事項|待定问题|待解决|未决|开放问题|미결|질문",
);
pub const NOW: Names = Names(
    "now|current*|next|aktuell*|nächste*|actuel*|ahora|agora|сейчас|現在|今|いま|次|当前|下一步|현재",
);
const WHY: Names = Names("why|warum|pourquoi|por qué|зачем|なぜ|ゴール|目的|背景");
const ANSWERED: Names =
    Names("answered|decided|resolved|closed|beantwortet|回答済|解決済|決定|已解决");
const NOTHING: Names = Names("none|none yet|n a|keine|aucune|ninguna|нет|なし|无|없음");
const REVIEWERS: Names = Names(
    "reviewer*|prüfer|relecteur*|revisor*|ревьюер*|レビュアー|レビュワー|レビュー担当|评审人|리뷰어",
);
const RULES: Names =
    Names("session rules|rules|regeln|règles|reglas|правила|セッションのルール|ルール|规则");
const SESSIONS: Names = Names(
    "sessions|session ids|sitzungen|sesiones|sessões|сессии|セッション|セッションid|セッション id|会话|세션",
);
const CLOSED: Names = Names("closed");

pub fn template(goal: &str, table: Option<&[u8]>, reviewers: &[String]) -> Vec<u8> {
    let table = table.map_or(table::EMPTY.into(), crate::memory::text::decode);
    let stages = Table::find(table.as_bytes()).map(|table| table.stages).unwrap_or_default();
    let [now, next] = now_and_next(&stages);
    let (goal, reviewers) = (item_body(goal), format!("- Reviewers: {}", reviewers.join(", ")));
    let text = format!(
        "# Plan\n\n## Goal\n\n{goal}\n\n## Progress\n\n{table}\n\n\
         ## Now and next\n\n- {now}\n- {next}\n\n## Open questions\n\n\
         <!-- One a line: \"- Q1: …\". Take one out once it is decided. -->\n\n\
         ## Session rules\n\n{}\n\
         - No code before the human has signed off the design.\n\
         - One stage at a time, and push the table after each.\n\n## Sessions\n",
        reviewers.trim_end()
    );
    text.into_bytes()
}

fn now_and_next(stages: &[Stage]) -> [String; 2] {
    let first = |has_code: bool| {
        let found = stages.iter().find(|s| !s.is_finished() && s.has_code() == has_code);
        found.map_or("no stage".into(), Stage::name)
    };
    [format!("Now: {}", first(true)), format!("Next: {}", first(false))]
}

pub struct Index<'a> {
    outline: Outline<'a>,
}

impl<'a> Index<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        Self { outline: Outline::parse(bytes) }
    }

    pub fn goal(&self) -> Option<String> {
        let goal = Plan::parse(self.outline.bytes).goal;
        let title = self.outline.headings().next().map(|heading| plain(heading.text));
        // A plan's reader falls back on the title, which says less than a section on the reasons.
        let reasons = || self.section(WHY).map(|node| plain(self.outline.body(node)));
        if goal == title { reasons().or(goal.filter(|goal| goal != "Plan")) } else { goal }
    }

    fn section(&self, names: Names) -> Option<&Node<'a>> {
        self.outline.headings().find(|heading| names.name(heading.text))
    }

    /// The questions that are not marked as answered, each on one line.
    pub fn questions(&self) -> Vec<String> {
        self.placed_questions().into_iter().map(|(_, text)| text).collect()
    }

    pub fn with_question(&self, text: &str) -> Vec<u8> {
        let section = self.outline.headings().find(|node| QUESTIONS.start(node.text));
        self.with_item_in(section, "Open questions", &item_body(text))
    }

    /// The file without the open question at this place in their list.
    pub fn without_question(&self, at: usize) -> Vec<u8> {
        let cuts = self.placed_questions().into_iter().nth(at).map(|(range, _)| range);
        cut::without(self.outline.bytes, Vec::from_iter(cuts), &[])
    }

    fn placed_questions(&self) -> Vec<(Range<usize>, String)> {
        let outline = &self.outline;
        let Some(section) = outline.headings().find(|node| QUESTIONS.start(node.text)) else {
            return Vec::new();
        };
        let is_numbered = |text: &[u8]| matches!(plain(text).as_bytes(), [b'Q', b'0'..=b'9', ..]);
        let is_answered = |node: &Node<'_>| match node.kind {
            LineKind::Row(_) => node.cells().iter().any(|cell| ANSWERED.start(cell)),
            LineKind::Item(item) if item.is_ticked() => true,
            _ => {
                ItemState::of_title(node.text) == Some(ItemState::Done)
                    || node.text.split_inclusive(|b| b"([".contains(b)).any(|p| ANSWERED.name(p))
                    || node.text.split_str("→").skip(1).any(|part| ANSWERED.start(part))
            }
        };
        let (mut questions, mut taken) = (Vec::new(), 0);
        for node in outline.below(section).iter() {
            let text = match node.kind {
                _ if node.line.start < taken => continue,
                LineKind::Row(_) => node.cells().join(&b' '),
                LineKind::Text if is_numbered(node.text) || node.text.ends_with(b"?") => {
                    node.text.into()
                }
                LineKind::Heading(_) if is_numbered(node.text) || is_answered(node) => {
                    node.text.into()
                }
                LineKind::Item(item) if item.is_numbered() => outline.whole(node).into(),
                LineKind::Item(_) => {
                    outline.bytes[node.place_of(node.text).start..node.range.end].into()
                }
                _ => continue,
            };
            taken = node.range.end;
            let is_empty = text.trim().is_empty() || NOTHING.name(&text);
            if !is_answered(node) && !is_empty {
                questions.push((node.range.clone(), plain(&text)));
            }
        }
        questions
    }

    fn reviewers_line(&self) -> Option<(&Node<'a>, &'a [u8])> {
        self.outline.nodes.iter().find_map(|node| Some((node, REVIEWERS.value_in(node.text)?)))
    }

    /// The names after `Reviewers:`, without remarks. They are never anything but names.
    pub fn reviewers(&self) -> Vec<String> {
        let value = self.reviewers_line().map(|(_, value)| plain(value)).unwrap_or_default();
        let parts = value.split(['(', '（']).enumerate();
        let value: String = parts
            .map(|(n, part)| part.split_once([')', '）']).filter(|_| n > 0).map_or(part, |p| p.1))
            .collect();
        let value = value.to_lowercase().replace(" and ", ",").replace(" und ", ",");
        let names = value.split([',', ';', '、', '，', '+', '&', 'と']).map(reviewer_name);
        names.filter(|name| !name.is_empty() && !NOTHING.name(name.as_bytes())).collect()
    }

    pub fn with_reviewers(&self, names: &[String]) -> Vec<u8> {
        let names = names.join(", ");
        match self.reviewers_line() {
            Some((node, value)) => {
                let gap = if value.is_empty() { " " } else { "" };
                let end = node.place_of(node.text).end;
                splice(self.outline.bytes, end - value.len()..end, format!("{gap}{names}"))
            }
            None => self.with_item(RULES, "Session rules", &format!("Reviewers: {names}")),
        }
    }

    pub fn with_session(&self, session: &str) -> Vec<u8> {
        self.with_item(SESSIONS, "Sessions", session)
    }

    /// The last note that `close --keep` left.
    pub fn closing_note(&self) -> Option<String> {
        let notes = self.outline.below(self.section(CLOSED)?).iter();
        notes.rev().find(|node| node.item().is_some()).map(|node| plain(node.text))
    }

    pub fn with_closing_note(&self, note: &str) -> Vec<u8> {
        self.with_item(CLOSED, "Closed", &one_line(note))
    }

    pub fn with_table(&self) -> Vec<u8> {
        let bytes = self.outline.bytes;
        match self.section(PROGRESS) {
            Some(section) => insert_block(bytes, section.range.end, table::EMPTY),
            None => insert_block(bytes, bytes.len(), format!("## Progress\n\n{}", table::EMPTY)),
        }
    }

    /// Keeps "Now" and "Next" in step with the table, unless someone has worded them differently.
    pub fn with_now_and_next(&self, before: &[Stage], after: &[Stage]) -> Vec<u8> {
        let (before, after) = (now_and_next(before), now_and_next(after));
        let mut bytes = self.outline.bytes.to_vec();
        let lines = self.outline.nodes.iter().rev().filter_map(|node| {
            Some((node, before.iter().position(|line| line.as_bytes() == node.text)?))
        });
        for (node, which) in lines.take(before.len()) {
            bytes = splice(&bytes, node.place_of(node.text), &after[which]);
        }
        bytes
    }

    /// The file with `text` at the end of a section, which is added if need be.
    fn with_item(&self, names: Names, heading: &str, text: &str) -> Vec<u8> {
        self.with_item_in(self.section(names), heading, text)
    }

    fn with_item_in(&self, section: Option<&Node<'a>>, heading: &str, text: &str) -> Vec<u8> {
        let bytes = self.outline.bytes;
        let item = format!("{} {text}\n", bullet(bytes));
        match section {
            Some(node) if self.outline.below(node).last().is_some_and(|n| n.item().is_some()) => {
                insert_lines(bytes, node.range.end, item)
            }
            Some(node) => insert_lines(bytes, node.range.end, format!("\n{item}")),
            None => insert_block(bytes, bytes.len(), format!("## {heading}\n\n{item}")),
        }
    }
}

/// A reviewer's name as it stands in git config and in the record.
pub fn reviewer_name(text: &str) -> String {
    let text = text.to_lowercase();
    let parts = text.split(|c: char| !c.is_alphanumeric() && !"._".contains(c));
    let name = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-");
    name.trim_end_matches(['.', '-']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_open_questions_are_listed() {
        let text = "## 未決事項\n- Q1: one\n  more\n- [x] Q2: two\n- ~~Q3~~\n- Q4: four (answered)\n\
                    5. five\n\nQ6. six\n\n### Q7 seven\n- a\n### Resolved\n- Q8\n## Other\n- no\n";
        let questions = Index::parse(text.as_bytes()).questions();
        assert_eq!(questions, ["Q1: one more", "5. five", "Q6. six", "Q7 seven"]);
        assert!(Index::parse(&template("", None, &[])).questions().is_empty());
    }

    #[test]
    fn reviewers_are_names() {
        let index = Index::parse(b"* **Reviewers:** Codex (fatal issues, only) and `GPT-5.1`.\n");
        assert_eq!(index.reviewers(), ["codex", "gpt-5.1"]);
        let named = Index::parse(&template("", None, &[])).with_reviewers(&["a".into()]);
        assert!(named.contains_str("\n- Reviewers: a\n"));
    }
}
