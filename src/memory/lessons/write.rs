//! Adding and closing lessons. Both only add text, which is all that `grow-only` allows.

use bstr::ByteSlice;
use jiff::civil::Date;

use super::wording::{LessonField, Wording};
use super::{Lesson, LessonForm, LessonSection, Mention, Scratchpad, Source};
use crate::memory::markdown::{Item, bullet, item_body, next_number, with_names_as_code};
use crate::memory::text::{decode, insert_block, insert_lines, one_line, printable};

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
        let item = new_item('-', Some(self.source), &self.whole());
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

/// A user's text as a new lesson in a list.
pub(super) fn new_item(bullet: char, source: Option<Source>, text: &str) -> String {
    // After a blank line, a formatter would take an indented one for code, and fence it.
    let filled = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty())).join("\n");
    item(bullet, source, &with_names_as_code(&filled), "")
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
    let rest = lines.map(|line| match LessonField::of(line.as_bytes()) {
        _ if Wording::read(b"", line.as_bytes()).is_struck => {
            format!("\n{}", line.replacen(':', " —", 1))
        }
        Some(_) if line.starts_with(char::is_alphabetic) => format!("\n{bullet} {line}"),
        _ => format!("\n{line}"),
    });
    let text = format!("{tag}{head}{remark}{}", rest.collect::<String>());
    format!("{bullet} {}\n", item_body(&text))
}

impl Lesson {
    pub fn as_item(&self, bullet: char) -> String {
        let remark = format!(" (seen {} times)", self.times);
        item(bullet, self.source, &self.text, if self.times > 1 { &remark } else { "" })
    }
}

impl NewLesson {
    /// As a row of a table with these columns, if one of them is for the source.
    fn as_row(&self, columns: &[Option<LessonField>], today: Date) -> Option<String> {
        let mut texts = [Some(self.text.clone()), self.rule.clone()].into_iter().flatten();
        let mut row = String::from("|");
        // Without a rule the text is advice, and under "What went wrong" it would say the opposite.
        let is_advice = self.rule.is_none() && columns.contains(&Some(LessonField::Rule));
        for column in columns {
            let cell = match column {
                Some(LessonField::Mistake) if is_advice => String::new(),
                Some(LessonField::Date) => today.to_string(),
                Some(LessonField::Source) => self.source.to_string(),
                _ => one_line(texts.next().unwrap_or_default()).replace('|', "\\|"),
            };
            row += &format!(" {cell} |");
        }
        let is_whole = texts.next().is_none() && self.detected.is_none() && self.fix.is_none();
        (is_whole && columns.contains(&Some(LessonField::Source))).then_some(row + "\n")
    }
}

