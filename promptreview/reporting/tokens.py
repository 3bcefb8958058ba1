"""Tokens and their cost, in words."""

from collections.abc import Iterable

from promptreview.compare.answers.tokens import Tokens
from promptreview.wording import count, signed


def token_lines(fixtures: Iterable[Tokens]) -> list[str]:
    """Recorded and estimated tokens are never added up."""
    fixtures = list(fixtures)
    total, lines = sum(fixtures, Tokens()), []
    if recorded := sum(each.is_recorded for each in fixtures):
        sent = _from_to(total.old_input, total.new_input)
        written = _from_to(total.old_output, total.new_output)
        lines.append(
            f"Tokens{_among(recorded, fixtures)}: input {sent}, output {written}{_cost(total)}"
        )
    if total.old_estimate != total.new_estimate:
        estimated = sum(bool(each.old_estimate or each.new_estimate) for each in fixtures)
        size = _from_to(total.old_estimate, total.new_estimate)
        lines.append(f"Prompt tokens{_among(estimated, fixtures)}, estimated from length: {size}")
    return lines


def _among(number: int, fixtures: list[Tokens]) -> str:
    return f" in {count(number, 'changed fixture')}" if len(fixtures) > 1 else ""


def _from_to(old: int, new: int) -> str:
    return f"{old:,} → {new:,}{_percent(old, new)}" if old != new else f"{old:,} as before"


def _percent(old: float, new: float) -> str:
    percent = signed(round(100 * (new - old) / old)) if old else ""
    return f" ({percent}%)" if percent else ""


def _cost(total: Tokens) -> str:
    old, new = total.old_cost, total.new_cost
    if not (old or new):
        return ""
    # Enough places for three digits of the larger amount.
    places = next((n for n in range(2, 6) if max(old, new) * 10**n >= 100), 6)
    unpriced = f", without {count(total.unpriced, 'request')} of no known price" * bool(
        total.unpriced
    )
    return f"; cost ${old:,.{places}f} → ${new:,.{places}f}{_percent(old, new)}{unpriced}"
