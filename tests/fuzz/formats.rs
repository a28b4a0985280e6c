//! Everything else that is parsed here and not by a library.

use std::sync::LazyLock;

use bstr::ByteSlice;
use tempfile::TempDir;

use crate::binary::{delta, scan};
use crate::config::Config;
use crate::gist::address::Address;
use crate::git::Select;
use crate::guard::marker::Marker;
use crate::guard::secrets;
use crate::memory::date::Stamp;
use crate::memory::design::decisions;
use crate::memory::design::index::Index;
use crate::memory::design::progress::StageState;
use crate::memory::design::table::{RowEdit, Table};
use crate::memory::ledger;
use crate::memory::passage::Document;
use crate::memory::text::{lines, printable};
use crate::memory::yaml;
use crate::parts;
use crate::pre_tool::overlay::Overlay;
use crate::pre_tool::{patch, shell};

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

pub fn gist(bytes: &[u8]) {
    let [file, text] = parts(bytes);
    let text = format!("new {}", text.as_bstr());
    let index = Index::parse(file);
    drop((index.goal(), index.questions(), index.reviewers(), index.closing_note()));
    drop((index.with_session("id"), index.with_closing_note(&text), index.with_table()));
    decisions::all(file).into_iter().map(decisions::summary).for_each(drop);
    drop(decisions::with(file, "2026-05-15", &text));
    let Some(table) = Table::find(file) else { return };
    drop(index.with_now_and_next(&[], &table.stages));
    let change =
        RowEdit { title: Some(text), state: Some(StageState::Merged), ..RowEdit::default() };
    let rows = |bytes: Vec<u8>| Table::find(&bytes).map(|table| table.stages.len());
    if let Ok(grown) = table.with_new(&change) {
        assert_eq!(rows(grown), Some(table.stages.len() + 1));
    }
    if let Some(Ok(changed)) = table.stages.first().map(|stage| table.with_change(stage, &change)) {
        assert_eq!(rows(changed), Some(table.stages.len()));
    }
}

pub fn text(bytes: &[u8]) {
    let text = bytes.to_str_lossy();
    drop((Marker::all_in(&text), Address::parse(&text), secrets::mask(bytes)));
    lines(bytes).filter_map(|line| Stamp::find(line.text)).map(Stamp::instant).for_each(drop);
    let document = Document::parse(bytes);
    drop((document.stated_goal(), document.next(), document.all_on_next(), document.constraints()));
    drop((document.backlog(), ledger::done_of_last_plan(bytes), yaml::as_markdown(&text)));
    assert_eq!(yaml::without_comments(bytes).len(), bytes.len());
    assert!(!printable(bytes).contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')));
    if let Ok(config) = Config::parse(bytes) {
        drop((config.guarding("docs/a.md"), config.may_guard_in("docs"), config.plan_path(2)));
    }
}

pub fn shell(bytes: &[u8]) {
    // A dry run reads the files that a script names, so these must be in the empty folder.
    let script = bytes.to_str_lossy().replace(['/', '.', '~', 'H'], "_");
    drop(shell::DryRun::of(&script, FOLDER.path()));
}

pub fn patch(bytes: &[u8]) {
    let [file, patch] = parts(bytes);
    let mut overlay = Overlay::default();
    overlay.write(&FOLDER.path().join("file"), file);
    // Any other header could name a file of the machine's.
    let body = patch.replace(" File: ", "").replace("Move to: ", "");
    let patch = format!("*** Update File: file\n{}", body.as_bstr());
    patch::apply(&patch, FOLDER.path(), &mut overlay);
}

pub fn index(bytes: &[u8]) {
    let path = FOLDER.path().join("index");
    std::fs::write(&path, bytes).unwrap();
    let select = Select { folder: &|folder| folder.len() % 2 == 0, file: &|_| true };
    scan::scan(&path, gix::hash::Kind::Sha1, select);
}

pub fn delta(bytes: &[u8]) {
    let Some((&base, delta)) = bytes.split_first() else { return };
    let anchor = b"## a\nline\n".repeat(30);
    if let Some(overlap) = delta::follow(delta, base.into(), &anchor) {
        assert!(overlap.shared <= overlap.size.min(anchor.len()));
    }
}
