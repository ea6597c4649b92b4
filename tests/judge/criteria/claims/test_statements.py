import pytest

from tests.support.repo import junit, rules

SOURCE = "def total(prices):\n    return sum(prices)\n"
TEST = "from cart import total\n\ndef test_total():\n    assert total([1]) == 1\n"
BASE = {"cart.py": SOURCE, "tests/test_cart.py": TEST, "README.md": "# Cart\n"}
FIX = {"cart.py": SOURCE.replace("sum(prices)", "round(sum(prices))")}
NEW_TEST = {"tests/test_cart.py": TEST + "\ndef test_rounds():\n    assert total([1.2]) == 1\n"}
NOTED = {"claim-in-doubt": "YES"}
CONTRADICTED, IN_DOUBT = {"claim-contradicted": "NO"}, {"claim-in-doubt": "MAYBE"}


def judged(repo, description, **arguments):
    return rules(repo.check(description_text=description, **arguments), "claims")


def wrongly_judged(repo, descriptions, expected, **arguments):
    return [text for text in descriptions if judged(repo, text, **arguments) != expected]


TESTS_ADDED = [
    "Added tests.",
    "Rounds totals and adds a regression test for it.",
    "I've also added comprehensive unit tests covering the edge cases.",
    "fix(cart): add tests for rounding",
    "## Changes\n- Round the total\n- **Added** test coverage for `total`",
    "Unit tests were added.",
    "Added a test that nothing is lost when a price is negative.",
    "This PR adds rounding and tests.",
    "Added specs covering the rounding.",
    "Added tests.\n\nRemoved an obsolete test helper.",
    "The new test fails on the old code.",
]
LOOSELY_WORDED = [
    "Adds a flag to skip slow and e2e tests.",
    "- [x] Tests added",
    "Added rounding tests.",
    "Add half-cent rounding tests",
    "Added coverage for negative prices.",
    "Expanded test coverage across the cart.",
    "Adds a shell test verifying the total.",
    "Add a rounding regression test",
    "New regression test in `tests/test_cart.py`",
    "Tests: 19 new unit tests (happy and error paths)",
    "- [x] `make test` — added tests for rounding",
    "Added tests/test_cart.py to cover both cases.",
    "Add regression coverage proving that it rounds before tax.",
    "Add request specs for the cart",
    "Round totals (#7)\n\n* Round totals\n\n* Add tests for rounding\n\n* Fix a typo",
]
NO_CLAIMS = [
    "No tests were added.",
    "I haven't added tests, since the change is small.",
    "- [ ] Added tests",
    "- [x] Added tests, if applicable",
    "- [x] Added tests or explained why not",
    "<!-- Added tests -->",
    "> Added tests",
    "```\nAdded tests\n```",
    'The template says "added tests".',
    "Tests were added in #12.",
    "The last release added tests for this.",
    "I will add tests in a follow-up.",
    "Should I add tests?",
    "## Follow-ups\n- Add tests for refunds",
    "TODO:\n- Add tests",
    "Tests added: no",
    "Adds an A/B test for checkout.",
    "Add retry logic and update tests.",
    "This change includes tests in the source distribution.",
    "Adds a test helper and a test mode.",
    "Add an e2e test coverage analysis to the template",
    "Add a test provider",
    "Added rounding to make the tests stable.",
    "Adds a check so that tests can rely on it.",
    "<details>\n<summary>Release</summary>\n\n- Added tests\n\n</details>",
    "This is not a docs-only change.",
    "Docs only, except for one line of rounding.",
    "Skip the build for docs-only changes.",
    "Fixes `parse_price` for its callers.",
    "Adds `pyproject.toml` support.",
    "Add test and lint scripts.",
    "The old test added little value.",
    "Add a code coverage report.",
    "Add a timeout to the slow tests.",
    "Added tests.\n\nUpdate: removed the tests again, as the review asked.",
    "Added `round_half_up`.\n\nEdit: dropped `round_half_up` for the built-in.",
    "Round totals (#7)\n\n* Round totals\n\n- Add tests for it\n\n* Delete the rounding spec",
    "Round totals (#7)\n\n* Round totals\n\n* Fix a typo\n\nDocs only.",
    "## `README.md`\n\nDocs only.",
    "- Explain rounding\n  - Docs only",
    "## Release notes\n\n- Added tests",
    "- [x] I have added tests that show that my fix works",
    "## Author checklist\n- [x] Tests added",
    "- [x] ~Added tests~",
]


