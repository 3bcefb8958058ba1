from promptreview.reporting.markdown import fenced


def test_lines_that_do_not_fit_are_cut_off_and_that_is_said():
    text = fenced(["é" * 40] * 50, room=1000)
    assert len(text.encode()) <= 1000
    assert text.endswith("the rest is on the dashboard\n```")
