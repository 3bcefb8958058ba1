"""What HTTP clients, SDK generators and tracing libraries add to a request to any provider."""

from promptreview.providers.provider import Provider

PROVIDER = Provider(
    incidental_headers=[
        # The connection, and how the body is packed.
        r"host|connection|proxy-connection|keep-alive|te|expect|date|priority|:.*",
        r"accept-(charset|encoding)|content-(length|encoding|md5)|transfer-encoding",
        r"sec-(fetch|ch)-.*|sec-websocket-(key|version|extensions)|x-forwarded-(for|port|proto)",
        # Who is calling.
        r"(.*-)?user-?agent|origin|(http-)?referer|x-stainless-.*|x-fern-.*",
        r"x-(client|sdk)-(name|version)",
        # Tracing, and what is new in each request.
        r"traceparent|tracestate|baggage|b3|x-b3-.*|sentry-trace|x-datadog-.*|newrelic",
        r"langsmith-trace|x-cloud-trace-context",
        r"(.*-)?((request|trace|span|correlation|invocation|session|run)-?id|timestamp|nonce)",
        r"(.*-)?idempotency-(key|token)",
    ],
)
