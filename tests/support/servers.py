"""Private Postgres, RabbitMQ and S3 servers on loopback, from Debian's packages.

    with Postgres() as postgres:
        url = postgres.fresh_url()
        postgres.kill()
        postgres.start()    # the same port and data

Start them from the main thread: the kernel ends each server when the thread that started it ends.
"""

import contextlib
import io
import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psycopg
import pycurl


class MissingServer(Exception):
    """The server's package is not installed."""


def free_port():
    """A port below the range that clients dial from, so that it is still free after a restart."""
    while True:
        port = random.SystemRandom().randrange(12_000, 32_000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def fresh_name():
    return f"t{uuid.uuid4().hex[:12]}"


class Server:
    programs = ()
    stop_signal = signal.SIGTERM

    def __init__(self):
        for program in self.programs:
            if not shutil.which(program):
                raise MissingServer(f"{program} is missing: install tests/system/cluster/apt.txt")
        self.port = free_port()
        self.environment = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        self.process = None
        self._processes = []

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"accessio-{type(self).__name__.lower()}-"))
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
        try:
            self._prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in reversed(self._processes):
            self._end(process, signal.SIGKILL)
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        self.process = self._spawn(*self._command())
        self._wait_until(self._ready, self.process)

    def stop(self):
        self._end(self.process, self.stop_signal)

    def kill(self):
        self._end(self.process, signal.SIGKILL)

    def _ready(self):
        return listens(self.port)

    def _wait_until(self, ready, process):
        deadline = time.monotonic() + 240
        while not ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{process.args} did not start:\n{self._output()}")
            time.sleep(0.05)

    def _end(self, process, number):
        if process.poll() is None:
            os.killpg(process.pid, number)
            process.wait()

    def _spawn(self, *command):
        # Postgres refuses to run as root.
        user = ["--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else []
        with (self.folder / "output").open("ab") as output:
            process = subprocess.Popen(
                ["setpriv", *user, "--pdeathsig=KILL", *map(str, command)],
                cwd=self.folder,
                env=self.environment | {"HOME": str(self.folder)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=0,
            )
        self._processes.append(process)
        return process

    def _run(self, *command):
        if self._spawn(*command).wait(240):
            raise RuntimeError(f"{command} failed:\n{self._output()}")

    def _output(self):
        return (self.folder / "output").read_text(errors="replace")[-3000:]


class Postgres(Server):
    _bin = max(
        Path("/usr/lib/postgresql").glob("*/bin"),
        key=lambda path: float(path.parent.name),
        default=Path(),
    )
    programs = (str(_bin / "initdb"), str(_bin / "postgres"))
    stop_signal = signal.SIGINT
    password = "postgres-test-password"

    def fresh_url(self):
        name = fresh_name()
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def __exit__(self, *_):
        if self.process:
            self._end(self.process, signal.SIGQUIT)  # SIGKILL would leave shared memory behind.
        super().__exit__()

    def kill(self):
        """Crash: no checkpoint, so the next start recovers from the write-ahead log."""
        self._end(self.process, signal.SIGQUIT)

    def _url(self, database):
        return f"postgresql://test:{self.password}@127.0.0.1:{self.port}/{database}"

    def _prepare(self):
        options = "-D data -U test -A trust -E UTF8 --no-locale --no-sync"
        self._run(self._bin / "initdb", *options.split())

    def _command(self):
        options = f"-D data -h 127.0.0.1 -p {self.port} -k {self.folder} -N 300"
        return [self._bin / "postgres", *options.split()]

    def _ready(self):
        with contextlib.suppress(psycopg.OperationalError), psycopg.connect(self._url("postgres")):
            return True
        return False


class PgBouncer(Server):
    """In transaction mode, with fewer sessions than its clients have connections."""

    programs = ("/usr/sbin/pgbouncer",)

    def __init__(self, postgres):
        super().__init__()
        self._postgres = postgres

    def fresh_url(self):
        return self._postgres.fresh_url().replace(f":{self._postgres.port}/", f":{self.port}/")

    def _prepare(self):
        (self.folder / "users").write_text(f'"test" "{self._postgres.password}"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._postgres.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_file = users\npool_mode = transaction\ndefault_pool_size = 3\n"
            "server_round_robin = 1\n"
        )

    def _command(self):
        return [*self.programs, "pgbouncer.ini"]


class RabbitMQ(Server):
    programs = ("/usr/lib/rabbitmq/bin/rabbitmq-server", "epmd")
    password = "broker-test-password"
    more_arguments = ""

    def fresh_url(self):
        return f"amqp://test:{self.password}@127.0.0.1:{self.port}/%2F?queue_prefix={fresh_name()}"

    def wipe(self):
        """Kill the broker and delete all that it holds. `start` brings up an empty one."""
        self.kill()
        shutil.rmtree(self.folder / "data")

    def _prepare(self):
        (self.folder / "plugins").write_text("[].")
        (self.folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = 127.0.0.1:{self.port}\n"
            f"default_user = test\ndefault_pass = {self.password}\n"
        )
        epmd_port = free_port()
        self.environment |= {
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(epmd_port),
            "RABBITMQ_CONF_ENV_FILE": f"{self.folder}/none",
            "RABBITMQ_CONFIG_FILE": f"{self.folder}/rabbitmq.conf",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_ENABLED_PLUGINS_FILE": f"{self.folder}/plugins",
            "RABBITMQ_LOG_BASE": f"{self.folder}/log",
            "RABBITMQ_MNESIA_BASE": f"{self.folder}/data",
            "RABBITMQ_NODENAME": f"t{self.port}@localhost",
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "-kernel inet_dist_use_interface {127,0,0,1}"
            f" +sbwt none +sbwtdcpu none +sbwtdio none {self.more_arguments}",
            # The script then becomes the server instead of starting it as a child.
            "RUNNING_UNDER_SYSTEMD": "true",
        }
        self._wait_until(lambda: listens(epmd_port), self._spawn("epmd"))

    def _command(self):
        return self.programs[:1]


class S3(Server):
    """Ceph's gateway. Objects are in the memory of a storage daemon, which outlives the gateway."""

    programs = ("ceph", "ceph-mon", "ceph-osd", "radosgw", "radosgw-admin")
    key = "test"
    password = "store-test-password"

    @property
    def endpoint(self):
        return f"http://127.0.0.1:{self.port}"

    def fresh_url(self):
        bucket = fresh_name()
        if (status := self._request("PUT", bucket)) != 200:
            raise RuntimeError(f"Making a bucket gave {status}")
        return f"s3://{self.key}:{self.password}@{bucket}?endpoint={self.endpoint}"

    def _request(self, method, path):
        with contextlib.closing(pycurl.Curl()) as curl:
            curl.setopt(pycurl.URL, f"{self.endpoint}/{path}")
            curl.setopt(pycurl.PROXY, "")
            curl.setopt(pycurl.CUSTOMREQUEST, method)
            curl.setopt(pycurl.AWS_SIGV4, "aws:amz:us-east-1:s3")
            curl.setopt(pycurl.USERPWD, f"{self.key}:{self.password}")
            curl.setopt(pycurl.WRITEDATA, io.BytesIO())
            curl.perform()
            return curl.getinfo(pycurl.RESPONSE_CODE)

    def _prepare(self):
        monitor_port = free_port()
        monitor = f"[v2:127.0.0.1:{monitor_port}]"
        (self.folder / "ceph.conf").write_text(
            CEPH_CONF.format(id=uuid.uuid4(), monitor=monitor, folder=self.folder, port=self.port)
        )
        self.environment["CEPH_CONF"] = f"{self.folder}/ceph.conf"
        self._run("mkdir", "mon", "osd")
        self._run(*f"ceph-mon -i a --mkfs --keyring /dev/null --public-addrv {monitor}".split())
        self._run("touch", "mon/keyring")
        self._wait_until(lambda: listens(monitor_port), self._spawn("ceph-mon", "-f", "-i", "a"))
        self._run("ceph", "osd", "create")
        self._run("ceph-osd", "-i", "0", "--mkfs", "--no-mon-config")
        self._spawn("ceph-osd", "-f", "-i", "0")
        user = f"--uid t --display-name t --access-key {self.key} --secret {self.password}"
        self._run("radosgw-admin", "user", "create", *user.split())

    def _command(self):
        return ["radosgw", "-f", "-n", "client.admin"]

    def _ready(self):
        return listens(self.port) and self._request("GET", "") == 200


CEPH_CONF = """\
[global]
fsid = {id}
mon_host = {monitor}
auth_cluster_required = none
auth_service_required = none
auth_client_required = none
ms_mon_client_mode = crc
run_dir = {folder}
crash_dir = {folder}
log_file = {folder}/$name.log
mon_cluster_log_file = {folder}/cluster.log
mon_data = {folder}/mon
mon_data_avail_crit = 0
osd_data = {folder}/osd
osd_objectstore = memstore
memstore_device_bytes = 8589934592
osd_pool_default_size = 1
osd_pool_default_pg_num = 4
osd_crush_chooseleaf_type = 0
paxos_propose_interval = 0.05
rgw_frontends = beast endpoint=127.0.0.1:{port} tcp_nodelay=1
rgw_thread_pool_size = 32
rgw_user_max_buckets = 0
debug_rgw = 0
[osd]
public_addr = 127.0.0.1
cluster_addr = 127.0.0.1
"""
