import promptreview
from promptreview import given, lane


@promptreview.record
def build(question, memories=()):
    parts = [lane("base", "You are a support assistant.\nBe brief.")]
    parts += given("orders", lambda: ["Ordered a kettle."])
    if memories:
        parts.append(lane("memory", "\n".join(memories)))
    return {"system": "\n\n".join(parts), "user": question}


def run():
    build("Where is my order?")
    build("Où est ma bouilloire ?", ("Owns a kettle.",))
    calls = promptreview.Calls()
    calls.add("refund", {"amount": 40})
    calls.assert_matches("__snapshots__/refund.json")
