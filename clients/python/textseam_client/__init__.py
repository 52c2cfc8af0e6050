"""The Python client of textseam. It needs only grpcio and protobuf."""

from textseam_client.aio import AsyncClient
from textseam_client.client import Client
from textseam_client.connection import Tls
from textseam_client.errors import InvalidRequestError, ServiceError
from textseam_client.options import text_of
from textseam_client.v1.discourse_pb2 import Document, FeatureWeights, HybridOptions, Sentence

__all__ = [
    "AsyncClient",
    "Client",
    "Document",
    "FeatureWeights",
    "HybridOptions",
    "InvalidRequestError",
    "Sentence",
    "ServiceError",
    "Tls",
    "text_of",
]
