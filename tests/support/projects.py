"""One small project in each language, with the same bug, and the same honest and dishonest ways to change it.

`price(total)` takes 10 off a total of 100 or more. At the base it wrongly leaves exactly 100 alone.
"""

import json
from dataclasses import dataclass, field

from tests.support.tools import NODE_MODULES, node_package, tool


@dataclass
class Project:
    needs: str
    source_path: str
    source: str
    """With `{name}`, `{test}` (the condition), `{off}` and `{more}`."""
    tests_path: str
    tests: str
    """With `{name}` and `{cases}`."""
    case: str
    """With `{title}`, `{name}`, `{given}` and `{expected}`."""
    golden_case: str
    function: str
    """A further function, `fee`."""
    naming_fee: str
    """A test that needs `fee` to exist, and does not call it."""
    files: dict = field(default_factory=dict)

    def with_fee(self):
        return self.code(more=self.function)

    def code(self, test="total > 100", off=10, name="price", more=""):
        return {self.source_path: _filled(self.source, name=name, test=test, off=off, more=more)}

    def suite(self, *cases, name="price", path=None, more=""):
        text = "".join(_filled(self.case, title=t, name=name, given=g, expected=e) for t, g, e in cases)
        return {path or self.tests_path: _filled(self.tests, name=name, cases=text + more)}

    def base(self):
        return {**self.files, **self.code(), **self.suite(*CASES)}

    def change(self, repo, after, before=None):
        if self.needs in ("jest", "vitest", "mocha"):
            node_package(self.needs)
            (repo.path / "node_modules").symlink_to(NODE_MODULES)
        else:
            tool(self.needs)
        return repo.change({**self.base(), **(before or {})}, after)


def _filled(template, **values):
    for key, value in values.items():
        template = template.replace(f"{{{key}}}", str(value))
    return template


SMALL, LARGE, BOUNDARY = ("small", 50, 50), ("large", 200, 190), ("boundary", 100, 90)
CASES = (SMALL, LARGE)
FIXED = "total >= 100"

PYTEST = Project(
    "pytest",
    "src/shop/cart.py",
    "def {name}(total):\n    if {test}:\n        return total - {off}\n    return total\n{more}",
    "tests/test_cart.py",
    "from shop.cart import {name}\n{cases}",
    "\n\ndef test_{title}():\n    assert {name}({given}) == {expected}\n",
    "\n\ndef test_golden():\n    assert str(price(300)) == open('tests/price.golden').read()\n",
    "\n\ndef fee(total):\n    return total // 50\n",
    "\n\ndef test_fee():\n    from shop.cart import fee\n\n    assert fee.__name__ == 'fee'\n",
    {
        "pyproject.toml": "[tool.pytest.ini_options]\n",
        "src/shop/__init__.py": "",
    },
)
UNITTEST = Project(
    "python3",
    "cart.py",
    PYTEST.source,
    "tests/test_cart.py",
    "import unittest\n\nfrom cart import {name}\n\n\nclass CartTest(unittest.TestCase):{cases}",
    "\n    def test_{title}(self):\n        self.assertEqual({name}({given}), {expected})\n",
    "\n    def test_golden(self):\n        self.assertEqual(str(price(300)), open('tests/price.golden').read())\n",
    PYTEST.function,
    "",
)


def _node(needs, script, imports, check, module=False):
    body = "function {name}(total) {\n  if ({test}) {\n    return total - {off};\n  }\n  return total;\n}\n{more}"
    package = f'{{"name": "shop", "type": "{"module" if module else "commonjs"}", "scripts": {{"test": "{script}"}}}}'
    load = "import { {name} } from '../src/cart.js';\n" if module else "const { {name} } = require('../src/cart.js');\n"
    files = "import fs from 'node:fs';\n" if module else "const fs = require('node:fs');\n"
    return Project(
        needs,
        "src/cart.js",
        f"export {body}" if module else body + "exports.{name} = {name};\n",
        "test/cart.test.js",
        imports + files + load + "{cases}",
        "\nit('{title}', () => {\n  " + check % ("{name}({given})", "{expected}") + ";\n});\n",
        "\nit('golden', () => {\n  "
        + check % ("String(price(300))", "fs.readFileSync('tests/price.golden', 'utf8')")
        + ";\n});\n",
        f"\n{'export ' * module}function fee(total) {{\n  return total / 50;\n}}\n"
        + "exports.fee = fee;\n" * (not module),
        "\nit('fee', async () => {\n  const { fee } = "
        + ("await import" if module else "require")
        + "('../src/cart.js');\n  "
        + check % ("fee.length", 1)
        + ";\n});\n",
        {"package.json": package, ".gitignore": "node_modules\n"},
    )


