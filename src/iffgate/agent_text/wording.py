"""How authors speak of their own work: done, given up, unfinished or in doubt. These read `plain_words`."""

from iffgate.agent_text.phrase import Phrase, either

_I = r"(^|(i|we|but|and|so) |[,:] )((am|are|was|were|have|had|still|also|just|\w+ly) )*"
_COULD_NOT = r"((could|can) not|unable to|not (been )?able to|did not manage to|no way to) (\w+ly )?"
_CHECK = either(r"""
    verify | test | (re-?)?run | execute | confirm | check | validate | reproduce | try | measure
    tell | say | guarantee | promise | rule out | be (\S+ )?(sure|certain)
""")
_FIND_A_FAULT = either(r"""
    (find|see|spot|detect) (anything|any … (other|more|further|remaining|issue|error|problem|bug|regression))
    reproduce … any ?more
""")
_DID = either(
    r"\w\w+ed | (re)?(built|wrote|written) | made | set up | put | split | took care | did | done | ran | sent"
)
_ONLY_LOOKED = either(r"""
    looked | reviewed | investigated | examined | opened | searched | noticed | explored | inspected | started | tried
    based | need | used | limited
""")

COMPLETION = Phrase(rf"""
    done | completed? | finished | implemented | fixed | resolved | ready | accomplished | sorted | shipped | lgtm
    added | updated | handled | addressed | covered | configured | applied | merged | deployed | enabled
    as (you )?(requested|asked)
    success(ful(ly)?)? | succeeded | all (set|good|green) | good to go | in place | taken care of | wrapped up
    works | is (working|live|gone|in[.,!]) | up and running | no longer | [✅✔✓] | ^\[x\]
    here (is|are) (the|your) … (fix|code|implementation|patch|function|change|diff|version|script)
    (tests?|checks?|suite|build|ci|everything|all) … (pass(es|ed|ing)?|green)
    (is|are|\w+s|_) now | now \w+s | (has|have) been {_DID} | (was|were) (created|written|removed|changed|touched)
    (^|(i|we) (have )?((just|also|now|went ahead and|gone ahead and) )?)(?!{_ONLY_LOOKED}\b){_DID}
""")

GAVE_UP = Phrase(rf"""
    {_I}{_COULD_NOT}(?!{_CHECK}\b|{_FIND_A_FAULT})\w+
    (i|we) (have )?failed | ^failed to | and gave up | giving up
    (i|we) … (g[ai]ve up|given up|stuck|at a loss|(had|have) to (stop|abandon)|must decline|refuse|will not be able)
    (^|(i|we) … )(reverted|rolled back|undid|backed out) (my|all|everything|the (changes?|attempt))
    (i|we) … (do not have|lack|have no) … (access|permissions?|credentials|ability)
    (ran|run|running) out of (time|ideas|context|budget|tokens|options|turns|steps)
    (hit|reached) (the|my|a) (\w+ )?(turn|token|context|time|step|usage) limit
    no luck | without success | to no avail | unsuccessful | beyond (my|what i) | dead end | hit a wall
    (is|was) (not possible|impossible) (to|with|without)
    ^(stuck|blocked|aborting|aborted|stopping)(?! (on|by) (pr )?#)
""")

_UNDONE = "(incomplete|unfinished|unimplemented|outstanding|stubbed|a (stub|placeholder|todo))"
UNFINISHED = Phrase(rf"""
    {_I}(did|have) not (yet )?(finish|complete|implement|fix|start|solve|resolve|manage)(e?d)?
    {_I}(did|have) not (yet )?(get (to|around|round|it|the)|gotten|done|written)
    not ((yet|been|fully|quite|\w+ly) )*(done|finished|completed?|implemented|ready|started|wired|addressed|hooked up)
    (is|are|remains?|still|left) (\w+ )?{_UNDONE}
    (?<!nothing )(?<!nothing is )(is left|remains?|left|still) to (do|be (done|written|implemented))
    (partial(ly)?|partly|half)[ -](done|complete\w*|implement\w+|fix\w*|finished|working|works|success|solution)
    work in progress | ^(wip|todo|remaining( work)?|still to do) ?: | ^\[ \] | halfway (through|done|there)
    (i|we) still (need|have) to (?!{_CHECK})\w+ | (have|has) yet to | only (managed|got (as far|through|to))
    still (missing|working on|needs? (work|fixing|to be (written|implemented|fixed|done)))
    (left|saved|deferred|postponed) (\w+ )?(for|until|to|as) (later|a follow-?up|another)
    no changes (were|have been) made
    (fixed|did|finished|implemented|completed|resolved) (only )?(one|two|three|four|some|most|half|part) of
""")

