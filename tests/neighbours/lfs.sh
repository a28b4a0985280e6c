#!/usr/bin/env bash
# Git LFS uploads its objects from its pre-push hook. Without that, a push succeeds and loses them.
# shellcheck source=tests/neighbours/lib.bash
. tests/neighbours/lib.bash

need_apt git-lfs
sandbox
git lfs install --skip-repo

is_uploaded() {
	[ -n "$(find "$PWD.git" -type f -name "$(sha256sum <data.bin | cut -d ' ' -f 1)")" ]
}

add_data() {
	git lfs track '*.bin'
	echo "$1" >data.bin
	git add -A
	git commit -qm "$1" --no-verify
}

check() {
	printf '\n## One\n- kept\n' >>LOG.md
	add_data 'Add data'
	exits 0 git push -q
	is_uploaded || fail "the push uploaded no object"

	echo '# Log' >LOG.md
	add_data 'Lose the log'
	exits 1 git push -q
	said LOG.md
	if is_uploaded; then fail "a refused push uploaded its object"; fi
	git reset -q --hard HEAD~
	exits 0 git scratch doctor
}

new_repo lfs-first
git lfs install --local
git scratch init
check
git scratch uninstall
add_data 'Add data after uninstall'
git push -q
is_uploaded

# Git LFS finds a pre-push hook in place, and leaves it.
new_repo lfs-last
git scratch init
check

new_repo lfs-then-team
git lfs install --local
git scratch init
git scratch install --hooks-dir .githooks
check

new_repo team-then-lfs
git scratch install --hooks-dir .githooks
git scratch init
check
