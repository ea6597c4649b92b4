FROM python:3.13-slim@sha256:e48f59cdba69a3cbd9ed2cf0f348d90d45a8d350d98134cf1070bc106ee9ed90

RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.txt LICENSE /opt/iffgate/
COPY src /opt/iffgate/src
# iffgate runs from its source, since building it would fetch tools that have no pinned hashes.
RUN python -m pip install --no-cache-dir --no-deps --only-binary=:all: --require-hashes --requirement /opt/iffgate/requirements.txt \
    && python -m compileall -q /opt/iffgate/src \
    && echo /opt/iffgate/src > "$(python -c 'import site; print(site.getsitepackages()[0])')/iffgate.pth"

# No shell, which would drop inputs with a hyphen in their name. -I keeps a pull request's files off the import path.
ENTRYPOINT ["python", "-I", "-m", "iffgate", "github"]
