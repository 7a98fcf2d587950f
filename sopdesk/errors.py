"""Failures that a user can act on. Each message names the cause, the input and what to do next."""


class SopdeskError(Exception):
    """The base of every expected failure. `code` is stable, for programs to match on."""

    code = "error"


class InvalidInputError(SopdeskError):
    code = "invalid_input"


class TooLargeError(InvalidInputError):
    code = "too_large"


class UnreadableDocumentError(InvalidInputError):
    """The message gives the cause alone; whoever reports it adds the file's name."""

    code = "unreadable_document"


class NotFoundError(SopdeskError):
    code = "not_found"


class ConflictError(SopdeskError):
    code = "conflict"


class EmbedderMismatchError(ConflictError):
    code = "embedder_mismatch"


class NeedsConfirmationError(ConflictError):
    """Only for a caller who wanted to be asked first. Nothing was changed."""

    code = "needs_confirmation"

    def __init__(self, warnings: list[str]) -> None:
        super().__init__(" ".join(["Nothing was changed yet.", *warnings]))
        self.warnings = warnings


class NotAuthenticatedError(SopdeskError):
    code = "not_authenticated"


class ForbiddenError(SopdeskError):
    code = "forbidden"


class RateLimitedError(SopdeskError):
    code = "rate_limited"

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # seconds


class BusyError(SopdeskError):
    code = "busy"
    retry_after = 5  # seconds


class IdentityProviderError(SopdeskError):
    code = "identity_provider"


class ConfigurationError(SopdeskError):
    code = "configuration"


class EncoderUnavailableError(SopdeskError):
    code = "encoder_unavailable"


class StorageError(SopdeskError):
    code = "storage"


class NewerDataError(StorageError):
    code = "newer_data"


class ToolError(SopdeskError):
    """A tool knows that it did nothing. The message goes to the model."""

    code = "tool_failed"


class ModelError(SopdeskError):
    """The language model could not be reached, or refused the request."""

    code = "model_failed"

    def __init__(self, message: str, run_id: str | None = None) -> None:
        super().__init__(message)
        self.run_id = run_id
