# shellcheck shell=bash
# What `check` and the scripts in .ci need of the machine: packages, cross targets and a place to build.

readonly cache="${XDG_CACHE_HOME:-$HOME/.cache}/trailcast"
export PATH="$cache/tools/bin:$PATH"
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc

# install_packages PACKAGE...: installs Debian packages, unless all of them are installed.
install_packages() {
    local -a as_root=()
    dpkg --status "$@" >/dev/null 2>&1 && return
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update --quiet
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "$@"
}

# Moves from the checkout's root to that of a copy, in which only files that have changed are new.
# Cargo goes by file times, and would rebuild everything for a fresh clone.
enter_copy() {
    install_packages rsync
    mkdir --parents "$cache/checkout"
    [ . -ef "$cache/checkout" ] || rsync --recursive --links --perms --checksum --delete --exclude target/ \
        --exclude /core/platforms/firmware/level ./ "$cache/checkout"
    cd "$cache/checkout" || return
    export CARGO_TARGET_DIR="$cache/target"
}

# install_crate PROGRAM [VERSION]: installs a missing program unoptimised, which builds quickest.
install_crate() {
    command -v "$1" >/dev/null || cargo install --locked --debug --root "$cache/tools" "$1${2:+@$2}"
}

install_tools() {
    install_packages binutils gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-system-arm qemu-system-misc qemu-user
    install_packages cmake make gcc-arm-none-eabi libnewlib-arm-none-eabi
    command -v node >/dev/null || install_packages nodejs
    install_crate defmt-print
}

# add_flags TARGET FLAGS: unlike RUSTFLAGS, these leave .cargo/config.toml's in force.
add_flags() {
    local name=${1^^}
    name=CARGO_TARGET_${name//-/_}_RUSTFLAGS
    export "$name=${!name:-} $2"
}

# provide_target TARGET: uses rustup's target if it is installed. Otherwise builds the target's standard
# library once from conda-forge's rust-src, and keeps it in the cache.
provide_target() {
    local -r target=$1 name=${1^^}
    local toolchain version
    toolchain=$(rustc --print sysroot)
    [ -d "$toolchain/lib/rustlib/$target" ] && return
    version=$(rustc --version | cut --delimiter ' ' --fields 2)

    local -r sysroot="$cache/sysroot-$version"
    [ -d "$sysroot/lib/rustlib/$target" ] || build_target "$toolchain" "$version" "$sysroot" "$target"
    add_flags "$target" "--sysroot=$sysroot"
    export "CARGO_TARGET_${name//-/_}_RUSTDOCFLAGS=--sysroot=$sysroot"
}

build_target() {
    local -r toolchain=$1 version=$2 sysroot=$3 target=$4
    local -r source="$sysroot/source" build="$sysroot/build"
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
            RUSTC="$toolchain/bin/rustc" RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR="$build" \
                RUSTFLAGS='-Zforce-unstable-if-unmarked -Cembed-bitcode=yes --cap-lints=warn' \
                "$toolchain/bin/cargo" build --quiet --release --locked --target "$target" "${crates[@]}"
    )
    # Moved into place whole, so that an interrupted build is not taken for a finished one.
    mkdir --parents "$build/finished/lib" "$sysroot/lib/rustlib"
    cp "$build/$target"/release/deps/*.rlib "$build/finished/lib"
    mv "$build/finished" "$sysroot/lib/rustlib/$target"
    rm --recursive "$build"
}
