//! Adding and superseding lessons. Both only add text, which is all that `grow-only` allows.

use super::wording::{Field, Wording};
use super::{Lesson, Scratchpad, Source};
use crate::memory::markdown::{bullet, item_body};
use crate::memory::text::{insert_block, insert_lines, one_line, printable};

#[derive(Clone, Debug)]
pub struct NewLesson {
    pub source: Source,
    pub text: String,
    /// For a mistake: how it showed, what mended it, and what to do next time.
    pub detected: Option<String>,
    pub fix: Option<String>,
    pub rule: Option<String>,
}

impl NewLesson {
    pub fn new(source: Source, text: impl Into<String>) -> Self {
        Self { source, text: text.into(), detected: None, fix: None, rule: None }
    }

    /// Its text, and a line for each of its fields.
    pub fn whole(&self) -> String {
        let fields = [("Detected", &self.detected), ("Fix", &self.fix), ("Rule", &self.rule)];
        let fields =
            fields.into_iter().filter_map(|(name, value)| Some((name, one_line(value.as_ref()?))));
        let lines = fields
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| format!("\n{name}: {value}"));
        printable(&self.text).trim().to_owned() + &lines.collect::<String>()
    }

    /// The id that it will be read with, or `None` if it says nothing.
    pub fn id(&self) -> Option<String> {
        let item = item('-', Some(self.source), &self.whole(), "");
        let (head, rest) = item["- ".len()..].split_once('\n')?;
        let wording = Wording::read(head.as_bytes(), rest.as_bytes());
        (!wording.says_nothing()).then(|| wording.id())
    }
}

/// A new scratchpad.
pub fn skeleton(is_ignored: bool) -> String {
    include_str!("template.md")
        .replace("@POLICY@", if is_ignored { "IGNORED" } else { "COMMITTED" })
}

/// A lesson as a list item, with `remark` after its first line. No text can pass for superseded.
pub(super) fn item(bullet: char, source: Option<Source>, text: &str, remark: &str) -> String {
    let mut lines = text.lines().map(str::trim_end);
    let mut head = lines.next().unwrap_or_default().to_owned();
    let read = Wording::read(format!("[self] {head}").as_bytes(), b"");
    if read.is_struck || read.times > 1 {
        head = format!("\\{head}\\");
    }
    let tag = source.map(|source| format!("[{source}] ")).unwrap_or_default();
    let rest = lines.map(|line| match Field::of(line.as_bytes()) {
        _ if Wording::read(b"", line.as_bytes()).is_struck => {
            format!("\n{}", line.replacen(':', " —", 1))
        }
        Some(_) if line.starts_with(char::is_alphabetic) => format!("\n{bullet} {line}"),
        _ => format!("\n{line}"),
    });
    format!("{bullet} {}\n", item_body(&format!("{tag}{head}{remark}{}", rest.collect::<String>())))
}

impl Scratchpad<'_> {
    pub fn with_lesson(&self, new: &NewLesson) -> Vec<u8> {
        self.with_retained(&item(bullet(self.bytes), Some(new.source), &new.whole(), ""))
    }

    /// The file with `items` after its retained lessons. It gets a section for them if it has none.
    pub(super) fn with_retained(&self, items: &str) -> Vec<u8> {
        if let Some(section) = &self.retained {
            let follows_list = self.bytes[section.range.start..section.own_end]
                .trim_ascii_end()
                .rsplit(|byte| *byte == b'\n')
                .next()
                .is_some_and(|line| !line.starts_with(b"|"));
            return insert_lines(
                self.bytes,
                section.own_end,
                format!("{}{items}", if follows_list { "" } else { "\n" }),
            );
        }
        let (level, at) = self
            .entries
            .as_ref()
            .map_or((2, self.bytes.len()), |entries| (entries.level, entries.range.start));
        insert_block(self.bytes, at, format!("{} Retained Lessons\n{items}", "#".repeat(level)))
    }

    /// The file with `lesson` struck through wherever it stands, and `remark` after it.
    pub fn with_struck(&self, lesson: &Lesson, remark: &str) -> Vec<u8> {
        let mut copies: Vec<_> = lesson.copies.iter().filter(|copy| !copy.is_struck).collect();
        copies.sort_by_key(|copy| copy.head.start);
        let (mut bytes, mut copied) = (Vec::new(), 0);
        for copy in copies {
            let remark = if copy.is_row { String::new() } else { format!(" ({remark})") };
            bytes.extend(
                [
                    &self.bytes[copied..copy.head.start],
                    b"~~",
                    &self.bytes[copy.head.clone()],
                    b"~~",
                    remark.as_bytes(),
                ]
                .concat(),
            );
            copied = copy.head.end;
        }
        [&bytes, &self.bytes[copied..]].concat()
    }
}
