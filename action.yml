name: raychart review
description: Annotate KubeRay values, and say what a pull request does to the running clusters.
inputs:
  base:
    description: The commit to compare with. By default, the one that the change will land on.
    default: ""
  strict:
    description: Fail on warnings too.
    default: "false"
  comment:
    description: Keep the review in one comment on the pull request.
    default: "true"
  token:
    description: The token to comment with. It needs write access to pull requests.
    default: ${{ github.token }}
  working-directory:
    description: The folder of raychart.yaml, if that is not the repository's root.
    default: .
runs:
  using: composite
  steps:
    - name: Install raychart
      shell: bash
      run: command -v raychart || cargo install --locked --path "$GITHUB_ACTION_PATH"
    - name: Review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
        COMMENT: ${{ inputs.comment }}
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: bash "$GITHUB_ACTION_PATH/action/review.sh"
