//! Any note as passages: the text under each heading, and the topic that the heading names.

mod headings;
mod labelled;
mod template;
mod topic;

use super::boxes::Boxes;
use super::label::{ItemState, Label, Names, key_and_value, plain, says_none};
use super::log::session_at_end;
use super::outline::{BOLD_LEVEL, Node, Outline};
use super::text::{clip, decode};
use headings::as_markdown;
use labelled::{each_labelled_next, labelled, labelled_next};
use topic::{announced_next, names_what_is_next};

pub use template::{filled, is_date_stamp, names_blank_form, without_empty_sections};
pub use topic::{GOAL, OUT_OF_SCOPE, Topic, is_out_of_scope, starts_step_or_entry, telling_title};

/// So much of the heading above a passage is repeated with its own.
const ABOVE_BYTES: usize = 40;

const OWN_STATUS: Names = Names("status|overall status|plan status|current phase");
/// A heading that starts with one of these may hold the whole state.
const PRESENT: Names = Names(
    "current task|current focus|current phase|current progress|current state|current status|status",
);
const PIECE: Names = Names("task|plan|todo|feature|fix");
pub const CURRENT_STEP: Names = Names("current phase|current step|current stage|phase");
const AWAITING: Names = Names("ready to plan phase|ready to execute|ready to verify|defining");
const NO_PHASE_LEFT: Names = Names("all phases complete*|milestone complete*|project complete*");
const ALL_DONE: Names = Names(
    "done|complete|completed|finished|implemented|shipped|all done|all complete*|all phases complete*|\
     all tasks complete*|已完成|完了|완료",
);

#[derive(Clone, Debug)]
pub struct Passage {
    /// Empty above the first heading, and for the file's title.
    pub heading: String,
    /// That of its heading, or else of the nearest heading above.
    pub topic: Option<Topic>,
    /// Its own heading names the topic.
    pub is_named: bool,
    /// It belongs to a step or a dated entry, and speaks of that alone.
    pub is_detail: bool,
    /// The heading that it stands below, the title apart.
    pub above: Option<String>,
    /// Up to the next heading, without a template's empty parts. It may be empty.
    pub text: String,
}

impl Passage {
    /// Its heading, after the one above where that bears on its sense, as "Still missing" does.
    pub fn full_heading(&self) -> String {
        let is_needed = |above: &&str| {
            !matches!(Topic::of(above.as_bytes()), Some(Topic::Rules | Topic::State))
                && !above.eq_ignore_ascii_case("template")
                && Label::parse(self.heading.as_bytes()).is_none_or(|own| !own.id.contains('.'))
        };
        match self.above.as_deref().filter(is_needed) {
            Some(above) => format!("{} > {}", clip(above, ABOVE_BYTES), self.heading),
            None => self.heading.clone(),
        }
    }

