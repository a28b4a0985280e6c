//! What `init` finds and would write, worked out without writing anything.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;

use super::history::{self, Reasons};
use crate::config::{
    CONFIG_PATH, Config, Holds, NoteFile, Policy, RepoPath, Work, file_name, is_under,
};
use crate::error::{fail, refuse};
use crate::git::Select;
use crate::memory::text::same_text;
use crate::snapshot::Snapshot;
use crate::snapshot::layout::{self, Place, SearchDepth};

pub struct InitOptions {
    pub log: Option<RepoPath>,
    pub policy: Option<Policy>,
    /// Look for other conventions than our own.
    pub detect: bool,
}

#[derive(Default)]
pub struct Survey {
    /// The config as it will be, with its patterns.
    pub config: Rc<Config>,
    /// Its text, unless the work tree has that already.
    pub new_text: Option<String>,
    /// A config is committed, so a change to it needs approval.
    pub is_guarded: bool,
    /// The work tree has a change to it that is not approved yet.
    pub awaits_approval: bool,
    /// There is no log yet.
    pub needs_log: bool,
    /// The committed config names a log that does not exist, and that git does not ignore.
    pub lacks_log: bool,
    /// The log goes into the first commit.
    pub takes_log: bool,
    /// The conventions that the config did not cover before.
    pub layouts: Vec<&'static str>,
    /// The files that it did not guard before.
    pub found: Vec<String>,
    /// The patterns among those that are guarded and not read, such as a tool's archive.
    pub unread: Vec<String>,
    /// Every file that holds something, in all units of work.
    pub notes: Vec<NoteFile>,
    /// Those of them that no commit holds, and that `init` leaves so.
    pub uncommitted: Vec<String>,
    pub work: Option<Work>,
    pub reasons: Reasons,
}

impl Survey {
    /// `notes` are those of a work tree, ready for reading.
    pub fn of(notes: &Snapshot<'_>, options: &InitOptions) -> Result<Self> {
        let mut survey = Self { is_guarded: notes.has(CONFIG_PATH)?, ..Self::default() };
        let mut places = notes.find_notes(SearchDepth::Thorough)?;
        places.retain(|place| options.detect || place.is_default);
        match notes.on_disk(CONFIG_PATH)? {
            None if survey.is_guarded => {
                fail!("{CONFIG_PATH} is committed, but gone from the work tree"; "run `git scratch repair`")
            }
            None => survey.begin(notes, places, options)?,
            Some(text) => {
                require_settled_as(notes.config.as_written(), options)?;
                // A config that was written by hand is adopted as it is.
                places.retain(|_| survey.is_guarded && options.detect);
                survey.add_to(&text, notes, places)?;
            }
        }
        let log = &survey.config.log.path;
        if !survey.is_guarded && !log.is_per_work() && !notes.has(log)? {
            survey.needs_log = notes.on_disk(log)?.is_none();
            survey.takes_log =
                survey.needs_log || options.log.is_some() || survey.config.is_ours(log);
        }
        survey.lacks_log = survey.is_guarded
            && !log.is_per_work()
            && notes.current(log)?.is_none()
            && !notes.repo.is_ignored(log)?;
        survey.list_notes(notes)?;
        Ok(survey)
    }

    /// Makes the first config.
    fn begin(
        &mut self,
        notes: &Snapshot<'_>,
        mut places: Vec<Place>,
        options: &InitOptions,
    ) -> Result<()> {
        if let Some(log) = &options.log {
            require_usable_log(notes, log)?;
            places.retain(|place| {
                !place.path.as_str().eq_ignore_ascii_case(log)
                    && (options.detect || place.holds != [Holds::Log])
            });
        }
        let mut config = layout::propose(&places, options.log.as_ref());
        if options.detect {
            self.reasons = history::relax(notes, &config, &mut places)?;
            config = layout::propose(&places, options.log.as_ref());
        }
        if let Some(policy) = options.policy {
            self.reasons.remove(&*config.log.path);
            config.log.policy = policy;
        } else if config.log.policy.only_appends()
            && let Some(reason) = history::why_the_log_grows(notes, &config)?
        {
            self.reasons.insert(config.log.path.to_string(), reason);
            config.log.policy = Policy::GrowOnly;
        }
        config.version = config.least_version();
        self.new_text = Some(config.template()?);
        self.config = Rc::new(config);
        self.record(&places);
        Ok(())
    }

