"""The last step of the run action with `whole-suite`: fails the job unless the evidence shows that all tests passed."""

import sys
from pathlib import Path

from iffgate.gather.run.evidence_file import suite_failure
from iffgate.github.client.action_job import annotate

if __name__ == "__main__" and (failure := suite_failure(Path(sys.argv[1]))):
    annotate("error", failure)
    sys.exit(1)
