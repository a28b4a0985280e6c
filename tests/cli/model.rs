//! Random honest work through real git is never refused and keeps every entry, and a planted loss
//! is always found. `MODEL_SEEDS=500` runs more stories than the usual few.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::sandbox::Sandbox;

const MOVES: usize = 22;

struct Model {
    repo: Sandbox,
    random: TestRng,
    /// The entries that each branch has to hold.
    branches: BTreeMap<String, BTreeSet<usize>>,
    current: String,
    written: usize,
    story: Vec<String>,
}

impl Model {
    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    fn run(&mut self, script: &str) -> String {
        self.story.push(script.to_owned());
        let ran = self.repo.sh(script);
        assert_eq!(ran.code, Some(0), "{}\n{}{}", self.story.join("\n"), ran.stdout, ran.stderr);
        ran.stdout
    }

    fn held(&mut self) -> &mut BTreeSet<usize> {
        self.branches.get_mut(&self.current).unwrap()
    }

    /// Entries end alike and share headings, which is what defeats a merge by lines.
    fn append(&mut self) {
        self.written += 1;
        let number = self.written;
        let script = match self.below(3) {
            0 => format!("printf '\\n## work\\n- entry {number}.\\n- tests pass\\n' >> LOG.md"),
            _ => format!("git scratch log add 'entry {number}.' --next 'go on'"),
        };
        self.run(&format!("{script}; git commit -qam 'Entry {number}'"));
        self.held().insert(number);
    }

    fn attempt(&mut self) {
        let (base, before) = (self.current.clone(), self.held().clone());
        self.run(&format!("git scratch start try{}", self.story.len()));
        self.append();
        let ending = self.below(4);
        if ending < 2 {
            *self.held() = before;
        }
        let finish = format!("git scratch finish -m done; git switch -q {base}");
        self.run(&match ending {
            0 => "git scratch abandon -m no".into(),
            1 => "git scratch retry -m again; git scratch abandon -m no".into(),
            2 => format!("{finish}; git merge -q --no-ff --no-edit -"),
            _ => format!("{finish}; git merge -q --squash -; git commit -qm Squash"),
        });
    }

    fn make_a_move(&mut self) {
        let at = self.below(self.branches.len());
        let (other, theirs) =
            self.branches.iter().nth(at).map(|(k, v)| (k.clone(), v.clone())).unwrap();
        let commit = "git add -A; git commit -q --allow-empty -m Commit";
        match self.below(14) {
            0..=3 => self.append(),
            4 => {
                let (name, held) = (format!("b{}", self.story.len()), self.held().clone());
                self.run(&format!("git switch -qc {name}"));
                self.branches.insert(name.clone(), held);
                self.current = name;
            }
            5 | 6 => {
                self.run(&format!("git switch -q {other}"));
                self.current = other;
            }
            way @ 7..=10 => {
                self.run(&match way {
                    7 => format!("git rebase -q {other}"),
                    8 => format!("git merge -q --squash {other}; {commit}"),
                    _ => format!("git merge -q --no-edit {other}"),
                });
                self.held().extend(theirs);
            }
            11 => drop(self.run(&format!("git scratch log rotate --keep 1; {commit}"))),
            12 => self.attempt(),
            _ => drop(self.run("git push -qf origin HEAD")),
        }
    }

    fn check(&mut self) {
        let text = self.run("git grep -h '^- entry' -- LOG.md .scratch/archive || true");
        for number in self.held().clone() {
            assert!(
                text.contains(&format!("entry {number}.")),
                "{number}\n{}",
                self.story.join("\n")
            );
        }
    }

    fn plant_a_loss(&mut self) {
        self.append();
        let at = self.below(self.branches[&self.current].len());
        let number = *self.held().iter().nth(at).unwrap();
        let files = format!("$(git grep -l 'entry {number}\\.' -- LOG.md .scratch/archive)");
        self.run(&format!("sed -i.bak '/entry {number}\\./d' {files}; git clean -fq"));
        self.run(
            "git commit -qam Loss && exit 1; git commit -qnam Loss; ! git push -qf origin HEAD",
        );
        self.run("git scratch repair; git commit -qm Repair; git push -qf origin HEAD");
    }
}

#[test]
fn honest_work_passes_and_a_planted_loss_is_found() {
    let seeds = std::env::var("MODEL_SEEDS").map_or(6, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &u32::to_le_bytes(seed).repeat(8));
        let (repo, current) = (Sandbox::guarded(), "main".to_owned());
        let branches = BTreeMap::from([(current.clone(), BTreeSet::new())]);
        let story = vec![format!("# seed {seed}")];
        let mut model = Model { repo, random, branches, current, written: 0, story };
        for _ in 0..MOVES {
            model.make_a_move();
        }
        model.check();
        model.run("git scratch verify; git push -qf origin --all");
        assert!(!model.run("git scratch resume").contains(" lost "), "{}", model.story.join("\n"));
        model.plant_a_loss();
        model.check();
    }
}