impl Scratchpad<'_> {
    /// The file with `new` in its section, or else written like the lessons that are there.
    pub fn with_lesson(&self, new: &NewLesson, today: Date) -> Vec<u8> {
        let listed = new_item(bullet(self.bytes), Some(new.source), &new.whole());
        let own_section = self.preferences.as_ref().filter(|_| new.source == Source::User);
        if let Some(section) = own_section.or(self.retained.as_ref()) {
            let copies = self.lessons.iter().flat_map(|lesson| &lesson.copies);
            let own = copies
                .filter(|copy| (section.range.start..section.own_end).contains(&copy.range.start));
            let last = own.max_by_key(|copy| copy.range.start);
            let listed = last.map(|last| self.like_item(last, &listed)).unwrap_or(listed);
            return self.with_items(section, &listed);
        }
        let in_style = self.in_own_style(new, &listed, today).filter(|bytes| {
            let pad = Scratchpad::parse(bytes);
            pad.lessons.len() == self.lessons.len() + 1
                && pad.newly_open(self).is_some_and(|added| added.source == Some(new.source))
        });
        in_style.unwrap_or_else(|| self.with_list(None, "Retained Lessons", &listed))
    }

    /// What is in force here, and was not in `before`.
    pub fn newly_open(&self, before: &Scratchpad<'_>) -> Option<&Lesson> {
        let known = before.open_ids();
        self.open().find(|lesson| !known.contains(&*lesson.id))
    }

    /// A row for a table of corrections, a heading among headings, or an item for a plain list.
    fn in_own_style(&self, new: &NewLesson, listed: &str, today: Date) -> Option<Vec<u8>> {
        let mut copies: Vec<_> = self.lessons.iter().flat_map(|lesson| &lesson.copies).collect();
        copies.retain(|copy| !copy.in_session);
        copies.sort_by_key(|copy| copy.range.start);
        for copy in copies.iter().rev() {
            if let LessonForm::Row(columns) = &copy.form
                && let Some(row) = new.as_row(columns, today)
            {
                return Some(insert_lines(self.bytes, copy.range.end, row));
            }
        }
        let last = copies.last()?;
        let is_one_list = !self.bytes[..last.range.start].contains_str("## ");
        match &last.form {
            LessonForm::Heading(level) => {
                let whole = new.whole();
                let (title, body) = whole.split_once('\n').unwrap_or((&whole, ""));
                let marks = "#".repeat(*level);
                let entry = format!("\n{marks} {title}\n\nSource: {}\n{body}", new.source);
                let entry = entry.trim_end().to_owned() + "\n";
                Some(insert_lines(self.bytes, last.range.end, entry))
            }
            LessonForm::Item if is_one_list => {
                Some(insert_lines(self.bytes, last.range.end, self.like_item(last, listed)))
            }
            _ => None,
        }
    }

    /// `listed` with the number after that of `last`, if that has one.
    fn like_item(&self, last: &Mention, listed: &str) -> String {
        let marker = Item::parse(&self.bytes[last.range.clone()]).map(|item| decode(item.marker));
        match marker.as_deref().and_then(next_number) {
            Some(marker) => {
                let indent = format!("\n{} ", " ".repeat(marker.len()));
                format!("{marker}{}", listed[1..].replace("\n  ", &indent))
            }
            None => listed.to_owned(),
        }
    }

    /// The file with `lessons` added to its lists of retained lessons and of open risks.
    pub fn with_moved(&self, lessons: &[&Lesson]) -> Vec<u8> {
        let bullet = bullet(self.bytes);
        let items = |is_risk| -> String {
            lessons.iter().filter(|l| l.is_risk == is_risk).map(|l| l.as_item(bullet)).collect()
        };
        let bytes = self.with_list(self.retained.as_ref(), "Retained Lessons", &items(false));
        let pad = Scratchpad::parse(&bytes);
        pad.with_list(pad.risk_list.as_ref(), "Open Risks", &items(true))
    }

    /// The file with `items` in `section`, or in a new one of this `title`.
    fn with_list(&self, section: Option<&LessonSection>, title: &str, items: &str) -> Vec<u8> {
        if items.is_empty() {
            return self.bytes.to_vec();
        }
        if let Some(section) = section {
            return self.with_items(section, items);
        }
        let (level, at) = self
            .entries
            .as_ref()
            .map_or((2, self.bytes.len()), |entries| (entries.level, entries.range.start));
        insert_block(self.bytes, at, format!("{} {title}\n{items}", "#".repeat(level)))
    }

    fn with_items(&self, section: &LessonSection, items: &str) -> Vec<u8> {
        let own = self.bytes[section.range.start..section.own_end].trim_ascii_end();
        let follows_table = own.lines().next_back().is_some_and(|line| line.starts_with(b"|"));
        let gap = if follows_table { "\n" } else { "" };
        insert_lines(self.bytes, section.own_end, format!("{gap}{items}"))
    }

    /// The file with `lesson` struck through wherever it stands, and `remark` after it.
    pub fn with_struck(&self, lesson: &Lesson, remark: &str) -> Vec<u8> {
        self.with_all_struck([(lesson, remark)].into_iter())
    }

    pub(super) fn with_all_struck<'l>(
        &self,
        lessons: impl Iterator<Item = (&'l Lesson, &'l str)>,
    ) -> Vec<u8> {
        let mut insertions = Vec::new();
        for (lesson, remark) in lessons {
            // These would end the stroke, the remark or a table's cell, or pair with a backtick in the text.
            let remark = one_line(remark).replace("~~", "~").replace('|', "/");
            let remark = remark.replace('(', "[").replace(')', "]").replace('`', "'");
            for copy in lesson.copies.iter().filter(|copy| !copy.is_struck) {
                insertions.push((copy.head.start, "~~".to_owned()));
                insertions.push((copy.head.end, "~~".to_owned()));
                insertions.push((copy.remark_at, format!(" ({remark})")));
            }
        }
        insertions.sort_by_key(|(at, _)| *at);
        let (mut bytes, mut copied) = (Vec::new(), 0);
        for (at, text) in insertions {
            bytes.extend([&self.bytes[copied..at], text.as_bytes()].concat());
            copied = at;
        }
        [&bytes, &self.bytes[copied..]].concat()
    }
}
