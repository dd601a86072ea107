"""What a call can fail with. Each message gives the cause and the remedy."""


class MemlaceError(Exception):
    """Any failure of memlace."""


class InvalidInputError(MemlaceError, ValueError):
    """The call is wrong or over a limit."""


class NotFoundError(MemlaceError, ValueError):
    """No memory or entity has that id or name."""


class AccessError(MemlaceError):
    """The token is missing or unknown, or does not allow the call."""


class UnavailableError(MemlaceError):
    """The program, the server, its ledger or a model cannot be reached."""


class StoreError(MemlaceError):
    """The store cannot be opened, read or written."""
