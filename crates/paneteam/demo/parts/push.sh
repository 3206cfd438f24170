# shellcheck shell=sh source=/dev/null
. lib/provider.sh

send_push() { deliver push "${1#device:}" "$2"; }

check_push() { expect "$(send_push device:42 hello)" "push to 42: hello"; }
