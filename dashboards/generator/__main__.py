"""
Writes the dashboards and rules.

    python3 dashboards/generator [FOLDER]      default: dashboards/
"""

import json
import sys
from pathlib import Path

import yaml

import rules
from boards import BOARDS


def files():
    for board in BOARDS:
        yield f"grafana/{board.__name__}.json", json.dumps(board(), indent=2, ensure_ascii=False)
    text = yaml.safe_dump(rules.groups(), sort_keys=False, width=100).rstrip()
    yield "prometheus/rules.yml", f"# Generated from dashboards/generator/rules.py.\n{text}"


folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1]
for name, text in files():
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f"{text}\n", encoding="utf-8")
