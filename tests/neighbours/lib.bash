# shellcheck shell=bash
#
# What the scripts in this folder share. tests/neighbours.sh starts each at the top of the project,
# with git-scratch on PATH and an empty folder in $WORK. A script first asks for its tools, which
# takes the machine's settings, and then calls `sandbox`, which leaves them behind.
set -Eeuo pipefail
trap 'echo "failed at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR

PROJECT=$PWD
TOOLS=$PROJECT/target/neighbours

fail() {
	echo "failed: $*" >&2
	exit 1
}

# For downloads only: a check that needs a second try has found something.
retry() {
	"$@" || { sleep 5 && "$@"; } || { sleep 20 && "$@"; }
}

# need_apt PACKAGE...
need_apt() {
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
	[ "$(dpkg-query -W -f '${Status}\n' "$@" 2>/dev/null | grep -c 'ok installed')" -lt $# ] || return 0
	[ "$(id -u)" -eq 0 ] || apt=(sudo "${apt[@]}")
	retry "${apt[@]}" update
	retry "${apt[@]}" install --yes --no-install-recommends "$@"
}

# Runs `INSTALLER FOLDER SPEC...` unless it has succeeded before, and leaves the folder in $TOOL.
install_once() {
	local installer=$1 name="${*:2}"
	TOOL=$TOOLS/${name//[^A-Za-z0-9.]/-}
	[ ! -e "$TOOL/.complete" ] || return 0
	rm -rf "$TOOL"
	mkdir -p "$TOOLS"
	retry "$installer" "$TOOL" "${@:2}"
	touch "$TOOL/.complete"
}

# Lefthook's package would put hooks in the repository that npm is started in.
from_npm() (mkdir -p "$1" && cd "$1" && GIT_CEILING_DIRECTORIES=$TOOLS npm install --no-audit --no-fund --prefix "$@")
from_pip() { python3 -m venv "$1" && "$1/bin/pip" install --quiet "${@:2}"; }
from_cargo() { cargo install --quiet --locked --debug --root "$@"; }
from_conda() { rm -rf "$1" && micromamba create --yes --quiet --channel conda-forge --prefix "$@"; }

# need_npm NAME@VERSION..., need_pip NAME==VERSION..., need_cargo NAME@VERSION, need_conda NAME=VERSION...
# Each puts the programs first on PATH.
need_npm() {
	install_once from_npm "$@"
	PATH=$TOOL/node_modules/.bin:$PATH
}
need_pip() {
	install_once from_pip "$@"
	PATH=$TOOL/bin:$PATH
}
need_cargo() {
	install_once from_cargo "$@"
	PATH=$TOOL/bin:$PATH
}
need_conda() {
	install_once from_conda "$@"
	PATH=$TOOL/bin:$PATH
}

# From here on, git and the tools see a new HOME and none of the machine's settings.
sandbox() {
	unset "${!GIT_@}" "${!XDG_@}" "${!GH_@}" "${!GITHUB_@}" CI
	export HOME=$WORK/home GIT_CONFIG_NOSYSTEM=1 GIT_CEILING_DIRECTORIES=$WORK GIT_EDITOR=true
	mkdir -p "$HOME"
	git config --global user.name Test
	git config --global user.email test@example.invalid
	git config --global init.defaultBranch main
	git config --global gc.auto 0
	git config --global maintenance.auto false
	cd "$WORK"
}

# new_repo NAME: changes into $WORK/NAME, which has one commit, pushed to $WORK/NAME.git.
new_repo() {
	echo "== $1"
	git init -q --bare "$WORK/$1.git"
	git init -q "$WORK/$1"
	cd "$WORK/$1"
	echo '# Project' >README.md
	git add README.md
	git commit -qm 'Add a README'
	git remote add origin "$WORK/$1.git"
	git push -qu origin main
}

# exits CODE COMMAND...: leaves both streams in $OUTPUT.
exits() {
	local code=0
	OUTPUT=$("${@:2}" 2>&1) || code=$?
	[ "$code" -eq "$1" ] || fail "${*:2} exited $code, not $1:"$'\n'"$OUTPUT"
}

# said TEXT: the last command given to `exits` printed it.
said() {
	[[ $OUTPUT == *"$1"* ]] || fail "expected \"$1\" in:"$'\n'"$OUTPUT"
}
