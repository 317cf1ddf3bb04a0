# Opens a pull request with the week's advice, or updates the open one. Copy it to .github/workflows, and set these
# repository variables: TABLEFIT_REPOSITORY and TABLEFIT_COMMIT (your copy of tablefit), AWS_ROLE and AWS_REGION.
# Allow GitHub Actions to create pull requests. Those that it opens start no workflow until someone reopens them.
name: Capacity advice

on:
  schedule:
    - cron: "17 6 * * 2"
  workflow_dispatch:

permissions:
  contents: write
  id-token: write
  pull-requests: write

concurrency: capacity-advice

jobs:
  fix:
    runs-on: ubuntu-24.04
    steps:
      # A private copy of tablefit also needs a token that can read it.
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.TABLEFIT_REPOSITORY }}
          ref: ${{ vars.TABLEFIT_COMMIT }}
          path: tablefit
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: tablefit/go.mod
          cache-dependency-path: tablefit/go.sum
      - run: go build -C tablefit -o "$RUNNER_TEMP/tablefit" ./cmd/tablefit
      - uses: actions/checkout@v5
        with:
          path: code
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.AWS_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}
      - name: Edit the code and open the pull request
        working-directory: code
        env:
          GH_TOKEN: ${{ github.token }}
          BRANCH: tablefit/advice
        run: |
          description=$RUNNER_TEMP/description.md
          "$RUNNER_TEMP/tablefit" fix infra --limit 5 --write --description "$description"
          cat "$description" >>"$GITHUB_STEP_SUMMARY"
          open=$(gh pr list --head "$BRANCH" --json number --jq '.[].number')
          if git diff --quiet; then
            [ -z "$open" ] || gh pr close "$open" --comment "This is no longer advised."
            exit
          fi
          title=$(sed -n '1{s/^# //; s/\\//g; p}' "$description")
          git switch --create "$BRANCH"
          git -c user.name=tablefit -c user.email=tablefit@users.noreply.github.com commit --all --message "$title"
          git push --force origin "$BRANCH"
          if [ -n "$open" ]; then
            gh pr edit "$open" --title "$title" --body-file "$description"
          else
            gh pr create --head "$BRANCH" --title "$title" --body-file "$description"
          fi
