"""The deployment files, checked without Docker or a cluster."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from accessio.assembly import SERVICES
from accessio.cli.main import _parser
from tests.support.installation import eventually
from tests.support.needs import unavailable
from tests.support.paths import ROOT

TOOLS = Path(sys.executable).parent
PASSWORDS = ("POSTGRES_PASSWORD", "RABBITMQ_PASSWORD", "S3_PASSWORD")


def run(program, *words, **options):
    if not shutil.which(program):
        unavailable(f"{program} is missing")
    return subprocess.run([program, *words], capture_output=True, text=True, **options)


def parses(words):
    return _parser(words[0]).parse_args(words)


def test_compose_is_valid_has_every_service_and_no_default_password(tmp_path):
    schema = run(TOOLS / "check-jsonschema", "--builtin-schema=compose-spec", ROOT / "compose.yaml")
    assert schema.returncode == 0, schema.stdout
    shutil.copy(ROOT / "compose.yaml", tmp_path)

    def resolved(names):
        (tmp_path / ".env").write_text("".join(f"{name}=chosen\n" for name in names))
        return run("docker-compose", "config", cwd=tmp_path, env={"PATH": "/usr/bin:/bin"})

    assert all(name in resolved(set(PASSWORDS) - {name}).stderr for name in PASSWORDS)
    services = yaml.safe_load(resolved(PASSWORDS).stdout)["services"]
    for name in SERVICES:
        assert parses(services[name]["command"].split()).services == [name]
    assert parses(services["gateway"]["command"].split()).resolver
    assert parses(services["migrate"]["command"].split()).schema_only
    assert [name for name, service in services.items() if "ports" in service] == ["gateway"]


def test_the_kustomize_base_is_valid_and_its_references_hold(tmp_path):
    built = run("kubectl", "kustomize", ROOT / "deploy/k8s", check=True).stdout
    (tmp_path / "all.yaml").write_text(built)
    checked = run(TOOLS / "kubernetes-validate", "--strict", tmp_path / "all.yaml")
    assert checked.returncode == 0, checked.stdout
    assert "WARN" not in checked.stdout + checked.stderr

    found = {(d["kind"], d["metadata"]["name"]): d.get("spec") for d in yaml.safe_load_all(built)}
    for component in (*SERVICES, "gateway"):
        name = f"accessio-{component}"
        pod = found["Deployment", name]["template"]
        labels = {"app": "accessio", "component": component}
        assert pod["metadata"]["labels"] == found["Service", name]["selector"] == labels
        [container] = pod["spec"]["containers"]
        assert parses(container["args"]).port == container["ports"][0]["containerPort"]
        assert ("ConfigMap", container["envFrom"][0]["configMapRef"]["name"]) in found
        if component not in ("gateway", "dashboard", "search"):
            scaler = found["HorizontalPodAutoscaler", name]
            assert scaler["scaleTargetRef"]["name"] == name
            selector = scaler["metrics"][0]["external"]["metric"]["selector"]
            assert selector == {"matchLabels": {"component": component}}
    [path] = found["Ingress", "accessio"]["rules"][0]["http"]["paths"]
    assert ("Service", path["backend"]["service"]["name"]) in found


def test_the_gateway_takes_an_ipv6_host_and_leaves_no_folder(installation, monkeypatch, tmp_path):
    scratch, nginx = tmp_path / "scratch", tmp_path / "nginx"
    scratch.mkdir()
    nginx.write_text('#!/bin/sh\ncat "$4"\n')
    nginx.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("TMPDIR", str(scratch))
    done = installation.run("gateway", "--host", "::1", "--upstream", "127.0.0.1:8001")
    assert "listen [::1]:8000;" in done.stdout
    assert eventually(lambda: not any(scratch.iterdir()))
