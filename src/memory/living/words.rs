//! Text as hashed words, without its case, punctuation and markup.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

use bstr::ByteSlice;

use crate::memory::label::is_wide;

/// Longer words say no more than this many letters do.
const LONGEST: u8 = 8;
/// The forms of a word have this many first letters in common.
const STEM: u8 = 3;
/// What two Chinese, Japanese or Korean characters weigh, in letters.
const PAIR: u8 = 4;

#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub hash: u64,
    /// Short words are mostly grammar, so they count for less.
    pub letters: u8,
    pub is_number: bool,
    /// Equal for words that start alike, as the forms of one word do. An id has none.
    pub stem: Option<u16>,
}

/// The hash of what `hash` stands for, followed by `next`.
pub fn chain(hash: u64, next: u64) -> u64 {
    let mixed = (hash.rotate_left(23) ^ next).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ (mixed >> 32)
}

pub fn hash_of(words: &[Word]) -> u64 {
    words.iter().fold(0, |hash, word| chain(hash, word.hash))
}

/// Appends the words of `text`. A date or a version is one word. In scripts that have no spaces,
/// each two neighbouring characters are one.
pub fn split(text: &[u8], words: &mut Vec<Word>) {
    let text = text.to_str_lossy();
    let mut rest = &*text;
    while let Some(start) = rest.find(char::is_alphanumeric) {
        rest = &rest[start..];
        let length = if rest.starts_with(is_wide_letter) {
            push_pairs(rest, words)
        } else {
            push_word(rest, words)
        };
        rest = &rest[length..];
    }
}

fn is_wide_letter(character: char) -> bool {
    is_wide(character) && character.is_alphanumeric()
}

/// Appends the word that starts `text`, and returns its length.
fn push_word(text: &str, words: &mut Vec<Word>) -> usize {
    let is_digit = |character: char| character.is_ascii_digit();
    let is_number = text.starts_with(is_digit);
    let mut word = Word { hash: 0, letters: 0, is_number, stem: None };
    let (mut length, mut has_digit) = (0, false);
    for character in text.chars() {
        let end = length + character.len_utf8();
        let lower = match character {
            'a'..='z' | '0'..='9' => character,
            '-' | '/' | '.' | ':' | '年' | '月'
                if word.is_number && text[end..].starts_with(is_digit) =>
            {
                character
            }
            _ if is_wide_letter(character) || !character.is_alphanumeric() => break,
            _ => character.to_lowercase().next().unwrap_or(character),
        };
        word.hash = chain(word.hash, lower.into());
        word.letters = LONGEST.min(word.letters + 1);
        if word.letters <= STEM {
            word.stem = Some(word.hash as u16);
        }
        has_digit |= is_digit(character);
        length = end;
    }
    words.push(Word { stem: word.stem.filter(|_| !has_digit), ..word });
    length
}

/// Appends the pairs of the wide characters that start `text`, and returns their length.
fn push_pairs(text: &str, words: &mut Vec<Word>) -> usize {
    let run = text.split(|character| !is_wide_letter(character)).next().unwrap_or_default();
    let characters: Vec<u64> = run.chars().map(u64::from).collect();
    match characters[..] {
        [alone] => words.push(wide_word(chain(0, alone))),
        _ => words.extend(characters.windows(2).map(|pair| wide_word(chain(pair[0], pair[1])))),
    }
    run.len()
}

fn wide_word(hash: u64) -> Word {
    Word { hash, letters: PAIR, is_number: false, stem: Some(hash as u16) }
}

/// For keys that are hashes already.
#[derive(Default)]
pub struct Unhashed(u64);

impl Hasher for Unhashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, byte| chain(hash, (*byte).into()));
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub type ByHash<T> = HashMap<u64, T, BuildHasherDefault<Unhashed>>;
pub type Hashes = HashSet<u64, BuildHasherDefault<Unhashed>>;

#[cfg(test)]
mod tests {
    use super::*;

    fn hashes(text: &str) -> Vec<u64> {
        let mut words = Vec::new();
        split(text.as_bytes(), &mut words);
        words.iter().map(|word| word.hash).collect()
    }

    #[test]
    fn case_and_markup_are_no_words() {
        assert_eq!(hashes("**Ring** the\\_bell, É."), hashes("ring the _bell_ é"));
    }

    #[test]
    fn a_date_is_one_word_and_wide_characters_come_in_pairs() {
        assert_eq!(hashes("on 2026-01-02.").len(), 2);
        assert_eq!(hashes("烤箱响了").len(), 3);
        assert_eq!(hashes("第3回 ok").len(), 4);
    }
}
