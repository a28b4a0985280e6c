"""Repositories to measure on. Each commit adds to the log and edits one source file."""

import random
import subprocess
from functools import cache
from pathlib import Path

WORDS = "fix add parse index tree test cache plan hook check read walk merge note".split()
ON_BRANCH = 20


def sh(folder: Path, script: str) -> None:
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def counted(text: str) -> bytes:
    return f"data {len(text)}\n{text}\n".encode()


def source_file(number: int, revision: int) -> bytes:
    path = f"src/d{number // 2500:02}/e{number // 50 % 50:02}/f{number:06}.txt"
    lines = (f"file {number} line {n} rev {revision * (n == revision % 12)}\n" for n in range(12))
    return f"M 100644 inline {path}\n".encode() + counted("".join(lines))


@cache
def repository(files: int, commits: int, repack: bool = True) -> Path:
    """On the branch `work`, after `git scratch init`. The log has a line for each commit."""
    folder = Path(f"repo-{files}-{commits}").resolve()
    sh(Path(), f"git init -q {folder.name}")
    chance = random.Random(1)
    importer = ["git", "-c", "pack.compression=1", "fast-import", "--quiet"]
    with subprocess.Popen(importer, cwd=folder, stdin=subprocess.PIPE) as git:
        assert git.stdin
        write = git.stdin.write
        # The importer compares a blob only with the one before it, so the log's versions go first.
        log = "# Log\n"
        for n in range(1, commits + 1):
            log += f"- {n:05} {chance.getrandbits(32):08x} {' '.join(chance.choices(WORDS, k=8))}\n"
            write(f"blob\nmark :{n}\n".encode() + counted(log))
        for n in range(1, commits + 1):
            write(f"commit refs/heads/work\ncommitter B <b@example.invalid> {1700000000 + n} +0000\n".encode())
            write(counted(f"step {n}") + f"M 100644 :{n} LOG.md\n".encode())
            if n == 1:
                write(b"M 100644 inline plan.md\n" + counted("".join(f"- [ ] task {t}\n" for t in range(30))))
            for number in range(files) if n == 1 else [chance.randrange(files)]:
                write(source_file(number, n))
    if repack:
        sh(folder, "git repack -adfq")
    sh(folder, f"git checkout -qf work; git branch main HEAD~{ON_BRANCH}; git scratch init")
    # A file as new as the index is read whole by every `git status`.
    sh(folder, "sleep 2; git update-index -q --really-refresh; git status")
    return folder


def with_entries(entries: int) -> Path:
    folder = Path(f"entries-{entries}").resolve()
    sh(Path(), f"git init -q {folder.name}")
    text = (f"\n## 2026-01-01 entry {n}\n- did thing {n}\n- next: thing {n + 1}\n" for n in range(entries))
    (folder / "LOG.md").write_text("# Log\n" + "".join(text))
    sh(folder, "git scratch init")
    return folder


def with_steps(steps: int) -> Path:
    """A plan as planning-with-files writes it, of which the first half is done."""
    folder = Path(f"steps-{steps}").resolve()
    sh(Path(), f"git init -q {folder.name}")
    status = ["complete", "pending"]
    text = (f"\n### Phase {n + 1}: Part {n}\n- **Status:** {status[n * 2 // steps]}\n" for n in range(steps))
    (folder / "task_plan.md").write_text("# Plan\n" + "".join(text))
    sh(folder, "git add -A; git commit -qm Plan; git scratch init")
    return folder


def with_features(features: int, flags: str = "") -> Path:
    """Folders as spec-kit makes them, each with open work, after `git scratch init`."""
    folder = Path(f"features-{features}{flags}").resolve()
    sh(Path(), f"git init -q {folder.name}")
    tasks = "".join(f"- [{'x' if n < 10 else ' '}] T{n:03} {' '.join(WORDS)}\n" for n in range(30))
    for n in range(features):
        feature = folder / f"specs/{n:03}-feature"
        feature.mkdir(parents=True)
        for name, text in [("spec", "A goal.\n"), ("plan", "A design.\n"), ("tasks", tasks)]:
            (feature / f"{name}.md").write_text(f"# Feature {n}\n\n{text}")
    sh(folder, f"echo 1 > code; git add -A; git commit -qm Features; git scratch init {flags}; git repack -adq")
    sh(folder, "sleep 2; git update-index -q --really-refresh; git status")
    return folder


def with_attempts(attempts: int) -> Path:
    folder = Path(f"attempts-{attempts}").resolve()
    sh(Path(), f"git init -q {folder.name}")
    sh(folder, "git scratch init")
    for n in range(attempts):
        sh(folder, f"git scratch start try-{n}; git scratch abandon -m 'way {n} failed'")
    return folder


def with_rewritten_notes(megabytes: int, is_loss: bool) -> Path:
    """A working file of dated entries, with a version staged in which each line has another word."""
    folder = Path(f"living-{megabytes}-{is_loss}").resolve()
    sh(Path(), f"git init -q {folder.name}")
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices("abcdefghiklmnoprstu", k=chance.randint(2, 9))) for _ in range(5000)]

    def line() -> str:
        return f"- {' '.join(chance.choices(vocabulary, k=12))} today\n"

    entries = [f"\n## 2026-01-01 entry {n} today\n" + "".join(line() for _ in range(5)) for n in range(megabytes * 2200)]
    (folder / ".scratch.toml").write_text('version = 2\n[log]\npath = "notes.md"\npolicy = "living"\n')
    (folder / "notes.md").write_text("# Notes\n" + "".join(entries))
    sh(folder, "git add -A; git commit -qm Notes")
    (folder / "notes.md").write_text("# Notes\n" + "".join(entries[int(is_loss) :]).replace("today", "earlier"))
    sh(folder, "git add -A")
    return folder
