# shellcheck shell=bash
# Sourced after setup.sh. The real servers that the tests of team mode and S3 run against, and the real agents.

newest_postgres() {
    local programs
    programs=$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort --version-sort | tail -n 1) || true
    echo "${programs%/initdb}"
}

# Debian's package would make a cluster and start it, unless this setting says not to.
install_postgres() {
    local as_root=() setting=/etc/postgresql-common/createcluster.d/memlace.conf
    [ "$(id -u)" -eq 0 ] || as_root=(sudo)
    install_packages postgresql-common
    echo 'create_main_cluster = false' | "${as_root[@]}" install -D -m 644 /dev/stdin "$setting"
    local status=0
    (install_packages postgresql) || status=$?
    "${as_root[@]}" rm "$setting"
    [ "$status" -eq 0 ] || exit "$status"
}

fetch_seaweedfs() (
    flock 9
    # The mark is written last, so that an interrupted download is done again.
    [ ! -f "$1/.complete" ] || exit 0
    conda=$(command -v micromamba mamba conda | head -n 1) || true
    [ -n "$conda" ] || fail "the tests need SeaweedFS; install micromamba, or set MEMLACE_TEST_WEED to its program \`weed\`"
    say "fetching SeaweedFS from conda-forge into $1"
    rm -rf "$1"
    "$conda" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge seaweedfs=4.18 >&2 ||
        fail "SeaweedFS could not be fetched; check the network, or set MEMLACE_TEST_WEED to its program \`weed\`"
    touch "$1/.complete"
) 9>"$1.lock"

setup_postgres() {
    if [ -z "${MEMLACE_TEST_POSTGRES_BIN:-}" ]; then
        [ -n "$(newest_postgres)" ] || install_postgres
        MEMLACE_TEST_POSTGRES_BIN=$(newest_postgres)
    fi
    export MEMLACE_TEST_POSTGRES_BIN
}

# shellcheck disable=SC2154 # $cache is setup.sh's.
setup_servers() {
    setup_postgres
    if [ -z "${MEMLACE_TEST_WEED:-}" ]; then
        mkdir -p "$cache"
        fetch_seaweedfs "$cache/seaweedfs" || exit
        MEMLACE_TEST_WEED=$cache/seaweedfs/bin/weed
    fi
    export MEMLACE_TEST_WEED
}

# Claude Code, Codex and Gemini CLI. Only the first needs its install script, which puts its program in place.
setup_agents() {
    export MEMLACE_TEST_AGENTS=$cache/agents
    local installed=$MEMLACE_TEST_AGENTS/installed.json
    # shellcheck disable=SC2154 # $root is setup.sh's.
    ! cmp -s "$root/tests/agents/package-lock.json" "$installed" || return 0
    say "fetching the agents of tests/agents/package.json into $MEMLACE_TEST_AGENTS (0.8 GB on disk)"
    mkdir -p "$MEMLACE_TEST_AGENTS"
    cp "$root"/tests/agents/package{,-lock}.json "$MEMLACE_TEST_AGENTS"
    npm ci --prefix "$MEMLACE_TEST_AGENTS" --ignore-scripts --no-audit --no-fund --loglevel error >&2
    npm run postinstall --prefix "$MEMLACE_TEST_AGENTS/node_modules/@anthropic-ai/claude-code" --silent >&2
    cp "$root/tests/agents/package-lock.json" "$installed"
}

# Runs one of PostgreSQL's programs, which refuse to run as root.
postgres_program() {
    local as_postgres=()
    [ "$(id -u)" -ne 0 ] || as_postgres=(setpriv --reuid postgres --regid postgres --init-groups)
    (cd / && "${as_postgres[@]}" "$MEMLACE_TEST_POSTGRES_BIN/$1" "${@:2}")
}

# Runs a command with MEMLACE_TEST_LEDGER naming the superuser of a throwaway cluster.
with_postgres() (
    setup_postgres
    folder=$(mktemp -d /tmp/memlace-postgres.XXXXXX) || exit
    trap '[ ! -f "$folder/data/postmaster.pid" ] ||
        postgres_program pg_ctl stop --silent --pgdata "$folder/data" --mode immediate || true
        rm -rf "$folder"' EXIT
    trap 'exit 130' INT TERM HUP
    password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
    echo "$password" >"$folder/password"
    [ "$(id -u)" -ne 0 ] || chown -R postgres: "$folder"
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])') || exit
    postgres_program initdb --pgdata "$folder/data" --username postgres --pwfile "$folder/password" \
        --auth scram-sha-256 --encoding UTF8 --no-locale --no-sync >/dev/null || fail "PostgreSQL's initdb failed"
    postgres_program pg_ctl start --silent --wait --pgdata "$folder/data" --log "$folder/log" --options \
        "-h 127.0.0.1 -p $port -k '' -c fsync=off -c max_connections=200" ||
        fail "PostgreSQL did not start: $(tail -n 5 "$folder/log")"
    MEMLACE_TEST_LEDGER=postgres://postgres:$password@127.0.0.1:$port/postgres "$@"
)
