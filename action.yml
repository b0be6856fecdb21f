name: Wizard conformance
description: Checks a Wizard engine against the rules, and writes the findings to the job's summary.

inputs:
  working-directory:
    description: The folder that holds wizard-rules.toml.
    default: .
  arguments:
    description: More for `wizard-rules check`, quoted as in bash.
    default: ""
  python-version:
    description: The Python that runs the kit, and any Python adapter.
    default: "3.15"
  pip-install:
    description: >-
      What a Python adapter needs beside the kit, as arguments of `pip install`. Quotes group words.
      No shell reads them, so `numpy>=2` needs no quotes, and variables and globs are not expanded.
    default: ""

outputs:
  verdict:
    description: pass, fail, partial or incomplete. The step fails on all but the first.
    value: ${{ steps.check.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - id: install
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PACKAGES: ${{ inputs.pip-install }}
      run: |
        # A container job needs this to load libpython. With update-environment: false,
        # setup-python does not export it.
        if [ "$RUNNER_OS" = Linux ]; then
          export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        echo "library-path=${LD_LIBRARY_PATH-}" >>"$GITHUB_OUTPUT"

        venv=$RUNNER_TEMP/wizard-rules
        "$PYTHON" -I -m venv --clear "$venv"
        if [ "$RUNNER_OS" = Windows ]; then python=$venv/Scripts/python; else python=$venv/bin/python; fi
        "$PYTHON" -I -c '
        import os, shlex, subprocess, sys
        sys.exit(subprocess.call(sys.argv[1:] + shlex.split(os.environ.get("PACKAGES", ""))))
        ' "$python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "python=$python" >>"$GITHUB_OUTPUT"

    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.library-path }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        eval "set -- ${ARGUMENTS//$'\n'/ }"
        printed=$RUNNER_TEMP/wizard-rules.txt status=0
        "$PYTHON" -P -X utf8 -m wizard_rules.cli check "$@" >"$printed" 2>&1 || status=$?
        case $status in
          0) verdict=pass ;;
          1) verdict=fail ;;
          3) verdict=partial ;;
          *) verdict=incomplete ;;
        esac
        echo "verdict=$verdict" >>"$GITHUB_OUTPUT"

        # An engine's text must be neither a command to the runner nor Markdown.
        resume=$("$PYTHON" -I -c 'import secrets; print(secrets.token_hex(), end="")')
        echo "::stop-commands::$resume"
        cat "$printed"
        echo "::$resume::"
        {
          printf '## Wizard conformance: %s\n\n' "$verdict"
          tail -c 800000 "$printed" | sed 's/^/    /' # a summary may have 1 MiB
        } >>"$GITHUB_STEP_SUMMARY"
        exit "$status"
