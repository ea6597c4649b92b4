"""C#, with xUnit, NUnit, MSTest, FluentAssertions, Shouldly, Moq and NSubstitute."""

import tree_sitter_c_sharp

from iffgate.ecosystems.dotnet.syntax.assertions import FAILURES, read_call
from iffgate.ecosystems.dotnet.syntax.directives import with_all_branches
from iffgate.ecosystems.dotnet.syntax.grammar import RULES
from iffgate.ecosystems.dotnet.syntax.idioms import IDIOMS
from iffgate.ecosystems.dotnet.syntax.testing import find_tests, read_mark
from iffgate.gather.code.language import CommentSyntax, Language

LANGUAGE = Language(
    "csharp",
    lambda path: [tree_sitter_c_sharp.language],
    RULES,
    find_tests,
    read_mark,
    read_call,
    failures=FAILURES,
    unmasked=with_all_branches,
    idioms=IDIOMS,
    comments=CommentSyntax(types=("comment", "preproc_pragma", "preproc_nullable")),
    gaps=[(rb"(?<=ref )\*(?=\()", b" ")],
)
