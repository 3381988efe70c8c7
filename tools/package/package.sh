#!/bin/bash
# Makes the tarball and the Debian package. Equal inputs give equal bytes.
#
#   package.sh INSTALL_SCRIPT WORKSPACE_STATUS TARBALL DEB
set -euo pipefail
umask 022
export SOURCE_DATE_EPOCH=1700000000
here=$(dirname "$0")
install_script=$1 tarball=$PWD/$3 deb=$PWD/$4
maintainer=$(sed -n 's/^STABLE_MAINTAINER //p' "$2")
: "${maintainer:?is not known: pass --workspace_status_command as .bazelrc does}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$install_script" "$work/vkpulse" 2>/dev/null
strip --strip-unneeded --remove-section=.comment "$work"/vkpulse/bin/* "$work"/vkpulse/lib/*.so*
{
    echo 'Copyright 2027 The vkpulse authors'
    echo 'Licensed under the Apache License 2.0; on Debian, see /usr/share/common-licenses/Apache-2.0.'
    for package in libjs-chart.js libvulkan-volk-dev libxxhash-dev spirv-headers; do
        printf "\n== Parts of Debian's %s are compiled in. Its notice follows. ==\n\n" "$package"
        # Its header would make tools read this whole file as machine-readable.
        sed '/^Format: /d' "/usr/share/doc/$package/copyright"
    done
} >"$work/vkpulse/share/doc/vkpulse/copyright"
gzip -9n "$work"/vkpulse/share/man/man1/*
tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" \
    -cf - vkpulse | gzip -9n >"$tarball"

root=$work/debian/vkpulse
version=$("$work/vkpulse/bin/vkpulse" --version)
version=${version#vkpulse }
mkdir -p "$root/DEBIAN" "$root/lib"
mv "$work/vkpulse" "$root/usr"
mv "$root/usr/lib/systemd" "$root/lib"
mv "$root"/usr/share/zsh/{site-functions,vendor-completions}
sed -i 's|/usr/local/|/usr/|' "$root/usr/share/vkpulse/provisioning/dashboards/vkpulse.yml"
rm "$root/usr/share/doc/vkpulse/LICENSE"
install -D -m 644 "$here/lintian-overrides" "$root/usr/share/lintian/overrides/vkpulse"
for name in postinst prerm postrm; do
    install -m 755 "$here/maintainer_script.sh" "$root/DEBIAN/$name"
done
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
printf '%s 0 vkpulse (>= %s)\n' libvkpulse "$version" libvkpulse-serve "$version" >"$root/DEBIAN/shlibs"
printf 'Maintainer: %s\n' "$maintainer" | cat - "$here/control" >"$work/debian/control"

cd "$work"
printf 'vkpulse (%s) stable; urgency=low\n\n  * See CHANGELOG.md.\n\n -- %s  %s\n' "$version" \
    "$maintainer" "$(date -uR -d "@$SOURCE_DATE_EPOCH")" >debian/changelog
gzip -9n <debian/changelog >"$root/usr/share/doc/vkpulse/changelog.gz"
dpkg-shlibdeps -xvkpulse --warnings=0 "$root"/usr/bin/* "$root"/usr/lib/*.so*
dpkg-gencontrol -P"$root"
(cd "$root" && find lib usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$root" "$deb" >/dev/null
