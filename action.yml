name: promptreview
description: Upload this commit's recorded fixtures for review, and exit with the gate.
inputs:
  url:
    description: The dashboard's address.
    required: true
  token:
    description: The project's upload token.
    required: true
  arguments:
    description: More arguments for `promptreview upload`, split at spaces and line breaks.
    default: ""
  working-directory:
    description: The folder that holds the project's settings.
    default: .
runs:
  using: composite
  steps:
    # In an environment of its own, so that it cannot disturb the project's.
    - shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/promptreview"
        "$RUNNER_TEMP/promptreview/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PROMPTREVIEW_URL: ${{ inputs.url }}
        PROMPTREVIEW_TOKEN: ${{ inputs.token }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        read -r -a arguments <<< "${ARGUMENTS//[$'\r\n']/ }"
        "$RUNNER_TEMP/promptreview/bin/promptreview" upload "${arguments[@]}"
