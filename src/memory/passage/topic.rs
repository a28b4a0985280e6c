//! What a heading says about the text under it.

use super::template::is_placeholder;
use crate::memory::date::WrittenDate;
use crate::memory::label::{ItemState, Label, Names, key_and_value, plain, words};
use crate::memory::log::session_at_end;

/// What a section with a known name holds, in whichever file it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Goal,
    /// What the work is about, which serves where no goal is stated.
    Summary,
    OutOfScope,
    /// The present: where the work stands, and what was done last.
    State,
    Next,
    Rules,
    Decisions,
    Lessons,
    Risks,
    Design,
}

/// The first topic wins of which a heading holds a name.
const TOPICS: [(Topic, Names); 7] = [
    (
        Topic::Next,
        Names(
            "next step*|next action*|next task*|next up|up next|what s next|whats next|next session|next immediate|\
             next priorit*|immediate next|resume here|start here|pick up here|continue here|where to pick up|where to resume|what s not done|next gate|worked on next|work on next|próximo paso|próximos pasos|próximos passos|siguientes pasos|\
             prochaines étapes|nächste schritte|следующие шаги|下一步|下次继续|下次应该|下次要做|下一阶段|次のステップ|次の作業|다음 단계|다음 작업",
        ),
    ),
    (
        Topic::State,
        Names(
            "current status|current state|current position|current focus|current work|current phase|current task|current progress|\
             project state|project status|implementation status|where we are|where things stand|recent changes|\
             session continuity|executor s feedback|estado actual|estado atual|état actuel|aktueller stand|текущее состояние|текущий статус|\
             当前状态|当前阶段|当前进度|目前狀態|現在の状|現在のフォーカス|最近の変更|현재 상태",
        ),
    ),
    (
        Topic::Lessons,
        Names(
            "lessons|learnings|gotchas|pitfalls|corrections|surprises|discoveries|things that bite|codebase patterns|\
             lecciones|lições|уроки|经验|教训|教訓|교훈",
        ),
    ),
    (
        Topic::Rules,
        Names(
            "constraint*|rules|principles|core principle|conventions|guardrails|invariants|non negotiable*|preferences|directives|guidelines|philosophy|working style|things to remember|\
             restricciones|restrições|reglas|regras|principios|princípios|contraintes|règles|regeln|ограничения|правила|\
             约束|約束|注意事项|注意事項|规则|規則|原则|原則|制約|ルール|제약|규칙|원칙",
        ),
    ),
    (
        Topic::Decisions,
        Names(
            "decisions|decision log|decisiones|decisões|décisions|entscheidungen|решения|决策|決策|決定事項|결정",
        ),
    ),
    (
        Topic::Risks,
        Names(
            "risk|risks|blockers|known issues|open questions|riesgos|riscos|risques|risiken|риски|风险|風險|リスク|위험",
        ),
    ),
    (
        Topic::Design,
        Names(
            "design|architecture|approach|technical context|diseño|arquitectura|arquitetura|архитектура|设计|架构|設計|설계",
        ),
    ),
];
/// These count only as a whole heading, since many a heading holds one of the words.
const WHOLE_NAMES: [(Topic, Names); 5] = [
    (Topic::Goal, GOAL),
    (
        Topic::Summary,
        Names(
            "summary|overview|introduction|description|background|background and motivation|motivation|why|what it is|what this is|what this app is|what this project is|\
             project reference|project identity|requirements|context|about|problem|problem statement|executive summary|introducción|introdução|resumen|resumo|visão geral|visión general|descripción general|\
             обзор|введение|概要|概述|简介|背景|はじめに|개요",
        ),
    ),
    (
        Topic::State,
        Names("status|state|focus|now|latest|review|outcome*|outcomes retrospective|snapshot"),
    ),
    (
        Topic::Next,
        Names("remaining work|remaining|what remains|trabajo pendiente|trabalho pendente"),
    ),
    (Topic::Next, NEXT),
];
pub const GOAL: Names = Names(
    "goal|goals|objective*|purpose|purpose big picture|purpose and vision|aim|mission|vision|north star|core value|\
     objetivo*|objectif*|ziel|ziele|цель|цели|目标|目標|目的|目的 ゴール|ゴール|목표",
);
pub const OUT_OF_SCOPE: Names = Names(
    "out of scope|non goal*|not in scope|what we re not doing|what we are not doing|not doing|\
     fuera de alcance|fora de escopo|fora do escopo|hors périmètre|非目标|非ゴール|不做|明确不做|対象外|スコープ外",
);
/// Rules for keeping the file itself, and a part of the product, say nothing of how to work.
const NO_RULES: Names = Names("curation rules|entry rules|rules engine");
const NEXT: Names = Names(
    "next|next step*|next action*|next up|up next|next task|next session|next gate|next priorit*|next agent should|immediate next*|next fixes|next pass|do next|what to do next|下一步|下一步建议|下次继续|次のステップ|siguiente|siguiente fase|siguiente paso|próximo|próximo paso|próximo passo",
);
/// What may be next, as "Next.js" and "Next release" are not.
const WORK_KINDS: Names = Names(
    "step*|action*|task*|slice|milestone|story|feature*|phase|goal*|item*|work|move|focus|priorit*|module|iteration|sprint|\
     plan|plans|backlog",
);
/// Words that may stand before "next": "Recommended next move".
const ADVISED: &str = "recommended |suggested |proposed |planned |immediate |highest priority ";
/// Words that may stand before a name without changing it: "Project overview".
const QUALIFIERS: &str = "project |product |core |main |overall |the |our |current |\
                          项目|項目|产品|核心|プロジェクトの|プロジェクト|프로젝트 ";
