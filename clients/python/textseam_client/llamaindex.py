"""A LlamaIndex node parser. It needs the `llamaindex` extra."""

import asyncio
from collections.abc import Sequence
from typing import Any

from llama_index.core.bridge.pydantic import Field
from llama_index.core.node_parser import NodeParser
from llama_index.core.node_parser.node_utils import build_nodes_from_splits
from llama_index.core.schema import BaseNode, Document, MetadataMode, TextNode
from llama_index.core.utils import get_tqdm_iterable

from textseam_client.blocking import BlockingClient
from textseam_client.options import Granularity
from textseam_client.passages import DEFAULT_CHUNK_SIZE, passages


class TextseamNodeParser(NodeParser):
    client: BlockingClient = Field(exclude=True)
    chunk_size: int = Field(default=DEFAULT_CHUNK_SIZE, gt=0, description="The most characters in a node.")
    min_chunk_size: int = Field(default=0, description="The fewest characters in a node.")
    max_tokens: int = Field(default=0, description="The most tokens in a node, by the server's tokenizer.")
    granularity: Granularity | None = None
    language: str = ""
    standalone: bool = Field(default=False, description="Replace pronouns that point out of a node, and add metadata.")

    @classmethod
    def class_name(cls) -> str:
        return "TextseamNodeParser"

    def _parse_nodes(self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any) -> list[BaseNode]:
        split = passages(
            self.client,
            (node.get_content(MetadataMode.NONE) for node in nodes),
            self.standalone,
            max_segment_chars=self.chunk_size,
            min_segment_chars=self.min_chunk_size,
            max_segment_tokens=self.max_tokens,
            granularity=self.granularity,
            language=self.language,
        )
        children: list[BaseNode] = []
        for source, parts in zip(get_tqdm_iterable(nodes, show_progress, "Splitting by topic"), split, strict=True):
            built = build_nodes_from_splits([part.text for part in parts], source, id_func=self.id_func)
            for child, part in zip(built, parts, strict=True):
                child.start_char_idx, child.end_char_idx = part.start, part.end
                added = {key: value for key, value in part.metadata.items() if key not in source.metadata}
                child.metadata.update(added)
                # They repeat the node's own words, and would push it over its size limit.
                child.excluded_embed_metadata_keys = [*child.excluded_embed_metadata_keys, *added]
                child.excluded_llm_metadata_keys = [*child.excluded_llm_metadata_keys, *added]
            children += built
        return children

    async def _aparse_nodes(
        self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any
    ) -> list[BaseNode]:
        return await asyncio.to_thread(self._parse_nodes, nodes, show_progress)

    def _postprocess_parsed_nodes(self, nodes: list[BaseNode], parent_doc_map: dict[str, Document]) -> list[BaseNode]:
        """Keep our exact offsets. The base class searches for each node's text, and may find an earlier copy."""
        places = [(node, node.start_char_idx, node.end_char_idx) for node in nodes if isinstance(node, TextNode)]
        linked = super()._postprocess_parsed_nodes(nodes, parent_doc_map)
        for node, start, end in places:
            node.start_char_idx, node.end_char_idx = start, end
        return linked
