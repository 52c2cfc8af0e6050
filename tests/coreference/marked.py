"""Passages with their mentions marked as `[words]a`: equal letters corefer, and different letters do not."""

import re

_MARK = re.compile(r"\[([^\[\]]+)\]([a-z])")


def unmark(marked):
    text, spans, position = "", [], 0
    for match in _MARK.finditer(marked):
        text += marked[position : match.start()]
        spans.append((len(text), len(text) + len(match[1]), match[2]))
        text += match[1]
        position = match.end()
    return text + marked[position:], spans


def grouping(spans, clusters):
    """The marked mentions as the clusters group them, and as their letters do. Spans must match exactly."""
    owners = {(m.start, m.end): number for number, cluster in enumerate(clusters) for m in cluster.mentions}
    found, wanted = {}, {}
    for start, end, letter in spans:
        found.setdefault(owners.get((start, end), (start, end)), []).append(start)
        wanted.setdefault(letter, []).append(start)
    return sorted(found.values()), sorted(wanted.values())
