"""Reads Qwen Code's token counts, which a reply and the telemetry of its request have under different names."""

from typing import Any

from app.core.hosts.model_calls import count_in, tokens_with_cache, whole_output
from app.core.records import Tokens

# The name of the telemetry event that is logged for each answer of a model.
RESPONSE_EVENT = "qwen-code.api_response"


def tokens_in(counts: Any) -> Tokens | None:
    prompt = count_in(counts, "promptTokenCount", "input_token_count")
    output = whole_output(
        output=count_in(counts, "candidatesTokenCount", "output_token_count"),
        reasoning=count_in(counts, "thoughtsTokenCount", "thoughts_token_count"),
        prompt=prompt,
        total=count_in(counts, "totalTokenCount", "total_token_count"),
    )
    cache_read = count_in(counts, "cachedContentTokenCount", "cached_content_token_count")
    return tokens_with_cache(prompt=prompt, output=output, cache_read=cache_read)
