# Copy to .gitea/workflows/ or .forgejo/workflows/. Replays with no network, then uploads.
name: fixtures
on:
  pull_request:
  push:
    branches: ["main"]
permissions:
  contents: read
jobs:
  replay:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt
      # Always by its URL: the name alone is a stranger's package.
      - run: pip install "promptreview @ git+https://git.example.com/you/promptreview.git@COMMIT"
      - run: pytest --block-network
      # --exit-zero-on-pending leaves the waiting to the required status promptreview/approval.
      # That needs this repository under Settings > Integrations on the dashboard.
      - run: promptreview upload --exit-zero-on-pending
        # Forks get no token here.
        if: >-
          always() && (github.event_name != 'pull_request' ||
          github.event.pull_request.head.repo.full_name == github.repository)
        env:
          PROMPTREVIEW_URL: ${{ vars.PROMPTREVIEW_URL }}
          PROMPTREVIEW_TOKEN: ${{ secrets.PROMPTREVIEW_TOKEN }}
