from textseam.text.parsing import parse_text


def shape(text):
    """Each sentence, after H for a heading, G if it is glued, and P if it starts a paragraph."""
    document = parse_text(text)
    flags = zip(document.is_heading, document.is_glued, document.starts_paragraph, strict=True)
    return [
        ("H" * heading + "G" * glued + "P" * paragraph, sentence)
        for (heading, glued, paragraph), sentence in zip(
            (map(int, row) for row in flags), document.sentences, strict=True
        )
    ]


def test_headings():
    assert shape("# 1. Start. Here\nSome text.\n## Next\n#hashtag\n\nOld style\n=====\nMore.") == [
        ("H", "# 1. Start. Here"),
        ("", "Some text."),
        ("HP", "## Next"),
        ("", "#hashtag"),
        ("HP", "Old style ====="),
        ("", "More."),
    ]


def test_a_fenced_block_is_glued_whatever_it_holds():
    assert shape("Run it:\n\n````sh\n# a comment. Yes.\n\n```\n````\nDone.") == [
        ("", "Run it:"),
        ("P", "````sh"),
        ("G", "# a comment. Yes."),
        ("G", "```"),
        ("G", "````"),
        ("", "Done."),
    ]


def test_an_unclosed_fence_glues_nothing():
    assert not parse_text("```\nOne thing. Another thing.\n\nA third.").is_glued.any()


def test_tables_with_and_without_outer_bars():
    for rows in (["| a | b |", "|---|---|", "| One. Two. | 3 |"], ["a | b", "--- | ---", "One. Two. | 3"]):
        assert shape("\r\n".join([*rows, "", "After."])) == [
            ("", rows[0]),
            ("G", rows[1]),
            ("G", rows[2]),
            ("P", "After."),
        ]


def test_front_matter_is_not_a_heading():
    assert [flags for flags, _ in shape("---\ntitle: Tides\n---\n\nText.")] == ["", "G", "G", "P"]


def test_a_list_item_keeps_its_continuation_line():
    assert parse_text("- The first item runs on\n  to a second line.\n- **Bold.** Then more.").sentences == [
        "- The first item runs on to a second line.",
        "- **Bold.**",
        "Then more.",
    ]
