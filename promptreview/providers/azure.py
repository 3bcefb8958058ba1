"""Azure OpenAI. Its bodies are OpenAI's."""

from promptreview.providers.provider import Provider, VersionRule

PROVIDER = Provider(
    model_hosts=[r"(openai|services\.ai)\.azure\.com"],
    model_segments=["deployments"],
    behaviour_headers=["api-version", "azureml-model-deployment", "extra-parameters"],
    incidental_headers=[r"x-ms-date"],
    version_rules=[
        VersionRule(host, parameter="api-version", unless_path_has="/v1/")
        for host in (".openai.azure.com", ".cognitiveservices.azure.com")
    ],
)
