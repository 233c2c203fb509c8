#!/usr/bin/env bash
# The GitHub action's work: annotations, the job summary and one comment. action.yml sets its variables.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

is_shallow() { [[ $(git rev-parse --is-shallow-repository) == true ]]; }

# Prints the id of a commit, which it fetches if the checkout lacks it.
commit() {
  git rev-parse --quiet --verify --end-of-options "$1^{tree}" >/dev/null && echo "$1" && return
  local depth=()
  if is_shallow; then depth=(--depth=1); fi
  git fetch --quiet --no-tags "${depth[@]}" origin -- "$1" && git rev-parse FETCH_HEAD
}

# Prints where the checkout left a branch or commit of the remote.
fork_point() {
  local depth=()
  if is_shallow; then depth=(--unshallow); fi
  git fetch --quiet --no-tags "${depth[@]}" origin -- "$1" "$(git rev-parse HEAD)" &&
    git merge-base FETCH_HEAD HEAD
}

# Prints the commit to compare with, or nothing if there is none.
find_base() {
  local parents head fork
  head=$(git rev-parse HEAD)
  # A shallow clone hides the parents from every command but this.
  mapfile -t parents < <(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')
  if [[ $BASE == ?*... ]]; then
    git merge-base "${BASE%...}" HEAD 2>/dev/null || fork_point "${BASE%...}"
  elif [[ ! $BASE =~ ^0*$ ]]; then
    commit "$BASE"
  elif [[ ${GITHUB_EVENT_NAME:-} == pull_request_target && $head == "${GITHUB_SHA:-}" ]]; then
    # This event checks out the base, which has nothing of the change.
    return 0
  elif [[ -n $PULL_REQUEST && ${#parents[@]} == 2 && $head != "${PULL_HEAD:-}" ]]; then
    # GitHub's own merge. The event's base can be older than the commit that it was made on.
    commit "${parents[0]}"
  elif [[ -n $PULL_REQUEST ]]; then
    fork_point "${EVENT_BASE:-}"
  elif [[ ! ${EVENT_BASE:-} =~ ^0*$ ]] && commit "$EVENT_BASE"; then
    return 0
  elif [[ -n ${DEFAULT_BRANCH:-} ]] && fork=$(fork_point "$DEFAULT_BRANCH") && [[ $fork != "$head" ]]; then
    echo "$fork"
  fi
}

status=0
run() {
  local flags=(--format github)
  if [[ $STRICT == true ]]; then flags+=(--strict); fi
  raychart "$@" "${flags[@]}" || status=$(($? > status ? $? : status))
}

if ! earlier=$(find_base); then
  echo "::error::raychart cannot fetch the commit to compare with. Check out with fetch-depth: 0."
  exit 2
elif [[ -z $earlier ]]; then
  remark='There is no earlier commit to compare with, so every release was checked and none compared.'
  echo "::notice::$remark Set the input base to compare."
  printf '## raychart\n\n%s\n' "$remark" >>"$GITHUB_STEP_SUMMARY"
  run check
  exit "$status"
fi

# An older verdict must not stay in the comment.
printf '## 🛑 raychart could not review this change\n\nThe log of the job says why.\n' >"$scratch/review"
run check --since "$earlier"
run diff --base "$earlier" --markdown-file "$scratch/review"

# Each working directory has a comment of its own.
folder=$(git rev-parse --show-prefix)
marker="<!-- raychart review${folder:+ $(git hash-object --stdin <<<"$folder")} -->"
{
  echo "$marker"
  cat "$scratch/review"
  if [[ -n $folder ]]; then printf "\nIn \`%.200s\`.\n" "${folder//\`/}"; fi
} | tee "$scratch/comment" >>"$GITHUB_STEP_SUMMARY"

comment() {
  local comments=repos/$GITHUB_REPOSITORY/issues/$PULL_REQUEST/comments body=body=@$scratch/comment ids
  ids=$(gh api --paginate "$comments" --jq ".[] | select(.body | startswith(\"$marker\")) | .id") || return
  if [[ -n $ids ]]; then
    gh api --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/${ids%%$'\n'*}" --field "$body"
  elif (($(wc -l <"$scratch/review") > 1)); then
    # A review of one line says that nothing changed, which is worth no notification.
    gh api --method POST "$comments" --field "$body"
  fi
}

if [[ $COMMENT == true && -n $PULL_REQUEST ]]; then
  comment >/dev/null || echo "::notice::The token may not comment, so the review is in the job summary only."
fi
exit "$status"
