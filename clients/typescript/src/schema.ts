// Made from the OpenAPI document by scripts/client_types.py. Do not edit it.

export interface paths {
    "/api/memories": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List memories, the latest first */
        get: operations["list"];
        put?: never;
        /** Store a memory */
        post: operations["add"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/batch": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Store all of several memories, or none */
        post: operations["add_batch"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/memories/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** One memory */
        get: operations["get"];
        put?: never;
        post?: never;
        /** Forget one memory */
        delete: operations["delete"];
        options?: never;
        head?: never;
        /** Change a memory, keeping the old version */
        patch: operations["edit"];
        trace?: never;
    };
    "/api/memories/{id}/history": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Every version of a memory */
        get: operations["history"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/memories/{id}/redact": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Erase a piece of text from a memory and its versions */
        post: operations["redact"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/prune": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Delete the memories that have expired */
        post: operations["prune"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/forget": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Forget the memories that meet every condition */
        post: operations["forget"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/deduplicate": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Find or merge near-duplicates */
        post: operations["deduplicate"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/search": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** The memories that best answer a query */
        post: operations["search"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/find": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** The one best memory, if any qualifies */
        post: operations["find"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/ask": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** The sentences that answer a question, if there is a record */
        post: operations["ask"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/context": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Facts and passages for a prompt; without a query, a briefing */
        post: operations["context"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/extract": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** The names, dates and relations in a text; nothing is stored */
        post: operations["extract"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/facts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Facts with their periods and sources */
        get: operations["facts"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/facts/assert": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** State that a fact holds */
        post: operations["assert_fact"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/facts/retract": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** State that a fact has ended, or was never true */
        post: operations["retract_fact"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/graph": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Entities and the facts between them */
        get: operations["knowledge_graph"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/connections": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The best paths between two entities, or out from one */
        get: operations["find_connections"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/entities/{entity}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** One entity, by name or id */
        get: operations["entity"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/entities/{entity}/timeline": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** An entity's story in order */
        get: operations["timeline"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/entities/{entity}/changes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Merge, split, rename, retype or alias an entity */
        post: operations["change_entity"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/timeline": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** What was said and how facts changed, in order */
        get: operations["events"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/analyze/central": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The most central entities */
        get: operations["central"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/analyze/clusters": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The groups that the entities form */
        get: operations["clusters"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/analyze/changes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** What began, ended and appeared between two times */
        get: operations["changes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/review": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Unsure facts, and entities that may be one */
        get: operations["review"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/corrections": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The corrections, the latest first */
        get: operations["corrections"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/corrections/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Take a correction back */
        delete: operations["undo"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/namespaces": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The namespaces within reach */
        get: operations["namespaces"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/stats": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** What the namespace holds */
        get: operations["stats"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/revision": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A text that changes whenever the namespace does */
        get: operations["revision"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/cache": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** What is held in memory for the namespace */
        get: operations["cache_stats"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/cache/warm": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Load the namespace and the models */
        post: operations["warm"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The memories or the graph, as a file */
        get: operations["export"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/import": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Store the memories in a file */
        post: operations["import"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** @description The result of storing a memory. */
        Added: {
            /** @description Its id. */
            id: string;
            /** @description The same text was stored already, and now counts as said again. */
            duplicate: boolean;
            /** @description The models will read it in the background, so nothing is listed as found in it. */
            deferred?: boolean;
            /** @description It seems to hold a secret, and was stored as it is. */
            warning?: string | null;
            /** @description Names and dates, in the order of the text. */
            entities: components["schemas"]["ExtractedEntity"][];
            /** @description What the text states about them. */
            relations: components["schemas"]["ExtractedRelation"][];
        };
        /** @description One name or date in a text. */
        ExtractedEntity: {
            /** @description The canonical form; for a date, its ISO 8601 value. */
            name: string;
            /** @description The words as written. */
            text: string;
            /** @description Its entity type. */
            type: string;
            /**
             * Format: uint
             * @description Where it starts, in code points.
             */
            start: number;
            /**
             * Format: uint
             * @description The code point after it.
             */
            end: number;
            /**
             * Format: float
             * @description From 0 to 1.
             */
            confidence: number;
        };
        /** @description One relation that a text states. */
        ExtractedRelation: {
            /** @description The name that it is about. */
            subject: string;
            /** @description A predicate of the vocabulary, an attribute's noun, or the sentence's own verb. */
            predicate: string;
            /** @description The name or date at its other end, or a value or clause as written. */
            object: string;
            /** @description What the object stands for, if it is a value or a clause. */
            value?: components["schemas"]["Value"] | null;
            /**
             * Format: date
             * @description The last day for a commitment, if one is given.
             */
            due?: string | null;
            /** @description Whether it holds. */
            status: components["schemas"]["Status"];
            /**
             * Format: float
             * @description From 0 to 1.
             */
            confidence: number;
        };
        /** @description What the object of an attribute or a clause stands for. */
        Value: {
            /** @description What sort of value it is. */
            kind: components["schemas"]["ValueKind"];
            /**
             * Format: double
             * @description The amount: 55000 for "$55k".
             */
            number?: number | null;
            /** @description What the amount is of, such as `USD`, `mg` or `GBP/month`. */
            unit?: string | null;
            /** @description A date or a time of day in ISO 8601. */
            iso?: string | null;
        };
        /** @description What sort of thing a [`Value`] is. */
        ValueKind: "money" | "quantity" | "percentage" | "count" | "date" | "time" | "version" | "url" | "email" | "path" | "identifier" | "text" | "clause";
        /** @description Whether a relation is true, was true, or is said to be false. */
        Status: "holds" | "ended" | "denied";
        /** @description One page of a list. */
        Listed: {
            /**
             * Format: uint
             * @description How many memories match, on all pages together.
             */
            total: number;
            /** @description The memories on this page. */
            memories: components["schemas"]["Memory"][];
        };
        /** @description One stored text, with what is known about it. */
        Memory: {
            /** @description Unique within its namespace. */
            id: string;
            /** @description The namespace that holds it. */
            namespace: string;
            /** @description The text. */
            content: string;
            /**
             * Format: date-time
             * @description When it was said.
             */
            created_at: string;
            /** @description The speaker's time zone, in which its days are counted. JSON leaves out UTC. */
            timezone?: string;
            /** @description Sorted, without repeats. */
            tags: string[];
            /** @description Who said it, and so whom "I" means. */
            speaker: string | null;
            /** @description The conversation that it is a turn of. */
            session: string | null;
            /** @description Which side of a conversation with an agent it was captured from. */
            role?: components["schemas"]["Role"] | null;
            /** @description The project in which it was said. Without one it belongs to all. */
            project?: string | null;
            /** @description How much it matters in a briefing. */
            priority: components["schemas"]["Priority"];
            /**
             * Format: date-time
             * @description When it leaves search and the graph.
             */
            expires_at: string | null;
            /** @description The caller's own data. */
            metadata: {
                [key: string]: unknown;
            };
            /** @description The file that it came from. */
            source: components["schemas"]["Source"] | null;
            /** @description The client that stored it. */
            written_by: string | null;
            /** @description Whose it is in Mem0's terms, if one of Mem0's clients wrote it. */
            mem0_owner?: components["schemas"]["Mem0Owner"] | null;
            /** @description Every time that it was said, in order. */
            said_at: string[];
            /** @description When each run of its sentences was written, if it is a note that has grown over time. */
            sentence_times?: components["schemas"]["SentenceTime"][];
            /**
             * Format: date-time
             * @description When this text was stored.
             */
            stored_at: string;
            /** @description The ids of the memories that it replaces. */
            supersedes: string[];
        };
        /** @description A side of a conversation between a user and an agent. */
        Role: "user" | "assistant";
        /** @description How much a memory matters. */
        Priority: "low" | "medium" | "high";
        /** @description Where in a file a memory came from. */
        Source: {
            /** @description The file. */
            path: string;
            /**
             * Format: uint64
             * @description Its first line, counted from 1.
             */
            start_line: number | null;
            /**
             * Format: uint64
             * @description Its last line.
             */
            end_line: number | null;
        };
        /** @description Whom a memory that one of Mem0's clients wrote belongs to. */
        Mem0Owner: "user" | "agent";
        /** @description The time of a run of sentences. The run reaches to the start of the next. */
        SentenceTime: {
            /**
             * Format: uint
             * @description Its first byte in the text.
             */
            start: number;
            /**
             * Format: date-time
             * @description When it was written.
             */
            said_at: string;
            /**
             * Format: date-time
             * @description For a task that was ticked then, when it had been written unticked.
             */
            open_since?: string | null;
        };
        /** @description What was forgotten. */
        Forgotten: {
            /**
             * Format: uint
             * @description How many memories.
             */
            deleted: number;
            /** @description The synced files that still hold their text. No sync brings it back. */
            still_in?: string[];
        };
        /** @description A memory as it stood between two edits. */
        Version: {
            /**
             * Format: uint32
             * @description Counted from 1.
             */
            version: number;
            /**
             * Format: date-time
             * @description When an edit replaced it; `None` for the present version.
             */
            replaced_at: string | null;
            /** @description Unique within its namespace. */
            id: string;
            /** @description The namespace that holds it. */
            namespace: string;
            /** @description The text. */
            content: string;
            /**
             * Format: date-time
             * @description When it was said.
             */
            created_at: string;
            /** @description The speaker's time zone, in which its days are counted. JSON leaves out UTC. */
            timezone?: string;
            /** @description Sorted, without repeats. */
            tags: string[];
            /** @description Who said it, and so whom "I" means. */
            speaker: string | null;
            /** @description The conversation that it is a turn of. */
            session: string | null;
            /** @description Which side of a conversation with an agent it was captured from. */
            role?: components["schemas"]["Role"] | null;
            /** @description The project in which it was said. Without one it belongs to all. */
            project?: string | null;
            /** @description How much it matters in a briefing. */
            priority: components["schemas"]["Priority"];
            /**
             * Format: date-time
             * @description When it leaves search and the graph.
             */
            expires_at: string | null;
            /** @description The caller's own data. */
            metadata: {
                [key: string]: unknown;
            };
            /** @description The file that it came from. */
            source: components["schemas"]["Source"] | null;
            /** @description The client that stored it. */
            written_by: string | null;
            /** @description Whose it is in Mem0's terms, if one of Mem0's clients wrote it. */
            mem0_owner?: components["schemas"]["Mem0Owner"] | null;
            /** @description Every time that it was said, in order. */
            said_at: string[];
            /** @description When each run of its sentences was written, if it is a note that has grown over time. */
            sentence_times?: components["schemas"]["SentenceTime"][];
            /**
             * Format: date-time
             * @description When this text was stored.
             */
            stored_at: string;
            /** @description The ids of the memories that it replaces. */
            supersedes: string[];
        };
        /** @description What a redaction did. */
        Redacted: {
            /** @description Unique within its namespace. */
            id: string;
            /** @description The namespace that holds it. */
            namespace: string;
            /** @description The text. */
            content: string;
            /**
             * Format: date-time
             * @description When it was said.
             */
            created_at: string;
            /** @description The speaker's time zone, in which its days are counted. JSON leaves out UTC. */
            timezone?: string;
            /** @description Sorted, without repeats. */
            tags: string[];
            /** @description Who said it, and so whom "I" means. */
            speaker: string | null;
            /** @description The conversation that it is a turn of. */
            session: string | null;
            /** @description Which side of a conversation with an agent it was captured from. */
            role?: components["schemas"]["Role"] | null;
            /** @description The project in which it was said. Without one it belongs to all. */
            project?: string | null;
            /** @description How much it matters in a briefing. */
            priority: components["schemas"]["Priority"];
            /**
             * Format: date-time
             * @description When it leaves search and the graph.
             */
            expires_at: string | null;
            /** @description The caller's own data. */
            metadata: {
                [key: string]: unknown;
            };
            /** @description The file that it came from. */
            source: components["schemas"]["Source"] | null;
            /** @description The client that stored it. */
            written_by: string | null;
            /** @description Whose it is in Mem0's terms, if one of Mem0's clients wrote it. */
            mem0_owner?: components["schemas"]["Mem0Owner"] | null;
            /** @description Every time that it was said, in order. */
            said_at: string[];
            /** @description When each run of its sentences was written, if it is a note that has grown over time. */
            sentence_times?: components["schemas"]["SentenceTime"][];
            /**
             * Format: date-time
             * @description When this text was stored.
             */
            stored_at: string;
            /** @description The ids of the memories that it replaces. */
            supersedes: string[];
            /**
             * Format: uint
             * @description How often the text was in it and in its earlier versions.
             */
            removed: number;
            /** @description The ids of the namespace's other memories that hold the text, now or in a version. */
            also_in: string[];
            /** @description The synced file that still holds the text. No sync brings it back. */
            still_in?: string[];
        };
        /** @description Memories that say the same. */
        DuplicateGroup: {
            /** @description The longest of them, which is kept. */
            kept: components["schemas"]["Memory"];
            /** @description The others. */
            duplicates: components["schemas"]["Memory"][];
        };
        /** @description One result. */
        Hit: {
            /** @description Unique within its namespace. */
            id: string;
            /** @description The namespace that holds it. */
            namespace: string;
            /** @description The text. */
            content: string;
            /**
             * Format: date-time
             * @description When it was said.
             */
            created_at: string;
            /** @description The speaker's time zone, in which its days are counted. JSON leaves out UTC. */
            timezone?: string;
            /** @description Sorted, without repeats. */
            tags: string[];
            /** @description Who said it, and so whom "I" means. */
            speaker: string | null;
            /** @description The conversation that it is a turn of. */
            session: string | null;
            /** @description Which side of a conversation with an agent it was captured from. */
            role?: components["schemas"]["Role"] | null;
            /** @description The project in which it was said. Without one it belongs to all. */
            project?: string | null;
            /** @description How much it matters in a briefing. */
            priority: components["schemas"]["Priority"];
            /**
             * Format: date-time
             * @description When it leaves search and the graph.
             */
            expires_at: string | null;
            /** @description The caller's own data. */
            metadata: {
                [key: string]: unknown;
            };
            /** @description The file that it came from. */
            source: components["schemas"]["Source"] | null;
            /** @description The client that stored it. */
            written_by: string | null;
            /** @description Whose it is in Mem0's terms, if one of Mem0's clients wrote it. */
            mem0_owner?: components["schemas"]["Mem0Owner"] | null;
            /** @description Every time that it was said, in order. */
            said_at: string[];
            /** @description When each run of its sentences was written, if it is a note that has grown over time. */
            sentence_times?: components["schemas"]["SentenceTime"][];
            /**
             * Format: date-time
             * @description When this text was stored.
             */
            stored_at: string;
            /** @description The ids of the memories that it replaces. */
            supersedes: string[];
            /**
             * Format: float
             * @description How relevant it is, from 0 to 1. A perfect match is near 1, and the best result scores over 0.5 if an answer is likely.
             */
            score: number;
            /** @description The six factors, each from 0 to 1. */
            factors: components["schemas"]["Weights"];
            /** @description For a long memory, the chunk that matched. */
            passage: string | null;
            /**
             * @description The ids of the memories that supersede it, or that ended a fact that it states. It is empty if the query is
             *     about one of its other sentences.
             */
            replaced_by: string[];
            /** @description The sentences of the chunk that no longer hold. */
            outdated?: string[];
            /** @description How the score came about, if that was asked for. */
            explanation?: components["schemas"]["Explanation"] | null;
        };
        /**
         * @description A number for each of the ranker's six factors: their weights, or one result's values.
         *
         *     As weights, only their proportions matter. They parse from a profile (`default`, `r3`,
         *     `timeless`), from `name=value,…`, or from a profile and changes to it: `default,path=0`.
         *     Without a profile, the factors that are not named count for nothing.
         */
        Weights: {
            /**
             * Format: float
             * @description Closeness in meaning.
             */
            semantic: number;
            /**
             * Format: float
             * @description Shared words, by BM25.
             */
            keyword: number;
            /**
             * Format: float
             * @description Shared entities, rare ones counting more.
             */
            entity: number;
            /**
             * Format: float
             * @description Reachability through the graph, from the question's entities and the best hits.
             */
            path: number;
            /**
             * Format: float
             * @description Fit with the time that the question asks about; otherwise, being current.
             */
            recency: number;
            /**
             * Format: float
             * @description How often the memory was used.
             */
            frequency: number;
        };
        /** @description How a score came about. */
        Explanation: {
            /**
             * Format: float
             * @description The factors' weighted mean, with the reranker's share if there is one. It orders the results of one search.
             */
            merit: number;
            /** @description The factors' weights, which add up to 1. */
            weights: components["schemas"]["Weights"];
            /** @description The question's terms that the passage holds, as they are indexed. */
            terms: string[];
            /** @description The question's entities that the memory mentions. */
            entities: string[];
            /** @description The steps by which the graph led to it. */
            path: string[];
            /** @description The SPARQL query that the question was read as, if it is a path through the graph. */
            query?: string | null;
            /**
             * Format: float
             * @description The reranker's score.
             */
            rerank: number | null;
            /** @description The measures behind the factors, for diagnosis. Their names may change between versions. */
            signals: {
                [key: string]: number;
            };
        };
        /** @description What a namespace says to a question. */
        Answer: {
            /** @description The best sentence, or what a language model wrote; `None` if there is no record. */
            answer: string | null;
            /** @description The answer alone, in a few words. It is `None` also where no few words answer. */
            short_answer: string | null;
            /** @description The SPARQL query that gave it, if the graph did and `explain` was asked for. */
            query?: string | null;
            /** @description The edges between entities that the query followed, likewise. */
            path?: components["schemas"]["Link"][];
            /** @description The sentences that support it, the best first. */
            citations: components["schemas"]["Citation"][];
            /** @description If sources contradict each other on a fact that it rests on, what each side says. */
            disputed?: components["schemas"]["Side"][];
        };
        /** @description An edge of the graph in one period, in the direction in which it was stated. */
        Link: {
            /** @description The subject's name. */
            from: string;
            /** @description The object's name. */
            to: string;
            /** @description The predicate, or `mentioned_with`. */
            type: string;
            /**
             * Format: float
             * @description From 0 to 1.
             */
            confidence: number;
            /** @description The ids of the memories behind it. */
            memories: string[];
            /** @description The subject's id. */
            from_id: string;
            /** @description The object's id. */
            to_id: string;
            /** @description As seen from now, or from the time asked about. */
            status: components["schemas"]["Status"];
            /**
             * Format: date-time
             * @description When it began, if that is known.
             */
            valid_from: string | null;
            /**
             * Format: date-time
             * @description When it ended.
             */
            valid_to: string | null;
            /**
             * Format: date
             * @description The day of `valid_from`, in the time zone of whoever said so.
             */
            from_day: string | null;
            /**
             * Format: date
             * @description The day of `valid_to`, likewise.
             */
            to_day: string | null;
            /** @description Its first two statements, and the first of its end. */
            evidence: components["schemas"]["Evidence"][];
            /** @description If sources contradict each other, what each side says. */
            disputed?: components["schemas"]["Side"][];
        };
        /** @description One statement of a fact, or of its end. */
        Evidence: {
            /** @description The words. An assertion has none. */
            sentence: string | null;
            /**
             * Format: date
             * @description When they were said.
             */
            day: string;
            /** @description The outlet or speaker, and the URL or file, as far as they are known. */
            source: string | null;
            /** @description Its memory's id. An assertion has none. */
            memory: string | null;
        };
        /** @description What one source says in a dispute. */
        Side: {
            /** @description It says that the fact is false. */
            denies: boolean;
            /** @description The object that it gives the fact, or denies. */
            object: string;
            /** @description Where it says so. */
            evidence: components["schemas"]["Evidence"];
        };
        /** @description A sentence, and where it stands. */
        Citation: {
            /** @description As it is written, or an asserted fact in words. */
            text: string;
            /** @description The subject of its note, the heading that it stands under, and what introduces its list. */
            context: string | null;
            /** @description Its memory's id, which is empty for an asserted fact. */
            memory: string;
            /**
             * Format: date-time
             * @description When it was said.
             */
            said_at: string;
            /**
             * Format: date
             * @description The day of that, for its speaker.
             */
            day: string;
            /** @description Who said it. An agent's reply has `assistant` here. */
            speaker: string | null;
            /** @description The project in which it was said. */
            project?: string | null;
            /** @description Its file, and its own lines there. */
            source: components["schemas"]["Source"] | null;
            /** @description Something said later, or a correction, has taken its place. */
            outdated: boolean;
            /** @description It is a fact that a user asserted, and no memory's sentence. */
            asserted: boolean;
        };
        /** @description A block ready for a prompt. */
        Context: {
            /** @description Markdown. Empty if there is nothing to say. */
            text: string;
            /**
             * Format: uint
             * @description An estimate of its tokens that errs on the high side.
             */
            tokens: number;
            /** @description The ids of the memories that it quotes. */
            memories: string[];
        };
        /** @description The names, dates and relations in one text. */
        Extraction: {
            /** @description Names and dates, in the order of the text. */
            entities: components["schemas"]["ExtractedEntity"][];
            /** @description What the text states about them. */
            relations: components["schemas"]["ExtractedRelation"][];
        };
        /** @description One period of one fact. */
        Fact: {
            /** @description The name that it is about. */
            subject: string;
            /** @description A predicate of the vocabulary, an attribute's noun, or a sentence's own verb. */
            predicate: string;
            /** @description A name, an ISO 8601 date, or a value or clause as written. */
            object: string;
            /** @description What the object stands for, if it is a value or a clause. */
            value?: components["schemas"]["Value"] | null;
            /**
             * Format: date
             * @description The last day for a commitment, if one was given.
             */
            due?: string | null;
            /** @description As seen from now, or from the time asked about. */
            status: components["schemas"]["Status"];
            /**
             * Format: date-time
             * @description When it began, if it has a known start.
             */
            valid_from: string | null;
            /**
             * Format: date-time
             * @description When it ended.
             */
            valid_to: string | null;
            /**
             * Format: date
             * @description The day of `valid_from`, in the time zone of whoever said so.
             */
            from_day: string | null;
            /**
             * Format: date
             * @description The day of `valid_to`, likewise.
             */
            to_day: string | null;
            /**
             * Format: float
             * @description From 0 to 1.
             */
            confidence: number;
            /** @description The ids of the memories that state it or its end. */
            memories: string[];
            /** @description The subject's id. */
            subject_id: string;
            /** @description The object's id; a date, a value or a clause has none. */
            object_id: string | null;
            /**
             * Format: date-time
             * @description When the store first learned of it.
             */
            learned_at: string;
            /** @description A user asserted it. */
            asserted: boolean;
            /** @description Only an assistant has said so. */
            by_assistant?: boolean;
            /** @description If sources contradict each other, what each side says. */
            disputed?: components["schemas"]["Side"][];
            /** @description The sources that its assertions name. */
            asserted_by?: string[];
            /** @description In the reply to a retraction: when and why the fact holds all the same. */
            still_holds?: string | null;
        };
        /** @description Entities, and the facts that hold of them now. */
        KnowledgeGraph: {
            /** @description The entities that match. */
            nodes: components["schemas"]["Entity"][];
            /** @description The facts between them. With a filter on name or type, also those that lead elsewhere. */
            edges: components["schemas"]["Link"][];
            /**
             * Format: uint
             * @description How many entities match, before the limit.
             */
            total_nodes: number;
        };
        /** @description A thing that memories speak of. */
        Entity: {
            /** @description Opaque and lasting. It works wherever a name does. */
            id: string;
            /** @description What it is called. */
            name: string;
            /** @description Its type. */
            type: string;
            /** @description What else it is called. */
            aliases: string[];
            /**
             * Format: uint
             * @description How many memories mention it.
             */
            mentions: number;
        };
        /** @description The paths that were found. */
        Paths: {
            /** @description The fewest hops first. */
            paths: components["schemas"]["Link"][][];
            /** @description If there are none, it says whether there are some through facts that have ended. */
            note?: string | null;
        };
        /** @description One step in a story. */
        Event: {
            /** @constant */
            event: "began";
            /**
             * Format: date-time
             * @description When.
             */
            at: string;
            /**
             * Format: date
             * @description The day of that, for whoever said so.
             */
            day: string;
            /** @description The fact. */
            fact: components["schemas"]["Fact"];
        } | {
            /** @constant */
            event: "ended";
            /**
             * Format: date-time
             * @description When.
             */
            at: string;
            /**
             * Format: date
             * @description The day of that, for whoever said so.
             */
            day: string;
            /** @description The fact. */
            fact: components["schemas"]["Fact"];
        } | {
            /** @constant */
            event: "denied";
            /**
             * Format: date-time
             * @description When.
             */
            at: string;
            /**
             * Format: date
             * @description The day of that, for whoever said so.
             */
            day: string;
            /** @description The fact. */
            fact: components["schemas"]["Fact"];
        } | {
            /** @constant */
            event: "said";
            /**
             * Format: date-time
             * @description When.
             */
            at: string;
            /**
             * Format: date
             * @description The day of that, for whoever said so.
             */
            day: string;
            /** @description The memory's id. */
            id: string;
            /** @description Its text. */
            content: string;
        };
        /** @description Events in order. */
        Timeline: {
            /** @description The earliest first. */
            events: components["schemas"]["Event"][];
            /**
             * Format: uint
             * @description How many there are, before the limit.
             */
            total: number;
        };
        /** @description The most central entities. */
        Central: {
            /** @description The measure. */
            by: components["schemas"]["Measure"];
            /** @description The most central first. */
            entities: components["schemas"]["Ranked"][];
            /** @description The scores are estimates, since the network is large. */
            estimated: boolean;
            /**
             * Format: uint
             * @description The entities in the network.
             */
            total_nodes: number;
            /**
             * Format: uint
             * @description The pairs of them that are linked.
             */
            total_edges: number;
        };
        /** @description What makes an entity central. */
        Measure: "pagerank" | "degree" | "betweenness";
        /** @description An entity with its score. */
        Ranked: {
            /** @description Opaque and lasting. It works wherever a name does. */
            id: string;
            /** @description What it is called. */
            name: string;
            /** @description Its type. */
            type: string;
            /** @description What else it is called. */
            aliases: string[];
            /**
             * Format: uint
             * @description How many memories mention it.
             */
            mentions: number;
            /**
             * Format: double
             * @description From 0 to 1.
             */
            score: number;
            /**
             * Format: uint
             * @description How many entities it is linked to.
             */
            degree: number;
        };
        /** @description The largest clusters. */
        Clusters: {
            /** @description The largest first. */
            clusters: components["schemas"]["Cluster"][];
            /**
             * Format: uint
             * @description How many there are, before the limit.
             */
            total_clusters: number;
            /**
             * Format: double
             * @description How clearly the network divides, up to 1. Under about 0.3 the clusters mean little.
             */
            modularity: number;
        };
        /** @description One group. */
        Cluster: {
            /**
             * Format: uint
             * @description How many members it has, of the type that was asked for.
             */
            size: number;
            /** @description Up to a hundred of them, the best linked first. */
            entities: components["schemas"]["Entity"][];
        };
        /** @description Facts come in order of time, and the limit keeps the latest. */
        Changes: {
            /** @description The facts that began to hold. */
            began: components["schemas"]["Fact"][];
            /** @description Those that stopped. */
            ended: components["schemas"]["Fact"][];
            /** @description Those that were said to be false. */
            denied: components["schemas"]["Fact"][];
            /** @description The entities that were first spoken of, the most mentioned first. */
            new_entities: components["schemas"]["Entity"][];
            /**
             * Format: uint
             * @description How many facts began, before the limit.
             */
            total_began: number;
            /**
             * Format: uint
             * @description How many ended.
             */
            total_ended: number;
            /**
             * Format: uint
             * @description How many were denied.
             */
            total_denied: number;
            /**
             * Format: uint
             * @description How many entities are new.
             */
            total_new_entities: number;
        };
        /** @description The start of the queue. */
        Review: {
            /** @description Each pair has the entity to merge, and then the one that should stay. */
            duplicates: components["schemas"]["Entity"][][];
            /** @description The facts that hold, but are too unsure for prompts. The least sure come first. */
            unsure: components["schemas"]["Unsure"][];
            /**
             * Format: uint
             * @description How many of both there are, before the limit.
             */
            total: number;
        };
        /** @description A fact, and what it was read from. */
        Unsure: {
            /** @description The fact. */
            fact: components["schemas"]["Fact"];
            /** @description Its first statements. */
            evidence: components["schemas"]["Evidence"][];
        };
        /** @description A correction that can be undone. */
        Corrected: {
            /** @description A digest of it, so it lasts while others come and go. */
            id: string;
            /** @description What it did. */
            description: string;
        };
        Namespaces: {
            namespaces: components["schemas"]["NamespaceSummary"][];
            /** @description The namespace of requests that name none. */
            default: string;
            /** @description Whether the caller may change them. */
            may_write: boolean;
        };
        /** @description A namespace that holds something. */
        NamespaceSummary: {
            /** @description Its name. */
            name: string;
            /**
             * Format: uint
             * @description Its live memories.
             */
            memories: number;
        };
        /** @description What a namespace holds. */
        Stats: {
            /** @description Its name. */
            namespace: string;
            /**
             * Format: uint
             * @description Live memories.
             */
            memories: number;
            /**
             * Format: uint
             * @description The live memories again, under the name that Python recall uses.
             */
            active: number;
            /**
             * Format: uint
             * @description Memories that have expired, and that `prune` would delete.
             */
            expired: number;
            /**
             * Format: uint
             * @description Live and expired memories.
             */
            total: number;
            /**
             * Format: uint
             * @description The passages that they are searched by.
             */
            chunks: number;
            /**
             * Format: uint
             * @description Entities.
             */
            entities: number;
            /**
             * Format: uint
             * @description Facts that hold now.
             */
            facts: number;
            /** @description The store's folder. */
            path: string;
            /**
             * Format: uint32
             * @description The version of the store's format.
             */
            format_version: number;
            /** @description The model behind its vectors. */
            embedder: components["schemas"]["EmbedderInfo"];
            /** @description Where they are indexed. */
            vector_backend: string;
            /** @description The model that finds people, organizations and places in new memories. */
            ner: string;
            /**
             * Format: uint
             * @description Memories that an older extractor read, or one with other settings. `reextract` reads them again.
             * @default 0
             */
            outdated: number;
            /**
             * Format: uint
             * @description Memories that the models have yet to read in the background. Keywords find them already.
             * @default 0
             */
            backlog: number;
            /** @description Why the models could not read one of those. They try again by themselves. */
            backlog_error?: string | null;
            /**
             * @description Text that was forgotten here may still be in the store's files, until the next erasure.
             * @default false
             */
            erasure_due: boolean;
        };
        /** @description What made a store's vectors. */
        EmbedderInfo: {
            /** @description `local`, a service's name, or `custom`. */
            provider: string;
            /** @description The model's name. */
            model: string;
            /**
             * Format: uint
             * @description The length of a vector.
             */
            dimension: number;
        };
        /** @description What is held in memory for a namespace. */
        CacheStats: {
            /** @description Whether the namespace is loaded. */
            loaded: boolean;
            /**
             * Format: uint
             * @description The memories that are loaded.
             */
            memories: number;
            /**
             * Format: uint
             * @description Roughly what they take up, with their index and graph.
             */
            bytes: number;
            /** @description False if the vectors are too many, and are searched on disk. */
            vectors_in_memory: boolean;
            /** @description Whether the vectors on disk have an index. One is built once they are searched there. */
            vectors_indexed: boolean;
            /**
             * Format: uint
             * @description The recent queries whose vectors are kept.
             */
            queries: number;
            /**
             * Format: uint
             * @description The budget for all namespaces.
             */
            budget_bytes: number;
            /** @description The models that are loaded. */
            models: string[];
            /**
             * Format: uint
             * @description Writes that are on disk and searchable, but not yet in the vector view.
             */
            pending_changes: number;
        };
        /** @description What an import did. */
        Imported: {
            /**
             * Format: uint
             * @description Memories that were stored.
             */
            imported: number;
            /**
             * Format: uint
             * @description Memories whose id was taken, or that were stored already.
             */
            skipped: number;
            /**
             * Format: uint
             * @description Turns of conversations that were left out because they had been forgotten or changed, or were said while
             *     capture was off.
             */
            withheld?: number;
            /**
             * Format: uint
             * @description Rows that could not be read.
             */
            rejected: number;
            /**
             * Format: uint
             * @description Entities, facts and other corrections to the graph that were recorded.
             */
            corrections: number;
            /** @description Why rows were rejected, for the first hundred of them, each with its line. */
            errors: string[];
        };
        Error: {
            error: {
                kind?: string;
                message?: string;
            };
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    list: {
        parameters: {
            query?: {
                namespace?: string;
                offset?: number;
                limit?: number;
                entities?: string[];
                entity_type?: string;
                pattern?: string;
                tags?: string[];
                exclude_tags?: string[];
                sessions?: string[];
                exclude_sessions?: string[];
                written_by?: string;
                project?: string;
                metadata?: Record<string, never>;
                since?: string;
                until?: string;
                as_of?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Listed"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    add: {
        parameters: {
            query?: {
                namespace?: string;
                defer?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    /**
                     * @description The text.
                     * @default
                     */
                    content?: string;
                    /**
                     * @description The caller's own id. A memory with one is never merged with another.
                     * @default null
                     */
                    id?: string | null;
                    /**
                     * Format: date-time
                     * @description When it was said; now by default.
                     * @default null
                     */
                    created_at?: string | null;
                    /**
                     * @description The speaker's time zone, for words such as "yesterday". By default it is the offset written in
                     *     `created_at`, or else the machine's.
                     * @default null
                     */
                    timezone?: string | null;
                    /**
                     * @description Labels to filter by.
                     * @default []
                     */
                    tags?: string[];
                    /**
                     * @description Who said it.
                     * @default null
                     */
                    speaker?: string | null;
                    /**
                     * @description The conversation that it is a turn of.
                     * @default null
                     */
                    session?: string | null;
                    /** @description Which side of a conversation with an agent it was captured from. */
                    role?: ("user" | "assistant") | null;
                    /** @description The project in which it was said. Without one it belongs to all. */
                    project?: string | null;
                    /**
                     * @description How much it matters in a briefing.
                     * @default medium
                     */
                    priority?: "low" | "medium" | "high";
                    /**
                     * Format: date-time
                     * @description When it leaves search and the graph.
                     * @default null
                     */
                    expires_at?: string | null;
                    /**
                     * Format: uint32
                     * @description The expiry, in days from now.
                     * @default null
                     */
                    ttl_days?: number | null;
                    /**
                     * @description The caller's own data.
                     * @default {}
                     */
                    metadata?: {
                        [key: string]: unknown;
                    };
                    /**
                     * @description The file that it came from.
                     * @default null
                     */
                    source?: {
                        /** @description The file. */
                        path: string;
                        /**
                         * Format: uint64
                         * @description Its first line, counted from 1.
                         */
                        start_line?: number | null;
                        /**
                         * Format: uint64
                         * @description Its last line.
                         */
                        end_line?: number | null;
                    } | null;
                    /**
                     * @description The client that stores it.
                     * @default null
                     */
                    written_by?: string | null;
                    /** @description Whose it is in Mem0's terms. Mem0's clients delete in bulk only the memories that have this. */
                    mem0_owner?: ("user" | "agent") | null;
                    /**
                     * @description Other times that it was said.
                     * @default []
                     */
                    said_at?: string[];
                    /** @description When each run of its sentences was written, for a note that comes from an export. */
                    sentence_times?: {
                        /**
                         * Format: uint
                         * @description Its first byte in the text.
                         */
                        start: number;
                        /**
                         * Format: date-time
                         * @description When it was written.
                         */
                        said_at: string;
                        /**
                         * Format: date-time
                         * @description For a task that was ticked then, when it had been written unticked.
                         */
                        open_since?: string | null;
                    }[];
                    /**
                     * Format: date-time
                     * @description When it was first stored, for a memory that comes from an export.
                     * @default null
                     */
                    stored_at?: string | null;
                    /**
                     * @description The ids of the memories that it replaces.
                     * @default []
                     */
                    supersedes?: string[];
                };
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Added"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    add_batch: {
        parameters: {
            query?: {
                namespace?: string;
                defer?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    memories: {
                        /**
                         * @description The text.
                         * @default
                         */
                        content?: string;
                        /**
                         * @description The caller's own id. A memory with one is never merged with another.
                         * @default null
                         */
                        id?: string | null;
                        /**
                         * Format: date-time
                         * @description When it was said; now by default.
                         * @default null
                         */
                        created_at?: string | null;
                        /**
                         * @description The speaker's time zone, for words such as "yesterday". By default it is the offset written in
                         *     `created_at`, or else the machine's.
                         * @default null
                         */
                        timezone?: string | null;
                        /**
                         * @description Labels to filter by.
                         * @default []
                         */
                        tags?: string[];
                        /**
                         * @description Who said it.
                         * @default null
                         */
                        speaker?: string | null;
                        /**
                         * @description The conversation that it is a turn of.
                         * @default null
                         */
                        session?: string | null;
                        /** @description Which side of a conversation with an agent it was captured from. */
                        role?: ("user" | "assistant") | null;
                        /** @description The project in which it was said. Without one it belongs to all. */
                        project?: string | null;
                        /**
                         * @description How much it matters in a briefing.
                         * @default medium
                         */
                        priority?: "low" | "medium" | "high";
                        /**
                         * Format: date-time
                         * @description When it leaves search and the graph.
                         * @default null
                         */
                        expires_at?: string | null;
                        /**
                         * Format: uint32
                         * @description The expiry, in days from now.
                         * @default null
                         */
                        ttl_days?: number | null;
                        /**
                         * @description The caller's own data.
                         * @default {}
                         */
                        metadata?: {
                            [key: string]: unknown;
                        };
                        /**
                         * @description The file that it came from.
                         * @default null
                         */
                        source?: {
                            /** @description The file. */
                            path: string;
                            /**
                             * Format: uint64
                             * @description Its first line, counted from 1.
                             */
                            start_line?: number | null;
                            /**
                             * Format: uint64
                             * @description Its last line.
                             */
                            end_line?: number | null;
                        } | null;
                        /**
                         * @description The client that stores it.
                         * @default null
                         */
                        written_by?: string | null;
                        /** @description Whose it is in Mem0's terms. Mem0's clients delete in bulk only the memories that have this. */
                        mem0_owner?: ("user" | "agent") | null;
                        /**
                         * @description Other times that it was said.
                         * @default []
                         */
                        said_at?: string[];
                        /** @description When each run of its sentences was written, for a note that comes from an export. */
                        sentence_times?: {
                            /**
                             * Format: uint
                             * @description Its first byte in the text.
                             */
                            start: number;
                            /**
                             * Format: date-time
                             * @description When it was written.
                             */
                            said_at: string;
                            /**
                             * Format: date-time
                             * @description For a task that was ticked then, when it had been written unticked.
                             */
                            open_since?: string | null;
                        }[];
                        /**
                         * Format: date-time
                         * @description When it was first stored, for a memory that comes from an export.
                         * @default null
                         */
                        stored_at?: string | null;
                        /**
                         * @description The ids of the memories that it replaces.
                         * @default []
                         */
                        supersedes?: string[];
                    }[];
                };
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        added: components["schemas"]["Added"][];
                    };
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    get: {
        parameters: {
            query?: {
                namespace?: string;
                counts_as_access?: boolean;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Memory"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    delete: {
        parameters: {
            query?: {
                namespace?: string;
                purge?: boolean;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forgotten"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    edit: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    /**
                     * @description The new text.
                     * @default null
                     */
                    content?: string | null;
                    /**
                     * @description The tags, in place of the present ones.
                     * @default null
                     */
                    tags?: string[] | null;
                    /**
                     * Format: uint32
                     * @description Days from now until it expires; 0 keeps it for ever.
                     * @default null
                     */
                    ttl_days?: number | null;
                    /**
                     * Format: date-time
                     * @description When it expires, in place of `ttl_days`.
                     * @default null
                     */
                    expires_at?: string | null;
                    /**
                     * @description The new priority.
                     * @default null
                     */
                    priority?: ("low" | "medium" | "high") | null;
                    /**
                     * @description The metadata, in place of the present one.
                     * @default null
                     */
                    metadata?: {
                        [key: string]: unknown;
                    } | null;
                };
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Memory"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    history: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        versions: components["schemas"]["Version"][];
                    };
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    redact: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    /** @description The text to remove, exactly as it is written. */
                    remove: string;
                };
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Redacted"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    prune: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": Record<string, never>;
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        /** Format: uint */
                        deleted: number;
                    };
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    forget: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    /**
                     * @description The one with this id.
                     * @default null
                     */
                    id?: string | null;
                    /**
                     * @description Those with this tag.
                     * @default null
                     */
                    tag?: string | null;
                    /**
                     * @description Those that mention this entity, or that it said. Alone, also the corrections that name it.
                     * @default null
                     */
                    entity?: string | null;
                    /**
                     * @description Those that this client stored.
                     * @default null
                     */
                    written_by?: string | null;
                    /**
                     * @description The turns of this conversation.
                     * @default null
                     */
                    session?: string | null;
                    /**
                     * @description Those of this project.
                     * @default null
                     */
                    project?: string | null;
                    /**
                     * @description Those that came from this file, or from a file in this folder, by its whole path.
                     * @default null
                     */
                    file?: string | null;
                    /**
                     * @description With no other condition, the whole namespace and its corrections.
                     * @default false
                     */
                    all?: boolean;
                    /**
                     * @description Erase them from the store's files before returning, not a few minutes later.
                     * @default false
                     */
                    purge?: boolean;
                };
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forgotten"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    deduplicate: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    /**
                     * Format: float
                     * @description The least cosine between two duplicates; 0.85 by default.
                     */
                    threshold?: number | null;
                    /**
                     * @description Fold each group into one memory, whose history keeps the other texts.
                     * @default false
                     */
                    merge?: boolean;
                };
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        groups: components["schemas"]["DuplicateGroup"][];
                    };
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    search: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    /**
                     * @description A question, or keywords.
                     * @default
                     */
                    query?: string;
                    /**
                     * Format: uint
                     * @description The most results; 10 by default.
                     * @default 10
                     */
                    top_k?: number;
                    /**
                     * @description Only memories that mention all of these, by name or id.
                     * @default []
                     */
                    entities?: string[];
                    /**
                     * @description Only memories that mention an entity of this type.
                     * @default null
                     */
                    entity_type?: string | null;
                    /**
                     * @description Only memories reached by this SPARQL graph pattern, which binds `?entity` or `?memory`.
                     * @default null
                     */
                    pattern?: string | null;
                    /**
                     * @description A pattern like that one, whose memories get the whole `path` factor.
                     * @default null
                     */
                    boost?: string | null;
                    /**
                     * @description Only memories with any of these tags.
                     * @default []
                     */
                    tags?: string[];
                    /**
                     * @description No memory with any of these tags.
                     * @default []
                     */
                    exclude_tags?: string[];
                    /**
                     * @description Only turns of any of these sessions.
                     * @default []
                     */
                    sessions?: string[];
                    /**
                     * @description No turn of these sessions.
                     * @default []
                     */
                    exclude_sessions?: string[];
                    /**
                     * @description Only memories that this client stored.
                     * @default null
                     */
                    written_by?: string | null;
                    /**
                     * @description Ask from within this project. Of other projects' memories, only the sentences that users said of themselves
                     *     are found.
                     * @default null
                     */
                    project?: string | null;
                    /**
                     * @description Only memories whose metadata has all of these fields and values.
                     * @default {}
                     */
                    metadata?: {
                        [key: string]: unknown;
                    };
                    /**
                     * Format: date-time
                     * @description Only what was said at this time or later.
                     * @default null
                     */
                    since?: string | null;
                    /**
                     * Format: date-time
                     * @description Only what was said at this time or earlier.
                     * @default null
                     */
                    until?: string | null;
                    /**
                     * Format: date-time
                     * @description Ask as if it were then: later memories are hidden, and facts are those that held.
                     * @default null
                     */
                    as_of?: string | null;
                    /**
                     * Format: float
                     * @description Only results that score at least this.
                     * @default 0
                     */
                    min_score?: number;
                    /**
                     * @description In place of the store's weights.
                     * @default null
                     */
                    weights?: {
                        /**
                         * Format: float
                         * @description Closeness in meaning.
                         */
                        semantic: number;
                        /**
                         * Format: float
                         * @description Shared words, by BM25.
                         */
                        keyword: number;
                        /**
                         * Format: float
                         * @description Shared entities, rare ones counting more.
                         */
                        entity: number;
                        /**
                         * Format: float
                         * @description Reachability through the graph, from the question's entities and the best hits.
                         */
                        path: number;
                        /**
                         * Format: float
                         * @description Fit with the time that the question asks about; otherwise, being current.
                         */
                        recency: number;
                        /**
                         * Format: float
                         * @description How often the memory was used.
                         */
                        frequency: number;
                    } | null;
                    /**
                     * @description Blend in the cross-encoder.
                     * @default false
                     */
                    rerank?: boolean;
                    /**
                     * @description Go through the summaries first, and favour the memories that the best of them point to.
                     * @default false
                     */
                    coarse?: boolean;
                    /**
                     * @description Say how each score came about.
                     * @default false
                     */
                    explain?: boolean;
                    /**
                     * @description Whether the first result counts as used; true by default.
                     * @default true
                     */
                    counts_as_access?: boolean;
                };
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        results: components["schemas"]["Hit"][];
                    };
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    find: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    /**
                     * @description A question, or keywords.
                     * @default
                     */
                    query?: string;
                    /**
                     * Format: uint
                     * @description The most results; 10 by default.
                     * @default 10
                     */
                    top_k?: number;
                    /**
                     * @description Only memories that mention all of these, by name or id.
                     * @default []
                     */
                    entities?: string[];
                    /**
                     * @description Only memories that mention an entity of this type.
                     * @default null
                     */
                    entity_type?: string | null;
                    /**
                     * @description Only memories reached by this SPARQL graph pattern, which binds `?entity` or `?memory`.
                     * @default null
                     */
                    pattern?: string | null;
                    /**
                     * @description A pattern like that one, whose memories get the whole `path` factor.
                     * @default null
                     */
                    boost?: string | null;
                    /**
                     * @description Only memories with any of these tags.
                     * @default []
                     */
                    tags?: string[];
                    /**
                     * @description No memory with any of these tags.
                     * @default []
                     */
                    exclude_tags?: string[];
                    /**
                     * @description Only turns of any of these sessions.
                     * @default []
                     */
                    sessions?: string[];
                    /**
                     * @description No turn of these sessions.
                     * @default []
                     */
                    exclude_sessions?: string[];
                    /**
                     * @description Only memories that this client stored.
                     * @default null
                     */
                    written_by?: string | null;
                    /**
                     * @description Ask from within this project. Of other projects' memories, only the sentences that users said of themselves
                     *     are found.
                     * @default null
                     */
                    project?: string | null;
                    /**
                     * @description Only memories whose metadata has all of these fields and values.
                     * @default {}
                     */
                    metadata?: {
                        [key: string]: unknown;
                    };
                    /**
                     * Format: date-time
                     * @description Only what was said at this time or later.
                     * @default null
                     */
                    since?: string | null;
                    /**
                     * Format: date-time
                     * @description Only what was said at this time or earlier.
                     * @default null
                     */
                    until?: string | null;
                    /**
                     * Format: date-time
                     * @description Ask as if it were then: later memories are hidden, and facts are those that held.
                     * @default null
                     */
                    as_of?: string | null;
                    /**
                     * Format: float
                     * @description Only results that score at least this.
                     * @default 0
                     */
                    min_score?: number;
                    /**
                     * @description In place of the store's weights.
                     * @default null
                     */
                    weights?: {
                        /**
                         * Format: float
                         * @description Closeness in meaning.
                         */
                        semantic: number;
                        /**
                         * Format: float
                         * @description Shared words, by BM25.
                         */
                        keyword: number;
                        /**
                         * Format: float
                         * @description Shared entities, rare ones counting more.
                         */
                        entity: number;
                        /**
                         * Format: float
                         * @description Reachability through the graph, from the question's entities and the best hits.
                         */
                        path: number;
                        /**
                         * Format: float
                         * @description Fit with the time that the question asks about; otherwise, being current.
                         */
                        recency: number;
                        /**
                         * Format: float
                         * @description How often the memory was used.
                         */
                        frequency: number;
                    } | null;
                    /**
                     * @description Blend in the cross-encoder.
                     * @default false
                     */
                    rerank?: boolean;
                    /**
                     * @description Go through the summaries first, and favour the memories that the best of them point to.
                     * @default false
                     */
                    coarse?: boolean;
                    /**
                     * @description Say how each score came about.
                     * @default false
                     */
                    explain?: boolean;
                    /**
                     * @description Whether the first result counts as used; true by default.
                     * @default true
                     */
                    counts_as_access?: boolean;
                };
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        result: components["schemas"]["Hit"] | null;
                    };
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    ask: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    /**
                     * @description A question, or keywords.
                     * @default
                     */
                    query?: string;
                    /**
                     * Format: uint
                     * @description The most results; 10 by default.
                     * @default 10
                     */
                    top_k?: number;
                    /**
                     * @description Only memories that mention all of these, by name or id.
                     * @default []
                     */
                    entities?: string[];
                    /**
                     * @description Only memories that mention an entity of this type.
                     * @default null
                     */
                    entity_type?: string | null;
                    /**
                     * @description Only memories reached by this SPARQL graph pattern, which binds `?entity` or `?memory`.
                     * @default null
                     */
                    pattern?: string | null;
                    /**
                     * @description A pattern like that one, whose memories get the whole `path` factor.
                     * @default null
                     */
                    boost?: string | null;
                    /**
                     * @description Only memories with any of these tags.
                     * @default []
                     */
                    tags?: string[];
                    /**
                     * @description No memory with any of these tags.
                     * @default []
                     */
                    exclude_tags?: string[];
                    /**
                     * @description Only turns of any of these sessions.
                     * @default []
                     */
                    sessions?: string[];
                    /**
                     * @description No turn of these sessions.
                     * @default []
                     */
                    exclude_sessions?: string[];
                    /**
                     * @description Only memories that this client stored.
                     * @default null
                     */
                    written_by?: string | null;
                    /**
                     * @description Ask from within this project. Of other projects' memories, only the sentences that users said of themselves
                     *     are found.
                     * @default null
                     */
                    project?: string | null;
                    /**
                     * @description Only memories whose metadata has all of these fields and values.
                     * @default {}
                     */
                    metadata?: {
                        [key: string]: unknown;
                    };
                    /**
                     * Format: date-time
                     * @description Only what was said at this time or later.
                     * @default null
                     */
                    since?: string | null;
                    /**
                     * Format: date-time
                     * @description Only what was said at this time or earlier.
                     * @default null
                     */
                    until?: string | null;
                    /**
                     * Format: date-time
                     * @description Ask as if it were then: later memories are hidden, and facts are those that held.
                     * @default null
                     */
                    as_of?: string | null;
                    /**
                     * Format: float
                     * @description Only results that score at least this.
                     * @default 0
                     */
                    min_score?: number;
                    /**
                     * @description In place of the store's weights.
                     * @default null
                     */
                    weights?: {
                        /**
                         * Format: float
                         * @description Closeness in meaning.
                         */
                        semantic: number;
                        /**
                         * Format: float
                         * @description Shared words, by BM25.
                         */
                        keyword: number;
                        /**
                         * Format: float
                         * @description Shared entities, rare ones counting more.
                         */
                        entity: number;
                        /**
                         * Format: float
                         * @description Reachability through the graph, from the question's entities and the best hits.
                         */
                        path: number;
                        /**
                         * Format: float
                         * @description Fit with the time that the question asks about; otherwise, being current.
                         */
                        recency: number;
                        /**
                         * Format: float
                         * @description How often the memory was used.
                         */
                        frequency: number;
                    } | null;
                    /**
                     * @description Blend in the cross-encoder.
                     * @default false
                     */
                    rerank?: boolean;
                    /**
                     * @description Go through the summaries first, and favour the memories that the best of them point to.
                     * @default false
                     */
                    coarse?: boolean;
                    /**
                     * @description Say how each score came about.
                     * @default false
                     */
                    explain?: boolean;
                    /**
                     * @description Whether the first result counts as used; true by default.
                     * @default true
                     */
                    counts_as_access?: boolean;
                };
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Answer"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    context: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    /**
                     * Format: uint
                     * @description The budget; 1000 by default.
                     */
                    max_tokens?: number | null;
                    /** @description Another place for the query and its filters. */
                    search?: {
                        /**
                         * @description A question, or keywords.
                         * @default
                         */
                        query?: string;
                        /**
                         * Format: uint
                         * @description The most results; 10 by default.
                         * @default 10
                         */
                        top_k?: number;
                        /**
                         * @description Only memories that mention all of these, by name or id.
                         * @default []
                         */
                        entities?: string[];
                        /**
                         * @description Only memories that mention an entity of this type.
                         * @default null
                         */
                        entity_type?: string | null;
                        /**
                         * @description Only memories reached by this SPARQL graph pattern, which binds `?entity` or `?memory`.
                         * @default null
                         */
                        pattern?: string | null;
                        /**
                         * @description A pattern like that one, whose memories get the whole `path` factor.
                         * @default null
                         */
                        boost?: string | null;
                        /**
                         * @description Only memories with any of these tags.
                         * @default []
                         */
                        tags?: string[];
                        /**
                         * @description No memory with any of these tags.
                         * @default []
                         */
                        exclude_tags?: string[];
                        /**
                         * @description Only turns of any of these sessions.
                         * @default []
                         */
                        sessions?: string[];
                        /**
                         * @description No turn of these sessions.
                         * @default []
                         */
                        exclude_sessions?: string[];
                        /**
                         * @description Only memories that this client stored.
                         * @default null
                         */
                        written_by?: string | null;
                        /**
                         * @description Ask from within this project. Of other projects' memories, only the sentences that users said of themselves
                         *     are found.
                         * @default null
                         */
                        project?: string | null;
                        /**
                         * @description Only memories whose metadata has all of these fields and values.
                         * @default {}
                         */
                        metadata?: {
                            [key: string]: unknown;
                        };
                        /**
                         * Format: date-time
                         * @description Only what was said at this time or later.
                         * @default null
                         */
                        since?: string | null;
                        /**
                         * Format: date-time
                         * @description Only what was said at this time or earlier.
                         * @default null
                         */
                        until?: string | null;
                        /**
                         * Format: date-time
                         * @description Ask as if it were then: later memories are hidden, and facts are those that held.
                         * @default null
                         */
                        as_of?: string | null;
                        /**
                         * Format: float
                         * @description Only results that score at least this.
                         * @default 0
                         */
                        min_score?: number;
                        /**
                         * @description In place of the store's weights.
                         * @default null
                         */
                        weights?: {
                            /**
                             * Format: float
                             * @description Closeness in meaning.
                             */
                            semantic: number;
                            /**
                             * Format: float
                             * @description Shared words, by BM25.
                             */
                            keyword: number;
                            /**
                             * Format: float
                             * @description Shared entities, rare ones counting more.
                             */
                            entity: number;
                            /**
                             * Format: float
                             * @description Reachability through the graph, from the question's entities and the best hits.
                             */
                            path: number;
                            /**
                             * Format: float
                             * @description Fit with the time that the question asks about; otherwise, being current.
                             */
                            recency: number;
                            /**
                             * Format: float
                             * @description How often the memory was used.
                             */
                            frequency: number;
                        } | null;
                        /**
                         * @description Blend in the cross-encoder.
                         * @default false
                         */
                        rerank?: boolean;
                        /**
                         * @description Go through the summaries first, and favour the memories that the best of them point to.
                         * @default false
                         */
                        coarse?: boolean;
                        /**
                         * @description Say how each score came about.
                         * @default false
                         */
                        explain?: boolean;
                        /**
                         * @description Whether the first result counts as used; true by default.
                         * @default true
                         */
                        counts_as_access?: boolean;
                    } | null;
                    /**
                     * @description A question, or keywords.
                     * @default
                     */
                    query?: string;
                    /**
                     * Format: uint
                     * @description The most results; 10 by default.
                     * @default 10
                     */
                    top_k?: number;
                    /**
                     * @description Only memories that mention all of these, by name or id.
                     * @default []
                     */
                    entities?: string[];
                    /**
                     * @description Only memories that mention an entity of this type.
                     * @default null
                     */
                    entity_type?: string | null;
                    /**
                     * @description Only memories reached by this SPARQL graph pattern, which binds `?entity` or `?memory`.
                     * @default null
                     */
                    pattern?: string | null;
                    /**
                     * @description A pattern like that one, whose memories get the whole `path` factor.
                     * @default null
                     */
                    boost?: string | null;
                    /**
                     * @description Only memories with any of these tags.
                     * @default []
                     */
                    tags?: string[];
                    /**
                     * @description No memory with any of these tags.
                     * @default []
                     */
                    exclude_tags?: string[];
                    /**
                     * @description Only turns of any of these sessions.
                     * @default []
                     */
                    sessions?: string[];
                    /**
                     * @description No turn of these sessions.
                     * @default []
                     */
                    exclude_sessions?: string[];
                    /**
                     * @description Only memories that this client stored.
                     * @default null
                     */
                    written_by?: string | null;
                    /**
                     * @description Ask from within this project. Of other projects' memories, only the sentences that users said of themselves
                     *     are found.
                     * @default null
                     */
                    project?: string | null;
                    /**
                     * @description Only memories whose metadata has all of these fields and values.
                     * @default {}
                     */
                    metadata?: {
                        [key: string]: unknown;
                    };
                    /**
                     * Format: date-time
                     * @description Only what was said at this time or later.
                     * @default null
                     */
                    since?: string | null;
                    /**
                     * Format: date-time
                     * @description Only what was said at this time or earlier.
                     * @default null
                     */
                    until?: string | null;
                    /**
                     * Format: date-time
                     * @description Ask as if it were then: later memories are hidden, and facts are those that held.
                     * @default null
                     */
                    as_of?: string | null;
                    /**
                     * Format: float
                     * @description Only results that score at least this.
                     * @default 0
                     */
                    min_score?: number;
                    /**
                     * @description In place of the store's weights.
                     * @default null
                     */
                    weights?: {
                        /**
                         * Format: float
                         * @description Closeness in meaning.
                         */
                        semantic: number;
                        /**
                         * Format: float
                         * @description Shared words, by BM25.
                         */
                        keyword: number;
                        /**
                         * Format: float
                         * @description Shared entities, rare ones counting more.
                         */
                        entity: number;
                        /**
                         * Format: float
                         * @description Reachability through the graph, from the question's entities and the best hits.
                         */
                        path: number;
                        /**
                         * Format: float
                         * @description Fit with the time that the question asks about; otherwise, being current.
                         */
                        recency: number;
                        /**
                         * Format: float
                         * @description How often the memory was used.
                         */
                        frequency: number;
                    } | null;
                    /**
                     * @description Blend in the cross-encoder.
                     * @default false
                     */
                    rerank?: boolean;
                    /**
                     * @description Go through the summaries first, and favour the memories that the best of them point to.
                     * @default false
                     */
                    coarse?: boolean;
                    /**
                     * @description Say how each score came about.
                     * @default false
                     */
                    explain?: boolean;
                    /**
                     * @description Whether the first result counts as used; true by default.
                     * @default true
                     */
                    counts_as_access?: boolean;
                };
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Context"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    extract: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    /**
                     * @description The text.
                     * @default
                     */
                    text?: string;
                    /**
                     * Format: date-time
                     * @description When it was said, for relative dates; now by default.
                     * @default null
                     */
                    at?: string | null;
                    /**
                     * @description The speaker's time zone. By default it is the offset written in `at`, or else the machine's.
                     * @default null
                     */
                    timezone?: string | null;
                    /**
                     * @description Who said it.
                     * @default null
                     */
                    speaker?: string | null;
                };
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Extraction"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    facts: {
        parameters: {
            query?: {
                namespace?: string;
                entity?: string;
                predicate?: string;
                as_of?: string;
                all?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        facts: components["schemas"]["Fact"][];
                    };
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    assert_fact: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    /** @description A name or an id. */
                    subject: string;
                    /** @description A predicate of the vocabulary, an attribute's noun, or any verb. */
                    predicate: string;
                    /** @description A name, an id, a value, a clause, or for `born_on` and its like a date. */
                    object: string;
                    /**
                     * @description The object is a value, although it could be a name, as "dark" could.
                     * @default false
                     */
                    literal?: boolean;
                    /**
                     * Format: date-time
                     * @description From when; now by default.
                     * @default null
                     */
                    at?: string | null;
                    /**
                     * @description The time zone of `at`. By default it is the offset written there, or else the machine's.
                     * @default null
                     */
                    timezone?: string | null;
                    /**
                     * @description For a retraction, in place of `at`: it was never true, so what has been said of it so far counts
                     *     for nothing.
                     * @default false
                     */
                    never?: boolean;
                    /**
                     * @description For an assertion: on whose word, such as an outlet or a URL.
                     * @default null
                     */
                    source?: string | null;
                };
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        facts: components["schemas"]["Fact"][];
                    };
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    retract_fact: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    /** @description A name or an id. */
                    subject: string;
                    /** @description A predicate of the vocabulary, an attribute's noun, or any verb. */
                    predicate: string;
                    /** @description A name, an id, a value, a clause, or for `born_on` and its like a date. */
                    object: string;
                    /**
                     * @description The object is a value, although it could be a name, as "dark" could.
                     * @default false
                     */
                    literal?: boolean;
                    /**
                     * Format: date-time
                     * @description From when; now by default.
                     * @default null
                     */
                    at?: string | null;
                    /**
                     * @description The time zone of `at`. By default it is the offset written there, or else the machine's.
                     * @default null
                     */
                    timezone?: string | null;
                    /**
                     * @description For a retraction, in place of `at`: it was never true, so what has been said of it so far counts
                     *     for nothing.
                     * @default false
                     */
                    never?: boolean;
                    /**
                     * @description For an assertion: on whose word, such as an outlet or a URL.
                     * @default null
                     */
                    source?: string | null;
                };
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        facts: components["schemas"]["Fact"][];
                    };
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    knowledge_graph: {
        parameters: {
            query?: {
                namespace?: string;
                entity_type?: string;
                entity_name?: string;
                relationship_type?: string;
                around?: string;
                memory?: string;
                mentions?: boolean;
                as_of?: string;
                ever?: boolean;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["KnowledgeGraph"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    find_connections: {
        parameters: {
            query: {
                namespace?: string;
                from: string;
                to?: string;
                max_depth?: number;
                limit?: number;
                as_of?: string;
                ever?: boolean;
                predicates?: string[];
                min_confidence?: number;
                avoid?: string[];
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Paths"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    entity: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path: {
                entity: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Entity"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    timeline: {
        parameters: {
            query?: {
                namespace?: string;
                since?: string;
            };
            header?: never;
            path: {
                entity: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        events: components["schemas"]["Event"][];
                    };
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    change_entity: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path: {
                entity: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": {
                    merge_into: string;
                } | {
                    split_alias: string;
                } | {
                    split_memories: {
                        /** @description The memories' ids. */
                        ids: string[];
                        /** @description The name of what they mention instead. */
                        name: string;
                    };
                } | {
                    rename: string;
                } | {
                    retype: string;
                } | {
                    alias: string;
                } | {
                    distinct_from: string;
                };
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Entity"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    events: {
        parameters: {
            query?: {
                namespace?: string;
                entity?: string;
                since?: string;
                until?: string;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Timeline"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    central: {
        parameters: {
            query?: {
                namespace?: string;
                by?: "pagerank" | "degree" | "betweenness";
                as_of?: string;
                ever?: boolean;
                mentions?: boolean;
                predicates?: string[];
                min_confidence?: number;
                entity_type?: string;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Central"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    clusters: {
        parameters: {
            query?: {
                namespace?: string;
                as_of?: string;
                ever?: boolean;
                mentions?: boolean;
                predicates?: string[];
                min_confidence?: number;
                entity_type?: string;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Clusters"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    changes: {
        parameters: {
            query?: {
                namespace?: string;
                from?: string;
                to?: string;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Changes"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    review: {
        parameters: {
            query?: {
                namespace?: string;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Review"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    corrections: {
        parameters: {
            query?: {
                namespace?: string;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        corrections: components["schemas"]["Corrected"][];
                    };
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    undo: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path: {
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Corrected"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    namespaces: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Namespaces"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    stats: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Stats"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    revision: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": {
                        revision: string;
                    };
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    cache_stats: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CacheStats"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    warm: {
        parameters: {
            query?: {
                namespace?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": Record<string, never>;
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CacheStats"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    export: {
        parameters: {
            query?: {
                namespace?: string;
                format?: string;
                include_history?: boolean;
                as_of?: string;
                ever?: boolean;
                mentions?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "*/*": string;
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
    import: {
        parameters: {
            query?: {
                namespace?: string;
                defer?: boolean;
                conflict?: "skip" | "overwrite" | "new";
                name?: string;
                format?: "jsonl" | "json" | "csv" | "text" | "markdown" | "sqlite" | "turtle" | "ntriples" | "nquads" | "trig" | "rdfxml" | "jsonld" | "vcard" | "transcript" | "zip";
                date_order?: "dmy" | "mdy";
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "*/*": string;
            };
        };
        responses: {
            /** @description Done */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Imported"];
                };
            };
            /** @description The cause and the remedy */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Error"];
                };
            };
        };
    };
}
