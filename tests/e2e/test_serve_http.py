"""The server as its clients meet it: its description, its guards, and its conduct under load."""

import base64
import contextlib
import gzip
import json
import re
import resource
import signal
import socket
import ssl
import subprocess
import time
import urllib.parse
from pathlib import Path

import jsonschema
import pytest
import yaml

from harness import PATIENCE_SECONDS, ROOT, VKPULSE, eventually, run, started
from servers import (CALLS, SCRIPTED, Server, cpu_ns, make_certificate, memory_bytes, scripted,
                     serve)

API = ROOT / "api/http"
DESCRIPTION = yaml.safe_load((API / "openapi.yaml").read_text())
RESOLVER = jsonschema.RefResolver((API / "openapi.yaml").as_uri(), DESCRIPTION)
PATHS = [path for path in DESCRIPTION["paths"] if "{" not in path]

# The hash of `U*U`.
BCRYPT = "$2a$05$CCCCCCCCCCCCCCCCCCCCC.E5YPO9kmyuRGyh0XouQYb4YMJKvyOeW"


def resolved(item):
    return RESOLVER.resolve(item["$ref"])[1] if "$ref" in item else item


def parameters(path):
    return [resolved(p) for p in DESCRIPTION["paths"][path]["get"].get("parameters", [])]


def connect(server):
    return socket.create_connection((server.host, server.port), PATIENCE_SECONDS)


def basic(user, password):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def test_every_described_path_answers_as_described(display):
    run(VKPULSE, "run", "--no-serve", "--app", "game", "vkcube", "--c", 3)
    with scripted("frames", 3, env={"VKPULSE_APP": "game"}), serve() as server:
        assert server.json("/shaders.json")["apps"][0]["shaders"]
        for path in PATHS:
            content = resolved(DESCRIPTION["paths"][path]["get"]["responses"]["200"])["content"]
            queries = [{}] + [{p["name"]: p["example"]} for p in parameters(path)]
            for kind, query in ((kind, query) for kind in content for query in queries):
                reply = server.request(f"{path}?{urllib.parse.urlencode(query, doseq=True)}",
                                       headers={"Accept": kind})
                assert (reply.status, reply.headers["Content-Type"]) == (200, kind), (path, query)
                if schema := content[kind].get("schema"):
                    jsonschema.Draft202012Validator(schema, resolver=RESOLVER).validate(
                        json.loads(reply.body))
            head = server.request(path, "HEAD")
            assert head.status == 200 and int(head.headers["Content-Length"]) > 0


def test_every_path_in_the_servers_tables_is_described():
    tables = "".join((ROOT / "exporter" / name).read_text()
                     for name in ("formats/formats.c", "http/routes.c"))
    served = set(re.findall(r'^    \{(?:[^,]*, )?"(/[^"]*)"', tables, re.MULTILINE))
    assert served == {re.sub(r"\{.*", "*", path) for path in DESCRIPTION["paths"]}


def test_a_bad_parameter_gets_a_400_that_names_it():
    known = {p["name"]: p["example"] for path in PATHS for p in parameters(path)}
    queries = [("/profile.json", query) for query in (
        "depth=0", "depth=129", "depth=-1", "depth=1x", "depth=", "depth=4294967297", "app=", "app",
        "app=a&app=b", "app=a%00b", "section=", "pretty=yes", "sections=a")]
    queries += [("/metrics", "collect[]=cpus"), ("/metrics", "collect[]=cpu&" * 65)]
    queries += [(path, urllib.parse.urlencode({name: known[name]}, doseq=True, safe="[]"))
                for path in PATHS if parameters(path)
                for name in known.keys() - {p["name"] for p in parameters(path)}]
    with serve() as server:
        for path, query in queries:
            reply = server.request(f"{path}?{query}")
            assert reply.status == 400 and f"`{query.split('=')[0]}`" in reply.body.decode(), query


