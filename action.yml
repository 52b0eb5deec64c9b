name: proofmark
description: Judges a change to Python, Go, JavaScript or TypeScript against its base, or a project against its specs, and shows the inputs that break it.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: diff, check, or auto, which is diff where there is a base and check elsewhere.
    default: auto
  base:
    description: The branch, tag or commit to compare with. By default the pull request's base, or the commit before the push.
    default: ""
  strict:
    description: If true, what is undecided fails the job too.
    default: "false"
  args:
    description: Further flags for proofmark, quoted as for a POSIX shell. Nothing in them is expanded.
    default: ""
  python:
    description: The project's interpreter. By default proofmark's own choice.
    default: ""
  working-directory:
    description: The folder to run in, which decides the repository and the settings.
    default: "."
  package:
    description: A wheel's path or URL for pip to install. By default this action's own source, which needs Go.
    default: ""
  executable:
    description: A proofmark that is installed already. With it, nothing is installed.
    default: ""

outputs:
  status:
    description: The run's status, such as VERIFIED, UNRESOLVED or FAILED. Empty if there is no verdict.
    value: ${{ steps.judge.outputs.status }}
  accepted:
    description: true if the status reaches the level that is required, else false.
    value: ${{ steps.judge.outputs.accepted }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.judge.outputs.report }}
  sarif:
    description: The path of the SARIF file, for github/codeql-action/upload-sarif.
    value: ${{ steps.judge.outputs.sarif }}

runs:
  using: composite
  steps:
    # Inputs travel only in the environment, where no shell reads them.
    - id: judge
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: python3 -B -E -s "$GITHUB_ACTION_PATH/action/run.py"
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_PACKAGE: ${{ inputs.package }}
        INPUT_EXECUTABLE: ${{ inputs.executable }}
