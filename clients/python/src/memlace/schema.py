"""Made from the OpenAPI document by scripts/client_types.py. Do not edit it."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict


class ExtractedEntity(TypedDict):
    """One name or date in a text."""

    name: str
    """The canonical form; for a date, its ISO 8601 value."""
    text: str
    """The words as written."""
    type: str
    """Its entity type."""
    start: int
    """Where it starts, in code points."""
    end: int
    """The code point after it."""
    confidence: float
    """From 0 to 1."""


ValueKind: TypeAlias = Literal[
    "money",
    "quantity",
    "percentage",
    "count",
    "date",
    "time",
    "version",
    "url",
    "email",
    "path",
    "identifier",
    "text",
    "clause",
]
"""What sort of thing a [`Value`] is."""


Status: TypeAlias = Literal["holds", "ended", "denied"]
"""Whether a relation is true, was true, or is said to be false."""


Role: TypeAlias = Literal["user", "assistant"]
"""A side of a conversation between a user and an agent."""


Priority: TypeAlias = Literal["low", "medium", "high"]
"""How much a memory matters."""


class Source(TypedDict):
    """Where in a file a memory came from."""

    path: str
    """The file."""
    start_line: int | None
    """Its first line, counted from 1."""
    end_line: int | None
    """Its last line."""


Mem0Owner: TypeAlias = Literal["user", "agent"]
"""Whom a memory that one of Mem0's clients wrote belongs to."""


class SentenceTime(TypedDict):
    """The time of a run of sentences. The run reaches to the start of the next."""

    start: int
    """Its first byte in the text."""
    said_at: str
    """When it was written."""
    open_since: NotRequired[str | None]
    """For a task that was ticked then, when it had been written unticked."""


class Forgotten(TypedDict):
    """What was forgotten."""

    deleted: int
    """How many memories."""
    still_in: NotRequired[list[str]]
    """The synced files that still hold their text. No sync brings it back."""


class Version(TypedDict):
    """A memory as it stood between two edits."""

    version: int
    """Counted from 1."""
    replaced_at: str | None
    """When an edit replaced it; `None` for the present version."""
    id: str
    """Unique within its namespace."""
    namespace: str
    """The namespace that holds it."""
    content: str
    """The text."""
    created_at: str
    """When it was said."""
    timezone: NotRequired[str]
    """The speaker's time zone, in which its days are counted. JSON leaves out UTC."""
    tags: list[str]
    """Sorted, without repeats."""
    speaker: str | None
    """Who said it, and so whom "I" means."""
    session: str | None
    """The conversation that it is a turn of."""
    role: NotRequired[Role | None]
    """Which side of a conversation with an agent it was captured from."""
    project: NotRequired[str | None]
    """The project in which it was said. Without one it belongs to all."""
    priority: Priority
    """How much it matters in a briefing."""
    expires_at: str | None
    """When it leaves search and the graph."""
    metadata: dict[str, Any]
    """The caller's own data."""
    source: Source | None
    """The file that it came from."""
    written_by: str | None
    """The client that stored it."""
    mem0_owner: NotRequired[Mem0Owner | None]
    """Whose it is in Mem0's terms, if one of Mem0's clients wrote it."""
    said_at: list[str]
    """Every time that it was said, in order."""
    sentence_times: NotRequired[list[SentenceTime]]
    """When each run of its sentences was written, if it is a note that has grown over time."""
    stored_at: str
    """When this text was stored."""
    supersedes: list[str]
    """The ids of the memories that it replaces."""


