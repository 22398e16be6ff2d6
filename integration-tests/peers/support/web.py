"""Plain HTTP requests to servers on loopback."""

import ssl
import urllib.error
import urllib.request

LIVE_MANIFEST = """
name = "north"

[[group]]
name = "rooftops"
live = true
"""


def status_of(url, body=None, token=None, authority=None):
    """The status that a GET of `url`, or a POST of `body` to it, is answered with."""
    tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=authority))
    request = urllib.request.Request(url, body, {"Authorization": f"Token {token}"} if token else {})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({}), tls).open(request, timeout=60) as response:
            return response.status
    except urllib.error.HTTPError as refusal:
        return refusal.code


def push(console, **options):
    """Writes one reading to the fleet of `LIVE_MANIFEST`."""
    return status_of(f"{console.rstrip('/')}/api/v2/write?bucket=north", b"rooftops,unit=a power=3.5", **options)
