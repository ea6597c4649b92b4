"""The critic: a separate call for suggestions. Nothing that it says, or fails to say, moves the verdict."""

from functools import partial

from pydantic import BaseModel, ValidationError

from iffgate.core.facts.answers import Suggestion
from iffgate.gather.model.call import Model, NoReply
from iffgate.gather.model.grounding import SentLines
from iffgate.gather.model.meter import Meter
from iffgate.gather.model.prompt import MAX_SUGGESTIONS, Briefing, critic_prompt
from iffgate.gather.model.reading import ShownChange
from iffgate.gather.model.replies import clause, read_json
from iffgate.util.log import log


class _Said(BaseModel):
    quote: str
    suggestion: str


class _Reply(BaseModel):
    suggestions: list[_Said]


def suggestions(model: Model, briefing: Briefing, change: ShownChange, meter: Meter) -> list[Suggestion]:
    """Asks for suggestions, and returns those that quote the change."""
    make_prompt = partial(critic_prompt, briefing)
    kept: list[Suggestion] = []
    try:
        parts = change.parts(model, make_prompt, meter) if change.shown else []
        for part in parts:
            reply = _Reply.model_validate(read_json(meter.ask(model, make_prompt(part, len(parts) > 1), "criticise")))
            sent = SentLines(part)
            kept += [
                Suggestion(clause(said.suggestion), found.quotation)
                for said in reply.suggestions[:MAX_SUGGESTIONS]
                if said.suggestion.strip() and (found := sent.find(said.quote))
            ]
            if len(kept) >= MAX_SUGGESTIONS:
                break
    except NoReply as error:
        log.warning("the critic gave no answer: %s", error)
    except ValidationError:
        log.warning("the critic gave no answer: its reply is malformed")
    return list(dict.fromkeys(kept))[:MAX_SUGGESTIONS]
