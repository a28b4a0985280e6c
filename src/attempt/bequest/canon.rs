//! Canon, as it passes from one attempt's file to another's.

use std::collections::HashSet;

use anyhow::Result;

use super::BequestVersions;
use super::lessons::add_lessons;
use crate::config::{Config, Role};
use crate::guard::secrets::mask_text;
use crate::memory::canon;
use crate::memory::lessons::{NewLesson, Source};
use crate::memory::markdown::unmarked;
use crate::memory::tasks::skeleton;
use crate::memory::text::{decode, filled_lines, insert_block};
use crate::notebook::{Notebook, Transaction};

pub(super) fn canon_in(config: &Config, path: &str, text: &[u8]) -> String {
    let is_tasks = matches!(config.guarding(path), Some((Role::Tasks, _)));
    canon::text(text, &if is_tasks { canon::of_tasks(text) } else { canon::regions(text) })
}

/// `text` with the canon section of `other`, if that has one.
pub(super) fn with_head_of(text: &[u8], other: &[u8]) -> Vec<u8> {
    match (canon::head(text), canon::head(other)) {
        (Some(own), Some(head)) => [&other[head], &text[own.end..]].concat(),
        (None, Some(head)) => insert_block(&other[head.clone()], head.end, text),
        (_, None) => text.to_vec(),
    }
}

/// The statements that the attempt added to a file's canon, and that `result` lacks.
pub(super) fn canon_missing_from(
    config: &Config,
    path: &str,
    versions: &BequestVersions,
    result: &[u8],
) -> Vec<String> {
    let canon = |text: &[u8]| canon_in(config, path, text);
    let added = Some(canon(&versions.approved)).filter(|canon| !canon.is_empty());
    let added = added.unwrap_or_else(|| canon(&versions.last));
    statements_of(&added, &[&versions.fork, result])
}

/// The lines of `canon` that say something, and that none of the `others` has.
fn statements_of(canon: &str, others: &[&[u8]]) -> Vec<String> {
    let mut known: HashSet<_> =
        others.iter().flat_map(|text| filled_lines(text)).map(|line| line.text).collect();
    let boilerplate = skeleton("", &[], None);
    known.extend(filled_lines(boilerplate.as_bytes()).map(|line| line.text));
    filled_lines(canon.as_bytes())
        .map(|line| line.text)
        .filter(|line| {
            !known.contains(line) && !line.starts_with(b"#") && !line.starts_with(b"<!--")
        })
        .map(|line| decode(unmarked(line)))
        .collect()
}

/// A plan that is finished leaves the prelude, and what a human marked in it must not go along.
pub(in crate::attempt) fn keep_canon_of_plan(
    to: &mut Transaction<'_>,
    attempt: &str,
    plan: &[u8],
) -> Result<()> {
    keep_as_lessons(
        to,
        to.notebook,
        attempt,
        statements_of(&canon::text(plan, &canon::regions(plan)), &[]),
    )
}

pub(super) fn keep_as_lessons(
    to: &mut Transaction<'_>,
    successor: &Notebook,
    attempt: &str,
    lines: Vec<String>,
) -> Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    let kept = lines.iter().map(|line| NewLesson::new(Source::User, mask_text(line)));
    add_lessons(to, successor, &kept.collect::<Vec<_>>())?;
    let path = &successor.config.lessons.path;
    to.warnings.push(format!(
        "some canon of {attempt} needs a new approval to be canon here, so it is kept in {path} as lessons from the user"
    ));
    Ok(())
}
