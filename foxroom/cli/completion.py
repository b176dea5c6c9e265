"""Completion for bash, zsh and fish.

Click's own needs bash 4.4, which macOS lacks, breaks a member's name at a colon, and cannot tell ROOM from ID in
`[ROOM] ID`. So each shell hands its line to `complete-line`, which prints a word and what it stands for on each line.
"""

import re
import shlex

import click

from foxroom.cli.call import Call, command
from foxroom.cli.completion_words import Cursor
from foxroom.core.text import first_line

_SCRIPTS = {
    "bash": """\
_foxroom() {
    local line=${COMP_LINE:0:COMP_POINT} found word rest
    local typed=${line##*[[:space:]]}
    COMPREPLY=()
    found=$("$1" complete-line -- "$line" 2>/dev/null) || { compopt -o default 2>/dev/null; return 0; }
    # Bash replaces only what follows the last colon or equals sign.
    while read -r word rest; do
        [ -z "$word" ] || COMPREPLY+=("${word:${#typed}-${#2}}")
    done <<<"$found"
}
complete -F _foxroom foxroom""",
    "zsh": """\
#compdef foxroom
_foxroom() {
    local found word rest
    local -a described
    found=$(${words[1]} complete-line -- "${words[1,CURRENT-1]} $PREFIX" 2>/dev/null) || { _files; return }
    while IFS=$'\\t' read -r word rest; do
        [[ -z $word ]] || described+=("${word//:/\\\\:}${rest:+:$rest}")
    done <<<"$found"
    _describe foxroom described
}
if [[ $funcstack[1] == _foxroom ]]; then _foxroom "$@"; else compdef _foxroom foxroom; fi""",
    "fish": """\
function __foxroom_complete
    foxroom complete-line -- (commandline --current-process --cut-at-cursor | string collect) 2>/dev/null
    or __fish_complete_path (commandline --current-token)
end
complete --command foxroom --no-files --keep-order --arguments '(__foxroom_complete)'""",
}
_SAFE_WORD = re.compile(r"[\w.:@%+/=-]+")  # another program's member may be called anything


@command("completion", "completion zsh")
@click.argument("shell", type=click.Choice(list(_SCRIPTS)))
def completion(call: Call, shell: str) -> None:
    """Print the script that completes commands, rooms, members and ids.

    In ~/.bashrc or ~/.zshrc (after compinit): eval "$(foxroom completion bash)", or zsh. For fish, in config.fish:
    foxroom completion fish | source
    """
    call.show({"id": shell, "script": _SCRIPTS[shell]}, lambda found: found["script"])


@command("complete-line")
@click.argument("line")
def complete_line(call: Call, line: str) -> None:
    """Print what the line's last word may be. It exits with 1 where that is a path."""
    context = click.get_current_context()
    try:
        *before, typed = shlex.split(f"{line}\0")[1:]
    except ValueError:  # within quotes, or still the program's name
        return
    cursor = Cursor(call, context.find_root(), before)
    found = dict(cursor.candidates(typed := typed.removesuffix("\0")))
    if cursor.wants_a_path:
        context.exit(1)
    words = [word for word in found if word.startswith(typed) and _SAFE_WORD.fullmatch(word)]
    call.show(words, lambda _: (f"{word}\t{first_line(found[word], 60)}".rstrip() for word in words))
