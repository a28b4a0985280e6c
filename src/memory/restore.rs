//! Putting lost text back where it stood, without touching what is there.

use std::collections::HashSet;

use super::blocks::{self, EntryBlock};
use super::growth;
use super::reading::{Comparison, Reading, marked_lines};
use super::text::{self, Line};
use super::units::{Pieces, follow_lines};

/// What is put back as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    Entries,
    Lines,
}

impl Grain {
    pub fn blocks<'a>(self, lines: &'a [Line<'a>]) -> Vec<EntryBlock<'a>> {
        match self {
            Self::Entries => blocks::split(lines),
            Self::Lines => lines.chunks(1).filter_map(EntryBlock::new).collect(),
        }
    }

    /// For each of `old`, the position of what it grew into among the blocks of `new`.
    pub fn follow(self, old: &[EntryBlock<'_>], new: &[Line<'_>]) -> Vec<Option<usize>> {
        match self {
            Self::Entries => blocks::pair(old, &blocks::split(new)),
            Self::Lines => {
                growth::pair(&old.iter().map(|line| *line.first()).collect::<Vec<_>>(), new)
            }
        }
    }
}

/// A file, and those of its lines that may be copied.
pub struct CopySource<'a> {
    pub bytes: &'a [u8],
    pub lines: Vec<Line<'a>>,
}

impl<'a> CopySource<'a> {
    pub fn whole(bytes: &'a [u8]) -> Self {
        Self { bytes, lines: marked_lines(bytes) }
    }

    fn read_through(bytes: &'a [u8], reading: &Reading<'a>) -> Self {
        Self { bytes, lines: reading.read(marked_lines(bytes)) }
    }

