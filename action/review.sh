#!/usr/bin/env bash
# The GitHub action's work: annotations, the job summary and one comment. action.yml sets its variables.
set -euo pipefail

marker='<!-- raychart review -->'
review=$(mktemp)
changed=$(mktemp)
trap 'rm -f "$review" "$changed"' EXIT
status=0

# A branch's first push has a base of zeros, and is compared with nothing.
if [[ $BASE =~ ^0*$ ]]; then
  BASE=$(git hash-object -w -t tree /dev/null)
elif ! git cat-file -e "$BASE^{tree}" 2>/dev/null; then
  git fetch --quiet --no-tags --depth=1 origin -- "$BASE"
  BASE=FETCH_HEAD
fi

flags=(--format github)
if [[ $STRICT == true ]]; then flags+=(--strict); fi
git diff --name-only --no-renames --relative -z "$BASE" -- >"$changed"
files=()
while IFS= read -r -d '' file; do files+=("$file"); done <"$changed"
if ((${#files[@]})); then raychart check --changed "${flags[@]}" -- "${files[@]}" || status=$?; fi
raychart diff --base "$BASE" "${flags[@]}" || status=$?

echo "$marker" >"$review"
raychart diff --base "$BASE" --format markdown >>"$review" || status=$?
cat "$review" >>"$GITHUB_STEP_SUMMARY"

comment() {
  local comments=repos/$GITHUB_REPOSITORY/issues/$PULL_REQUEST/comments ids
  ids=$(gh api --paginate "$comments" --jq ".[] | select(.body | startswith(\"$marker\")) | .id") || return
  if [[ -n $ids ]]; then
    gh api --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/${ids%%$'\n'*}" --field "body=@$review"
  elif grep -qE '^(###|-) ' "$review"; then
    gh api --method POST "$comments" --field "body=@$review"
  fi
}

if [[ $COMMENT == true && -n $PULL_REQUEST ]] && ((status < 2)); then
  comment >/dev/null || echo "::notice::The token may not comment, so the review is in the job summary only."
fi
exit "$status"
