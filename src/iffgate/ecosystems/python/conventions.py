"""The conventions of Python projects."""

from iffgate.core.conventions import Conventions, Suppressions

CONVENTIONS = Conventions(
    suffixes=("py",),
    line_comment="#",
    types_are_hints=True,
    manifests=r"""
        pyproject\.toml | setup\.(cfg|py) | Pipfile | environment\.ya?ml
      | ([^/]*[-_.])?(requirements|constraints|reqs)[^/]*\.(txt|in) | requirements/[^/]+\.(txt|in)
    """,
    lock_files=r"(uv|poetry|pdm|Pipfile)\.lock | pylock(\.[^/.]+)?\.toml",
    settings_files=r"(tox|pytest|mypy)\.(ini|toml) | noxfile\.py | MANIFEST\.in | ruff\.toml | pyrightconfig\.jsonc?",
    generated_files=r"_pb2(_grpc)?\.pyi?$",
    installed_folders=r"(^|/)((site|dist)-packages|lib/python[\d.]+)/",
    own_package_installed=r"(?:site|dist)-packages/(.+/.+)",
    test_files=r"(^|/)(test_[^/]*|tests|conftest)\.py$ | _test\.py$",
    shared_setup_files=r"(^|/)(conftest|sitecustomize|usercustomize)\.py$",
    tests_in_source=r">>>",
    runnable_code=r"^(async|def|class|if|for|while|with|try)\b | ^[\w.]+(\(|.*=)",
    suppressions=Suppressions(
        whole_file=r"""
            ^\#\s*( (ruff|flake8):\s*noqa\s*(\#|$|-) | mypy:\s*ignore-errors | pylint:\s*(skip-file|disable\s*=\s*all)
                  | pyright:\s*(basic|off)\b )
        """,
        all_rules=r"\#\s*( noqa\s*(\#|$|-) | (type|pyright):\s*ignore(?!\[) )",
        whole_file_at_top=r"^\#",
        any_kind=r"""
            \#\s*( ((ruff|flake8):\s*)?noqa | (type|pyright):\s*ignore | (pylint|mypy):\s*disable | nosec
                 | pragma:\s*no\ cover )
        """,
    ),
    test_run_signs=r"""
        PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)
      | "_?(pytest|unittest)".*sys\.(modules|argv) | sys\.modules.*"_?(pytest|unittest)"
    """,
    class_suffixes=("py",),
    may_be_left_out=r"""
        \bmark\.(?!parametrize|asyncio|anyio|django_db|usefixtures|filterwarnings|timeout)
      | @tag\( | @parameterized | @data\( | \.(skip|skipIf)\b
    """,
    file_marks=("pytestmark",),
)