def test_other_paths_and_methods_are_refused():
    with serve() as server:
        for path in ("/metric", "/metrics/", "/-/healthy/x", "/../metrics", "/%1b%ff",
                     "/metrics%00x"):
            reply = server.request(path)
            assert reply.status == 404 and reply.body.decode().strip().isprintable()
        assert server.request("/nothing", "POST").status == 404
        for method, body in (("POST", None), ("PUT", b"body"), ("DELETE", None), ("OPTIONS", None)):
            reply = server.request("/metrics", method, body=body)
            assert (reply.status, reply.headers["Allow"]) == (405, "GET, HEAD")


def test_gzip_holds_the_same_bytes_and_a_connection_is_kept():
    run(SCRIPTED, "names", "s", 100)
    with serve() as server:
        path = "/metrics?collect[]=cpu"
        reply = server.request(path, headers={"Accept-Encoding": "gzip"})
        assert reply.headers["Content-Encoding"] == "gzip"
        assert gzip.decompress(reply.body) == server.get(path)
        twice = ["-o", "/dev/null", f"{server.url}/metrics"] * 2
        assert run("curl", "-s", "-w", "%{num_connects}", *twice).stdout == "10"


def test_on_loopback_a_foreign_host_header_is_refused():
    with serve() as server:
        for host in ("localhost", "LOCALHOST:1", "127.0.0.1", "127.1.2.3:80", "[::1]:80"):
            server.get("/metrics", headers={"Host": host})
        for host in ("rebound.invalid", "localhost.invalid", "127.0.0.1.invalid", "localhost:1@x",
                     "[::1", "192.0.2.1", "x" * 300):
            reply = server.request("/metrics", headers={"Host": host})
            assert reply.status == 403 and b"Host" in reply.body


@pytest.mark.parametrize("request_lines, expected", [
    ("GET /metrics HTTP/1.1", " 400 "),
    ("GET /metrics HTTP/1.1|Host: localhost|Host: rebound.invalid", " 400 "),
    ("GET http://localhost:1/metrics HTTP/1.1|Host: rebound.invalid", " 200 "),
    ("GET http://rebound.invalid/metrics HTTP/1.1|Host: localhost", " 403 "),
    ("GET /metrics HTTP/1.0|Accept: text/plain;q=0.1|accept: application/openmetrics-text",
     "Content-Type: application/openmetrics-text; version=1.0.0; charset=utf-8\r"),
    ("GET /metrics HTTP/1.0|Accept-Encoding: br|Accept-Encoding: x-gzip", "Content-Encoding: gzip"),
    ("GET /metrics HTTP/1.0|Accept: application/openmetrics-text;escaping=allow-utf-8;q=0.5",
     "charset=utf-8; escaping=allow-utf-8\r"),
    ("GET /metrics HTTP/1.0|Accept: application/openmetrics-text;escaping=<b>",
     "charset=utf-8; escaping=underscores\r"),
])
def test_requests_are_read_as_http_and_prometheus_specify(request_lines, expected):
    with serve() as server, connect(server) as client:
        client.sendall(f"{request_lines}|Connection: close||".replace("|", "\r\n").encode())
        head = client.makefile("rb").read().split(b"\r\n\r\n")[0].decode() + "\r"
    assert expected in head


def test_ipv6_and_every_interface_are_served():
    # In a network of its own, which has only loopback, and has IPv6 whatever the machine's does.
    script = """
        ip link set lo up
        "$0" serve --listen '[::1]:1' 2>&1 & one=$!
        "$0" serve --listen :2 2>&1 & two=$!
        ask() {
            curl -so /dev/null -w '%{http_code}\n' --retry-connrefused --retry 7 -H "Host: $1" "$2"
        }
        ask '[::1]:1' '[::1]:1/metrics'; ask gpu.invalid '[::1]:1/metrics'
        ask gpu.invalid '[::1]:2/metrics'; ask gpu.invalid 127.0.0.1:2/metrics
        kill $one $two; wait"""
    said = run("unshare", "--map-root-user", "--net", "sh", "-c", script, VKPULSE).stdout
    assert re.findall(r"^\d+$", said, re.MULTILINE) == ["200", "403", "200", "200"]
    assert "listening on http://[::1]:1\n" in said and "listening on http://[::]:2\n" in said
    assert said.count("anyone who can reach") == 1


