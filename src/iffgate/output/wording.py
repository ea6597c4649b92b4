"""How authors speak of their own work: done, given up, in doubt, or done on a condition.

Patterns read `plain_words`, apart from those that must hand back the author's own text.
"""

from iffgate.output.phrase import Phrase, gap

_I = r"(?:^|\b(?:i|we|but|and|so)~|[,:]~)(?:(?:am|are|was|were|have|had|still|also|just|\w+ly)~){0,3}"
_COULD_NOT = r"(?:(?:could|can)~not|unable~to|not~(?:been~)?able~to|did~not~manage~to|(?:have~)?no~way~to)~(?:\w+ly~)?"
_CHECK = r"""(?:verify|test|run|re-?run|execute|confirm|check|validate|reproduce|tell|say|guarantee|promise|rule~out
    |be~(?:\S+~)?(?:sure|certain)|try|measure)"""
_FINDS_NO_FAULT = rf"""(?:(?:find|see|spot|detect)~(?:any|a~single)(?:thing|~{gap(2)}(?:other|more|further|remaining
    |issues?|errors?|problems?|bugs?|regressions?))|reproduce~{gap(4)}any~?more)"""
_PAST_VERB = r"""(?:\w{2,}ed|built|rebuilt|wrote|rewrote|(?:re)?written|made|set~up|put|split|took~care|taken~care|got
    |did|done|ran|sent)"""
_ONLY_LOOKED = r"""(?:looked|reviewed|investigated|examined|opened|searched|noticed|explored|inspected|started|tried
    |based|need|used|limited)"""

COMPLETION = Phrase(rf"""
    \b(?:done|completed?|finished|implemented|fixed|resolved|ready|success(?:ful(?:ly)?)?|succeeded|accomplished
      |sorted|shipped|lgtm
      |all~(?:set|good|green)|good~to~go|in~place|taken~care~of|wrapped~up|up~and~running|works|is~(?:working|live
      |in[.,!]|gone)
      |here~(?:is|are)~(?:the|your)~{gap(2)}(?:fix|code|implementation|patch|function|change|diff|version|script)
      |(?:{_PAST_VERB}|is|are|\w+s|_)~now|now~\w+s|no~longer|(?:has|have)~been~{_PAST_VERB})\b
  | \b(?:tests?|checks?|suite|build|ci|everything|all)~{gap(2)}(?:pass(?:es|ed|ing)?|green)\b
  | (?:^|\b(?:i|we)~(?:have~)?(?:(?:just|also|now|went~ahead~and|gone~ahead~and)~)?)(?!{_ONLY_LOOKED}\b){_PAST_VERB}\b
  | \b(?:was|were|is|are)~(?:added|updated|created|applied|merged|deployed|enabled|written|removed)\b
  | \b(?:added|updated|created|applied|merged|deployed|enabled)[.!]?$ | [✅✔✓] | ^\[x\]
""")

GAVE_UP = Phrase(rf"""
    {_I}{_COULD_NOT}(?!{_CHECK}\b|{_FINDS_NO_FAULT}|help~but)\w
  | \b(?:i|we)~(?:have~)?failed\b | ^failed~to\b | \band~gave~up\b
  | \b(?:i|we)~{gap(2)}(?:g[ai]ve~up|given~up|stuck|at~a~loss|(?:had|have)~to~(?:stop|abandon|give~up)|must~decline
      |refuse
      |(?:reverted|rolled~back|undid|backed~out)~(?:my|all|everything|the~(?:changes?|attempt))
      |(?:do~not~have|lack|have~no)~{gap(3)}(?:access|permissions?|credentials|ability)|will~not~be~(?:able|doing))\b
  | \b(?:giving~up|(?:ran|run|running)~out~of~(?:time|ideas|context|budget|tokens|options|turns|steps)|no~luck
      |without~success
      |to~no~avail|unsuccessful|beyond~(?:my|what~i)|dead~end|(?:is|was)~(?:not~possible|impossible)~(?:to|with|without)
      |(?:hit|reached)~(?:the|my|a)~(?:\w+~)?(?:turn|token|context|time|step|usage)~limit|hit~a~wall)\b
  | ^(?:stuck|blocked|aborting|aborted|stopping)\b(?!~(?:on|by)~(?:pr~)?\#)
""")
UNFINISHED = Phrase(rf"""
    {_I}(?:did|have)~not~(?:yet~)?(?:finish|complete|implement|fix|get~(?:to|around|round|it|the)|gotten|started|done
      |solve|resolve|manage|written)
  | \bnot~(?:(?:yet|been|fully|quite|completely|entirely)~){{0,3}}
      (?:done|finished|complete|completed|implemented|ready|started|wired|addressed|hooked~up)\b
  | \b(?:is|are|remains?|still|left)~{gap(1)}(?:incomplete|unfinished|unimplemented|outstanding|a~stub|stubbed
      |a~placeholder|a~todo|to~(?:do|be~(?:done|written|implemented)))\b
  | \b(?:partial(?:ly)?|partly|half)[~-](?:done|complete\w*|implement\w+|fix\w*|finished|working|works|success|solution)
  | \bwork~in~progress\b | ^(?:wip|todo|remaining(?:~work)?|still~to~do|not~done)~?: | ^\[~\] | \bhalfway~(?:through
      |done|there)
  | \b(?:i|we)~still~(?:need|have)~to~(?!{_CHECK}) | \bstill~(?:needs?~(?:work|fixing|to~be~(?:written|implemented
      |fixed|done))|missing|working~on)\b
  | \bonly~(?:managed|got~(?:as~far|through|to))\b | \b(?:have|has)~yet~to\b | \bno~changes~(?:were|have~been)~made\b
""")

