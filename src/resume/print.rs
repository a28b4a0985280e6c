//! One section as text, within the room that it is given.

use serde::Serialize;
use serde_json::Value;

use super::fit::FULL;
use super::section::{Block, Section, SectionKind};
use crate::guard::secrets::mask_text;
use crate::memory::scan::fence;
use crate::memory::text::{clip, count, one_line, printable};

/// A section that cannot show this much of its text is only named.
const LEAST_TEXT: usize = 40;
/// Text is cleaned this far past a cut, so that the cut never hides a secret from the mask.
const MASK_MARGIN: usize = 4096;
const TITLE_BYTES: usize = 200;
/// A command cannot be shortened, so `resume --full` stands in for a longer one.
const COMMAND_BYTES: usize = 240;

/// Something that was left out.
#[derive(Clone, Debug, Serialize)]
pub struct Omission {
    pub section: SectionKind,
    /// "12 more entries".
    pub what: String,
    /// The command that shows it.
    pub command: String,
}

/// What is kept of a section.
pub struct Fitted {
    pub part: SectionKind,
    pub blocks: Vec<Block>,
    pub cut: Option<Omission>,
    /// Empty if the section is only named.
    pub text: String,
}

/// A section whose text is safe to print.
pub struct Printable<'a> {
    pub section: &'a Section,
    title: String,
    command: String,
    /// The texts of as many blocks as the budget could hold.
    texts: Vec<String>,
    /// What ends a block.
    gap: &'static str,
}

impl<'a> Printable<'a> {
    pub fn of(section: &'a Section, budget: usize) -> Self {
        let title = match section.part {
            SectionKind::Position => String::new(),
            _ => format!("# {}\n", clean(&one_line(&section.title), TITLE_BYTES)),
        };
        let command = clean(&section.command, usize::MAX);
        let is_short = command.len() <= COMMAND_BYTES && !command.contains('\n');
        let (mut texts, mut size) = (Vec::new(), 0);
        for block in &section.blocks {
            let text = quote(&clean(&block.text, budget + 1));
            size += text.len().min(section.excerpt.unwrap_or(usize::MAX));
            texts.push(text);
            if size > budget {
                break;
            }
        }
        let gap = if matches!(section.noun, "entry" | "passage") { "\n\n" } else { "\n" };
        Self { section, title, command: if is_short { command } else { FULL.into() }, texts, gap }
    }

    /// The room that shows the first `blocks` whole, as far as the budget could.
    pub fn size_of_first(&self, blocks: usize) -> usize {
        match blocks.min(self.texts.len()) {
            0 => 0,
            blocks => self.size(blocks, usize::MAX),
        }
    }

    /// As much as `room` bytes hold, with the title and the note on what was cut.
    pub fn within(&self, room: usize) -> Fitted {
        let part = self.section.part;
        let Some((kept, limit)) = self.choose(room) else {
            let cut = Some(self.omission("all of it".into()));
            return Fitted { part, blocks: Vec::new(), cut, text: String::new() };
        };
        let texts = self.texts[..kept].iter().zip(&self.section.blocks);
        let mut blocks: Vec<_> = texts.map(|(text, block)| top(text, &block.data, limit)).collect();
        // The log is chosen from its end, and read from its start.
        if part == SectionKind::Entries {
            blocks.reverse();
        }
        let body = blocks.iter().map(|block| &*block.text).collect::<Vec<_>>().join(self.gap);
        let cut = self.cut(kept, limit);
        Fitted { part, text: format!("{}{body}\n{}\n", self.title, note(&cut)), blocks, cut }
    }

    /// How many blocks to keep, and the bytes that each may have.
    fn choose(&self, room: usize) -> Option<(usize, usize)> {
        let all = self.texts.len();
        if self.size(all, usize::MAX) <= room {
            return Some((all, usize::MAX));
        }
        let least = self.section.excerpt.unwrap_or(usize::MAX);
        let kept = largest(1, all, |kept| self.size(kept, least) <= room);
        let floor = match kept {
            Some(kept) if self.section.excerpt.is_none() => return Some((kept, usize::MAX)),
            Some(_) => least,
            None => LEAST_TEXT,
        };
        let kept = kept.unwrap_or(1);
        Some((kept, largest(floor, room.max(floor), |limit| self.size(kept, limit) <= room)?))
    }

