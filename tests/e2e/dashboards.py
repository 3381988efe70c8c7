"""The installed dashboards and rules, read as Grafana and Prometheus read them."""

import json
import re

import yaml

from harness import PREFIX, run

SHARE = PREFIX / "share/vkpulse"
RULES = SHARE / "prometheus/rules.yml"
NAMES = ("overview", "cpu", "gpu", "shaders")


def board(name):
    return json.loads((SHARE / f"grafana/{name}.json").read_text())


def panels(name):
    return [panel for panel in board(name)["panels"] if panel["type"] != "row"]


def rules():
    return [rule for group in yaml.safe_load(RULES.read_text())["groups"]
            for rule in group["rules"]]


def expanded(query, window, app=".+"):
    """A query with Grafana's variables filled in."""
    values = {"job": ".+", "instance": ".+", "app": app, "__rate_interval": window,
              "__range": window}
    return re.sub(r"\$(\w+)", lambda found: values[found[1]], query)


def query_of(name, title, part=0):
    """A panel's query, by its index or by the title of its column."""
    [panel] = [panel for panel in panels(name) if panel["title"] == title]
    if isinstance(part, str):
        part = list(panel["transformations"][1]["options"]["renameByName"].values()).index(part)
    return panel["targets"][part]["expr"]


def series(name, values, **labels):
    """A series for promtool, of the app `game` unless the labels say otherwise."""
    labels = {"job": "vkpulse", "instance": "host", "app": "game", **labels}
    listed = ",".join(f'{label}="{value}"' for label, value in labels.items() if value)
    return {"series": f"{name}{{{listed}}}", "values": values}


def promtool_test(folder, inputs, interval="1m", rules=(RULES,), **checks):
    """Runs `promtool test rules` on one case, with a sample and an evaluation every `interval`."""
    case = {"interval": interval, "input_series": inputs, **checks}
    (folder / "test.yml").write_text(json.dumps(
        {"rule_files": list(map(str, rules)), "evaluation_interval": interval, "tests": [case]}))
    run("promtool", "test", "rules", folder / "test.yml")
