#!/bin/sh
# Usage: install.sh FOLDER
#
# Puts raychart in FOLDER: the released program of this checkout's version, verified against the
# release's checksums. Only where there is none does it build one. The releases are those of
# RAYCHART_REPOSITORY, a URL, or else of the repository that this checkout was cloned from.
set -eu

say() { echo "raychart: $*" >&2; }
fail() { say "$@" && exit 1; }

[ $# = 1 ] || fail "usage: install.sh FOLDER"
folder=$1
checkout=$(cd "$(dirname "$0")/.." && pwd)
version=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$checkout/Cargo.toml")
# Naming the .git keeps Git from answering for a repository around the checkout.
repository=${RAYCHART_REPOSITORY:-$(git --git-dir "$checkout/.git" config --local remote.origin.url 2>/dev/null || true)}
repository=${repository%/}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

case $(uname -s) in
  Linux) system=unknown-linux-gnu ;;
  Darwin) system=apple-darwin ;;
  *) system=$(uname -s) ;;
esac
target=$(uname -m | sed s/arm64/aarch64/)-$system
archive=raychart-$target.tar.gz

# Returns 1 if the release has no such file. Other trouble is no reason for minutes of building.
download() {
  status=$(curl --silent --show-error --location --retry 2 --connect-timeout 20 --write-out '%{http_code}' \
    --output "$scratch/$1" "${repository%.git}/releases/download/v$version/$1") || fail "cannot download $1 of v$version"
  case $status in
    200) ;;
    404) return 1 ;;
    *) fail "cannot download $1 of v$version: the server answered $status" ;;
  esac
}

# Sets `expected` to the archive's checksum, or returns 1 if none was released.
is_released() {
  case $repository in http://* | https://*) ;; *) return 1 ;; esac
  download SHA256SUMS || return 1
  expected=$(awk -v name="$archive" '$2 == name { print $1 }' "$scratch/SHA256SUMS")
  [ -n "$expected" ]
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

if is_released; then
  download "$archive" || fail "v$version lists $archive, but does not have it"
  actual=$(sha256 <"$scratch/$archive")
  [ "$actual" = "$expected" ] ||
    fail "$archive was not installed: its checksum is $actual, but SHA256SUMS says $expected"
  mkdir "$scratch/bin"
  tar -xzf "$scratch/$archive" -C "$scratch/bin" raychart
else
  say "found no release v$version for $target, so it is built from source"
  command -v cargo >/dev/null || fail "that needs Rust, and cargo is not on PATH"
  PATH=$PATH:$scratch/bin cargo install --locked --path "$checkout" --root "$scratch"
fi
mkdir -p "$folder"
install -m 755 "$scratch/bin/raychart" "$folder/raychart"
say "installed v$version in $folder"
