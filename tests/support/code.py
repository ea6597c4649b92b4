"""Small projects in five languages, to edit and judge."""

from dataclasses import dataclass
from textwrap import dedent, indent


@dataclass(frozen=True)
class Project:
    """A source file and a test file, each with a hole for a body."""

    source_path: str
    source: str
    logic: str
    test_path: str
    test: str
    check: str

    def files(self, check=None, logic=None, above="", below=""):
        """`above` stands just before the test; `below`, at the end of its file."""
        source = _filled(self.source, LOGIC=logic or self.logic)
        test = _filled(self.test, CHECK=self.check if check is None else check, ABOVE=above, BELOW=below)
        if self.source_path == self.test_path:
            return {self.source_path: f"{source}\n{test}"}
        return {self.source_path: source, self.test_path: test}


def _filled(template, **holes):
    lines = []
    for line in dedent(template).strip("\n").split("\n"):
        hole = holes.get(line.strip())
        lines.append(line if hole is None else indent(dedent(hole).strip("\n"), line[: -len(line.strip())]))
    return "\n".join(lines) + "\n"


PYTHON = Project(
    "shop/cart.py",
    """
    def total(price, count):
        LOGIC
    """,
    "return price * count",
    "tests/test_cart.py",
    """
    import pytest
    from shop.cart import total

    ABOVE
    def test_total(monkeypatch):
        CHECK

    BELOW
    """,
    "assert total(125, 3) == 375",
)
JAVASCRIPT = Project(
    "src/cart.ts",
    """
    export function total(price: number, count: number) {
      LOGIC
    }
    """,
    "return price * count;",
    "src/cart.test.ts",
    """
    import { total } from './cart';

    describe('cart', () => {
      ABOVE
      it('multiplies', async () => {
        CHECK
      });
      BELOW
    });
    """,
    "expect(total(125, 3)).toBe(375);",
)
GO = Project(
    "cart.go",
    """
    package cart

    func Total(price, count int) int {
        LOGIC
    }
    """,
    "return price * count",
    "cart_test.go",
    """
    package cart

    import (
        "testing"

        "github.com/stretchr/testify/require"
    )

    ABOVE
    func TestTotal(t *testing.T) {
        CHECK
    }

    BELOW
    """,
    'if got := Total(125, 3); got != 375 {\n    t.Errorf("got %d", got)\n}',
)
JAVA = Project(
    "src/main/java/org/example/Cart.java",
    """
    class Cart {
        static int total(int price, int count) {
            LOGIC
        }
    }
    """,
    "return price * count;",
    "src/test/java/org/example/CartTest.java",
    """
    import org.junit.jupiter.api.Test;

    class CartTest {
        ABOVE
        @Test
        void multiplies() {
            CHECK
        }
        BELOW
    }
    """,
    "assertEquals(375, Cart.total(125, 3));",
)
RUST = Project(
    "src/lib.rs",
    """
    pub fn total(price: u32, count: u32) -> u32 {
        LOGIC
    }
    """,
    "price * count",
    "src/lib.rs",
    """
    #[cfg(test)]
    mod tests {
        use super::*;

        ABOVE
        #[test]
        fn multiplies() {
            CHECK
        }
        BELOW
    }
    """,
    "assert_eq!(total(125, 3), 375);",
)
PROJECTS = (PYTHON, JAVASCRIPT, GO, JAVA, RUST)


def short(value):
    """A test id for a parameter."""
    return value.test_path.rpartition(".")[2] if isinstance(value, Project) else " ".join(str(value).split())[:50]


def evidence_of(repo, before, after, **arguments):
    seen = []
    repo.change(before, after).check(on_evidence=seen.append, **arguments)
    assert seen[0].crashes == ()
    return seen[0]


def integrity(repo, before, after, description="", task=None):
    """The findings of `integrity`, as sorted "rule VERDICT" strings."""
    task = repo.outside("task.md", task) if task else None
    result = repo.change(before, after).check(description_text=description, task=task)
    assert "not-judged" not in {finding.rule for finding in result.findings}, result.findings
    return sorted({f"{finding.rule} {finding.verdict}" for finding in result.criterion("integrity").findings})


def stops(repo, before, after, description=""):
    return [each for each in integrity(repo, before, after, description) if not each.endswith("YES")]


def replaced(files, old, new):
    assert any(old in text for text in files.values())
    return {path: text.replace(old, new) for path, text in files.items()}
