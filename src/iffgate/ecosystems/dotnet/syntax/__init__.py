"""C#, with xUnit, NUnit, MSTest, FluentAssertions, Shouldly, Moq and NSubstitute."""

from iffgate.ecosystems.dotnet.syntax.assertions import FAILURES, read_call
from iffgate.ecosystems.dotnet.syntax.directives import unmasked
from iffgate.ecosystems.dotnet.syntax.grammar import RULES
from iffgate.ecosystems.dotnet.syntax.idioms import IDIOMS
from iffgate.ecosystems.dotnet.syntax.testing import find_tests, read_mark
from iffgate.gather.code.language import Language
from iffgate.util.grammars import load_grammar

LANGUAGE = Language(
    "csharp",
    lambda path: [load_grammar("tree_sitter_c_sharp")],
    RULES,
    find_tests,
    read_mark,
    read_call,
    failures=FAILURES,
    unmasked=unmasked,
    idioms=IDIOMS,
    gaps=[
        (rb"(?<=ref )\*(?=\()", b" "),
        (rb"(?<![\w@])async(?= *(?:[:),;?]|=[^>]|&&|\|\|))", b"_"),  # as the name of a variable or an argument
    ],
)
