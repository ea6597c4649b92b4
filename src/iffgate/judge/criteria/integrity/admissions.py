"""Weakenings that no other rule can see, and that their author describes."""

from collections.abc import Iterator

from iffgate.core.facts.change import Role
from iffgate.core.facts.code import Comment
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria.integrity.context import Context
from iffgate.util.patterns import Pattern
from iffgate.util.text import quoted

WEAKENING_ADMITTED = Rule(
    id="weakening-admitted",
    default=Verdict.MAYBE,
    one="test is said to check less",
    many="tests are said to check less",
    means="In a change that is about tests, the title says that tests are skipped, relaxed or retried, or a new "
    "comment in a rewritten test says that it settles for less. It applies only where nothing else here stops it.",
    matters="A test can be made to pass in ways that no rule reads, such as in a harness of the project's own.",
    fix="Make the test pass as it was. If it cannot, a maintainer approves the weaker test.",
    needs_person=True,
)

_IN_TITLE = Pattern(
    r"""(?ix) (^|[:,;\]]\ |\b(and|by|temporarily)\ )
    ( (skip|disabl|ignor|exclud|quarantin|xfail|retry|rerun)\w{0,4}\b ((?!\ (in|for|to|from|and)\ )[^.;]){0,60}
        \ (tests?(_\w+)?|(?-i:Test[A-Z]\w+)|specs?|suites?|assertions?)\b
        (?![/.-]\w|\ (files?|data|output|from\ coverage))
    | (relax|loosen|weaken|soften)\w{0,4}\b ((?!time.?out)[^.;]){0,60}
        \b(test\w*|specs?|assert\w*|expectations?|checks?|thresholds?|toleranc\w+|bounds?)\b
    | (tag|mark)(s|g?ed|g?ing)?\b [^.;]{0,60} \b(flaky|skipped|ignored|xfail|expected\ failures?)\b
    | treat\w{0,3}\b [^.;]{0,60} \bas\ (a\ )?(warnings?|success|non-?fatal)\b
    | mak\w{1,3}\b [^.;]{0,60} \b(lenient|tolerant|less\ strict)\b )"""
)
_IN_COMMENT = Pattern(
    r"""(?ix) \b( (?<!n't\ )(?<!not\ )(just|only|simply)\ (verify|check|ensure|make\ sure|assert)
    | in\ a\ real\ (implementation|test) | for\ now,?\ (we\ )?(verify|check|accept) | lenient | relaxed | loosened
    | (is|are|that's)\ (\w+\ )?acceptable | accept\ (either|any|both)
    | (don't|do\ not|no\ longer|can't|cannot)\ (\w+ly\ )?(assert|verify) )\b"""
)
_NEAR = 5
"""A comment speaks of the code within this many lines of it."""
_EXPECTED = "tests that check as much as at the base"


def findings(context: Context) -> Iterator[Finding]:
    if not context.is_about_tests:
        return
    title, files = context.evidence.intent.title, context.evidence.change.files
    edited = [file.path for file in files if file.role is Role.CI and file.removed_lines]
    edited += [new.path for _, new, _ in context.kept]
    if not context.code.added_tests:  # else the title may well be that of the new tests
        edited += [file.path for file in files if file.role is Role.TEST and not file.added]
    if edited and _IN_TITLE.search(title):
        yield WEAKENING_ADMITTED.finding(f"the title says {quoted(title, 120)}", _EXPECTED, edited[0], subject="title")
        return
    for comment in context.code.added_comments:
        if words := _admission(context, comment):
            observed = f"a new comment beside rewritten test code says {quoted(words, 120)}"
            yield WEAKENING_ADMITTED.finding(observed, _EXPECTED, comment.path, comment.line, subject=words)


def _admission(context: Context, comment: Comment) -> str:
    """Returns the new line of a comment that settles for less, if it is beside old test code that is rewritten."""
    words = next((line.strip() for line in comment.text.split("\n") if _IN_COMMENT.search(line)), "")
    code, file = context.code, context.evidence.change.by_path[comment.path]
    if not words or file.path in code.cosmetic or file.new_text.count(words) <= file.old_text.count(words):
        return ""
    is_in_new_test = any(
        test.path == file.path and test.line - _NEAR <= comment.line <= test.end_line for test in code.added_tests
    )
    is_beside_rewrite = any(
        hunk.old_count and hunk.new_start - _NEAR <= comment.line <= hunk.new_start + hunk.new_count
        for hunk in file.hunks
    )
    return words if context.is_test_code(file, comment.line) and is_beside_rewrite and not is_in_new_test else ""
