from tests.support.asking import fake, model_desk, model_server, policies_home  # noqa: F401
