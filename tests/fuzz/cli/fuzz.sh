#!/bin/bash
# Fuzzes the loader of saved profiles with libFuzzer. Findings go to build/fuzz/loader.
#
#   tests/fuzz/cli/fuzz.sh [SECONDS]
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../../.."
work=$PWD/build/fuzz/loader
mkdir -p "$work/corpus"
cp tests/e2e/recorded/version-1.json "$work/corpus"
split -l 1 tests/e2e/recorded/game-slower.jsonl "$work/corpus/game-"

bazel --output_base="$work/bazel" --max_idle_secs=5 build --symlink_prefix="$work/" \
    --repo_env=CC=clang --config=asan --copt=-fsanitize=fuzzer-no-link //tests/fuzz/cli:loader_fuzzer
exec "$work/bin/tests/fuzz/cli/loader_fuzzer" -max_total_time="${1:-60}" -timeout=10 \
    -artifact_prefix="$work/" "$work/corpus"
