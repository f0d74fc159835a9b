# Bash completion for divvy. It reads the program's own help, so it fits any version.
# shellcheck shell=bash

_divvy_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

# Prints the subcommands in a usage line such as "pause|resume JOB | priority JOB N".
_divvy_verbs() {
    sed -nE '1 { s/^Usage: divvy [^ ]+ /|/; s/\[[^]]*\]|\([^)]*\)//g; p }' <<<"$1" |
        grep -oE '\| ?[a-z][a-z-]*' | tr -d '| '
}

# Completes an option's value. Bash offers file names only for FILE, DIR and PROGRAM.
_divvy_value() {
    case $1 in
    FILE | DIR | PROGRAM) compopt -o default 2>/dev/null ;;
    D) _divvy_offer 'auto gpu opencl cpu' "$2" ;;
    *\|*) _divvy_offer "${1//|/ }" "$2" ;;
    esac
}

_divvy() {
    local divvy=${1/#\~\//$HOME/} word=$2 before=$3 help value search first
    local -x COLUMNS=1000 # No line of the help is wrapped.
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
        help=$("$divvy" --help 2>/dev/null | sed -nE '/^SEARCH:/q; s/^  ([a-z][a-z-]*) .*/\1/p')
        _divvy_offer "$help --help --version" "$word"
        return
    fi
    help=$("$divvy" help "${COMP_WORDS[1]}" 2>/dev/null) || return
    first=$(_divvy_verbs "$help"; sed -nE 's/^  ([a-z][a-z-]*) .*/\1/p' <<<"$help")
    search=$(printf '%s\n' "${COMP_WORDS[@]:2:COMP_CWORD-2}" | grep -m1 -xF -e "${first:-|}")
    [[ $search ]] && help=$("$divvy" help "${COMP_WORDS[1]}" "$search" 2>/dev/null)

    # Bash splits --name=value into three words.
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    value=$(awk -v name="$before" '/^  --[^ ]+ [^ ]/ && $1 == name { print $2; exit }' <<<"$help")
    if [[ $value ]]; then
        _divvy_value "$value" "${word#=}"
        return
    fi

    if [[ $word == -* ]]; then
        _divvy_offer "--help $(awk '/^  --/ { print $1 }' <<<"$help")" "$word"
    elif [[ $first && ! $search ]]; then
        _divvy_offer "$first" "$word"
    else
        compopt -o default 2>/dev/null
    fi
    return 0
}

complete -F _divvy divvy
