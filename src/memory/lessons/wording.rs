//! What the words of a lesson say: its source, its fields, and whether it still holds.

use bstr::ByteSlice;
use unicode_normalization::UnicodeNormalization;

use super::Source;
use crate::git::digest;
use crate::memory::label::{Names, STATUS, without_bold, words};
use crate::memory::markdown::{Heading, Item};
use crate::memory::text::{decode, filled_lines, lines};

/// How the remarks start with which a command closes a lesson.
const ENDINGS: [&str; 2] = ["(retired ", "(superseded "];
const SUPERSEDED: Names = Names("superseded|obsolete|outdated|deprecated|retired|no longer");
const NOTHING: Names = Names(
    "none|n a|na|nothing|none yet|nothing yet|empty|tbd|none identified|none recorded|none this session|n a for this task|\
     no lessons yet|no lessons recorded yet|no entries yet",
);
const EMPTY_PHRASES: Names = Names(
    "careful*|pay attention|pay more attention|double check|do better|try harder|be thorough|be more|be mindful|\
     mistakes|think first|think harder|good code|better code|best practices|keep in mind|take care|watch out|test more",
);

/// One line of a lesson that is told in several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LessonField {
    Source,
    Date,
    Context,
    Mistake,
    Detection,
    Cause,
    Fix,
    Rule,
}

const FIELDS: [(LessonField, Names); 8] = [
    (LessonField::Source, Names("source|who|fuente|fonte")),
    (LessonField::Date, Names("date|when|fecha|data")),
    (LessonField::Context, Names("context|trigger|situation|contexto|背景")),
    (
        LessonField::Mistake,
        Names(
            "mistake|problem|issue|symptom*|error|failure|failure mode|what happened|what went wrong|problema|erro|问题|現象|问题描述|증상|문제",
        ),
    ),
    (
        LessonField::Detection,
        Names(
            "detection|detected|detected by|detection signal|how detected|how it was detected|added after",
        ),
    ),
    (LessonField::Cause, Names("cause|root cause|why|causa|原因|원인")),
    (
        LessonField::Fix,
        Names("fix|solution|correction|resolution|solución|solução|解决|修复|対策|해결"),
    ),
    (
        LessonField::Rule,
        Names(
            "rule|preventive rule|prevention|prevention rule|lesson|learning|takeaway|action|instruction|do instead|what to do instead|how to apply|regla|regra|规则|教训|교훈|규칙",
        ),
    ),
];

impl LessonField {
    pub fn named(name: &[u8]) -> Option<Self> {
        FIELDS.iter().find(|(_, names)| names.name(name)).map(|(field, _)| *field)
    }

    /// The field that a line such as `Fix: pin it` gives.
    pub fn of(line: &[u8]) -> Option<Self> {
        let (name, _) = split_label(line)?;
        Self::named(name)
    }
}

/// `**Name:** value` as its name and its value.
pub fn split_label(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (at, end, _) =
        line[..line.len().min(64)].char_indices().find(|(_, _, c)| matches!(c, ':' | '：'))?;
    Some((&line[..at], line[end..].trim_start_with(|c| matches!(c, '*' | '_')).trim_ascii()))
}

impl Source {
    /// The source that a cell or a `Source:` line names.
    pub(super) fn named(text: &[u8]) -> Option<Self> {
        let names = [
            (Self::Own, Names("self|me|agent")),
            (Self::User, Names("user|human|usuario|usuário")),
            (Self::Tool, Names("tool")),
        ];
        names.into_iter().find(|(_, names)| names.start(text)).map(|(source, _)| source)
    }
}

/// The first tag that stands as a word of `line`, and the line without it.
pub fn take_tag(line: &str) -> Option<(Source, String)> {
    let mut at = 0;
    line.split(' ').find_map(|word| {
        let start = at;
        at += word.len() + 1;
        let bare = word.trim_matches(['`', '*', '_', ':', '~']);
        let name = bare.strip_prefix('[').and_then(|name| name.strip_suffix(']'));
        let name =
            name.or_else(|| bare.strip_prefix('(')?.strip_suffix(')').filter(|_| start == 0))?;
        let source = [Source::Own, Source::User, Source::Tool]
            .into_iter()
            .find(|source| name.eq_ignore_ascii_case(&source.to_string()))?;
        let rest = format!("{}{}", &line[..start], line.get(at..).unwrap_or_default());
        Some((source, rest.trim().to_owned()))
    })
}

