#!/bin/bash
# Prints each command's --help as a section of the man page.
set -euo pipefail
vkpulse=$1
for command in $("$vkpulse" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p'); do
    printf '.SS %s\n.nf\n' "$command"
    "$vkpulse" "$command" --help | sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\\&&/"
    echo .fi
done
