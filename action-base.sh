#!/usr/bin/env bash
# For action.sh: prints a folder that holds the repository as it was before the pull request, since only an earlier
# template shows all that a change removes. It prints nothing if the given files are all plans, and fails if one of
# them is a template that was built, and so is in no commit.
set -euo pipefail

templates=()
for path; do
	if [[ -f $path ]] && grep -q '"format_version"' -- "$path"; then
		continue
	fi
	templates+=("$path")
	[[ ! -e $path ]] || git ls-files --error-unmatch -- "$path" >/dev/null
done
((${#templates[@]})) || exit 0
while IFS= read -rd '' path; do
	if [[ $path =~ \.(json|ya?ml|template)$ ]] && grep -qE '^Resources:|"Resources" *: *\{' -- "$path"; then
		exit 1
	fi
done < <(git ls-files -z --others -- "${templates[@]}" ':!:*node_modules/*')

# A pull request is checked out as its merge, unless the workflow asks for something else.
mapfile -t parents < <(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')
if [[ ${parents[1]:-} == "$HEAD_COMMIT" ]]; then
	commit=${parents[0]}
else
	commit=$(gh api "repos/$GITHUB_REPOSITORY/compare/$GITHUB_BASE_REF...$(git rev-parse HEAD)" --jq .merge_base_commit.sha)
fi
git cat-file -e "$commit" 2>/dev/null ||
	git -c credential.helper='!gh auth git-credential' fetch --quiet --depth=1 origin "$commit"
base=$(mktemp -d "$RUNNER_TEMP/base.XXXXXX")
GIT_INDEX_FILE=$base.index git --work-tree="$base" restore --source="$commit" -- .
# This tells tablefit that it is a whole checkout.
mkdir "$base/.git"
echo "$base"
