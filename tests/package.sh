#!/usr/bin/env bash
# Packs the present build, and runs the unpacked archive with nothing else of ours in sight. Then the same for the installer.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../scripts/setup.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
expect() { grep -qE -- "$1" "$2" || fail "no \"$1\" in: $(cat "$2")"; }

archive=$("$root/scripts/package" --no-build --level 0 --out "$work/out put")
(cd "$work/out put" && sha256sum --check --quiet "$archive.sha256")
home="$work/un packed"
mkdir "$home" "$work/links" "$work/loaded"
tar --extract --file "$archive" --directory "$home" --strip-components 1
rm "$archive"
ln -s "$home/bin/memlace" "$work/links/memlace"

[ "$(du --summarize --apparent-size --bytes "$home" | cut -f 1)" -le 600000000 ] || fail "the archive unpacks to over 600 MB"

expect "CC BY-SA 4.0" "$home/licences/weights/README.md"
for file in LICENSE docs/tutorial.md datasets/demo/story.jsonl clients/python/pyproject.toml \
    licences/native/{libtorch/LICENSE,libstdcxx/GPL-3,mkl-static} licences/explorer/preact/LICENSE \
    licences/rust/tokio-1*/LICENSE; do
    compgen -G "$home/$file" >/dev/null || fail "the archive lacks $file"
done
while read -r package _; do
    [ -n "$(find "$home/licences/native/$package" -type f)" ] || fail "the archive lacks the licence of $package"
done <"$home/licences/native/index.tsv"
! objdump -p "$home"/bin/* "$home"/lib/memlace/* | grep -E '^ *(RUNPATH|RPATH) +(.*:)?/' ||
    fail "a run path names a folder of this machine"

# Downloads come first, since they may need this environment's proxy and certificates.
"$work/links/memlace" --path "$work/none" doctor --download >"$work/said" || fail "$(cat "$work/said")"
expect "from .*/un packed/lib/memlace" "$work/said"

# Runs the archive's memlace with no environment and, where that is allowed, with empty folders mounted
# over everything that it was built from. The loader's log is checked either way.
hidden=("$CARGO_TARGET_DIR" "$LIBTORCH" "$cache" "$root" "${CARGO_HOME:-$HOME/.cargo}" "${RUSTUP_HOME:-$HOME/.rustup}")
hide=()
if unshare --map-root-user --mount mount -t tmpfs none "$root" 2>/dev/null; then
    # shellcheck disable=SC2016 # The inner shell expands them.
    hide=(unshare --map-root-user --mount bash -ec
        'while [ "$1" != -- ]; do [ ! -d "$1" ] || mount -t tmpfs none "$1"; shift; done; shift; exec "$@"'
        hide "${hidden[@]}" --)
else
    say "mount namespaces are not allowed here, so only the loader's log shows what is loaded"
fi
alone() {
    (cd / && "${hide[@]}" env -i HF_HOME="${HF_HOME:-$HOME/.cache/huggingface}" HF_HUB_OFFLINE=1 \
        LD_DEBUG=libs LD_DEBUG_OUTPUT="$work/loaded/by" "$work/links/memlace" "$@") >"$work/said" 2>&1
}

alone demo || fail "the demo failed: $(cat "$work/said")"
expect "lives_in +Trondheim" "$work/said"
expect "The scratch store is gone" "$work/said"
# Only this runs every layer on MKL.
alone --path "$work/none" --precision f32 doctor || fail "the models do not run in f32: $(cat "$work/said")"
sed -n 's/.*calling init: //p' "$work"/loaded/* | sort -u >"$work/libraries"
expect "libtorch_cpu.so" "$work/libraries"
glibc='ld-linux[^/]*|lib(c|m|dl|rt|pthread|util|nss_[a-z]*)\.so\.[0-9]*'
! grep -vF "$home/" "$work/libraries" | grep -vE "/($glibc)$" || fail "those came from outside the archive"

rm -r "${home:?}/lib"
! alone --path "$work/none" doctor || fail "doctor found no fault without the libraries"
expect "cannot open shared object file" "$work/said"
expect "needs libtorch 2.4.0" "$work/said"
say "the archive runs the demo by itself"

# The README's way to install.
rm -r "$home"
"$root/scripts/install" --prefix "$work/pre fix"
ln -sf "$work/pre fix/bin/memlace" "$work/links/memlace"
alone demo || fail "the installed demo failed: $(cat "$work/said")"
expect "lives_in +Trondheim" "$work/said"
