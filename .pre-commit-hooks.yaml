# For pre-commit and prek. git-scratch has to be on PATH; see docs/installation.md.
- id: scratch
  name: git scratch (commit)
  description: Refuses a commit that loses log entries or lessons, or adds a secret to them.
  entry: git-scratch hook pre-commit
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
- id: scratch-msg
  name: git scratch (message)
  description: Refuses a change to canon, plan or policy that no marker approves.
  entry: git-scratch hook commit-msg
  language: system
  stages: [commit-msg]
  always_run: true
- id: scratch-push
  name: git scratch (push)
  description: Refuses to push commits that skipped the other hooks and lost something.
  entry: git-scratch hook pre-push
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
