"""Plays a few conversations. With a number, that many more customers write in."""

import sys
from itertools import cycle, islice

from shopbot.chat import chat_request
from shopbot.prompt import GREETED, Plan, Turn

import promptreview

QUESTIONS = (
    "Where is order A-{}?",
    "My kettle from order A-{} arrived dented.",
    "Kann ich die Adresse für A-{} noch ändern?",
    "注文 A-{} はいつ届きますか？",
    "أين طلبي A-{}؟",
    "Love the pan 😍 Can I add a lid to A-{}?",
    "Please cancel A-{}.",
)
MEMORIES = ("Owns the 1.7 l steel kettle.", "Prefers delivery to a parcel locker.")

cache: dict[str, str] = {}
chat_request(Turn("c-1", "My kettle arrived broken.", Plan.CLUB, MEMORIES), cache)
chat_request(Turn("c-1", "Here is the photo.", Plan.CLUB, MEMORIES), cache)
chat_request(Turn("c-2", "/descale"), {})
for channel in ("web", "voice"):
    GREETED.clear()
    with promptreview.shape(channel):
        chat_request(Turn("c-3", "Do you ship to Norway?"), {}, channel)

for number, question in enumerate(
    islice(cycle(QUESTIONS), int(sys.argv[-1]) if sys.argv[1:] else 0)
):
    GREETED.clear()
    plan = Plan.CLUB if number % 3 == 0 else Plan.GUEST
    chat_request(
        Turn(f"c-{100 + number}", question.format(1000 + number), plan, MEMORIES[: number % 2]), {}
    )
