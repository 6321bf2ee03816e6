#!/bin/sh
# Installs Vetogate @VERSION@ below PREFIX, by default ~/.local: sh install.sh [PREFIX]
set -eu

fail() {
  echo "error: $1" >&2
  exit 1
}

# In a function, so that a download that is cut short runs nothing.
main() {
  prefix=${1:-$HOME/.local}
  cpu=$(uname -m | sed 's/arm64/aarch64/')
  archive=vetogate-$(uname -s | tr '[:upper:]' '[:lower:]')-$cpu.tar.gz
  expected=$(echo '@SUMS@' | sed -n "s/  $archive\$//p")
  [ -n "$expected" ] || fail "there is no $archive in this release; build it with cargo"

  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  curl --fail --silent --show-error --location --output "$scratch/$archive" "@BASE@/$archive"
  found=$({ sha256sum 2>/dev/null || shasum -a 256; } <"$scratch/$archive")
  [ "${found%% *}" = "$expected" ] || fail "$archive is not the file that was released"
  tar -C "$scratch" -xzf "$scratch/$archive"

  mkdir -p "$prefix/bin" "$prefix/share"
  for name in vetogate vetogate-hook; do
    # Renamed into place, so that a running agent never finds the hook missing or half written.
    cp "$scratch/bin/$name" "$prefix/bin/.$name.new"
    chmod 755 "$prefix/bin/.$name.new"
    "$prefix/bin/.vetogate.new" --version >/dev/null || fail "this build does not run here"
  done
  cp -R "$scratch/share/." "$prefix/share"
  for name in vetogate vetogate-hook; do mv -f "$prefix/bin/.$name.new" "$prefix/bin/$name"; done

  echo "Installed Vetogate @VERSION@ in $prefix/bin"
  case :$PATH: in
  *":$prefix/bin:"*) echo "Next, in your project: vetogate init" ;;
  *) echo "That folder is not on your PATH. Add it, then run in your project: vetogate init" ;;
  esac
}

main "$@"
