# shellcheck shell=bash disable=SC2154 # setup.sh and the script that packs define the variables.
# Sourced after setup.sh. Makes the libraries of a layout small enough to hand out.

# MKL's archives, from which only the functions that are needed can be linked.
static_mkl=$cache/mkl-static
# What libtorch imports from MKL and no model calls: Fourier transforms, sparse and complex matrices, and LAPACK.
unused_in_mkl='^(Dfti|mkl_sparse|cblas_[cz]|[cz][a-z0-9]*_$|[sd](ge[elqst]|or|po|sy|tr))'

fetch_static_mkl() {
    [ ! -f "$static_mkl/.complete" ] || return 0
    local conda
    conda=$(command -v micromamba mamba conda | head -n 1) || true
    [ -n "$conda" ] || fail "MKL's archives come from conda-forge; install micromamba"
    say "fetching MKL's archives from conda-forge into $static_mkl (750 MB on disk)"
    rm -rf "$static_mkl"
    "$conda" create --yes --quiet --no-deps --prefix "$static_mkl" --override-channels --channel conda-forge \
        mkl-static=2024.2.2 >&2
    touch "$static_mkl/.complete"
}

symbols() { nm --dynamic --format just-symbols "$@" | sort; }

# Replaces MKL's libraries in the folder $1 by one that has only the matrix products and vector functions, for every
# processor that it has kernels for. The loader wants the other functions to exist too, so those stop the program.
link_small_mkl() {
    local name flags=() main=libmkl_intel_lp64.so.2
    fetch_static_mkl
    while read -r name; do
        if [[ $name =~ $unused_in_mkl ]]; then flags+=("-Wl,--defsym,$name=left_out"); else flags+=("-Wl,-u,$name"); fi
    done < <(comm -12 <(symbols --undefined-only "$1/libtorch_cpu.so") <(symbols --defined-only "$1/$main"))
    # shellcheck disable=SC2016 # The loader expands it.
    cc -shared -fPIC -s -o "$1/libmkl-small.so" "${flags[@]}" -x c - -x none -Wl,--no-undefined,-rpath,'$ORIGIN' \
        -Wl,--start-group "$static_mkl"/lib/libmkl_{intel_lp64,gnu_thread,core}.a -Wl,--end-group \
        -L"$1" -l:libomp.so -lm <<'C'
#include <stdio.h>
#include <stdlib.h>
void left_out(void) {
    fputs("this model needs a part of MKL that memlace's archive leaves out; install with scripts/install\n", stderr);
    abort();
}
/* The hooks of Intel's profiler, which libtorch takes from MKL's shared libraries. */
int iJIT_IsProfilingActive(void) { return 0; }
int iJIT_GetNewMethodID(void) { return 0; }
int iJIT_NotifyEvent(void) { return 0; }
C
    patchelf --replace-needed $main libmkl-small.so "$1/libtorch_cpu.so"
    patchelf --remove-needed libmkl_gnu_thread.so.2 --remove-needed libmkl_core.so.2 "$1/libtorch_cpu.so"
    rm "$1"/libmkl_*
}

slim_libraries() {
    local library
    for library in "$1"/*; do
        [[ ! -L $library && $library != */libmkl_* ]] || continue
        # Not in place: it is a hard link into the cache.
        strip --strip-unneeded -o "$library.stripped" "$library"
        mv "$library.stripped" "$library"
    done
    [ ! -f "$1/libmkl_core.so.2" ] || link_small_mkl "$1"
}
