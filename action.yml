name: tablefit check
description: Replay the table capacity of a plan or a template on recorded traffic, and comment on the pull request.

inputs:
  files:
    description: Plans as JSON, templates or folders such as cdk.out, one path or pattern on each line.
    required: true
  from:
    description: A snapshot to take traffic from. Without it, the job needs AWS credentials.
  base:
    description: >-
      The templates as they were before the pull request, so that no deployed stack has to be read.
      Without this and stack, committed templates are taken from the pull request's target.
  stack:
    description: The deployed CloudFormation stacks, one on each line.
  parameters:
    description: New values of a template's parameters, one KEY=VALUE on each line.
  parameter-files:
    description: Files of parameters, one path on each line.
  region:
    description: The region, where the code names none.
  account:
    description: The account's id, where the code names none.
  fail-on:
    description: The least result that fails the job. One of never, fail, unknown and warn.
    default: unknown
  accept:
    description: >-
      Tables whose results are shown but do not fail the job, separated by commas or lines.
      A pull request adds one with the line "tablefit-accept: NAME, reason" in its description.
  comment-id:
    description: Keeps apart the comments of several checks on one pull request.
    default: tablefit
  token:
    description: A token that may comment on the pull request. If it is empty, only the job's summary is written.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: 0 if nothing blocks, 3 for a result that does, 1 if the check cannot tell.
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: release
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        GH_TOKEN: ${{ inputs.token || github.token }}
      run: bash "$GITHUB_ACTION_PATH/action-download.sh"
    - if: steps.release.outputs.build
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - if: steps.release.outputs.build
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/tablefit" ./cmd/tablefit
    - id: check
      shell: bash
      env:
        FILES: ${{ inputs.files }}
        FROM: ${{ inputs.from }}
        BASE: ${{ inputs.base }}
        STACK: ${{ inputs.stack }}
        PARAMETERS: ${{ inputs.parameters }}
        PARAMETER_FILES: ${{ inputs.parameter-files }}
        REGION: ${{ inputs.region }}
        ACCOUNT: ${{ inputs.account }}
        FAIL_ON: ${{ inputs.fail-on }}
        ACCEPT: ${{ inputs.accept }}
        DESCRIPTION: ${{ github.event.pull_request.body }}
        COMMENT_ID: ${{ inputs.comment-id }}
        GH_TOKEN: ${{ inputs.token }}
        HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: bash "$GITHUB_ACTION_PATH/action.sh"
