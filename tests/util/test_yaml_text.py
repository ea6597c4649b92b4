import pytest

from iffgate.util.errors import UsageError
from iffgate.util.yaml_text import YamlText


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("a: b\t# why", {"a": "b"}),
        ("a:\tb", {"a": "b"}),
        ("{A: b?c}", {"A": "b?c"}),
        ("[&x 1, &x 2, *x]", [1, 2, 2]),
        ("on: [yes, off, true, 2024-01-01]", {"on": ["yes", "off", True, "2024-01-01"]}),
    ],
)
def test_it_takes_what_github_takes(text, data):
    assert YamlText(text, "a.yml").data == data


@pytest.mark.parametrize("tag", ["bool", "int", "float", "timestamp"])
def test_a_value_that_does_not_fit_its_tag_names_its_line(tag):
    with pytest.raises(UsageError, match=f"a.yml:2: not valid YAML: 'abc' is not a valid !!{tag}"):
        YamlText(f"a: 1\nx: !!{tag} abc", "a.yml")


@pytest.mark.parametrize("text", ["[" * 200_000, "- " * 200_000, "&a [*a]"], ids=["flow", "block", "alias"])
def test_deep_nesting_is_refused(text):
    with pytest.raises(UsageError, match="nested deeper than the limit"):
        YamlText(text, "a.yml")


def test_only_the_files_of_other_tools_may_repeat_a_key():
    assert YamlText("a: 1\na: !Ref b", "a.yml", lenient=True).data == {"a": "b"}
    with pytest.raises(UsageError, match=r"a\.yml:2: the key 'a' appears twice"):
        YamlText("a: 1\na: 2", "a.yml")
