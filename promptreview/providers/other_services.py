"""APIs that serve no model, and that an agent's tools often call."""

from promptreview.providers.provider import KeyFormat, Provider, VersionRule

PROVIDER = Provider(
    system_keys=["system_prompt", "systemPrompt", "system_message", "systemMessage"],
    # Vercel's AI SDK, whose calls are snapshotted as they are.
    message_list_keys=["prompt"],
    prompt_keys=["text"],
    behaviour_headers=[
        "x-api-version",
        "x-github-api-version",
        "stripe-version",
        "x-portkey-provider",
    ],
    signing_parameters=[
        r"oauth_(consumer_key|token|signature.*|timestamp|nonce|body_hash|version)"
    ],
    key_formats=[
        KeyFormat("a GitHub token", "gh", r"[pousr]_[A-Za-z0-9]{36,}"),
        KeyFormat("a fine-grained GitHub token", "github_pat_", r"\w{60,}"),
        KeyFormat("a GitLab token", "glpat-", r"[\w.-]{20,}"),
        KeyFormat("a Slack token", "xox", r"[abprs]-[\w-]{20,}"),
        KeyFormat("a Stripe key", "sk_live_", r"[A-Za-z0-9]{20,}"),
        KeyFormat("a LangSmith key", "lsv2_", r"(?:pt|sk)_\w{40,}"),
        KeyFormat("a Perplexity key", "pplx-", r"[A-Za-z0-9]{40,}"),
        KeyFormat("a Pinecone key", "pcsk_", r"\w{60,}"),
        KeyFormat("a Replicate token", "r8_", r"[A-Za-z0-9]{37}"),
        # Except the example JWT of tutorials, whose subject is 1234567890.
        KeyFormat(
            "a signed token",
            "eyJ",
            r"[\w-]{10,}+\.(?!eyJzdWIiOiIxMjM0NTY3ODkw)[\w-]{10,}+\.[\w-]{20,}",
        ),
    ],
    version_rules=[VersionRule("api.github.com", header="x-github-api-version")],
)
