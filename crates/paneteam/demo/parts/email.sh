# shellcheck shell=sh source=/dev/null
. lib/provider.sh

send_email() { deliver email "$(printf %s "$1" | tr '[:upper:]' '[:lower:]')" "$2"; }

check_email() { expect "$(send_email Ops@Example.com hello)" "email to ops@example.com: hello"; }
