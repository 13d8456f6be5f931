# Turns a --help text into roff. With `command` it is that command's section, and leaves out the
# options that `common` names.

function roff(text) {
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/`/, "\\(ga", text)
    gsub(/'/, "\\(aq", text)
    return "\\&" text
}

function heading(title) {
    print command == "" ? ".SH " toupper(title) : ".SS " title
}

function end_block() {
    if (verbatim) print ".EE"
    verbatim = 0
}

NR == 1 {
    sub(/^[Uu]sage: /, "")
    print command == "" ? ".SH SYNOPSIS" : ".SH COLLIDE " toupper(command)
    print ".B " roff($0)
    next
}
NR == 2 && command == "" { heading("Description"); next }
/^$/ { end_block(); section = ""; paragraph = 1; next }
/^([A-Z][a-z]+( [a-z]+)?|Options,.*):$/ {
    match($0, /^[^,:]*/)
    section = substr($0, 1, RLENGTH)
    if (section != "Options") heading(section)
    paragraph = 0
    next
}

# An option, with the name of its value in capitals, and then what it does.
(section == "" || section == "Options") && match($0, /^  +(-[a-z], )?--[a-z-]+/) {
    name = substr($0, 1, RLENGTH)
    rest = substr($0, RLENGTH + 1)
    value = match(rest, /^ [A-Z][^ a-z]*( |$)/) ? substr(rest, 2, RLENGTH - 1) : ""
    rest = substr(rest, length(value) + 1)
    sub(/^ +/, "", name)
    sub(/^ +/, "", rest)
    if (index(" " common " ", " " substr(name, index(name, "--")) " ")) next
    if (!options++) heading("Options")
    print ".TP\n\\fB" roff(name) "\\fR \\fI" roff(value) "\\fR\n" roff(rest)
    paragraph = 0
    next
}
section == "Commands" {
    print ".TP\n.B " $1
    sub(/^ +[a-z]+ +/, "")
}
section != "" && section != "Options" && section != "Commands" {
    if (!verbatim++) print ".EX"
    print roff(substr($0, 3))
    next
}
{
    if (paragraph) print ".PP"
    paragraph = 0
    sub(/^ +/, "")
    print roff($0)
}
END { end_block() }
