# Copy to .github/workflows/. Records again each night, against the live API.
name: drift
on:
  schedule:
    - cron: "17 3 * * *"
permissions:
  contents: read
jobs:
  rerecord:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt
      # Always by its git URL, never by its name alone: see docs/start.md.
      - run: pip install "promptreview @ git+https://git.example.com/you/promptreview.git@COMMIT"
      - run: promptreview rerecord --exit-zero-on-pending -- pytest -m vcr --record-mode=rewrite
        env:
          PROMPTREVIEW_URL: ${{ vars.PROMPTREVIEW_URL }}
          PROMPTREVIEW_TOKEN: ${{ secrets.PROMPTREVIEW_TOKEN }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
