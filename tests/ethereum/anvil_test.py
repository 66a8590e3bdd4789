"""Deploys with found salts on anvil, a local Ethereum node, which listens on loopback and forks no chain.

CONTRIBUTING.md lists the variables that name the programs and the factories' code. A test without its own is skipped.
"""

import http.client
import json
import os
import re
import shlex
import subprocess
import time
import unittest
from contextlib import closing
from pathlib import Path

from ethereum_support import (
    ALICE,
    BINARY,
    BOB,
    CODE,
    CREATE3_FACTORY,
    CREATEX,
    FACTORY,
    PATIENCE,
    PLAIN,
    SAFE_FACTORY,
    EthereumTest,
    call_data,
    options,
)

SAFE_SINGLETON_FACTORY = "0x914d7Fec6aaC8cd542e72Bca78B30650d45643d7"
# The part of forge-std that the recipe uses.
SCRIPT = """
interface Vm {
    function ffi(string[] calldata) external returns (bytes memory);
    function toString(bytes32) external pure returns (string memory);
    function split(string calldata, string calldata) external pure returns (string[] memory);
    function broadcast() external;
}
abstract contract Script { Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code"))))); }
"""
# CreateX was the first contract of this account.
CREATEX_CREATOR = "0xeD456e05CaAb11d66C4c797dD6c1D6f9A7F352b5"
CHAIN = 31337


def named(tool):
    return os.environ["NONCEGRID_" + tool]


def needs(*tools):
    missing = [name for tool in tools if (name := "NONCEGRID_" + tool) not in os.environ]
    return unittest.skipIf(missing, f"not set: {missing}")


def bytecode(artifact):
    code = json.loads(Path(artifact).read_text())["bytecode"]
    return code if isinstance(code, str) else code["object"]


class OnAnvil(EthereumTest):
    def setUp(self):
        super().setUp()
        words = ["--host", "127.0.0.1", "--port", "0", "--chain-id", str(CHAIN), "--auto-impersonate"]
        self.port = int(self.launch(named("ANVIL"), *words, until=r"Listening on 127.0.0.1:(\d+)\n")[1])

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

    def copy_code(self, source, to):
        self.rpc("anvil_setCode", to, self.rpc("eth_getCode", source, "latest"))


@needs("ANVIL", "CREATEX")
class Deployments(OnAnvil):
    def setUp(self):
        super().setUp()
        self.createx = bytecode(named("CREATEX"))
        self.assertEqual(self.send(CREATEX_CREATOR, None, self.createx)["contractAddress"], CREATEX.lower())

    def test_create2_through_the_factory(self):
        for job in (PLAIN, PLAIN | {"caller": ALICE}):
            ((salt, address),) = self.search(job, "--starts-with", "c0de")
            self.assert_lands(address, BOB, FACTORY, salt + CODE[2:])

    def test_create3_in_its_two_steps(self):
        # CreateX holds the proxy's init code, whose 16 bytes start with PUSH8 and CALLDATASIZE.
        at = self.createx.index("67363d3d")
        self.copy_code(FACTORY, ALICE)
        ((salt, address),) = self.search({"scheme": "create3", "deployer": ALICE}, "--starts-with", "c0de")
        data = salt + self.createx[at : at + 32]
        proxy = self.rpc("eth_call", {"to": ALICE, "data": data}, "latest")
        self.send(BOB, ALICE, data)
        self.assert_lands(address, BOB, proxy, CODE)

    def test_createx_with_every_guard(self):
        for job in (PLAIN | {"scheme": "createx2"}, {"scheme": "createx3"}):
            function = f"deployCreate{job['scheme'][-1]}(bytes32,bytes)"
            for guard in ({}, {"caller": ALICE}, {"chain_id": CHAIN}, {"caller": ALICE, "chain_id": CHAIN}):
                ((salt, address),) = self.search(job | {"caller": "anyone"} | guard, "--starts-with", "c0de")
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


@needs("ANVIL", "CREATE3_FACTORY")
class Create3Factory(OnAnvil):
    def test_each_caller_gets_its_own_address(self):
        self.copy_code(self.send(BOB, None, bytecode(named("CREATE3_FACTORY")))["contractAddress"], CREATE3_FACTORY)
        for caller in (ALICE, BOB):
            ((salt, address),) = self.search({"scheme": "create3-factory", "caller": caller}, "--starts-with", "c0de")
            self.assert_lands(address, caller, CREATE3_FACTORY, call_data("deploy(bytes32,bytes)", salt, CODE))


