//! A file as stretches: the paragraphs, headings, rows and blocks of code that a formatter respells.
//!
//! Two stretches have the same meaning if they differ only in bullets, list numbers, emphasis,
//! escapes, padding, the style of a heading, a rule or a fence, or where their lines break.

use std::ops::Range;

use bstr::ByteSlice;

use super::inline::unstyled;
use super::markdown::{
    Heading, Item, indent_of, is_rule, is_table_rule, underline_level, unquoted,
};
use super::scan::{Verbatim, fence, opens_comment, verbatim};
use super::text::{Line, filled_lines};

/// How far a line is indented, beyond its list item, to be code.
const CODE_INDENT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Markup {
    Paragraph,
    /// With the number of bullets that it stands under. Formatters disagree on what a number holds.
    Bullet(usize),
    Numbered(usize),
    Heading(usize),
    Row,
    Rule,
    Code,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Meaning {
    pub markup: Markup,
    /// How many `>` it stands behind.
    pub quotes: usize,
    pub words: Vec<u8>,
}

pub struct Stretch {
    /// The positions of its lines.
    pub lines: Range<usize>,
    pub meaning: Meaning,
}

impl Markup {
    /// Whether a formatter may break its lines elsewhere.
    pub fn wraps(self) -> bool {
        matches!(self, Self::Paragraph | Self::Bullet(_) | Self::Numbered(_))
    }
}

impl Meaning {
    /// What one line says, without regard to its neighbours.
    pub fn of_line(text: &[u8]) -> Self {
        let (quotes, body) = unquoted(text);
        let (markup, text) = opening(body, 0);
        Self::of_text(markup, quotes, text)
    }

    pub fn into_bytes(self) -> Vec<u8> {
        [format!("{:?} {} ", self.markup, self.quotes).into_bytes(), self.words].concat()
    }

    fn of_text(markup: Markup, quotes: usize, text: &[u8]) -> Self {
        let mut words = unstyled(text);
        if words.starts_with(b"[X]") {
            words[1] = b'x';
        }
        Self { markup, quotes, words }
    }
}

/// The stretches of `lines`, which are filled. A gap in their numbers is a blank line.
pub fn stretches(lines: &[Line<'_>]) -> Vec<Stretch> {
    let mut reader = StretchReader { items: Vec::new(), is_in_table: false };
    let (mut stretches, mut at) = (Vec::<Stretch>::new(), 0);
    let mut hidden = verbatim(lines, |_| false).into_iter().map(Verbatim::lines).peekable();
    while at < lines.len() {
        let until = hidden.peek().map_or(lines.len(), |next| next.start);
        let (length, meaning) = if let Some(own) = hidden.next_if(|next| next.start == at) {
            reader.leave_items(indent_of(lines[at].text));
            (own.len(), quoted(&lines[own], true))
        } else if until == lines.len()
            && indent_of(lines[at].text) == 0
            && fence(lines[at].text).is_some()
        {
            // A formatter closes this fence at the end of the file.
            (until - at, quoted(&lines[at..], false))
        } else {
            reader.is_in_table &= at > 0 && follows(&lines[at - 1], &lines[at]);
            reader.next(&lines[at..until])
        };
        stretches.push(Stretch { lines: at..at + length, meaning });
        at += length;
    }
    stretches
}

/// The meaning of a fence or a comment.
fn quoted(lines: &[Line<'_>], is_closed: bool) -> Meaning {
    let margin = indent_of(lines[0].text);
    let Some((_, language)) = fence(lines[0].text) else { return code(b"", lines, margin) };
    let inner = &lines[1..lines.len() - usize::from(is_closed)];
    // One inside another is code, which bounds the depth.
    let is_pasted = |line: &Line<'_>| fence(line.text).is_some_and(|(_, own)| is_markdown(own));
    match language.trim_ascii() {
        // A plan is often pasted like this, and prettier formats it there too.
        language if is_markdown(language) && margin == 0 && !inner.iter().any(is_pasted) => {
            Meaning { markup: Markup::Code, quotes: 0, words: unformatted(inner) }
        }
        language => code(language, inner, margin),
    }
}

/// Like [`unformatted`], but quick and coarse: it leaves out every sign that a formatter may touch,
/// even in code. That tells entries apart, but is too little to guard them.
pub fn bare_text(bytes: &[u8]) -> Vec<u8> {
    let mut bare = Vec::with_capacity(bytes.len());
    for line in filled_lines(bytes) {
        let body = unquoted(line.text).1;
        if underline_level(body).is_none() && !is_table_rule(body) {
            let text = fence(body).map_or_else(|| opening(body, 0).1, |(_, language)| language);
            let is_sign = |byte: &&u8| matches!(byte, b' ' | b'\t' | b'*' | b'_' | b'\\' | b'|');
            bare.extend(text.iter().filter(|byte| !is_sign(byte)));
        }
    }
    bare
}

fn is_markdown(language: &[u8]) -> bool {
    matches!(language.trim_ascii(), b"markdown" | b"md")
}

/// Equal for two texts that differ only in their formatting.
pub fn unformatted(lines: &[Line<'_>]) -> Vec<u8> {
    bstr::join("\0", stretches(lines).into_iter().map(|stretch| stretch.meaning.into_bytes()))
}

struct StretchReader {
    /// The open list items: where the text of each starts, and whether it has a bullet.
    items: Vec<(usize, bool)>,
    is_in_table: bool,
}

impl StretchReader {
    /// Closes the items that a line with this indent is not in.
    fn leave_items(&mut self, indent: usize) {
        while self.items.pop_if(|(margin, _)| indent < *margin).is_some() {}
    }

    fn margin(&self) -> usize {
        self.items.last().map_or(0, |(margin, _)| *margin)
    }

    /// The number of lines and the meaning of the stretch that starts `lines`.
    fn next(&mut self, lines: &[Line<'_>]) -> (usize, Meaning) {
        let indent = indent_of(lines[0].text);
        self.leave_items(indent);
        let code_margin = self.margin() + CODE_INDENT;
        if indent >= code_margin {
            let length = lines.iter().take_while(|l| indent_of(l.text) >= code_margin).count();
            return (length, code(b"", &lines[..length], code_margin));
        }
        let (quotes, body) = unquoted(lines[0].text);
        let depth = self.items.iter().filter(|(_, has_bullet)| *has_bullet).count();
        let (markup, text) = opening(body, depth);
        self.is_in_table = markup == Markup::Paragraph && (self.is_in_table || heads_table(lines));
        let (length, meaning) = if self.is_in_table {
            (1, row(quotes, body))
        } else if markup.wraps() && !opens_comment(body) {
            if markup != Markup::Paragraph && quotes == 0 {
                let margin = indent + (body.len() - text.len()).min(2 * CODE_INDENT);
                self.items.push((margin, matches!(markup, Markup::Bullet(_))));
            }
            self.paragraph(lines, markup, quotes, text)
        } else {
            (1, Meaning::of_text(markup, quotes, text))
        };
        // A `>` alone is a blank line.
        let blanks = lines[length..].iter().take_while(|line| unquoted(line.text).1.is_empty());
        (length + blanks.count(), meaning)
    }

    /// A paragraph that starts with `first`. An underline makes it a heading.
    fn paragraph(
        &self,
        lines: &[Line<'_>],
        mut markup: Markup,
        quotes: usize,
        first: &[u8],
    ) -> (usize, Meaning) {
        let (mut text, mut length) = (first.to_vec(), 1);
        while let Some(line) = lines.get(length).filter(|line| follows(&lines[length - 1], line)) {
            let ((own_quotes, body), indent) = (unquoted(line.text), indent_of(line.text));
            let is_inside = indent >= self.margin() && own_quotes == quotes;
            if let Some(level) = underline_level(body).filter(|_| is_inside) {
                (markup, length) = (Markup::Heading(level), length + 1);
                break;
            }
            let may_interrupt = indent < self.margin() + CODE_INDENT;
            let interrupts = match opening(body, 0).0 {
                Markup::Paragraph => opens_comment(body) || heads_table(&lines[length..]),
                // A list starts at 1. Any other number is where a sentence was wrapped.
                Markup::Numbered(_) => !is_inside || matches!(body, [b'1', b'.' | b')', ..]),
                // To a formatter, `•` is a word.
                Markup::Bullet(_) => body.first().is_some_and(u8::is_ascii),
                Markup::Heading(_) | Markup::Row | Markup::Rule | Markup::Code => true,
            };
            if body.is_empty() || own_quotes > quotes || (may_interrupt && interrupts) {
                break;
            }
            text.push(b'\n');
            text.extend(body);
            length += 1;
        }
        (length, Meaning::of_text(markup, quotes, &text))
    }
}

fn follows(above: &Line<'_>, line: &Line<'_>) -> bool {
    line.number <= above.number + 1
}

/// What `body` opens, and its text after the marks that say so.
fn opening(body: &[u8], depth: usize) -> (Markup, &[u8]) {
    if is_rule(body) {
        return (Markup::Rule, b"");
    }
    let (markup, text) = match (Item::parse(body), body) {
        (Some(Item { marker, .. }), _) => {
            let markup = if marker[0].is_ascii_digit() { Markup::Numbered } else { Markup::Bullet };
            (markup(depth), body[marker.len()..].trim_start())
        }
        (None, b"-" | b"*" | b"+") => (Markup::Bullet(depth), &b""[..]),
        (None, _) => (Markup::Paragraph, body),
    };
    Heading::split(text).map_or((markup, text), |(level, title)| (Markup::Heading(level), title))
}

fn heads_table(lines: &[Line<'_>]) -> bool {
    matches!(lines, [head, rule, ..] if head.text.contains(&b'|')
        && follows(head, rule)
        && is_table_rule(unquoted(rule.text).1))
}

fn row(quotes: usize, body: &[u8]) -> Meaning {
    let cells = body.strip_prefix(b"|").unwrap_or(body).trim_end_with(|c| c == '|' || c == ' ');
    Meaning::of_text(Markup::Row, quotes, if is_table_rule(body) { b"" } else { cells })
}

/// Code counts to the letter, apart from the `margin` of its whole block.
fn code(language: &[u8], lines: &[Line<'_>], margin: usize) -> Meaning {
    let mut words = language.to_vec();
    for line in lines {
        let (mut text, mut width) = (line.text, 0);
        while let [space @ (b' ' | b'\t'), rest @ ..] = text
            && width < margin
        {
            (text, width) = (rest, width + indent_of(&[*space]));
        }
        words.push(b'\n');
        words.extend(text);
    }
    Meaning { markup: Markup::Code, quotes: 0, words }
}
