"""An agent's card."""

from a2a import types as a2a
from a2a.server.routes import create_agent_card_routes
from fastapi import Request, Response

from sopdesk.api.gate import FORWARDED, site_of
from sopdesk.desk import Desk
from sopdesk.studio.published import endpoint_of
from sopdesk.studio.views import PublishedAgent


async def card_reply(request: Request, desk: Desk, agent: PublishedAgent) -> Response:
    card = _card(agent, site_of(request, desk))
    if key := getattr(request.state, "path_key", None):
        for interface in card.supported_interfaces:
            interface.url = interface.url.replace(f"/{agent.id}", f"/{agent.id}~{key}")
        card.security_schemes.clear()
        del card.security_requirements[:]
    [route] = create_agent_card_routes(card, cache_control="no-store" if key else "public, max-age=3600")
    reply: Response = await route.endpoint(request)
    # Or one caller's headers could put another address into a shared cache, and draw everyone's keys there.
    reply.headers["Vary"] = ", ".join(["Forwarded", *(f"X-Forwarded-{name.title()}" for name in FORWARDED)])
    return reply


def _card(agent: PublishedAgent, site: str) -> a2a.AgentCard:
    endpoint, name = endpoint_of(agent.id, site), agent.display_name or agent.name
    description = agent.description or "Answers questions, with its sources."
    key = a2a.HTTPAuthSecurityScheme(scheme="Bearer", description="A sopdesk key.")
    return a2a.AgentCard(
        name=name,
        description=description,
        version=str(agent.version),
        supported_interfaces=[
            a2a.AgentInterface(url=url, protocol_binding=binding, protocol_version=endpoint.protocol_version)
            for binding, url in (("JSONRPC", endpoint.jsonrpc_url), ("HTTP+JSON", endpoint.rest_url))
        ],
        capabilities=a2a.AgentCapabilities(streaming=True, push_notifications=False),
        security_schemes={"bearer": a2a.SecurityScheme(http_auth_security_scheme=key)},
        security_requirements=[a2a.SecurityRequirement(schemes={"bearer": a2a.StringList()})],
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain", "application/json"],
        skills=[a2a.AgentSkill(id=agent.name, name=name, description=description, tags=["questions", "citations"])],
    )