@needs("ANVIL", "SAFE")
class SafeWallets(OnAnvil):
    def artifact(self, name):
        return next(Path(named("SAFE"), "build/artifacts").rglob(f"{name}.json"))

    def setUp(self):
        # The release is deployed as on a real chain, so each contract gets its real address.
        super().setUp()
        self.copy_code(FACTORY, SAFE_SINGLETON_FACTORY)
        self.contracts = {}
        for name in ("SafeProxyFactory", "Safe", "SafeL2", "CompatibilityFallbackHandler"):
            data = "0x" + "00" * 32 + bytecode(self.artifact(name))[2:]
            self.contracts[name] = self.rpc("eth_call", {"to": SAFE_SINGLETON_FACTORY, "data": data}, "latest")
            self.send(BOB, SAFE_SINGLETON_FACTORY, data)

    def test_the_printed_call_deploys_the_wallet(self):
        by_hand = {
            "init_code_file": self.artifact("SafeProxy"),
            "constructor_args": self.contracts["Safe"][2:].zfill(64),
        }
        own_singleton = self.contracts["copy"] = "0x" + "5a" * 20
        self.copy_code(self.contracts["Safe"], own_singleton)
        for threshold, choice, singleton in (
            (1, by_hand | {"constructor_args": own_singleton[2:].zfill(64)}, "copy"),
            (2, {}, "Safe"),
            (2, {"singleton": "safe-l2"}, "SafeL2"),
            (1, by_hand, "Safe"),
        ):
            job = {"owners": f"{ALICE},{BOB}", "threshold": threshold} | choice
            done = self.noncegrid("search", *options(job), "--starts-with", "5afe", "--json")
            found = json.loads(done.stdout.splitlines()[0])
            factory, *call = shlex.split(re.search("cast send (.*)", done.stderr)[1])
            self.assertEqual((factory, call_data(*call)), (SAFE_FACTORY, found["calldata"]))
            self.send(BOB, factory, found["calldata"])

            def answer(function, wallet=found["address"]):
                return self.rpc("eth_call", {"to": wallet, "data": call_data(function)}, "latest")

            self.assertEqual(answer("getOwners()")[2:], call_data("f(address[])", [ALICE, BOB])[10:])
            self.assertEqual(int(answer("getThreshold()"), 16), threshold)
            self.assertIn(b"1.5.0".hex(), answer("VERSION()"))
            self.assertEqual(answer("masterCopy()")[-40:], self.contracts[singleton][2:])
            # Only the fallback handler knows this function.
            self.assertEqual(answer("getModules()")[2:], call_data("f(address[])", [])[10:])


@needs("ANVIL", "FORGE")
class FoundryScript(OnAnvil):
    def test_the_recipe_deploys_at_the_address_that_it_was_told(self):
        page = (Path(__file__).resolve().parents[2] / "docs/ethereum.md").read_text()
        for path, text in {
            "script/Deploy.s.sol": re.search("(?s)```solidity\n(.*?)```", page)[1],
            "lib/forge-std/src/Script.sol": SCRIPT,
            "src/Token.sol": "contract Token { uint256 public supply; constructor(uint256 n) { supply = n; } }",
            "foundry.toml": "",
        }.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_text(text)
        words = ["script", "script/Deploy.s.sol", "--ffi", "--offline", "--broadcast", "--unlocked", "--sender", BOB]
        self.rpc("anvil_setBalance", BOB, hex(10**20))
        environment = os.environ | {"PATH": f"{Path(BINARY).parent}:{os.environ['PATH']}"}
        command = [named("FORGE"), *words, "--rpc-url", f"http://127.0.0.1:{self.port}"]
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        job = {"init_code_file": "out/Token.sol/Token.json", "constructor_args": f"{1000:064x}"}
        ((_, address),) = self.search(job, "--starts-with", "c0de")
        self.assertEqual(int(self.rpc("eth_call", {"to": address, "data": call_data("supply()")}, "latest"), 16), 1000)


if __name__ == "__main__":
    unittest.main()