    /// Whether it says something on `topic`, and not just of a single step or entry.
    pub fn is_on(&self, topic: Topic) -> bool {
        self.topic == Some(topic) && !self.is_detail && !self.text.is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Document {
    /// Its first heading, unless that is boilerplate such as "Requirements Document".
    pub title: Option<String>,
    pub passages: Vec<Passage>,
    /// Where among the passages the last of its further titles stands.
    last_title: Option<usize>,
}

impl Document {
    pub fn parse(bytes: &[u8]) -> Self {
        let text = as_markdown(bytes);
        let outline = Outline::parse(text.as_bytes());
        let all: Vec<_> = outline.headings().collect();
        let ends_a_goal = |node: &Node<'_>| {
            let above = &all[..all.partition_point(|other| other.index < node.index)];
            plain(node.text).ends_with(':')
                && above.last().is_some_and(|above| {
                    above.level() == Some(BOLD_LEVEL) && Topic::of(above.text) == Some(Topic::Goal)
                })
        };
        // A line in bold deep in a chapter labels a list of that chapter.
        let is_break = |node: &&Node<'_>| {
            node.level() != Some(BOLD_LEVEL)
                || ((Topic::of(node.text).is_some() || ends_a_goal(node))
                    && outline.headings_above(node).all(|above| above.level() < Some(3)))
        };
        let headings: Vec<_> = all.iter().copied().filter(is_break).collect();
        let start_of = |at: usize| headings.get(at).map_or(text.len(), |node| node.line.start);
        let untitled = |text: &str| Passage {
            heading: String::new(),
            topic: None,
            is_named: false,
            is_detail: false,
            above: None,
            text: filled(text),
        };
        let mut document =
            Self { passages: vec![untitled(&text[..start_of(0)])], ..Self::default() };
        let topics = headings.iter().map(|node| Topic::of(node.text)).collect::<Vec<_>>();
        let next_headings = topics.iter().filter(|topic| **topic == Some(Topic::Next)).count();
        // What each heading passes on to those below it.
        let mut inherited = vec![(None, false); outline.nodes.len()];
        for (at, node) in headings.iter().enumerate() {
            let mut passage = untitled(&text[node.line.end..start_of(at + 1)]);
            let is_session = |node: &&Node<'_>| session_at_end(node.text).is_some();
            // "Summary (Session 3)" sums up one session, and not the work.
            let named = topics[at].filter(|topic| *topic != Topic::Summary || !is_session(node));
            let is_topic = matches!(named, Some(Topic::Goal | Topic::Summary))
                || (names_what_is_next(node.text) && next_headings == 1);
            let is_peer = |other: &&Node<'_>| other.level() == node.level() && is_session(other);
            let starts_a_series = || is_session(node) && headings[at + 1..].iter().any(is_peer);
            if outline.is_title(node) && !is_topic && !starts_a_series() {
                document.title = telling_title(node.text);
            } else {
                let above = outline.headings_above(node).next();
                let (outer, in_detail) = above.map_or((None, false), |up| inherited[up.index]);
                // A principle called "Simple design" is still a rule.
                let named = named.filter(|named| *named != Topic::Design || outer.is_none());
                passage.heading = plain(node.text);
                passage.above = above.filter(|up| !outline.is_title(up)).map(|up| plain(up.text));
                (passage.topic, passage.is_named) = (named.or(outer), named.is_some());
                // "Goal: ship it" says it all in the heading.
                if let Some(goal) = GOAL.value_in(node.text).filter(|goal| !goal.is_empty()) {
                    passage.topic = Some(Topic::Goal);
                    passage.text = decode(goal);
                }
                // "Next phase: ship it" names the work, and its text tells more.
                if let Some(next) = announced_next(node.text) {
                    (passage.topic, passage.is_named) = (Some(Topic::Next), true);
                    passage.text = format!("{next}\n\n{}", passage.text).trim_end().into();
                }
                // "Current task: ship it" is the state, if nothing stands below it.
                let value = key_and_value(node.text).filter(|(name, _)| PRESENT.name(name));
                if let Some((name, value)) = value.filter(|_| passage.text.is_empty()) {
                    (passage.heading, passage.text) = (plain(name), plain(value));
                }
                passage.is_detail =
                    in_detail || (passage.topic.is_none() && starts_step_or_entry(node.text));
                if node.level() == Some(1) && at > 0 && Label::parse(node.text).is_none() {
                    document.last_title = Some(document.passages.len());
                }
                inherited[node.index] = (passage.topic, passage.is_detail);
            }
            document.passages.push(passage);
        }
        document
    }

    pub fn on(&self, topic: Topic) -> impl DoubleEndedIterator<Item = &Passage> {
        self.passages.iter().filter(move |passage| passage.is_on(topic))
    }

    /// The passages on no known topic that say something.
    pub fn unlabelled(&self) -> impl Iterator<Item = &Passage> {
        self.passages.iter().filter(|passage| passage.topic.is_none() && !passage.text.is_empty())
    }

    /// What it gives as its goal: a `Goal:` line at its top, or a section of that name.
    pub fn stated_goal(&self) -> Option<String> {
        let mut general = self.passages.iter().filter(|passage| !passage.is_detail);
        general.find_map(|Passage { heading, topic, text, .. }| match topic {
            Some(Topic::Goal) => Some(text.clone()).filter(|text| !text.is_empty()),
            Some(Topic::Summary | Topic::State) => labelled(text, GOAL),
            _ if heading.is_empty() => labelled(text, GOAL).or_else(|| quoted_request(text)),
            _ => None,
        })
    }

    /// What a line such as `Project:` at its top says that it is about.
    pub fn subject(&self) -> Option<String> {
        let subject = labelled(self.top()?, Names("project|feature"))?;
        subject.lines().next().map(str::to_owned)
    }

    /// A `Constraints:` line outside its rules, as spec-kit's plans have one.
    pub fn constraints(&self) -> Option<Passage> {
        let mut others = self.passages.iter().filter(|p| !p.is_detail && !p.is_on(Topic::Rules));
        others.find_map(|passage| {
            let text = labelled(&passage.text, Names("constraints"))?;
            Some(Passage { heading: "Constraints".into(), text, ..passage.clone() })
        })
    }

    /// The title and the goal of the last piece of work, where a later one was appended.
    pub fn appended_goal(&self) -> Option<String> {
        let piece = &self.passages[self.last_title?..];
        match piece.iter().find(|passage| passage.topic == Some(Topic::Goal)) {
            Some(goal) => Some(format!("{}\n{}", piece[0].heading, goal.text)),
            None if self.stated_goal().is_some() => None,
            None => self.title_of_open_piece(),
        }
    }

    /// The title of the last piece of work, if that is such as `Task: Export` and has all the open boxes.
    fn title_of_open_piece(&self) -> Option<String> {
        let (earlier, piece) = self.passages.split_at(self.last_title?);
        let is_open = |passage: &Passage| Boxes::of(passage.text.as_bytes()).open > 0;
        let title = piece[0].heading.as_bytes();
        PIECE.value_in(title)?;
        telling_title(title).filter(|_| piece.iter().any(is_open) && !earlier.iter().any(is_open))
    }

