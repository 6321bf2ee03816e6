# Copy this to .github/workflows/, fill in the settings under `env`, and make the job a required check.
name: Vetogate

# This event runs the workflow as the base repository has it, so a pull request cannot change it.
on:
  pull_request_target:
    types: [opened, synchronize, reopened, edited]

permissions:
  contents: read
  pull-requests: read

env:
  # Where you keep the `vetogate` that `scripts/build` made for Linux, and its SHA-256.
  VETOGATE_URL: ""
  VETOGATE_SHA256: ""
  # OWNER/NAME, if decisions have a repository of their own. A private one also takes the secret
  # VETOGATE_DECISIONS_TOKEN, with read access to both repositories' contents and pull requests.
  DECISIONS_REPOSITORY: ""

jobs:
  vetogate-verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - name: Install the pinned executable
        run: |
          : "${VETOGATE_URL:?set it in the workflow}" "${VETOGATE_SHA256:?set it in the workflow}"
          curl --fail --silent --show-error --location --output "$RUNNER_TEMP/vetogate" "$VETOGATE_URL"
          echo "$VETOGATE_SHA256  $RUNNER_TEMP/vetogate" | sha256sum --check --strict
          chmod +x "$RUNNER_TEMP/vetogate"

      - name: Check out the base
        uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          ref: ${{ github.event.pull_request.base.ref }}
          # Plans in a shared decisions repository know a project by the name of its folder.
          path: ${{ github.event.repository.name }}
          fetch-depth: 0

      - name: Check out the decisions
        if: env.DECISIONS_REPOSITORY != ''
        uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          repository: ${{ env.DECISIONS_REPOSITORY }}
          token: ${{ secrets.VETOGATE_DECISIONS_TOKEN || github.token }}
          path: vetogate-decisions
          fetch-depth: 0
          persist-credentials: false

      # The branch is fetched as data. It is never checked out, and its name never meets the shell's parser.
      - name: Verify
        working-directory: ${{ github.event.repository.name }}
        env:
          GH_TOKEN: ${{ secrets.VETOGATE_DECISIONS_TOKEN || github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
          # A fork can give its branch any name, so no plan for a branch of that name may open it.
          BRANCH: ${{ github.event.pull_request.head.repo.full_name == github.repository && github.head_ref || github.event.pull_request.head.label }}
        run: |
          git fetch --quiet --no-tags --no-recurse-submodules origin "refs/pull/$NUMBER/head"
          "$RUNNER_TEMP/vetogate" verify --base HEAD --head "$COMMIT" --branch="$BRANCH" \
            --pull-request "$NUMBER" ${DECISIONS_REPOSITORY:+--decisions ../vetogate-decisions}
