#!/bin/sh
# Builds git-scratch, and installs it with its manual pages and shell completions.
set -eu

usage() {
	cat <<-EOF
		usage: ./install.sh [--prefix DIR] [REPO]

		Builds git-scratch, and installs it under DIR, which is ~/.local by default.
		With REPO, it then guards that repository and prints its recovery prelude.
	EOF
}

die() {
	printf 'install.sh: %s\n' "$*" >&2
	exit 2
}

prefix=${HOME:+$HOME/.local} repo=
while [ $# -gt 0 ]; do
	case $1 in
	-h | --help) usage && exit ;;
	--prefix=*) prefix=${1#*=} ;;
	--prefix)
		[ $# -gt 1 ] || die "--prefix needs a folder"
		prefix=$2
		shift
		;;
	-*) die "unknown option $1; see ./install.sh --help" ;;
	'') die "the name of the repository is empty" ;;
	*)
		[ -z "$repo" ] || die "give one repository, and run \`git scratch init\` in the others"
		repo=$1
		;;
	esac
	shift
done

# All that can be wrong is found before the build, which takes minutes.
command -v git >/dev/null || die "git is missing; install version 2.39 or later"
command -v cargo >/dev/null ||
	die "Rust is missing: PATH has no cargo. Install it from https://rustup.rs, and run this again"
[ -z "$repo" ] || [ "$(git -C "$repo" rev-parse --is-inside-work-tree)" = true ] ||
	die "$repo is not the work tree of a git repository; name one, or run \`git init\` there"
# shellcheck disable=SC2088 # the shell leaves the ~ of --prefix=~/DIR to us
case $prefix in
'') die "say where to install, with --prefix DIR" ;;
'~' | '~/'*) prefix=$HOME${prefix#?} ;;
esac
{ mkdir -p -- "$prefix/bin" "$prefix/share" && [ -w "$prefix/bin" ] && [ -w "$prefix/share" ]; } ||
	die "cannot write to $prefix; choose another place with --prefix DIR"
prefix=$(CDPATH='' cd -- "$prefix" && pwd)
users_path=$PATH
PATH=$prefix/bin:$PATH

(CDPATH='' cd -- "$(dirname -- "$0")" && cargo install --locked --force --no-track --path . --root "$prefix") ||
	die "the build failed. If Rust is too old, run \`rustup update\`"

completions() {
	mkdir -p "$prefix/share/${2%/*}"
	"$prefix/bin/git-scratch" completions "$1" >"$prefix/share/$2"
}
"$prefix/bin/git-scratch" manual "$prefix/share/man/man1"
completions bash bash-completion/completions/git-scratch
completions zsh zsh/site-functions/_git-scratch
completions fish fish/vendor_conf.d/git-scratch.fish
printf 'Installed git-scratch in %s, with manual pages and completions\n' "$prefix/bin" >&2

status=0
if [ -n "$repo" ]; then
	git -C "$repo" scratch init >&2 || status=$?
	# Exit code 1 leaves a repository that can be read, and a message that says what is left to do.
	[ "$status" -gt 1 ] || git -C "$repo" scratch resume || status=$?
fi

# Last, so that it does not scroll away.
found=$(PATH=$users_path && command -v git-scratch) || :
# shellcheck disable=SC3013 # every sh has -ef
if [ -z "$found" ]; then
	printf '%s\n' "" "warning: $prefix/bin is not on PATH. The hooks work, but \`git scratch\` will not be found." \
		"Add this to your shell's profile:" "  export PATH=\"$prefix/bin:\$PATH\"" >&2
elif ! [ "$found" -ef "$prefix/bin/git-scratch" ]; then
	printf '%s\n' "" "warning: \`git scratch\` runs another copy, $found." \
		"Remove that one, or put $prefix/bin first on PATH." >&2
fi
exit "$status"
