# With raychart on PATH. docs/workflow.md has the hooks that build it for you.
repos:
  - repo: local
    hooks:
      - id: raychart-check
        name: raychart check
        entry: raychart check --changed
        language: system
        verbose: true
        require_serial: true
      - id: raychart-snapshot
        name: raychart snapshot
        entry: raychart snapshot --check
        language: system
        pass_filenames: false
        always_run: true
