"""The measurements of tests/bench.sh. Rivals take turns, and each figure is a median."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable, NamedTuple

from attempts import with_ended_attempts
from repos import repository, sh, with_attempts, with_entries, with_features, with_rewritten_notes, with_steps

SHELL_HOOK = """#!/bin/sh
removed=$(git diff --cached --numstat -- LOG.md | cut -f2)
[ "${removed:-0}" -eq 0 ]
"""
BY_HAND = "cat plan.md; tail -n 50 LOG.md; git status; git diff main --stat"
APPEND = "echo '- one more line' >> LOG.md; git add LOG.md"
missed: list[str] = []


class Run(NamedTuple):
    folder: Path
    words: list[str]
    exits: int = 0
    before: str = ""
    stdin: str = os.devnull

    def milliseconds(self) -> float:
        if self.before:
            sh(self.folder, self.before)
        with open(self.stdin) as stdin:
            started = time.perf_counter()
            ran = subprocess.run(self.words, cwd=self.folder, stdin=stdin, capture_output=True)
            elapsed = time.perf_counter() - started
        assert ran.returncode == self.exits, (self.words, ran.stderr)
        return elapsed * 1000

    def megabytes(self) -> float:
        """The peak of its largest process. A child of Python would start at Python's own size."""
        timed = ["/usr/bin/time", "-f", "%M", *self.words]
        ran = subprocess.run(timed, cwd=self.folder, capture_output=True, text=True)
        return int(ran.stderr.split()[-1]) / 1024