def test_tls_and_passwords_admit_only_the_right_client(tmp_path):
    certificate, key = make_certificate(tmp_path / "tls")
    sha512 = run("openssl", "passwd", "-6", "pass:word").stdout.strip()
    (tmp_path / "passwords").write_text(f"\ufeffann:{BCRYPT}\r\n# more\r\n\r\nbob:{sha512}")
    tls = ssl.create_default_context(cafile=certificate)
    with serve("--tls-cert", certificate, "--tls-key", key,
               "--passwords", tmp_path / "passwords") as server:
        assert server.url.startswith("https://")
        for _ in ("checked", "remembered"):
            server.get("/metrics", headers=basic("ann", "U*U"), tls=tls)
            server.get("/metrics", headers=basic("bob", "pass:word"), tls=tls)
            for wrong in ({}, basic("ann", ""), basic("bob", "U*U"), basic("eve", "pass:word"),
                          basic("ann", BCRYPT), {"Authorization": "Basic !"}):
                reply = server.request("/profile.json", headers=wrong, tls=tls)
                assert reply.status == 401 and reply.headers["WWW-Authenticate"].startswith("Basic")
        assert run("curl", "-s", f"http://{server.address}/metrics", status=None).returncode


@pytest.mark.parametrize("between", [" \t\n", "\n  \n  ", "\r"])
def test_blanks_and_line_ends_in_a_password_file_lose_no_user(tmp_path, between):
    (tmp_path / "passwords").write_text(f"ann:{BCRYPT}{between}bob:{BCRYPT}{between}")
    with serve("--passwords", tmp_path / "passwords") as server:
        for user in ("ann", "bob"):
            server.get("/-/healthy", headers=basic(user, "U*U"))


def test_bad_security_settings_stop_the_server_with_their_cause(tmp_path):
    certificate, key = make_certificate(tmp_path / "one")
    _, other_key = make_certificate(tmp_path / "two")
    cases = [(["--tls-cert", certificate], "both a certificate and a key"),
             (["--tls-cert", certificate, "--tls-key", other_key], "do not match"),
             (["--tls-cert", key, "--tls-key", key], "cannot use the certificate"),
             (["--passwords", tmp_path / "none"], "none: No such file"),
             (["--passwords", tmp_path], "Is a directory")]
    for number, (text, cause) in enumerate([
            ("", "lists no user"), ("#\nann:plainpassword", "line 2: the password is not"),
            (f"ann:{BCRYPT[:-1]}", "line 1: the password is not"), ("ann", "USER:HASH"),
            (f"ann:{BCRYPT}\nann:{BCRYPT}", "line 2: the user is listed twice")]):
        (tmp_path / str(number)).write_text(text)
        cases.append((["--passwords", tmp_path / str(number)], cause))
    for flags, cause in cases:
        assert cause in run(VKPULSE, "serve", "--listen", "127.0.0.1:0", *flags, status=1).stderr


def test_sigterm_ends_it_cleanly_and_frees_the_port():
    with serve() as server, connect(server):
        server.get("/metrics")
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(PATIENCE_SECONDS) == 0
        with serve(listen=server.address):
            Server(server.url).get("/-/healthy")


def test_a_silent_client_is_timed_out():
    with serve("--timeout", 1) as server, connect(server) as silent:
        assert silent.recv(1) == b""


def test_a_client_that_leaves_while_it_waits_frees_its_place_and_gets_no_short_answer():
    with serve() as server:
        for _ in range(9):
            with connect(server) as client:
                client.sendall(b"GET /profile.folded?seconds=300 HTTP/1.0\r\n\r\n")
                client.shutdown(socket.SHUT_WR)
                assert client.recv(1) == b""
        assert server.request("/profile.folded?seconds=1").status == 200


