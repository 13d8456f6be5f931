# Turns the commented configuration into roff: a run of keys, and then the comment above it.

function flush() {
    if (keys != "") printf "%s%s", keys, comment
    keys = comment = ""
}

/^# ---- / {
    flush()
    gsub(/^# ---- | ----$/, "")
    title = $0
    sub(/\..*/, "", title)
    print ".SH " toupper(title)
    if (sub(/^[^.]*\. /, "")) print
    next
}
title == "" { next }
{ gsub(/-/, "\\-") }
/^# / { comment = comment "\\&" substr($0, 3) "\n" }
/^#+[a-z[]/ {
    sub(/^#+/, "")
    keys = keys (keys == "" ? ".TP" : ".TQ") "\n.B " $0 "\n"
}
/^$/ { flush() }
END { flush() }
