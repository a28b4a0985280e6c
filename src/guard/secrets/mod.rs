//! Credentials with a known shape. A table of prefixes costs microseconds; building a regex engine
//! would cost more than the rest of a hook.

mod looks;
mod shapes;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use anyhow::Result;
use bstr::{ByteSlice, Finder};

use crate::error::{fail, refuse};
use crate::memory::text::{Line, clip, lines, one_line};
use shapes::Alphabet;

pub const ALLOW_MARK: &str = "scratch:allow-secret";
const MASK: &[u8] = b"[secret]";
/// What may stand between the first line of a PEM or PGP block and its key.
const KEY_HEADERS: [&str; 6] =
    ["Proc-Type:", "DEK-Info:", "Version:", "Comment:", "Charset:", "Hash:"];

static MARKS: LazyLock<[Finder<'static>; 3]> =
    LazyLock::new(|| [ALLOW_MARK, "-----BEGIN ", "-----END "].map(Finder::new));

#[derive(Clone, Debug)]
pub struct Secret<'a> {
    /// "a GitHub token".
    pub kind: &'static str,
    pub line: Line<'a>,
    /// Where it stands in `line.text`.
    pub span: Range<usize>,
}

/// Every secret in `bytes`. Each line of a private key is one.
pub fn scan(bytes: &[u8]) -> Vec<Secret<'_>> {
    let mut found = Vec::new();
    let mut in_key = false;
    let [allow, begin, end] = &*MARKS;
    let mut lines = lines(bytes).filter(|line| !line.is_blank()).peekable();
    while let Some(line) = lines.next() {
        let is_allowed = allow.find(line.text).is_some();
        let header =
            begin.find(line.text).filter(|at| line.text[*at..].contains_str("PRIVATE KEY"));
        let closes_key = end.find(line.text).is_some();
        // A header with no key after it is talk about keys.
        let opens_key = header.filter(|at| {
            let next = lines.peek().filter(|_| end.find(&line.text[*at..]).is_none());
            starts_key(&line.text[*at..]) || next.is_some_and(|next| starts_key(next.text))
        });
        let is_last = lines.peek().is_some_and(|next| end.find(next.text).is_some());
        let goes_on = in_key && (closes_key || is_last || continues_key(line.text));
        let key_start = opens_key.or(goes_on.then_some(0));
        in_key = key_start.is_some() && !closes_key && !is_allowed;
        match key_start {
            _ if is_allowed => {}
            Some(start) => {
                found.push(Secret { kind: "a private key", line, span: start..line.text.len() })
            }
            None => found.extend(tokens::find(line.text).into_iter().map(|(kind, span)| Secret {
                kind,
                line,
                span,
            })),
        }
    }
    found
}

/// The numbers of the lines that hold a secret.
pub fn line_numbers(bytes: &[u8]) -> HashSet<usize> {
    scan(bytes).iter().map(|found| found.line.number).collect()
}

/// Refuses text that a command is about to store. `what` names it: "the entry".
pub fn refuse_in(what: &str, text: impl AsRef<[u8]>) -> Result<()> {
    if let Some(secret) = scan(text.as_ref()).first() {
        refuse!(
            "{what} holds what looks like {}, so nothing was written", secret.kind;
            "take it out, or put `{ALLOW_MARK}` on its line if it is no secret"
        );
    }
    Ok(())
}

/// Like [`refuse_in`], for text that has to say something. `advice` is for one that does not.
pub fn require_text(what: &str, text: &str, advice: &str) -> Result<()> {
    if one_line(text).is_empty() {
        fail!("{what} is empty"; "{advice}");
    }
    refuse_in(what, text)
}

/// `bytes` with every secret blanked, fit to show.
pub fn mask(bytes: &[u8]) -> Vec<u8> {
    let (mut masked, mut copied) = (Vec::with_capacity(bytes.len()), 0);
    for Secret { line, span, .. } in scan(bytes) {
        masked.extend_from_slice(&bytes[copied..copied.max(line.start + span.start)]);
        masked.extend_from_slice(MASK);
        copied = copied.max(line.start + span.end);
    }
    masked.extend_from_slice(&bytes[copied..]);
    masked
}

/// [`mask`], for text.
pub fn mask_text(text: &str) -> String {
    mask(text.as_bytes()).to_str_lossy().into_owned()
}

/// The start of `text`. It is masked first, since a secret that is cut short is no longer known for one.
pub fn clip_masked(text: &str, bytes: usize) -> String {
    clip(&mask_text(text), bytes)
}

/// The long runs of base64 in `text`.
fn encoded_runs(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !Alphabet::Base64.has(*byte)).filter(|run| run.len() >= 20)
}

fn is_key_header(text: &[u8]) -> bool {
    KEY_HEADERS.iter().any(|name| text.contains_str(name))
}

fn starts_key(text: &[u8]) -> bool {
    is_key_header(text) || encoded_runs(text).any(|run| !looks::like_words(run))
}

/// A PGP block ends in a short line and then a checksum.
fn continues_key(text: &[u8]) -> bool {
    let bare = text.trim_start_with(|c| c.is_whitespace() || c == '>');
    is_key_header(text) || encoded_runs(text).next().is_some() || Alphabet::Base64.run(bare) == bare
}
