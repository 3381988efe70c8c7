#!/bin/bash
# Bazel's workspace status: the Debian package's maintainer is whoever builds it. As for dch(1), that
# is DEBFULLNAME and DEBEMAIL; else git's user; else the account and machine.
set -u
name=${DEBFULLNAME:-$(git config user.name 2>/dev/null)}
address=${DEBEMAIL:-$(git config user.email 2>/dev/null)}
echo "STABLE_MAINTAINER ${name:-$(id -un)} <${address:-$(id -un)@$(uname -n)}>"
