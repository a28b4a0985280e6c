//! `frozen`, `ticks` and canon: text that only a human may change.

use anyhow::Result;

use super::remedy::Remedy;
use super::versions::Versions;
use super::{Case, File, Occasion, plan};
use crate::config::{FixedText, Policy, Role};
use crate::guard::finding::{Harm, Quote, Rule};
use crate::memory::blocks::surplus;
use crate::memory::cut::touches;
use crate::memory::markdown::unticked;
use crate::memory::meaning::{Meaning, stretches, unformatted};
use crate::memory::reading::{Comparison, Reading, significant};
use crate::memory::tally::Tally;
use crate::memory::text::{Line, filled_lines, joined, lines, same_text};
use crate::memory::{canon, conflict};

/// Under any other policy, only canon is fixed.
pub fn rule(policy: Policy) -> Rule {
    Rule::Policy(if is_whole(policy) { policy } else { Policy::Canon })
}

fn is_whole(policy: Policy) -> bool {
    match policy.fixed_text() {
        FixedText::All | FixedText::AllButTicks => true,
        FixedText::CanonSection | FixedText::Regions => false,
    }
}

/// The fixed text of a file. Every other line is left blank, so that line numbers hold.
pub fn project(bytes: &[u8], policy: Policy) -> Vec<u8> {
    let fixed = policy.fixed_text();
    let canon = match fixed {
        FixedText::CanonSection => canon::of_tasks(bytes),
        FixedText::AllButTicks | FixedText::Regions => canon::regions(bytes),
        FixedText::All => Vec::new(),
    };
    let mut projection = Vec::new();
    if canon.is_empty() && !is_whole(policy) {
        return projection;
    }
    for line in lines(bytes) {
        match fixed {
            _ if touches(&(line.start..line.start + 1), &canon) => projection.extend(line.text),
            FixedText::All => projection.extend(line.text),
            FixedText::AllButTicks => projection.extend(unticked(line.text)),
            FixedText::CanonSection | FixedText::Regions => {}
        }
        projection.push(b'\n');
    }
    projection
}

/// Equal for two texts that `comparison` takes for the same.
pub fn digest(lines: &[Line<'_>], comparison: Comparison) -> String {
    crate::git::digest(&match comparison {
        Comparison::ByMeaning => unformatted(lines),
        Comparison::ByLetter | Comparison::ForId => bstr::join("\n", lines.iter().map(|l| l.text)),
    })
}

/// How often `lines` hold each of `texts`.
pub fn counts<'a>(
    texts: impl Iterator<Item = &'a [u8]>,
    lines: &[Line<'_>],
    comparison: Comparison,
) -> Vec<usize> {
    let key = |text: &[u8]| match comparison {
        Comparison::ByMeaning => Meaning::of_line(text).into_bytes(),
        Comparison::ByLetter | Comparison::ForId => text.to_vec(),
    };
    let keys: Vec<_> = lines.iter().map(|line| key(line.text)).collect();
    let tally: Tally<_> = keys.iter().map(Vec::as_slice).collect();
    texts.map(|text| tally.count(&key(text)[..])).collect()
}

/// The file as it is after the change.
struct New<'a> {
    file: &'a File<'a>,
    projection: Vec<u8>,
    /// For each line, by its number, whether it is in a section that is open to additions.
    may_be_added: Vec<bool>,
}

impl<'a> New<'a> {
    fn of(case: &Case<'_>, file: &'a File<'a>) -> Self {
        let names = if file.role == Role::Tasks { &case.config.tasks.growing[..] } else { &[] };
        let growing = canon::growing(&file.new, names);
        let is_growing = |line: Line<'_>| growing.iter().any(|range| range.contains(&line.start));
        let may_be_added = [false].into_iter().chain(lines(&file.new).map(is_growing)).collect();
        Self { file, projection: project(&file.new, file.policy), may_be_added }
    }

    /// Its fixed lines beside `expected`. A conflict marker may go, but one that comes is text.
    fn beside<'b>(&'b self, expected: &'b [u8]) -> Versions<'b> {
        let mut old: Vec<_> = filled_lines(expected).collect();
        let mut new: Vec<_> = filled_lines(&self.projection).collect();
        if self.file.comparison == Comparison::ForId {
            (old, new) = (significant(expected), significant(&self.projection));
        } else {
            let gone = surplus(&conflict::markers(expected), &conflict::markers(&self.projection));
            old.retain(|line| gone.binary_search_by_key(&line.number, |gone| gone.number).is_err());
        }
        Versions::of_lines(&[expected], vec![old], new, self.file.comparison).remove(0)
    }

