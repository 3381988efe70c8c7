"""Grafana's JSON: the kinds of panel that we use, their layout, and what all dashboards share."""

from queries import Scope

HOSTS = ('job=~"$job"', 'instance=~"$instance"')
APPS = (*HOSTS, 'app=~"$app"')

# For graphs; for tables, which cover the chosen time; for totals; for the exporter's own series.
NOW = Scope(APPS, "[$__rate_interval]")
RANGE = Scope(APPS, "[$__range]")
TOTAL = Scope(APPS, "[$__range]", "increase")
EXPORTERS = Scope(HOSTS, "[$__rate_interval]")

WHO = "{{app}} on {{instance}}"
_SOURCE = {"type": "prometheus", "uid": "${datasource}"}
_COLUMNS = 24
_PALETTE = {"mode": "palette-classic"}


def leaders(query, counter, by):
    """The ten series of a query whose counter grew most. A plain topk would flicker among more."""
    ranking = Scope(APPS, "[$__range] @ end()").growth(counter, by)
    return f"{query} and on ({by}) topk(10, {ranking})"


def _target(query, legend="__auto", instant=False, form="time_series"):
    return {"datasource": _SOURCE, "editorMode": "code", "expr": query, "format": form,
            "instant": instant, "range": not instant, "legendFormat": legend}


def _panel(kind, title, description, unit, targets, options, field, width, height=8):
    return {
        "type": kind, "title": title, "description": description, "datasource": _SOURCE,
        "gridPos": {"w": width, "h": height},
        "targets": [{"refId": chr(ord("A") + i), **target} for i, target in enumerate(targets)],
        "fieldConfig": {"defaults": {"unit": unit, **field}, "overrides": []},
        "options": options,
    }


def _reduce():
    return {"calcs": ["lastNotNull"], "fields": "", "values": False}


def graph(title, description, unit, *series, empty="No data", stacked=False, width=12):
    """Each of `series` is a query and its legend."""
    custom = {"drawStyle": "line", "lineWidth": 1, "fillOpacity": 45 if stacked else 8,
              "showPoints": "never", "axisSoftMin": 0,
              "stacking": {"mode": "normal" if stacked else "none", "group": "A"}}
    options = {"legend": {"showLegend": True, "displayMode": "table", "placement": "bottom",
                          "calcs": ["mean", "max"], "sortBy": "Mean", "sortDesc": True},
               "tooltip": {"mode": "multi", "sort": "desc"}}
    return _panel("timeseries", title, description, unit, [_target(*one) for one in series],
                  options, {"color": _PALETTE, "noValue": empty, "custom": custom}, width, 10)


def stat(title, description, unit, query, alarming=False, empty="None", width=4):
    """One number. If `alarming`, it is red from 1 on."""
    steps = [{"color": "green", "value": None}, {"color": "red", "value": 1}]
    field = {"color": {"mode": "thresholds"}, "noValue": empty,
             "thresholds": {"mode": "absolute", "steps": steps[:2 if alarming else 1]}}
    options = {"colorMode": "value" if alarming else "none", "graphMode": "none",
               "justifyMode": "auto", "orientation": "auto", "textMode": "value",
               "reduceOptions": _reduce()}
    return _panel("stat", title, description, unit, [_target(query, instant=True)], options, field,
                  width, 4)


def ranking(title, description, unit, query, legend, empty="No data", width=12):
    """The fifteen largest results of a query, as bars."""
    target = _target(f"sort_desc(topk(15, {query} > 0))", legend, instant=True)
    field = {"color": {"mode": "fixed", "fixedColor": "blue"}, "min": 0, "noValue": empty}
    options = {"displayMode": "basic", "orientation": "horizontal", "showUnfilled": False,
               "namePlacement": "left", "valueMode": "text", "reduceOptions": _reduce()}
    return _panel("bargauge", title, description, unit, [target], options, field, width, 10)


def heat_map(title, description, histogram, empty, width=12):
    """One target is for native histograms and one for classic; a server answers only one."""
    targets = [_target(NOW.growth(histogram, "")),
               _target(NOW.growth(f"{histogram}_bucket", "le"), "{{le}}", form="heatmap")]
    options = {"calculate": False, "cellGap": 1, "yAxis": {"unit": "s", "axisPlacement": "left"},
               "color": {"mode": "scheme", "scheme": "Spectral", "fill": "dark-orange",
                         "exponent": 0.5, "steps": 64, "reverse": False},
               "filterValues": {"le": 1e-9}, "legend": {"show": True},
               "tooltip": {"mode": "single", "yHistogram": True}}
    return _panel("heatmap", title, description, "s", targets, options, {"noValue": empty}, width,
                  10)


