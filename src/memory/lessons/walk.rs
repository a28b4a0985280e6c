//! Walking down a scratchpad, and noting each place that tells a lesson, a risk or a session.

use std::ops::Range;

use super::sections::{ENTRIES, Purpose, RETAINED, RISK_LIST, holds_lessons};
use super::shapes::{
    is_decision_record, is_numbered_lesson, label_of, record_length, tells_one_lesson,
};
use super::wording::{LessonField, Wording, on_one_line, split_ending, split_label, take_tag};
use super::{HandoffPart, LessonForm, Mention, Session, Source};
use crate::memory::date::{WrittenDate, starts_with_stamp};
use crate::memory::label::{Names, plain};
use crate::memory::log;
use crate::memory::outline::{BOLD_LEVEL, LineKind, Node, Outline};
use crate::memory::passage::names_blank_form;
use crate::memory::text::{decode, lines};

/// Sections about the file itself.
const ABOUT: Names = Names(
    "file policy|how to use|how to use this|how to use this file|usage|entry rules|curation rules|entry format|format|\
     template|entry template|session template|lesson template|contents|table of contents|index|purpose|about|legend|\
     how to add a lesson|how to add lessons|session start checklist|session count|regras de curadoria|reglas de curación|reglas de curaduría",
);
/// Words with which a heading, or the line that leads into a list, turns round or limits what stands under it.
const QUALIFIES: Names = Names(
    "don t|don ts|doesn t|didn t|do not|does not|did not|not to|must not|never|avoid|forbidden|anti patterns|common mistakes|mistakes made|\
     open questions|failed approaches|dead ends|rejected|alternatives|obsolete|deprecated|no longer|only",
);
const ADVISED: Names = Names("do|dos|do instead|instead|do this instead|always|what works|fix");
/// A longer line is not repeated with each lesson.
const QUALIFIER_BYTES: usize = 60;
const REFERENCES: Names = Names("resources|references|links");
const NEXT_STEPS: Names = Names("next steps");
/// A label for what followed from a lesson, which is no lesson itself.
const EFFECT: Names = Names("how it changed execution|impact|effect");

/// What the headings above a line say about it.
#[derive(Clone, Copy, Default)]
pub struct HeadingContext {
    is_about: bool,
    /// The section does one of the file's other jobs.
    is_other_job: bool,
    lists_sessions: bool,
    lists_risks: bool,
    /// The node of a heading or a lead-in that has one of [`QUALIFIES`].
    warning: Option<usize>,
    is_reference: bool,
    /// It is a session's next steps, which the next session replaces. Risks stay.
    is_passing: bool,
    session: Option<usize>,
    part: Option<HandoffPart>,
}

pub struct Reader<'o, 'a> {
    pub outline: &'o Outline<'a>,
    pub found: Vec<Sighting>,
    pub risks: Vec<Sighting>,
    pub sessions: Vec<Session>,
}

/// What one place says.
pub struct Sighting {
    pub wording: Wording,
    pub mention: Mention,
    pub line: usize,
}

impl<'o, 'a> Reader<'o, 'a> {
    /// Reads the lines that stand directly under one heading.
    pub fn read_under(&mut self, nodes: Vec<&'o Node<'a>>, mut setting: HeadingContext) {
        let mut rest = &nodes[..];
        while let Some(&node) = rest.first() {
            if node.level().is_some() {
                self.heading(node, setting);
            } else if setting.is_about
                || !node.says_something()
                || (setting.is_other_job && take_tag(&decode(node.text)).is_none())
            {
                // This line is no lesson.
            } else if let LineKind::Row(header) = node.kind {
                self.row(node, header, setting);
            } else if LessonField::of(node.text).is_some() && !setting.hands_over() {
                let length = record_length(rest);
                self.record(&rest[..length], setting);
                rest = &rest[length - 1..];
            } else {
                if node.is_text() && !self.outline.continues_paragraph(node) {
                    setting.warning = self.warning_at(node, setting);
                }
                setting = self.line(node, setting);
            }
            rest = &rest[1..];
        }
    }

    /// What qualifies the lessons from `node` on, which is a heading or a paragraph. Either ends the list of a lead-in.
    fn warning_at(&self, node: &Node<'a>, outer: HeadingContext) -> Option<usize> {
        let leads_in = match node.level() {
            Some(_) => !self.outline.is_title(node),
            None => plain(node.text).ends_with(':'),
        };
        let qualifies = leads_in
            && node.text.len() <= QUALIFIER_BYTES
            && (QUALIFIES.occur_in(node.text) || Names("mistakes").name(node.text));
        let heading = outer.warning.filter(|at| self.outline.nodes[*at].level().is_some());
        let own = qualifies.then_some(node.index);
        match node.level() {
            Some(_) => own.or(heading.filter(|_| !ADVISED.name(node.text))),
            None => heading.or(own),
        }
    }

