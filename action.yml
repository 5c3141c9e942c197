name: ptyscope
description: Sets a runner up for ptyscope's lab, runs one command, and publishes what it found.

inputs:
  command:
    description: The words after `ptyscope`, as in a shell. Such as `hunt --provider codex --scripted --install`.
    required: true
  name:
    description: Tells this step's cache and artifact from those of other steps and jobs.
    default: ptyscope
  node-version:
    description: The Node.js that the CLIs run on. Leave it empty to keep the job's own.
    default: "22"

runs:
  using: composite
  steps:
    - uses: astral-sh/setup-uv@v6
      with:
        enable-cache: false
    - if: inputs.node-version != ''
      uses: actions/setup-node@v4
      with:
        node-version: ${{ inputs.node-version }}
    - name: Install ptyscope, and prepare the runner
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.ci/action/prepare" "$GITHUB_ACTION_PATH"
    - name: Restore the CLIs
      id: clis
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/ptyscope-cache
        key: ${{ inputs.name }}-clis-${{ runner.os }}-${{ runner.arch }}-
        restore-keys: ${{ inputs.name }}-clis-${{ runner.os }}-${{ runner.arch }}-
    - name: Restore what the canary has seen
      if: startsWith(inputs.command, 'canary')
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/ptyscope/canary/seen.json
        key: ${{ inputs.name }}-seen-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ inputs.name }}-seen-
    - name: Run ptyscope
      id: run
      shell: bash
      env:
        PTYSCOPE_COMMAND: ${{ inputs.command }}
      run: bash "$GITHUB_ACTION_PATH/.ci/action/run"
    # A plain cache step would save nothing after a fault.
    - name: Save the CLIs
      if: >-
        !cancelled() && steps.run.outputs.clis != '' &&
        !endsWith(steps.clis.outputs.cache-matched-key, steps.run.outputs.clis)
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/ptyscope-cache
        key: ${{ inputs.name }}-clis-${{ runner.os }}-${{ runner.arch }}-${{ steps.run.outputs.clis }}
    - name: Save what the canary has seen
      if: "!cancelled() && startsWith(inputs.command, 'canary')"
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/ptyscope/canary/seen.json
        key: ${{ inputs.name }}-seen-${{ github.run_id }}-${{ github.run_attempt }}
    - name: Keep the store and the findings
      if: failure()
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ runner.temp }}/ptyscope
        if-no-files-found: ignore
