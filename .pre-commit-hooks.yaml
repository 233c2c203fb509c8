# pre-commit hides a passing hook's output unless it is verbose, and splits the files into
# batches unless it is serial. Either would lose or repeat warnings. It passes no deleted file,
# so each hook always runs. Without its stages, a hook would run at commit-msg too.
- id: raychart-check
  name: raychart check
  description: Check the Ray releases that use the changed files.
  entry: raychart check --changed
  language: rust
  types: [text]
  verbose: true
  require_serial: true
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
- id: raychart-check-system
  name: raychart check
  description: The same, with an installed raychart.
  entry: raychart check --changed
  language: system
  types: [text]
  verbose: true
  require_serial: true
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
- id: raychart-snapshot
  name: raychart snapshot
  description: Fail when a snapshot is stale.
  entry: raychart snapshot --check
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
- id: raychart-snapshot-system
  name: raychart snapshot
  description: The same, with an installed raychart.
  entry: raychart snapshot --check
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
