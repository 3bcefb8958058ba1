# Copy to .github/workflows/, beside github-review.yml. For pull requests that get no secrets.
# This job has the token, so it must never check out, install or run anything from the pull request.
name: fixtures from forks
on:
  pull_request_target:
permissions:
  contents: read
jobs:
  upload:
    if: >-
      github.event.pull_request.head.repo.full_name != github.repository ||
      github.event.pull_request.user.login == 'dependabot[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      HEAD_SHA: ${{ github.event.pull_request.head.sha }}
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
          PROMPTREVIEW_URL: ${{ vars.PROMPTREVIEW_URL }}
          PROMPTREVIEW_TOKEN: ${{ secrets.PROMPTREVIEW_TOKEN }}
