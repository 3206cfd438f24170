# shellcheck shell=sh source=/dev/null
. lib/notify.sh

check_test() {
    expect "$(notify ops@example.com up)" "email to ops@example.com: up"
    expect "$(notify '+1 555 0100' up)" "sms to +15550100: up"
    expect "$(notify device:7 up)" "push to 7: up"
    expect "$(notify nowhere up || echo refused)" refused
    echo "4 tests passed"
}
