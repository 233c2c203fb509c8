# Runs the action on this repository's own example.
name: review the example
on:
  pull_request:
    paths: ["examples/**", "action.yml", "action/**"]
permissions:
  contents: read
  pull-requests: write
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          working-directory: examples/team
