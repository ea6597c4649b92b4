version: 1
reviewers: [my-org/maintainers]
protected: ["db/**"]
allowed: ["**"]
max-changed-lines: 800
min-coverage: 80
roles:
  docs: ["site/**"]
rules:
  test-failed: block
  lint-warning: off
overrides:
  - paths: ["lab/**"]
    rules: {test-failed: note}
agents:
  label: agent
  rules: {task-missing: review}
commands:
  build:
    run: make
model:
  name: ollama:small
github:
  strikes: 4
