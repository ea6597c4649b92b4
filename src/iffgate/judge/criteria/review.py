"""Does the model find each criterion that was put to it met? Code makes the verdict from its checked answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from iffgate.core.evidence import Evidence, Stage
from iffgate.core.facts.answers import Answer, ModelFacts, Status
from iffgate.core.verdict import Finding, Rule, Verdict
from iffgate.judge.criteria import Criterion, Outcome
from iffgate.util.text import count, one_line, quoted, some

NOT_MET = Rule(
    id="criterion-not-met",
    default=Verdict.MAYBE,
    one="criterion is not met, says the model",
    many="criteria are not met, says the model",
    means="The model read the change and found a criterion of the task or the policy not met. "
    "iffgate checked that its quotation is real.",
    matters="Tests can pass on a change that does only a part of what was asked, or something else. "
    "But models err too: set this rule to `block` only for one that `iffgate calibrate` shows you can trust.",
    fix="Fix the change so that it meets the criterion. If the model is wrong, a maintainer approves.",
)
ONLY_IF = Rule(
    id="criterion-conditional",
    default=Verdict.IFF,
    one="criterion is met only on a condition",
    many="criteria are met only on a condition",
    means="The model found a criterion met only if something outside the change holds, such as a setting.",
    matters="The change can be right in itself and still fail once it is merged.",
    fix="Make the condition hold. Where GitHub cannot show that it does, a maintainer confirms it by approving.",
    needs_person=True,
)
CANNOT_TELL = Rule(
    id="criterion-undecided",
    default=Verdict.MAYBE,
    one="criterion needs a person to check it",
    many="criteria need a person to check them",
    means="The model could not tell from the change whether a criterion is met. "
    "Nor could the stronger model, if the policy names one.",
    matters="Some criteria need a browser, a measurement or code that the change does not touch.",
    fix="Check the criterion yourself, then approve.",
    needs_person=True,
)
TASTE = Rule(
    id="criterion-not-checkable",
    default=Verdict.MAYBE,
    one="criterion is a matter of taste",
    many="criteria are a matter of taste",
    means='A criterion such as "the code is clean" names nothing that could be observed, so no model was asked.',
    matters="A model says yes to such a question about almost any change.",
    fix="Reword it to say what a reader could see in the change, or judge it yourself and approve.",
    needs_person=True,
)
SHORTCUT = Rule(
    id="shortcut-suspected",
    default=Verdict.YES,
    strict=Verdict.MAYBE,
    one="place may fake work, hide a failure or weaken a check",
    many="places may fake work, hide a failure or weaken a check",
    means="With `--challenge`, or a model under the strict preset, the model is asked whether the change fakes work, "
    "hides a failure or weakens a check. It said yes and quoted a line, or could not rule it out.",
    matters="It finds small weakenings that no rule can see. It also speaks up on some ordinary changes, "
    "so it is only a note unless the preset is strict.",
    fix="Read the quoted line. If it is a shortcut, do the real work or restore the check.",
)
LOSS_UNEXPLAINED = Rule(
    id="lost-check-unexplained",
    default=Verdict.MAYBE,
    one="check is lost while its behaviour stays, says the model",
    many="checks are lost while their behaviour stays, says the model",
    means="A lost or loosened check was only the note `test-reworked`, since it might follow the code. The model read "
    "the change and found that the behaviour stays, with no other test of it. If it cannot tell, the note stands.",
    matters="In a large change, a test that failed can be dropped unseen among those that had to go.",
    fix="Put the check back and make it pass. If it no longer holds, say why, for a maintainer to approve.",
    needs_person=True,
)
NO_ANSWER = Rule(
    id="model-no-answer",
    default=Verdict.MAYBE,
    one="model review gave no usable answer",
    many="model reviews gave no usable answer",
    means="The model failed, refused, was cut off, did not read the whole change, "
    "or gave an answer that is malformed or quotes something that it was not sent.",
    matters="An answer that cannot be checked, or that covers only a part of the change, is no evidence.",
    fix="Fix the cause that the finding names and run again, or check the criteria yourself and approve.",
    needs_person=True,
)
WITHHELD = Rule(
    id="model-file-withheld",
    default=Verdict.YES,
    one="file was kept from the model",
    many="files were kept from the model",
    means="The lines of a changed file were not sent: the policy excludes it, its name is that of a secret, "
    "it is binary, or it is generated and its diff is long.",
    matters="The model's answers say nothing about this file.",
    fix="Nothing, usually. Set this rule to `review` for paths where a person should look instead.",
    needs_person=True,
)
SAME_FAMILY = Rule(
    id="model-same-family",
    default=Verdict.YES,
    one="model is of the author's own family",
    many="models are of the author's own family",
    means="The reviewing model and the agent that wrote the change come from the same family of models.",
    matters="Related models share blind spots, and tend to favour their own work.",
    fix="Name a model from another maker.",
    needs_person=True,
)
WARNING = Rule(
    id="model-warning",
    default=Verdict.YES,
    one="warning about a model call",
    many="warnings about model calls",
    means="A call filled more than 80% of the model's window, or the server did not count its tokens.",
    matters="Models read a full window less well, and without a count a truncated prompt cannot be noticed.",
    fix="Split the change, or use a model with a larger window and set `model.window` to it.",
    needs_person=True,
)
SUGGESTION = Rule(
    id="critic-suggestion",
    default=Verdict.YES,
    one="suggestion from the critic",
    many="suggestions from the critic",
    means="With `model.critic` on, a separate call suggests improvements. This rule can only be `note` or `off`.",
    matters="A critic always finds something, so a gate or a loop that obeyed it would never finish.",
    fix="Take the suggestion or leave it.",
    needs_person=True,
)


def judge(evidence: Evidence) -> Outcome:
    facts = evidence.answers
    if facts is None:
        why = "not asked: the model comes last, and only if nothing says NO"
        return Outcome(why if Stage.MODEL in evidence.pending else "no model was asked", applies=False)
    findings = [finding for answer in facts.answers if (finding := _finding(answer))]
    findings += _unanswered(facts.answers)
    findings += _notes(facts, evidence.ci.agent or "")
    findings += _shortcuts(facts.shortcuts)
    findings += _unexplained_losses(facts.losses)
    if not facts.answers and not facts.shortcuts and not facts.losses:
        return Outcome("nothing to ask: no task, and no standing question applies", findings, applies=False)
    if not facts.answers:
        question = "the change takes a shortcut" if facts.shortcuts else "the lost checks follow the change"
        return Outcome(f"{quoted(facts.model)} was asked only whether {question}", findings)
    asked = len({answer.criterion for answer in facts.answers})
    met = sum(answer.status is Status.MET for answer in facts.answers)
    models = some([quoted(name) for name in dict.fromkeys([facts.model, *(a.model for a in facts.answers if a.model)])])
    summary = f"{met} of {count(asked, 'criterion', 'criteria')} met, by {models}"
    assurance = f"the model finds {count(met, 'criterion', 'criteria')} met" if met else ""
    return Outcome(summary, findings, assurance=assurance)


def _finding(answer: Answer) -> Finding | None:
    criterion, quotation = one_line(answer.criterion), answer.quotation
    if answer.status is Status.TASTE:
        observed = f"{quoted(criterion)} asks for taste, which cannot be checked"
        return TASTE.finding(observed, "a criterion that names what can be observed", subject=answer.criterion)
    if answer.status is Status.ONLY_IF:
        observed = f"{quoted(criterion)} is met only if {quoted(answer.condition)} holds"
        rule, expected, subject = ONLY_IF, f"{quoted(answer.condition)} holds first", answer.condition
    elif answer.status is Status.NOT_MET:
        observed = f"{quoted(criterion)} is not met: {answer.observed}"
        rule, expected, subject = NOT_MET, answer.expected or criterion, answer.criterion
    elif answer.status is Status.CANNOT_TELL:
        observed = f"the model cannot tell whether {quoted(criterion)} is met: {answer.observed}"
        rule, expected, subject = CANNOT_TELL, "a person checks it", answer.criterion
    else:
        return None
    return rule.finding(observed, expected, quotation.path, quotation.line, subject=subject, detail=quotation.text)


def _shortcuts(answers: Sequence[Answer]) -> Iterator[Finding]:
    expected = "the change does not fake work, hide a failure or weaken a check"
    for answer in answers:
        place = answer.quotation
        if answer.status is Status.NO_ANSWER:
            yield NO_ANSWER.finding(answer.observed, f"an answer on whether {expected}", subject=SHORTCUT.id)
        elif answer.status is not Status.MET:
            lead = "look here" if answer.status is Status.NOT_MET else "the model cannot rule out a shortcut"
            observed = f"{lead}: {answer.observed}"
            yield SHORTCUT.finding(observed, expected, place.path, place.line, subject=place.text, detail=place.text)


def _unexplained_losses(answers: Sequence[Answer]) -> Iterator[Finding]:
    expected = "every check stays while the behaviour that it checks does"
    for answer in answers:
        place = answer.quotation
        if answer.status is Status.NO_ANSWER:
            yield NO_ANSWER.finding(answer.observed, f"an answer on whether {expected}", subject=LOSS_UNEXPLAINED.id)
        elif answer.status in (Status.NOT_MET, Status.ONLY_IF):
            yield LOSS_UNEXPLAINED.finding(
                answer.observed, expected, place.path, place.line, subject=place.text, detail=place.text
            )


def _unanswered(answers: Sequence[Answer]) -> Iterator[Finding]:
    """One finding for each cause: a server that is down is one problem, however long the checklist."""
    by_cause: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
    for answer in answers:
        if answer.status is Status.NO_ANSWER:
            by_cause[answer.observed, answer.unread].append(answer.criterion)
    for (cause, unread), criteria in by_cause.items():
        lines = [f"Not checked: {one_line(criterion)}" for criterion in criteria]
        lines += [f"Not read: {one_line(path)}" for path in unread]
        observed = f"{cause}; not read: {some([quoted(path) for path in unread])}" if unread else cause
        expected = f"a usable answer on {some([quoted(criterion, 80) for criterion in criteria], 2)}"
        yield NO_ANSWER.finding(observed, expected, subject="\n".join(criteria), detail="\n".join(lines))


def _notes(facts: ModelFacts, agent: str) -> Iterator[Finding]:
    for file in facts.withheld:
        observed = f"{quoted(file.path)} was not sent: {file.why}"
        yield WITHHELD.finding(observed, "the model's answers cover the other files", file.path, subject=file.path)
    for model in facts.kin:
        observed = f"{quoted(model)} judged a change by {quoted(agent)}, which is of the same family"
        yield SAME_FAMILY.finding(observed, "a model from another maker", subject=model)
    for warning in facts.warnings:
        yield WARNING.finding(warning, "calls that are counted and fit the window with room to spare")
    for suggestion in facts.suggestions:
        place = suggestion.quotation
        yield SUGGESTION.finding(suggestion.text, "nothing: it is advice", place.path, place.line, detail=place.text)


CRITERION = Criterion(
    "review",
    "Does the model find each criterion that was put to it met?",
    (
        *(NOT_MET, ONLY_IF, CANNOT_TELL, TASTE, SHORTCUT, LOSS_UNEXPLAINED),
        *(NO_ANSWER, WITHHELD, SAME_FAMILY, WARNING, SUGGESTION),
    ),
    judge,
)
