"""Real servers on free loopback ports: vkpulse's own, and Prometheus."""

import contextlib
import http.client
import json
import re
import subprocess
import time
import urllib.parse
from pathlib import Path
from types import SimpleNamespace

from harness import BUILT, PATIENCE_SECONDS, VKPULSE, Metrics, eventually, run, started

# A measured program that does what its arguments say; its source lists the words.
SCRIPTED = BUILT / "tests/programs/exporter/scripted"
CALLS = "vkpulse_cpu_section_duration_seconds_count"

# Names that a program might give its sections, and how a profile spells each.
HOSTILE_NAMES = {
    b'"} 1 # {': '"} 1 # {', b"back\\": "back\\\\", b"line\nend\r": "line\\x0aend\\x0d",
    b"\xff\xc0\xaf": "\\xff\\xc0\\xaf", b"\x1b[2J": "\\x1b[2J", b"a/b": "a\\/b", b"%s%n": "%s%n",
    b"(other)": "\\(other)", "\u65e5\u672c \U0001f600".encode(): "\u65e5\u672c \U0001f600",
}


class Server:
    """An HTTP server, with its `url`, its `address` as HOST:PORT, and its `process`."""

    def __init__(self, url, process=None):
        self.url, self.process = url, process
        parts = urllib.parse.urlsplit(url)
        self.address, self.host, self.port = parts.netloc, parts.hostname, parts.port

    def request(self, path, method="GET", headers=None, body=None, tls=None):
        """Any answer, with its `status`, `headers` and `body`. `tls` is an SSL context."""
        options = {"context": tls} if tls else {}
        kind = http.client.HTTPSConnection if tls else http.client.HTTPConnection
        with contextlib.closing(kind(self.address, timeout=PATIENCE_SECONDS, **options)) as client:
            client.request(method, path, body, headers or {})
            reply = client.getresponse()
            return SimpleNamespace(status=reply.status, headers=reply.headers, body=reply.read())

    def get(self, path, **options):
        """The body of an answer that must be a success."""
        reply = self.request(path, **options)
        assert reply.status == 200, reply.body
        return reply.body

    def json(self, path):
        return json.loads(self.get(path))

    def metrics(self, path="/metrics"):
        return Metrics(self.get(path).decode())


def announced(process):
    """The server that a process announces on its standard error, which must be a pipe."""
    said = ""
    for line in process.stderr:
        if found := re.match(r"listening on (\S+)$", line):
            return Server(found[1], process)
        said += line
    raise AssertionError(f"it never listened: {said}")


@contextlib.contextmanager
def serve(*flags, listen="127.0.0.1:0", **options):
    """`vkpulse serve`, on the test's own segment folder."""
    command = [VKPULSE, "serve", "--listen", listen, *flags]
    with started(*command, stderr=subprocess.PIPE, **options) as process:
        yield announced(process)


@contextlib.contextmanager
def scripted(*words, **options):
    """A scripted program that has done its words, and lives until the block ends."""
    with started(SCRIPTED, *words, "say", "ready", "wait", stdin=subprocess.PIPE,
                 stdout=subprocess.PIPE, **options) as process:
        assert process.stdout.readline() == "ready\n"
        yield process


def make_certificate(folder):
    folder.mkdir()
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
        "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", folder / "key",
        "-out", folder / "certificate")
    return folder / "certificate", folder / "key"


def cpu_ns(process):
    """The CPU time that a process has used, by its POSIX clock."""
    return time.clock_gettime_ns(~process.pid << 3 | 2)


def memory_bytes(process, field):
    """A size in /proc/PID/status, such as RssAnon."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+)", status)[1]) * 1024


def listening_port(process):
    """The TCP port on which a process that was given port 0 comes to listen."""
    def look():
        assert process.poll() is None, f"{process.args} has ended"
        sockets = set()
        for link in Path(f"/proc/{process.pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                sockets.add(str(link.readlink()))
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
        return next((int(row[1].split(":")[1], 16) for row in rows
                     if row[3] == "0A" and f"socket:[{row[9]}]" in sockets), None)
    return eventually(look)


class Database(Server):
    """A server with Prometheus' query API."""

    def query(self, expression, **parameters):
        """The result of an instant query: a list of {"metric": labels, "value": [time, text]}."""
        query = urllib.parse.urlencode({"query": expression, **parameters})
        return self.json(f"/api/v1/query?{query}")["data"]["result"]

    def value(self, expression):
        """The one number that a query gives, once it gives any."""
        [series] = eventually(lambda: self.query(expression))
        return float(series["value"][1])


@contextlib.contextmanager
def prometheus(folder, *targets, flags=(), agent=False, job=None, config=None):
    """
    Prometheus, scraping servers five times a second, with its files in a new folder. `job` and
    `config` add to the settings of the job `vkpulse` and to the whole file. It takes five seconds
    to find its targets, so start it early.
    """
    folder.mkdir()
    (folder / "prometheus.yml").write_text(json.dumps({
        "global": {"scrape_interval": "200ms", "evaluation_interval": "200ms"},
        "scrape_configs": [{"job_name": "vkpulse", **(job or {}),
                            "static_configs": [{"targets": [t.address for t in targets]}]}],
        **(config or {})}))
    storage = (["--enable-feature=agent", f"--storage.agent.path={folder}/data"] if agent
               else [f"--storage.tsdb.path={folder}/data"])
    with open(folder / "log", "w") as log, \
            started("prometheus", f"--config.file={folder}/prometheus.yml", *storage,
                    "--web.listen-address=127.0.0.1:0", *flags, stderr=log) as process:
        database = Database(f"http://127.0.0.1:{listening_port(process)}", process)
        eventually(lambda: database.request("/-/ready").status == 200)
        yield database
        process.kill()  # it has nothing worth the seconds that it would take to save
