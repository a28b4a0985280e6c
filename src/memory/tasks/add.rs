//! Adding a task: where it goes, its number, and the form that its neighbours have.

use std::ops::Range;

use anyhow::Result;
use bstr::ByteSlice;

use super::edit::{cell, item};
use super::find::label;
use super::phases::phase_number;
use super::priority::ranks_work;
use super::{Columns, Mark, Note, Notes, Phase, Queue, TaskForm, TaskSpan};
use crate::error::fail;
use crate::memory::canon::is_canon_heading;
use crate::memory::cut::touches;
use crate::memory::items::WorkItem;
use crate::memory::label::{ItemState, Label, Names, split_number, words};
use crate::memory::markdown::{bullet, headings, item_body, next_number};
use crate::memory::outline::{Node, Outline};
use crate::memory::text::{decode, insert_block, insert_lines, lines, one_line};

const DEFAULT_EXIT: &str = "every item is closed with evidence";

#[derive(Clone, Debug, Default)]
pub struct NewTask {
    pub text: String,
    /// A phase's number or title. One that is not there is added.
    pub phase: Option<String>,
    /// The exit condition of a phase that is added.
    pub exit: Option<String>,
    /// The task that this one is a part of.
    pub under: Option<String>,
    /// The tasks that have to be closed first.
    pub after: Vec<String>,
}

/// A new task file.
pub fn skeleton(goal: &str, never: &[String], exit: Option<&str>) -> String {
    let goal = heading_text(goal);
    let never: String = never.iter().map(|rule| item("-", &format!("⛔ {rule}"))).collect();
    let parts = include_str!("template.md")
        .split("@NEVER@")
        .map(|part| part.replace("@GOAL@", &item_body(&goal)));
    parts.collect::<Vec<_>>().join(&never) + &phase_head(2, "Phase 1", exit.or(Some(DEFAULT_EXIT)))
}

/// A user's text for a heading, where one word would make canon of all that is above it.
fn heading_text(text: &str) -> String {
    one_line(text).replace("CANON", "Canon").replace("§A", "§ A")
}

fn phase_head(level: usize, title: &str, exit: Option<&str>) -> String {
    let exit = exit.map(|exit| format!("*Exit: {}*\n", one_line(exit))).unwrap_or_default();
    format!("{} {title}\n{exit}", "#".repeat(level))
}

/// The last of `ids`, if that is one of a series such as `T001`.
fn series_of(ids: &[String]) -> Option<&String> {
    ids.last().filter(|id| id.starts_with('T') && split_number(id).1.starts_with('0'))
}

/// What stands around an id in a task's first line, such as `Task ` and `: `.
struct IdFrame {
    before: String,
    after: String,
}

impl IdFrame {
    fn bold() -> Self {
        Self { before: "**".into(), after: "** ".into() }
    }

    /// The frame of `id` in `line`, which starts after the box. A sign or a stroke there is that task's own.
    fn of(line: &str, id: &str) -> Option<Self> {
        let (before, rest) = line.split_once(id)?;
        if before == "[" && rest.starts_with("] ") {
            return Some(Self { before: before.into(), after: "] ".into() });
        }
        let before = before.replace(|c: char| !c.is_alphabetic() && !"*# ".contains(c), "");
        let after = &rest[..rest.len() - rest.trim_start_matches(|c| "*.:)—–- ".contains(c)).len()];
        let (close, gap) = after.split_at(after.find(' ').unwrap_or(after.len()));
        // Bold that reaches over the title, or that starts with it, is not the id's.
        let is_bold = before.contains("**") && close.contains("**");
        let own = |text: &str| if is_bold { text.to_owned() } else { text.replace('*', "") };
        let before = own(&before).trim_start().replace("** ", "**");
        let frame = Self { before, after: own(close) + &gap.replace('*', "") };
        let read = label(frame.around(id, "Title").as_bytes())?;
        (read.id == id && read.title == "Title").then_some(frame)
    }

    fn around(&self, id: &str, text: &str) -> String {
        format!("{}{id}{}{text}", self.before, self.after)
    }
}

