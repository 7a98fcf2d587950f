"""Each fake here is written from what is known of the service, and none of the services has been run."""

import math
from dataclasses import replace

import numpy as np
import pytest
from fastapi import FastAPI, HTTPException, Request

from sopdesk.encoders.loading import Encoders
from sopdesk.errors import EncoderUnavailableError
from sopdesk.settings import load_settings
from tests.support.asking import ANSWER, QUESTION, SEARCH
from tests.support.fake_models import say
from tests.support.serving import serving


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.mark.parametrize(
    ("loaded", "settings", "kept_to"),
    [
        (None, {}, "4,096"),
        (None, {"context_tokens": 16_000}, "16,000"),
        (8192, {}, "8,192"),
        (4096, {"context_tokens": 32_000}, "4,096"),
    ],
)
def test_ollamas_context_is_learned(model_desk, fake, loaded, settings, kept_to):
    fake.loaded = [{"name": "ollama-small:latest", "context_length": loaded}] if loaded else []
    fake.play(SEARCH, say("I do not know."))
    assert f"context of {kept_to} tokens" in model_desk("ollama:ollama-small", **settings).doctor().checks[-1].message


def test_ollama_never_has_to_drop_the_question(make_handbook_desk, fake):
    def searching(asked):
        topic = ["特休", "加班費", "出差住宿", "新人報到", "遠距", "病假", "婚假", "停車"][len(asked.results)]
        tokens = len(str(asked.body["messages"]).encode()) // 3
        reply = SEARCH if asked.tools else say("[not_found]")
        return replace(reply, calls=asked.tools and (("search_docs", {"query": topic}),), tokens=tokens + 300)

    fake.loaded = [{"name": "ollama-small:latest", "context_length": 4096}]
    fake.play(searching)
    desk = make_handbook_desk(**fake.settings("ollama:ollama-small"))
    answer = desk.ask(QUESTION)
    assert answer.stop_reason == "context_full" and "十日" in answer.answer
    assert max(turn.input_tokens for turn in desk.runs.get(answer.run_id).turns) < 4096
    assert {asked.body["temperature"] for asked in fake.requests} == {0} and fake.requests[-1].tools == []


@pytest.mark.parametrize(
    ("model", "path"), [("azure:gpt-4o", ""), ("azure:gpt-4o", "/openai/v1"), ("litellm:local", "/v1")]
)
def test_azure_and_litellm_take_a_base_url(model_desk, fake, model, path):
    fake.play(SEARCH, ANSWER)
    answer = model_desk(model, model_url=fake.url + path).ask(QUESTION)
    assert (answer.answer, answer.model) == ("您有 10 天特休。[1]", model)


def test_embeddings_from_gemini_and_dashscope():
    app = FastAPI()

    @app.post("/v1/embeddings")
    async def embed(request: Request):
        if len(texts := (await request.json())["input"]) > 10:
            raise HTTPException(400, "batch size is invalid")
        return {"data": [{"embedding": [len(text), 1], **({"index": n} if n else {})} for n, text in enumerate(texts)]}

    with serving(app) as url:
        embedder = Encoders(load_settings(embedder="openai-compatible:any", embedder_url=f"{url}/v1")).embedder
        vectors = embedder.embed_documents(["x" * length for length in range(1, 26)])
    np.testing.assert_allclose(vectors[:, 0] / vectors[:, 1], range(1, 26), rtol=1e-5)


@pytest.mark.parametrize("scaled", [float, lambda logit: 1 / (1 + math.exp(-logit))], ids=["llama.cpp", "vllm"])
def test_a_reranker_behind_a_server_gives_the_same_answer(model_desk, encoders, scaled):
    app = FastAPI()

    @app.post("/v1/rerank")
    async def rerank(request: Request):
        if request.headers.get("authorization") != "Bearer made-up":
            raise HTTPException(401)
        asked = await request.json()
        logits = encoders.reranker.score([(asked["query"], text) for text in asked["documents"]])
        return {"results": [{"index": int(n), "relevance_score": scaled(logits[n])} for n in np.argsort(-logits)]}

    local = model_desk(model="quoting").ask(QUESTION)
    with serving(app) as url:
        remote = {"model": "quoting", "reranker": "openai-compatible:any", "reranker_url": f"{url}/v1"}
        desk = model_desk(**remote, reranker_key="made-up")
        answer = desk.ask(QUESTION)
        assert (answer.answer, answer.confidence) == (local.answer, pytest.approx(local.confidence, abs=0.01))
        assert "fitted with other encoders" in {check.name: check.message for check in desk.doctor().checks}["reranker"]
        with pytest.raises(EncoderUnavailableError, match=r"HTTP 401.*SOPDESK_RERANKER_KEY"):
            model_desk(**remote).search(QUESTION)


def test_without_its_entailer_the_desk_still_answers_and_the_doctor_says_so(model_desk, fake, monkeypatch):
    def offline(*_):
        raise EncoderUnavailableError("No network.")

    monkeypatch.setattr("sopdesk.encoders.cache._export", offline)
    desk = model_desk(entailer="not/cached", encoder_runtime="onnx")
    fake.play(SEARCH, ANSWER)
    assert desk.ask(QUESTION).is_sure
    fake.play(say("Hello."))
    [check] = (check for check in desk.doctor().checks if check.name == "entailer")
    assert not check.ok and "are not checked. No network." in check.message
