#!/bin/sh
# Install packages as root without creating, starting or stopping any PostgreSQL cluster or pooler.
# NN in a package's name stands for the newest supported version that apt offers.
set -eu
export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
policy=/usr/sbin/policy-rc.d
no_cluster=/etc/postgresql-common/createcluster.d/lantern-setup.conf

fail() {
    printf '%s\n' "error: $1" "$2" >&2
    exit 1
}

newest_offered() {
    for major in 18 17 16 15; do
        if apt-cache show "postgresql-plpython3-$major" 2>/dev/null | grep -q .; then
            echo "$major"
            return
        fi
    done
    fail "apt offers no PostgreSQL 15 to 18" \
        "Add the PostgreSQL project's apt repository, or install micromamba and add PG=18."
}

# PL/Python needs a server of exactly its own version, so apt may want to upgrade the server.
refuse_to_upgrade_running_server() {
    upgraded=$(apt-get install --simulate --no-install-recommends "$@" |
        sed -n 's/^Inst postgresql-\([0-9]*\) \[.*/\1/p')
    for major in $upgraded; do
        if pg_lsclusters --no-header "$major" | grep -q ' online'; then
            fail "installing $* would upgrade PostgreSQL $major, which is running" \
                "When a restart suits you, run: apt-get install $*"
        fi
    done
}

# Both files are Debian's own means to this end, and are removed again.
hold_back_clusters() {
    made=$no_cluster
    trap 'rm -f $made' EXIT
    trap 'exit 1' HUP INT TERM
    mkdir -p "$(dirname "$no_cluster")"
    echo "create_main_cluster = false" >"$no_cluster"
    if [ ! -e "$policy" ]; then
        made="$made $policy"
        printf '#!/bin/sh\ncase "$*" in *postgresql* | *pgbouncer*) exit 101 ;; esac\n' >"$policy"
        chmod 755 "$policy"
    fi
}

umask 022
apt-get update -qq || echo "Going on with the package lists that apt already has" >&2
case $* in *-NN*)
    major=$(newest_offered)
    set -- $(echo "$*" | sed "s/-NN/-$major/g")
esac
refuse_to_upgrade_running_server "$@"
echo "Installing with apt-get: $*"
hold_back_clusters
[ -e /etc/pgbouncer/pgbouncer.ini ] && had_pooler=yes || had_pooler=
apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
# The tests start a PgBouncer of their own, and the package's would start at the next boot.
if [ -z "$had_pooler" ] && [ -e /etc/init.d/pgbouncer ]; then
    update-rc.d pgbouncer disable
fi