    /// The text below its title, or else above it.
    pub fn top(&self) -> Option<&str> {
        let mut top = self.passages.iter().filter(|p| p.heading.is_empty() && !p.text.is_empty());
        top.next_back().map(|passage| &*passage.text)
    }

    /// Whether a status at its top, or its last "Current phase", says that all is done.
    pub fn is_called_done(&self) -> bool {
        let top = || labelled(self.top()?, OWN_STATUS);
        let Some(status) = self.last_section(OWN_STATUS).or_else(top) else { return false };
        let first = status.split(['\n', '(', '（', ',', '.', '—']).next().unwrap_or_default();
        ALL_DONE.name(first.as_bytes()) && !first.contains(char::is_numeric)
    }

    /// Whether its status is one with which GSD's state says that no phase is left.
    pub fn ends_the_roadmap(&self) -> bool {
        let status = self.on(Topic::State).find_map(|state| labelled(&state.text, Names("status")));
        status.is_some_and(|status| NO_PHASE_LEFT.name(status.as_bytes()))
    }

    /// The id of the step that it calls the current one, unless it also calls that done.
    pub fn current_step(&self) -> Option<String> {
        let in_state =
            || self.on(Topic::State).find_map(|state| labelled(&state.text, CURRENT_STEP));
        let text = self.last_section(CURRENT_STEP).or_else(in_state)?;
        let line = text.lines().next().filter(|line| {
            ItemState::shown_in(line.as_bytes()) != Some(ItemState::Done)
                && !ALL_DONE.occur_in(line.as_bytes())
        })?;
        let label = Label::parse(line.as_bytes())?;
        Some(
            label
                .id
                .strip_prefix('0')
                .filter(|id| id.starts_with(char::is_numeric))
                .unwrap_or(&label.id)
                .to_owned(),
        )
    }

    fn last_section(&self, names: Names) -> Option<String> {
        let named = self.on(Topic::State).rfind(|passage| names.name(passage.heading.as_bytes()));
        named.map(|passage| passage.text.clone())
    }

    /// What it says is next: a section of that name, or a `Next:` line.
    pub fn next(&self) -> Option<String> {
        let is_left = |passage: &&Passage| {
            passage.is_named || !Boxes::of(passage.text.as_bytes()).are_all_ticked()
        };
        let named = self.on(Topic::Next).find(is_left).map(|passage| match passage.is_named {
            true => passage.text.clone(),
            false => format!("{}\n{}", passage.heading, passage.text),
        });
        let mut general = self.passages.iter().filter(|passage| !passage.is_detail);
        named.or_else(|| general.find_map(|passage| labelled_next(&passage.text)))
    }

    /// Each of its words on what is next, also those of steps, of entries and within a paragraph.
    pub fn all_on_next(&self) -> Vec<(&Passage, String)> {
        let mut all = Vec::new();
        for passage in &self.passages {
            let is_section = passage.topic == Some(Topic::Next) && passage.is_named;
            let texts = is_section.then(|| passage.text.clone()).into_iter();
            all.extend(texts.chain(each_labelled_next(&passage.text)).map(|text| (passage, text)));
        }
        all
    }

    /// A status of its state that names work which is about to be done: "Ready to execute".
    pub fn awaited(&self) -> Option<String> {
        let status = self.on(Topic::State).find_map(|state| labelled(&state.text, OWN_STATUS))?;
        AWAITING.start(status.as_bytes()).then_some(status)
    }

    /// The text of its section "In progress" or else "Backlog", unless it has other words on what is next.
    pub fn backlog(&self) -> Option<String> {
        let called = |names: Names| {
            self.unlabelled()
                .find(|p| names.name(p.heading.as_bytes()) && !says_none(p.text.as_bytes()))
        };
        let backlog = called(Names("in progress")).or_else(|| called(Names("backlog|to do|todo")));
        let backlog = backlog.filter(|_| self.all_on_next().is_empty());
        backlog.map(|passage| passage.text.clone())
    }

    /// What a step or a dated part says is next, if only one does.
    pub fn next_in_a_detail(&self) -> Option<String> {
        let mut said = self.passages.iter().filter_map(|passage| match passage.topic {
            Some(Topic::Next) => Some(passage.text.clone()),
            _ => labelled_next(&passage.text),
        });
        said.next().filter(|_| said.next().is_none())
    }
}

/// The user's request on top of a file: `Original prompt: …`, or spec-kit's `Input: User description: "…"`.
fn quoted_request(text: &str) -> Option<String> {
    if let Some(prompt) = labelled(text, Names("original prompt|original request")) {
        return Some(prompt);
    }
    let input = labelled(text, Names("input|original input|user input|entrada|输入|輸入|入力"))?;
    let (_, request) = input.split_once(['"', '“', '「'])?;
    Some(request.trim_end_matches(['"', '”', '」']).to_owned())
        .filter(|request| !request.is_empty())
}
