"""Installs iffgate for one job, in an environment of its own. It needs only the standard library.

Wheels are kept in a cache folder, which nobody has to trust: a wheel is used only if requirements.txt has its hash.
They are unpacked as they are, and iffgate runs from the action's own source, so nothing is built or resolved.

    install.py              installs if the cache has every wheel
    install.py --download   first has pip download those that it lacks

Step outputs: `key` and `wheels`, the cache's name and folder, and after an install `python`.
"""

import argparse
import hashlib
import importlib.util
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
REQUIREMENTS = ROOT / "requirements.txt"
MAX_PIP_PROCESSES = 4
MAX_WHEEL_BYTES = 64 << 20

Pins = dict[str, set[str]]
"""The hashes that each `name==version` may have."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--download", action="store_true")
    may_download = parser.parse_args().download
    pins, key = read_pins(), cache_key()
    temp = Path(os.environ["RUNNER_TEMP"])
    cache = cache_folder(key, temp)
    set_outputs(key=key, wheels=cache)
    wheels = checked_wheels(cache, pins)
    if may_download and wheels.keys() != pins.keys():
        download({pin: hashes for pin, hashes in pins.items() if pin not in wheels}, cache, temp)
        wheels = checked_wheels(cache, pins)
    if wheels.keys() == pins.keys():
        set_outputs(python=install(list(wheels.values()), Path(tempfile.mkdtemp(prefix="iffgate-", dir=temp))))
    elif may_download:
        fail(f"these wheels are missing after the download: {', '.join(sorted(pins.keys() - wheels.keys()))}")


def read_pins() -> Pins:
    """Markers are not evaluated: every line applies to CPython on Linux and macOS."""
    lines = REQUIREMENTS.read_text(encoding="utf-8").replace("\\\n", " ").splitlines()
    return {line.split()[0]: set(re.findall(r"--hash=sha256:(\w+)", line)) for line in lines if line[:1].isalnum()}


def cache_key() -> str:
    system = re.sub(r"[^\w.]+", "-", f"{sysconfig.get_platform()} {' '.join(platform.libc_ver())}").strip("-")
    pins = hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:16]
    return f"iffgate-wheels-{sys.implementation.cache_tag}-{system}-{pins}"


def cache_folder(key: str, temp: Path) -> Path:
    """Prefers the runner's tool cache, which a self-hosted runner keeps between jobs."""
    tool_cache = os.environ.get("RUNNER_TOOL_CACHE", "")
    folder = (Path(tool_cache) if os.access(tool_cache, os.W_OK) else temp) / key
    folder.mkdir(exist_ok=True)
    return folder


def checked_wheels(cache: Path, pins: Pins) -> dict[str, bytes]:
    """Returns the content of each pinned wheel in the cache. What is unpacked is the very bytes that were checked."""
    pin_of = {digest: pin for pin, hashes in pins.items() for digest in hashes}
    wheels = {}
    for path in cache.glob("*.whl"):
        content = path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_WHEEL_BYTES else b""
        if pin := pin_of.get(hashlib.sha256(content).hexdigest()):
            wheels[pin] = content
    return wheels


def download(pins: Pins, cache: Path, temp: Path) -> None:
    """Runs several pips at once, since each reads one index page at a time. They obey the runner's pip settings."""
    lines = [" ".join([pin, *(f"--hash=sha256:{digest}" for digest in hashes)]) for pin, hashes in pins.items()]
    shares = [lines[start::MAX_PIP_PROCESSES] for start in range(min(len(lines), MAX_PIP_PROCESSES))]

    def download_share(share: list[str]) -> bool:
        with tempfile.TemporaryDirectory(dir=temp) as name:
            folder = Path(name)
            (folder / "pins.txt").write_text("\n".join(share), encoding="utf-8")
            options = ["--quiet", "--disable-pip-version-check", "--no-cache-dir", "--no-deps", "--only-binary=:all:"]
            command = [*pip_command(), "download", *options, "--require-hashes", "--requirement", "pins.txt"]
            # These two settings are about the project's own packages.
            variables = {**os.environ, "PIP_CONSTRAINT": os.devnull, "PIP_REQUIRE_VIRTUALENV": "false"}
            finished = subprocess.run(command, cwd=folder, env=variables, check=False)
            for wheel in folder.glob("*.whl"):
                (cache / wheel.name).unlink(missing_ok=True)  # it may be a link to somewhere else
                shutil.move(wheel, cache / wheel.name)
            return finished.returncode == 0

    with ThreadPoolExecutor(len(shares)) as pool:
        if not all(pool.map(download_share, shares)):
            fail(f"pip could not download its wheels for Python {platform.python_version()}; pip says why above")


def pip_command() -> list[str]:
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-I", "-m", "pip"]
    bundled = sorted(Path(sysconfig.get_path("stdlib")).glob("ensurepip/_bundled/pip-*.whl"))
    bundled += sorted(Path(sysconfig.get_config_var("WHEEL_PKG_DIR") or "/nowhere").glob("pip-*.whl"))
    if not bundled:
        fail(f"{sys.executable} has no pip")
    return [sys.executable, "-I", str(bundled[-1] / "pip")]


def install(wheels: list[bytes], folder: Path) -> Path:
    """Makes a virtual environment in `folder`, and returns its Python."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    for content in wheels:
        with zipfile.ZipFile(io.BytesIO(content)) as wheel:
            wheel.extractall(packages)
    (packages / "iffgate.pth").write_text(f"{ROOT / 'src'}\n", encoding="utf-8")
    return folder / "bin" / "python"


def set_outputs(**values: object) -> None:
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as file:
        file.writelines(f"{name}={value}\n" for name, value in values.items())


def fail(cause: str) -> None:
    print(f"::error::iffgate could not be installed: {cause}")
    sys.exit(2)


if __name__ == "__main__":
    main()
