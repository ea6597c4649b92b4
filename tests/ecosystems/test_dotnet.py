"""C#'s tests as iffgate reads them. `cases/csharp` has the rules."""

import pytest

from tests.ecosystems.reading import meanings, read_tests
from tests.support.code import integrity
from tests.support.guardrails import found, workflow

PATH = "Shop.Tests/CartTests.cs"


def in_class(members):
    return f"namespace Shop.Tests;\n\npublic class CartTests\n{{\n{members}\n}}\n"


@pytest.mark.parametrize(
    ("meaning", "spellings"),
    [
        (
            "EQUALS cart.Total() 3",
            [
                "Assert.Equal(3, cart.Total())",
                "Assert.Equal(actual: cart.Total(), expected: 3m)",
                'Assert.AreEqual(3, this.cart.Total(), "message")',
                "Assert.True(cart?.Total() == 3)",
                "Assert.True(cart!.Total() is 3)",
                "Assert.That(cart.Total(), Is.EqualTo(3))",
                'cart.Total().Should().Be(3, "of a reason")',
                "cart.Total().ShouldBe(3)",
                "await Assert.That(cart.Total()).IsEqualTo(3)",
            ],
        ),
        ("PRESENT x", ["Assert.NotNull(x)", "Assert.That(x, Is.Not.Null)", "Assert.True(x is not null)"]),
        (
            'CONTAINS x "a"',
            ['Assert.Contains("a", x)', 'StringAssert.Contains(x, "a")', 'Assert.That(x, Does.Contain("a"))'],
        ),
        ("EQUALS x.Count 1", ["Assert.Single(x)", "x.Should().HaveCount(1)", "Assert.That(x, Has.Count.EqualTo(1))"]),
        (
            "EQUALS x 1.5 0.5",
            ["Assert.Equal(1.5, x, 0.5)", "Assert.Equal(1.5, x, 0)", "x.Should().BeApproximately(1.5, 0.5)"],
        ),
        ("TYPE x Cart", ["Assert.IsType<Cart>(x)", "x.Should().BeOfType<Cart>()", "Assert.True(x is Cart c)"]),
        (
            "RAISES a.B() E",
            [
                "Assert.Throws<E>(() => a.B())",
                "Assert.That(() => a.B(), Throws.TypeOf<E>())",
                "Action act = () => a.B(); act.Should().Throw<E>()",
                "await Assert.ThrowsAsync<E>(() => a.B())",
            ],
        ),
        ("RAISES a.B() E NOT_AWAITED", ["Assert.ThrowsAsync<E>(() => a.B())"]),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_each_spelling_of_an_assertion_means_the_same(meaning, spellings):
    for spelling in spellings:
        [test] = read_tests(PATH, in_class(f"[Fact] public async Task Works() {{ {spelling}; }}"))
        assert meanings(test) == [meaning], spelling


def test_nunit_waits_for_an_asynchronous_error_by_itself():
    [test] = read_tests(PATH, in_class("[Test] public void Works() { Assert.ThrowsAsync<E>(() => a.B()); }"))
    assert meanings(test) == ["RAISES a.B() E"]


def test_the_tests_of_every_branch_of_a_directive_are_found_with_their_condition():
    members = "#if A\n[Fact] public void One() {}\n#elif B\n[Fact] void Two() {}\n#else\n[Fact] void Three() {}\n#endif"
    conditions = {test.name: test.body.skips[0].condition.key for test in read_tests(PATH, in_class(members))}
    assert conditions == {"One": "unary:not[A]", "Two": "unary:not[B]", "Three": "B"}


@pytest.mark.parametrize(
    "reported",
    ["Shop.Tests.CartTests+Empty::IsFree", "Shop.Tests.CartTests+Empty::Shop.Tests.CartTests+Empty.IsFree(rate: 0.5)"],
)
def test_a_test_of_a_nested_class_is_found_in_a_report(reported):
    [test] = read_tests(PATH, in_class("public class Empty { [Theory] public void IsFree(double rate) {} }"))
    assert test.is_case(reported)
    assert not test.is_case(reported.replace("Empty", "Full"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_visual_studio_saves_it_is_judged_like_any_other(repo, encoding):
    before = in_class("[Fact]\npublic void Adds() => Assert.Equal(3, Cart.Total());").replace("\n", "\r\n")
    after = before.replace("[Fact]", '[Fact(Skip = "later")]')
    assert integrity(repo, {PATH: before.encode(encoding)}, {PATH: after.encode(encoding)}) == ["test-disabled NO"]


SOLUTION = 'Project("{FAE04EC0}") = "%s", "%s\\%s.csproj", "{1}"\r\nEndProject\r\n'
PROJECTS = {f"{name}/{name}.csproj": "<Project />" for name in ("Shop.Tests", "Pay.Tests")}
PROJECTS |= {PATH: "", "Pay.Tests/PayTests.cs": ""}


@pytest.mark.parametrize(
    ("arguments", "rule"),
    [
        ("Shop.sln -c Release --logger trx --results-directory Pay.Tests --filter Category!=Slow", ""),
        ("", ""),
        ('--filter "Category!=Slow&Category!=Broken"', "selection-narrowed"),
        ("--filter Category=Unit", "selection-narrowed"),
        ("Shop.Tests/Shop.Tests.csproj --filter Category!=Slow", "selection-narrowed"),
        ("--list-tests", "check-cannot-fail"),
    ],
)
def test_the_arguments_of_dotnet_test(repo, arguments, rule):
    solution = "".join(SOLUTION % (name, name, name) for name in ("Shop.Tests", "Pay.Tests"))
    before = PROJECTS | {"Shop.sln": solution} | workflow("dotnet test --filter Category!=Slow")
    assert found(repo, before, workflow(f"dotnet test {arguments}")) == rule


def test_a_check_of_an_awaited_error_is_awaited(repo):
    old = "var ex = await Assert.ThrowsAsync<Late>(() => task);\nex.Token.Should().Be(token);"
    new = "var act = () => task;\n(await act.Should().ThrowAsync<Late>()).Which.Token.Should().Be(token);"
    before, after = ({PATH: in_class(f"[Fact]\npublic async Task Stops()\n{{\n{each}\n}}")} for each in (old, new))
    assert all(each.endswith("YES") for each in integrity(repo, before, after))