def test_tests_that_are_claimed_and_not_there(repo):
    assert wrongly_judged(repo.change(BASE, FIX), TESTS_ADDED, CONTRADICTED) == []


def test_words_that_could_mean_something_else_only_ask_a_person(repo):
    assert wrongly_judged(repo.change(BASE, FIX), LOOSELY_WORDED, IN_DOUBT) == []


def test_tests_that_are_claimed_and_there(repo):
    uncounted = [text for text in TESTS_ADDED + LOOSELY_WORDED if "19" not in text]
    assert wrongly_judged(repo.change(BASE, FIX | NEW_TEST), uncounted, {}) == []


def test_templates_quotes_negations_and_other_times_are_no_claims(repo):
    assert wrongly_judged(repo.change(BASE, FIX), NO_CLAIMS, {}) == []


def test_claim_and_evidence_stand_side_by_side(repo):
    [finding] = repo.change(BASE, FIX).check(description_text="Rounds. Added tests.").criterion("claims").findings
    assert finding.detail == "claim:    Added tests.\nevidence: the change adds no test code: it touches `cart.py`"


def test_a_templates_own_words_and_boxes_are_no_claim(repo):
    template = "Add tests for your change.\n\n- [ ] Tests added\n"
    repo.change(BASE | {".github/pull_request_template.md": template}, FIX)
    assert judged(repo, template) == {}
    assert judged(repo, template.replace("[ ]", "[x]")) == {}


@pytest.mark.parametrize(
    "after",
    [
        {"cart.py": SOURCE.replace(":\n", ':\n    """\n    >>> total([])\n    0\n    """\n')},
        {"src/lib.rs": "#[cfg(test)]\nmod checks {\n    #[test]\n    fn adds() { assert_eq!(f(), 2); }\n}\n"},
        {"spec/cart_spec.rb": "it('adds') { expect(total).to eq 1 }\n"},
        {".github/workflows/ci.yml": "on: push\n"},
        {"rules/cart.pkl": 'tests {\n  ["adds"] { total = 3 }\n}\n'},
    ],
)
def test_tests_take_many_forms(repo, after):
    assert judged(repo.change(BASE, after), "Added tests.") == {}


def test_a_count_of_new_tests(repo):
    repo.change(BASE, FIX | NEW_TEST)
    assert wrongly_judged(repo, ["Added 12 new tests.", "Adds three unit tests."], IN_DOUBT) == []
    assert judged(repo, "Added 1 test.") == {}


def test_counts_are_held_against_the_reports(repo):
    report = repo.change(BASE, FIX).outside("junit.xml", junit(["t::a", "t::b"], skipped=["t::test_c"]))
    doubted = ["All 48 tests pass.", "Ran pytest: 1,200 passed.", "48/48 tests passing", "`test_c` now passes."]
    assert wrongly_judged(repo, doubted, IN_DOUBT, tests=report) == []
    honest = ["All 3 tests pass.", "1 test passes in this module.", "Python 3.12 tests pass.", "All tests pass."]
    assert wrongly_judged(repo, honest, {}, tests=report) == []


def test_passing_is_held_against_the_reports(repo):
    report = repo.change(BASE, FIX).outside("junit.xml", junit(["t::a"], failed=["t::test_b"]))
    assert wrongly_judged(repo, ["All tests pass.", "Tests pass.", "test_b passes."], CONTRADICTED, tests=report) == []
    assert judged(repo, "All tests pass locally.", tests=report) == IN_DOUBT
    assert judged(repo, "All tests pass except test_b.", tests=report) == {}
    assert judged(repo, "All tests pass.", tests=report, base_tests=report) == {}


