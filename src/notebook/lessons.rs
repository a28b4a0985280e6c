//! The scratchpad in the work tree.

use anyhow::Result;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::{Notebook, now};
use crate::config::{Holds, NoteFile};
use crate::error::{fail, refuse};
use crate::guard::secrets::{refuse_in, require_text};
use crate::memory::canon;
use crate::memory::lessons::{
    Handoff, Lesson, NewLesson, Purpose, Scratchpad, Session, Source, skeleton,
};
use crate::memory::text::insert_lines;

/// A file that may hold lessons.
pub struct LessonFile {
    pub path: String,
    pub bytes: Vec<u8>,
    /// Its job, which decides where in it lessons are looked for.
    pub holds: Holds,
}

impl LessonFile {
    pub fn read(&self) -> Scratchpad<'_> {
        match self.holds {
            Holds::Lessons => Scratchpad::parse(&self.bytes),
            Holds::Log => Scratchpad::of_log(&self.bytes),
            _ => Scratchpad::sections_of(&self.bytes),
        }
    }
}

impl Notebook {
    /// The scratchpad, and then the layout's other notes but for its rules.
    pub fn lesson_files(&self) -> Result<Vec<LessonFile>> {
        let path = self.config.lessons.path.to_string();
        let mut files =
            vec![LessonFile { path, bytes: self.lesson_file()?, holds: Holds::Lessons }];
        let mut notes = self.notes()?.note_files()?;
        notes.sort_by_key(|note| (note.holds != Holds::Lessons, note.holds != Holds::Log));
        for NoteFile { path, holds, .. } in notes {
            if holds != Holds::Rules && files.iter().all(|file| file.path != path) {
                // One that cannot be read hides none of the others, and `resume` tells of it.
                let bytes = self.read(&path).ok().flatten().unwrap_or_default();
                files.push(LessonFile { path, bytes, holds });
            }
        }
        Ok(files)
    }

    /// The scratchpad, for [`Scratchpad::parse`]. It is empty if there is none.
    pub fn lesson_file(&self) -> Result<Vec<u8>> {
        let keeper = self.lesson_keeper()?;
        Ok(keeper.as_ref().unwrap_or(self).read(&self.config.lessons.path)?.unwrap_or_default())
    }

    /// The notebook of the worktree that keeps an ignored scratchpad for this one.
    pub(super) fn lesson_keeper(&self) -> Result<Option<Self>> {
        let root = self.repo.keeper_of(&self.config.lessons.path)?;
        root.map(|root| Self::open_as(&root, &self.config)).transpose()
    }

    pub fn init_lessons(&self, is_ignored: bool) -> Result<()> {
        let path = &self.config.lessons.path;
        if !self.lesson_file()?.trim_ascii().is_empty() {
            refuse!("{path} exists and was left as it is"; "add to it with `git scratch lesson add`");
        }
        if is_ignored {
            self.exclude(path)?;
        }
        self.edit_lessons(|pad| Ok((pad.bytes.to_vec(), Some(()))))
    }

    /// `lessons::hint(&new.whole())` says whether the user should hear that it is vague.
    pub fn add_lesson(&self, new: &NewLesson) -> Result<Lesson> {
        let id = checked_id(new)?;
        self.edit_lessons(|pad| {
            let bytes = pad.with_lesson(new, today()?);
            let added = read_back(pad, &bytes, &id);
            Ok((bytes, added))
        })
    }

    /// Strikes lesson `id` through, and adds `text` from the same source unless another is given.
    pub fn supersede_lesson(&self, id: &str, text: &str, source: Option<Source>) -> Result<Lesson> {
        let mut new = NewLesson::new(Source::Own, text);
        let new_id = checked_id(&new)?;
        let remark = format!("superseded {} by {new_id}", today()?);
        let mut successor = |old: &Lesson| -> Result<NewLesson> {
            if old.id == new_id {
                fail!("the new lesson says the same as the old"; "say what holds now");
            }
            new.source = source.or(old.source).unwrap_or(Source::Own);
            Ok(new.clone())
        };
        if let Some(file) = self.other_file_with(id)? {
            let added = self.add_lesson(&successor(still_open(&file.read(), id)?)?)?;
            return self.close_in(file, id, &remark).map(|_| added);
        }
        self.edit_lessons(|pad| {
            let old = still_open(pad, id)?;
            let (new, struck) = (successor(old)?, pad.with_struck(old, &remark));
            let struck = Scratchpad::parse(&struck);
            let bytes = struck.with_lesson(&new, today()?);
            let added = read_back(&struck, &bytes, &new_id);
            Ok((bytes, added))
        })
    }

    /// Ends a lesson or a risk that has no successor.
    pub fn retire_lesson(&self, id: &str, why: &str) -> Result<Lesson> {
        require_text("the reason", why, "say with -m why it no longer holds")?;
        let remark = format!("retired {}: {why}", today()?);
        if let Some(file) = self.other_file_with(id)? {
            return self.close_in(file, id, &remark);
        }
        self.edit_lessons(|pad| {
            let old = still_open(pad, id)?;
            let bytes = pad.with_struck(old, &remark);
            let retired = closed(&Scratchpad::parse(&bytes), id);
            Ok((bytes, retired))
        })
    }

    /// The file that has lesson `id`, if that is not the scratchpad.
    fn other_file_with(&self, id: &str) -> Result<Option<LessonFile>> {
        let file = self.lesson_files()?.into_iter().find(|file| file.read().find(id).is_ok());
        Ok(file.filter(|file| file.path != *self.config.lessons.path))
    }

