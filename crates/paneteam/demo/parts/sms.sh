# shellcheck shell=sh source=/dev/null
. lib/provider.sh

send_sms() { deliver sms "$(printf %s "$1" | tr -cd '+0-9')" "$(printf %.160s "$2")"; }

check_sms() { expect "$(send_sms '+1 555-0100' hello)" "sms to +15550100: hello"; }
