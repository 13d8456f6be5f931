# awk -f expect.awk SCENARIO TRANSCRIPT: fails unless the scenario's "#=" lines are met, in order.
function matches(expected,    words, count, i) {
    count = split(expected, words, " ")
    for (i = 2; i <= count; i++) {
        if (words[i] ~ /^-?[0-9]/) {
            if ($(i - 1) !~ /^-?[0-9]/ || ($(i - 1) - words[i]) ^ 2 > 0.001 ^ 2) return 0
        } else if (words[i] != "*" && words[i] != $(i - 1)) {
            return 0
        }
    }
    return 1
}

FILENAME == ARGV[1] {
    if ($1 == "#=") {
        expectations[++total] = $0
        lines[total] = FNR
    }
    next
}

met < total && matches(expectations[met + 1]) { met++ }

END {
    if (met < total) {
        printf "%s:%d: not in the transcript: %s\n", ARGV[1], lines[met + 1], expectations[met + 1]
        exit 1
    }
}
