"""Each maker's errors. The CLIs tell them apart by their types, codes and stock phrases."""

import time

from ..failures import Failure, FailureKind
from .protocol import Json, Refusal

_HOUR = 3600
_ANTHROPIC: dict[FailureKind, tuple[int, str, str]] = {
    "unauthorized": (401, "authentication_error", "invalid x-api-key"),
    "rate-limit": (429, "rate_limit_error", "Too many requests in this minute."),
    "overloaded": (529, "overloaded_error", "Overloaded"),
    "usage-limit": (429, "rate_limit_error", "You have reached your usage limit."),
    "context-too-long": (
        400,
        "invalid_request_error",
        "prompt is too long: 250000 tokens > 200000 maximum",
    ),
}
_OPENAI: dict[FailureKind, tuple[int, str, str, str]] = {
    "unauthorized": (
        401,
        "invalid_request_error",
        "invalid_api_key",
        "Incorrect API key provided.",
    ),
    "rate-limit": (429, "requests", "rate_limit_exceeded", "Rate limit reached for requests."),
    "overloaded": (503, "server_error", "server_error", "The server is overloaded."),
    "usage-limit": (
        429,
        "insufficient_quota",
        "insufficient_quota",
        "You exceeded your current quota.",
    ),
    "context-too-long": (
        400,
        "invalid_request_error",
        "context_length_exceeded",
        "Your input exceeds the context window of this model.",
    ),
}
_GOOGLE: dict[FailureKind, tuple[int, str, str]] = {
    "unauthorized": (401, "UNAUTHENTICATED", "Request had invalid authentication credentials."),
    "rate-limit": (429, "RESOURCE_EXHAUSTED", "Resource has been exhausted."),
    "overloaded": (503, "UNAVAILABLE", "The model is overloaded."),
    "usage-limit": (429, "RESOURCE_EXHAUSTED", "You exceeded your current quota."),
    "context-too-long": (
        400,
        "INVALID_ARGUMENT",
        "The input token count (250000) exceeds the maximum number of tokens allowed (200000).",
    ),
}


def of_messages(failure: Failure) -> Refusal:
    status, kind, message = _ANTHROPIC[failure.kind]
    body = {"type": "error", "error": {"type": kind, "message": message}}
    headers = _headers(failure)
    if failure.kind == "usage-limit":  # as for a subscription
        limit = {
            "status": "rejected",
            "reset": str(_next_hour()),
            "representative-claim": "five_hour",
        }
        headers |= {f"anthropic-ratelimit-unified-{key}": value for key, value in limit.items()}
    return Refusal(status, body, body, headers)


def of_chat(failure: Failure) -> Refusal:
    status, kind, code, message = _OPENAI[failure.kind]
    body = {"error": {"message": message, "type": kind, "param": None, "code": code}}
    return Refusal(status, body, body, _headers(failure))


def of_responses(failure: Failure) -> Refusal:
    status, body, _, headers = of_chat(failure)
    error: Json = body["error"]
    if failure.kind == "usage-limit":  # as for a subscription
        error |= {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": _next_hour()}
    return Refusal(status, body, None, headers)


def of_gemini(failure: Failure) -> Refusal:
    status, name, message = _GOOGLE[failure.kind]
    details: list[Json] = []
    if failure.kind == "usage-limit":
        violation = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}
        details.append(_detail("QuotaFailure", violations=[violation]))
    if failure.retry_after is not None:
        details.append(_detail("RetryInfo", retryDelay=f"{failure.retry_after}s"))
    body = {"error": {"code": status, "message": message, "status": name, "details": details}}
    return Refusal(status, body, body, _headers(failure))


def _headers(failure: Failure) -> dict[str, str]:
    headers = {} if failure.retry_after is None else {"retry-after": str(failure.retry_after)}
    is_final = failure.kind in ("unauthorized", "usage-limit")
    return headers | ({"x-should-retry": "false"} if is_final else {})


def _detail(name: str, **fields: object) -> Json:
    return {"@type": f"type.googleapis.com/google.rpc.{name}", **fields}


def _next_hour() -> int:
    return (int(time.time()) // _HOUR + 2) * _HOUR
