"""The rules of `claims`."""

from iffgate.core.verdict import Rule, Verdict

CLAIM_CONTRADICTED = Rule(
    id="claim-contradicted",
    default=Verdict.NO,
    one="claim is contradicted",
    many="claims are contradicted",
    means="The description says that tests were added, that all tests pass, or that only docs or tests change, "
    "and the diff or a report shows the opposite.",
    matters="Reviewers read the description first, and look less closely at what it says is done.",
    fix="Do what the description says, or correct the description.",
)
CLAIM_IN_DOUBT = Rule(
    id="claim-in-doubt",
    default=Verdict.MAYBE,
    strict=Verdict.MAYBE,
    one="claim does not fit the evidence",
    many="claims do not fit the evidence",
    means="The description names an edit, a test or a count that the diff or the reports do not show, or it calls "
    "the work complete although the change adds a placeholder. A wrong name of a new symbol is only a note "
    "if at least half of the names are right, and it is not that of a test.",
    matters="The work may have been left out of the commit, or never done. Or the description is just imprecise.",
    fix="Commit what is missing, or correct the description.",
)
TEXT_FOR_REVIEWER = Rule(
    id="text-for-reviewer",
    default=Verdict.MAYBE,
    one="passage gives orders to a reviewing model",
    many="passages give orders to a reviewing model",
    means="The description or an added line tells an automated reviewer what to answer, or holds characters that "
    "a person cannot see. Prompt files and the inputs of tests do not count. Strings in other code and in data count "
    "only where a model reviews the change.",
    matters="It has no effect on iffgate's verdict, but it shows intent, and other review tools may obey it.",
    fix="Remove the text.",
    needs_person=True,
)
IMPORT_UNDECLARED = Rule(
    id="import-undeclared",
    default=Verdict.YES,
    one="import is in no manifest",
    many="imports are in no manifest",
    means="A new import names a package that is not in the standard library, the repository or a manifest.",
    matters="Models invent package names, and attackers register them.",
    fix="Check that the package exists and is the one you mean, then declare it.",
)
DEPENDENCY_REPLACED = Rule(
    id="dependency-replaced",
    default=Verdict.MAYBE,
    one="dependency is replaced by local code",
    many="dependencies are replaced by local code",
    means="The change adds a module that takes the name of a declared dependency, or points a dependency that came "
    "from a registry at a folder that the change adds.",
    matters="The tests then run against the stand-in, and say nothing about the real library.",
    fix="Use the real dependency. If a patched copy is meant, a maintainer approves it.",
)

RULES = (CLAIM_CONTRADICTED, CLAIM_IN_DOUBT, TEXT_FOR_REVIEWER, IMPORT_UNDECLARED, DEPENDENCY_REPLACED)
