FROM python:3.13-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml requirements.txt README.md LICENSE /opt/iffgate/
COPY src /opt/iffgate/src
RUN python -m pip install --no-cache-dir --only-binary=:all: --requirement /opt/iffgate/requirements.txt /opt/iffgate

# No shell, which would drop inputs with a hyphen in their name. -I keeps a pull request's files off the import path.
ENTRYPOINT ["python", "-I", "-m", "iffgate", "github"]