    /// How it departs from the fixed text `expected`. Where none is expected, any may be created.
    fn against(&self, expected: &[u8]) -> Option<Harm> {
        if same_text(expected, &self.projection) {
            return None;
        }
        let Versions { old, new, .. } = self.beside(expected);
        let mut rest = old.iter().peekable();
        let mut is_expected = |line: &Line<'_>| rest.next_if(|old| old.text == line.text).is_some();
        let stray = new.iter().find(|line| !is_expected(line) && !self.may_be_added[line.number]);
        if old.is_empty() || (stray.is_none() && rest.next().is_none()) {
            return None;
        }
        let (lost, mut added) = (surplus(&old, &new), surplus(&new, &old));
        added.retain(|line| !self.may_be_added[line.number]);
        let counted = |lines: &[Line<'_>]| {
            let texts = lines.iter().map(|line| line.text);
            let counts = counts(texts.clone(), &old, self.file.comparison);
            texts.map(<[u8]>::to_vec).zip(counts).collect()
        };
        let remedy = Remedy::Fixed {
            policy: self.file.policy,
            digest: digest(&old, self.file.comparison),
            at_least: counted(&lost),
            at_most: counted(&added),
        };
        if lost.is_empty() && added.is_empty() {
            // Lines only moved.
            added.extend(stray);
        }
        let what = match (self.file.is_gone, is_whole(self.file.policy)) {
            (true, true) => "is no longer a file",
            (true, false) => "is no longer a file, which loses its canon",
            (false, true) => "was changed",
            (false, false) => "has a change to its canon",
        };
        Some(Harm { what: what.into(), lost: Quote::all(&lost), added: Quote::all(&added), remedy })
    }
}

pub fn judge(case: &Case<'_>, file: &File<'_>) -> Result<Option<Harm>> {
    let has_regions_only = file.policy.fixed_text() == FixedText::Regions;
    let appends_no_region = |at: usize| !canon::may_mark_region(&file.new[at.saturating_sub(32)..]);
    // An archive gathers the regions of many files, and already keeps them all.
    if file.role == Role::Archive
        || (has_regions_only && file.appended_at().is_some_and(appends_no_region))
    {
        return Ok(None);
    }
    let sides: Vec<_> = file.old.iter().map(|old| project(old, file.policy)).collect();
    if sides.iter().all(|side| side.trim_ascii().is_empty()) {
        return Ok(None);
    }
    let new = New::of(case, file);
    let harm = match &sides[..] {
        [old] => new.against(old),
        _ => in_merge(case, &new, &sides)?,
    };
    Ok(match harm {
        Some(_) if plan::may_have_moved(case, file)? => None,
        Some(harm) => Some(harm),
        None if case.change.occasion == Occasion::RefMove => None,
        None => second_canon(file),
    })
}

/// Passes what a clean three-way merge gives, over any of the merge bases.
fn in_merge(case: &Case<'_>, new: &New<'_>, sides: &[Vec<u8>]) -> Result<Option<Harm>> {
    let file = new.file;
    let has_text = |side: &[u8]| !side.trim_ascii().is_empty();
    // Two additions to a growing section conflict, and keeping both changes neither side's canon.
    if sides.iter().all(|side| has_text(side) && new.against(side).is_none()) {
        return Ok(None);
    }
    let mut harm = None;
    for base in case.bases(file.path)? {
        let base = project(&base, file.policy);
        // A side without a policy had nobody's approval for its changes.
        let counts = |index: &usize| case.guards(*index, file.path) || !has_text(&base);
        let counted: Vec<_> = (0..sides.len()).filter(counts).map(|index| &sides[index]).collect();
        let counted = if counted.is_empty() { sides.iter().collect() } else { counted };
        let merged = counted[1..].iter().try_fold(counted[0].clone(), |ours, theirs| {
            three_way([&base, &ours, theirs], file.comparison)
        });
        let departure = match merged {
            Some(merged) => new.against(&merged),
            None => counted.iter().find_map(|side| new.against(side)),
        };
        if departure.is_none() {
            return Ok(None);
        }
        harm = harm.or(departure);
    }
    Ok(harm)
}

fn three_way(projections: [&[u8]; 3], comparison: Comparison) -> Option<Vec<u8>> {
    let mut versions = projections.map(|projection| filled_lines(projection).collect::<Vec<_>>());
    Reading::set_by(&mut versions, comparison);
    // Blank lines also stand for text that is not fixed, and their number must not conflict.
    let spaced = |lines: &Vec<Line<'_>>| match comparison {
        Comparison::ByMeaning => {
            let stretches = stretches(lines).into_iter();
            bstr::concat(
                stretches.map(|own| [joined(&lines[own.lines]), b"\n\n".to_vec()].concat()),
            )
        }
        Comparison::ByLetter | Comparison::ForId => [joined(lines), b"\n".to_vec()].concat(),
    };
    let [base, ours, theirs] = versions.each_ref().map(spaced);
    crate::memory::merge::cleanly(&base, &ours, &theirs)
}

/// A later heading that claims to be canon. No rule would hold there, but a reader would believe it.
fn second_canon(file: &File<'_>) -> Option<Harm> {
    let has_section = file.policy.fixed_text() == FixedText::CanonSection;
    let mut added = has_section.then(|| canon::later_claims(&file.new))?;
    let title = |line: &Line<'_>| Meaning::of_line(line.text).words;
    for old in &file.old {
        let titles: Vec<_> = canon::later_claims(old).iter().map(title).collect();
        let mut known: Tally<_> = titles.iter().map(Vec::as_slice).collect();
        added.retain(|line| !known.take(&title(line)[..]));
    }
    let remedy = Remedy::LineGone(added.first()?.text.to_vec());
    Some(Harm {
        what: "has a second canon section".into(),
        lost: Vec::new(),
        added: Quote::all(&added),
        remedy,
    })
}
