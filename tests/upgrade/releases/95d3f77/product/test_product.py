import httpx


def test_asks_the_model():
    client = httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200, json={})))
    body = {"model": "m", "messages": [{"role": "user", "content": "Où est ma bouilloire ?"}]}
    client.post("https://api.openai.com/v1/chat/completions", json=body)
