#!/usr/bin/env bash
# Presses Tab after `git scratch` in real bash, zsh and fish, each with its own git completion.
# shellcheck source=tests/neighbours/lib.bash
. tests/neighbours/lib.bash

need_apt git bash-completion zsh fish
sandbox
share=$HOME/.local/share
mkdir -p "$share"/{bash-completion/completions,zsh/site-functions,fish/vendor_conf.d}
git scratch completions bash >"$share/bash-completion/completions/git-scratch"
git scratch completions zsh >"$share/zsh/site-functions/_git-scratch"
git scratch completions fish >"$share/fish/vendor_conf.d/git-scratch.fish"

echo "PS1='ready> '; . /usr/share/bash-completion/bash_completion" >"$HOME/.bashrc"
echo "PS1='ready> '; bindkey -e; fpath+=($share/zsh/site-functions); autoload -U compinit; compinit -u" >"$HOME/.zshrc"

# completes LINE WORD: a Tab at the end of LINE makes its last word WORD, in every shell.
completes() {
	for shell in bash zsh; do
		exits 0 zsh "$PROJECT/tests/neighbours/completions/tab.zsh" "$shell" "$1"
		said "[${1% *} $2]"
	done
	exits 0 fish -c "complete --do-complete '$1'"
	said "$2"
}

new_repo project
completes 'git scratch doc' doctor
completes 'git scratch log sh' show
completes 'git scratch log show --js' --json
completes 'git scratch install --str' --strict
completes 'git -C . scratch unins' uninstall
completes 'git-scratch install --hoo' --hooks-dir
