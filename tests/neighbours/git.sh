#!/usr/bin/env bash
# The whole suite again, on the oldest git that is supported, Debian 12's, and on the newest.
# shellcheck source=tests/neighbours/lib.bash
. tests/neighbours/lib.bash

need_apt git
install_once from_conda git=2.56.0

for git in /usr/bin/git "$TOOL/bin/git"; do
	# Only git changes: the folder it comes from holds other programs too.
	ln -sf "$git" "$WORK/git"
	"$git" --version
	PATH=$WORK:$PATH cargo test --locked --quiet --test cli
done
