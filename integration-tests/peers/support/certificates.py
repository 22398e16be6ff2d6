"""A private authority, and a certificate for loopback."""

from support.processes import program


def issue(processes):
    """Writes a new `ca.crt`, and `tls.crt` and `tls.key` signed by it, and gives their texts."""
    new = [program("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    processes.run(*new, "-subj", "/CN=authority", "-keyout", "ca.key", "-out", "ca.crt")
    leaf = ["-subj", "/CN=subcool", "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    processes.run(*new, *leaf, "-CA", "ca.crt", "-CAkey", "ca.key", "-keyout", "tls.key", "-out", "tls.crt")
    return {name: (processes.folder / name).read_text() for name in ["ca.crt", "tls.crt", "tls.key"]}