class Redacted(TypedDict):
    """What a redaction did."""

    id: str
    """Unique within its namespace."""
    namespace: str
    """The namespace that holds it."""
    content: str
    """The text."""
    created_at: str
    """When it was said."""
    timezone: NotRequired[str]
    """The speaker's time zone, in which its days are counted. JSON leaves out UTC."""
    tags: list[str]
    """Sorted, without repeats."""
    speaker: str | None
    """Who said it, and so whom "I" means."""
    session: str | None
    """The conversation that it is a turn of."""
    role: NotRequired[Role | None]
    """Which side of a conversation with an agent it was captured from."""
    project: NotRequired[str | None]
    """The project in which it was said. Without one it belongs to all."""
    priority: Priority
    """How much it matters in a briefing."""
    expires_at: str | None
    """When it leaves search and the graph."""
    metadata: dict[str, Any]
    """The caller's own data."""
    source: Source | None
    """The file that it came from."""
    written_by: str | None
    """The client that stored it."""
    mem0_owner: NotRequired[Mem0Owner | None]
    """Whose it is in Mem0's terms, if one of Mem0's clients wrote it."""
    said_at: list[str]
    """Every time that it was said, in order."""
    sentence_times: NotRequired[list[SentenceTime]]
    """When each run of its sentences was written, if it is a note that has grown over time."""
    stored_at: str
    """When this text was stored."""
    supersedes: list[str]
    """The ids of the memories that it replaces."""
    removed: int
    """How often the text was in it and in its earlier versions."""
    also_in: list[str]
    """The ids of the namespace's other memories that hold the text, now or in a version."""
    still_in: NotRequired[list[str]]
    """The synced file that still holds the text. No sync brings it back."""


class Weights(TypedDict):
    """
    A number for each of the ranker's six factors: their weights, or one result's values.

    As weights, only their proportions matter. They parse from a profile (`default`, `r3`,
    `timeless`), from `name=value,…`, or from a profile and changes to it: `default,path=0`.
    Without a profile, the factors that are not named count for nothing.
    """

    semantic: float
    """Closeness in meaning."""
    keyword: float
    """Shared words, by BM25."""
    entity: float
    """Shared entities, rare ones counting more."""
    path: float
    """Reachability through the graph, from the question's entities and the best hits."""
    recency: float
    """Fit with the time that the question asks about; otherwise, being current."""
    frequency: float
    """How often the memory was used."""


class Explanation(TypedDict):
    """How a score came about."""

    merit: float
    """The factors' weighted mean, with the reranker's share if there is one. It orders the results of one search."""
    weights: Weights
    """The factors' weights, which add up to 1."""
    terms: list[str]
    """The question's terms that the passage holds, as they are indexed."""
    entities: list[str]
    """The question's entities that the memory mentions."""
    path: list[str]
    """The steps by which the graph led to it."""
    query: NotRequired[str | None]
    """The SPARQL query that the question was read as, if it is a path through the graph."""
    rerank: float | None
    """The reranker's score."""
    signals: dict[str, float]
    """The measures behind the factors, for diagnosis. Their names may change between versions."""


class Evidence(TypedDict):
    """One statement of a fact, or of its end."""

    sentence: str | None
    """The words. An assertion has none."""
    day: str
    """When they were said."""
    source: str | None
    """The outlet or speaker, and the URL or file, as far as they are known."""
    memory: str | None
    """Its memory's id. An assertion has none."""


class Side(TypedDict):
    """What one source says in a dispute."""

    denies: bool
    """It says that the fact is false."""
    object: str
    """The object that it gives the fact, or denies."""
    evidence: Evidence
    """Where it says so."""


class Citation(TypedDict):
    """A sentence, and where it stands."""

    text: str
    """As it is written, or an asserted fact in words."""
    context: str | None
    """The subject of its note, the heading that it stands under, and what introduces its list."""
    memory: str
    """Its memory's id, which is empty for an asserted fact."""
    said_at: str
    """When it was said."""
    day: str
    """The day of that, for its speaker."""
    speaker: str | None
    """Who said it. An agent's reply has `assistant` here."""
    project: NotRequired[str | None]
    """The project in which it was said."""
    source: Source | None
    """Its file, and its own lines there."""
    outdated: bool
    """Something said later, or a correction, has taken its place."""
    asserted: bool
    """It is a fact that a user asserted, and no memory's sentence."""


