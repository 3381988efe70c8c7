#!/bin/bash
# The template of //:install.
set -euo pipefail

if [[ $# != 1 || -z $1 || $1 == -* ]]; then
    echo "usage: bazel run -c opt //:install -- PREFIX" >&2
    exit 2
fi
prefix=$1
[[ $prefix == /* ]] || prefix=${BUILD_WORKING_DIRECTORY:-$PWD}/$prefix

# install(1) unlinks an old file first, so programs that have it mapped run on.
put() {
    local name=${1##*/} mode=644
    [[ $2 != bin ]] || mode=755
    install -D -m "$mode" "$1" "$prefix/$2/$name"
    [[ $name != *.so.0 ]] || ln -sf "$name" "$prefix/$2/${name%.0}"
}

# FILES
echo "installed vkpulse in $prefix" >&2
