//! How far a pack's delta agrees with a known text, the anchor.

#[derive(Clone, Copy)]
pub struct Overlap {
    pub size: usize,
    /// This many bytes at its start are the anchor's.
    pub shared: usize,
}

pub fn shared(one: &[u8], other: &[u8]) -> usize {
    let length = one.len().min(other.len());
    if one[..length] == other[..length] {
        return length;
    }
    one.iter().zip(other).take_while(|(one, other)| one == other).count()
}

/// Reads a delta, as `gitformat-pack` describes it, over a base whose first `base` bytes are `anchor`'s.
pub fn follow(mut delta: &[u8], base: usize, anchor: &[u8]) -> Option<Overlap> {
    let (_, size) = (take_size(&mut delta)?, take_size(&mut delta)?);
    let mut at = 0;
    while let Some(&command) = delta.split_off_first() {
        let (length, agreed) = if command & 0x80 == 0 {
            let inserted = delta.split_off(..usize::from(command))?;
            (inserted.len(), shared(inserted, &anchor[at..]))
        } else {
            let from = take_number(&mut delta, command & 0x0f)?;
            let length = take_number(&mut delta, command >> 4 & 0x07)?;
            let length = if length == 0 { 0x10000 } else { length };
            let copied = &anchor[from.min(base)..from.saturating_add(length).min(base)];
            (length, if from == at { copied.len() } else { shared(copied, &anchor[at..]) })
        };
        at += agreed;
        if agreed < length {
            break;
        }
    }
    Some(Overlap { size, shared: at.min(size) })
}

/// Seven bits a byte, the lowest first.
fn take_size(delta: &mut &[u8]) -> Option<usize> {
    let digits = delta.split_off(..=delta.iter().position(|byte| byte & 0x80 == 0)?)?;
    let add = |size: usize, byte: &u8| Some(size.checked_mul(128)? | usize::from(byte & 0x7f));
    digits.iter().rev().try_fold(0, add)
}

/// A little-endian number, of which only the bytes with a bit in `present` are stored.
fn take_number(delta: &mut &[u8], present: u8) -> Option<usize> {
    let mut stored = (0..4).filter(|byte| present & 1 << byte != 0);
    stored.try_fold(0, |number, byte| {
        Some(number | usize::from(*delta.split_off_first()?) << (8 * byte))
    })
}