    /// Adds what is new to the config whose text is `old`.
    fn add_to(&mut self, old: &[u8], notes: &Snapshot<'_>, mut places: Vec<Place>) -> Result<()> {
        let mut config = Config::parse(old)?;
        let is_new = |place: &Place| place.files.iter().any(|file| config.guarding(file).is_none());
        let new_layouts: Vec<_> =
            places.iter().filter(|place| is_new(place)).map(|place| place.layout).collect();
        places.retain(|place| {
            let is_listed = config.guard.iter().any(|guard| guard.path == place.path)
                || config.tables().iter().any(|(_, path, _)| &***path == place.path.as_str());
            // A new rule never takes the place of one that a human has chosen for a file.
            let is_unguarded = place.files.iter().all(|file| config.guarding(file).is_none());
            !is_listed && (is_new(place) || (is_unguarded && new_layouts.contains(&place.layout)))
        });
        self.record(&places);
        self.found.retain(|file| config.guarding(file).is_none());
        if !places.is_empty() {
            let mut free = Vec::new();
            for (holds, path, _) in config.tables() {
                let is_unused = !path.is_per_work()
                    && notes.current(path)?.is_none()
                    && match holds {
                        Holds::Log => may_follow_log(notes, path, &places)?,
                        _ => !is_on_another_branch(notes, path)?,
                    };
                let overrules = places.iter().any(|place| {
                    place.holds.contains(&holds)
                        && place.files.iter().any(|file| config.guarding(file).is_some())
                });
                free.extend((is_unused && !overrules).then_some(holds));
            }
            self.reasons = history::relax(notes, &layout::propose(&places, None), &mut places)?;
            layout::extend(&mut config, &places, &free);
            self.new_text = Some(config.written_over(old)?);
        } else if notes.committed(CONFIG_PATH)?.is_some_and(|committed| !same_text(&committed, old))
        {
            self.awaits_approval = true;
        }
        self.config = Rc::new(config);
        Ok(())
    }

    fn record(&mut self, places: &[Place]) {
        for place in places.iter().filter(|place| !place.files.is_empty()) {
            self.unread.extend(place.holds.is_empty().then(|| place.path.as_str().to_owned()));
            self.found.extend(place.files.iter().cloned());
            if !self.layouts.contains(&place.layout) {
                self.layouts.push(place.layout);
            }
        }
    }

    /// Lists the files that are read now, and then those of the other units.
    fn list_notes(&mut self, notes: &Snapshot<'_>) -> Result<()> {
        let config = &self.config;
        let active = notes.clone().with_config(config.clone()).for_work(None)?;
        self.work = active.config.work().cloned();
        self.notes = active.note_files()?;
        let select = Select {
            folder: &|folder| config.may_guard_in(folder),
            file: &|path| config.work_of(path).is_some(),
        };
        let mut others: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for path in notes.files(select)? {
            let Some((_, policy)) = config.guarding(&path) else { continue };
            for holds in config.holds(&path) {
                let note = NoteFile { path: path.clone(), holds, policy };
                others.entry(config.work_of(&path).map(str::to_owned)).or_default().push(note);
            }
        }
        let mut others: Vec<_> = others.into_values().rev().flatten().collect();
        others.retain(|note| !self.notes.contains(note));
        self.notes.extend(others);
        for NoteFile { path, .. } in &self.notes {
            let is_taken = self.takes_log && *path == *config.log.path;
            if !is_taken && !self.uncommitted.contains(path) && !notes.has(path)? {
                self.uncommitted.push(path.clone());
            }
        }
        let log = NoteFile {
            path: config.log.path.to_string(),
            holds: Holds::Log,
            policy: config.log.policy,
        };
        self.notes.extend(self.needs_log.then_some(log));
        Ok(())
    }
}

/// Whether the `log` that is gone has moved to the first log among `places`. Under another name, the
/// logs that finished attempts have in the archive would no longer be found.
fn may_follow_log(notes: &Snapshot<'_>, log: &str, places: &[Place]) -> Result<bool> {
    let first = places.iter().find(|place| place.holds.contains(&Holds::Log));
    let has_its_name = first.is_some_and(|place| file_name(place.path.as_str()) == file_name(log));
    Ok(has_its_name && !notes.repo.is_ignored(log)?)
}

/// A config that names the wrong file can be changed only with approval.
fn require_usable_log(notes: &Snapshot<'_>, log: &str) -> Result<()> {
    if notes.repo.work_dir()?.join(log).is_dir() {
        fail!("{log} is a folder"; "give --log the path of a file");
    }
    let namesakes = notes.files(Select {
        folder: &|folder| is_under(log, folder),
        file: &|path| path.eq_ignore_ascii_case(log),
    })?;
    if let Some(other) = namesakes.first().filter(|_| namesakes.iter().all(|path| path != log)) {
        fail!("{log} differs from {other} only in letter case"; "give `--log {other}`");
    }
    Ok(())
}

fn require_settled_as(config: &Config, options: &InitOptions) -> Result<()> {
    let (path, policy) = (&config.log.path, config.log.policy);
    if options.log.as_ref().is_some_and(|asked| asked != path)
        || options.policy.is_some_and(|asked| asked != policy)
    {
        refuse!(
            "{CONFIG_PATH} already guards {path} as {policy}";
            "to change that, edit the file, stage it, and run `git scratch approve --canon -m WHY`"
        );
    }
    Ok(())
}

/// Whether an attempt or another branch has a file at `path`, which would lose its guard with its table.
fn is_on_another_branch(notes: &Snapshot<'_>, path: &str) -> Result<bool> {
    for (_, tip) in notes.repo.refs("refs/heads/")? {
        // What a merged branch had was taken away since.
        let is_merged = || notes.commit.map_or(Ok(false), |head| notes.repo.is_ancestor(tip, head));
        if notes.at(tip)?.has(path)? && !is_merged()? {
            return Ok(true);
        }
    }
    Ok(false)
}
