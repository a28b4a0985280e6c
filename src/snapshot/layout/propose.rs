//! The config for the notes that were found.

use super::Place;
use crate::config::{Config, GuardTable, Holds, RepoPath};

/// A first config: the defaults, with the places that were found in their tables. A `log`
/// that the user named comes before any that was found.
pub fn propose(places: &[Place], log: Option<&RepoPath>) -> Config {
    // One of our files alone, such as a `plan.md`, is as a rule left over from before a convention.
    let is_our_convention = places.iter().filter(|place| place.is_default).count() > 1;
    let mut places = places.to_vec();
    places.sort_by_key(|place| {
        !(place.is_default && (is_our_convention || place.holds == [Holds::Log]))
    });
    let mut config = Config::default();
    let mut free = vec![Holds::Plan, Holds::Tasks, Holds::Lessons];
    match log {
        Some(log) => config.log.path = log.clone(),
        None => free.push(Holds::Log),
    }
    extend(&mut config, &places, &free);
    config
}

/// Adds `places` to `config`. Each of the tables that are `free` goes to the first place for its job.
pub fn extend(config: &mut Config, places: &[Place], free: &[Holds]) {
    let mut free = free.to_vec();
    for place in places {
        let mut jobs = Vec::new();
        for holds in &place.holds {
            // A table that nothing has taken still names our own file, and so has to take it.
            let is_default = |(_, path, _): &(_, &RepoPath, _)| {
                place.is_default && path.eq_ignore_ascii_case(place.path.as_str())
            };
            let may_take = free.contains(holds) || config.tables().iter().any(is_default);
            let path = table_path(place, *holds).filter(|_| may_take);
            // A queue with a file for each task leaves no room for a list that is read before it.
            if path.is_some() || (*holds == Holds::Tasks && !place.files.is_empty()) {
                free.retain(|other| other != holds);
            }
            match path {
                Some(path) => config.set_table(*holds, path, place.policy),
                None => jobs.push(Some(*holds)),
            }
        }
        jobs.extend(place.holds.is_empty().then_some(None));
        let table = |holds| GuardTable { path: place.path.clone(), holds, policy: place.policy };
        config.guard.extend(jobs.into_iter().map(table));
    }
    config.version = config.version.max(config.least_version());
}

/// The path by which one of the four tables can name `place`.
fn table_path(place: &Place, holds: Holds) -> Option<RepoPath> {
    let path = place.path.as_str();
    let is_unborn_log = holds == Holds::Log && place.files.is_empty();
    (!path.contains(['*', '?', '[']) && !is_unborn_log).then(|| path.to_owned().try_into().ok())?
}
