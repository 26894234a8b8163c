#!/usr/bin/env bash
# usage: image.sh docker|buildah SUITE
# Builds the image as navd on one Debian release, starts it, asks it for a path and stops it.
set -euo pipefail
cd "$(dirname "$0")/.."
engine=$1 suite=$2
work=$(mktemp -d)
container=navd-check-$$
settings=(--env NAVD_LISTEN=127.0.0.1:0 --env NAVD_DATA_DIR=/data --env NAVD_MAPS=/maps
    --volume "$PWD/maps:/maps:ro")

docker_build() { docker build --build-arg "BASE=debian:$suite-slim" --tag navd .; }
docker_start() { exec docker run --name "$container" --read-only -v /data "${settings[@]}" navd; }
docker_exec() { docker exec "$container" "$@"; }
docker_stop() { docker kill --signal TERM "$container"; }
docker_remove() { docker rm --force --volumes "$container"; }

# vfs and chroot need nothing of the kernel, and the base comes from Debian's packages, so this
# also works inside a container that can reach no image registry.
buildah() { command buildah --storage-driver vfs "$@"; }

buildah_build() {
    local base=localhost/debian:$suite made
    if ! buildah inspect --type image "$base" &>/dev/null; then
        mmdebstrap --variant=minbase --mode=root "$suite" "$work/base.tar"
        made=$(buildah from scratch)
        buildah add --quiet "$made" "$work/base.tar" /
        buildah commit --quiet --rm "$made" "$base"
    fi
    buildah bud --isolation chroot --pull-never --format docker --build-arg "BASE=$base" --tag navd .
    buildah from --pull-never --name "$container" localhost/navd
    buildah from --pull-never --name "$container-client" localhost/navd
}

buildah_start() {
    exec buildah --storage-driver vfs run --isolation chroot "${settings[@]}" "$container" -- navd
}

# buildah answers SIGTERM by killing its container, so signal navd, the last of its descendants.
buildah_stop() {
    local process=$daemon child
    while child=$(pgrep --newest --parent "$process"); do process=$child; done
    kill "$process"
}

buildah_exec() { buildah run --isolation chroot "$container-client" -- "$@"; }
buildah_remove() { buildah rm "$container" "$container-client"; }

clean_up() {
    [[ -z ${daemon:-} ]] || kill "$daemon" || true
    "${engine}_remove" &>/dev/null || true
    rm -rf "$work"
}
trap clean_up EXIT

"${engine}_build"
mkfifo "$work/output"
"${engine}_start" >"$work/output" &
daemon=$!
exec 3<"$work/output"
read -r -t 60 _ _ _ url <&3
"${engine}_exec" navctl --address "${url#http://}" health
"${engine}_exec" navctl --address "${url#http://}" path demo cell:2,2 cell:44,17
"${engine}_stop"
wait "$daemon"
daemon=
echo "The image navd, built on $suite, found a path and stopped cleanly."
