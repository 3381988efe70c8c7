#!/bin/sh
# The package's postinst, prerm and postrm.
set -e

has_systemd() {
    [ -d /run/systemd/system ]
}

case ${0##*.}:$1 in
*postinst:configure)
    systemd-sysusers vkpulse.conf
    # Without /proc or ACLs, as in a chroot, the next boot makes the folder.
    systemd-tmpfiles --create vkpulse.conf || true
    if deb-systemd-helper --quiet was-enabled vkpulse.service; then
        deb-systemd-helper enable vkpulse.service >/dev/null || true
    fi
    if has_systemd; then
        systemctl daemon-reload || true
        deb-systemd-invoke restart vkpulse.service || true
    fi
    ;;
*prerm:remove)
    if has_systemd; then
        deb-systemd-invoke stop vkpulse.service || true
    fi
    ;;
*postrm:remove)
    if has_systemd; then
        systemctl daemon-reload || true
    fi
    ;;
*postrm:purge)
    deb-systemd-helper purge vkpulse.service >/dev/null || true
    ;;
esac
