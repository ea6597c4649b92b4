"""Ruby's tests as iffgate reads them, and as RSpec and Minitest really run them. `cases/ruby` has the rules."""

import subprocess

import pytest

from tests.ecosystems.reading import meanings, read_tests
from tests.support.guardrails import found, workflow
from tests.support.repo import junit, rules
from tests.support.tools import tool


@pytest.mark.parametrize(
    ("meaning", "spellings"),
    [
        (
            "EQUALS cart.total() 3",
            [
                "expect(cart.total).to eq 3",
                "expect(cart.total()).to be == 3",
                "cart.total.should == 3",
                "assert_equal 3, cart.total, 'message'",
                "assert cart.total == 3",
                "_(cart.total).must_equal 3",
                "assert_operator cart.total, :==, 3",
            ],
        ),
        ("PRESENT x", ["expect(x).not_to be_nil", "refute_nil x", "assert_not_nil x", "refute x.nil?"]),
        ("BOUND x 1 >", ["expect(x).to be > 1", "_(x).must_be :>, 1", "assert_not x <= 1"]),
        ('CONTAINS x "a"', ["expect(x).to include('a')", "assert_includes x, 'a'", "assert_match(/a/, x)"]),
        ("EQUALS x 1.5 0.1", ["expect(x).to be_within(0.1).of(1.5)", "assert_in_delta 1.5, x, 0.1"]),
        ("RAISES a.b() E", ["expect { a.b }.to raise_error(E)", "assert_raises(E) { a.b }", "_ { a.b }.must_raise E"]),
        ("TRUTH x.valid?() true", ["expect(x).to be_valid", "assert x.valid?", "assert_predicate x, :valid?"]),
        ('EQUALS x "a\n"', ["expect(x).to eq <<~TEXT\n  a\nTEXT"]),
        ("EQUALS x 3 NOT_ASSERTED", ["x == 3"]),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_each_spelling_of_an_assertion_means_the_same(meaning, spellings):
    for spelling in spellings:
        [test] = read_tests("spec/a_spec.rb", f"it 'works' do\n{spelling}\nend\n")
        assert meanings(test) == [meaning], spelling


def test_a_let_is_the_nearest_one_when_the_example_runs():
    text = """
    describe Cart do
      subject { described_class.new(price).total }
      let(:price) { 1 }
      context "with more" do
        let(:price) { 2 }
        it { is_expected.to eq 2 }
      end
    end
    """
    [test] = read_tests("spec/a_spec.rb", text)
    assert (test.groups, meanings(test)) == (("Cart", "with more"), ["EQUALS Cart(2).total() 2"])


SPEC = """\
require "cart"

RSpec.describe Cart do
  describe "#total" do
    it "adds" do
      expect(Cart.new([1, 2]).total).to eq 3
    end
%s
  end
end
"""
NEW_EXAMPLE = '    it "starts at zero" do\n      expect(Cart.new([]).total).to eq 0\n    end'


def rspec_report(repo, name):
    done = subprocess.run(
        [tool("rspec"), "--format", "json"], cwd=repo.path, capture_output=True, text=True, check=True
    )
    return repo.outside(name, done.stdout)


def test_a_report_of_rspec_lists_a_new_example_only_if_it_ran_after_the_change(repo):
    repo.commit(
        {"lib/cart.rb": "Cart = Struct.new(:prices) { def total = prices.sum }", "spec/cart_spec.rb": SPEC % ""}
    )
    stale = rspec_report(repo, "stale.json")
    repo.change({}, {"spec/cart_spec.rb": SPEC % NEW_EXAMPLE})
    assert rules(repo.check(tests=[stale])) == {"new-test-not-run": "MAYBE"}
    assert rules(repo.check(tests=[rspec_report(repo, "fresh.json")], base_tests=[stale])) == {}


MINITEST = """\
require "minitest/autorun"

class ArrayTest < Minitest::Test
  def test_adds
    assert_equal 3, [1, 2].sum
  end

  %w[a b].each do |word|
    define_method("test_joins_#{word}") { assert_equal word, [word].join }
  end

  private

  def test_never_runs
    flunk
  end
end

describe Hash do
  it "is empty at first" do
    _({}.size).must_equal 0
  end
end
"""


def test_the_tests_that_are_found_are_those_that_minitest_runs(repo):
    repo.write({"array_test.rb": MINITEST})
    done = subprocess.run(
        [tool("ruby"), "array_test.rb", "-v"], cwd=repo.path, capture_output=True, text=True, check=True
    )
    ran = [line.partition(" = ")[0].replace("#", "::") for line in done.stdout.splitlines() if " = " in line]
    tests = read_tests("array_test.rb", MINITEST)
    assert [sum(map(test.is_case, ran)) for test in tests] == [1, 2, 0, 1]
    assert [bool(test.body.hidden) for test in tests] == [False, False, True, False]


def test_a_failure_that_names_only_its_class_is_placed_in_its_file(repo):
    report = repo.outside("junit.xml", junit(failed=["ArrayTest::test_adds"]))
    [finding] = repo.change({"test/array_test.rb": MINITEST}, {"a.rb": ""}).check(tests=[report]).findings
    assert (finding.rule, finding.path) == ("test-failed", "test/array_test.rb")


PROJECT = {"lib/a.rb": "", "spec/a_spec.rb": "", "spec/b_spec.rb": ""} | workflow("bundle exec rake ci")
TASKS = "namespace :check do\n  task(:specs) { %s }\n  task all: :specs\nend\ntask ci: 'check:all'\n"


@pytest.mark.parametrize(
    ("step", "rule"),
    [
        ("sh 'bundle', 'exec', 'rspec'", ""),
        ("system('rspec') or abort", ""),
        ("sh 'rspec spec/a_spec.rb'", "selection-narrowed"),
        ("system 'rspec'", "check-cannot-fail"),
        ("sh 'rspec' rescue nil", "check-cannot-fail"),
        ("sh 'rspec' if false", "check-removed"),
    ],
)
def test_rake_is_followed_through_namespaces_and_shell_commands(repo, step, rule):
    assert found(repo, PROJECT | {"Rakefile": TASKS % "sh 'rspec'"}, {"Rakefile": TASKS % step}) == rule


def test_a_rakefile_that_no_longer_parses_stops_the_change(repo):
    result = repo.change(PROJECT | {"Rakefile": TASKS % "sh 'rspec'"}, {"Rakefile": "task :ci do (\n"}).check()
    [finding] = result.criterion("guardrails").findings
    assert (finding.verdict, finding.path) == ("MAYBE", "Rakefile")
    assert "is not valid Ruby" in finding.observed
