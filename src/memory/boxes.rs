//! The boxes of a text, however they are typed.

use bstr::ByteSlice;

use super::label::ItemState;
use super::markdown::{Item, after_space, prose};
use super::outline::{LineKind, Node};

/// The box that starts a line.
pub struct TypedBox<'a> {
    pub state: ItemState,
    /// What stands between its brackets.
    pub inside: &'a [u8],
    /// The rest of the line.
    pub text: &'a [u8],
}

impl<'a> TypedBox<'a> {
    pub fn of(node: &Node<'a>) -> Option<Self> {
        match node.kind {
            LineKind::Item(_) | LineKind::Text => Self::parse(node.line.text),
            _ => None,
        }
    }

    /// `- [ ] text`, also when it is typed as `-[ ] text`, `- [] text`, `[ ] text` or `- [✅] text`.
    fn parse(line: &'a [u8]) -> Option<Self> {
        let (line, item) = (line.trim_ascii_start(), Item::parse(line));
        let marker = item.map_or(usize::from(line.starts_with(b"-[")), |item| item.marker.len());
        let (inside, text) = line[marker..].trim_start().strip_prefix(b"[")?.split_once_str("]")?;
        let state = match inside {
            [mark] if item.is_some_and(|item| item.checkbox.is_some()) => ItemState::of_box(*mark),
            _ if after_space(text).is_none() => return None,
            _ => match inside.trim() {
                b"" => ItemState::Open,
                [mark @ (b'x' | b'X' | b'~' | b'!')] => ItemState::of_box(*mark),
                sign if sign.chars().count() <= 2 => ItemState::of_sign(sign.chars().next()?)?,
                _ => return None,
            },
        };
        Some(Self { state, inside, text })
    }
}

/// The boxes of a Markdown file, outside its code blocks. Optional and struck ones do not count.
#[derive(Clone, Copy, Default)]
pub struct Boxes {
    pub open: usize,
    pub ticked: usize,
}

impl Boxes {
    pub fn of(text: &[u8]) -> Self {
        let mut boxes = Self::default();
        for line in prose(text) {
            let Some(TypedBox { state, text, .. }) = TypedBox::parse(line.text) else { continue };
            let is_optional = matches!(text, [b'*', ..] | [b'\\', b'*', ..]);
            if state == ItemState::Done {
                boxes.ticked += 1;
            } else if !is_optional && !text.trim_start().starts_with(b"~~") {
                boxes.open += 1;
            }
        }
        boxes
    }

    pub fn are_all_ticked(self) -> bool {
        self.ticked > 0 && self.open == 0
    }

    pub fn any(self) -> bool {
        self.open + self.ticked > 0
    }
}
