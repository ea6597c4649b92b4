"""What the change is for, as the model is told it."""

from iffgate.core.facts.intent import Intent
from iffgate.gather.model.prompt import prose_for_model
from iffgate.util.records import record
from iffgate.util.text import cut_bytes

_MAX_TASK_BYTES = 20_000
_MAX_CLAIM_BYTES = 2000


@record
class Purpose:
    task: str
    claim: str
    """The title and the opening of the description. The rest of it is never sent."""

    @classmethod
    def of(cls, intent: Intent) -> "Purpose":
        task = prose_for_model(intent.task.text) if intent.task else ""
        claim = prose_for_model(f"{intent.title}\n\n{intent.opening}")
        return cls(cut_bytes(task, _MAX_TASK_BYTES), cut_bytes(claim, _MAX_CLAIM_BYTES))

    def sections(self, *, claim_beside_task: bool) -> dict[str, str]:
        """Returns the sections of a prompt. With no task, the claim always stands in for it."""
        sections = {"task": self.task or "(none)"}
        if claim_beside_task or not self.task:
            sections["author's claim"] = self.claim or "(none)"
        return sections
