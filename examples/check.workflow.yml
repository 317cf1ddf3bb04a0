# Checks the capacity in each pull request. Copy it to .github/workflows, name your copy of tablefit and its version in
# the last step, and set the repository variables AWS_ROLE and AWS_REGION.
name: Capacity

on:
  # No filter on paths, since a required check that is skipped blocks the merge. An edit may accept a result.
  pull_request:
    types: [opened, reopened, synchronize, edited]

permissions:
  contents: read
  id-token: write
  pull-requests: write

concurrency:
  group: capacity-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.AWS_ROLE }}
          aws-region: ${{ vars.AWS_REGION }}
      - uses: opentofu/setup-opentofu@v1
        with:
          tofu_wrapper: false
      # A plan holds secrets, so it stays on the runner.
      - name: Plan
        working-directory: infra
        run: |
          tofu init -input=false
          tofu plan -input=false -lock=false -out=plan
          tofu show -json plan >plan.json
      - uses: OWNER/tablefit@VERSION
        with:
          files: infra/plan.json