/// A lesson's lines, taken apart.
#[derive(Debug, Default)]
pub struct Wording {
    pub source: Option<Source>,
    pub text: String,
    pub is_struck: bool,
    pub times: usize,
    pub ending: Option<String>,
}

impl Wording {
    /// `head` is the line that would be struck through, and `rest` the lines under it.
    pub fn read(head: &[u8], rest: &[u8]) -> Self {
        match rewrapped(head, rest) {
            Some((head, rest)) => Self::read_lines(&head, &rest),
            None => Self::read_lines(head, rest),
        }
    }

    fn read_lines(head: &[u8], rest: &[u8]) -> Self {
        let mut wording = Self { times: 1, ..Self::default() };
        wording.ending = split_ending(head.trim_ascii()).1.map(decode);
        let mut head = decode(head.trim_ascii()).replace('\u{a0}', " ");
        let mut was_struck = false;
        if let Some(inside) = struck_part(&head) {
            (head, was_struck) = (inside, true);
        }
        if let Some((source, rest)) = take_tag(&head) {
            (wording.source, head) = (Some(source), rest);
        }
        if let Some(inside) = struck_part(&head).filter(|_| !was_struck) {
            (head, was_struck) = (inside, true);
        }
        wording.is_struck = was_struck;
        wording.text = without_bold(wording.without_remarks(&head).as_bytes());
        for line in filled_lines(rest) {
            wording.add(Item::parse(line.text).map_or(line.text.trim_ascii(), |item| item.text));
        }
        wording
    }

    fn add(&mut self, line: &[u8]) {
        let value = split_label(line).map(|(_, value)| value);
        if let Some(source) = value
            .filter(|_| LessonField::of(line) == Some(LessonField::Source))
            .and_then(Source::named)
        {
            self.source = self.source.or(Some(source));
        } else if STATUS.value_in(line).is_some_and(|status| SUPERSEDED.start(status))
            || Names("superseded|superseded by").value_in(line).is_some()
        {
            self.is_struck = true;
        } else if line != b"---" {
            let gap = if self.text.ends_with(':') && LessonField::of(line).is_none() {
                " "
            } else {
                "\n"
            };
            self.text += if self.text.is_empty() { "" } else { gap };
            self.text += &without_bold(line);
        }
    }

    /// Takes `(superseded …)`, `[obsolete]` and `(seen 3 times)` off a line.
    fn without_remarks<'l>(&mut self, line: &'l str) -> &'l str {
        let mut line = line;
        if let Some((remark, rest)) = line.split_once([']', ':'])
            && Names("superseded|obsolete").name(remark.as_bytes())
            && !remark.starts_with('\\')
        {
            (line, self.is_struck) = (rest.trim_start_matches(['*', ' ']), true);
        }
        while let Some((before, remark)) =
            line.strip_suffix([')', ']']).and_then(|line| line.rsplit_once(['(', '[']))
        {
            let times = remark
                .strip_prefix("seen ")
                .and_then(|rest| rest.strip_suffix(" times")?.parse::<u16>().ok());
            match times {
                _ if !before.ends_with(' ') => break,
                Some(times) => self.times = times.into(),
                None if Names("superseded|obsolete").start(remark.as_bytes()) => {
                    self.is_struck = true
                }
                None => break,
            }
            line = before.trim_end();
        }
        line
    }

    pub fn says_nothing(&self) -> bool {
        let first = self.text.lines().next().unwrap_or_default().as_bytes();
        let first = split_label(first)
            .filter(|_| LessonField::of(first).is_some())
            .map_or(first, |(_, value)| value);
        let is_prompt = self.source.is_none()
            && self.text.trim_matches(['*', '_']).starts_with('(')
            && self.text.trim_matches(['*', '_']).ends_with(')');
        self.text.trim().is_empty() || NOTHING.name(first) || is_prompt
    }

    pub fn id(&self) -> String {
        // Signs count, since `-f` is not `+f`. Spacing, emphasis, escapes and letter case do not.
        let counts = |c: &char| !c.is_whitespace() && !"\\*~".contains(*c);
        let letters: String = self.text.to_lowercase().nfc().filter(counts).collect();
        digest(letters.trim_end_matches('.').as_bytes())[..7].to_owned()
    }
}

