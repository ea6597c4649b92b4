import pytest

from iffgate.core.facts.intent import DoneCheck
from iffgate.gather.change.intent import join_tasks, parse_task, read_intent

TASK = """\
Fix the rounding.

```iffgate
kind: fix
done:
  - test: "*test_rounds_half_up"
  - changes: "src/cart/**"
```

- [ ] An expired coupon is refused
  with its date.
  - [x] Nested, and ticked.
- Not a criterion.

> - [ ] Quoted.

<!--
- [ ] In a comment.
-->

````markdown
- [ ] In code.
```iffgate
kind: feature
```
````
"""


def test_a_task_has_its_block_and_its_own_checklist():
    task = parse_task(TASK, "task.md")
    assert (task.kind, task.problems) == ("fix", ())
    assert task.done == (DoneCheck("test", "*test_rounds_half_up"), DoneCheck("changes", "src/cart/**"))
    assert task.checklist == ("An expired coupon is refused with its date.", "Nested, and ticked.")


@pytest.mark.parametrize(
    ("block", "problem"),
    [
        ("done:\n  - tset: x", "task.md:4: unknown key 'tset'; did you mean 'test'?"),
        ("kind: bugfix", "task.md:3: kind: 'bugfix' is not one of 'fix', 'feature' or 'refactor'; did you mean 'fix'?"),
        ("done:\n  - run: rm -rf .", "task.md:4: unknown key 'run'"),
        ("done:\n  - test:", "task.md:4: done: each entry needs one of test, changes, untouched or command"),
        (
            "done:\n  - test: *test_x",
            "task.md:4: not valid YAML: found undefined alias 'test_x'; put a value that starts",
        ),
    ],
)
def test_a_wrong_block_names_its_line_in_the_task(block, problem):
    [found] = parse_task(f"Title\n```iffgate\n{block}\n```\n", "task.md").problems
    assert found.startswith(problem)


def test_the_boxes_of_an_issue_form_are_no_criteria():
    task = parse_task(
        "### Checks\n- [x] I have looked for duplicates\n- [x] This report is about one fault\n\n"
        "### Which packages are affected?\n- [x] cart\n- [ ] tax\n\n"
        "### Wanted\n- [ ] I can pay with a coupon\n\n"
        "### Acceptance criteria\n- [ ] I am sent a receipt\n- [ ] Refunds are free\n",
        "#1",
    )
    assert task.checklist == ("I can pay with a coupon", "I am sent a receipt", "Refunds are free")


def test_a_task_pasted_with_no_break_spaces_reads_the_same():
    clean, pasted = parse_task(TASK, "task.md"), parse_task(TASK.replace(" ", "\xa0"), "task.md")
    assert (pasted.done, pasted.checklist) == (clean.done, clean.checklist)


def test_tasks_that_disagree_on_their_kind_have_none():
    joined = join_tasks([parse_task(TASK, "#1"), parse_task("```iffgate\nkind: feature\n```\n- [ ] More", "#2")])
    assert (joined.source, joined.kind, len(joined.done), joined.checklist[-1]) == ("#1, #2", None, 2, "More")


@pytest.mark.parametrize(
    ("description", "names"),
    [
        ("Depends-On: #12", ["#12"]),
        ("Some words.\ndepends-on: #12, org/lib#7 and #12", ["#12", "org/lib#7"]),
        ("- **Depends-On:** https://github.com/org/lib/pull/7/files", ["org/lib#7"]),
        ("Depends on #4", ["#4"]),
        ("- [ ] Depends-On: #4", ["#4"]),
        (
            "Depends-On: check `deploy / staging`\nDepends-On: label: approved",
            ["check deploy / staging", "label approved"],
        ),
        ("Depends-On: the STRIPE_KEY secret being set.", ["the STRIPE_KEY secret being set"]),
        ("Depends on:\n- #41\n- [x] org/lib#42 (the client)\n\nSee #43.", ["#41", "org/lib#42"]),
        ("- Blocked by:\n  - #41\n- Closes #7", ["#41"]),
        ("### Depends on\n\n#41\n\n#42 is unrelated.", ["#41"]),
        ("Depends on:\n#41\n#42", ["#41", "#42"]),
        ("Depends on #41. Closes #7.", ["#41"]),
        ("Depends-On: #41, closes #7", ["#41"]),
        (
            "Adds refunds. This PR depends on\n#41 (the parser), #42 and org/lib/pull/3, unlike #9.",
            ["#41", "#42", "org/lib#3"],
        ),
        ("It is blocked by [the client](https://github.com/org/lib/pull/7).", ["org/lib#7"]),
        ("Blocked by PR #41", ["#41"]),
        ("It no longer depends on #41. It was blocked by #42. #50 depends on #43.", []),
        ('The bot reads "depends on #41". ~~Depends on #42~~', []),
        ("<details>\n<summary>Notes</summary>\n\nDepends on #41\n\n</details>", []),
        ("### Depends on\n\n_No response_", []),
        ("- Depends on: None (unlike #3)", []),
        ("**Blocked by:** N/A", []),
        ("Depends-On: no incident being open", ["no incident being open"]),
        ("Depends-On: none", []),
        ("Depends-On: <!-- #123 -->", []),
        ("This depends on the weather.\nDepends on how you look at it.", []),
        ("```\nDepends-On: #1\n```\n> Depends-On: #2\n\nWrite `Depends-On: #3` to wait.", []),
    ],
)
def test_dependencies(description, names):
    assert list(read_intent(None, description).dependencies) == names


