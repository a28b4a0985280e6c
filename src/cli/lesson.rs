//! `git scratch lesson`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::{Outcome, out};
use crate::config::Holds;
use crate::memory::lessons::{Handoff, HandoffPart, Lesson, NewLesson, Source, hint};
use crate::memory::text::{count, decode};
use crate::notebook::Notebook;
use crate::notebook::lessons::LessonFile;
use crate::snapshot::disk;

/// Keep the scratchpad of lessons
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  git scratch lesson add \"Run the tests from api/\" --source self"
)]
pub struct Command {
    #[command(subcommand)]
    action: LessonCommand,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum LessonCommand {
    /// Write an empty scratchpad
    #[command(after_help = "Example:\n  git scratch lesson init --ignored")]
    Init {
        /// Keep it out of git; resume still shows it
        #[arg(long)]
        ignored: bool,
    },
    /// Add a lesson, and the scratchpad if there is none
    #[command(after_help = "Example:\n  git scratch lesson add \"Use pnpm in web/\" --source user")]
    Add {
        /// What was learned
        text: String,
        /// Who taught it
        #[arg(long)]
        source: Source,
        /// How the mistake showed
        #[arg(long, value_name = "TEXT", alias = "detection")]
        detected: Option<String>,
        /// What mended it
        #[arg(long, value_name = "TEXT")]
        fix: Option<String>,
        /// What to do next time
        #[arg(long, value_name = "TEXT")]
        rule: Option<String>,
    },
    /// Print every lesson and open risk with its id
    #[command(after_help = "Example:\n  git scratch lesson list --file .claude/napkin.md")]
    List {
        /// Read this file instead, in a repository or not
        #[arg(long, value_name = "PATH")]
        file: Option<PathBuf>,
    },
    /// Strike a lesson through, and add what holds now
    #[command(after_help = "Example:\n  git scratch lesson supersede 3f9a2c1 \"Use bun in web/\"")]
    Supersede {
        /// The lesson that no longer holds
        id: String,
        /// What holds now
        text: String,
        /// Who taught it, if not the old lesson's source
        #[arg(long)]
        source: Option<Source>,
    },
    /// End a lesson or a risk that has no successor
    #[command(
        after_help = "Example:\n  git scratch lesson retire 3f9a2c1 -m \"The backup runs again\""
    )]
    Retire {
        /// The lesson or the risk, as `lesson list` shows it
        id: String,
        /// Why it no longer holds
        #[arg(short, long, value_name = "WHY")]
        message: String,
    },
    /// Append the entry that ends a session
    ///
    /// Each part may be given again. Without any, Markdown is read from standard input and sorted
    /// into the parts by its headings.
    #[command(
        after_help = "Example:\n  git scratch lesson handoff --summary \"Added totals\" --guardrail \"Run make check\""
    )]
    Handoff(Parts),
    /// Bring the scratchpad under max_lines; what leaves it goes to the archive
    ///
    /// The user's lessons and the open risks always stay. Of the others, the newest and the most
    /// concrete fill the room, and those that leave are listed.
    #[command(after_help = "Example:\n  git scratch lesson consolidate")]
    Consolidate,
}

#[derive(clap::Args)]
struct Parts {
    /// A Markdown file to read; - is standard input
    file: Option<PathBuf>,
    /// The entry's title, if not the summary's first line
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// What was done
    #[arg(long, value_name = "TEXT")]
    summary: Vec<String>,
    /// A mistake and its fix
    #[arg(long, value_name = "TEXT", alias = "mistakes")]
    mistake: Vec<String>,
    /// What the user prefers
    #[arg(long, value_name = "TEXT", alias = "preferences")]
    preference: Vec<String>,
    /// What worked
    #[arg(long, value_name = "TEXT")]
    worked: Vec<String>,
    /// What did not work
    #[arg(long, value_name = "TEXT")]
    failed: Vec<String>,
    /// A guardrail for next time
    #[arg(long, value_name = "TEXT", alias = "guardrails")]
    guardrail: Vec<String>,
    /// A follow-up or a risk
    #[arg(long, value_name = "TEXT", aliases = ["risks", "follow-up"])]
    risk: Vec<String>,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let json = self.json;
        match self.action {
            LessonCommand::Init { ignored } => init(ignored, json),
            LessonCommand::Add { text, source, detected, fix, rule } => report(
                &Notebook::discover_for_telling()?.add_lesson(&NewLesson {
                    source,
                    text,
                    detected,
                    fix,
                    rule,
                })?,
                json,
            ),
            LessonCommand::List { file: Some(file) } => {
                let (path, bytes) = (file.display().to_string(), disk::read_named(&file)?);
                list(&[LessonFile { path, bytes, holds: Holds::Lessons }], json)
            }
            LessonCommand::List { file: None } => {
                list(&Notebook::discover()?.lesson_files()?, json)
            }
            LessonCommand::Supersede { id, text, source } => {
                report(&Notebook::discover()?.supersede_lesson(&id, &text, source)?, json)
            }
            LessonCommand::Retire { id, message } => {
                report(&Notebook::discover()?.retire_lesson(&id, &message)?, json)
            }
            LessonCommand::Handoff(parts) => hand_off(parts, json),
            LessonCommand::Consolidate => consolidate(json),
        }?;
        Ok(Outcome::Success)
    }
}

