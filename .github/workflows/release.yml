# Pushing a tag such as v0.1.0 builds an archive for each platform, and drafts a release.
name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      NAME: git-scratch-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Install Rust
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET"
          rustup default stable

      # The archive is laid out like a prefix: bin/ and share/.
      - name: Build
        run: CARGO_BUILD_TARGET=$TARGET ./install.sh --prefix "$NAME"

      - name: Guard a repository
        run: |
          PATH=$PWD/$NAME/bin:$PATH
          test "$(git scratch --version)" = "git-scratch ${GITHUB_REF_NAME#v}"
          git init "$RUNNER_TEMP/trial"
          cd "$RUNNER_TEMP/trial"
          git config user.name Trial
          git config user.email trial@example.invalid
          git scratch init
          git scratch log add "a first entry"
          git commit -am "Add an entry"
          echo >LOG.md
          if git commit -am "Lose it"; then exit 1; fi
          git scratch repair
          git scratch resume | grep "a first entry"

      - name: Pack
        run: |
          mkdir -p dist "$NAME/share/doc/git-scratch"
          cp -R LICENSE README.md docs "$NAME/share/doc/git-scratch/"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$NAME.zip" "$NAME"
          else
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true

      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum git-scratch-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes git-scratch-* SHA256SUMS
