# Checks the agent's notes in every pull request, and marks the lines of each finding.
# Copy it to .github/workflows/, set the two repository variables that it names, and make
# "notes" a required check.
name: Agent notes

on: pull_request

permissions:
  contents: read

jobs:
  notes:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/.cargo/bin/git-scratch
          key: git-scratch-${{ runner.os }}-${{ vars.GIT_SCRATCH_REV }}

      # Before the checkout, so that nothing in the pull request can change what is built.
      - name: Install git-scratch
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          URL: ${{ vars.GIT_SCRATCH_URL }} # where you got git-scratch from
          REV: ${{ vars.GIT_SCRATCH_REV }} # a commit of it
        run: cargo install --locked --git "$URL" --rev "$REV" git-scratch

      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false

      - name: Verify
        run: git scratch verify "origin/$GITHUB_BASE_REF..HEAD" --annotate
