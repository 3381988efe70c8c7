"""`vkpulse doctor`, on a sound machine and with each part broken."""

import http.server
import json
import re
import shutil
import socket
import ssl
import threading

import pytest

from harness import BUILT, DRIVERS, PREFIX, VKPULSE, run
from servers import make_certificate, serve


def doctor(status, env=None, listen="127.0.0.1:0", command=VKPULSE):
    """The grade, subject, finding and fix of each line."""
    text = run(command, "doctor", "--listen", listen, status=status,
               env={"XDG_DATA_DIRS": f"{PREFIX}/share", **(env or {})}).stdout
    return re.findall(r"^(ok|warn|FAIL) +(\w+) +(.*)(?:\n +fix: (.*))?", text, re.M)


def failure(*arguments, **options):
    [(subject, finding, fix)] = [line[1:] for line in doctor(1, *arguments, **options)
                                 if line[0] == "FAIL"]
    assert fix
    return f"{subject}: {finding}; {fix}"


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_sound_machine_passes_and_no_app_is_left_behind(driver):
    assert [line[:2] for line in doctor(0, driver)] == [("ok", subject) for subject in (
        "loader", "driver", "timestamps", "layer", "layer", "folder", "port")]
    assert "No program has been measured" in run(VKPULSE, "top").stdout


def test_a_missing_loader_driver_or_layer_is_named(tmp_path):
    (tmp_path / "libvulkan.so.1").write_text("not a library")
    (tmp_path / "libvulkan.so").write_text("not a library")
    assert re.match("loader: .*install libvulkan1", failure({"LD_LIBRARY_PATH": str(tmp_path)}))
    assert re.match("driver: .*mesa-vulkan-drivers", failure({"VK_ICD_FILENAMES": "/absent.json"}))
    for value in ["1", "0", ""]:
        assert re.match("layer: VKPULSE_DISABLE", failure({"VKPULSE_DISABLE": value}))

    shutil.copytree(PREFIX, tmp_path / "copy", symlinks=True, copy_function=shutil.copy)
    (tmp_path / "copy/lib/libVkLayer_vkpulse.so").unlink()
    (tmp_path / "copy/lib/libVkLayer_vkpulse.so").write_text("not a library")
    assert f"{tmp_path}/copy/lib" in failure(command=tmp_path / "copy/bin/vkpulse")


def test_the_fix_for_a_manifest_that_is_not_found_works(tmp_path):
    lost = {"XDG_DATA_DIRS": str(tmp_path)}
    [fix] = [line[3] for line in doctor(0, lost) if line[0] == "warn"]
    fixed = run("sh", "-c", f'{fix}; "$0" doctor --listen 127.0.0.1:0', VKPULSE, env=lost).stdout
    assert "VKPULSE=1 turns it on" in fixed


def test_an_unusable_folder_and_foreign_files_are_named(tmp_path, segments):
    (tmp_path / "file").touch()
    said = failure({"VKPULSE_DIR": str(tmp_path / "file")})
    assert re.match(f"folder: cannot use {tmp_path}/file: Not a directory; .*VKPULSE_DIR", said)

    doctor(0)
    app = next(segments.iterdir()) / ("1" * 16)
    app.mkdir()
    (app / f"{'2' * 16}.segment").write_text("not a segment")
    assert [line[2][:14] for line in doctor(0) if line[0] == "warn"] == ["1 of its files"]


def test_a_driver_that_crashes_is_named_and_the_other_checks_go_on(tmp_path):
    (tmp_path / "driver.json").write_text(json.dumps({"file_format_version": "1.0.0", "ICD": {
        "library_path": str(BUILT / "tests/programs/cli/crashing_driver.so"),
        "api_version": "1.3.0"}}))
    env = {"VK_ICD_FILENAMES": str(tmp_path / "driver.json")}
    assert re.match("driver: Vulkan crashes.*VK_LOADER_DEBUG", failure(env))
    assert [line[:2] for line in doctor(1, env)[-2:]] == [("ok", "folder"), ("ok", "port")]


def test_a_full_folder_is_named_and_the_installation_is_not_blamed(segments):
    def complaints(status, megabytes):
        env = {"LD_PRELOAD": str(BUILT / "tests/programs/cli/little_room.so"),
               "FREE_KILOBYTES": str(megabytes << 10)}
        return [" ".join(line) for line in doctor(status, env) if line[0] != "ok"]
    [tight] = complaints(0, 5)
    assert tight.startswith(f"warn folder {segments} has only 5 MB free make room")
    layer, full = complaints(1, 0)
    assert full.startswith(f"FAIL folder {segments} has only 0 MB free make room")
    assert layer.startswith("FAIL layer cannot be tried without room")


def test_a_taken_port_fails_unless_vkpulse_has_it(tmp_path):
    (tmp_path / "passwords").write_text("ann:" + run("openssl", "passwd", "-6", "word").stdout)
    for flags in ([], ["--passwords", tmp_path / "passwords"]):
        with serve(*flags) as server:
            finding = doctor(0, listen=server.address)[-1][2]
        assert finding == f"vkpulse is serving at {server.address}"
    with socket.create_server(("127.0.0.1", 0)) as other:
        address = f"127.0.0.1:{other.getsockname()[1]}"
        assert failure(listen=address).startswith(f"port: {address} is taken")


def test_an_exporter_with_tls_is_recognised_whatever_its_certificate_names(tmp_path):
    certificate, key = make_certificate(tmp_path / "tls")
    (tmp_path / "passwords").write_text("ann:" + run("openssl", "passwd", "-6", "word").stdout)
    for flags in ([], ["--passwords", tmp_path / "passwords"]):
        with serve("--tls-cert", certificate, "--tls-key", key, *flags) as server:
            for address in (server.address, f"localhost:{server.port}"):
                finding = doctor(0, listen=address)[-1][2]
                assert finding == f"vkpulse is serving at {address}, with TLS"


@pytest.mark.parametrize("has_tls", [False, True])
def test_another_server_on_the_port_fails_and_is_given_no_password(tmp_path, has_tls):
    passwords = []

    class Other(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            passwords.append(self.headers["Authorization"])
            self.send_error(404)

    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login ann password word\n")
    with http.server.HTTPServer(("127.0.0.1", 0), Other) as other:
        if has_tls:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(*make_certificate(tmp_path / "tls"))
            other.socket = tls.wrap_socket(other.socket, server_side=True)
        threading.Thread(target=other.serve_forever, args=[0.02], daemon=True).start()
        address = f"127.0.0.1:{other.server_port}"
        said = failure({"HOME": str(tmp_path)}, listen=address)
        other.shutdown()
    assert passwords == [None]
    assert said.startswith(f"port: {address} is taken, and not by vkpulse")
