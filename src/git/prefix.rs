//! Knowing a blob without rebuilding it.
//!
//! Nearly every version of a log is the start of the next. Rebuilding each from its chain of deltas
//! is most of the cost of a walk, but the deltas alone show it: a version starts a known text if
//! all that it copies or inserts stands at the same place there.

use std::collections::HashMap;
use std::path::Path;

use gix::odb::pack::data::{Entry, entry::Header};
use gix::odb::pack::{Bundle, data};

use super::{Blob, Id};

/// A larger object is left to the plain way, which asks for its size first.
const LARGEST: u64 = 64 << 20;
/// Git makes no longer chain, so one that is has a loop.
const LONGEST_CHAIN: usize = 4096;

pub struct Packs {
    bundles: Vec<Bundle>,
    inflate: gix::zlib::Inflate,
}

/// A pack, and an offset in it.
type Place = (usize, data::Offset);

#[derive(Clone, Copy)]
struct Overlap {
    size: usize,
    /// This many bytes at its start are the anchor's.
    shared: usize,
}

/// One version of a file, and how far others are known to agree with it.
pub struct Anchor {
    pub text: Blob,
    known: HashMap<Place, Overlap>,
}

impl Packs {
    /// A pack that cannot be opened proves nothing, and the plain way says what is wrong with it.
    pub fn open(objects: &Path, hash: gix::hash::Kind) -> Self {
        let files = std::fs::read_dir(objects.join("pack")).into_iter().flatten().flatten();
        let indexes =
            files.map(|file| file.path()).filter(|path| path.extension() == Some("idx".as_ref()));
        let bundles = indexes.filter_map(|path| Bundle::at(path, hash).ok()).collect();
        Self { bundles, inflate: Default::default() }
    }

    fn place(&self, id: Id) -> Option<Place> {
        self.bundles.iter().enumerate().find_map(|(pack, bundle)| {
            Some((pack, bundle.index.pack_offset_at_index(bundle.index.lookup(id.0)?)))
        })
    }

    fn unpack(&mut self, pack: usize, entry: &Entry) -> Option<Vec<u8>> {
        let size = Some(entry.decompressed_size).filter(|size| *size <= LARGEST)?;
        let mut bytes = vec![0; size as usize];
        self.bundles[pack].pack.decompress_entry(entry, &mut self.inflate, &mut bytes).ok()?;
        Some(bytes)
    }
}

impl Anchor {
    pub fn new(text: Blob) -> Self {
        Self { text, known: HashMap::new() }
    }

    /// Takes note that the blob `id` is the anchor's first `size` bytes.
    pub fn learn(&mut self, packs: &Packs, id: Id, size: usize) {
        self.known.extend(packs.place(id).map(|place| (place, Overlap { size, shared: size })));
    }

    /// The blob `id`, if its pack shows it to be the start of the anchor.
    pub fn prove(&mut self, packs: &mut Packs, id: Id) -> Option<Blob> {
        let (mut place, mut deltas) = (packs.place(id)?, Vec::new());
        let mut overlap = loop {
            if let Some(known) = self.known.get(&place) {
                break *known;
            }
            let entry = packs.bundles[place.0].pack.entry(place.1).ok()?;
            let base = match entry.header {
                _ if deltas.len() > LONGEST_CHAIN => return None,
                Header::OfsDelta { base_distance } => {
                    (place.0, entry.checked_base_pack_offset(base_distance)?)
                }
                Header::RefDelta { base_id } => packs.place(Id(base_id))?,
                _ => {
                    let bytes = packs.unpack(place.0, &entry)?;
                    let overlap = Overlap { size: bytes.len(), shared: shared(&bytes, &self.text) };
                    break *self.known.entry(place).or_insert(overlap);
                }
            };
            deltas.push((std::mem::replace(&mut place, base), entry));
        };
        for (place, entry) in deltas.into_iter().rev() {
            overlap = follow(&packs.unpack(place.0, &entry)?, overlap.shared, &self.text)?;
            self.known.insert(place, overlap);
        }
        (overlap.shared == overlap.size).then(|| self.text.start(overlap.size))
    }
}

fn shared(one: &[u8], other: &[u8]) -> usize {
    let length = one.len().min(other.len());
    if one[..length] == other[..length] {
        return length;
    }
    one.iter().zip(other).take_while(|(one, other)| one == other).count()
}

/// Reads a delta, as `gitformat-pack` describes it, over a base whose first `base` bytes are `anchor`'s.
fn follow(mut delta: &[u8], base: usize, anchor: &[u8]) -> Option<Overlap> {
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