fn init(ignored: bool, json: bool) -> Result<()> {
    let notebook = Notebook::discover()?;
    notebook.init_lessons(ignored)?;
    let path = &*notebook.config.lessons.path;
    if json {
        return out::json(&json!({ "path": path, "ignored": ignored }));
    }
    out::say(format!(
        "Wrote {path}{}",
        if ignored { ", which git ignores in this clone" } else { "" }
    ));
    Ok(())
}

fn print(lesson: &Lesson) {
    let (style, remark) = match (lesson.superseded, lesson.times) {
        (true, _) => {
            let retired = lesson.ending.as_deref().filter(|ending| ending.starts_with("retired"));
            (out::DIM, format!(" ({})", retired.unwrap_or("superseded")))
        }
        (false, 2..) => (out::PLAIN, format!(" (seen {} times)", lesson.times)),
        (false, _) => (out::PLAIN, String::new()),
    };
    let kind = if lesson.is_risk { "risk: " } else { "" };
    out::styled(&[(out::BOLD, &lesson.id), (style, &format!(" {kind}{}{remark}", lesson.brief()))]);
}

fn report(lesson: &Lesson, json: bool) -> Result<()> {
    if let Some(hint) = hint(&lesson.text).filter(|_| !lesson.superseded) {
        out::note(format!("hint: {hint}"));
    }
    if json {
        return out::json(lesson);
    }
    print(lesson);
    Ok(())
}

/// The first of `files` is the scratchpad. The lessons of the others come under their paths.
fn list(files: &[LessonFile], json: bool) -> Result<()> {
    let pads: Vec<_> = files.iter().map(LessonFile::read).collect();
    let lessons: Vec<_> = pads.iter().flat_map(|pad| &pad.lessons).collect();
    let risks: Vec<_> = pads.iter().flat_map(|pad| pad.open_risks()).collect();
    if json {
        let handoff = pads[0].sessions.last();
        return out::json(&json!({ "lessons": lessons, "risks": risks, "handoff": handoff }));
    }
    if pads[0].is_prose() {
        out::say(decode(pads[0].bytes.trim_ascii_end()));
    } else if lessons.is_empty() && risks.is_empty() {
        out::say("No lessons yet; add one with `git scratch lesson add TEXT --source self`");
    }
    for (place, (file, pad)) in files.iter().zip(&pads).enumerate() {
        let listed: Vec<_> = pad.lessons.iter().chain(pad.open_risks().into_iter().rev()).collect();
        if place > 0 && !listed.is_empty() {
            out::say(format!("In {}:", file.path));
        }
        listed.into_iter().for_each(print);
    }
    Ok(())
}

fn hand_off(parts: Parts, json: bool) -> Result<()> {
    let notebook = Notebook::discover_for_telling()?;
    let Parts { file, title, summary, mistake, preference, worked, failed, guardrail, risk } =
        parts;
    let flags = [summary, mistake, preference, worked, failed, guardrail, risk];
    let is_piped = flags.iter().all(Vec::is_empty) && !std::io::stdin().is_terminal();
    let mut handoff = match file.as_deref().or(is_piped.then_some(Path::new("-"))) {
        Some(file) => Handoff::parse(&disk::read_named(file)?),
        None => Handoff::default(),
    };
    handoff.title = title.or(handoff.title);
    let handoff = HandoffPart::ALL
        .into_iter()
        .zip(flags)
        .fold(handoff, |handoff, (part, texts)| handoff.with(part, texts));
    let session = notebook.hand_off(&handoff)?;
    if json {
        return out::json(&session);
    }
    out::say(format!("Added to {}: {}", notebook.config.lessons.path, session.heading));
    Ok(())
}

fn consolidate(json: bool) -> Result<()> {
    let notebook = Notebook::discover()?;
    let (done, lessons) = (notebook.consolidate_lessons()?, &notebook.config.lessons);
    if done.lines > lessons.max_lines {
        out::warn(format!(
            "{} needs {} lines for what has to stay; retire what no longer holds, or raise max_lines",
            lessons.path, done.lines
        ));
    }
    if json {
        return out::json(&done);
    }
    out::say(match &done.archive {
        Some(archive) => format!(
            "{} went from {} lines to {} and keeps {}; all of the old text is in {archive}",
            lessons.path,
            done.lines_before,
            done.lines,
            count(done.kept, "lesson")
        ),
        None => format!("{} has nothing to move", lessons.path),
    });
    if !done.left.is_empty() || !done.old_guardrails.is_empty() {
        out::say("These left it, and `git scratch search` still finds them:");
    }
    done.left.iter().for_each(print);
    done.old_guardrails.iter().for_each(|text| out::say(format!("guardrail: {text}")));
    Ok(())
}
