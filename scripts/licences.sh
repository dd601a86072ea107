# shellcheck shell=bash disable=SC2154 # setup.sh defines the variables.
# Sourced after setup.sh. Gathers the licences of all that an archive holds.

# Copies the licence files at the top of the folder $1 into $2.
copy_licences() {
    local file files=()
    for file in "$1"/*; do
        case ${file##*/} in [Ll][Ii][Cc][Ee][Nn][CcSs]* | COPYING* | COPYRIGHT* | NOTICE* | UNLICENSE*) files+=("$file") ;; esac
    done
    [ ${#files[@]} -eq 0 ] || { mkdir -p "$2" && cp -RL "${files[@]}" "$2/"; }
}

# Prints a folder with the licences of the conda package whose record is $1. Only conda's cache of
# packages has them, and that may have been cleaned, so they are kept in ours.
conda_licences() {
    local kept unpacked conda
    kept=$cache/licences/$(basename "$1" .json)
    if [ ! -d "$kept" ]; then
        unpacked=$(jq -r .extracted_package_dir "$1")
        if [ ! -d "$unpacked/info" ]; then
            conda=$(command -v micromamba mamba conda | head -n 1) || true
            [ -n "$conda" ] || fail "$unpacked is gone, and with it a licence; install micromamba to fetch it again"
            printf '@EXPLICIT\n%s\n' "$(jq -r .url "$1")" >"$scratch/package.txt"
            CONDA_PKGS_DIRS=$scratch/packages "$conda" create --yes --quiet --prefix "$scratch/${kept##*/}" \
                --file "$scratch/package.txt" >&2
            unpacked=$(jq -r .extracted_package_dir "$scratch/${kept##*/}/conda-meta/${1##*/}")
            [ -d "$unpacked/info" ] || fail "the licence of ${kept##*/} could not be fetched; check the network"
        fi
        rm -rf "$kept.partial" && mkdir -p "$kept.partial"
        [ ! -d "$unpacked/info/licenses" ] || cp -RL "$unpacked/info/licenses/." "$kept.partial/"
        mv -T "$kept.partial" "$kept"
    fi
    echo "$kept"
}

# For the libraries in the folder $1, fills the folder $2 and prints its index.
native_licences() {
    local record name kept file
    printf '%s\n' "$1"/* | sed 's|.*/|lib/|' >"$scratch/bundled"
    local records=("$LIBTORCH"/conda-meta/*.json)
    if [ -f "$1/libmkl-small.so" ]; then
        echo lib/libmkl_core.a >>"$scratch/bundled"
        records+=("$static_mkl"/conda-meta/*.json)
    fi
    for record in "${records[@]}"; do
        jq -r '.files[]' "$record" >"$scratch/files"
        grep -qxFf "$scratch/bundled" "$scratch/files" || continue
        name=$(jq -r .name "$record")
        kept=$(conda_licences "$record")
        mkdir -p "$2/$name"
        cp -R "$kept/." "$2/$name/"
        # GCC's libraries install theirs, which is an exception to a text that they leave out.
        while IFS= read -r file; do
            cp -L "$LIBTORCH/$file" "$2/$name/"
            [ ! -f /usr/share/common-licenses/GPL-3 ] || [ "${file##*/}" != RUNTIME.LIBRARY.EXCEPTION ] ||
                cp /usr/share/common-licenses/GPL-3 "$2/$name/"
        done < <(grep '^share/licenses/' "$scratch/files")
        jq -r '[.name, .version, .license] | @tsv' "$record"
    done
}

# Fills the folder $1 for the crates, and prints its index.
crate_licences() {
    local name version licence manifest
    cargo metadata --manifest-path "$root/Cargo.toml" --locked --format-version 1 --filter-platform host-tuple |
        jq -r '.packages[] | select(.source) | [.name, .version, .license // "see its folder", .manifest_path] | @tsv' |
        while IFS=$'\t' read -r name version licence manifest; do
            copy_licences "${manifest%/*}" "$1/$name-$version"
            printf '%s\t%s\t%s\n' "$name" "$version" "$licence"
        done
}

# The same for the explorer's npm packages, as the latest build installed them.
explorer_licences() {
    local modules='' candidate manifest
    for candidate in "$bin"/build/memlace-server-*/out/web/node_modules; do
        [ ! "$candidate/../dist" -nt "${modules:-/nowhere}/../dist" ] || modules=$candidate
    done
    [ -n "$modules" ] || fail "$bin has no build of the explorer; leave out --no-build"
    for manifest in "$modules"/*/package.json "$modules"/@*/*/package.json; do
        candidate=${manifest%/*}
        copy_licences "$candidate" "$1/${candidate#"$modules"/}"
        jq -r '[.name, .version, .license] | @tsv' "$manifest"
    done
}

# Fills $1/licences, for the layout in $1.
gather_licences() {
    local folder=$1/licences
    mkdir -p "$folder"/{weights,native,rust,explorer}
    cp "$root/extract/weights/README.md" "$folder/weights/"
    native_licences "$1/lib/memlace" "$folder/native" >"$folder/native/index.tsv"
    crate_licences "$folder/rust" >"$folder/rust/index.tsv"
    explorer_licences "$folder/explorer" >"$folder/explorer/index.tsv"
}
