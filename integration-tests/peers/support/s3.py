"""MinIO, and buckets in it."""

import io
import urllib.request
import uuid

from minio import Minio

from support.processes import free_port, program

USER, PASSWORD, REGION = "dummyaccess", "dummysecret123", "us-east-1"


class S3:
    def __init__(self, processes):
        self.address = f"127.0.0.1:{free_port()}"
        self.client = Minio(self.address, access_key=USER, secret_key=PASSWORD, region=REGION, secure=False)
        self.credentials = {"AWS_ACCESS_KEY_ID": USER, "AWS_SECRET_ACCESS_KEY": PASSWORD}
        self.settings = {"AWS_ENDPOINT": f"http://{self.address}", "AWS_ALLOW_HTTP": "true", "AWS_REGION": REGION}
        quiet = {"MINIO_UPDATE": "off", "MINIO_CALLHOME_ENABLE": "off", "MINIO_BROWSER": "off"}
        env = {**quiet, "MINIO_ROOT_USER": USER, "MINIO_ROOT_PASSWORD": PASSWORD}
        self.server = processes.start(program("minio"), "server", "--quiet", "--address", self.address, "data", env=env)
        self.wait()

    def wait(self):
        self.server.wait_until(self._is_ready)

    def _is_ready(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            return direct.open(f"http://{self.address}/minio/health/cluster", timeout=5).status == 200
        except OSError:
            return False


class Bucket:
    """A new, empty bucket."""

    def __init__(self, s3):
        self._client, self.name = s3.client, uuid.uuid4().hex
        self._client.make_bucket(self.name)
        self.url = f"s3://{self.name}"
        self.env = {**s3.credentials, **s3.settings, "SUBCOOL_STORE": f"{self.url}/store"}

    def keys(self, prefix=""):
        return sorted(found.object_name for found in self._client.list_objects(self.name, prefix, recursive=True))

    def read(self, key):
        with self._client.get_object(self.name, key) as response:
            return response.read()

    def write(self, key, data):
        self._client.put_object(self.name, key, io.BytesIO(data), len(data))

    def upload(self, folder, prefix):
        for file in filter(lambda path: path.is_file(), folder.rglob("*")):
            self.write(f"{prefix}/{file.relative_to(folder)}", file.read_bytes())
