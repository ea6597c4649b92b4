import pytest

from iffgate.util.text import split_words


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("failOnError", "fail on error"),
        ("FAIL_ON_ERROR", "fail on error"),
        ("--fail-on.error", "fail on error"),
        ("parseHTTPHeader", "parse http header"),
        ("ignoreURLs", "ignore urls"),
        ("isWin32", "is win32"),
        ("runE2ETests E2e e2e", "run e2e tests e2e e2e"),
        ("test_retries_3_times", "test retries 3 times"),
        ("✅ 运行pytest", "运行 pytest"),
        ("__", ""),
    ],
)
def test_a_name_is_split_into_its_words(name, words):
    assert split_words(name) == words.split()
