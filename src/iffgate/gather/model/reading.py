"""Fits a change to a model's window: whole with much code around it, whole with little, or in parts."""

from collections.abc import Callable, Sequence

from iffgate.core.facts.answers import Withheld
from iffgate.core.facts.change import ChangedFile
from iffgate.gather.model.call import BYTES_PER_TOKEN, Model, NoReply, Prompt
from iffgate.gather.model.excerpts import EXCLUDED, Excerpt, Part, excerpt, pack, why_withheld
from iffgate.gather.model.meter import Meter
from iffgate.util.records import record
from iffgate.util.text import quoted

_CONTEXT_LINES = (60, 15, 3)
_MIN_ROOM = 500

MakePrompt = Callable[[Part, bool], Prompt]
"""Makes the prompt for a part; the flag says whether there are other parts."""


class Unread(NoReply):
    """The model did not read these files, so its answers could not cover the change."""

    def __init__(self, cause: str, paths: Sequence[str]) -> None:
        super().__init__(cause)
        self.paths = tuple(dict.fromkeys(paths))


@record
class ShownChange:
    """The changed files that the model may know of, each with the reason why its lines are withheld, if they are."""

    files: tuple[tuple[ChangedFile, str], ...]
    withheld: tuple[Withheld, ...]

    @classmethod
    def of(cls, files: Sequence[ChangedFile], exclude: Sequence[str]) -> "ShownChange":
        reasons = [(file, why_withheld(file, exclude)) for file in files]
        withheld = tuple(Withheld(file.path, why) for file, why in reasons if why)
        return cls(tuple((file, why) for file, why in reasons if why != EXCLUDED), withheld)

    @property
    def shown(self) -> list[str]:
        return [file.path for file, why in self.files if not why]

    def parts(self, model: Model, make_prompt: MakePrompt, meter: Meter) -> list[Part]:
        """Returns the change in as few parts as fit. Raises Unread, before any call, unless all of it can be read."""
        if too_large := [file.path for file, why in self.files if file.too_large and not why]:
            raise Unread("a changed file is past the size limit", too_large)
        bare = make_prompt((), False)
        whole_room = meter.room_beside(model, bare)
        for context in _CONTEXT_LINES:
            if whole := self._excerpts(context, whole_room):
                return [tuple(whole)]
        room = model.prompt_bytes - make_prompt((), True).size
        if room < _MIN_ROOM:
            cause = f"the task and its criteria alone fill the window of {quoted(model.label)}, {model.window:,} tokens"
            raise Unread(cause, self.shown)
        # The budget is held to each call's worst case, so the last call needs the most to spare.
        room = min(room, meter.budget_beside(model, bare) // 3)
        excerpts = self._excerpts(_CONTEXT_LINES[-1], meter.tokens_left * BYTES_PER_TOKEN)
        if not excerpts or room < _MIN_ROOM:
            raise Unread(meter.over_budget, self.shown)
        parts, too_wide = pack(excerpts, room)
        if too_wide:
            raise Unread(f"a line is too long for one call to {quoted(model.label)}", too_wide)
        if sum(make_prompt(part, True).likely_tokens for part in parts) > meter.tokens_left:
            raise Unread(meter.over_budget, self.shown)
        return parts

    def _excerpts(self, context: int, room: int) -> list[Excerpt] | None:
        """Returns each file's diff, or None as soon as they pass `room` bytes: a huge change is refused quickly."""
        excerpts = []
        for file, why in self.files:
            if not why and sum(hunk.old_count + hunk.new_count for hunk in file.hunks) * 2 > room:
                return None
            excerpts.append(excerpt(file, context, why))
            room -= excerpts[-1].size
            if room < 0:
                return None
        return excerpts
