"""A LangChain text splitter. It needs the `langchain` extra."""

import copy
from typing import Any

from langchain_core.documents import Document
from langchain_text_splitters import TextSplitter

from textseam_client.blocking import BlockingClient
from textseam_client.options import Granularity
from textseam_client.passages import DEFAULT_CHUNK_SIZE, passages


class TextseamSplitter(TextSplitter):
    def __init__(
        self,
        client: BlockingClient,
        *,
        chunk_size: int = DEFAULT_CHUNK_SIZE,
        min_chunk_size: int = 0,
        max_tokens: int = 0,
        granularity: Granularity | None = None,
        language: str = "",
        standalone: bool = False,
        add_start_index: bool = False,
    ) -> None:
        """Sizes are in characters. `standalone` replaces pronouns that point out of a chunk, and adds metadata."""
        super().__init__(chunk_size=chunk_size, chunk_overlap=0, add_start_index=add_start_index)
        self._client = client
        self._options: dict[str, Any] = {
            "standalone": standalone,
            "max_segment_chars": chunk_size,
            "min_segment_chars": min_chunk_size,
            "max_segment_tokens": max_tokens,
            "granularity": granularity,
            "language": language,
        }

    def split_text(self, text: str) -> list[str]:
        return [document.page_content for document in self.create_documents([text])]

    def create_documents(self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None) -> list[Document]:
        documents = []
        split = passages(self._client, texts, **self._options)
        for parts, metadata in zip(split, metadatas or [{}] * len(texts), strict=True):
            for part in parts:
                place = {"start_index": part.start} if self._add_start_index else {}
                documents.append(Document(part.text, metadata={**part.metadata, **copy.deepcopy(metadata), **place}))
        return documents