class Context(TypedDict):
    """A block ready for a prompt."""

    text: str
    """Markdown. Empty if there is nothing to say."""
    tokens: int
    """An estimate of its tokens that errs on the high side."""
    memories: list[str]
    """The ids of the memories that it quotes."""


class Entity(TypedDict):
    """A thing that memories speak of."""

    id: str
    """Opaque and lasting. It works wherever a name does."""
    name: str
    """What it is called."""
    type: str
    """Its type."""
    aliases: list[str]
    """What else it is called."""
    mentions: int
    """How many memories mention it."""


class Event4(TypedDict):
    """A memory was said."""

    event: Literal["said"]
    at: str
    """When."""
    day: str
    """The day of that, for whoever said so."""
    id: str
    """The memory's id."""
    content: str
    """Its text."""


Measure: TypeAlias = Literal["pagerank", "degree", "betweenness"]
"""What makes an entity central."""


class Ranked(TypedDict):
    """An entity with its score."""

    id: str
    """Opaque and lasting. It works wherever a name does."""
    name: str
    """What it is called."""
    type: str
    """Its type."""
    aliases: list[str]
    """What else it is called."""
    mentions: int
    """How many memories mention it."""
    score: float
    """From 0 to 1."""
    degree: int
    """How many entities it is linked to."""


class Cluster(TypedDict):
    """One group."""

    size: int
    """How many members it has, of the type that was asked for."""
    entities: list[Entity]
    """Up to a hundred of them, the best linked first."""


class Corrected(TypedDict):
    """A correction that can be undone."""

    id: str
    """A digest of it, so it lasts while others come and go."""
    description: str
    """What it did."""


class NamespaceSummary(TypedDict):
    """A namespace that holds something."""

    name: str
    """Its name."""
    memories: int
    """Its live memories."""


class EmbedderInfo(TypedDict):
    """What made a store's vectors."""

    provider: str
    """`local`, a service's name, or `custom`."""
    model: str
    """The model's name."""
    dimension: int
    """The length of a vector."""


class CacheStats(TypedDict):
    """What is held in memory for a namespace."""

    loaded: bool
    """Whether the namespace is loaded."""
    memories: int
    """The memories that are loaded."""
    bytes: int
    """Roughly what they take up, with their index and graph."""
    vectors_in_memory: bool
    """False if the vectors are too many, and are searched on disk."""
    vectors_indexed: bool
    """Whether the vectors on disk have an index. One is built once they are searched there."""
    queries: int
    """The recent queries whose vectors are kept."""
    budget_bytes: int
    """The budget for all namespaces."""
    models: list[str]
    """The models that are loaded."""
    pending_changes: int
    """Writes that are on disk and searchable, but not yet in the vector view."""


class Imported(TypedDict):
    """What an import did."""

    imported: int
    """Memories that were stored."""
    skipped: int
    """Memories whose id was taken, or that were stored already."""
    withheld: NotRequired[int]
    """
    Turns of conversations that were left out because they had been forgotten or changed, or were said while
    capture was off.
    """
    rejected: int
    """Rows that could not be read."""
    corrections: int
    """Entities, facts and other corrections to the graph that were recorded."""
    errors: list[str]
    """Why rows were rejected, for the first hundred of them, each with its line."""


class Error1(TypedDict):
    kind: NotRequired[str]
    message: NotRequired[str]


class Error(TypedDict):
    error: Error1


class Value(TypedDict):
    """What the object of an attribute or a clause stands for."""

    kind: ValueKind
    """What sort of value it is."""
    number: NotRequired[float | None]
    """The amount: 55000 for "$55k"."""
    unit: NotRequired[str | None]
    """What the amount is of, such as `USD`, `mg` or `GBP/month`."""
    iso: NotRequired[str | None]
    """A date or a time of day in ISO 8601."""


