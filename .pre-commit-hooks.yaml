- id: wheelgate
  name: wheelgate
  description: Check the wheels and sdists that were built into dist/
  entry: wheelgate check
  language: python
  # Built files are not tracked, and a commit is too early to have them.
  pass_filenames: false
  always_run: true
  stages: [pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