# "Should" is doubt only where nothing says on what it depends.
EXPECTS = Phrase(r"""
    \b(?:should|ought~to)~(?:(?:now|all|still|also|\w+ly)~){0,2}(?:work|fix|resolve|solve|pass|do~(?:it|the)|help
      |address|cover|handle
      |take~care|stop|prevent|go~away|hold|suffice|compile|build|no~longer|not~(?:break|affect|happen|fail)
      |be~(?:\w+~)?(?:fine|ok|okay|good|fixed|done|working|enough|resolved|ready|green|safe|correct|gone|all|it))\b
  | \bshould~now\b
""")
DOUBT = Phrase(rf"""
    \b(?:maybe|perhaps|probably|possibly|presumably|hopefully|apparently|seemingly|supposedly|unsure|uncertain|unclear
      |untested|unverified
      |unconfirmed|inconclusive|(?<!un)likely|in~theory|theoretically|fingers~crossed|hard~to~(?:say|tell|know)
      |no~(?:idea|guarantees?)
      |(?:best|my|a|educated)~guess|as~far~as~i|to~(?:the~best~of~)?my~knowledge|afaik|afaict|with~(?:any|some)~luck
      |more~or~less
      |(?:mostly|almost|nearly|largely)~(?:done|complete|finished|works|working|there|ready|all)
      |most~(?:of~the~)?tests|most~of~the~time
      |not~(?:\S+~)?(?:sure|certain|confident|convinced|positive|clear)|(?:fairly|pretty|reasonably|somewhat
      |\d+%)~(?:sure|confident|certain)
      |low~confidence|do~not~(?:\w+~)?(?:know|understand)|might|(?:seems?|seemed)|appear(?:s|ed)?~(?:to|that|fine|ok
      |correct|fixed|resolved|stable)
      |looks?~(?:like|right|ok|okay|fine|correct)|(?:may|could)~(?:or~may|not~(?:work|cover|be)|still|have|need|break
      |cause|fail|affect|miss|require|introduce|be~(?:wrong|an?|some|other|more|missing|related|off))
      |there~(?:may|could)|double-?~?check\b|(?:is|are|still|remains?|bit)~flaky|intermittently|on~my~machine)\b
  | \b(?:i|we)~{gap(1)}(?:think|believe|guess(?:ed)?|suspect|hope|assumed?|suppose|expect|imagine|reckon|doubt|wonder)\b
  | {_I}{_COULD_NOT}(?!{_FINDS_NO_FAULT}){_CHECK}\b
  | \b(?:not|never|without)~(?:(?:yet|been|be|\w+ly|had~a~chance~to|have~time~to|get~to)~){{0,3}}
      (?:test(?:ed|ing)?|verif(?:y|ied|ying)|confirm(?:ed)?|validated|tried|exercised?|checked|benchmarked
      |(?:re-?)?r[au]n(?:ning)?(?!~(?:into|out|twice|when|if|unless)))\b
  | \b(?:please|you~(?:should|need~to|will~want~to)|someone~should|worth|needs?(?:~to)?)~(?:a~|more~|further~
      |manual(?:ly)?~|human~){{0,2}}
      (?:verif|confirm|clarif|advise|test(?:ing)?\b|checking|second~look|investigat)
  | \blet~me~know~(?:if|whether)~(?:it|this|that)~(?:works|fixes|helps|solves|is~(?:right|correct))
  | \b(?:skipped|disabled|commented~out|deleted|removed|loosened|weakened|relaxed|ignored|xfailed)~{gap(3)}
      (?:(?:failing|flaky|broken)~(?:\w+~)?tests?|assertions?|tests?~(?:that|to|so|for~now))\b
  | \b(?:skipped|disabled|commented~out)~{gap(3)}tests?\b | \bmarked~{gap(4)}(?:as~)?(?:skip\w*|xfail)
      | \b(?:i|we)~hard-?coded\b | \bfor~now\b
""")
PLANS = Phrase(r"""
    (?:^|[,:]~|\b(?:now|next|first|then)~)(?:let~me(?!~know)|let's|(?:i|we)~(?:will|am~going~to|plan~to|am~about~to
      |need~to|would~(?:start|add|suggest|need)))\b
  | ^(?:i~am~)?(?:working~on|looking~into|investigating|starting)\b | \b(?:my|the)~plan\b | \bin~progress\b
      | \bstill~running\b
""")
COURTESY = Phrase(r"""\b(?:anything~else|(?:want|like)~me~to~(?:also|open|push|commit|add|create)
    |(?:shall|should)~i~(?:also|open|push|commit)
    |any~(?:other~)?questions|if~you~(?:want|like|would|need|prefer|wish))\b""")
