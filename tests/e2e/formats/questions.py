"""Reads, as JSON: a kind, a table and a request. An archive holds each with its answer.

So a later build is asked what an archive's own build was asked, with that build's tokens.
"""

import hashlib
import json

from google.protobuf.json_format import MessageToDict

from backup.contents import contents, exact
from harness.client import Table, now_ms, sleep_past


def brief(text):
    return text if len(text) < 200 else hashlib.sha256(text.encode()).hexdigest()


def briefly(rows):
    return [[brief(row.key), brief(exact(row))] for row in rows]


def observe(client):
    """Every table's definition, versions and rows, as JSON would give them back."""
    seen = {
        name: [MessageToDict(definition), versions, [[*row[:-1], brief(row[-1])] for row in rows]]
        for name, (definition, versions, rows) in contents(client).items()
    }
    return json.loads(json.dumps(seen, default=bytes.hex))


def watch(table, clock, **request):
    """The responses, until they have all that was committed before now."""
    began_ms = clock.now_ms()
    sleep_past(now_ms())
    stream = table.call("Watch", **request)
    responses = [next(stream)]
    while responses[-1].complete_ms <= began_ms:
        responses.append(next(stream))
    stream.cancel()
    return responses


def changes_of(responses):
    """Slots take turns in no fixed order."""
    return sorted(
        [c.commit_us, r.version.version, c.kind, c.identity.hex(), c.time_ms, c.generation, *row]
        for r in responses
        for c, row in zip(r.changes, briefly(c.row for c in r.changes), strict=True)
    )


def answer(client, clock, kind, name, request):
    table = Table(client, name)
    match kind:
        case "QuerySequence":
            return [briefly(sequence.rows) for sequence in table.query(**request)]
        case "QueryIndex":
            return sorted(briefly(row for p in table.index_pages(**request) for row in p.rows))
        case "Scan":
            return briefly(row for page in table.call("Scan", **request) for row in page.rows)
        case "Watch":
            responses = watch(table, clock, **request)
            return {
                "snapshots_begun": sum(response.snapshot_begins for response in responses),
                "snapshots_ended": sum(response.snapshot_ends for response in responses),
                "changes": changes_of(responses),
            }
    raise ValueError(kind)


def record(client, clock, questions):
    return [[question, answer(client, clock, *question)] for question in questions]


def check_answers(client, clock, recorded):
    assert recorded
    for question, expected in recorded:
        assert answer(client, clock, *question) == expected, question
