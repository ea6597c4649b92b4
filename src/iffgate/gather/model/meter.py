"""Every call goes through here: it is held to the budget, cached, counted and priced."""

from dataclasses import replace
from pathlib import Path

from iffgate.core.policy.model import ModelPolicy
from iffgate.core.verdict import ModelCall
from iffgate.gather.model import providers
from iffgate.gather.model.cache import Cache
from iffgate.gather.model.call import BYTES_PER_TOKEN, Model, NoReply, Prompt, Reply, size
from iffgate.gather.model.prices import price_of
from iffgate.gather.model.redact import without_key
from iffgate.util.log import log
from iffgate.util.text import quoted

_MIN_REPLY_TOKENS = 256
_NEARLY_FULL = 0.8


class Meter:
    """Makes the calls of one run, and counts what they use."""

    def __init__(self, policy: ModelPolicy, repository: Path) -> None:
        self._calls: list[ModelCall] = []
        self.warnings: list[str] = []
        self.tokens_left = policy.budget_tokens
        self._policy = policy
        self._repository = repository

    @property
    def over_budget(self) -> str:
        return f"the next call could pass the budget of {self._policy.budget_tokens:,} tokens, `model.budget-tokens`"

    def take_calls(self) -> tuple[ModelCall, ...]:
        """Returns the calls that were made since this was last asked."""
        calls, self._calls = self._calls, []
        return tuple(calls)

    def room_beside(self, model: Model, prompt: Prompt) -> int:
        """Returns how many bytes can be added to a prompt, within the model's window and the budget."""
        return min(model.prompt_bytes - prompt.size, self.budget_beside(model, prompt))

    def budget_beside(self, model: Model, prompt: Prompt) -> int:
        """Returns how many bytes can be added to a prompt, within the budget."""
        return self.tokens_left - prompt.most_tokens - min(model.reply_tokens, self.tokens_left // 4)

    def ask(self, model: Model, prompt: Prompt, purpose: str) -> str:
        """Returns the reply's text, or raises NoReply. A call is made only if its worst case is within the budget."""
        prompt = replace(prompt, user=without_key(prompt.user, model.key))
        max_tokens = min(model.reply_tokens, self.tokens_left - prompt.most_tokens)
        if max_tokens < _MIN_REPLY_TOKENS:
            raise NoReply(self.over_budget)
        cache = Cache(model, self._repository)
        cached = cache.get(prompt, max_tokens)
        reply = cached or self._send(model, prompt, max_tokens, purpose)
        dropped_text = prompt.was_truncated(reply.tokens_in)
        # A poor reply is kept too: otherwise an author could rerun until the model says yes.
        if not cached and not dropped_text:
            cache.put(prompt, max_tokens, reply)
        self._count(model, prompt, reply, purpose, cached is not None)
        if dropped_text:
            counts = f"counted {reply.tokens_in:,} tokens of about {prompt.likely_tokens:,} sent"
            raise NoReply(f"the server {counts}, so it seems to have dropped a part of the prompt")
        if reply.flaw:
            raise NoReply(reply.flaw)
        return reply.text

    def _send(self, model: Model, prompt: Prompt, max_tokens: int, purpose: str) -> Reply:
        log.info("asking %s to %s, with about %s tokens", model.label, purpose, f"{prompt.likely_tokens:,}")
        try:
            reply = providers.send(model, prompt, max_tokens)
        except NoReply:
            self.tokens_left -= prompt.most_tokens + max_tokens  # it may have been billed all the same
            raise
        return replace(reply, text=without_key(reply.text, model.key), flaw=without_key(reply.flaw, model.key))

    def _count(self, model: Model, prompt: Prompt, reply: Reply, purpose: str, cached: bool) -> None:
        tokens_in = reply.tokens_in or prompt.likely_tokens
        tokens_out = reply.tokens_out or size(reply.text) // BYTES_PER_TOKEN
        self.tokens_left -= tokens_in + tokens_out  # cached or not, so that a rerun stops at the same place
        if cached:
            self._calls.append(ModelCall(model.label, purpose, 0, 0, 0.0, cached=True))
        else:
            price = price_of(model.label, self._policy.prices, tokens_in)
            cost = reply.cost_usd
            if cost is None and price:
                cost = price.of(tokens_in, tokens_out, reply.cache_writes)
            self._calls.append(ModelCall(model.label, purpose, tokens_in, tokens_out, cost))
        if not reply.tokens_in:
            self._warn(f"{quoted(model.label)} did not count its tokens, so the figures are estimates")
        if (share := (tokens_in + tokens_out) / model.window) > _NEARLY_FULL:
            self._warn(f"a call to {quoted(model.label)} filled {share:.0%} of its window of {model.window:,} tokens")

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            log.warning("%s", warning)
            self.warnings.append(warning)
