#!/bin/sh
# One task of the demo: adds a part to the library, then runs that part's check.
set -eu
part=$1
mkdir -p lib
echo "writing lib/$part.sh"
cp "parts/$part.sh" lib/
# On a real team this is where a model would think; the pause lets a person watch.
sleep "${PANETEAM_DEMO_PAUSE:-1.5}"
# A part can use only what earlier tasks have put in lib, so running out of order fails.
# shellcheck source=/dev/null
. "lib/$part.sh"
"check_$part"
echo "lib/$part.sh passes its check"
