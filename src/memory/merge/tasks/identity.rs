//! Telling which tasks of three versions are the same, and keeping the ids of the others apart.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;

use crate::memory::items::WorkItem;
use crate::memory::label::{split_number, words};
use crate::memory::tasks::Queue;

/// Theirs with its clashing ids replaced, and for the tasks of each version numbers that are equal
/// for the same task.
pub fn identify(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<(Vec<u8>, [Vec<usize>; 3])> {
    let queues = [base, ours, theirs].map(Queue::parse);
    let [base, ours, their_tasks] = queues.each_ref().map(|queue| &queue.tasks[..]);
    let in_base = Vec::from_iter(0..base.len());
    let mut in_ours = vec![None; ours.len()];
    let mut in_theirs = vec![None; their_tasks.len()];
    for sameness in [Sameness::IdAndTitle, Sameness::TitleAndPlace, Sameness::Title, Sameness::Id] {
        pair(sameness, (base, &in_base), ours, &mut in_ours, 0);
        pair(sameness, (base, &in_base), their_tasks, &mut in_theirs, 0);
    }
    let in_ours = numbered(in_ours, base.len());
    // Both may have added the same task, or an earlier squash has brought theirs here.
    pair(Sameness::TitleAndPlace, (ours, &in_ours), their_tasks, &mut in_theirs, base.len());
    let in_theirs = numbered(in_theirs, base.len() + ours.len());

    let renamed = new_ids(&queues, &in_ours, &in_theirs);
    let theirs = with_ids(theirs, &queues[2], &renamed);
    (Queue::parse(&theirs).tasks.len() == in_theirs.len())
        .then_some((theirs, [in_base, in_ours, in_theirs]))
}

#[derive(Clone, Copy)]
enum Sameness {
    IdAndTitle,
    TitleAndPlace,
    Title,
    /// It was reworded.
    Id,
}

impl Sameness {
    fn key(self, tasks: &[WorkItem], task: &WorkItem) -> String {
        let title = words(task.title.as_bytes());
        let whole = task.parent.map(|whole| &tasks[whole].title);
        match self {
            Self::IdAndTitle => format!("{} {title}", task.id),
            Self::TitleAndPlace => format!("{title} {whole:?} {:?}", task.phase),
            Self::Title => format!("{title} {whole:?}"),
            Self::Id => task.id.clone(),
        }
    }
}

/// Gives each of `tasks` that has no number yet that of a like one of `known`, from `lowest` up.
fn pair(
    sameness: Sameness,
    (known, numbers): (&[WorkItem], &[usize]),
    tasks: &[WorkItem],
    found: &mut [Option<usize>],
    lowest: usize,
) {
    let taken: HashSet<_> = found.iter().flatten().copied().collect();
    let mut free: HashMap<_, Vec<usize>> = HashMap::new();
    for (task, number) in known.iter().zip(numbers).rev() {
        if *number >= lowest && !taken.contains(number) {
            free.entry(sameness.key(known, task)).or_default().push(*number);
        }
    }
    for (task, number) in tasks.iter().zip(found).filter(|(_, number)| number.is_none()) {
        *number = free.get_mut(&sameness.key(tasks, task)).and_then(Vec::pop);
    }
}

fn numbered(found: Vec<Option<usize>>, first_free: usize) -> Vec<usize> {
    found.into_iter().zip(first_free..).map(|(number, free)| number.unwrap_or(free)).collect()
}

/// The ids of theirs that have to give way, each with its successor.
fn new_ids(
    queues: &[Queue<'_>; 3],
    in_ours: &[usize],
    in_theirs: &[usize],
) -> HashMap<String, String> {
    let [base, ours, theirs] = queues;
    let our_ids: HashMap<_, _> =
        in_ours.iter().zip(ours.tasks.iter().map(|task| &task.id)).collect();
    let (ours_spelled, spelled): (HashSet<_>, HashSet<_>) =
        (ours.numbers().collect(), theirs.numbers().collect());
    let mut used: HashSet<_> = queues.iter().flat_map(Queue::numbers).collect();
    let mut renamed = HashMap::<String, String>::new();
    for (task, number) in
        theirs.tasks.iter().zip(in_theirs).filter(|(t, _)| spelled.contains(&t.id))
    {
        let whole = task.parent.map(|whole| &theirs.tasks[whole].id);
        let below_renamed = whole.and_then(|whole| {
            Some(format!("{}.{}", renamed.get(whole)?, task.id.strip_prefix(&format!("{whole}."))?))
        });
        let is_new = *number >= base.tasks.len();
        let id = match our_ids.get(number) {
            // An earlier merge gave it another id here, which their other tasks have to follow.
            Some(id)
                if ours_spelled.contains(*id) && (is_new || base.tasks[*number].id == task.id) =>
            {
                (*id).clone()
            }
            None if is_new && (below_renamed.is_some() || ours_spelled.contains(&task.id)) => {
                let id = first_free(below_renamed.as_ref().unwrap_or(&task.id), &used);
                used.insert(id.clone());
                id
            }
            _ => continue,
        };
        renamed.extend((id != task.id).then(|| (task.id.clone(), id)));
    }
    renamed
}

/// `id`, counted up until it is none of `used`.
fn first_free(id: &str, used: &HashSet<String>) -> String {
    let (stem, digits) = split_number(id);
    let (width, first) = (digits.len(), digits.parse::<u32>().unwrap_or(2));
    let mut ids = (u64::from(first)..).map(|number| format!("{stem}{number:0width$}"));
    ids.find(|id| !used.contains(id)).unwrap_or_default()
}

/// The file with each task's own id replaced, and the ids that it comes after.
fn with_ids(bytes: &[u8], queue: &Queue<'_>, renamed: &HashMap<String, String>) -> Vec<u8> {
    let (mut new, mut copied) = (Vec::new(), 0);
    for (task, (own, _)) in queue.tasks.iter().zip(queue.own_spans()) {
        let mut is_named = false;
        new.extend(&bytes[copied..own.start]);
        let in_id = |byte: &u8| byte.is_ascii_alphanumeric() || b".-".contains(byte);
        for run in bytes[own.clone()].chunk_by(|one, next| in_id(one) == in_id(next)) {
            let word = run.trim_end_with(|c| c == '.').to_str().unwrap_or_default();
            let is_own = word == task.id && !std::mem::replace(&mut is_named, true);
            match renamed.get(word).filter(|_| is_own || task.after.iter().any(|id| id == word)) {
                Some(id) => new.extend([id.as_bytes(), &run[word.len()..]].concat()),
                None => new.extend(run),
            }
        }
        copied = own.end;
    }
    [&new, &bytes[copied..]].concat()
}
