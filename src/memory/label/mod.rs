//! What the words of a heading or a cell say: its name, its number, and how far the work is.

mod names;
mod state;

pub use names::{Names, is_wide, key_and_value, plain, says_none, without_bold, words};
pub use state::ItemState;

pub const DEPENDS: Names = Names("after|depends|depends on|dependencies|deps|blocked by");
pub const STATUS: Names = Names(
    "status|state|done|progress|complete*|estado|statut|stato|статус|状态|狀態|状態|ステータス|상태",
);

/// Priorities count from 0, the highest.
pub const MEDIUM: i64 = 2;
pub const LOW: i64 = 3;
/// For what is taken up only when nothing else is ready.
pub const LAST: i64 = 100;

/// The priority in `high`, `P1` or `Priority 2`.
pub fn priority_named(text: &[u8]) -> Option<i64> {
    let words = words(text);
    let named = words.split(' ').find_map(|word| match word {
        "critical" | "urgent" | "highest" | "immediate" => Some(0),
        "high" => Some(1),
        "medium" | "normal" => Some(MEDIUM),
        "low" | "lower" | "lowest" => Some(LOW),
        _ => word.strip_prefix('p')?.parse().ok(),
    });
    words
        .split_once("priority ")
        .and_then(|(_, rest)| rest.split(' ').next()?.parse().ok())
        .or(named)
}

/// Each run of digits in `text`. Ids and dates sort by these, so that `10` comes after `9`.
pub fn numbers_in(text: &[u8]) -> Vec<u64> {
    let runs = text.split(|byte| !byte.is_ascii_digit());
    runs.filter_map(|digits| str::from_utf8(digits).ok()?.parse().ok()).collect()
}

/// `T009` as `T` and `009`.
pub fn split_number(id: &str) -> (&str, &str) {
    id.split_at(id.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

/// Words that number a piece of work.
pub const UNITS: Names = Names(
    "phase|step|task|milestone|stage|sprint|part|week|day|iteration|chunk|slice|wave|batch|pr|commit|story|epic|\
     fase|paso|passo|etapa|tarea|tarefa|étape|tâche|schritt|aufgabe|stap|krok|faz|adım|bước|\
     этап|шаг|фаза|задача|阶段|階段|步骤|步驟|任务|任務|第|フェーズ|ステップ|タスク|단계",
);

/// A title that starts with its number: `Phase 2 — Readers`, `1.2 Parse`, `T001 Create`.
#[derive(Debug, PartialEq, Eq)]
pub struct Label {
    /// `phase`, or empty.
    pub unit: String,
    pub id: String,
    pub title: String,
}

impl Label {
    /// Whether `id` would be read back as it is written.
    pub fn is_id(id: &str) -> bool {
        Self::parse(id.as_bytes()).is_some_and(|label| label.id == id)
    }

    /// Like [`Self::parse`], for a label with a word before its id, such as `Task 3`.
    pub fn with_unit(text: &[u8]) -> Option<Self> {
        Self::parse(text).filter(|label| !label.unit.is_empty())
    }

    pub fn parse(text: &[u8]) -> Option<Self> {
        let text = plain(text);
        let text = text.strip_prefix("[x]").or(text.strip_prefix("[X]")).unwrap_or(&text);
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`');
        let is_numeral = |c: char| "零一二三四五六七八九十".contains(c);
        let word = text.find(|c: char| !c.is_alphabetic() || is_numeral(c)).unwrap_or(text.len());
        let (unit, rest) = match text.split_at(word) {
            (unit, rest) if UNITS.name(unit.as_bytes()) => {
                (unit, rest.trim_start_matches([' ', '#', '-']))
            }
            _ => ("", text),
        };
        let in_id = |c: char| c.is_ascii_alphanumeric() || ".-_".contains(c);
        let end = if rest.starts_with(is_numeral) {
            rest.find(|c| !is_numeral(c))
        } else {
            rest.find(|c| !in_id(c))
        };
        let id = rest[..end.unwrap_or(rest.len())].trim_end_matches(['.', '-', '_']);
        let after = &rest[id.len()..];
        let is_id = match id.find(|c: char| c.is_ascii_digit()) {
            _ if id.is_empty() || id.len() > 16 => false,
            // Not a date, an amount, `3D` or `OAuth2`.
            Some(0) => !unit.is_empty() || is_outline_number(id, after),
            Some(digit) => {
                id[..digit].chars().all(|c| c.is_ascii_uppercase() || ".-_".contains(c))
                    && id.bytes().filter(u8::is_ascii_uppercase).count() <= digit
                    && !after.starts_with(['/', ','])
            }
            None if id.starts_with(is_numeral) => !unit.is_empty() || after.starts_with('、'),
            None => {
                !unit.is_empty()
                    && (id.chars().all(|c| "IVX".contains(c))
                        || (id.len() == 1 && id != id.to_lowercase()))
            }
        };
        let after = if unit == "第" {
            after.trim_start_matches(['阶', '階', '段', '步', '周'])
        } else {
            after
        };
        // A sign that starts a word is the title's own, as in `--force` or `.gitignore`.
        let is_separator = |c: char| ".:：、)]-—–·|".contains(c);
        let after = after.strip_prefix("+:").unwrap_or(after);
        let title = after.trim_start_matches(is_separator).trim_start();
        let title = match title.trim_start_matches(is_separator) {
            rest if rest.starts_with(' ') || !title.starts_with(['.', '-']) => rest.trim_start(),
            _ => title,
        };
        is_id.then(|| Self {
            unit: unit.to_lowercase(),
            id: id.to_owned(),
            title: title.to_owned(),
        })
    }
}

fn is_outline_number(id: &str, after: &str) -> bool {
    let digits = id.trim_end_matches(|c: char| c.is_ascii_lowercase());
    let is_dotted = digits
        .split('.')
        .all(|part| (1..=3).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_digit()));
    is_dotted && id.len() <= digits.len() + 1 && !after.starts_with(['%', '/', ','])
}

/// Makes ids unique, in order: a second `1` becomes `1-2`.
#[derive(Default)]
pub struct UniqueIds(std::collections::HashMap<String, usize>);

impl UniqueIds {
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut id = wanted.to_owned();
        while self.0.contains_key(&id.to_lowercase()) {
            let copies = self.0.entry(wanted.to_lowercase()).or_insert(1);
            *copies += 1;
            id = format!("{wanted}-{copies}");
        }
        self.0.insert(id.to_lowercase(), 1);
        id
    }
}
