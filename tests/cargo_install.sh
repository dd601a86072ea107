#!/usr/bin/env bash
# Installs the last commit as docs/guides/building.md says, and runs the demo. It reuses the built dependencies,
# but compiles both programs again, which takes too long for every run of CI.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../scripts/setup.sh"

# Cargo takes the cache's builds of our inner crates as they are, so those must be this commit's.
[ -z "$(git -C "$root" status --porcelain)" ] || fail "the checkout has changes; commit them first"
build --bins

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo install --git "file://$root" memlace --locked --debug --features system-rocksdb \
    --target-dir "$CARGO_TARGET_DIR" --root "$work" "$@"
"$work/bin/memlace" --path "$work/none" doctor --download
env -i HF_HOME="${HF_HOME:-$HOME/.cache/huggingface}" "$work/bin/memlace" demo >"$work/said"
grep -E "lives_in +Trondheim" "$work/said"
say "cargo installs a memlace that runs the demo"