    fn heading(&mut self, node: &'o Node<'a>, mut setting: HeadingContext) {
        let outline = self.outline;
        let children: Vec<_> = outline.children(node).collect();
        if setting.is_other_job {
            setting.is_other_job = !holds_lessons(outline, node);
            if setting.is_other_job {
                return self.read_under(children, setting);
            }
        }
        let is_dated =
            WrittenDate::find(node.text).is_some() || log::session_number(node.text).is_some();
        let part = HandoffPart::named(node.text).filter(|_| !is_dated && !outline.is_title(node));
        let parts = children.iter().filter(|child| {
            label_of(child).and_then(HandoffPart::named).is_some()
                && LessonField::of(child.text).is_none()
        });
        let is_session =
            (setting.lists_sessions && node.level() < Some(BOLD_LEVEL) && part.is_none())
                || (is_dated && !outline.is_title(node) && parts.count() > 1);
        setting.warning = self.warning_at(node, setting);
        setting.is_reference |= REFERENCES.name(node.text);
        if ABOUT.name(node.text) || names_blank_form(node.text) || Names("yyyy").occur_in(node.text)
        {
            setting.is_about = true;
        } else if setting.is_about {
            // Its subsections are about the file too.
        } else if setting.session.is_none() && ENTRIES.name(node.text) {
            setting.lists_sessions = true;
        } else if setting.session.is_none() && RISK_LIST.name(node.text) {
            setting.lists_risks = true;
        } else if setting.session.is_none() && is_session {
            setting.session = Some(self.sessions.len());
            setting.part = None;
            self.sessions.push(Session {
                heading: plain(node.text),
                guardrails: Vec::new(),
                risks: Vec::new(),
                level: node.level().unwrap_or(BOLD_LEVEL),
                range: node.range.clone(),
                handed_over: vec![node.line.range()],
            });
        } else if part.is_some()
            && (setting.session.is_some() || !tells_one_lesson(&children, false))
        {
            setting.part = part;
            setting.is_passing = NEXT_STEPS.occur_in(node.text);
            self.hand_over(setting, node.line.range());
        } else if !outline.is_title(node)
            && !RETAINED.name(node.text)
            && (tells_one_lesson(&children, true)
                || is_numbered_lesson(outline, node)
                || is_decision_record(node, &children))
        {
            let wording = Wording::read(node.text, outline.body(node));
            return self.add(wording, node, node.text, node.range.clone(), setting);
        }
        self.read_under(children, setting);
    }

    /// Reads a bullet or a line of prose, and returns the setting of the lines after it.
    fn line(&mut self, node: &'o Node<'a>, outer: HeadingContext) -> HeadingContext {
        let is_tagged = take_tag(&decode(node.text)).is_some();
        // Roo's memory bank appends each decision as a line that starts with its time.
        if node.is_text() && outer.session.is_none() && starts_with_stamp(node.text) {
            let end = self.outline.paragraph_end(node);
            let wording = Wording::read(node.text, &self.outline.bytes[node.line.end..end]);
            self.add(wording, node, node.text, node.line.start..end, outer);
            return outer;
        }
        let label = split_label(node.text).filter(|_| outer.session.is_some() && !is_tagged);
        let named = label.and_then(|(name, _)| HandoffPart::named(name));
        // Under a part's own heading, a label only says that part again.
        let setting = HeadingContext {
            part: if node.is_text() { named.or(outer.part) } else { outer.part.or(named) },
            is_passing: outer.is_passing || label.is_some_and(|(name, _)| NEXT_STEPS.name(name)),
            ..outer
        };
        let end = if node.is_text() { node.line.end } else { node.range.end };
        match label {
            Some((name, _)) if EFFECT.name(name) => {}
            Some((_, b"")) => {
                self.hand_over(setting, node.line.range());
                self.read_under(self.outline.children(node).collect(), setting);
                return if node.is_text() { setting } else { outer };
            }
            _ if node.is_text()
                && !is_tagged
                && (setting.part.is_none()
                    || outer.session.is_none()
                    || self.outline.continues_paragraph(node)) => {}
            _ => {
                let head = label
                    .filter(|_| named.is_some() && outer.part != named)
                    .map_or(node.text, |(_, value)| value);
                let end = if is_tagged { end } else { self.outline.paragraph_end(node) };
                let wording = Wording::read(head, &self.outline.bytes[node.line.end..end]);
                self.add(wording, node, node.text, node.line.start..end, setting);
            }
        }
        outer
    }

