"""The protocols, by the end of a request's path."""

from .chat import CHAT
from .gemini import GEMINI
from .messages import MESSAGES
from .protocol import INPUT_TOKENS, Json, Protocol
from .responses import RESPONSES

STREAMS = ":streamGenerateContent"  # the others stream if the request's body says so
PROTOCOLS: dict[str, Protocol] = {
    "/messages": MESSAGES,
    "/responses": RESPONSES,
    "/chat/completions": CHAT,
    STREAMS: GEMINI,
    ":generateContent": GEMINI,
}
# Questions that are no part of a conversation.
FIXED_ANSWERS: dict[str, Json] = {
    "/messages/count_tokens": {"input_tokens": INPUT_TOKENS},
    ":countTokens": {"totalTokens": INPUT_TOKENS},
}