def medians(rounds: int, *runs: Run) -> list[float]:
    # Writing out the repositories that were just made would take a core from the rivals.
    os.sync()
    times = [[run.milliseconds() for run in runs] for _ in range(rounds + 1)]
    return [statistics.median(column[1:]) for column in zip(*times)]


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def head(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def within(name: str, value: float, limit: float | None) -> None:
    if limit is not None and value > limit:
        missed.append(f"{name}: {value:.2f} is over {limit}")


def scratch(folder: Path, line: str, exits: int = 0) -> Run:
    return Run(folder, ["git", "scratch", *line.split()], exits)


def compare(name: str, ours: Run, theirs: Run, rounds: int, target: float | None, memory: int) -> None:
    own, baseline = medians(rounds, ours, theirs)
    peak = ours.megabytes()
    goal = f"{target}×" if target else "none"
    row(name, f"{own:,.1f} ms", f"{baseline:,.1f} ms", f"{own / baseline:.2f}×", goal, f"{peak:.0f} MB")
    within(name, own / baseline, target)
    within(f"{name}, MB", peak, memory)


def targets() -> None:
    hook = Path("shell-hook").resolve()
    hook.write_text(SHELL_HOOK)
    hook.chmod(0o755)
    small, large = repository(200, 200), repository(100_000, 20_000, False)
    head("Work", "git scratch", "Baseline", "Ratio", "Target", "Memory")
    for size, folder, rounds, limits in [("200", small, 201, (1.0, 1.0)), ("100,000", large, 21, (0.5, 0.65))]:
        sh(folder, APPEND)
        ours, theirs = Run(folder, [".git/hooks/pre-commit"]), Run(folder, [str(hook)])
        compare(f"`pre-commit`, {size} files", ours, theirs, rounds, limits[0], 50)
        sh(folder, "git reset -q --hard; sleep 2; git update-index -q --really-refresh; git status")
        ours, theirs = scratch(folder, "resume"), Run(folder, ["sh", "-c", BY_HAND])
        compare(f"`resume`, {size} files", ours, theirs, rounds, limits[1], 300)
    for size, folder, rounds, target in [("200", repository(200, 5001), 3, 0.1), ("100,000", large, 1, None)]:
        ours = scratch(folder, "verify --log LOG.md HEAD~5000..")
        theirs = Run(folder, ["git", "log", "--numstat", "HEAD~5000..", "--", "LOG.md"])
        compare(f"`verify --log`, 5,000 commits, {size} files", ours, theirs, rounds, target, 300)


def commit() -> None:
    hook = Path("shell-hook").resolve()
    hook.write_text(SHELL_HOOK)
    hook.chmod(0o755)
    local = f"{{id: log, name: log, entry: {hook}, language: system, pass_filenames: false}}"
    framework = f"echo 'repos: [{{repo: local, hooks: [{local}]}}]' > .pre-commit-config.yaml; git add -A"
    setups = {
        "no hook": "true",
        "git scratch": "git scratch install",
        "prek": f"{framework}; prek install",
        "lefthook": f"echo 'pre-commit: {{commands: {{log: {{run: {hook}}}}}}}' > lefthook.yml; lefthook install",
        "husky": f"husky; echo {hook} > .husky/pre-commit",
        "pre-commit": f"{framework}; pre-commit install",
    }
    runs = []
    for number, setup in enumerate(setups.values()):
        folder = Path(f"commit-{number}").resolve()
        sh(Path(), f"git clone -q {repository(200, 200)} {folder.name}; cd {folder.name}; {setup}")
        runs.append(Run(folder, ["git", "commit", "-qm", "More"], before=APPEND))
    head("A whole `git commit`, 200 files", "Time")
    for name, taken in zip(setups, medians(31, *runs)):
        row(name, f"{taken:.1f} ms")


def features() -> None:
    guarded, plain = with_features(500), with_features(500, "--no-detect")
    head("500 feature folders", "git scratch", "Baseline", "Ratio", "Target", "Memory")
    compare("`resume`, against `git status`", scratch(guarded, "resume"), Run(guarded, ["git", "status"]), 51, 8, 50)
    change = "echo more >> code; git add code"
    ours, theirs = (Run(folder, ["git", "commit", "-qm", "More"], before=change) for folder in (guarded, plain))
    own, baseline = medians(51, ours, theirs)
    name = "A commit to no notes, against one where they are not guarded"
    row(name, f"{own:.1f} ms", f"{baseline:.1f} ms", f"{own / baseline:.2f}×", "1.1×", "")
    within(name, own / baseline, 1.1)


def agents() -> None:
    folder = repository(200, 200)
    last = (folder / "LOG.md").read_text().splitlines()[-1]
    edit = f'"file_path": "{folder}/LOG.md", "old_string": "{last}", "new_string": "{last}\\n- more"'
    calls = [
        ("`hook session-start`", "session-start", '"source": "startup"'),
        ("`hook pre-tool`, an edit of the log", "pre-tool", f'"tool_name": "Edit", "tool_input": {{{edit}}}'),
        ("`hook pre-tool`, a shell command", "pre-tool", '"tool_name": "Bash", "tool_input": {"command": "make"}'),
    ]
    head("Agent hook, 200 files", "Time added")
    for name, hook, fields in calls:
        Path("call.json").write_text(f'{{"cwd": "{folder}", {fields}}}')
        own, nothing = medians(101, Run(folder, ["git-scratch", "hook", hook], stdin="call.json"), Run(folder, ["true"]))
        row(name, f"{own - nothing:.1f} ms")
        within(name, own - nothing, 10)


def loop() -> None:
    """The loop's own cost: from one agent's exit to the next one's start, commit and check included."""
    steps = "".join(f"{number}. Make part {number}\n" for number in range(1, 502))
    now = "date +%s%N"
    agent = f"{now} >> ../began; echo x > part-$GIT_SCRATCH_ITEM; git scratch step done $GIT_SCRATCH_ITEM --evidence made; {now} >> ../ended"
    head("A turn of `run`, 200 files", "Turns 2 to 21", "Turns 481 to 500", "Baseline: `git add` and `git commit`")
    for number, flags in enumerate(["", "--commit", "--commit --check true"]):
        folder = Path(f"loop-{number}/repo").resolve()
        sh(Path(), f"git clone -q {repository(200, 200)} {folder}")
        (folder.parent / "plan.md").write_text(f"# Make the parts\n\n{steps}")
        sh(folder, "git rm -q plan.md; git commit -qm 'Drop the plan'; git scratch install; git scratch start --plan ../plan.md")
        Run(folder, ["git", "scratch", "run", "--max-turns", "501", *flags.split(), "--", "sh", "-c", agent]).milliseconds()
        began, ended = ([int(time) for time in (folder.parent / name).read_text().split()] for name in ["began", "ended"])
        gaps = [(start - end) / 1e6 for end, start in zip(ended, began[1:])]
        early, late = statistics.median(gaps[1:21]), statistics.median(gaps[480:500])
        by_hand = Run(folder, ["sh", "-c", "git add -A && git commit -qm More"], before="echo '- more' >> LOG.md")
        row(f"`run {flags}`".replace(" `", "`"), f"{early:.0f} ms", f"{late:.0f} ms", f"{medians(11, by_hand)[0]:.0f} ms")
        within(f"a turn of run {flags}", max(early, late), 100)


def growth() -> None:
    entries, attempts = (with_entries(6000), with_entries(60_000)), (with_attempts(20), with_attempts(200))
    for folder in entries:
        sh(folder, APPEND)
    commits = repository(200, 500), repository(200, 5001)
    head("With ten times the input", "Time", "Memory")
    for what, folders, lines in [
        ("6,000 to 60,000 entries", entries, ["hook pre-commit", "resume", "search thing"]),
        ("500 to 5,000 commits", commits, ["verify --log LOG.md"]),
        ("300 to 3,000 steps with a status", (with_steps(300), with_steps(3000)), ["plan show", "resume"]),
        ("20 to 200 attempts", attempts, ["resume", "attempt list"]),
    ]:
        for line in lines:
            runs = [scratch(folder, line) for folder in folders]
            (short, long), (low, high) = medians(5, *runs), [run.megabytes() for run in runs]
            row(f"`{line}`, {what}", f"{short:.0f} to {long:.0f} ms", f"{low:.0f} to {high:.0f} MB")
            # Caches make a tenfold input cost a little more than ten times.
            within(f"{line}, {what}", max(long / short, high / low), 12)
    ended_attempts()


def ended_attempts() -> None:
    folders = with_ended_attempts(100), with_ended_attempts(1000)
    head("Finished and abandoned attempts", "100 of each", "1,000 of each", "Target")
    for line in ["attempt list", "report", "search cache", "preflight cache", "repair"]:
        short, long = medians(5, *(scratch(folder, line) for folder in folders))
        row(f"`{line}`", f"{short:,.0f} ms", f"{long:,.0f} ms", "1,000 ms")
        within(f"{line}, 2,000 attempts", max(long / 1000, long / short / 12), 1)


def living() -> None:
    head("`living`, a file in which every line was reworded", "1 MB", "10 MB", "Target")
    for name, is_loss in [("nothing is lost", False), ("an entry is lost", True)]:
        runs = [scratch(with_rewritten_notes(size, is_loss), "hook pre-commit", int(is_loss)) for size in (1, 10)]
        small, large = medians(5, *runs)
        row(name, f"{small:.0f} ms", f"{large:,.0f} ms", "200 ms for 1 MB")
        within(f"living, {name}", small, 200)
        within(f"living, {name}, ten times the input", large / small, 15)


def limits() -> None:
    head("Refusal, under a 2 GB cap", "Time", "Lines")
    folder = with_entries(60_001)
    for name, harm in [
        ("All 60,000 entries rewritten", "sed -i s/did/undid/ LOG.md"),
        ("A log of 200 MB", "yes 'a line of the log' | head -c 200000000 > LOG.md"),
    ]:
        sh(folder, f"{harm}; git add LOG.md")
        run = Run(folder, ["sh", "-c", "ulimit -v 2000000; git commit -m x 2> ../refusal"], exits=1)
        taken, lines = medians(3, run)[0], len(Path("refusal").read_text().splitlines())
        row(name, f"{taken:,.0f} ms", str(lines))
        within(name, max(taken / 5000, lines / 24), 1)


PARTS: dict[str, Callable[[], None]] = {part.__name__: part for part in [targets, commit, features, agents, loop, growth, living, limits]}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(f"usage: tests/bench.sh [{'] ['.join(PARTS)}]")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
    sys.exit("\n".join(missed) or None)
