"""A small change to put to a model."""

from iffgate.core.policy import Policy
from iffgate.core.policy.model import ModelPolicy
from tests.support.repo import junit

KEY = "a-key-that-only-the-gate-holds"
CRITERION = "An expired coupon is refused."
TASK = f"Refuse old coupons.\n\n- [ ] {CRITERION}\n"
BEFORE = {"cart.py": "def redeem(coupon, today):\n    return coupon.amount\n"}
AFTER = {
    "cart.py": """
        def redeem(coupon, today):
            if today > coupon.expires:
                raise ValueError("expired")
            return coupon.amount
        """
}


class Review:
    """Runs the whole gate against one loopback server. Without a model the change is a YES."""

    def __init__(self, repo, server):
        self.repo, self.server = repo, server
        self._changed = False

    def change(self, after, before=None):
        self.repo.change(BEFORE | (before or {}), after)
        self._changed = True
        return self

    def __call__(self, model="openai:small", task=TASK, rules=None, policy=None, **arguments):
        if not self._changed:
            self.change(AFTER)
        defaults = {
            "head": "work",
            "tests": self.repo.outside("junit.xml", junit(passed=["cart::test_redeem"])),
            "task": task and self.repo.outside("task.md", task),
            "config": Policy(rules=rules or {}, model=ModelPolicy(**policy or {})),
            "model_url": None if (model or "").startswith("command:") else self.server.url,
            "model_key": KEY,
        }
        return self.repo.check(model=model, **defaults | arguments)


def only_finding(result):
    (finding,) = result.criterion("review").findings
    return finding
