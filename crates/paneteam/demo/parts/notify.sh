# shellcheck shell=sh source=/dev/null
. lib/email.sh
. lib/sms.sh
. lib/push.sh

# The one entry point: it picks the provider from the address.
notify() {
    case $1 in
        *@*) send_email "$@" ;;
        +*) send_sms "$@" ;;
        device:*) send_push "$@" ;;
        *) return 1 ;;
    esac
}

check_notify() { expect "$(notify device:7 hello)" "push to 7: hello"; }
