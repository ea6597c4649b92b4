"""Counts a report's outcomes the usual way."""

import sys
from collections import Counter

from junitparser import JUnitXml

print(Counter(case.is_passed for suite in JUnitXml.fromfile(sys.argv[1]) for case in suite))
