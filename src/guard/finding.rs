//! A broken rule, with the text that it concerns.

use std::fmt;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::marker::{Marker, MarkerKind};
use super::rules::Remedy;
use crate::config::Policy;
use crate::git::{Id, digest};
use crate::memory::tally::Tally;
use crate::memory::text::Line;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Policy(Policy),
    Secret,
    ConflictMarkers,
    Config,
    /// The file is past the size limit, so it was not judged.
    Size,
    GistLeak,
    /// A design in a Gist keeps its sections, and the stages that were begun.
    Design,
}

impl Rule {
    /// Whether a marker of this kind allows the commit that carries it to break the rule.
    pub fn yields_to(self, kind: &MarkerKind) -> bool {
        match self {
            Self::Policy(_) if self.guards_growth() => *kind == MarkerKind::Rewrite,
            Self::Policy(_) => *kind == MarkerKind::Canon,
            Self::ConflictMarkers => matches!(kind, MarkerKind::Canon | MarkerKind::Rewrite),
            Self::Secret | Self::Config | Self::Size | Self::GistLeak | Self::Design => false,
        }
    }

    /// Whether the rule is that text stays, where others say that it stays as it is.
    pub fn guards_growth(self) -> bool {
        matches!(self, Self::Policy(policy) if policy.guards_growth())
    }

    /// Whether the harm is done once the commit is shared, whatever later commits do.
    pub fn is_leak(self) -> bool {
        matches!(self, Self::Secret | Self::GistLeak)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Policy(policy) => policy.fmt(f),
            Self::Secret => f.write_str("secret"),
            Self::ConflictMarkers => f.write_str("conflict-markers"),
            Self::Config => f.write_str("config"),
            Self::Size => f.write_str("size"),
            Self::GistLeak => f.write_str("gist-leak"),
            Self::Design => f.write_str("design"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FindingState {
    Open,
    Approved(Marker),
    /// A later commit undid it.
    Healed,
}

impl fmt::Display for FindingState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Open => "open",
            Self::Approved(_) => "approved",
            Self::Healed => "healed",
        })
    }
}

/// A line that outlives its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quote {
    pub number: usize,
    pub text: Vec<u8>,
}

impl Quote {
    /// Whether `those` have the text of each of `these`, and at least as often.
    pub fn are_among<'q>(these: &[Self], those: impl IntoIterator<Item = &'q Self>) -> bool {
        let mut those: Tally<_> = those.into_iter().map(|quote| &quote.text[..]).collect();
        these.iter().all(|quote| those.take(&quote.text[..]))
    }

    pub fn all<'a>(lines: impl IntoIterator<Item = &'a Line<'a>>) -> Vec<Self> {
        lines
            .into_iter()
            .map(|line| Self { number: line.number, text: line.text.to_vec() })
            .collect()
    }
}

/// What a change did to one file.
#[derive(Clone, Debug)]
pub struct Harm {
    /// Follows the path in a sentence: "lost 3 lines".
    pub what: String,
    /// Numbered as in the old file.
    pub lost: Vec<Quote>,
    /// Numbered as in the new file.
    pub added: Vec<Quote>,
    pub remedy: Remedy,
}

/// Why text seems lost that nobody removed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It moved to these archive files, which are not staged.
    Unstaged {
        paths: Vec<String>,
        are_ignored: bool,
    },
    Utf16,
    /// The file is stored through a filter, such as git-crypt, that does not run here.
    Filtered,
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// A hash of path, rule and text, so that it survives a rebase.
    pub id: String,
    /// `None` for a change that is not committed.
    pub commit: Option<Id>,
    pub path: String,
    pub rule: Rule,
    pub state: FindingState,
    pub message: String,
    pub harm: Harm,
    /// The remote's tip, if the harm is not the commit's own but that of pushing it over that tip.
    pub replaces: Option<Id>,
    pub cause: Option<Cause>,
}

impl Finding {
    pub(super) fn new(path: &str, rule: Rule, harm: Harm) -> Self {
        let mut named = format!("{path}\0{rule}\0").into_bytes();
        // What a commit adds to a log may differ after a rebase; what it takes away does not.
        let added =
            if rule.guards_growth() && !harm.lost.is_empty() { &[][..] } else { &harm.added };
        for quote in harm.lost.iter().chain(added) {
            named.extend(quote.text.iter().chain(b"\n"));
        }
        Self {
            id: digest(&named),
            commit: None,
            path: path.to_owned(),
            rule,
            state: FindingState::Open,
            message: format!("{path} {}", harm.what),
            harm,
            replaces: None,
            cause: None,
        }
    }

    pub(super) fn of_size(path: &str, size: u64) -> Self {
        let added = vec![Quote { number: 1, text: size.to_string().into_bytes() }];
        let what = format!("holds {size} bytes, which is past the limit");
        Self::new(
            path,
            Rule::Size,
            Harm { what, lost: Vec::new(), added, remedy: Remedy::Readable },
        )
    }

    pub fn is_open(&self) -> bool {
        self.state == FindingState::Open
    }

    pub fn is_approved(&self) -> bool {
        self.approval().is_some()
    }

    pub fn approval(&self) -> Option<&Marker> {
        match &self.state {
            FindingState::Approved(marker) => Some(marker),
            _ => None,
        }
    }

    /// The marker by which its own commit would be approved.
    pub fn needs(&self) -> MarkerKind {
        let general = [MarkerKind::Rewrite, MarkerKind::Canon]
            .into_iter()
            .find(|kind| self.rule.yields_to(kind));
        general.unwrap_or_else(|| MarkerKind::Accept(self.id.clone()))
    }

    /// The first line that it concerns.
    pub fn line(&self) -> Option<usize> {
        self.harm.lost.first().or(self.harm.added.first()).map(|quote| quote.number)
    }

    /// Approves it if one of its own commit's `markers` covers it.
    pub(super) fn consider(&mut self, markers: &[Marker]) {
        let covers =
            |marker: &&Marker| self.rule.yields_to(&marker.kind) || self.is_named_by(marker);
        if let Some(marker) = markers.iter().find(covers) {
            self.state = FindingState::Approved(marker.clone());
        }
    }

    pub(super) fn is_named_by(&self, marker: &Marker) -> bool {
        matches!(&marker.kind, MarkerKind::Accept(id) if *id == self.id)
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let reason = self.approval().map(|marker| &marker.reason);
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &self.id)?;
        map.serialize_entry("commit", &self.commit)?;
        map.serialize_entry("path", &self.path)?;
        map.serialize_entry("line", &self.line())?;
        map.serialize_entry("rule", &self.rule.to_string())?;
        map.serialize_entry("state", &self.state.to_string())?;
        map.serialize_entry("reason", &reason)?;
        map.serialize_entry("lost_lines", &self.harm.lost.len())?;
        map.serialize_entry("message", &self.message)?;
        map.end()
    }
}