def test_without_a_descriptor_for_a_client_the_server_sleeps_and_then_answers():
    def sleeps(pid):
        return sum(int(re.search(r"^voluntary_ctxt_switches:\s*(\d+)", status.read_text(), re.M)[1])
                   for status in Path(f"/proc/{pid}/task").glob("*/status"))
    with serve() as server:
        pid = server.process.pid
        limits = resource.prlimit(pid, resource.RLIMIT_NOFILE)
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        with connect(server) as client:
            client.sendall(b"GET /-/healthy HTTP/1.0\r\n\r\n")
            before = sleeps(pid)
            eventually(lambda: sleeps(pid) > before + 8)
            resource.prlimit(pid, resource.RLIMIT_NOFILE, limits)
            assert b" 200 " in client.recv(100)


def test_more_slow_clients_than_there_are_places_cannot_starve_a_scrape():
    with serve("--timeout", 86400) as server, contextlib.ExitStack() as stack:
        for _ in range(600):
            stack.enter_context(connect(server)).sendall(b"GET /metrics HTTP/1.1\r\nX-Slow: ")
        assert server.metrics().sum("process_open_fds") < 350


def test_clients_that_never_read_hold_bounded_memory():
    run(SCRIPTED, "names", "s", 5000)
    with serve("--max-series", 2_000_000) as server, contextlib.ExitStack() as stack:
        size = len(server.get("/metrics"))
        for _ in range(50):
            stuck = stack.enter_context(connect(server))
            stuck.sendall(b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n")
            stuck.recv(1)
        assert server.get("/metrics").endswith(b"\n")
        assert memory_bytes(server.process, "VmHWM") < 200e6 < 50 * size


def test_under_load_every_scrape_succeeds_and_memory_stays_flat():
    with scripted("names", "s", 50), started(SCRIPTED, "forever", "hot"), \
            serve("--timeout", 86400) as server, contextlib.ExitStack() as stack:
        idle = [stack.enter_context(connect(server)) for _ in range(200)]
        eventually(lambda: server.metrics().select(CALLS, section="hot"))
        wrk = stack.enter_context(started("wrk", "-t1", "-c16", "--timeout", PATIENCE_SECONDS,
                                          f"-d{PATIENCE_SECONDS}", f"{server.url}/metrics",
                                          stdout=subprocess.PIPE))
        calls, memory = [], []
        for goal in (1000, 6000):
            while (metrics := server.metrics()).sum("vkpulse_exporter_scrapes_total") < goal:
                assert metrics.sum("vkpulse_exporter_rejected_segments") == 0
                calls.append(metrics.sum(CALLS, section="hot"))
            memory.append(memory_bytes(server.process, "RssAnon"))
        wrk.send_signal(signal.SIGINT)
        summary = wrk.stdout.read()
        assert "requests in" in summary and not re.search("Non-2xx|Socket errors", summary), summary
        assert calls == sorted(calls) and calls[0] < calls[-1]
        # The 16 bodies that may be under way come to 2 MB.
        assert memory[1] - memory[0] < 3e6
        idle[0].sendall(b"GET /-/healthy HTTP/1.0\r\n\r\n")
        assert b" 200 " in idle[0].recv(64)


def test_an_idle_exporter_uses_no_cpu():
    def rests(process):
        before = cpu_ns(process)
        time.sleep(1.1)
        return cpu_ns(process) == before
    with scripted("count", "a", 1), serve() as server:
        server.get("/metrics")
        eventually(lambda: rests(server.process))


@pytest.mark.parametrize("command", ["run", "serve"])
def test_the_manual_has_every_flag(command):
    flags = set(re.findall(r"^  (--[a-z-]+)", run(VKPULSE, command, "--help").stdout, re.MULTILINE))
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    assert flags and not {flag for flag in flags if f"`{flag}" not in manual}
