//! The entries that a workflow adds to the log.

use anyhow::Result;
use bstr::ByteSlice;

use super::Record;
use crate::config::Config;
use crate::guard::secrets;
use crate::memory::entry::Draft;
use crate::memory::log::Log;
use crate::notebook::log::entry_for;
use crate::notebook::{Notebook, Transaction};

#[derive(Clone)]
pub(super) enum NewEntry {
    /// With the path of the plan that its heading names.
    Draft(Draft, Option<String>),
    /// An entry of another log, word for word.
    Copy(Vec<u8>),
}

impl NewEntry {
    /// `record` as the attempt `name` would have written it under the plan at `plan`.
    pub(super) fn reissued(record: &Record, name: &str, plan: Option<&str>) -> Self {
        let mut text = record.entry().bytes.to_vec();
        if let Some(old) = record.attempt() {
            text = text.replace(format!("attempt: {old}"), format!("attempt: {name}"));
        }
        if let Some((old, new)) = record.entry().plan().zip(plan) {
            text = text.replacen(format!("({old})"), format!("({new})"), 1);
        }
        Self::Copy(text)
    }
}

impl Notebook {
    /// `log` with `entries` as its newest.
    pub(super) fn log_with_all(
        &self,
        config: &Config,
        mut log: Vec<u8>,
        entries: &[NewEntry],
    ) -> Result<Vec<u8>> {
        for entry in entries {
            let parsed = Log::parse(&log);
            let text = match entry {
                NewEntry::Draft(draft, plan) => {
                    entry_for(&config.log, &parsed, draft, plan.as_deref())?.into_bytes()
                }
                NewEntry::Copy(text) => secrets::mask(text),
            };
            log = parsed.with(&text, self.order_for(&config.log, &parsed));
        }
        Ok(log)
    }
}

impl Transaction<'_> {
    /// Adds `entries` to the log that `config` names, in one write.
    pub(super) fn add_entries(&mut self, config: &Config, entries: &[NewEntry]) -> Result<()> {
        let (notebook, path) = (self.notebook, &config.log.path);
        self.update(path, |_| {
            notebook.log_with_all(config, notebook.log_at(path)?, entries).map(Some)
        })
    }
}
