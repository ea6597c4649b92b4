"""Which parts of a change are undone one by one."""

import pytest

from iffgate.gather.run.changed_parts import changed_parts, changed_source

TWO_CLASSES = "class A:\n    def size(self):\n        return 1\n\n\nclass B:\n    def size(self):\n        return 2\n"
NEW = "    def fee(self):\n        return 0\n"


def undone(repo, path, before, after):
    """The file without each part, by the part's name."""
    found = {}

    def collect(evidence):
        parts = changed_parts(evidence, changed_source(evidence))
        found.update({part.piece.name: part.undone.decode() for part in parts if not part.piece.added})

    repo.change({path: before}, {path: after}).check(on_evidence=collect)
    return found


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", 'def pad(text, fill: str = "%s"):\n    return text + fill\n'),
        ("a.ts", 'export function pad({ fill = "%s" }: Options) {\n  return fill;\n}\n'),
        ("lib/a.rb", "def pad(text, fill: '%s')\n  text + fill\nend\n"),
    ],
)
def test_a_default_value_is_undone_however_little_it_differs(repo, path, source):
    assert undone(repo, path, source % "", source % " ") == {"pad": source % ""}


def test_a_new_type_of_a_parameter_is_no_part(repo):
    source = "def pad(text, fill: %s = None):\n    return text + fill\n"
    assert undone(repo, "a.py", source % "List[str]", source % "list[str] | None") == {}


def test_a_method_in_one_hunk_with_a_new_one_is_told_from_its_namesake(repo):
    assert undone(repo, "a.py", TWO_CLASSES, TWO_CLASSES.replace("2", "3") + NEW) == {"size": TWO_CLASSES + NEW}


def test_a_method_whose_last_line_gives_way_to_a_new_one_is_undone(repo):
    kept, cut = "class A:\n    def close(self):\n        self.flush()\n", "        self.file.close()\n"
    assert undone(repo, "a.py", kept + cut, kept + NEW) == {"close": kept + cut + NEW}


@pytest.mark.parametrize(("path", "source"), [("a.pyi", "SIZE = %s\n"), ("a.d.ts", "export const size = %s;\n")])
def test_a_file_of_types_alone_has_no_part(repo, path, source):
    assert undone(repo, path, source % 1, source % 2) == {}
