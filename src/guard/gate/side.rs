//! A commit as the starting point of a change: its files, and the policy that binds the change.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;

use super::Gate;
use crate::config::{CONFIG_PATH, Config, check_size};
use crate::git::{Blob, Commit, Id, Kind, Select};
use crate::guard::files::{Files, Tree};
use crate::guard::marker::Marker;

/// A config that parses.
struct Settings {
    config: Config,
    text: Blob,
}

/// The configs met so far. A long history has a handful.
#[derive(Default)]
pub(super) struct Policies {
    imposed: Option<Rc<Settings>>,
    /// By blob; `None` if it does not parse.
    parsed: RefCell<HashMap<Id, Option<Rc<Settings>>>>,
    /// By each commit whose own config does not parse.
    inherited: RefCell<HashMap<Id, Option<Rc<Settings>>>>,
}

impl Policies {
    pub(super) fn imposing(config: Config) -> Self {
        Self {
            imposed: Some(Rc::new(Settings { config, text: Blob::default() })),
            ..Self::default()
        }
    }

    pub(super) fn is_imposed(&self) -> bool {
        self.imposed.is_some()
    }
}

enum Stored {
    Absent,
    Broken,
    Good(Rc<Settings>),
}

pub struct Side<'a> {
    /// `None` before the first commit.
    pub commit: Option<Id>,
    pub tree: Tree<'a>,
    settings: Option<Rc<Settings>>,
}

impl Side<'_> {
    /// Its own config or, if that does not parse, the last that did.
    pub fn config(&self) -> Option<&Config> {
        self.settings.as_ref().map(|settings| &settings.config)
    }
}

impl Files for Side<'_> {
    fn get(&self, path: &str) -> Result<Option<Blob>> {
        self.tree.get(path)
    }

    fn get_former(&self, path: &str) -> Result<Option<Blob>> {
        match &self.settings {
            // Mending a broken config is thus no change, unless it changes the policy too.
            Some(settings) if path == CONFIG_PATH => Ok(Some(settings.text.clone())),
            _ => self.tree.get_former(path),
        }
    }

    fn list(&self, select: Select<'_>) -> Result<Vec<String>> {
        self.tree.list(select)
    }
}

/// The policy for a change that has these parents.
pub(super) fn policy<'s>(sides: &'s [Side<'_>]) -> Option<&'s Config> {
    sides.iter().find_map(Side::config)
}

impl<'a> Gate<'a> {
    pub fn side(&self, commit: Option<Id>) -> Result<Side<'a>> {
        let tree = Tree::of(self.repo, commit)?;
        let settings = match (&self.policies.imposed, commit.zip(tree.id)) {
            (Some(imposed), _) => Some(imposed.clone()),
            (None, None) => None,
            (None, Some((commit, tree))) => match self.stored(tree)? {
                Stored::Absent => None,
                Stored::Broken => self.last_good(commit)?,
                Stored::Good(settings) => Some(settings),
            },
        };
        Ok(Side { commit, tree, settings })
    }

    /// One side for each parent, or the empty one for a first commit.
    pub(super) fn sides(&self, parents: &[Id]) -> Result<Vec<Side<'a>>> {
        match parents {
            [] => Ok(vec![self.side(None)?]),
            _ => parents.iter().map(|parent| self.side(Some(*parent))).collect(),
        }
    }

    fn stored(&self, tree: Id) -> Result<Stored> {
        let entry = self.repo.entry(tree, CONFIG_PATH)?.filter(|entry| entry.kind == Kind::File);
        let Some(entry) = entry else { return Ok(Stored::Absent) };
        let mut parsed = self.policies.parsed.borrow_mut();
        let settings = match parsed.get(&entry.id) {
            Some(known) => known.clone(),
            None if check_size(CONFIG_PATH, self.repo.size(entry.id)?).is_err() => None,
            None => {
                let text = self.repo.blob(entry.id, CONFIG_PATH)?;
                Config::parse(&text).ok().map(|config| Rc::new(Settings { config, text }))
            }
        };
        parsed.insert(entry.id, settings.clone());
        Ok(settings.map_or(Stored::Broken, Stored::Good))
    }

    fn last_good(&self, broken: Id) -> Result<Option<Rc<Settings>>> {
        let mut inherited = self.policies.inherited.borrow_mut();
        let (mut walked, mut next) = (Vec::new(), Some(broken));
        let found = loop {
            let Some(id) = next else { break None };
            if let Some(known) = inherited.get(&id) {
                break known.clone();
            }
            let commit = self.repo.commit(id)?;
            match self.stored(commit.tree)? {
                Stored::Absent => break None,
                Stored::Good(settings) => break Some(settings),
                Stored::Broken => walked.push(id),
            }
            next = commit.parents.first().copied();
        };
        inherited.extend(walked.into_iter().map(|id| (id, found.clone())));
        Ok(found)
    }

    /// Whether the markers of `commit` count: always, unless the policy lists who must sign.
    pub(super) fn may_approve(&self, commit: &Commit, sides: &[Side<'_>]) -> Result<bool> {
        let ruling = sides.iter().find_map(|side| Some((side, side.config()?)));
        match ruling.and_then(|(side, config)| Some((side, config.approval.signers.as_ref()?))) {
            Some((side, signers)) => {
                self.repo.is_signed_by(commit.id, &side.get(signers)?.unwrap_or_default())
            }
            None => Ok(true),
        }
    }

    /// The markers of `commit` that count.
    pub fn markers(&self, commit: &Commit) -> Result<Vec<Marker>> {
        let markers = Marker::all_in(&commit.message);
        let count =
            markers.is_empty() || self.may_approve(commit, &self.sides(&commit.parents)?)?;
        Ok(if count { markers } else { Vec::new() })
    }
}
