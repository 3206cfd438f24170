# shellcheck shell=sh
# The interface: a provider is a function that takes an address and a text.

deliver() { printf '%s to %s: %s\n' "$1" "$2" "$3"; }

expect() {
    [ "$1" = "$2" ] && return
    echo "expected '$2', got '$1'"
    return 1
}

check_provider() { expect "$(deliver log ops hello)" "log to ops: hello"; }
