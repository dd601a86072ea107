"""Memory for AI agents, kept as a knowledge graph."""

from ._asynchronous import AsyncMemory
from ._memory import Memory, MemoryResult, StoreItem
from .errors import AccessError, InvalidInputError, MemlaceError, NotFoundError, StoreError, UnavailableError

__all__ = [
    "AccessError",
    "AsyncMemory",
    "InvalidInputError",
    "MemlaceError",
    "Memory",
    "MemoryResult",
    "NotFoundError",
    "StoreError",
    "StoreItem",
    "UnavailableError",
]
