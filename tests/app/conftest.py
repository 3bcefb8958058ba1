import html
import re

import pytest


@pytest.fixture
def read(browsing):
    """The words of a page."""

    def words(url, **query):
        response = browsing.get(url, query)
        assert response.status_code == 200
        main = response.text.partition("<main")[2].partition("</main>")[0]
        text = re.sub(r"<[^>]*>", " ", re.sub(r"</?(code|q|a|b|mark)\b[^>]*>", "", main))
        return " ".join(html.unescape(text).split())

    return words
