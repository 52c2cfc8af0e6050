import re
from pathlib import Path

from tests.deploy.tools import RULES, run

CASES = Path(__file__).with_name("rule_cases.yml")


def test_rules_are_valid():
    assert "SUCCESS" in run("promtool", "check", "rules", "--lint=all", "--lint-fatal", RULES)


def test_rules_fire_when_they_should():
    assert "SUCCESS" in run("promtool", "test", "rules", CASES)


def test_every_alert_has_a_case():
    assert set(re.findall(r"alert: (\w+)", RULES.read_text())) == set(re.findall(r"Textseam\w+", CASES.read_text()))
