"""Deploys with found salts on anvil, a local Ethereum node, which listens on loopback and forks no chain.

It runs if NONCEGRID_ANVIL names the program, and NONCEGRID_CREATEX names CreateX's Hardhat artifact.
"""

import http.client
import json
import os
import time
import unittest
from contextlib import closing
from pathlib import Path

from ethereum_support import ALICE, BOB, CODE, CREATEX, FACTORY, PATIENCE, PLAIN, EthereumTest, node

ANVIL = os.environ.get("NONCEGRID_ANVIL")
ARTIFACT = os.environ.get("NONCEGRID_CREATEX")
# CreateX was the first contract of this account.
CREATEX_CREATOR = "0xeD456e05CaAb11d66C4c797dD6c1D6f9A7F352b5"
CHAIN = 31337


def call_data(function, *values):
    script = "const [, f, ...v] = process.argv;"
    script += "new (require('ethers').Interface)([`function ${f}`]).encodeFunctionData(f, v)"
    return node("-p", script, function, *values)


@unittest.skipUnless(ANVIL and ARTIFACT, "NONCEGRID_ANVIL and NONCEGRID_CREATEX are not set")
class Deployments(EthereumTest):
    def setUp(self):
        super().setUp()
        words = ["--host", "127.0.0.1", "--port", "0", "--chain-id", str(CHAIN), "--auto-impersonate"]
        self.port = int(self.launch(ANVIL, *words, until=r"Listening on 127.0.0.1:(\d+)\n")[1])
        self.createx = json.loads(Path(ARTIFACT).read_text())["bytecode"]
        self.assertEqual(self.send(CREATEX_CREATOR, None, self.createx)["contractAddress"], CREATEX.lower())

    def rpc(self, method, *params):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
            connection.request("POST", "/", body, {"Content-Type": "application/json"})
            reply = json.load(connection.getresponse())
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["result"]

    def send(self, caller, to, data):
        self.rpc("anvil_setBalance", caller, hex(10**20))
        sent = self.rpc("eth_sendTransaction", {"from": caller, "to": to, "data": data, "gas": hex(10**7)})
        deadline = time.monotonic() + PATIENCE
        while not (receipt := self.rpc("eth_getTransactionReceipt", sent)):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
        self.assertEqual(receipt["status"], "0x1")
        return receipt

    def assert_lands(self, address, caller, to, data):
        self.assertEqual(self.rpc("eth_getCode", address, "latest"), "0x")
        self.send(caller, to, data)
        self.assertEqual(self.rpc("eth_getCode", address, "latest"), "0x2a")

    def test_create2_through_the_factory(self):
        for job in (PLAIN, PLAIN | {"caller": ALICE}):
            ((salt, address),) = self.search(job, "--starts-with", "c0de")
            self.assert_lands(address, BOB, FACTORY, salt + CODE[2:])

    def test_create3_in_its_two_steps(self):
        # CreateX holds the proxy's init code, whose 16 bytes start with PUSH8 and CALLDATASIZE.
        at = self.createx.index("67363d3d")
        ((salt, address),) = self.search({"scheme": "create3", "deployer": FACTORY}, "--starts-with", "c0de")
        data = salt + self.createx[at : at + 32]
        proxy = self.rpc("eth_call", {"to": FACTORY, "data": data}, "latest")
        self.send(BOB, FACTORY, data)
        self.assert_lands(address, BOB, proxy, CODE)

    def test_createx_with_every_guard(self):
        for job in (PLAIN | {"scheme": "createx2"}, {"scheme": "createx3"}):
            function = f"deployCreate{job['scheme'][-1]}(bytes32,bytes)"
            for guard in ({}, {"caller": ALICE}, {"chain_id": CHAIN}, {"caller": ALICE, "chain_id": CHAIN}):
                ((salt, address),) = self.search(job | guard, "--starts-with", "c0de")
                self.assert_lands(address, guard.get("caller", BOB), CREATEX, call_data(function, salt, CODE))

    def test_verify_knows_what_createx_does_with_any_salt(self):
        job = {"scheme": "createx3", "caller": ALICE, "chain_id": CHAIN}
        for front, reverts in ((ALICE, True), ("0x" + "00" * 20, True), (BOB, False)):
            salt = front + "02" + "77" * 11
            data = call_data("deployCreate3(bytes32,bytes)", salt, CODE)
            verdict = self.verdict(job, salt, status=int(reverts))
            if reverts:
                with self.assertRaisesRegex(RuntimeError, call_data("InvalidSalt(address)", CREATEX)):
                    self.rpc("eth_call", {"from": ALICE, "to": CREATEX, "data": data}, "latest")
            else:
                self.assert_lands(verdict["address"], ALICE, CREATEX, data)


if __name__ == "__main__":
    unittest.main()