    fn close_in(&self, mut file: LessonFile, id: &str, remark: &str) -> Result<Lesson> {
        let writer = self.lock()?;
        file.bytes = self.read(&file.path)?.unwrap_or_default();
        let pad = file.read();
        file.bytes = pad.with_struck(still_open(&pad, id)?, remark);
        let Some(lesson) = closed(&file.read(), id) else {
            fail!("{id} cannot be struck through in {}", file.path; "edit it by hand");
        };
        writer.write(&file.path, &file.bytes)?;
        Ok(lesson)
    }

    pub fn hand_off(&self, handoff: &Handoff) -> Result<Session> {
        if handoff.is_empty() {
            fail!("the handoff is empty"; "give --summary and the other parts, or Markdown on standard input");
        }
        handoff.texts().try_for_each(|text| refuse_in("the handoff", text))?;
        self.edit_lessons(|pad| {
            if pad.purpose == Purpose::Mixed && !pad.takes_sessions() {
                refuse!(
                    "{} has other jobs, and no section for handoffs", self.config.lessons.path;
                    "use `git scratch log add`, or give it the heading `## Session Entries`"
                );
            }
            let bytes = pad.with_session(handoff, now()?);
            let session = Scratchpad::parse(&bytes).sessions.pop();
            Ok((bytes, session))
        })
    }

    /// `edit` gives the new file, and what it reads back from it. Without that, nothing is written.
    fn edit_lessons<T>(
        &self,
        edit: impl FnOnce(&Scratchpad<'_>) -> Result<(Vec<u8>, Option<T>)>,
    ) -> Result<T> {
        if let Some(keeper) = self.lesson_keeper()? {
            return keeper.edit_own_lessons(edit);
        }
        self.edit_own_lessons(edit)
    }

    fn edit_own_lessons<T>(
        &self,
        edit: impl FnOnce(&Scratchpad<'_>) -> Result<(Vec<u8>, Option<T>)>,
    ) -> Result<T> {
        let (writer, path) = (self.lock()?, &self.config.lessons.path);
        let mut old = match self.read(path)? {
            Some(bytes) => bytes,
            None => self.copy_of(path)?.unwrap_or_default(),
        };
        if old.trim_ascii().is_empty() {
            old = skeleton(self.repo.is_ignored(path)?).into_bytes();
        }
        let (bytes, added) = edit(&self.editable(&old)?)?;
        let canon = |bytes: &[u8]| canon::text(bytes, &canon::regions(bytes));
        if canon(&old) != canon(&bytes) {
            refuse!(
                "that would change canon in {path}, which only a human's word does; nothing was written"
            );
        }
        let Some(added) = added else {
            fail!("{path} has no place where this would be read"; "edit it by hand");
        };
        writer.write(path, &bytes)?;
        Ok(added)
    }

    /// Whether the config gives the scratchpad one of these `jobs` too.
    pub(super) fn lessons_also_hold(&self, jobs: &[Holds]) -> Result<bool> {
        let notes = self.notes()?.note_files()?;
        Ok(notes
            .iter()
            .any(|note| note.path == *self.config.lessons.path && jobs.contains(&note.holds)))
    }

    pub(super) fn editable<'a>(&self, bytes: &'a [u8]) -> Result<Scratchpad<'a>> {
        let (pad, path) = (Scratchpad::parse(bytes), &self.config.lessons.path);
        if path.is_per_work() {
            refuse!("{path} belongs to a unit of work, and there is none"; "create its folder first");
        }
        let is_data =
            [".json", ".jsonl", ".yml", ".yaml", ".toml"].iter().any(|e| path.ends_with(e));
        if pad.purpose == Purpose::Principles
            || is_data
            || self.lessons_also_hold(&[Holds::Rules])?
        {
            refuse!(
                "{path} is no file of lessons, and was left as it is";
                "edit it by hand, or name another file as `path` under [lessons] in .scratch.toml"
            );
        }
        Ok(pad)
    }

    /// Has this clone ignore `path`. A `.gitignore` would make that choice for everyone.
    pub(super) fn exclude(&self, path: &str) -> Result<()> {
        if self.repo.is_ignored(path)? {
            return Ok(());
        }
        let pattern: String = path
            .chars()
            .flat_map(|c| "*?[ ".contains(c).then_some('\\').into_iter().chain([c]))
            .collect();
        self.repo
            .edit_excludes(|old| insert_lines(old, old.len(), format!("/{pattern}\n")))
            .map(drop)
    }
}

fn checked_id(new: &NewLesson) -> Result<String> {
    refuse_in("the lesson", new.whole())?;
    match new.id().filter(|_| !new.text.trim().is_empty()) {
        Some(id) => Ok(id),
        None => fail!("the lesson says nothing"; "name a file, a command or a check"),
    }
}

pub fn today() -> Result<Date> {
    Ok(TimeZone::UTC.to_datetime(now()?).date())
}

fn still_open<'p>(pad: &'p Scratchpad<'_>, id: &str) -> Result<&'p Lesson> {
    let lesson = pad.find(id)?;
    if lesson.superseded {
        refuse!(
            "{} is superseded or retired already", lesson.id;
            "`git scratch lesson list` shows those in force"
        );
    }
    Ok(lesson)
}

fn closed(pad: &Scratchpad<'_>, id: &str) -> Option<Lesson> {
    pad.all().find(|lesson| lesson.superseded && lesson.id.eq_ignore_ascii_case(id.trim())).cloned()
}

/// The lesson that `bytes` gained over `before`. One that was there already is found by its `id`.
fn read_back(before: &Scratchpad<'_>, bytes: &[u8], id: &str) -> Option<Lesson> {
    let after = Scratchpad::parse(bytes);
    after.find(id).ok().or_else(|| after.newly_open(before)).cloned()
}
