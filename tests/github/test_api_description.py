"""The test server against GitHub's published descriptions. These are the only GitHub tests that need npm."""

from graphql import find_breaking_changes

from tests.support.fake_github import spec
from tests.support.fake_github.rest import ROUTES
from tests.support.tools import node_package


def test_whatever_the_test_server_answers_in_graphql_github_does_too():
    node_package("@octokit/graphql-schema")
    assert [change.description for change in find_breaking_changes(spec.served_schema(), spec.published_schema())] == []


def test_every_operation_of_the_test_server_is_githubs_and_a_misspelt_request_is_caught():
    node_package("@octokit/openapi")
    for verb, _, template, _, _ in ROUTES:
        assert "unknown parameter misspelt" in spec.violations(verb, template, {"misspelt": "1"}, {})
    assert spec.violations("POST", "/repos/{owner}/{repo}/statuses/{sha}", {}, {"state": "green"})
