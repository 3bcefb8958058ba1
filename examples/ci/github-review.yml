# Copy to .github/workflows/. Replays with no network, then uploads.
name: fixtures
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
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
      - run: pip install -r requirements.txt  # Your project's, with pytest-recording in it.
      # Always by its git URL, never by its name alone: see docs/start.md.
      - run: pip install "promptreview @ git+https://git.example.com/you/promptreview.git@COMMIT"
      - run: pytest --block-network --junit-xml=report.xml
      # --exit-zero-on-pending leaves the waiting to the required check promptreview/approval.
      # Remove it unless the project has a GitHub integration.
      - run: promptreview upload --junit report.xml --exit-zero-on-pending
        # Forks and Dependabot get no token here. github-forks.yml uploads for them.
        if: ${{ !cancelled() && github.secret_source == 'Actions' }}
        env:
          PROMPTREVIEW_URL: ${{ vars.PROMPTREVIEW_URL }}
          PROMPTREVIEW_TOKEN: ${{ secrets.PROMPTREVIEW_TOKEN }}
