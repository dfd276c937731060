#!/bin/sh
# On Debian and Ubuntu, install the missing system packages, and any others named. Shell, because
# Python may be one of them. On other systems, prerequisites.py names what is missing.
# Arguments are further packages. Those with NN in their name are for Debian's own server.
set -eu
command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || exit 0

# The newest packaged server that is installed and that PG or PG_CONFIG does not rule out.
installed_major() {
    for major in 18 17 16 15; do
        bin=/usr/lib/postgresql/$major/bin
        case ${PG:-${PG_CONFIG:-$major}} in
            "$major" | "$bin/pg_config") [ ! -x "$bin/postgres" ] || { echo "$major"; return; } ;;
        esac
    done
}

major=$(installed_major)
server="postgresql-server-dev-NN postgresql-plpython3-NN"
wanted="python3 python3-dev python3-venv gcc libc6-dev $server $*"
if [ -n "$major" ]; then
    wanted=$(echo "$wanted" | sed "s/-NN/-$major/g")
elif [ -z "${PG:-}${PG_CONFIG:-}" ]; then
    wanted="$wanted postgresql-NN"
else
    wanted=$(echo "$wanted" | sed 's/[^ ]*-NN[^ ]*//g')
fi

missing=
for package in $wanted; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

install="sh $(dirname "$0")/apt-install.sh$missing"
if [ "$(id -u)" = 0 ]; then
    exec $install >&2
elif command -v sudo >/dev/null; then
    echo "Some system packages are missing; installing them needs sudo" >&2
    exec sudo $install >&2
fi
echo "error: these packages are missing (NN is PostgreSQL's major version):$missing" >&2
echo "Ask an administrator to install them, or to run: $install" >&2
exit 1