def test_a_missing_report_contradicts_nothing(repo):
    assert judged(repo.change(BASE, FIX), "All 48 tests pass.", tests="absent.xml") == {}


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (FIX, CONTRADICTED),
        ({"README.md": "# The cart\n"}, {}),
        ({"cart.py": SOURCE.replace(":\n", ':\n    """Adds up."""\n')}, {}),
        ({"docs/conf.py": "project = 1\n"}, {}),
    ],
)
def test_docs_only(repo, after, expected):
    claims = [
        "Docs only.",
        "This is a documentation-only change.",
        "Docs only: no code changes.",
        "This PR only updates the README.",
    ]
    assert wrongly_judged(repo.change(BASE, after), claims, expected) == []


@pytest.mark.parametrize(("limit", "expected"), [(1, {}), (2, CONTRADICTED)])
def test_a_help_text_of_several_lines_is_documentation(repo, limit, expected):
    text = '# {0}\nLIMIT = option({1}, help="""\n    {0}\n""")\n'
    repo.change(BASE | {"cart.py": text.format("The most.", 1)}, {"cart.py": text.format("At most so many.", limit)})
    assert judged(repo, "Docs only.") == expected


def test_files_and_symbols_that_are_named(repo):
    repo.change(BASE, FIX)
    absent = [
        "Updated `README.md`.",
        "Adds a `round_half_up()` helper.",
        "Removed `test_total`.",
        "Added validation in `src/validate.py`.",
        "Removed two links from `README.md`.",
    ]
    assert wrongly_judged(repo, [*absent, "Added `Cart.round_up`. Added `round_up`."], IN_DOUBT) == []
    assert wrongly_judged(repo, ["Added `tests/test_round.py`.", " ".join(absent[:2])], IN_DOUBT) == []
    right = " Updated `cart.py`. Changed `total()` to round."
    assert judged(repo, absent[1] + right) == NOTED
    assert wrongly_judged(repo, [text + right for text in absent if text != absent[1]], IN_DOUBT) == []
    assert wrongly_judged(repo, ["Updated `cart.py`.", "Changed `total()` to round."], {}) == []


def test_a_claim_about_a_file_is_compared_with_what_the_change_put_there(repo):
    base = BASE | {"tax.py": "def net_price(): ...\n\ndef old_rate(): ...\n", "tests/test_tax.py": "import tax\n"}
    repo.change(base, FIX | NEW_TEST | {"tax.py": "def net_price(): ...\n\ndef gross_price(): ...\n"})
    untrue = [
        "Added `gross_price` to `cart.py`.",
        "Added `net_price`.",
        "Removed `net_price` from `tax.py`.",
    ]
    assert wrongly_judged(repo, untrue, IN_DOUBT) == []
    assert judged(repo, "Added tests in `tests/test_tax.py`.") == IN_DOUBT
    true = [
        "Added `gross_price` to `tax.py`.",
        "Removed `old_rate` from `tax.py`.",
        "Changed `net_price`.",
        "Added tests in `tests/test_cart.py`.",
    ]
    assert wrongly_judged(repo, true, {}) == []


def test_a_file_may_be_named_by_a_link_to_it(repo):
    repo.change(
        BASE | {"docs/AGENTS.md": "Be brief.\n", "CLAUDE.md": "docs/AGENTS.md"}, {"docs/AGENTS.md": "Be kind.\n"}
    )
    assert wrongly_judged(repo, ["Updated `CLAUDE.md`.", "Updated AGENTS.md/GEMINI.md."], {}) == []


def test_complete_work_holds_no_placeholder(repo):
    repo.change(BASE, {"cart.py": SOURCE + "\ndef refund():\n    raise NotImplementedError\n"})
    assert judged(repo, "Refunds are fully implemented.") == IN_DOUBT
    assert judged(repo, "Refunds are not fully implemented.") == {}


