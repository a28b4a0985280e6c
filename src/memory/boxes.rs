//! Counting the boxes of a text.

use bstr::ByteSlice;

use super::markdown::{Item, prose};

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
            let Some(item) = Item::parse(line.text) else { continue };
            let after_box = line.text.find_byte(b']').map(|at| &line.text[at + 1..]);
            let is_optional = matches!(after_box, Some([b'*', ..] | [b'\\', b'*', ..]));
            if item.is_ticked() {
                boxes.ticked += 1;
            } else if item.checkbox.is_some() && !is_optional && !item.text.starts_with(b"~~") {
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