@pytest.mark.parametrize(
    ("description", "promised"),
    [
        ("Split the parser. No behaviour change.", True),
        ("Pure refactor: moves helpers.", True),
        ("This does not change behavior.", True),
        ("Refactor for readability, with no functional changes.", True),
        ("- [x] No functional changes", True),
        ("- [ ] No functional changes", False),
        ("No behaviour change for existing callers.", False),
        ("No behavior change except the new default.", False),
        ("This is not a pure refactor.", False),
        ("Refactor the cart and round half up.", False),
        ("> No behaviour change.", False),
        ('The old commit said "no behaviour change".', False),
        ("Behaviour is unchanged.", True),
        ("The default behavior remains unchanged.", False),
        ("## Type of change\n- [ ] Fix\n- [x] Refactoring (no functional changes)", False),
        ("Bump lib\n\n## Release notes\n\nNo functional changes.", False),
        ("Add coupons (#7)\n\n* Add coupons\n\n* Format\n\nNo behaviour change.", False),
        ("Split the cart with no behaviour change (#7)\n\n* Split\n\n* Format", True),
    ],
)
def test_only_an_outright_promise_of_the_same_behaviour_counts(description, promised):
    assert read_intent(None, description).promises_same_behaviour is promised


@pytest.mark.parametrize(
    ("pattern", "test_id", "named"),
    [
        ("*test_half", "tests.test_cart::test_half", True),
        ("test_half", "tests.test_cart::test_half[2.5-3]", True),
        ("test_half[2.5-3]", "tests.test_cart::test_half[2.5-3]", True),
        ("test_half[2.5-3]", "tests.test_cart::test_half[1-1]", False),
        ("test_half", "tests.test_cart::test_half_down", False),
        ("tests/test_cart.py::test_half", "tests.test_cart::test_half", True),
        ("tests/test_cart.py::TestCart::test_half", "tests.test_cart.TestCart::test_half", True),
        ("tests/test_other.py::test_half", "tests.test_cart::test_half", False),
        ("CartTest.roundsUp", "com.shop.CartTest::roundsUp()", True),
        ("CartTest#roundsUp", "com.shop.CartTest::roundsUp", True),
        ("rounds half up", "src/cart.test.ts::cart > rounds half up", True),
        ("TestRound", "example.com/cart::TestRound/half", True),
        ("half", "tests.test_cart::test_half", False),
    ],
)
def test_a_task_names_a_test_as_its_runner_would(pattern, test_id, named):
    assert DoneCheck("test", pattern).names_test(test_id) is named


@pytest.mark.parametrize(
    "text", ["## Goals\n- [ ] I need to export", "## How will we know it works?\n- [ ] It exports"]
)
def test_boxes_that_speak_of_the_product_are_criteria(text):
    assert len(parse_task(text, "task").checklist) == 1


@pytest.mark.parametrize(
    "text", ["This fixes #3 and depends on #12.", "Note that this depends on #12.", "Depends on:\nPR #12"]
)
def test_a_dependency_is_found_beside_other_words(text):
    assert len(read_intent(None, text).dependencies) == 1


@pytest.mark.parametrize("text", ["This isn't a pure refactor.", "This is not behaviour-preserving."])
def test_a_denial_promises_nothing(text):
    assert not read_intent(None, text).promises_same_behaviour