class Memory(TypedDict):
    """One stored text, with what is known about it."""

    id: str
    """Unique within its namespace."""
    namespace: str
    """The namespace that holds it."""
    content: str
    """The text."""
    created_at: str
    """When it was said."""
    timezone: NotRequired[str]
    """The speaker's time zone, in which its days are counted. JSON leaves out UTC."""
    tags: list[str]
    """Sorted, without repeats."""
    speaker: str | None
    """Who said it, and so whom "I" means."""
    session: str | None
    """The conversation that it is a turn of."""
    role: NotRequired[Role | None]
    """Which side of a conversation with an agent it was captured from."""
    project: NotRequired[str | None]
    """The project in which it was said. Without one it belongs to all."""
    priority: Priority
    """How much it matters in a briefing."""
    expires_at: str | None
    """When it leaves search and the graph."""
    metadata: dict[str, Any]
    """The caller's own data."""
    source: Source | None
    """The file that it came from."""
    written_by: str | None
    """The client that stored it."""
    mem0_owner: NotRequired[Mem0Owner | None]
    """Whose it is in Mem0's terms, if one of Mem0's clients wrote it."""
    said_at: list[str]
    """Every time that it was said, in order."""
    sentence_times: NotRequired[list[SentenceTime]]
    """When each run of its sentences was written, if it is a note that has grown over time."""
    stored_at: str
    """When this text was stored."""
    supersedes: list[str]
    """The ids of the memories that it replaces."""


class DuplicateGroup(TypedDict):
    """Memories that say the same."""

    kept: Memory
    """The longest of them, which is kept."""
    duplicates: list[Memory]
    """The others."""


class Hit(TypedDict):
    """One result."""

    id: str
    """Unique within its namespace."""
    namespace: str
    """The namespace that holds it."""
    content: str
    """The text."""
    created_at: str
    """When it was said."""
    timezone: NotRequired[str]
    """The speaker's time zone, in which its days are counted. JSON leaves out UTC."""
    tags: list[str]
    """Sorted, without repeats."""
    speaker: str | None
    """Who said it, and so whom "I" means."""
    session: str | None
    """The conversation that it is a turn of."""
    role: NotRequired[Role | None]
    """Which side of a conversation with an agent it was captured from."""
    project: NotRequired[str | None]
    """The project in which it was said. Without one it belongs to all."""
    priority: Priority
    """How much it matters in a briefing."""
    expires_at: str | None
    """When it leaves search and the graph."""
    metadata: dict[str, Any]
    """The caller's own data."""
    source: Source | None
    """The file that it came from."""
    written_by: str | None
    """The client that stored it."""
    mem0_owner: NotRequired[Mem0Owner | None]
    """Whose it is in Mem0's terms, if one of Mem0's clients wrote it."""
    said_at: list[str]
    """Every time that it was said, in order."""
    sentence_times: NotRequired[list[SentenceTime]]
    """When each run of its sentences was written, if it is a note that has grown over time."""
    stored_at: str
    """When this text was stored."""
    supersedes: list[str]
    """The ids of the memories that it replaces."""
    score: float
    """How relevant it is, from 0 to 1. A perfect match is near 1, and the best result scores over 0.5 if an answer is likely."""
    factors: Weights
    """The six factors, each from 0 to 1."""
    passage: str | None
    """For a long memory, the chunk that matched."""
    replaced_by: list[str]
    """
    The ids of the memories that supersede it, or that ended a fact that it states. It is empty if the query is
    about one of its other sentences.
    """
    outdated: NotRequired[list[str]]
    """The sentences of the chunk that no longer hold."""
    explanation: NotRequired[Explanation | None]
    """How the score came about, if that was asked for."""


Link = TypedDict(
    "Link",
    {
        "from": str,
        "to": str,
        "type": str,
        "confidence": float,
        "memories": list[str],
        "from_id": str,
        "to_id": str,
        "status": Status,
        "valid_from": str | None,
        "valid_to": str | None,
        "from_day": str | None,
        "to_day": str | None,
        "evidence": list[Evidence],
        "disputed": NotRequired[list[Side]],
    },
)


