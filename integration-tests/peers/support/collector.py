"""An OTLP receiver, over both HTTP and gRPC, that keeps what it is sent."""

import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

# Each signal's gRPC service, its request, and the names of the three levels inside that.
SIGNALS = {
    "traces": ("trace.v1.TraceService", ExportTraceServiceRequest, "resource_spans", "scope_spans", "spans"),
    "metrics": (
        "metrics.v1.MetricsService",
        ExportMetricsServiceRequest,
        "resource_metrics",
        "scope_metrics",
        "metrics",
    ),
    "logs": ("logs.v1.LogsService", ExportLogsServiceRequest, "resource_logs", "scope_logs", "log_records"),
}


def attributes(item):
    return {attribute.key: attribute.value.string_value for attribute in item.attributes}


class Collector:
    def __init__(self, tls=None):
        """`tls` is a folder with `tls.crt` and `tls.key`."""
        self._scheme = "https" if tls else "http"
        # For each signal, pairs of a service's name and a span, metric or log record.
        self.received = {signal: [] for signal in SIGNALS}
        receive = self._receive

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                receive(self.path.removeprefix("/v1/"), self.rfile.read(int(self.headers["Content-Length"])))
                self.send_response(200)
                self.send_header("Content-Length", "0")
                self.end_headers()

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._grpc = grpc.server(ThreadPoolExecutor(2), [self._handler(signal) for signal in SIGNALS])
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(tls / "tls.crt", tls / "tls.key")
            self._http.socket = context.wrap_socket(self._http.socket, server_side=True)
            pair = ((tls / "tls.key").read_bytes(), (tls / "tls.crt").read_bytes())
            grpc_port = self._grpc.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
        else:
            grpc_port = self._grpc.add_insecure_port("127.0.0.1:0")
        self._ports = {"http/protobuf": self._http.server_port, "grpc": grpc_port}
        threading.Thread(target=self._http.serve_forever, daemon=True).start()
        self._grpc.start()

    def env(self, protocol="http/protobuf"):
        endpoint = f"{self._scheme}://127.0.0.1:{self._ports[protocol]}"
        return {"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "OTEL_EXPORTER_OTLP_PROTOCOL": protocol}

    def close(self):
        self._http.shutdown()
        self._http.server_close()
        self._grpc.stop(None).wait()

    def _handler(self, signal):
        export = grpc.unary_unary_rpc_method_handler(lambda body, _: self._receive(signal, body))
        service = f"opentelemetry.proto.collector.{SIGNALS[signal][0]}"
        return grpc.method_handlers_generic_handler(service, {"Export": export})

    def _receive(self, signal, body):
        _, request, resources, scopes, items = SIGNALS[signal]
        for resource in getattr(request.FromString(body), resources):
            service = attributes(resource.resource)["service.name"]
            found = [(service, item) for scope in getattr(resource, scopes) for item in getattr(scope, items)]
            self.received[signal].extend(found)
        return b""
