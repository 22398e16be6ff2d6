"""Plain HTTP requests to servers on loopback."""

import ssl
import urllib.error
import urllib.request


def status_of(url, token=None, authority=None):
    """The status that a GET of `url` is answered with."""
    tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=authority))
    request = urllib.request.Request(url, headers={"Authorization": f"Token {token}"} if token else {})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({}), tls).open(request, timeout=60) as response:
            return response.status
    except urllib.error.HTTPError as refusal:
        return refusal.code