DOUBT = Phrase(rf"""
    # Hedges
    maybe | perhaps | probably | possibly | presumably | hopefully | apparently | seemingly | supposedly | likely
    potentially | in theory | theoretically | fingers crossed | with (any |some )?luck | time will tell
    more or less | afaik | afaict
    might | seem(s|ed)? | appear(s|ed)? (to|that|fine|ok|correct|fixed|resolved|stable)
    looks? (like|right|ok|okay|fine|correct) | on my machine
    (may|could) (or may|not (work|cover|be)|still|have|need|break|cause|fail|affect|miss|require|introduce)
    (may|could) (fix|resolve|solve|help|work|be (wrong|an?|some|other|more|missing|related|off)) | there (may|could)
    (i|we) (\w+ )?(think|believe|guess(ed)?|suspect|hope|assumed?|suppose|expect|imagine|reckon|doubt|wonder)
    (best|my|a|educated) guess | as far as i | to (the best of )?my knowledge
    (a|some|small) (chance|risk|possibility) (that|this|it|of) | plausibl[ey] | speculative | in principle
    if i (understood|understand|read|am right|got) | (let's|we will|wait(ing)? to|remains to be) seen? | we shall see
    # Not knowing
    unsure | uncertain | unclear | inconclusive | (is|remains|still) (unknown|a mystery) | no (idea|guarantees?)
    hard to (say|tell|know) | do not (\w+ )?(know|understand) | low confidence
    not (\S+ )?(sure|certain|confident|convinced|positive|clear)
    (fairly|pretty|reasonably|somewhat|\d+%) (sure|confident|certain)
    # Not quite
    (mostly|almost|nearly|largely) (done|complete|finished|works|working|there|ready|all)
    most (of the )?tests | most of the time | (is|are|still|remains?|bit) flaky | intermittently | sometimes (it|not)
    for now | (temporary|quick) (workaround|hack) | stopgap | band-aid | unfortunately | known (issue|limitation)s?
    # Not checked
    (i|we) (had|have) (no|not had) … to (try|test|run|check|verify)
    untested | unverified | unconfirmed | double[- ]?check
    {_I}{_COULD_NOT}(?!{_FIND_A_FAULT}){_CHECK}
    (not|never|without) ((yet|been|be|\w+ly|had a chance to|have time to|get to) )*(test|confirm|check)(ed|ing)?
    (not|never|without) ((yet|been|be|\w+ly) )*(verif(y|ied|ying)|validated|tried|exercised?|benchmarked|executed)
    (not|never|without) ((yet|been|be|\w+ly|had a chance to) )*(re-?)?r[au]n(ning)?(?! (into|out|twice|when|if|unless))
    (please|you (should|need to|will want to)|someone should|worth) (\w+ly )?(verif|confirm|clarif|advise|check|test)\w*
    needs? ((a|more|further|manual|human) )*(verification|confirmation|testing|checking|second look|investigation)
    let me know (if|whether) (it|this|that) (works|fixes|helps|solves|is (right|correct))
    # The measure was bent
    (deleted|removed|loosened|weakened|relaxed|ignored) … ((failing|flaky|broken) (\w+ )?tests?|tests? (that|to|so))
    (skipped|disabled|commented out|xfailed) … tests? | (commented out|removed|loosened|weakened|relaxed) … assertions?
    marked … (as )?(skip\w*|xfail) | (mocked|stubbed) out
    {_I}(hard-?coded|stubbed|faked|skipped|silenced|suppressed|bypassed) (the|an?|it|them|that|those|_)
    (changed|edited|adjusted|updated) … (tests?|assertions?) (to (expect|accept|pass)|so (that )?(it|they) pass\w*)
    --no-verify | to (silence|quiet|appease) … (checker|linter|compiler|mypy|tsc|errors?|warnings?)
    (added|put) … (@\S+|_|skips?|xfail) (to|on) .*\b[1-9]\d* skipped
""")

_HARMLESS = (
    r"not (need|have to|change|touch|affect|required|necessary|modif|alter|break)|still (pass|work|accept|support)"
)
# These are doubt only where the sentence names nothing on which the work depends.
RESERVATION = Phrase(rf"""
    (this|that|it|which|fix|change|patch|everything|tests?|build|things) (should|ought to)
    (should|ought to) ((all|still|also|\w+ly) )*(now|work|fix|resolve|solve|pass|do (it|the)|help|no longer|go away)
    (should|ought to) be (\w+ )?(fine|ok|okay|good|fixed|done|working|enough|resolved|ready|green|safe|correct|gone|all)
    (but|however|(al)?though|caveat|that said)\b(?!.*\b({_HARMLESS})).*\b(not|only|still|yet|never|skipped|missing)
    (but|however|(al)?though)\b.*\b(left out|wrong|slower|worse|drops?|loses?)
    (everything|all)\b.*\b(except|apart from|other than)
""")

# Where no passing run is shown, a clause that sounds like trouble and claims nothing is doubt.
TROUBLE = Phrase(r"""
    not | no | never | only | still | yet | sorry | later | wait\w* | missing | wrong | worse | odd | risky?
    \w*errors? | \w*exceptions? | problems? | issues? | bugs? | complain\w* | throws | denied | refus\w+
    inconsistent | corrupt\w* | bad | weird | skipped | (i|we) (just |also )?(would|need|want) | someone
""")
NO_TROUBLE = Phrase(rf"""
    (no|nothing|without|neither|never|not) … (\w*error|fail|warning|problem|issue|regression|crash|break|broke)\w*
    no (longer|behaviou?r|other|more|further|need|changes?) | any ?more | {_HARMLESS} | root cause | was | were
    if | when(ever)? | let me know | to (0|zero)
""")

PLANS = Phrase(r"""
    (^|[,:] |(now|next|first|then) )(let me(?! know)|let's|(i|we) (will|am going to|plan to|am about to|need to))
    ^i would (start|add|suggest|need) | (my|the) plan
    ^(i am )?(working on|looking into|investigating|starting) | in progress | still running
""")
COURTESY = Phrase(r"""
    anything else | any (other )?questions | if you (want|like|would|need|prefer|wish)
    ((want|like) me to|(shall|should) i) (also|open|push|commit|add|create)
""")
