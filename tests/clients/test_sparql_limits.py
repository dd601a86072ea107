"""A query that is over a limit, or whose client has gone, is stopped, and all else carries on."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import pytest
from harness import column, ok, wait_until

NAMESPACE = "sparql-limits"
# Far past the tests' deadline, so that only the limit under test can stop a query in time.
FOR_EVER = 3600


def product(count):
    return " ".join(f"?s{n} ?p{n} ?o{n} ." for n in range(count))


def endless(depth):
    """Loops within loops over every triple, which never find a match and hold next to no memory."""
    inner = "RAND() > 2" if depth == 1 else f"EXISTS {{ {endless(depth - 1)} }}"
    return f"?s{depth} ?p{depth} ?o{depth} FILTER(RAND() > 2 || {inner})"


RUNAWAY = f"ASK {{ {endless(8)} }}"


@pytest.fixture(scope="module", autouse=True)
def memories(server):
    server.add(NAMESPACE, *(f"Parcel {number} has arrived." for number in range(20)))


def is_querying(server):
    for name in Path(f"/proc/{server.process.pid}/task").glob("*/comm"):
        with suppress(OSError):
            if name.read_text().strip() == "sparql":
                return True
    return False


def assert_searches(server):
    assert ok(server.http.post("/api/search", json={"namespace": NAMESPACE, "query": "parcel"}))["results"]


def assert_recovered(server):
    wait_until(lambda: not is_querying(server), "the query's thread ends")
    assert column(server.sparql(NAMESPACE, "SELECT (COUNT(*) AS ?n) { ?m a ml:Memory }"), "n") == ["20"]


def assert_stopped(server, reply, setting):
    assert reply.status_code == 400 and setting in reply.text, reply.text[:500]
    assert_recovered(server)


def test_a_runaway_cross_product_is_stopped_while_searches_keep_answering(server, limits):
    limits(sparql_seconds=2, sparql_mb=256)
    with ThreadPoolExecutor() as pool:
        runaway = pool.submit(server.sparql, NAMESPACE, f"SELECT (COUNT(*) AS ?n) {{ {product(8)} }}")
        assert_searches(server)
        while not runaway.done():
            assert_searches(server)
    assert_stopped(server, runaway.result(), "limits.sparql_")


def test_a_slow_query_is_stopped_at_the_time_limit(server, limits):
    limits(sparql_seconds=1, sparql_mb=8)
    assert_stopped(server, server.sparql(NAMESPACE, RUNAWAY), "sparql_seconds")


def test_a_query_holds_nothing_up_and_ends_when_its_client_leaves(server, limits):
    limits(sparql_seconds=FOR_EVER)
    with socket.create_connection(server.address) as client:
        target = f"/sparql/{NAMESPACE}?{urlencode({'query': RUNAWAY})}"
        client.sendall(f"GET {target} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        wait_until(lambda: is_querying(server), "the query starts")
        assert_searches(server)
        [id] = server.add(NAMESPACE, "A letter has arrived.")
        ok(server.http.delete(f"/api/memories/{id}", params={"namespace": NAMESPACE}))
        assert ok(server.sparql(NAMESPACE, "ASK { ?s ?p ?o }"))["boolean"]
        assert is_querying(server)
    assert_recovered(server)


def test_an_erasure_does_not_wait_for_a_query(server, limits):
    limits(sparql_seconds=FOR_EVER)
    [id] = server.add("sparql-erasure", "The safe opens with quince-paste.")
    assert ok(server.sparql("sparql-erasure", "ASK { ?m schema:text ?text }"))["boolean"]
    with socket.create_connection(server.address) as client:
        target = f"/sparql/{NAMESPACE}?{urlencode({'query': RUNAWAY})}"
        client.sendall(f"GET {target} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        wait_until(lambda: is_querying(server), "the query starts")
        before = set(server.store.path.glob("views/*/graphs/shared-*"))
        server.store.json("forget", "--id", id, "--purge", "--namespace", "sparql-erasure")
        assert is_querying(server)
        assert before and before.isdisjoint(server.store.path.glob("views/*/graphs/shared-*"))
        assert len(list(server.store.path.glob("views/*/graphs/shared-*"))) == 1
    assert_recovered(server)


SLOW_TO_PLAN = {
    "alternatives": f"?memory ?p ?o FILTER({' || '.join(f'?o = {n}' for n in range(3000))})",
    "chain": "?memory ?p ?v0 . " + " . ".join(f"?v{n} ml:next ?v{n + 1}" for n in range(400)),
    "path": f"?memory ({'/'.join(['ml:next'] * 60)})* ?o . ?o ?p ?z",
}


@pytest.mark.parametrize("name", SLOW_TO_PLAN)
def test_a_query_that_is_slow_to_plan_is_refused(server, limits, name):
    limits(sparql_seconds=FOR_EVER)
    assert_stopped(server, server.sparql(NAMESPACE, f"ASK {{ {SLOW_TO_PLAN[name]} }}"), "too large to plan")
    searched = server.store.run("search", "parcel", "--namespace", NAMESPACE, "--where", SLOW_TO_PLAN[name])
    assert searched.returncode == 1 and "too large to plan" in searched.stderr


def test_a_query_ends_when_its_mcp_call_is_cancelled(server, limits, connection):
    limits(sparql_seconds=FOR_EVER)
    arguments = {"user_id": NAMESPACE, "query": RUNAWAY}
    call = connection.portal.start_task_soon(connection.client.call_tool, "sparql_query", arguments)
    wait_until(lambda: is_querying(server), "the query starts")
    assert call.cancel()
    assert_recovered(server)


def growing(step, times):
    binds = " ".join(f"BIND({step.replace('?x', f'?x{n}')} AS ?x{n + 1})" for n in range(times))
    return f'SELECT (STRLEN(?x{times}) AS ?n) {{ BIND("aaaaaaaaaaaaaaaa" AS ?x0) {binds} }}'


HUNGRY = {
    "hash join": f"SELECT (COUNT(*) AS ?n) {{ {{ SELECT * {{ {product(4)} }} }} {{ SELECT * {{ {product(4)} }} }} }}",
    "order": f"SELECT * {{ {product(5)} }} ORDER BY ?o0 ?o4",
    "distinct": f"SELECT (COUNT(DISTINCT *) AS ?n) {{ {product(5)} }}",
    "group_concat": f"SELECT (STRLEN(GROUP_CONCAT(STR(?s0))) AS ?n) {{ {product(5)} }}",
    "concat": growing("CONCAT(?x, ?x, ?x, ?x)", 13),
    "replace": growing('REPLACE(?x, "a", ?x)', 3),
}


@pytest.mark.parametrize("name", HUNGRY)
def test_a_hungry_query_is_stopped_at_the_memory_limit(server, limits, name):
    limits(sparql_seconds=FOR_EVER, sparql_mb=8)
    assert_stopped(server, server.sparql(NAMESPACE, HUNGRY[name]), "sparql_mb")


def test_too_many_rows_are_an_error_not_a_short_answer(server, limits):
    limits(sparql_rows=10)
    assert len(column(server.sparql(NAMESPACE, "SELECT ?s { ?s ?p ?o } LIMIT 10"), "s")) == 10
    assert_stopped(server, server.sparql(NAMESPACE, "SELECT ?s { ?s ?p ?o } LIMIT 11"), "sparql_rows")
    assert_stopped(server, server.sparql(NAMESPACE, "CONSTRUCT WHERE { ?s ?p ?o }"), "sparql_rows")


def test_an_oversized_product_of_values_is_refused(server):
    numbers = " ".join(map(str, range(100)))
    tables = " ".join(f"VALUES ?v{n} {{ {numbers} }}" for n in range(6))
    assert_stopped(server, server.sparql(NAMESPACE, f"SELECT (COUNT(*) AS ?n) {{ {tables} }}"), "sparql_rows")
