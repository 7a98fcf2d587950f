"""Strict fakes of the three model APIs, served over real HTTP. They refuse a history that the real ones would."""

from tests.support.fake_models.replies import Asked, Reply, call, say
from tests.support.fake_models.server import KEY, PROVIDERS, FakeModels

__all__ = ["KEY", "PROVIDERS", "Asked", "FakeModels", "Reply", "call", "say"]
