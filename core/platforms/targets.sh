# shellcheck shell=bash
# Makes cross targets usable. One that rustup has installed is used as it is. Any other is built
# once from conda-forge's copy of the compiler's own library source, and kept in the cache.

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc

# provide_target CACHE TARGET: exports what `cargo build --target TARGET` then needs.
provide_target() {
    local -r cache=$1 target=$2
    local toolchain version
    toolchain=$(rustc --print sysroot)
    [ -d "$toolchain/lib/rustlib/$target" ] && return
    version=$(rustc --version | cut --delimiter ' ' --fields 2)

    local -r sysroot="$cache/sysroot-$version"
    [ -d "$sysroot/lib/rustlib/$target" ] || build_target "$toolchain" "$version" "$sysroot" "$target"
    local -r name=${target^^}
    export "CARGO_TARGET_${name//-/_}_RUSTFLAGS=--sysroot=$sysroot"
}

build_target() {
    local -r toolchain=$1 version=$2 sysroot=$3 target=$4
    local -r source="$sysroot/source" work="$sysroot/work"
    local -r library="$source/lib/rustlib/src/rust/library"
    if [ ! -d "$library" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "error: $target is not installed: run \`rustup target add $target\`" >&2
            return 1
        fi
        micromamba create --yes --quiet --prefix "$source" --channel conda-forge --no-deps "rust-src=$version"
    fi

    local -a crates=(--package alloc --features compiler-builtins-mem)
    [[ $target == *-linux-* ]] && crates=(--package sysroot --features 'panic-unwind,backtrace')
    echo "building the library for $target" >&2
    (
        cd "$library" &&
            RUSTC="$toolchain/bin/rustc" RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR="$work" \
                RUSTFLAGS='-Zforce-unstable-if-unmarked -Cembed-bitcode=yes --cap-lints=warn' \
                "$toolchain/bin/cargo" build --quiet --release --locked --target "$target" "${crates[@]}"
    )
    # Moved into place whole, so that an interrupted build is not taken for a finished one.
    mkdir --parents "$work/finished/lib" "$sysroot/lib/rustlib"
    cp "$work/$target"/release/deps/*.rlib "$work/finished/lib"
    mv "$work/finished" "$sysroot/lib/rustlib/$target"
    rm --recursive "$work"
}
