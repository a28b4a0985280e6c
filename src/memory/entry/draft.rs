//! Writing an entry.

use jiff::Timestamp;

use super::{Event, Field};
use crate::memory::items::{ItemKind, WorkItem};
use crate::memory::markdown::{item_body, with_names_as_code};
use crate::memory::text::one_line;

/// What an entry takes from the log that it goes into.
#[derive(Clone, Copy)]
pub struct EntryStyle {
    /// Of its heading.
    pub level: usize,
    pub bullet: char,
}

impl Default for EntryStyle {
    fn default() -> Self {
        Self { level: 2, bullet: '-' }
    }
}

/// An entry that a command is about to write.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub text: String,
    pub step: Option<String>,
    task: Option<String>,
    fields: Vec<(Field, String)>,
}

impl Draft {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Names the step or the task in its heading.
    pub fn about(self, item: &WorkItem) -> Self {
        let id = Some(item.id.clone());
        match item.kind {
            ItemKind::Step => Self { step: id, ..self },
            ItemKind::Task => Self { task: id, ..self },
        }
    }

    pub fn event(self, event: Event) -> Self {
        self.with(Field::Event, event.to_string())
    }

    /// Adds a field, unless `value` is blank.
    pub fn with(mut self, field: Field, value: impl Into<String>) -> Self {
        let value = value.into();
        if !value.trim().is_empty() {
            self.fields.push((field, value));
        }
        self
    }

    pub fn with_all(
        self,
        field: Field,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        values.into_iter().fold(self, |draft, value| draft.with(field, value))
    }

    pub fn render(&self, time: Timestamp, plan: Option<&str>, style: EntryStyle) -> String {
        let EntryStyle { level, bullet } = style;
        let word = |id: &str| one_line(id).replace([' ', '(', ')'], "-");
        let event = self.fields.iter().rfind(|(field, _)| *field == Field::Event);
        let subject = match (&self.step, &self.task, event) {
            (Some(step), ..) => format!("step {}", word(step)),
            (_, Some(task), _) => format!("task {}", word(task)),
            (.., Some((_, name))) => name.clone(),
            _ => "note".to_owned(),
        };
        let plan = plan.map(|plan| format!(" ({plan})")).unwrap_or_default();
        let mut text = item_body(&with_names_as_code(&self.text));
        if Field::parse(text.as_bytes()).is_some() {
            // A formatter would drop a backslash, but it keeps a code span.
            text = format!("`{}", text.replacen(':', "`:", 1));
        }
        let mut entry = format!(
            "{} {} — {subject}{plan}\n{bullet} {text}\n",
            "#".repeat(level),
            time.strftime("%Y-%m-%dT%H:%M:%SZ")
        );
        let mut fields: Vec<_> = self.fields.iter().collect();
        fields.sort_by_key(|(field, _)| *field as usize);
        for (field, value) in fields {
            entry += &format!("{bullet} {}:{}\n", field.name(), field.written(value));
        }
        entry
    }
}
