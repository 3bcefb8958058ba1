"""Asserts which tools the refund flow calls."""

import promptreview

calls = promptreview.Calls()


@calls.wrap
def lookup_order(order_id: str) -> dict[str, int]:
    return {"price": 40, "shipping": 5}


@calls.wrap
def check_stock(sku: str) -> int:
    return 0


@calls.wrap
def issue_refund(order_id: str, amount: int) -> None:
    """The payment provider is not part of this example."""


order = lookup_order("A-1042")
if not check_stock("KETTLE-2"):
    issue_refund("A-1042", order["price"])

calls.assert_matches("__snapshots__/refund.json")
