"""An embedder behind an OpenAI-style `/embeddings` endpoint."""

import re
from collections.abc import Sequence

import numpy as np

from sopdesk.encoders.protocols import Floats
from sopdesk.errors import EncoderUnavailableError, InvalidInputError

_BATCH = 32
_TOKEN_GUESS = re.compile(r"[A-Za-z]{1,4}|\S")


class RemoteEmbeddingModel:
    """The endpoint's tokenizer is unknown, so counts are guessed on the high side and the limit is set low."""

    max_tokens = 256
    prompts = ("", "")

    def __init__(self, name: str, url: str, key: str | None) -> None:
        import openai

        self._name, self._url = name, url
        # Any key will do for a server that needs none; without one the client would send OPENAI_API_KEY.
        self._client = openai.OpenAI(base_url=url, api_key=key or "none", timeout=120)

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return [len(_TOKEN_GUESS.findall(text)) for text in texts]

    def embed(self, texts: Sequence[str], prompt: str) -> Floats:
        import openai

        rows: list[list[float]] = []
        try:
            for start in range(0, len(texts), _BATCH):
                batch = [prompt + text for text in texts[start : start + _BATCH]]
                reply = self._client.embeddings.create(model=self._name, input=batch, encoding_format="float")
                rows += [item.embedding for item in sorted(reply.data, key=lambda item: item.index)]
            if len(rows) != len(texts):
                raise ValueError(f"{len(rows)} vectors came back for {len(texts)} texts")
            return np.array(rows, np.float32)
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:  # trying again would not help
            raise InvalidInputError(f"The embedder {self._name} refused the text: {str(error)[:300]}") from error
        except (openai.OpenAIError, AttributeError, TypeError, ValueError) as error:
            raise EncoderUnavailableError(
                f"The embedder {self._name} at {self._url} failed: {error} "
                "Check SOPDESK_EMBEDDER_URL and SOPDESK_EMBEDDER_KEY."
            ) from error
