"""Python's compiled files are kept between runs, and never answer for other code."""

from tests.support.projects import BOUNDARY, CASES, UNITTEST


def test_states_of_one_size_and_second_each_run_their_own_code(repo, prove):
    same_second = "import os\n\nos.utime('cart.py', (1e9, 1e9))\n"
    after = {**UNITTEST.code("total >= 100"), **UNITTEST.suite(*CASES, BOUNDARY)}
    UNITTEST.change(repo, after, {**UNITTEST.code("total >= 101"), "tests/__init__.py": same_second})
    assert "1 new test fails without this change" in prove(repo).reason


def test_compiled_files_go_to_the_cache_and_not_beside_their_source(repo, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    compiled = (
        "\n    def test_compiled(self):\n        import cart, os\n        assert os.path.exists(cart.__cached__)\n"
    )
    elsewhere = "        assert not os.path.exists('__pycache__')\n"
    assert UNITTEST.change(repo, UNITTEST.suite(*CASES, more=compiled + elsewhere)).check(run=True).verdict == "YES"
