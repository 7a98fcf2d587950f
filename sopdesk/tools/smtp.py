"""Connecting to the mail server."""

import smtplib
import ssl

from pydantic import SecretStr

from sopdesk.settings import Settings

_PORTS = {"starttls": 587, "tls": 465, "none": 25}


def connect(settings: Settings, password: SecretStr | None) -> smtplib.SMTP:
    host, port = str(settings.smtp_host), settings.smtp_port or _PORTS[settings.smtp_security]
    server: smtplib.SMTP
    if settings.smtp_security == "tls":
        server = smtplib.SMTP_SSL(host, port, timeout=settings.tool_timeout, context=ssl.create_default_context())
    else:
        server = smtplib.SMTP(host, port, timeout=settings.tool_timeout)
    try:
        if settings.smtp_security == "starttls":
            server.starttls(context=ssl.create_default_context())
        if settings.smtp_user and password:
            server.login(settings.smtp_user, password.get_secret_value())
    except OSError:
        server.close()
        raise
    return server
