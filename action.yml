name: Install Parity
description: Puts the parity command on PATH, from the release of this action's tag, or else by building it.
runs:
  using: composite
  steps:
    - shell: bash
      env:
        RELEASES: ${{ github.server_url }}/${{ github.action_repository }}/releases/download
        VERSION: ${{ github.action_ref }}
      run: |
        "$GITHUB_ACTION_PATH/.github/install" "$RELEASES" "$VERSION" "$RUNNER_TEMP/parity"
        echo "$RUNNER_TEMP/parity/bin" >> "$GITHUB_PATH"