impl Queue<'_> {
    /// The file with one more task, and that task's id, which is none of `retired`.
    pub fn with_task(&self, new: &NewTask, retired: &[String]) -> Result<(Vec<u8>, String)> {
        let phase = match &new.phase {
            Some(name) => self.phase_named(name),
            None => self.current_phase().or_else(|| self.last_phase()),
        };
        let is_new_phase = new.under.is_none()
            && phase.is_none()
            && (new.phase.is_some() || self.tasks.is_empty() && series_of(retired).is_none());
        if new.exit.is_some() && !is_new_phase {
            fail!("--exit is for a new phase"; "name one with --phase, or edit the phase's `*Exit: …*` line");
        }
        let (bytes, id) = match &new.under {
            Some(whole) => self.with_part(self.find(whole)?, &new.text, retired)?,
            None if is_new_phase => self.with_phase(new, retired),
            None => self.with_task_in(phase, &new.text, retired),
        };
        let bytes = self.keeping_canon(bytes)?;
        if let Some(hidden) = self.hidden_in(&bytes) {
            fail!("with the new task, {hidden} would no longer be read, so nothing was written"; "add it by hand, in the form of the others");
        }
        let after = new.after.iter().map(|id| Ok(&*self.find(id)?.id));
        let after = after.collect::<Result<Vec<_>>>()?.join(", ");
        if after.is_empty() {
            return Ok((bytes, id));
        }
        let added = Queue::parse(&bytes);
        Ok((added.with(added.find(&id)?, ItemState::Open, Some((Note::After, &after)))?, id))
    }

    /// The file with a task of another version of it, in its state and with its details, under a new id.
    pub fn with_copy_of(&self, task: &WorkItem, retired: &[String]) -> Result<Vec<u8>> {
        let details = task.text.lines().skip(task.title_lines).map(str::trim_start);
        let details =
            details.take_while(|line| !line.get(1..).is_some_and(|rest| rest.starts_with(" [")));
        let text = Vec::from_iter([&*task.title].into_iter().chain(details)).join("\n");
        let (bytes, id) = self.with_task(&NewTask { text, ..NewTask::default() }, retired)?;
        let queue = Queue::parse(&bytes);
        queue.with(queue.find(&id)?, task.state, None)
    }

    fn phase_named(&self, name: &str) -> Option<&Phase> {
        let name = words(name.as_bytes());
        self.phases.iter().find(|phase| {
            let label = Label::parse(phase.title.as_bytes());
            let spellings = label
                .into_iter()
                .flat_map(|label| [format!("{} {}", label.unit, label.id), label.id, label.title]);
            spellings
                .chain([phase.title.clone()])
                .any(|spelling| words(spelling.as_bytes()) == name)
        })
    }

    fn last_phase(&self) -> Option<&Phase> {
        self.phases
            .iter()
            .rfind(|phase| ItemState::of_section(phase.title.as_bytes()) != Some(ItemState::Done))
    }

    /// Where a section such as "Planned" ends, if all the tasks stand in sections such as "Completed".
    fn end_of_open_section(&self) -> Option<usize> {
        let is_filed_item = |task| {
            self.phase_of(task).is_some() && matches!(self.place(task).form, TaskForm::Item(_))
        };
        if !self.tasks.iter().all(is_filed_item) {
            return None;
        }
        let outline = Outline::parse(self.bytes);
        let is_open = |node: &&Node<'_>| {
            !outline.is_title(node) && ItemState::of_section(node.text) == Some(ItemState::Open)
        };
        let open = outline.headings().filter(is_open);
        let open = open.filter(|node| !touches(&node.line.range(), &self.canon));
        open.min_by_key(|node| Names("later|backlog").name(node.text))
            .map(|heading| outline.own_end(heading))
    }

    /// The id after the highest that starts with `stem`, at least `width` digits wide.
    fn id_after(&self, stem: &str, width: usize, retired: &[String]) -> String {
        let ids = self.numbers().chain(retired.iter().cloned());
        let numbers = ids.filter_map(|id| {
            let rest =
                id.get(stem.len()..).filter(|_| id[..stem.len()].eq_ignore_ascii_case(stem))?;
            rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok()
        });
        format!("{stem}{:0width$}", u64::from(numbers.max().unwrap_or(0)) + 1)
    }

    fn with_task_in(
        &self,
        phase: Option<&Phase>,
        text: &str,
        retired: &[String],
    ) -> (Vec<u8>, String) {
        let wholes = || self.tasks.iter().filter(|task| task.depth == 0);
        let is_near = |task: &&WorkItem| {
            phase
                .is_none_or(|phase| self.phase_of(task).is_some_and(|own| own.range == phase.range))
        };
        // In a list that has `P0`, or `P2` twice, those are priorities.
        let is_ranked = wholes().any(|task| {
            task.id == "P0" || self.place(task).number.as_ref().is_some_and(|own| *own != task.id)
        });
        let numbered = |task: &&WorkItem| {
            self.place(task).number.as_ref() == Some(&task.id)
                && Label::is_id(&task.id)
                && !(is_ranked && ranks_work(task.id.as_bytes()))
                && !split_number(&task.id).1.is_empty()
        };
        let number = phase
            .and_then(|phase| phase.number.as_ref())
            .filter(|number| number.parse::<u16>().is_ok());
        let model = wholes().filter(is_near).rfind(numbered).or_else(|| {
            wholes().rfind(numbered).filter(|task| number.is_none() || !task.id.contains('.'))
        });
        let model = model.map(|task| &task.id).or(series_of(retired));
        let id = match (model.map(|id| split_number(id)), number) {
            (Some((stem, digits)), _) => self.id_after(stem, digits.len(), retired),
            (_, Some(number)) => self.id_after(&format!("{number}."), 1, retired),
            _ => self.id_after("T", 1, retired),
        };
        let empty_section = phase.map_or_else(|| self.end_of_open_section(), |_| None);
        let bytes = match wholes().rfind(is_near).filter(|_| empty_section.is_none()) {
            Some(last) => self.after(last, &id, text),
            None => {
                let end =
                    phase.map(|phase| phase.own_end).or(empty_section).unwrap_or(self.bytes.len());
                insert_lines(self.bytes, end, format!("\n{}", self.first_item(&id, text)))
            }
        };
        (bytes, id)
    }

    fn with_part(
        &self,
        whole: &WorkItem,
        text: &str,
        retired: &[String],
    ) -> Result<(Vec<u8>, String)> {
        let TaskSpan {
            form: TaskForm::Item(flush),
            notes: Notes::Below(_, indented),
            mark: Mark::Box(_),
            range,
            ..
        } = self.place(whole)
        else {
            fail!("only a list item with a box can have parts"; "add a task of its own");
        };
        let end = self.range_with_parts(whole).end;
        let lead = if end > range.end { flush } else { indented };
        let id = self.id_after(&format!("{}.", whole.id), 1, retired);
        let id = if self.place(whole).number.is_some() && Label::is_id(&id) {
            id
        } else {
            self.id_after("T", 1, retired)
        };
        let part = item(&format!("{lead} [ ]"), &self.with_id(&id, text, 1));
        Ok((insert_lines(self.bytes, end, part), id))
    }

    fn with_phase(&self, new: &NewTask, retired: &[String]) -> (Vec<u8>, String) {
        let numbers = self.phases.iter().filter_map(|phase| phase.number.as_deref());
        let ids = self.tasks.iter().map(|task| &task.id).chain(retired);
        let numbers = numbers.chain(ids.filter_map(|id| Some(id.split_once('.')?.0)));
        let next =
            u32::from(numbers.filter_map(|number| number.parse::<u16>().ok()).max().unwrap_or(0))
                + 1;
        let name = heading_text(new.phase.as_deref().unwrap_or_default());
        let (number, name) = match Label::parse(name.as_bytes()) {
            Some(label) if label.id.parse::<u8>().is_ok() => (label.id, label.title),
            _ => (next.to_string(), name),
        };
        let last = self.phases.iter().rfind(|phase| !phase.is_frame);
        let habit = last
            .filter(|_| self.is_foreign)
            .and_then(|last| IdFrame::of(&last.title, last.number.as_ref()?));
        let title = match habit {
            _ if name.is_empty() => format!("Phase {number}"),
            Some(frame) => frame.around(&number, &name),
            None => format!("Phase {number} — {name}"),
        };
        let own: Vec<_> =
            self.tasks.iter().filter(|task| task.depth == 0).map(|task| task.id.clone()).collect();
        let id = match series_of(&own).filter(|_| self.is_foreign).map(|id| split_number(id)) {
            Some((stem, digits)) => self.id_after(stem, digits.len(), retired),
            None => self.id_after(&format!("{number}."), 1, retired),
        };
        let all = headings(self.bytes);
        let canon_level =
            all.iter().find(|heading| is_canon_heading(heading)).map(|heading| heading.level);
        let (frame, level) = match canon_level {
            // Canon runs on until a heading of its own level ends it.
            Some(level) if self.canon[0].end == self.bytes.len() => {
                (format!("{} §B — LIVE QUEUE\n\n", "#".repeat(level)), level + 1)
            }
            _ => (String::new(), last.map_or(canon_level.unwrap_or(1) + 1, |last| last.level)),
        };
        let exit = new.exit.as_deref().or((!self.is_foreign).then_some(DEFAULT_EXIT));
        let head = phase_head(level.min(6), &title, exit);
        let block = format!("{frame}{head}\n{}", self.first_item(&id, &new.text));
        let bytes = match last.map(|last| last.range.end).filter(|end| *end < self.bytes.len()) {
            Some(end) => insert_lines(self.bytes, end, format!("\n{block}")),
            None => insert_block(self.bytes, self.bytes.len(), block),
        };
        (bytes, id)
    }

    /// One box in a file of plain bullets would hide them all, so there a task gets a sign.
    fn open_mark(&self) -> String {
        let is_plain = |task: &WorkItem| match self.place(task) {
            TaskSpan { form: TaskForm::Item(_), mark: Mark::Sign(_), .. } => true,
            // A box that follows the id, as in `- T1: [x]`, is no box of the bullet.
            TaskSpan { form: TaskForm::Item(lead), mark: Mark::Box(inside), range, .. } => {
                let mut before = self.bytes[range.start..inside.start].iter().skip(lead.len());
                before.any(u8::is_ascii_alphanumeric)
            }
            _ => false,
        };
        if self.tasks.first().is_some_and(is_plain) {
            ItemState::Open.sign().to_string()
        } else {
            "[ ]".into()
        }
    }

    /// `text` after its `id`, which is set off as that of the last task at `depth` is, or else at any.
    fn with_id(&self, id: &str, text: &str, depth: usize) -> String {
        let models = self.tasks.iter().filter(|task| self.place(task).number.is_some());
        let frame = models.max_by_key(|task| task.depth == depth).and_then(|model| {
            let TaskSpan { form: TaskForm::Item(_), mark: Mark::Box(inside), .. } =
                self.place(model)
            else {
                return None;
            };
            let line = decode(lines(&self.bytes[inside.end..]).next()?.text);
            IdFrame::of(line.split_once(' ')?.1.trim_start(), &model.id)
        });
        let is_read = |line: &String| label(line.as_bytes()).is_some_and(|label| label.id == id);
        let line = frame.map(|frame| frame.around(id, text)).filter(is_read);
        line.unwrap_or_else(|| IdFrame::bold().around(id, text))
    }

    fn first_item(&self, id: &str, text: &str) -> String {
        item(&format!("{} {}", bullet(self.bytes), self.open_mark()), &self.with_id(id, text, 0))
    }

    fn after(&self, last: &WorkItem, id: &str, text: &str) -> Vec<u8> {
        let lines = match &self.place(last).form {
            TaskForm::Item(lead) => {
                let lead = next_number(lead).unwrap_or_else(|| lead.clone());
                item(&format!("{lead} {}", self.open_mark()), &self.with_id(id, text, 0))
            }
            TaskForm::Heading(level) => {
                // Among phases that serve as tasks, a box would hide them all.
                let first_line = last.first_line().as_bytes();
                let is_phase = phase_number(first_line).is_some();
                let unit =
                    first_line.fields_with(|c| !c.is_alphabetic()).next().filter(|_| is_phase);
                let lead = unit.map_or("[ ]".into(), decode);
                format!("\n{} {lead} {id}: {}\n", "#".repeat(*level.min(&6)), heading_text(text))
            }
            TaskForm::Row(columns) => self.row(last, columns, id, text),
        };
        insert_lines(self.bytes, self.end_of(last), lines)
    }

    /// The bytes of `task` and of its parts, which may follow it without an indent.
    fn range_with_parts(&self, task: &WorkItem) -> Range<usize> {
        let below = self.tasks.iter().skip_while(|other| other.line <= task.line);
        let parts = below.take_while(|other| other.depth > task.depth);
        let own = &self.place(task).range;
        own.start..parts.map(|part| self.place(part).range.end).fold(own.end, usize::max)
    }

    /// Where a task ends, ahead of a rule that closes its section.
    fn end_of(&self, task: &WorkItem) -> usize {
        let range = self.range_with_parts(task);
        let own = lines(&self.bytes[range.clone()])
            .filter(|line| !line.is_blank() && line.text != b"---");
        own.last().map_or(range.end, |line| range.start + line.end)
    }

    fn row(&self, last: &WorkItem, columns: &Columns, id: &str, text: &str) -> String {
        let mut cells = vec![String::new(); columns.count];
        match columns.id.filter(|column| *column != columns.title) {
            Some(column) => (cells[column], cells[columns.title]) = (id.to_owned(), cell(text)),
            None => cells[columns.title] = format!("**{id}** {}", cell(text)),
        }
        if let (Some(column), Mark::Value(_)) = (columns.status, &self.place(last).mark) {
            let open = decode(&self.spell(&self.place(last).mark, ItemState::Open));
            open.split(" (").next().unwrap_or_default().clone_into(&mut cells[column]);
        } else {
            cells[0] = format!("{} {}", ItemState::Open.sign(), cells[0]);
        }
        format!("| {} |\n", cells.join(" | "))
    }
}
