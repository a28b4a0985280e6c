//! What a line or a paragraph says, apart from the marks and the spaces that a formatter may change.

use bstr::ByteSlice;

/// The entities that a formatter writes out.
const ENTITIES: [(&str, &str); 16] = [
    ("&amp;", "&"),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&quot;", "\""),
    ("&mdash;", "—"),
    ("&nbsp;", " "),
    ("&ndash;", "–"),
    ("&hellip;", "…"),
    ("&apos;", "'"),
    ("&#39;", "'"),
    ("&copy;", "©"),
    ("&reg;", "®"),
    ("&trade;", "™"),
    ("&times;", "×"),
    ("&larr;", "←"),
    ("&rarr;", "→"),
];
/// Each length of code span may cost one pass over the text, so longer runs open none.
const LONGEST_RUN: usize = 8;

/// `text` without escapes, emphasis and padding, on one line. Code spans stay as they are.
///
/// Formatters swap `*` and `_` even inside a word, so one that is no emphasis is always given as `*`.
pub fn unstyled(text: &[u8]) -> Vec<u8> {
    let mut words = Words { out: Vec::with_capacity(text.len()), marks: Vec::new() };
    let mut never_closes = [false; LONGEST_RUN + 1];
    let mut rest = text;
    while let Some(byte) = rest.first() {
        rest = match rest {
            [b'\\', b'\n', ..] => &rest[1..],
            [b'\\', next, after @ ..] if next.is_ascii_punctuation() => words.push(*next, after),
            [0xc2, 0xa0, after @ ..] => words.push(b' ', after),
            [b'&', ..] => words.push_entity(rest),
            [b'`', ..] => words.push_code(rest, &mut never_closes),
            _ => words.push(*byte, &rest[1..]),
        };
    }
    words.without_emphasis()
}

struct Words {
    out: Vec<u8>,
    /// Where `out` has a `*` outside code.
    marks: Vec<usize>,
}

// Each `push` returns the text that is still to be read.
impl Words {
    fn push<'a>(&mut self, byte: u8, rest: &'a [u8]) -> &'a [u8] {
        match byte {
            b'*' | b'_' => {
                self.marks.push(self.out.len());
                self.out.push(b'*');
            }
            b'|' => {
                self.out.pop_if(|last| *last == b' ');
                self.out.push(b'|');
            }
            b' ' | b'\t' | b'\n' => {
                // Chinese and Japanese are wrapped between any two characters.
                let is_wide =
                    |c: Option<char>| c.is_some_and(|c| ('\u{2e80}'..'\u{fffd}').contains(&c));
                let is_needless = matches!(self.out.last(), None | Some(b' ' | b'|'))
                    || (self.out.last() > Some(&0x7f)
                        && is_wide(self.out.chars().next_back())
                        && is_wide(rest.trim_ascii_start().chars().next()));
                if !is_needless {
                    self.out.push(b' ');
                }
                return rest.trim_ascii_start();
            }
            _ => self.out.push(byte),
        }
        rest
    }

    fn push_entity<'a>(&mut self, text: &'a [u8]) -> &'a [u8] {
        let known = ENTITIES.iter().find(|(name, _)| text.starts_with_str(name));
        let (name, meaning) = known.unwrap_or(&("&", "&"));
        meaning.bytes().fold(&text[name.len()..], |rest, byte| self.push(byte, rest))
    }

    fn push_code<'a>(&mut self, text: &'a [u8], never_closes: &mut [bool]) -> &'a [u8] {
        let (run, rest) = text.split_at(backticks(text));
        let may_close = never_closes.get_mut(run.len()).filter(|never| !**never);
        let length = may_close.and_then(|never| {
            let length = code_length(rest, run.len());
            *never = length.is_none();
            length
        });
        let Some(length) = length else {
            self.out.extend(run);
            return rest;
        };
        self.out.push(b'`');
        self.out.extend(rest[..length].trim_ascii().replace("\n", " "));
        self.out.push(b'`');
        &rest[length + run.len()..]
    }

    /// Drops the marks that open a stretch of words together with those that close it.
    fn without_emphasis(self) -> Vec<u8> {
        let Self { mut out, marks } = self;
        let (mut open, mut paired) = (Vec::new(), Vec::new());
        for run in marks.chunk_by(|one, next| one + 1 == *next) {
            let (before, after) = (out[..run[0]].last(), &out[run[0] + run.len()..]);
            // `__init__.py` is a name.
            let word = after.strip_prefix(b".").or(after.strip_prefix(b"/")).unwrap_or(after);
            let closes = before.is_some_and(|byte| *byte != b' ')
                && !word.first().is_some_and(u8::is_ascii_alphanumeric);
            let opens = before.is_none_or(|byte| !byte.is_ascii() || b" ([\"'~|>".contains(byte))
                && after.first().is_some_and(|byte| *byte != b' ');
            if closes && !open.is_empty() {
                let count = run.len().min(open.len());
                paired.extend(open.drain(open.len() - count..).chain(run[..count].iter().copied()));
            } else if opens {
                open.extend(run);
            }
        }
        if !paired.is_empty() {
            paired.sort_unstable();
            let (mut paired, mut positions) = (paired.into_iter().peekable(), 0..);
            out.retain(|_| paired.next_if_eq(&positions.next().unwrap_or_default()).is_none());
        }
        out.pop_if(|last| *last == b' ');
        out
    }
}

fn backticks(text: &[u8]) -> usize {
    text.iter().take_while(|byte| **byte == b'`').count()
}

/// Where the next run of exactly `run` backticks starts.
fn code_length(text: &[u8], run: usize) -> Option<usize> {
    let mut at = 0;
    loop {
        at += text[at..].find_byte(b'`')?;
        match backticks(&text[at..]) {
            length if length == run => return Some(at),
            length => at += length,
        }
    }
}
