#!/usr/bin/env bash
# usage: gather.sh ROOT PROGRAM...
# Fills ROOT with the programs and the libraries that they load. Each library brings its licence,
# and its package's record where vulnerability scanners look for it.
set -euo pipefail
root=$1
shift

mkdir -p "$root"/{etc,usr/local/bin,var/lib/dpkg/status.d}
install --strip "$@" "$root/usr/local/bin"
install -D -m 644 LICENSE "$root/usr/share/doc/navd/copyright"
cp -L /etc/os-release "$root/etc"
echo 'navd:x:7420:7420::/data:/nonexistent' >"$root/etc/passwd"
echo 'navd:x:7420:' >"$root/etc/group"

ldd "$@" | grep -oE '/[^ ]*\.so[^ ]*' | sort -u | while read -r library; do
    install -D "$library" "$root$library"
    package=$(dpkg-query --search "*/$(basename "$(realpath "$library")")" | sed -n '1s/:.*//p')
    dpkg-query --status "$package" >"$root/var/lib/dpkg/status.d/$package"
    install -D -m 644 {,"$root"}"/usr/share/doc/$package/copyright"
done

# iconv loads its UTF-16 converter at run time, so ldd does not list it.
converters=/usr/lib/$(gcc -print-multiarch)/gconv
install -D {,"$root"}"$converters/UTF-16.so"
echo 'module UTF-16// INTERNAL UTF-16 1' >"$root$converters/gconv-modules"