    /// Lines such as `Source:`, `Mistake:` and `Rule:` that tell one lesson together.
    fn record(&mut self, nodes: &[&'o Node<'a>], setting: HeadingContext) {
        let is_head = |node: &&&Node<'a>| {
            !matches!(LessonField::of(node.text), Some(LessonField::Source | LessonField::Date))
        };
        let (Some(head), Some(last)) = (nodes.iter().find(is_head), nodes.last()) else { return };
        let (bytes, range) = (self.outline.bytes, nodes[0].line.start..last.range.end);
        let rest = [&bytes[head.line.end..range.end], b"\n", &bytes[range.start..head.line.start]]
            .concat();
        self.add(Wording::read(head.text, &rest), head, head.text, range, setting);
    }

    fn row(&mut self, node: &'o Node<'a>, header: usize, setting: HeadingContext) {
        let names = self.outline.nodes[header].cells();
        let cells = node.cells().into_iter().map(|cell| split_ending(cell.trim_ascii()));
        let (cells, endings): (Vec<_>, Vec<_>) = cells.unzip();
        let ending = endings.into_iter().flatten().next().map(decode);
        let cells = names.into_iter().zip(cells);
        let (mut head, mut rest, mut source) = (None, Vec::new(), None);
        for (name, cell) in cells.filter(|(_, cell)| !cell.is_empty()) {
            match LessonField::named(name) {
                Some(LessonField::Source) => source = Source::named(cell),
                Some(LessonField::Date) => {}
                _ if cell.iter().all(u8::is_ascii_digit) => {}
                _ if head.is_none() => head = Some(cell),
                _ => rest
                    .extend([name[..name.len().min(64)].trim_ascii(), b": ", cell, b"\n"].concat()),
            }
        }
        if let Some(head) = head {
            let wording = Wording::read(head, &rest);
            let is_struck = wording.is_struck || ending.is_some();
            self.add(
                Wording { source: source.or(wording.source), is_struck, ending, ..wording },
                node,
                head,
                node.range.clone(),
                setting,
            );
        }
    }

    fn add(
        &mut self,
        mut wording: Wording,
        node: &Node<'a>,
        head: &[u8],
        range: Range<usize>,
        setting: HeadingContext,
    ) {
        if wording.says_nothing() {
            return;
        }
        let is_risk = setting.lists_risks
            || (setting.hands_over() && setting.part == Some(HandoffPart::Risks));
        wording.is_struck |= is_risk && node.item().is_some_and(|item| item.is_ticked());
        if let Some(session) =
            setting.session.filter(|_| setting.hands_over() && !wording.is_struck)
        {
            let session = &mut self.sessions[session];
            let list = if setting.part == Some(HandoffPart::Risks) {
                &mut session.risks
            } else {
                &mut session.guardrails
            };
            list.push(on_one_line(&wording.text));
            session.handed_over.push(range.clone());
        }
        let mut head = node.place_of(head);
        if node.level().is_none() && !node.is_row() && head.end < range.end {
            head.end += wrapped_rest(&self.outline.bytes[head.start..range.end], head.len());
        }
        let last_cell = node.is_row().then(|| node.cells().pop()).flatten();
        let warning = setting.warning.filter(|at| *at != node.index);
        let mention = Mention {
            range,
            remark_at: last_cell
                .map_or(0, |cell| node.place_of(cell.trim_ascii_end()).end)
                .max(head.end),
            head,
            form: self.form(node),
            is_struck: wording.is_struck,
            part: setting.part,
            in_session: setting.session.is_some(),
            warning: warning.map(|at| plain(self.outline.nodes[at].text)),
            is_reference: setting.is_reference,
        };
        if is_risk && !setting.is_passing {
            return self.risks.push(Sighting { wording, mention, line: node.line.number });
        }
        let tells_no_lesson = setting.hands_over()
            || setting.part == Some(HandoffPart::Summary) && setting.session.is_some();
        if tells_no_lesson && wording.source.is_none() {
            return;
        }
        if setting.part == Some(HandoffPart::Preferences) {
            wording.source = wording.source.or(Some(Source::User));
        }
        self.found.push(Sighting { wording, mention, line: node.line.number });
    }

    fn form(&self, node: &Node<'a>) -> LessonForm {
        match node.kind {
            LineKind::Heading(level) if level < BOLD_LEVEL => LessonForm::Heading(level),
            LineKind::Row(header) => LessonForm::Row(
                self.outline.nodes[header].cells().into_iter().map(LessonField::named).collect(),
            ),
            LineKind::Item(_) if node.indent() == 0 => LessonForm::Item,
            _ => LessonForm::Other,
        }
    }

    /// Notes that the last session needs this line to go on giving its guardrails and risks.
    fn hand_over(&mut self, setting: HeadingContext, line: Range<usize>) {
        if let Some(session) = setting.session.filter(|_| setting.hands_over()) {
            self.sessions[session].handed_over.push(line);
        }
    }
}

/// How many bytes of `text` go on with the sentence that its first line, of `length` bytes, leaves open.
fn wrapped_rest(text: &[u8], length: usize) -> usize {
    let mut end = length;
    for line in lines(text).skip(1) {
        let own = line.text.trim_ascii();
        let goes_on = own.first().is_some_and(u8::is_ascii_lowercase)
            && text[..end].last().is_some_and(|last| !b".!?:)".contains(last));
        // Within the stroke, these would be read as marks of the lesson, and it would get another id.
        let has_mark =
            take_tag(&decode(own)).is_some() || own.ends_with(b")") || own.ends_with(b"]");
        if !goes_on || has_mark || LessonField::of(own).is_some() {
            break;
        }
        end = line.start + line.text.trim_ascii_end().len();
    }
    end - length
}

impl HeadingContext {
    pub fn at_top(purpose: Purpose) -> Self {
        Self { is_other_job: purpose == Purpose::Mixed, ..Self::default() }
    }

    fn hands_over(self) -> bool {
        self.session.is_some()
            && matches!(self.part, Some(HandoffPart::Guardrails | HandoffPart::Risks))
    }
}