class Fact(TypedDict):
    """One period of one fact."""

    subject: str
    """The name that it is about."""
    predicate: str
    """A predicate of the vocabulary, an attribute's noun, or a sentence's own verb."""
    object: str
    """A name, an ISO 8601 date, or a value or clause as written."""
    value: NotRequired[Value | None]
    """What the object stands for, if it is a value or a clause."""
    due: NotRequired[str | None]
    """The last day for a commitment, if one was given."""
    status: Status
    """As seen from now, or from the time asked about."""
    valid_from: str | None
    """When it began, if it has a known start."""
    valid_to: str | None
    """When it ended."""
    from_day: str | None
    """The day of `valid_from`, in the time zone of whoever said so."""
    to_day: str | None
    """The day of `valid_to`, likewise."""
    confidence: float
    """From 0 to 1."""
    memories: list[str]
    """The ids of the memories that state it or its end."""
    subject_id: str
    """The subject's id."""
    object_id: str | None
    """The object's id; a date, a value or a clause has none."""
    learned_at: str
    """When the store first learned of it."""
    asserted: bool
    """A user asserted it."""
    by_assistant: NotRequired[bool]
    """Only an assistant has said so."""
    disputed: NotRequired[list[Side]]
    """If sources contradict each other, what each side says."""
    asserted_by: NotRequired[list[str]]
    """The sources that its assertions name."""
    still_holds: NotRequired[str | None]
    """In the reply to a retraction: when and why the fact holds all the same."""


class KnowledgeGraph(TypedDict):
    """Entities, and the facts that hold of them now."""

    nodes: list[Entity]
    """The entities that match."""
    edges: list[Link]
    """The facts between them. With a filter on name or type, also those that lead elsewhere."""
    total_nodes: int
    """How many entities match, before the limit."""


class Paths(TypedDict):
    """The paths that were found."""

    paths: list[list[Link]]
    """The fewest hops first."""
    note: NotRequired[str | None]
    """If there are none, it says whether there are some through facts that have ended."""


class Event1(TypedDict):
    """A fact began to hold. One with no start is placed when it was first said."""

    event: Literal["began"]
    at: str
    """When."""
    day: str
    """The day of that, for whoever said so."""
    fact: Fact
    """The fact."""


class Event2(TypedDict):
    """A fact stopped holding."""

    event: Literal["ended"]
    at: str
    """When."""
    day: str
    """The day of that, for whoever said so."""
    fact: Fact
    """The fact."""


class Event3(TypedDict):
    """A fact was said to be false."""

    event: Literal["denied"]
    at: str
    """When."""
    day: str
    """The day of that, for whoever said so."""
    fact: Fact
    """The fact."""


Event: TypeAlias = Event1 | Event2 | Event3 | Event4
"""One step in a story."""


class Timeline(TypedDict):
    """Events in order."""

    events: list[Event]
    """The earliest first."""
    total: int
    """How many there are, before the limit."""


class Central(TypedDict):
    """The most central entities."""

    by: Measure
    """The measure."""
    entities: list[Ranked]
    """The most central first."""
    estimated: bool
    """The scores are estimates, since the network is large."""
    total_nodes: int
    """The entities in the network."""
    total_edges: int
    """The pairs of them that are linked."""


class Clusters(TypedDict):
    """The largest clusters."""

    clusters: list[Cluster]
    """The largest first."""
    total_clusters: int
    """How many there are, before the limit."""
    modularity: float
    """How clearly the network divides, up to 1. Under about 0.3 the clusters mean little."""


class Changes(TypedDict):
    """Facts come in order of time, and the limit keeps the latest."""

    began: list[Fact]
    """The facts that began to hold."""
    ended: list[Fact]
    """Those that stopped."""
    denied: list[Fact]
    """Those that were said to be false."""
    new_entities: list[Entity]
    """The entities that were first spoken of, the most mentioned first."""
    total_began: int
    """How many facts began, before the limit."""
    total_ended: int
    """How many ended."""
    total_denied: int
    """How many were denied."""
    total_new_entities: int
    """How many entities are new."""


