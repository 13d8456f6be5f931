# Completion for collide and collided. It asks them what they take, so it is never out of date.

_collide_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "${COMP_WORDS[COMP_CWORD]}")
}

# The long options of the help text on standard input.
_collide_options() {
    sed -nE 's/^ +(-[a-z], )?(--[a-z-]+).*/\2/p'
}

# Where neither function offers anything, the shell offers files.
_collide() {
    local program=$1 word=$2 previous=$3 commands command=() index
    case $previous in
    --as) _collide_offer "mesh solid hull" && return ;;
    --motion) _collide_offer "swept discrete static" && return ;;
    --up) _collide_offer "x y z -x -y -z" && return ;;
    esac
    commands=$("$program" --help 2>/dev/null | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p')
    for ((index = 1; index < COMP_CWORD && ${#command[@]} == 0; index++)); do
        if [[ $'\n'$commands$'\n' == *$'\n'"${COMP_WORDS[index]}"$'\n'* &&
            ${COMP_WORDS[index - 1]} != @(-w|--world|=) ]]; then
            command=("${COMP_WORDS[index]}")
        fi
    done
    if [[ $word == -* ]]; then
        _collide_offer "$("$program" "${command[@]}" --help 2>/dev/null | _collide_options)"
    elif ((${#command[@]} == 0)); then
        _collide_offer "$commands"
    fi
}

_collided() {
    local program=$1 word=$2 previous=$3
    if [[ $previous == --log-format ]]; then
        _collide_offer "text json"
    elif [[ $previous == --log-level ]]; then
        _collide_offer "error warning info debug"
    elif [[ $word == -* ]]; then
        _collide_offer "$("$program" --help 2>/dev/null | _collide_options)
            $("$program" --check-config 2>/dev/null | sed -nE '/^\[/q; y/_/-/; s/^([a-z-]+) =.*/--\1/p')"
    fi
}

complete -o default -F _collide collide
complete -o default -F _collided collided
