#!/bin/bash
# The part of tools/try-fresh-debian that runs in the booted machine.
exec >/opt/log 2>&1
set -eux
systemctl start basic.target

draws() {
    curl -fsS --retry 10 --retry-connrefused localhost:10464/metrics |
        sed -n 's/^vkpulse_vulkan_commands_total{app="vkcube",command="draw"} //p'
}

apt-get -qq install --no-install-recommends /opt/vkpulse.deb
useradd --create-home neighbour
runuser -u stranger -- xvfb-run -a vkcube --c 7
[[ -z $(draws) ]]
runuser -u stranger -- sh -c 'umask 077; VKPULSE=1 xvfb-run -a vkcube --c 100'
runuser -u neighbour -- xvfb-run -a vkpulse run --no-serve -- vkcube --c 20
[[ $(draws) == 120 ]]
[[ $(ps -o user= -p "$(systemctl show -P MainPID vkpulse)") == vkpulse ]]
runuser -u neighbour -- test ! -r "/run/vkpulse/$(id -u stranger)"

systemctl restart vkpulse
[[ $(draws) == 120 ]]

apt-get -qq purge vkpulse
[[ $(systemctl is-active vkpulse) == inactive ]]
runuser -u stranger -- env VKPULSE=1 xvfb-run -a vkcube --c 1
echo passed
