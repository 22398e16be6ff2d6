"""A gRPC client that needs no generated code: it compiles the `.proto` files when first used."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import grpc
import pyarrow as pa
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

PROTO = Path(__file__).resolve().parents[2] / "proto"
CHUNK_BYTES = 1 << 20


class Client:
    """Calls methods by name, such as `DetectionService.Detect`, with the request's fields as keywords."""

    def __init__(self, address: str) -> None:
        self._channel = grpc.insecure_channel(address, [("grpc.max_receive_message_length", 16 << 20)])
        self._pool = _descriptors()

    def call(self, method: str, **fields: Any) -> Any:
        path, request, response = self._method(method)
        return self._channel.unary_unary(path, request.SerializeToString, response.FromString)(request(**fields))

    def collect(self, method: str, **fields: Any) -> list[Any]:
        """All the responses to one request."""
        return list(self.stream(method, iter([fields])))

    def stream(self, method: str, requests: Iterator[dict[str, Any]]) -> Iterator[Any]:
        path, request, response = self._method(method)
        rpc = self._channel.stream_stream(path, request.SerializeToString, response.FromString)
        return iter(rpc(request(**fields) for fields in requests))

    def job(self, method: str, rows: pa.Table, /, **parameters: Any) -> tuple[Any, pa.Table | None]:
        """Sends parameters and a table; gives the last response, and the table that came back."""

        def requests() -> Iterator[dict[str, Any]]:
            yield parameters
            yield from ({"rows": to_ipc(chunk)} for chunk in chunks(rows))

        replies = list(self.stream(method, requests()))
        tables = [from_ipc(reply.rows) for reply in replies if getattr(reply, "rows", b"")]
        return replies[-1], pa.concat_tables(tables) if tables else None

    def _method(self, method: str) -> tuple[str, Any, Any]:
        found = self._pool.FindMethodByName(f"subcool.v1.{method}")
        request, response = (message_factory.GetMessageClass(kind) for kind in (found.input_type, found.output_type))
        return f"/{found.containing_service.full_name}/{found.name}", request, response


def chunks(table: pa.Table) -> Iterator[pa.Table]:
    step = max(1, CHUNK_BYTES // (8 * table.num_columns))
    return (table.slice(start, step) for start in range(0, table.num_rows, step))


def to_ipc(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue().to_pybytes())


def from_ipc(rows: bytes) -> pa.Table:
    return pa.ipc.open_stream(rows).read_all()


@cache
def _descriptors() -> Any:
    with tempfile.TemporaryDirectory() as folder:
        compiled = Path(folder, "descriptors")
        # In this process, protoc can deadlock with the protobuf library that PyTorch loads.
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTO}", "--include_imports", f"-o{compiled}"]
        subprocess.run([*protoc, *map(str, PROTO.rglob("*.proto"))], check=True)
        pool = descriptor_pool.DescriptorPool()
        for file in descriptor_pb2.FileDescriptorSet.FromString(compiled.read_bytes()).file:
            pool.Add(file)
    return pool
