#!/bin/bash
# Fuzzes the reader with libFuzzer, starting from real segments. Findings go to build/fuzz/reader.
#
#   tests/fuzz/exporter/fuzz.sh [SECONDS]
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../../.."
work=$PWD/build/fuzz/reader
mkdir -p "$work/corpus"

bazel build -c opt //tests/programs/exporter:scripted
for script in "frames 300" "begin a count b 200 end" "device gpu" "names s 3"; do
    read -ra words <<<"$script"
    VKPULSE_DIR=$work/segments VKPULSE_LABELS=a=b bazel-bin/tests/programs/exporter/scripted \
        "${words[@]}" <<<$'1000\n0\n70000000'
    cp "$work"/segments/*/*/* "$work/corpus"
done
rm -r "$work/segments"

# An output base of its own, since changing the compiler would discard the usual one's work.
bazel --output_base="$work/bazel" --max_idle_secs=5 build --symlink_prefix="$work/" \
    --repo_env=CC=clang --config=asan --copt=-fsanitize=fuzzer-no-link //tests/fuzz/exporter:reader_fuzzer
exec "$work/bin/tests/fuzz/exporter/reader_fuzzer" -max_total_time="${1:-60}" -timeout=10 \
    -artifact_prefix="$work/" "$work/corpus"