/// `head` and `rest` broken where a command broke them, if a formatter has wrapped them elsewhere.
/// The stroke and the remarks of a command end the first line.
fn rewrapped(head: &[u8], rest: &[u8]) -> Option<(Vec<u8>, Vec<u8>)> {
    let wrapped =
        lines(rest).take_while(|line| !line.is_blank() && Item::parse(line.text).is_none());
    let (mut paragraph, mut taken) = (head.trim_ascii().to_vec(), 0);
    for line in wrapped {
        paragraph.push(b' ');
        paragraph.extend(line.text.trim_ascii());
        taken = line.end;
    }
    let after = |at: usize, end: &str| Some(at + paragraph[at..].find(end)? + end.len());
    // The text may have a stroke of its own.
    let remarked = |word: &&str| after(2, &format!("~~ {word}")).map(|end| end - word.len() - 1);
    let closing = || ENDINGS.iter().find_map(remarked).or_else(|| after(2, "~~"));
    let stroke = head.trim_ascii().starts_with(b"~~").then(closing).flatten();
    let is_remark =
        |at: &usize| ENDINGS.iter().any(|word| paragraph[*at..].trim_ascii().starts_with_str(word));
    let end = match stroke {
        Some(end) if is_remark(&end) => after(end, ")")?,
        Some(end) if end > head.len() => end,
        Some(_) => return None,
        None => after(paragraph.find(" (seen ")?, " times)")?,
    };
    let own = [paragraph[end..].trim_ascii(), b"\n", &rest[taken..]].concat();
    (end != head.trim_ascii().len()).then(|| (paragraph[..end].to_vec(), own))
}

/// What is struck through, if that is all of `line` but for a remark after it.
fn struck_part(line: &str) -> Option<String> {
    let (inside, after) = line.trim_start_matches('*').strip_prefix("~~")?.rsplit_once("~~")?;
    let after = after.trim_start_matches(['*', ' ', '.']);
    let goes_on = after.starts_with(|c: char| c.is_alphanumeric() || c == '`')
        && !SUPERSEDED.occur_in(after.as_bytes());
    (!goes_on).then(|| inside.to_owned())
}

/// Whether `line` is such as `Rationale: No server`, as a cell of a table is read.
fn is_column(line: &str) -> bool {
    let names = Names("rationale|reason|outcome|result|status|impact|attempt");
    split_label(line.as_bytes()).is_some_and(|(name, _)| names.name(name))
}

pub fn on_one_line(text: &str) -> String {
    let mut joined = String::new();
    for line in text.lines() {
        let title = Heading::split(line.as_bytes()).filter(|(level, _)| *level > 1);
        if !joined.is_empty() {
            let starts_part =
                title.is_some() || LessonField::of(line.as_bytes()).is_some() || is_column(line);
            joined += if starts_part { " — " } else { " " };
        }
        match title {
            Some((_, title)) => joined += &format!("{}:", decode(title).trim_end_matches(':')),
            None => joined += line,
        }
    }
    joined
}

/// `line` up to a closing remark that a command added, and that remark without its brackets.
pub fn split_ending(line: &[u8]) -> (&[u8], Option<&[u8]>) {
    let starts = ENDINGS.iter().filter_map(|opening| line.rfind(opening));
    match starts.max().filter(|_| line.ends_with(b")")) {
        Some(at) => (line[..at].trim_ascii_end(), Some(&line[at + 1..line.len() - 1])),
        None => (line, None),
    }
}

/// Whether `text` names a file, a command, a flag or a number.
pub fn is_concrete(text: &str) -> bool {
    let mut words = text.split_whitespace().map(|word| word.trim_end_matches(['.', ',', '!']));
    words.any(|word| {
        word.starts_with('-') || word.contains(|c: char| c.is_ascii_digit() || "`/._".contains(c))
    })
}

/// Advice for a lesson that gives the next reader nothing to do.
pub fn hint(text: &str) -> Option<&'static str> {
    let length = words(text.as_bytes()).split(' ').count();
    let is_empty = (length <= 10 && EMPTY_PHRASES.occur_in(text.as_bytes()))
        || (length == 1 && text.is_ascii());
    (is_empty && !is_concrete(text)).then_some(
        "this lesson gives the next session nothing to do; name a file, a command or a check",
    )
}
