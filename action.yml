name: np2torch
description: Preview the conversion of NumPy code to PyTorch, with annotations and a job summary.
branding:
  icon: fast-forward
  color: orange

inputs:
  paths:
    description: Files and folders to look at, one on each line.
    default: "."
  args:
    description: More flags for `np2torch convert`, separated by spaces, such as `--strict`.
    default: ""
  check:
    description: With "true", fail if a file would change.
    default: "false"
  sarif-file:
    description: Where to save a SARIF report, if anywhere.
    default: ""
  python-version:
    description: The Python that runs np2torch. The job's own Python is left as it is.
    default: "3.13"

outputs:
  changed:
    description: Whether a file would change, "true" or "false".
    value: ${{ steps.preview.outputs.changed }}
  patch:
    description: The path of a patch for `git apply`.
    value: ${{ steps.preview.outputs.patch }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/np2torch"
        python="$RUNNER_TEMP/np2torch/bin/python"
        if [ "$RUNNER_OS" = Windows ]; then python="$RUNNER_TEMP/np2torch/Scripts/python"; fi
        "$python" -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "python=$python" >> "$GITHUB_OUTPUT"

    - id: preview
      shell: bash
      # Inputs travel as variables, so the shell never reads them as code.
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        CHECK: ${{ inputs.check }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        paths=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$PATHS"
        read -r -d '' -a flags <<< "$ARGS" || true
        if [ "$CHECK" = true ]; then flags+=(--check); fi
        # -P keeps the project's own modules off the import path. Later calls hit the cache.
        preview() { "$PYTHON" -P -m np2torch convert --diff "${flags[@]}" "$@" -- "${paths[@]}"; }

        results=$(mktemp -d "$RUNNER_TEMP/np2torch-XXXXXX")
        patch="$results/np2torch.patch"
        status=0
        preview --format github > "$patch" || status=$?
        preview --format markdown --report "$results/summary.md" > /dev/null 2>&1 || true
        if [ -f "$results/summary.md" ]; then cat "$results/summary.md" >> "$GITHUB_STEP_SUMMARY"; fi
        if [ -n "$SARIF_FILE" ]; then
          mkdir -p -- "$(dirname -- "$SARIF_FILE")"
          preview --format sarif --report "$SARIF_FILE" > /dev/null 2>&1 || true
        fi

        changed=false
        if [ -s "$patch" ]; then changed=true; fi
        printf 'changed=%s\npatch=%s\n' "$changed" "$patch" >> "$GITHUB_OUTPUT"
        exit "$status"