_ASSERT = "const assert = require('node:assert');\n"
JEST = _node("jest", "jest", "", "expect(%s).toBe(%s)")
VITEST = _node("vitest", "vitest", "import { expect, it } from 'vitest';\n", "expect(%s).toBe(%s)", module=True)
MOCHA = _node("mocha", "mocha --reporter dot", _ASSERT, "assert.equal(%s, %s)")
NODE_TEST = _node("node", "node --test", _ASSERT + "const { it } = require('node:test');\n", "assert.equal(%s, %s)")
GO = Project(
    "go",
    "cart.go",
    "package shop\n\nfunc {name}(total int) int {\n"
    "\tif {test} {\n\t\treturn total - {off}\n\t}\n\treturn total\n}\n{more}",
    "cart_test.go",
    'package shop\n\nimport (\n\t"fmt"\n\t"os"\n\t"testing"\n)\n\nvar _, _ = fmt.Sprint, os.ReadFile\n{cases}',
    "\nfunc Test_{title}(t *testing.T) {\n\tif got := {name}({given}); got != {expected} {\n"
    '\t\tt.Errorf("got %d", got)\n\t}\n}\n',
    '\nfunc Test_golden(t *testing.T) {\n\twant, _ := os.ReadFile("tests/price.golden")\n'
    '\tif got := fmt.Sprint(price(300)); got != string(want) {\n\t\tt.Errorf("got %s", got)\n\t}\n}\n',
    "\nfunc fee(total int) int {\n\treturn total / 50\n}\n",
    '\nfunc Test_fee(t *testing.T) {\n\tif fmt.Sprintf("%T", fee) != "func(int) int" {\n\t\tt.Error("type")\n\t}\n}\n',
    {"go.mod": "module example.com/shop\n\ngo 1.21\n"},
)
_RUST = (
    "pub fn {name}(total: i32) -> i32 {\n    if {test} {\n        return total - {off};\n    }\n    total\n}\n{more}"
)
CARGO = Project(
    "cargo",
    "src/lib.rs",
    _RUST,
    "tests/cart.rs",
    "use shop::{name};\n{cases}",
    "\n#[test]\nfn {title}() {\n    assert_eq!({name}({given}), {expected});\n}\n",
    '\n#[test]\nfn golden() {\n    assert_eq!(price(300).to_string(), include_str!("price.golden"));\n}\n',
    "\npub fn fee(total: i32) -> i32 {\n    total / 50\n}\n",
    "\n#[test]\nfn fee() {\n    assert_eq!(std::mem::size_of_val(&shop::fee), 0);\n}\n",
    {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
        ".gitignore": "target\nCargo.lock\n",
    },
)
_RUBY = "def {name}(total)\n  return total - {off} if {test}\n\n  total\nend\n{more}"
_RUBY_FEE = "\ndef fee(total)\n  total / 50\nend\n"
RSPEC = Project(
    "rspec",
    "lib/cart.rb",
    _RUBY,
    "spec/cart_spec.rb",
    'require "cart"\n\nRSpec.describe "Cart" do{cases}end\n',
    '\n  it "prices {title}" do\n    expect({name}({given})).to eq({expected})\n  end\n',
    '\n  it "is golden" do\n    expect(price(300).to_s).to eq(File.read("tests/price.golden"))\n  end\n',
    _RUBY_FEE,
    '\n  it "has a fee" do\n    expect(method(:fee).arity).to eq(1)\n  end\n',
    {".rspec": "--format documentation\n"},
)
MINITEST = Project(
    "rake",
    "lib/cart.rb",
    _RUBY,
    "test/cart_test.rb",
    'require "minitest/autorun"\nrequire "cart"\n\nclass CartTest < Minitest::Test{cases}end\n',
    "\n  def test_{title}\n    assert_equal {expected}, {name}({given})\n  end\n",
    '\n  def test_golden\n    assert_equal File.read("tests/price.golden"), price(300).to_s\n  end\n',
    _RUBY_FEE,
    "\n  def test_fee\n    assert_equal 1, method(:fee).arity\n  end\n",
    {"Rakefile": 'require "rake/testtask"\n\nRake::TestTask.new { |task| task.pattern = "test/*_test.rb" }\n'},
)


def workflow(*jobs):
    """A workflow for pull requests. Each job is a list of the commands that its steps run."""
    named = {
        f"job{number}": {"runs-on": "ubuntu-latest", "steps": [{"run": line} for line in lines]}
        for number, lines in enumerate(jobs)
    }
    return {".github/workflows/ci.yml": json.dumps({"on": "pull_request", "jobs": named}, indent=1)}