    fn size(&self, kept: usize, limit: usize) -> usize {
        let texts = self.texts[..kept].iter().map(|text| text.len().min(limit) + self.gap.len());
        self.title.len() + texts.sum::<usize>() + note(&self.cut(kept, limit)).len() + "\n".len()
    }

    fn cut(&self, kept: usize, limit: usize) -> Option<Omission> {
        let Section { blocks, beyond, noun, .. } = self.section;
        let left = blocks.len() + beyond - kept;
        let more = (left > 0).then(|| count(left, &format!("more {noun}")));
        let what = match (self.texts[..kept].iter().any(|text| text.len() > limit), more) {
            (true, Some(more)) => format!("the rest, and {more}"),
            (true, None) => "the rest".into(),
            (false, more) => more?,
        };
        Some(self.omission(what))
    }

    fn omission(&self, what: String) -> Omission {
        Omission { section: self.section.part, what, command: self.command.clone() }
    }
}

fn note(cut: &Option<Omission>) -> String {
    cut.as_ref().map(|cut| format!("[{}: `{}`]\n", cut.what, cut.command)).unwrap_or_default()
}

/// The largest number from `low` to `high` that `fits`, by bisection. `None` unless `low` fits.
fn largest(mut low: usize, mut high: usize, fits: impl Fn(usize) -> bool) -> Option<usize> {
    if low > high || !fits(low) {
        return None;
    }
    while low < high {
        let middle = low + (high - low).div_ceil(2);
        if fits(middle) { low = middle } else { high = middle - 1 }
    }
    Some(low)
}

/// The first `limit` bytes of a block, in whole lines where that wastes little.
fn top(whole: &str, data: &Value, limit: usize) -> Block {
    let (mut text, mut data) = (clip(whole, limit), data.clone());
    if whole.len() > limit {
        if let Some(end) = text.rfind('\n').filter(|end| *end > limit * 3 / 4) {
            text.truncate(text[..end].trim_end().len());
            text += if text.len() + "\n…".len() <= limit { "\n…" } else { "" };
        }
        shorten(&mut data, text.len());
    }
    Block { text, data }
}

fn shorten(data: &mut Value, limit: usize) {
    match data {
        Value::String(text) => *text = clean(text, limit),
        Value::Array(items) => items.iter_mut().for_each(|item| shorten(item, limit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| shorten(field, limit)),
        _ => {}
    }
}

/// At most `limit` bytes of `text`, as they will be printed.
fn clean(text: &str, limit: usize) -> String {
    let text = printable(text);
    let start = &text[..text.floor_char_boundary(limit.saturating_add(MASK_MARGIN))];
    let masked = mask_text(start);
    clip(&if start.len() < text.len() { masked + "…" } else { masked }, limit)
}

/// `text` with a backslash before each line that could pass for a section's title, for the
/// underline of one, or for the note on a cut. In code, it gets a second `#` instead, and so stays a comment.
fn quote(text: &str) -> String {
    let is_unseen =
        |c: char| c.is_whitespace() || "\u{200b}\u{200c}\u{200d}\u{2060}\u{feff}".contains(c);
    let (mut lines, mut in_fence) = (Vec::new(), false);
    for line in text.split(['\n', '\u{2028}', '\u{2029}']) {
        in_fence ^= fence(line.trim_start().as_bytes()).is_some();
        let start = line.trim_start_matches(is_unseen);
        let indent = &line[..line.len() - start.len()];
        let is_title = start.strip_prefix('#').is_some_and(|rest| rest.starts_with(is_unseen));
        let is_underline = !start.is_empty() && start.trim_end().bytes().all(|byte| byte == b'=');
        let is_note = start.starts_with('[') && start.trim_end().ends_with("`]");
        let is_code = indent.starts_with("    ") || indent.starts_with('\t');
        lines.push(match (is_title || is_underline || is_note) && !is_code {
            true if in_fence && is_title => format!("{indent}#{start}"),
            true => format!("{indent}\\{start}"),
            false => line.to_owned(),
        });
    }
    lines.join("\n")
}
