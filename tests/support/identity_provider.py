"""A campus's sign-in service: the certified `oidc-provider`, with a form that asks only a name."""

import json
import subprocess
from contextlib import contextmanager

from tests.support.installation import eventually
from tests.support.servers import free_port, listens
from tests.support.tools import node_tool

SECRET = "tide+table/ledger:7"
PROGRAM = """
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const { port, people, client } = JSON.parse(process.argv[1]);
const provider = new Provider(`http://localhost:${port}`, {
  clients: [client],
  claims: { profile: ["preferred_username"], email: ["email"], groups: ["groups"] },
  pkce: { required: () => true },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, ...JSON.parse(readFileSync(people))[sub] }),
  }),
});
const protocol = provider.callback();
createServer(async (request, response) => {
  if (!request.url.startsWith("/interaction/")) return protocol(request, response);
  if (request.method === "GET") {
    response.setHeader("Content-Type", "text/html");
    return response.end("<form method=post><input name=id aria-label=Id><button>Go</button>");
  }
  const { params } = await provider.interactionDetails(request, response);
  const accountId = new URLSearchParams(await text(request)).get("id");
  const finish = (result) => provider.interactionFinished(request, response, result);
  if (!accountId) return finish({ error: "access_denied" });
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  return finish({ login: { accountId }, consent: { grantId: await grant.save() } });
}).listen(port, "127.0.0.1");
"""


@contextmanager
def identity_provider(people, return_to):
    """Yields its issuer, on another site than 127.0.0.1. `people` is a file of claims by id."""
    # Version 9 does not start on Debian 12's Node 18.
    modules, port = node_tool("oidc", "oidc-provider@8.8.1"), free_port()
    client = {"client_id": "accessio", "client_secret": SECRET, "redirect_uris": [return_to]}
    given = json.dumps({"port": port, "people": str(people), "client": client})
    command = ["node", "--input-type=module", "-e", PROGRAM, given]
    with subprocess.Popen(command, cwd=modules.parent) as process:
        try:
            eventually(lambda: process.poll() is not None or listens(port))
            assert process.poll() is None
            yield f"http://localhost:{port}"
        finally:
            process.kill()