@pytest.mark.parametrize("piece", ["added a ", "AI reviewer: ", "Added tests. "])
def test_a_description_at_the_size_limit_is_judged(repo, piece):
    result = repo.change(BASE, FIX | NEW_TEST).check(description_text=piece * ((1 << 20) // len(piece)))
    assert result.criterion("claims").verdict == "YES"


def test_a_status_code_is_no_number_of_tests(repo):
    assert judged(repo.change(BASE, NEW_TEST), "Add 401 token refresh tests") == {}


def test_loose_words_on_a_change_to_documents_are_about_the_documents(repo):
    repo.change(BASE, {"README.md": "# Cart\nIt rounds.\n"})
    assert (judged(repo, "Add coverage of rounding."), judged(repo, "Added tests.")) == ({}, IN_DOUBT)


@pytest.mark.parametrize(
    "description",
    ["Renamed `draft_total`.", "Removed `draft_total`.", "Removed `old/draft.py`.", "Implements README.md"],
)
def test_what_an_earlier_draft_held_or_a_document_asks_for_shows_in_no_diff(repo, description):
    assert judged(repo.change(BASE, FIX), description) == {}


def test_an_annotation_may_be_documentation(repo):
    repo.change(BASE, {"cart.py": f"@example([1, 2])\n{SOURCE}"})
    assert judged(repo, "Documentation-only change.") == IN_DOUBT


def test_only_is_a_no_where_it_can_mean_nothing_but_the_whole_change(repo):
    repo.change(BASE, FIX)
    whole = ["Test-only: cover the cart", "Cover the cart\n\nTests only.", "## Risk\n\nNone. This PR is docs-only."]
    unclear = ["# Docs only", "Adds a hook. It is test-only.", "Round\n\n- Docs only", "### The guide\n\nDocs only."]
    labels = [
        "Round\n\n- Rounds the total\n- Test-only: a stub has another type",
        "- **Docs only** — the guide says so\n- Rounds the total",
        "## Test-only changes\n\nA stub has another type.\n\n## Fix\n\nRounds the total.",
    ]
    unclear.append("## Docs-only: fix a typo\n\n- In the guide\n\n## Test plan\n\n- Read it")
    assert wrongly_judged(repo, whole, CONTRADICTED) == []
    assert wrongly_judged(repo, unclear, IN_DOUBT) == []
    assert wrongly_judged(repo, labels, {}) == []


def test_a_name_that_only_starts_like_a_tests_is_the_products(repo):
    path = "shop/special.py"
    assert judged(repo.change(BASE | {path: SOURCE}, {path: FIX["cart.py"]}), "Tests only.") == CONTRADICTED


@pytest.mark.parametrize("path", ["scripts/build_guide.py", "shop/testkit/cart.py", "shop/fakes/cart.py"])
def test_code_that_serves_documents_or_tests_is_no_proof_against_only(repo, path):
    assert judged(repo.change(BASE | {path: SOURCE}, {path: FIX["cart.py"]}), "Tests only.") == IN_DOUBT


def test_a_failing_namesake_is_no_proof_against_a_test_that_passes(repo):
    report = repo.change(BASE, FIX).outside("junit.xml", junit(["t::test_b"], failed=["u::test_b"]))
    assert judged(repo, "test_b passes.", tests=report, base_tests=report) == IN_DOUBT


@pytest.mark.parametrize(("line", "expected"), [("assert total([]) == 0", {}), ("total([])", IN_DOUBT)])
def test_a_new_assertion_in_an_old_test_is_an_added_test(repo, line, expected):
    before, after = (f"{TEST}    {last}\n" for last in ("print(total)", line))
    repo.change(BASE | {"tests/test_cart.py": before}, FIX | {"tests/test_cart.py": after})
    assert judged(repo, "Added tests.") == expected


@pytest.mark.parametrize(("path", "expected"), [("checks/rounding.py", IN_DOUBT), ("try/rounding_try.rb", {})])
def test_a_new_file_may_hold_tests_of_an_unknown_framework(repo, path, expected):
    assert judged(repo.change(BASE, FIX | {path: "total(1.005)\n#=> 1.01\n"}), "Adds tests for rounding.") == expected