def named_values(values, colours):
    """Field settings that show numbers as coloured names."""
    options = {str(number): {"text": name, "color": colours[name], "index": number}
               for name, number in values.items()}
    return {"mappings": [{"type": "value", "options": options}]}


def states(title, description, query, legend, names, width=12):
    options = {"mergeValues": True, "showValue": "auto", "rowHeight": 0.8,
               "legend": {"showLegend": False, "displayMode": "list", "placement": "bottom",
                          "calcs": []},
               "tooltip": {"mode": "single", "sort": "none"}}
    field = {"color": {"mode": "fixed", "fixedColor": "gray"}, **names,
             "custom": {"fillOpacity": 80, "lineWidth": 0}}
    return _panel("state-timeline", title, description, "none", [_target(query, legend)], options,
                  field, width, 10)


def column(title, unit, query, **settings):
    return {"title": title, "query": query, "settings": {"unit": unit, **settings}}


def table(title, description, labels, *columns, empty="No data", linked=False, height=10):
    """
    A row for each set of labels, sorted by the first column. `labels` are those to show, in order.
    If `linked`, an app's name leads to the other dashboards.
    """
    targets = [_target(one["query"], instant=True, form="table") for one in columns]
    options = {"showHeader": True, "cellHeight": "sm",
               "sortBy": [{"displayName": columns[0]["title"], "desc": True}]}
    panel = _panel("table", title, description, "none", targets, options, {"noValue": empty},
                   _COLUMNS, height)
    fields = [f"Value #{target['refId']}" for target in panel["targets"]]
    fields = fields if len(fields) > 1 else ["Value"]
    panel["transformations"] = [
        {"id": "merge", "options": {}},
        {"id": "organize", "options": {
            "excludeByName": {name: True for name in ("Time", "job") if name not in labels},
            "indexByName": {name: index for index, name in enumerate([*labels, *fields])},
            "renameByName": {field: one["title"] for field, one in zip(fields, columns)}}},
    ]
    settings = {one["title"]: {"noValue": "–", **one["settings"]} for one in columns}
    if linked:
        settings["app"] = {"links": [_link_to_row(name) for name in ("CPU", "GPU", "Shaders")]}
    panel["fieldConfig"]["overrides"] = [
        {"matcher": {"id": "byName", "options": name},
         "properties": [{"id": key, "value": value} for key, value in values.items()]}
        for name, values in settings.items()]
    return panel


def _uid(name):
    return f"vkpulse-{name.lower()}"


def _link_to_row(name):
    row = "&".join(f"var-{label}=${{__data.fields.{label}:percentencode}}"
                   for label in ("instance", "app"))
    kept = "${datasource:queryparam}&${job:queryparam}&${__url_time_range}"
    return {"title": name, "url": f"/d/{_uid(name)}?{kept}&{row}"}


def row(title):
    return {"type": "row", "title": title, "collapsed": False, "panels": [],
            "gridPos": {"w": _COLUMNS, "h": 1}}


def _lay_out(panels):
    """Left to right, then down."""
    x = y = bottom = 0
    for number, panel in enumerate(panels, 1):
        size = panel["gridPos"]
        if x + size["w"] > _COLUMNS:
            x, y = 0, bottom
        yield {"id": number, **panel, "gridPos": {"x": x, "y": y, **size}}
        x, bottom = x + size["w"], max(bottom, y + size["h"])


def _variable(label, series):
    query = f"label_values({series}, {label})"
    return {"type": "query", "name": label, "label": label.capitalize(), "datasource": _SOURCE,
            "query": query, "refresh": 2, "sort": 1, "multi": True, "includeAll": True,
            "allValue": ".+", "current": {"text": "All", "value": "$__all"}}


def dashboard(name, description, *panels):
    return {
        "uid": _uid(name), "title": f"vkpulse / {name}", "description": description,
        "tags": ["vkpulse"], "schemaVersion": 39, "editable": False, "graphTooltip": 1,
        "time": {"from": "now-30m", "to": "now"}, "refresh": "30s", "timezone": "browser",
        "links": [{"type": "dashboards", "title": "vkpulse", "tags": ["vkpulse"], "icon": "",
                   "tooltip": "", "asDropdown": False, "includeVars": True, "keepTime": True,
                   "targetBlank": False}],
        "templating": {"list": [
            {"type": "datasource", "name": "datasource", "label": "Data source",
             "query": "prometheus"},
            _variable("job", "vkpulse_build_info"),
            _variable("instance", f"vkpulse_build_info{{{HOSTS[0]}}}"),
            _variable("app", EXPORTERS.series("vkpulse_processes")),
        ]},
        "panels": list(_lay_out(panels)),
    }
