"""A pull request's comments, and the one among them that is ours."""

import re
from functools import cached_property

from iffgate.github.client.api import ApiError, unless_absent
from iffgate.github.client.context import Context
from iffgate.github.client.graphql import GraphFacts
from iffgate.github.client.models import Comment, Pull


class CommentThread:
    def __init__(self, context: Context, pull: Pull, graph: GraphFacts) -> None:
        self._api, self._graph, self._head = context.api, graph, pull.head.sha
        self._path = f"issues/{pull.number}/comments"
        self._marker = f"<!-- iffgate: {context.job.inputs.name} @ "

    @cached_property
    def comments(self) -> list[Comment] | None:
        """None if they could not be read. No accept then counts, and the verdict is still posted."""
        try:
            return self._read()
        except ApiError:
            return None

    def last_heads(self) -> list[str]:
        """The commit that our comment speaks of. Others can edit a comment, so this only says where to look."""
        return [head for comment in self.comments or () if (head := self._head_of(comment))]

    def write(self, markdown: str, *, notify: bool = False, create: bool = True) -> None:
        """Edits our comment in place. An edit notifies nobody, so `notify` replaces one about an earlier commit."""
        comments = self._read() if self.comments is None else self.comments
        body = f"{markdown}\n\n{self._marker}{self._head} -->"
        ours = [comment for comment in comments if self._head_of(comment)]
        is_replaced = notify and bool(ours) and self._head_of(ours[0]) != self._head
        kept = ours.pop(0) if ours and not is_replaced else None
        for surplus in ours:  # also what two first runs, racing, may have left
            with unless_absent():
                self._api.send("DELETE", f"issues/comments/{surplus.id}")
        if kept and kept.body != body:
            self._api.send("PATCH", f"issues/comments/{kept.id}", {"body": body})
        elif not kept and create:
            self._api.create(Comment, self._path, {"body": body}, self._find_ours)

    def _read(self) -> list[Comment]:
        return list(self._api.each(Comment, self._path))

    def _find_ours(self) -> Comment | None:
        return next((comment for comment in self._read() if self._head_of(comment)), None)

    def _head_of(self, comment: Comment) -> str | None:
        last_line = comment.body.rstrip().rpartition("\n")[2]
        found = re.fullmatch(re.escape(self._marker) + "([0-9a-f]{40,64}) -->", last_line)
        return found[1] if found and self._graph.is_ours(comment.user) else None
