"""An embedder behind an OpenAI-style `/embeddings` endpoint, and a reranker behind `/rerank`."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sopdesk.encoders.protocols import Floats
from sopdesk.errors import EncoderUnavailableError, InvalidInputError

_BATCH = 10  # the most that DashScope takes
_SECONDS = 120
_PROBE = "How long is annual leave?", ["Annual leave is ten days long.", "The lift is out of order."]
_TOKEN_GUESS = re.compile(r"[A-Za-z]{1,4}|\S")


class RemoteEmbeddingModel:
    """The endpoint's tokenizer is unknown, so counts are guessed on the high side and the limit is set low."""

    max_tokens = 256
    prompts = ("", "")

    def __init__(self, name: str, url: str, key: str | None) -> None:
        import openai

        self._name, self._url = name, url
        # Any key will do for a server that needs none; without one the client would send OPENAI_API_KEY.
        self._client = openai.OpenAI(base_url=url, api_key=key or "none", timeout=_SECONDS)

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return [len(_TOKEN_GUESS.findall(text)) for text in texts]

    def embed(self, texts: Sequence[str], prompt: str) -> Floats:
        import openai

        rows: list[list[float]] = []
        try:
            for start in range(0, len(texts), _BATCH):
                batch = [prompt + text for text in texts[start : start + _BATCH]]
                reply = self._client.embeddings.create(model=self._name, input=batch, encoding_format="float")
                in_order = sorted(reply.data, key=lambda item: item.index or 0)  # Gemini leaves out an index of 0
                rows += [item.embedding for item in in_order]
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


class RemoteReranker:
    """As llama.cpp and vLLM serve it."""

    def __init__(self, name: str, url: str, key: str | None) -> None:
        import httpx

        self._name, self._url = name, f"{url.rstrip('/').removesuffix('/rerank')}/rerank"
        self._client = httpx.Client(headers={"Authorization": f"Bearer {key}"} if key else {}, timeout=_SECONDS)

    def score(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        scores = np.zeros(len(pairs))
        for query in dict(pairs):
            places = [at for at, pair in enumerate(pairs) if pair[0] == query]
            scores[places] = self._ranked(query, [pairs[at][1] for at in places])
        if self._gives_chances:
            chances = scores.clip(1e-6, 1 - 1e-6)
            scores = np.log(chances / (1 - chances))
        return scores.astype(np.float32)

    @cached_property
    def _gives_chances(self) -> bool:
        """vLLM does, and llama.cpp gives logits."""
        return all(0 <= score <= 1 for score in self._ranked(*_PROBE))

    def _ranked(self, query: str, texts: list[str]) -> list[float]:
        import httpx

        try:
            asked = {"model": self._name, "query": query, "documents": texts, "top_n": len(texts)}
            results = self._client.post(self._url, json=asked).raise_for_status().json()["results"]
            by_index = {result["index"]: float(result["relevance_score"]) for result in results}
            return [by_index[at] for at in range(len(texts))]
        except (httpx.HTTPError, httpx.InvalidURL, LookupError, TypeError, ValueError) as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            raise EncoderUnavailableError(
                f"The reranker {self._name} failed ({f'HTTP {status}' if status else type(error).__name__}). "
                "Check SOPDESK_RERANKER_URL and SOPDESK_RERANKER_KEY. llama.cpp needs --reranking."
            ) from error
