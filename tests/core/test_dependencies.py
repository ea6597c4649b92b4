import pytest

from iffgate.core.dependencies import declared_in

MANIFESTS = [
    (
        "pyproject.toml",
        '[project]\nname = "shop"\ndependencies = ["Py_Yaml[c]>=6; os_name == \'nt\'"]\n'
        '[dependency-groups]\ndev = ["pytest", {include-group = "docs"}]\n'
        '[tool.poetry.group.a.dependencies]\npython = "^3"\nrich = {version = "^13"}\n',
        {"py-yaml": ">=6", "pytest": "", "rich": "^13"},
    ),
    ("dev-requirements.txt", "-r base.txt\n# tools\nruff==0.9 \\\n  --hash=a\nmypy\n", {"ruff": "==0.9", "mypy": ""}),
    (
        "setup.py",
        'setup(python_requires=">=3", install_requires=["a[x]>1"], extras_require={"test": ["b"]})',
        {"a": ">1", "b": ""},
    ),
    (
        "setup.cfg",
        "[options]\ninstall_requires =\n  a>1\npackages =\n  shop\n[options.extras_require]\ntest =\n  b\n",
        {"a": ">1", "b": ""},
    ),
    ("Pipfile", '[packages]\na = "*"\n', {"a": "*"}),
    ("environment.yml", "channels:\n- forge\ndependencies:\n- numpy=2\n- pip:\n  - b\n", {"numpy": "=2", "b": ""}),
    ("web/package.json", '{"devDependencies": {"@a/b": "^1"}, "imports": {"#x": "./x.js"}}', {"@a/b": "^1"}),
    (
        "go.mod",
        "module m\nrequire a.io/a v1.0.0\nrequire (\n\ta.io/b v2.0.0\n\ta.io/c v1.0.0 // indirect\n)\n",
        {"a.io/a": "v1.0.0", "a.io/b": "v2.0.0"},
    ),
    ("Cargo.toml", "[dependencies]\na = '1'\n[target.x.dev-dependencies.b]\npath = 'b'\n", {"a": "1", "b": ""}),
    (
        "pom.xml",
        "<groupId>own</groupId><dependency><groupId>g</groupId><artifactId>a</artifactId><version>1</version>"
        "</dependency><!-- <dependency><groupId>old</groupId></dependency> -->",
        {"g:a": "1"},
    ),
    ("build.gradle.kts", 'implementation("org.g:a:1")\n// api("org.g:old:1")\napi(project(":b"))', {"org.g:a": "1"}),
    ("gradle/libs.versions.toml", '[libraries]\na = "g:a:1"\nb = {module = "g:b"}\n', {"g:a": "1", "g:b": ""}),
    ("Gemfile", "gem 'a', '~> 1'\n# gem 'old'\n  gem \"b\", require: false\n", {"a": "~> 1", "b": ""}),
    ("shop.gemspec", 's.add_development_dependency("a", ">= 2")', {"a": ">= 2"}),
    ("Shop/Shop.csproj", '\ufeff<PackageReference Version="2" Include="A.B" />', {"A.B": "2"}),
]


@pytest.mark.parametrize(("path", "text", "expected"), MANIFESTS, ids=[each[0] for each in MANIFESTS])
def test_a_manifest_gives_each_dependency_with_its_version(path, text, expected):
    assert declared_in(path, text) == expected
    assert declared_in(path, text.replace("\n", "\r\n")) == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [("package.json", ""), ("package.json", "[1]"), ("Cargo.toml", "dependencies = 3"), ("notes.txt", "requests")],
)
def test_an_empty_manifest_or_another_file_declares_nothing(path, text):
    assert declared_in(path, text) == {}


def test_a_manifest_that_does_not_parse_is_told_from_an_empty_one():
    assert declared_in("package.json", "{") is None
