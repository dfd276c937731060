#!/bin/sh
# Get a Chromium for the browser tests, unless CHROMIUM names one or PATH has one.
set -eu
[ -z "${CHROMIUM:-}" ] && ! command -v chromium >/dev/null || exit 0

# Ubuntu packages Chromium only as a snap, which cannot read the tests' files.
if grep -qsx 'ID=debian' /etc/os-release; then
    exec sh "$(dirname "$0")/packages.sh" chromium
fi
exec .venv/bin/playwright install chromium >&2
