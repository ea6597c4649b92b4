#!/bin/bash
# Finds a Python for iffgate and runs install.py with it. The `native` and `run` actions both start here.
set -eu

if [ "${RUNNER_OS:-}" = Windows ]; then
  echo "::error::iffgate does not run on Windows. Upload this job's reports as an artifact, and run the gate in a Linux job: 'iffgate init' writes that workflow."
  exit 2
fi

# The system's Python comes first, since the job's own may be one for which the pinned wheels are not built.
suitable='
import importlib.util, sys, sysconfig, venv
has_pip = importlib.util.find_spec("pip") or importlib.util.find_spec("ensurepip")
is_ordinary = sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED")
sys.exit(not (sys.version_info >= (3, 11) and is_ordinary and has_pip))'
for python in /usr/bin/python3 python3 "${RUNNER_TOOL_CACHE:-}"/Python/3.*/*/bin/python3; do
  if "$python" -I -c "$suitable" 2>/dev/null; then
    exec "$python" -I "$(dirname "$0")/install.py" "$@"
  fi
done
echo "::error::iffgate needs Python 3.11 or later, with pip, on this runner. Add actions/setup-python before this step, with 'update-environment: false' to keep the job's own Python."
exit 2
