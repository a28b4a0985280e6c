//! Bringing two versions of a scratchpad together.
//!
//! Lines alone do not do: one branch may strike a lesson that the other has moved, and all handoffs
//! share their headings. So a handoff is merged as one piece, and what is in force is settled by id.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::{Lesson, Scratchpad, Session, skeleton};
use crate::memory::cut::without;
use crate::memory::log::Order;
use crate::memory::merge::{self as by_line, Shape};
use crate::memory::text::{insert_lines, same_text};

/// Ours, with everything that theirs did since `base`.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Vec<u8> {
    let pads = [base, ours, theirs].map(Scratchpad::parse);
    let merged = merge_by_session(&pads)
        .unwrap_or_else(|| by_line::merge(base, ours, theirs, Shape::Sections));
    let merged = carry(base, theirs, &carry(base, ours, &merged));
    // Each side may have dropped the copy that the other kept.
    let theirs_open = pads[2].open_ids();
    let lasting = pads[1].open().filter(|lesson| lesson.is_lasting());
    Scratchpad::parse(&merged).with_missing(lasting.filter(|l| theirs_open.contains(&*l.id)))
}

/// `onto`, with what must outlive the work that led from `fork` to `tip`: the user's lessons, the
/// open risks, and the end of what it superseded or retired. It only adds text, and only once.
pub fn carry(fork: &[u8], tip: &[u8], onto: &[u8]) -> Vec<u8> {
    let [fork, tip, onto] = [fork, tip, onto].map(Scratchpad::parse);
    let (was_open, was_closed) = (fork.open_ids(), fork.closed_ids());
    let (closed_at_tip, closed_here) = (tip.closed_ids(), onto.closed_ids());
    let remarks: HashMap<_, _> =
        tip.all().filter_map(|lesson| Some((&*lesson.id, lesson.ending.as_deref()?))).collect();
    let ended =
        onto.open().filter(|l| closed_at_tip.contains(&l.id) && !was_closed.contains(&l.id));
    let struck = onto.with_all_struck(
        ended.map(|l| (l, *remarks.get(&*l.id).unwrap_or(&"superseded on another branch"))),
    );
    let successors: HashSet<_> =
        remarks.values().filter_map(|remark| Some(remark.rsplit_once(" by ")?.1)).collect();
    let gained = tip.open().filter(|lesson| {
        (lesson.is_lasting() || successors.contains(&*lesson.id))
            && !was_open.contains(&*lesson.id)
            && (was_closed.contains(&lesson.id) || !closed_here.contains(&lesson.id))
    });
    Scratchpad::parse(&struck).with_missing(gained)
}

impl Scratchpad<'_> {
    pub(super) fn open_ids(&self) -> HashSet<&str> {
        self.open().map(|lesson| &*lesson.id).collect()
    }

    /// The file with those of `wanted` that are not in force in it.
    fn with_missing<'l>(&self, wanted: impl Iterator<Item = &'l Lesson>) -> Vec<u8> {
        let open = self.open_ids();
        let missing: Vec<_> = wanted.filter(|lesson| !open.contains(&*lesson.id)).collect();
        if self.bytes.trim_ascii().is_empty() && !missing.is_empty() {
            return Scratchpad::parse(skeleton(false).as_bytes()).with_moved(&missing);
        }
        self.with_moved(&missing)
    }

    /// Whether the sessions stand, oldest first, in a section of their own.
    fn has_plain_sessions(&self) -> bool {
        let is_listed = |session: &Session| {
            self.entries.as_ref().is_some_and(|list| list.range.contains(&session.range.start))
        };
        self.order == Order::OldestFirst && self.sessions.iter().all(is_listed)
    }

    fn without_sessions(&self) -> Vec<u8> {
        without(self.bytes, self.sessions.iter().map(|s| s.range.clone()).collect(), &[])
    }

    /// Each session's text, by its heading and how many before it have that heading.
    fn keyed_sessions(&self) -> Vec<((&str, usize), &[u8])> {
        let mut namesakes = HashMap::new();
        let mut keyed = Vec::new();
        for session in &self.sessions {
            let count = namesakes.entry(&session.heading).or_insert(0);
            keyed.push(((&*session.heading, *count), &self.bytes[session.range.clone()]));
            *count += 1;
        }
        keyed
    }
}

/// `None` if the sessions are kept in some other way.
fn merge_by_session(pads: &[Scratchpad<'_>; 3]) -> Option<Vec<u8>> {
    if !pads.iter().all(Scratchpad::has_plain_sessions) {
        return None;
    }
    let [base, ours, theirs] = pads.each_ref().map(Scratchpad::without_sessions);
    let frame = by_line::merge(&base, &ours, &theirs, Shape::Sections);
    let end = Scratchpad::parse(&frame).entries?.range.end;
    let mut text = Vec::new();
    for session in merge_sessions(pads) {
        text.extend([b"\n", session.trim_ascii_end(), b"\n"].concat());
    }
    Some(if text.is_empty() { frame } else { insert_lines(&frame, end, text) })
}

fn merge_sessions(pads: &[Scratchpad<'_>; 3]) -> Vec<Vec<u8>> {
    let [base, ours, theirs] = pads.each_ref().map(Scratchpad::keyed_sessions);
    let base: HashMap<_, _> = base.into_iter().collect();
    let mut unpaired: HashMap<_, _> = theirs.iter().copied().collect();
    let is_unchanged = |key, text| base.get(&key).is_some_and(|old| same_text(old, text));
    let mut merged = Vec::new();
    for (key, our) in ours {
        let text = match (base.get(&key), unpaired.get(&key).copied()) {
            (_, Some(their)) if same_text(our, their) || is_unchanged(key, their) => our.to_vec(),
            (_, Some(their)) if is_unchanged(key, our) => their.to_vec(),
            (Some(old), Some(their)) => by_line::merge(old, our, their, Shape::Sections),
            (_, None) if is_unchanged(key, our) => continue,
            _ => {
                merged.push((key.0, our.to_vec()));
                continue;
            }
        };
        unpaired.remove(&key);
        merged.push((key.0, text));
    }
    for (key, their) in theirs {
        if unpaired.contains_key(&key) && !is_unchanged(key, their) {
            merged.push((key.0, their.to_vec()));
        }
    }
    // The last one is what `resume` hands over, so it has to be the newest.
    let time = |heading: &str| heading.split(' ').next()?.parse::<Timestamp>().ok();
    if merged.iter().all(|(heading, _)| time(heading).is_some()) {
        merged.sort_by_cached_key(|(heading, _)| time(heading));
    }
    merged.into_iter().map(|(_, text)| text).collect()
}
