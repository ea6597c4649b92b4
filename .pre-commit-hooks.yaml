- id: iffgate
  name: iffgate
  description: Refuses a commit after which the gate would say NO. With the argument --run it runs the tests too.
  entry: iffgate hook --staged
  args: [--no-run]
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
