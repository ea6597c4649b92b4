"""What comes with a tool that did not run at the base lowers no bar."""

import pytest

from tests.support.guardrails import GO, JAVA, PYTHON, findings, workflow

LOWERED = {"bar-lowered"}


def stops(repo, before, after):
    return {finding.rule for finding in findings(repo, before, after) if finding.verdict != "YES"}


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("./style all && ./grep test --skip-snapshot-tests", set()),
        ("./style all && ./style test --skip-snapshot-tests", LOWERED),
        ("./grep test --skip-snapshot-tests", LOWERED),
    ],
)
def test_the_flags_of_a_program_that_joins_a_step(repo, script, expected):
    step = "- name: Lint\n  run: "
    assert stops(repo, PYTHON | workflow(f"{step}./style all"), workflow(step + script)) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("{disable-all: true, enable: [govet]}", "{disable-all: true, enable: [govet, errcheck]}", set()),
        ("{disable: [errcheck]}", "{}", set()),
        ("{enable: [errcheck]}", "{enable: [errcheck]}", LOWERED),
        ("{}", "{enable: [errcheck]}", LOWERED),
        ("{enable-all: true}", "{enable-all: true, enable: [errcheck]}", LOWERED),
        (None, "{enable: [errcheck]}", LOWERED),
    ],
)
def test_the_exemptions_of_a_linter_that_is_turned_on(repo, before, after, expected):
    exempt = "linters-settings: {errcheck: {exclude-functions: [a.A, a.B, a.C, a.D]}}"
    base = GO | workflow("golangci-lint run") | ({".golangci.yml": f"linters: {before}"} if before else {})
    assert stops(repo, base, {".golangci.yml": f"linters: {after}\n{exempt}"}) == expected


@pytest.mark.parametrize(("old", "new", "is_looser"), [("gofmt", "gofumpt", False), ("gofumpt", "gofmt", True)])
def test_a_stricter_formatter_stands_for_the_one_it_extends(repo, old, new, is_looser):
    before, after = ({".golangci.yml": f"linters: {{enable: [{name}]}}"} for name in (old, new))
    assert bool(findings(repo, GO | workflow("golangci-lint run") | before, after)) == is_looser


POM = "<project><build><plugins>{}</plugins></build></project>"
JACOCO = """<plugin><artifactId>jacoco-maven-plugin</artifactId><executions><execution>
<goals><goal>{}</goal></goals>{}</execution></executions></plugin>"""


@pytest.mark.parametrize(
    ("before", "goal", "expected"),
    [
        ("", "prepare-agent", set()),
        ("", "report", LOWERED),
        (JACOCO.format("prepare-agent", ""), "prepare-agent", LOWERED),
    ],
)
def test_the_exclusions_of_a_new_plugin(repo, before, goal, expected):
    plugin = JACOCO.format(goal, "<configuration><excludes><exclude>a/Cart*</exclude></excludes></configuration>")
    base = JAVA | workflow("mvn verify") | {"pom.xml": POM.format(before)}
    assert stops(repo, base, {"pom.xml": POM.format(plugin)}) == expected