/// The same, after a name.
const LATE_QUALIFIERS: &str =
    " del proyecto| del producto| do projeto| do produto| du projet| проекта| general| geral";
/// A title of nothing but these words says what kind of file it is, and nothing of the work.
const BOILERPLATE: Names = Names(
    "requirements|document|implementation|plan|plans|planning|task|tasks|todo*|to|do|list|design|spec|specification|feature|\
     project|product|brief|overview|context|active|state|status|progress|log|notes|scratchpad|roadmap|proposal|change|prd|\
     fix|ralph|development|instructions|execplan|execution|current|work|agent|lessons|napkin|findings|handoff|session|\
     constitution|claude|agents|md|runbook|decision*|architectural|working|subagent|driven|template|remaining|\
     requisitos|documento|de|要件定義書|产品上下文|项目简介|需求文档|实施计划|実装計画",
);
/// A longer heading tells a story, and names no topic.
const NAME_WORDS: usize = 7;

impl Topic {
    pub fn of(heading: &[u8]) -> Option<Self> {
        let heading = plain(heading);
        // What follows in brackets is a remark: "Current state (as of May)".
        let name = words(heading.split(['(', '（']).next().unwrap_or_default().as_bytes());
        let parts: Vec<_> =
            name.split(' ').skip_while(|word| word.parse::<u32>().is_ok()).collect();
        if parts.len() > NAME_WORDS || is_step(heading.as_bytes()) || NO_RULES.name(name.as_bytes())
        {
            return None;
        }
        if OUT_OF_SCOPE.start(name.trim_start_matches("explicitly ").as_bytes()) {
            return Some(Self::OutOfScope);
        }
        if name.starts_with("what is ")
            && parts.len() <= 4
            && parts
                .get(2)
                .is_some_and(|word| !matches!(*word, "next" | "left" | "done" | "working"))
        {
            return Some(Self::Summary);
        }
        if names_what_is_next(name.as_bytes()) || remark_calls_it_next(&heading) {
            return Some(Self::Next);
        }
        // "Gotchas for the next session" are gotchas.
        let own = name.split(" for ").next().unwrap_or_default();
        let held_by = |name: &str| TOPICS.iter().find(|(_, names)| names.occur_in(name.as_bytes()));
        let holds = held_by(own).or_else(|| held_by(&name));
        let whole = parts.join(" ");
        let bare = QUALIFIERS.split('|').find_map(|qualifier| whole.strip_prefix(qualifier));
        let bare =
            bare.or_else(|| LATE_QUALIFIERS.split('|').find_map(|end| whole.strip_suffix(end)));
        let is = |names: &Names| {
            names.name(name.as_bytes()) || bare.is_some_and(|bare| names.name(bare.as_bytes()))
        };
        holds.or_else(|| WHOLE_NAMES.iter().find(|(_, names)| is(names))).map(|(topic, _)| *topic)
    }
}

/// Whether a heading or a label is one of [`NEXT`], or a short name such as "Next build slice".
pub(super) fn names_what_is_next(name: &[u8]) -> bool {
    let name = words(name);
    let name = ADVISED.split('|').find_map(|advised| name.strip_prefix(advised)).unwrap_or(&name);
    let kind = name.strip_prefix("next ").filter(|kind| kind.split(' ').count() <= 3);
    let kind = kind.filter(|kind| !kind.starts_with("js "));
    NEXT.name(name.as_bytes())
        || name.starts_with("next session should ")
        || kind.is_some_and(|kind| WORK_KINDS.occur_in(kind.as_bytes()))
}

/// Whether a heading is one such as "Not done (next steps)".
fn remark_calls_it_next(heading: &str) -> bool {
    heading.split_once(['(', '（']).is_some_and(|(name, remark)| {
        Names("next steps").name(remark.as_bytes())
            && ItemState::of_value(name.as_bytes()) == Some(ItemState::Open)
    })
}

/// The "Ship it" of a heading such as "Next phase: Ship it". After "Next steps:" stands a subtitle.
pub(super) fn announced_next(heading: &[u8]) -> Option<String> {
    let (name, value) = key_and_value(heading)?;
    let is_one_thing = names_what_is_next(name) && !words(name).ends_with('s');
    let is_done = ItemState::of_title(value) == Some(ItemState::Done);
    (is_one_thing && !value.is_empty() && !is_done).then(|| plain(value))
}

/// The section under a heading such as "Goals / Non-goals" starts with what is wanted.
pub fn is_out_of_scope(heading: &[u8]) -> bool {
    let both = Names(
        "goals non|goals and|goals vs|goal and|scope and|scope non|scope out|scope vs|in scope|目标",
    );
    OUT_OF_SCOPE.occur_in(heading) && !both.start(heading)
}

fn is_step(heading: &[u8]) -> bool {
    Label::with_unit(heading).is_some()
}

/// Whether `heading` starts a step or a dated entry.
pub fn starts_step_or_entry(heading: &[u8]) -> bool {
    is_step(heading)
        || (WrittenDate::find(heading).is_some() && !Names("last updated").start(heading))
        || Names("session|user story").start(heading)
        || session_at_end(heading).is_some()
}

/// A title without its boilerplate: the "Oven timer" of "Implementation Plan: Oven timer".
pub fn telling_title(title: &[u8]) -> Option<String> {
    let is_boilerplate = |text: &str| {
        words(text.as_bytes()).split_whitespace().all(|word| BOILERPLATE.name(word.as_bytes()))
    };
    let title = plain(title);
    let own = match title.split_once([':', '：', '—']).or_else(|| title.split_once(" - ")) {
        Some((kind, own)) if is_boilerplate(kind) => own.trim(),
        _ => &title,
    };
    (!is_boilerplate(own) && !is_placeholder(own)).then(|| own.to_owned())
}
