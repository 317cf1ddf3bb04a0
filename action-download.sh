#!/usr/bin/env bash
# The first step of action.yml: unpacks the release of the Action's own version, or says that there is none.
set -euo pipefail

case $RUNNER_OS in
Windows) system=windows suffix=zip ;;
macOS) system=darwin suffix=tar.gz ;;
*) system=linux suffix=tar.gz ;;
esac
case $RUNNER_ARCH in
X64) processor=amd64 ;;
ARM64) processor=arm64 ;;
*) processor=$RUNNER_ARCH ;;
esac
archive=tablefit-$system-$processor.$suffix
cd "$(mktemp -d "$RUNNER_TEMP/release.XXXXXX")"

download() {
	gh release download --repo "$ACTION_REPOSITORY" --clobber --pattern "$archive" --pattern SHA256SUMS -- "$1" &&
		[[ -f $archive ]]
}

# A commit or a moving tag such as v1 has no release of its own, but may be the same commit as one.
download_same_commit() {
	local tag
	COMMIT=$(gh api "repos/$ACTION_REPOSITORY/commits/$ACTION_REF" --jq .sha) || return
	export COMMIT
	for tag in $(gh api --paginate "repos/$ACTION_REPOSITORY/tags" --jq '.[] | select(.commit.sha == env.COMMIT) | .name'); do
		download "$tag" && return
	done
	return 1
}

if [[ -z $ACTION_REPOSITORY || -z $ACTION_REF ]] || ! { download "$ACTION_REF" || download_same_commit; }; then
	echo "This version of tablefit has no $archive to download, so it is built."
	echo build=true >>"$GITHUB_OUTPUT"
	exit
fi

sum=$(sha256sum <"$archive" 2>/dev/null || shasum -a 256 <"$archive")
if ! grep -qxF "${sum%% *}  $archive" SHA256SUMS; then
	echo "::error::$archive does not match the release's SHA256SUMS."
	exit 1
fi
if [[ $suffix == zip ]]; then
	unzip -qo "$archive" tablefit.exe -d "$RUNNER_TEMP"
else
	tar -xzf "$archive" -C "$RUNNER_TEMP" tablefit
fi