class Unsure(TypedDict):
    """A fact, and what it was read from."""

    fact: Fact
    """The fact."""
    evidence: list[Evidence]
    """Its first statements."""


class Namespaces(TypedDict):
    namespaces: list[NamespaceSummary]
    default: str
    """The namespace of requests that name none."""
    may_write: bool
    """Whether the caller may change them."""


class Stats(TypedDict):
    """What a namespace holds."""

    namespace: str
    """Its name."""
    memories: int
    """Live memories."""
    active: int
    """The live memories again, under the name that Python recall uses."""
    expired: int
    """Memories that have expired, and that `prune` would delete."""
    total: int
    """Live and expired memories."""
    chunks: int
    """The passages that they are searched by."""
    entities: int
    """Entities."""
    facts: int
    """Facts that hold now."""
    path: str
    """The store's folder."""
    format_version: int
    """The version of the store's format."""
    embedder: EmbedderInfo
    """The model behind its vectors."""
    vector_backend: str
    """Where they are indexed."""
    ner: str
    """The model that finds people, organizations and places in new memories."""
    outdated: int
    """Memories that an older extractor read, or one with other settings. `reextract` reads them again."""
    backlog: int
    """Memories that the models have yet to read in the background. Keywords find them already."""
    backlog_error: NotRequired[str | None]
    """Why the models could not read one of those. They try again by themselves."""
    erasure_due: bool
    """Text that was forgotten here may still be in the store's files, until the next erasure."""


class ExtractedRelation(TypedDict):
    """One relation that a text states."""

    subject: str
    """The name that it is about."""
    predicate: str
    """A predicate of the vocabulary, an attribute's noun, or the sentence's own verb."""
    object: str
    """The name or date at its other end, or a value or clause as written."""
    value: NotRequired[Value | None]
    """What the object stands for, if it is a value or a clause."""
    due: NotRequired[str | None]
    """The last day for a commitment, if one is given."""
    status: Status
    """Whether it holds."""
    confidence: float
    """From 0 to 1."""


class Listed(TypedDict):
    """One page of a list."""

    total: int
    """How many memories match, on all pages together."""
    memories: list[Memory]
    """The memories on this page."""


class Answer(TypedDict):
    """What a namespace says to a question."""

    answer: str | None
    """The best sentence, or what a language model wrote; `None` if there is no record."""
    short_answer: str | None
    """The answer alone, in a few words. It is `None` also where no few words answer."""
    query: NotRequired[str | None]
    """The SPARQL query that gave it, if the graph did and `explain` was asked for."""
    path: NotRequired[list[Link]]
    """The edges between entities that the query followed, likewise."""
    citations: list[Citation]
    """The sentences that support it, the best first."""
    disputed: NotRequired[list[Side]]
    """If sources contradict each other on a fact that it rests on, what each side says."""


class Extraction(TypedDict):
    """The names, dates and relations in one text."""

    entities: list[ExtractedEntity]
    """Names and dates, in the order of the text."""
    relations: list[ExtractedRelation]
    """What the text states about them."""


class Review(TypedDict):
    """The start of the queue."""

    duplicates: list[list[Entity]]
    """Each pair has the entity to merge, and then the one that should stay."""
    unsure: list[Unsure]
    """The facts that hold, but are too unsure for prompts. The least sure come first."""
    total: int
    """How many of both there are, before the limit."""


class Added(TypedDict):
    """The result of storing a memory."""

    id: str
    """Its id."""
    duplicate: bool
    """The same text was stored already, and now counts as said again."""
    deferred: NotRequired[bool]
    """The models will read it in the background, so nothing is listed as found in it."""
    warning: NotRequired[str | None]
    """It seems to hold a secret, and was stored as it is."""
    entities: list[ExtractedEntity]
    """Names and dates, in the order of the text."""
    relations: list[ExtractedRelation]
    """What the text states about them."""
