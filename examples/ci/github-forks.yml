# Copy to .github/workflows/, beside github-review.yml. For pull requests that get no secrets.
# This job has the token, so it must never check out, install or run anything from the pull request.
name: fixtures from forks
on:
  workflow_run:
    workflows: [fixtures]  # The name of the workflow that runs your tests.
    types: [completed]
permissions:
  contents: read
  pull-requests: read
jobs:
  upload:
    if: >-
      github.event.workflow_run.event == 'pull_request' && (
      github.event.workflow_run.head_repository.full_name != github.repository ||
      github.event.workflow_run.actor.login == 'dependabot[bot]')
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      HEAD_SHA: ${{ github.event.workflow_run.head_sha }}
    steps:
      # With no `ref`, this is your default branch.
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      # Always by its git URL, never by its name alone: see docs/start.md.
      - run: pip install "promptreview @ git+https://git.example.com/you/promptreview.git@COMMIT"
      - run: git fetch --no-tags --no-recurse-submodules origin "$HEAD_SHA"
      # This needs the required check promptreview/approval, which does the waiting.
      - run: promptreview upload --commit "$HEAD_SHA" --exit-zero-on-pending
        env:
          GITHUB_TOKEN: ${{ github.token }}  # To look up the pull request.
          PROMPTREVIEW_URL: ${{ vars.PROMPTREVIEW_URL }}
          PROMPTREVIEW_TOKEN: ${{ secrets.PROMPTREVIEW_TOKEN }}
