//! Putting lost text back where it stood, without touching what is there.

use super::blocks::{self, Block};
use super::growth;
use super::text::{self, Line, filled_lines};
use super::units::{Pieces, follow_lines, line_units};

/// What is put back as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    Entries,
    Lines,
}

impl Grain {
    pub fn blocks<'a>(self, lines: &'a [Line<'a>]) -> Vec<Block<'a>> {
        match self {
            Self::Entries => blocks::split(lines),
            Self::Lines => lines.chunks(1).filter_map(Block::new).collect(),
        }
    }

    /// For each of `old`, the position of what it grew into among the blocks of `new`.
    pub fn follow(self, old: &[Block<'_>], new: &[Line<'_>]) -> Vec<Option<usize>> {
        match self {
            Self::Entries => blocks::pair(old, &blocks::split(new)),
            Self::Lines => {
                growth::pair(&old.iter().map(|line| *line.first()).collect::<Vec<_>>(), new)
            }
        }
    }
}

/// A file, and those of its lines that may be copied.
pub struct Source<'a> {
    pub bytes: &'a [u8],
    pub lines: Vec<Line<'a>>,
}

impl<'a> Source<'a> {
    pub fn whole(bytes: &'a [u8]) -> Self {
        Self { bytes, lines: filled_lines(bytes).collect() }
    }

    /// Each of `lines` as the file has it, with the blank lines above it.
    fn copy(&self, lines: &[Line<'_>], to: &mut Pieces) {
        for line in lines {
            let above = text::split_mark(&self.bytes[..line.start]).1;
            let gap = &above[above.trim_ascii_end().len()..];
            let own_end = text::lines(gap).next().filter(|_| gap.len() < above.len());
            to.push(&gap[own_end.map_or(0, |rest| rest.end)..]);
            to.push(&self.bytes[line.range()]);
        }
    }
}

/// `current` with all of `missing`, each piece after what stood above it in the first source that has it.
pub fn put_back(current: &[u8], missing: &[u8], sources: &[Source<'_>], grain: Grain) -> Vec<u8> {
    let last_resort = Source::whole(missing);
    let mut missing = grain.blocks(&last_resort.lines);
    let mut restored = current.to_vec();
    for source in sources.iter().chain([&last_resort]) {
        if !missing.is_empty() {
            // Whatever the file holds, what is still missing has to go in.
            let is_last = std::ptr::eq(source, &last_resort);
            restored = put_back_from(&restored, &mut missing, source, grain, is_last);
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
    current: &[u8],
    missing: &mut Vec<Block<'_>>,
    source: &Source<'_>,
    grain: Grain,
    ignore_places: bool,
) -> Vec<u8> {
    let lines: Vec<_> = filled_lines(current).collect();
    let (old, new) = (grain.blocks(&source.lines), grain.blocks(&lines));
    let places = match grain {
        _ if ignore_places => vec![None; old.len()],
        Grain::Entries => blocks::pair_equal(&old, &new),
        Grain::Lines => {
            follow_lines(&line_units(source.bytes, &source.lines), &line_units(current, &lines))
        }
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
    let (copies, mut is_replaced) =
        (blocks::edited_copies(&old, &new, &places), vec![false; new.len()]);
    for ((block, place), copy) in old.iter().zip(places).zip(copies) {
        match place {
            Some(place) => next = place + 1,
            None if is_wanted.next().flatten().is_some() => {
                // A copy that was only shortened says nothing new, so the entry takes its place.
                let shortened = copy.filter(|copy| !ignore_places && block.holds(new[*copy]));
                if let Some(copy) = shortened {
                    is_replaced[copy] = true;
                }
                let at = if block.is_entry() { next.max(loose) } else { next };
                source.copy(block.lines(), &mut above[shortened.unwrap_or(at)]);
                next = shortened.map_or(next, |copy| copy + 1);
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

/// `current` as an append to `before` would have left it: the old text first and as it was, then
/// all that is new. An earlier entry that was changed counts as new. Single lines that would join
/// the last entry get `heading`.
pub fn move_to_end(before: &Source<'_>, current: &[u8], heading: &str) -> Vec<u8> {
    let now = Source::whole(current);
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
    let has_entries = blocks::split(&filled_lines(&whole.0).collect::<Vec<_>>())
        .last()
        .is_some_and(|block| block.is_entry());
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
        let sources = [Source::whole(LOG.as_bytes())];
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
        assert_eq!(restored("top\n## x\n", "## y\n9", Grain::Entries), "top\n## y\n9\n## x\n");
    }

    #[test]
    fn new_text_moves_below_the_old() {
        let moved = |current: &str| {
            let bytes = move_to_end(&Source::whole(LOG.as_bytes()), current.as_bytes(), "moved");
            bytes.as_bstr().to_string().strip_prefix(LOG).map(str::to_owned)
        };
        assert_eq!(moved(&LOG.replace("## b", "## new\n\n## b")).unwrap(), "\n## new\n");
        assert_eq!(moved(&LOG.replace("1\n", "1\nmore\n")).unwrap(), "\n## a\n1\nmore\n");
        assert_eq!(moved(&format!("top\n{LOG}4\n")).unwrap(), "4\n\n## moved\ntop\n");
    }
}
