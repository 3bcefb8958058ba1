import pytest


@pytest.fixture(scope="module")
def vcr_config():
    # No `record_mode` here: it would override --record-mode=rewrite on the scheduled re-record.
    return {
        # Without "body", a cassette goes on answering a prompt that has since changed.
        "match_on": ["method", "uri", "body"],
        "filter_headers": ["authorization"],
    }
