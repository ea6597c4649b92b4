"""Counts a report's elements and does nothing else: the floor for a reader in Python."""

import sys
from collections import Counter
from pathlib import Path
from xml.parsers import expat

elements = Counter()


def count(name, attributes):
    elements[name] += 1


parser = expat.ParserCreate()
parser.StartElementHandler = count
with Path(sys.argv[1]).open("rb") as file:
    parser.ParseFile(file)
print(elements)