    /// Each of `lines` as the file has it, with the blank lines above it.
    fn copy(&self, lines: &[Line<'_>], to: &mut Pieces) {
        for line in lines.iter().filter(|line| !line.range().is_empty()) {
            let above = text::split_mark(&self.bytes[..line.start]).1;
            let gap = &above[above.trim_ascii_end().len()..];
            let own_end = text::lines(gap).next().filter(|_| gap.len() < above.len());
            to.push(&gap[own_end.map_or(0, |rest| rest.end)..]);
            to.push(&self.bytes[line.range()]);
        }
    }
}

/// `current` with all of the excerpt `missing`, each piece after what stood above it in the first source that has it.
pub fn put_back(
    current: &[u8],
    missing: &[u8],
    sources: &[CopySource<'_>],
    grain: Grain,
) -> Vec<u8> {
    let mut lines: Vec<_> = sources.iter().map(|source| source.lines.clone()).collect();
    let reading = Reading::set_by(&mut lines, Comparison::ByMeaning);
    let last_resort =
        CopySource { bytes: missing, lines: reading.read(blocks::read_excerpt(missing)) };
    let mut missing = grain.blocks(&last_resort.lines);
    let mut restored = current.to_vec();
    let read = sources.iter().zip(lines).map(|(source, lines)| CopySource { lines, ..*source });
    for source in read.collect::<Vec<_>>().iter().chain([&last_resort]) {
        if !missing.is_empty() {
            // Whatever the file holds, what is still missing has to go in.
            let is_last = std::ptr::eq(source, &last_resort);
            let current = CopySource::read_through(&restored, &reading);
            restored = put_back_from(&current, &mut missing, source, grain, is_last);
        }
    }
    // Where nothing is new, the blank lines around the gap should leave no diff either.
    match sources.iter().find(|source| text::same_text(source.bytes, &restored)) {
        Some(source) => {
            let body = text::in_line_ends_of(&restored, text::split_mark(source.bytes).1);
            [text::split_mark(&restored).0, &body].concat()
        }
        None => restored,
    }
}

fn put_back_from(
    CopySource { bytes: current, lines }: &CopySource<'_>,
    missing: &mut Vec<EntryBlock<'_>>,
    source: &CopySource<'_>,
    grain: Grain,
    ignore_places: bool,
) -> Vec<u8> {
    let (old, new) = (grain.blocks(&source.lines), grain.blocks(lines));
    let places = match grain {
        _ if ignore_places => vec![None; old.len()],
        Grain::Entries => blocks::pair_equal(&old, &new),
        Grain::Lines => follow_lines(&source.lines, lines),
    };
    let gone = blocks::unplaced(&old, &places);
    let mut is_wanted = blocks::pair_equal(&gone, missing).into_iter();
    *missing = blocks::unplaced(missing, &blocks::pair_equal(missing, &gone));

    // An entry above a single line would swallow it, and a single line below an entry would join it.
    let loose = match grain {
        Grain::Entries => new.iter().take_while(|block| !block.is_entry()).count(),
        Grain::Lines => 0,
    };
    let (mut above, mut next) = (vec![Pieces::default(); new.len() + 1], 0);
    let mut is_replaced = vec![false; new.len()];
    let spares =
        if ignore_places { vec![None; old.len()] } else { spare_copies(&old, &new, &places) };
    for ((block, place), spare) in old.iter().zip(places).zip(spares) {
        match place {
            Some(place) => next = place + 1,
            None if is_wanted.next().flatten().is_some() => {
                if let Some(copy) = spare {
                    is_replaced[copy] = true;
                }
                let at = if block.is_entry() { next.max(loose) } else { next };
                source.copy(block.lines(), &mut above[spare.unwrap_or(at)]);
                next = spare.map_or(next, |copy| copy + 1);
            }
            None => {}
        }
    }
    let mark = text::split_mark(current).0;
    let habits = if lines.is_empty() { source.bytes } else { current };
    let (mut whole, mut copied) = (Pieces::default(), mark.len());
    for (at, pieces) in above.iter().enumerate() {
        whole.push(&text::in_line_ends_of(habits, &pieces.0));
        let end = new.get(at).map_or(current.len(), |block| block.range().end);
        let own = &current[std::mem::replace(&mut copied, end)..end];
        if is_replaced.get(at) != Some(&true) {
            whole.push(own);
        }
    }
    [mark, &whole.0].concat()
}

/// For each of `old` that has no place, an edited copy in `new` that says nothing new, so that the
/// original may take its place. It was only shortened, or an earlier repair has kept the same edit.
fn spare_copies(
    old: &[EntryBlock<'_>],
    new: &[EntryBlock<'_>],
    places: &[Option<usize>],
) -> Vec<Option<usize>> {
    let mut is_free = blocks::unused(places, new.len());
    let kept: HashSet<_> = places.iter().flatten().map(|at| new[*at]).collect();
    let mut spares = blocks::edited_copies(old, new, places);
    for at in (0..old.len()).filter(|at| places[*at].is_none()) {
        spares[at] =
            spares[at].filter(|copy| old[at].holds(new[*copy]) || kept.contains(&new[*copy]));
        // A line, or an entry whose heading was edited, was put back next to its copy.
        let neighbours =
            [at + 1, at.wrapping_sub(1)].into_iter().filter_map(|at| *places.get(at)?);
        let twins = neighbours.flat_map(|own| [(own, own.wrapping_sub(1)), (own, own + 1)]);
        let mut twins = twins
            .filter(|(own, twin)| is_free.get(*twin) == Some(&true) && new[*twin] == new[*own]);
        spares[at] = spares[at].or_else(|| Some(twins.next()?.1));
        if let Some(spare) = spares[at] {
            is_free[spare] = false;
        }
    }
    spares
}

/// `current` as an append to `before` would have left it: the old text first and as it was, then
/// all that is new. An earlier entry that was changed counts as new. Single lines that would join
/// the last entry get `heading`.
pub fn move_to_end(before: &CopySource<'_>, current: &[u8], heading: &str) -> Vec<u8> {
    let mut lines = [before.lines.clone()];
    let reading = Reading::set_by(&mut lines, Comparison::ByMeaning);
    let [lines] = lines;
    let (before, now) =
        (CopySource { lines, ..*before }, CopySource::read_through(current, &reading));
    let (old, new) = (blocks::split(&before.lines), blocks::split(&now.lines));
    let places = blocks::pair(&old, &new);
    let (mut whole, mut is_new) = (Pieces::default(), vec![true; new.len()]);
    for (at, (block, place)) in old.iter().zip(&places).enumerate() {
        let Some(place) = *place else { continue };
        before.copy(block.lines(), &mut whole);
        is_new[place] = new[place] != *block;
        if at + 1 == old.len() && new[place].continues(*block) {
            now.copy(&new[place].lines()[block.lines().len()..], &mut whole);
            is_new[place] = false;
        }
    }
    let has_entries = old.iter().zip(&places).any(|(old, place)| old.is_entry() && place.is_some());
    let added = new.iter().zip(is_new).filter_map(|(block, is_new)| is_new.then_some(block));
    for (at, block) in added.enumerate() {
        if at == 0 && has_entries && !block.is_entry() {
            whole.push(format!("\n## {heading}\n").as_bytes());
        }
        let mut piece = Pieces::default();
        now.copy(block.lines(), &mut piece);
        if block.is_entry() && blocks::opens_entry(&piece.0) {
            whole.push(b"\n");
        }
        whole.push(&piece.0);
    }
    [text::split_mark(current).0, &text::in_line_ends_of(current, &whole.0)].concat()
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use super::*;

    const LOG: &str = "# Log\n\n## a\n1\n\n## b\n2\n\n## c\n3\n";

    fn restored(current: &str, missing: &str, grain: Grain) -> String {
        let sources = [CopySource::whole(LOG.as_bytes())];
        put_back(current.as_bytes(), missing.as_bytes(), &sources, grain).as_bstr().to_string()
    }

    #[test]
    fn text_returns_to_its_place() {
        let without_b = "# Log\n\n## a\n1\n\n## c\n3\n";
        assert_eq!(restored(without_b, "## b\n2", Grain::Entries), LOG);
        assert_eq!(restored(without_b, "## b\n2", Grain::Lines), LOG);
        assert_eq!(restored("", LOG, Grain::Entries), LOG);
        assert_eq!(restored(&LOG.replace("## c\n3\n", ""), "## c\n3", Grain::Entries), LOG);
        let crlf = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(restored(&crlf(without_b), "## b\n2", Grain::Entries), crlf(LOG));
    }

    #[test]
    fn text_that_no_source_has_goes_in_all_the_same() {
        assert_eq!(
            restored("top\n## x\n", "\n\n## y\n9", Grain::Entries),
            "top\n\n\n## y\n9\n## x\n"
        );
    }

    #[test]
    fn new_text_moves_below_the_old() {
        let moved = |current: &str| {
            let bytes =
                move_to_end(&CopySource::whole(LOG.as_bytes()), current.as_bytes(), "moved");
            bytes.as_bstr().to_string().strip_prefix(LOG).map(str::to_owned)
        };
        assert_eq!(moved(&LOG.replace("## b", "## new\n\n## b")).unwrap(), "\n## new\n");
        assert_eq!(moved(&LOG.replace("1\n", "1\nmore\n")).unwrap(), "\n## a\n1\nmore\n");
        assert_eq!(moved(&format!("top\n{LOG}4\n")).unwrap(), "4\n\n## moved\ntop\n");
    }
}
