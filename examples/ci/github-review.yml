# Copy to .github/workflows/. Replays with no network, then uploads.
name: fixtures
on:
  pull_request:
  merge_group:
  push:
    branches: ["main"]
permissions:
  contents: read
jobs:
  replay:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt
      # Always by its URL: the name alone is a stranger's package.
      - run: pip install "promptreview @ git+https://git.example.com/you/promptreview.git@COMMIT"
      - run: pytest --block-network
      # --exit-zero-on-pending leaves the waiting to the required status promptreview/approval.
      # That needs this repository under Settings > Integrations on the dashboard.
      - run: promptreview upload --exit-zero-on-pending
        # Forks and Dependabot get no token here. github-forks.yml uploads for them.
        if: ${{ !cancelled() && github.secret_source == 'Actions' }}
        env:
          PROMPTREVIEW_URL: ${{ vars.PROMPTREVIEW_URL }}
          PROMPTREVIEW_TOKEN: ${{ secrets.PROMPTREVIEW_TOKEN }}