RESERVATION = Phrase(r"""
    \b(?:but|however|(?:al)?though|except|caveat|unfortunately|that~said)\b
    (?![^.;]*\b(?:not~(?:need|change|touch|affect|required|necessary|modif|alter|break)|still~(?:pass|work|accept
      |support)))
    [^.;]*\b(?:not|only|still|yet|never|skipped|missing|left~out|wrong|slower|worse|drops?|loses?)\b
  | \b(?:everything|all)\b[^.;]*\b(?:except|apart~from|other~than)\b
""")

# These read the author's own text, so that the dependency is named as it was written.
_NAMED = r"~(?P<named>(?:[^,;—]|,(?=\S|~(?:and|or)\b))+)"
_ENABLING = r"""(?:set|run|merged?|appl(?:y|ied)|add(?:ed)?|configured?|install(?:ed)?|enabled?|deploy(?:ed)?
    |restart(?:ed)?|created?|grant(?:ed)?|approved?|rotated?|released?|published|upgraded?|updated?|provisioned
      |export(?:ed)?|land)"""
ON_CONDITION = Phrase(rf"""
    (?:\b(?:provid(?:ed|ing)~that|on~(?:the~)?(?:condition|assumption)(?:~that)?|under~the~assumption(?:~that)?
      |(?<!was~)(?<!were~)assuming(?:~that)?
         |(?:contingent|conditional|conditioned)~(?:up)?on|with~the~proviso~that|(?:this|it|which)~assumes(?:~that)?
      |if~and~only~if)
      |(?:^|[,;:(—–-]~?|\b(?:done|works?|ready|complete|correct|fine|safe|pass(?:es)?|merge|but|fixed|finished
      |implemented)~)
         (?:provid(?:ed|ing)(?!~(?:by|in|as|to|with|for|below|above)\b)(?=.*\b(?:is|are|has|have|you|gets?|\w+s)\b)
      |pending|subject~to|awaiting)
      |\b(?:depends|dependent|relies|hinges|blocked|waiting|waits)[~-](?:on|upon|by|for):?(?=~.*(?:\#\d
      |\b(?:being|PR|landing|approval|review|sign-?off|first|to~(?:be|land|merge))\b))
      |\bprerequisite:
    ){_NAMED}
""")
WHEN = Phrase(
    rf"\b(?:(?:as|so)~long~as|as~soon~as|only~(?:if|when|after|once|with)|once|unless|until|if|after|when){_NAMED}"
)
HOLDS = Phrase(r"""
    \b(?:done|complete|finished|ready|good~to~go|all~set|safe~to|mergeable|takes?~effect|go(?:es)?~(?:live|green)
      |(?:will|should|can|only|not)~(?:only~|then~)?(?:work|pass|succeed|function|start~working|be~(?:merged|deployed
      |shipped|released|live|fine|green|active|fixed))
      |(?:it|this|that|everything|fix|change|patch|feature)~(?:only~|all~)?(?:works|holds|is~(?:only~)?(?:correct|fine
      |safe|valid))|^works|(?:do~not|only)~(?:merge|deploy))\b
  | (?:,|\bbut)~(?:(?:as|so)~long~as|only~if)\b
""")
ALREADY_SO = Phrase(r"^(?:i|we|\w+ing|the~(?:fix|change)|my|this|that)\b(?!.*\b(?:is|are|lands?|gets?|merges?)\b)")
NEEDS = Phrase(rf"""
    \b(?:you(?:'ll|~will)?|someone|an?~\w+|ops)~(?:(?:still|just|first|also|will)~){{0,2}}(?:needs?~to|must
      |ha(?:ve|s)~to)~(?P<step>{_ENABLING}\b[^;—]+)
  | (?P<state>(?:\S+~){{1,6}}?(?:(?:still|first)~)?(?:must|needs?~to|ha(?:s|ve)~to)~(?:first~)?
      (?:be~)?{_ENABLING}\b[^;—]*\b(?:first|before|for~(?:this|it|the))\b[^;—]*)
  | \b(?:requires|needs)~(?P<thing>[^;—]+?(?:~to~be~{_ENABLING}\b[^;—]*|~(?:first\b|before~[^;—]+
      |to~(?:work|take~effect)\b)))
""")
