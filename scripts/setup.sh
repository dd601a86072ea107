# shellcheck shell=bash
# Sourced by the other scripts. Fetches what a build needs, once, and defines `build`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Outside the checkout, so that every clone shares one build.
cache=${MEMLACE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/memlace}
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$cache/target}
bin=$CARGO_TARGET_DIR/debug
# Every cargo command selects the same thing: another selection would compile Lance again.
selection=(--manifest-path "$root/Cargo.toml" --locked --workspace)

say() { echo "memlace: $*" >&2; }
fail() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null; }

((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || fail "these scripts need bash 4.4 or later; install it, and put it first in your PATH"
platform=$(uname -sm)

# Installs Debian packages, or names them.
install_packages() {
    [ $# -gt 0 ] || return 0
    local as_root=()
    if [ "$(id -u)" -ne 0 ]; then
        as_root=(sudo)
        [ -t 0 ] || as_root+=(-n)
    fi
    say "installing the system packages $*"
    {
        has apt-get && "${as_root[@]}" apt-get update -qq &&
            "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
    } >&2 || fail "install these packages (Debian's names), then run this again: $*"
}

has_libclang() {
    # Apple's compiler comes with it.
    [[ -n ${LIBCLANG_PATH:-} || $platform == Darwin* ]] ||
        compgen -G '/usr/lib/llvm-*/lib/libclang.so' >/dev/null ||
        compgen -G '/usr/lib*/libclang.so' >/dev/null
}

setup_system() {
    has cargo || PATH=$HOME/.cargo/bin:$PATH
    has cargo || fail "Rust 1.95 or later is needed; install it with rustup, then run this again"
    local missing=()
    has c++ || missing+=(build-essential)
    has pkg-config || missing+=(pkg-config)
    has protoc || missing+=(protobuf-compiler)
    has protoc && [ -f "$(dirname "$(command -v protoc)")/../include/google/protobuf/empty.proto" ] ||
        missing+=(libprotobuf-dev)
    has npm || missing+=(nodejs npm)
    has_libclang || missing+=(libclang-dev)
    install_packages "${missing[@]}"
}

fetch_from_conda() {
    local flavour=generic
    [[ $platform != *x86_64 ]] || flavour=mkl
    say "fetching libtorch 2.4.0 and RocksDB from conda-forge into $2 (1.4 GB on disk)"
    "$1" create --yes --quiet --prefix "$2" --override-channels --channel conda-forge \
        "libtorch=2.4.0=cpu_$flavour*" rocksdb >&2
}

fetch_from_pytorch() {
    local archive missing=()
    case $platform in
        "Linux x86_64") archive=libtorch-cxx11-abi-shared-with-deps-2.4.0%2Bcpu.zip ;;
        "Darwin arm64") archive=libtorch-macos-arm64-2.4.0.zip ;;
        *) fail "PyTorch has no libtorch for $platform; install micromamba, or set LIBTORCH to a build of version 2.4.0" ;;
    esac
    has curl || missing+=(curl)
    has unzip || missing+=(unzip)
    install_packages "${missing[@]}"
    say "fetching PyTorch's libtorch 2.4.0 into $1"
    curl --fail --location --progress-bar --output "$1.zip" \
        "https://download.pytorch.org/libtorch/cpu/$archive" &&
        unzip -q -o "$1.zip" -d "$1.unpacked" &&
        mv "$1.unpacked/libtorch" "$1" &&
        rm -r "$1.zip" "$1.unpacked"
}

setup_native() {
    if [ -z "${LIBTORCH:-}" ]; then
        export LIBTORCH=$cache/native
        mkdir -p "$cache"
        # The mark is written last, so that an interrupted download is done again.
        if [ ! -f "$LIBTORCH/.complete" ]; then
            (
                ! has flock || flock 9
                [ ! -f "$LIBTORCH/.complete" ] || exit 0
                rm -rf "$LIBTORCH"
                conda=$(command -v micromamba mamba conda | head -n 1) || true
                if [ -n "$conda" ]; then fetch_from_conda "$conda" "$LIBTORCH"; else fetch_from_pytorch "$LIBTORCH"; fi ||
                    fail "libtorch could not be fetched; check the network, or set LIBTORCH to a copy of version 2.4.0"
                touch "$LIBTORCH/.complete"
            ) 9>"$cache/setup.lock"
        fi
    fi
    [[ -f $LIBTORCH/lib/libtorch_cpu.so || -f $LIBTORCH/lib/libtorch_cpu.dylib ]] ||
        fail "$LIBTORCH has no lib/libtorch_cpu; correct LIBTORCH, or unset it"
    # Without a prebuilt RocksDB, oxigraph compiles its own, which takes half an hour longer.
    if [ -f "$LIBTORCH/lib/pkgconfig/rocksdb.pc" ]; then
        export PKG_CONFIG_PATH=$LIBTORCH/lib/pkgconfig
        selection+=(--features memlace-engine/system-rocksdb)
    fi
}

# The tests read our exports with other people's parsers. The linters come from here too.
setup_python() {
    python=$cache/python
    if ! cmp -s "$root/tests/requirements.txt" "$python/requirements.txt"; then
        python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv
        say "fetching the Python packages of tests/requirements.txt into $python"
        python3 -m venv --clear "$python"
        "$python/bin/pip" install --quiet --requirement "$root/tests/requirements.txt" >&2
        cp "$root/tests/requirements.txt" "$python/"
    fi
}

# Runs an npm script of the package in a folder of the checkout.
npm_in() {
    (cd "$root/$1" && npm ci --no-audit --no-fund --loglevel error && npm run "$2")
}

# Builds the targets that the arguments name. Cargo speaks only if there is much to do.
build() {
    if [ -x "$bin/memlace-owner" ]; then
        cargo build --quiet "${selection[@]}" "$@"
    else
        say "building; the first build takes up to an hour on two cores"
        cargo build "${selection[@]}" "$@"
    fi
}

setup_system
setup_native
