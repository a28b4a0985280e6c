# usage: zsh tab.zsh SHELL LINE
#
# Types LINE and a Tab into SHELL, on a terminal, and prints the line as it then stands.
zmodload zsh/zpty
zpty shell TERM=xterm timeout --foreground 60 $1 -i
zpty -r shell seen '*ready> *'
# Ctrl-A goes to the start of the line, where a command is put that prints the rest.
zpty -w shell $2$'\t\C-a''show() { echo "[$*]"; exit; }; show '
zpty -r shell
