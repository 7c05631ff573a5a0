"""The alerts and the dashboard, with promtool and on a Prometheus that scrapes every part."""

import json
import re
import subprocess
from pathlib import Path

import httpx2
import yaml

from corex.errors import KINDS, CorexError
from tests.deploy.compose import PARTS
from tests.services.cluster import ROOT, until
from tests.tools import program

CONFIG, CASES = ROOT / "deploy/prometheus", Path(__file__).with_name("alerts.yml")
RULES = yaml.safe_load((CONFIG / "alerts.yml").read_text())["groups"][0]["rules"]
PANELS = json.loads((ROOT / "deploy/grafana/dashboard.json").read_text())["panels"]
# Each query, and the text that shows its labels.
QUERIES = [(rule["expr"], rule.get("annotations", {}).get("summary", "")) for rule in RULES] + [
    (target["expr"].replace("$__rate_interval", "1m"), target["legendFormat"])
    for panel in PANELS
    for target in panel["targets"]
]
OUTCOMES = {"OK", "hit", CorexError.reason, *(kind.reason for kind in KINDS)}


def promtool(*arguments):
    done = subprocess.run([program("promtool"), *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def selectors_of(query):
    """Whatever is no function, keyword, number or list of labels."""
    query = re.sub(r"by \(.*?\)|\[\w+\]", "", query)
    found = re.findall(r"\b([a-z][\w:]*+)(?!\s*\()(\{.*?\})?", query)
    return [name + labels for name, labels in found if name not in ("or", "unless")]


def test_promtool_reads_the_configuration_and_every_query(tmp_path):
    promtool("check", "config", "--syntax-only", CONFIG / "prometheus.yml")
    rules = [{"record": f"query{n}", "expr": query} for n, (query, _) in enumerate(QUERIES)]
    (tmp_path / "rules.yml").write_text(json.dumps({"groups": [{"name": "all", "rules": rules}]}))
    promtool("check", "rules", CONFIG / "alerts.yml", tmp_path / "rules.yml")


def test_each_alert_fires_when_it_should_and_only_then():
    promtool("test", "rules", CASES)
    expected = re.findall(r"""labels: '\{alertname="(\w+)""", CASES.read_text())
    assert set(expected) == {rule["alert"] for rule in RULES if "alert" in rule}


def test_every_query_finds_its_metrics_and_labels(project, client, start_job):
    def series(selector):
        url = f"http://{project.addresses['prometheus']}:9090/api/v1/series"
        answer = httpx2.get(url, params={"match[]": selector}, trust_env=False)
        return answer.raise_for_status().json()["data"]

    job = client.finish(start_job()).id
    client.delete_job(client.finish(start_job()).id)  # which recalls results, and orders a sweep
    client.job(job)
    until(lambda: {own["part"] for own in series("part:up:count")} == set(PARTS))

    for query, text in QUERIES:
        labels = set()
        for selector in selectors_of(query):
            for matcher, outcomes in re.findall(r'(outcome[=!~]+"(.*?)")', selector):
                assert set(outcomes.split("|")) <= OUTCOMES
                # No call need have failed here.
                selector = selector.replace(matcher, 'outcome=~".+"')
            print("Waiting for", selector)
            found = until(lambda selector=selector: series(selector))
            labels |= (own := {label for one in found for label in one})
            assert set(re.findall(r'(\w+)[=!~]+"', selector)) <= own
        for groups in re.findall(r"by \((.*?)\)", query):
            assert set(groups.split(", ")) <= labels, query
            labels &= set(groups.split(", "))
        assert set(re.findall(r"\{\{(?: \$labels\.)?(\w+)", text)) <= labels, text
        assert labels, query
