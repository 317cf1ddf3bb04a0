#!/usr/bin/env bash
# The last step of action.yml: runs the check, keeps one comment up to date, and exits as the check did.
set -euo pipefail

arguments=(--format markdown)
# add gives a flag once for each line of an input.
add() {
	local line
	while read -r line; do
		line=${line%$'\r'}
		[[ -z $line ]] || arguments+=("$1$line")
	done <<<"$2"
}
add --from= "${FROM:-}"
add --base= "${BASE:-}"
add --stack= "${STACK:-}"
add --region= "${REGION:-}"
add --account= "${ACCOUNT:-}"
add --parameter= "${PARAMETERS:-}"
add --parameter-file= "${PARAMETER_FILES:-}"
add --fail-on= "${FAIL_ON:-}"
add --accept= "${ACCEPT:-}"

# Anyone may have written the description. Its lines are only matched, and shown as an indented block of code.
reasons=
acceptance='^tablefit-accept: *([^,]*[^, ]) *, *[^ ]'
while read -r line; do
	if [[ $line =~ $acceptance ]]; then
		arguments+=("--accept=${BASH_REMATCH[1]}")
		reasons+=$'\n    '${line:0:300}
	elif [[ $line == tablefit-accept:* ]]; then
		echo "::warning::A tablefit-accept line was ignored. Write it as: tablefit-accept: NAME, reason"
	fi
done < <(tr '\r' '\n' <<<"${DESCRIPTION:-}")
flags=${#arguments[@]}
add "" "${FILES:-}"
files=("${arguments[@]:flags}")
arguments=("${arguments[@]:0:flags}")

if [[ -z ${BASE:-}${STACK:-} && -n ${HEAD_COMMIT:-} ]]; then
	base=$(bash "$(dirname "$0")/action-base.sh" "${files[@]}") ||
		echo "::warning::The templates could not be compared with their earlier versions. Give the input base or stack."
	add --base= "$base"
fi
arguments+=(-- "${files[@]}")

export MARKER="<!-- tablefit check: ${COMMENT_ID//[^A-Za-z0-9_.\/]/_} -->"
code=0
result=$("$RUNNER_TEMP/tablefit" check "${arguments[@]}") || code=$?
# An earlier pass must not stay on show.
comment=$MARKER$'\n'${result:-"### The capacity check could not run"$'\n\n'"The job's log says why."}
[[ -z $reasons ]] || comment+=$'\n\nAccepted in the description:\n'${reasons:0:5000}
echo "exit-code=$code" >>"$GITHUB_OUTPUT"
echo "$comment" >>"$GITHUB_STEP_SUMMARY"

post() {
	local issues=repos/$GITHUB_REPOSITORY/issues ids
	# A stranger's comment is not ours, whatever it begins with.
	ids=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
		--jq '.[] | select(.body | startswith(env.MARKER))
			| select(.user.type == "Bot" or (.author_association | test("OWNER|MEMBER|COLLABORATOR"))) | .id') || return
	if [[ -n $ids ]]; then
		gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field body=@- <<<"$comment"
	elif [[ ${result%%$'\n'*} != *": no change to a table was found" ]]; then
		gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field body=@- <<<"$comment"
	fi
}
if [[ -n $PULL_REQUEST && -n $GH_TOKEN ]]; then
	# A fork's token may not write, which is no reason to hide the check's own result.
	post || echo "::warning::The comment was not posted. It needs the permission pull-requests: write."
fi
exit "$code"
