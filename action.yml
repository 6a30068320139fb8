name: wheelgate
description: Check that built Python wheels and sdists are fit to ship
branding:
  icon: package
  color: green

inputs:
  paths:
    description: Wheels, sdists, folders or patterns, one a line
    default: dist
  command:
    description: "`check`, `smoke` or `release`; the last two run the artifacts' code"
    default: check
  args:
    description: More arguments, separated by white space; quotes have no meaning
    default: ""
  sarif:
    description: Write SARIF to this file, in place of annotations and a job summary
    default: ""
  package:
    description: What pip is to install, such as a wheel's path; by default the action's own source is compiled
    default: ""

runs:
  using: composite
  steps:
    # Inputs reach the script as variables, so nothing in one is read as shell code.
    - name: Run wheelgate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/ci/action"
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_PACKAGE: ${{ inputs.package }}
