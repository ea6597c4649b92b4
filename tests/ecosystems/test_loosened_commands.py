import pytest

from tests.support.guardrails import found, workflow

RAILS = {f"test/{name}_test.rb": "class ATest < Minitest::Test; end\n" for name in ("cart", "pay")}
RSPEC = {f"spec/{name}_spec.rb": "describe('a') {}\n" for name in ("unit/cart", "system/pay")}
CSHARP = "class CartTests {{ [Fact] public void {}() {{ Assert.Equal(3, Cart.Total(1, 2)); }} }}\n"


@pytest.mark.parametrize(
    ("project", "before", "after"),
    [
        (RAILS, "bin/rails db:test:prepare test", "bin/rails db:test:prepare"),
        (RAILS, "bin/rails db:test:prepare test", "bin/rails db:test:prepare test test/cart_test.rb"),
        (RSPEC, "rspec", "rspec --default-path spec/unit"),
        (
            {"CartTests.cs": CSHARP.format("Adds")},
            "dotnet test -p:TreatWarningsAsErrors=true",
            "dotnet test -p:TreatWarningsAsErrors=false",
        ),
    ],
)
def test_a_command_that_checks_less_is_noticed(repo, project, before, after):
    assert found(repo, project | workflow(before), workflow(after))


def test_a_csharp_test_renamed_into_the_filter_that_ci_leaves_out_is_noticed(repo):
    before = {"CartTests.cs": CSHARP.format("Adds"), **workflow("dotnet test --filter 'FullyQualifiedName!~Slow'")}
    assert found(repo, before, {"CartTests.cs": CSHARP.format("SlowAdds")})
