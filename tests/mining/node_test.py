"""mine against a strict mock of a node on loopback, for what bcoin lacks: cookies, signets, addresses and faults."""

import base64
import io
import json
import queue
import threading
import unittest
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import (
    PATIENCE,
    MiningTest,
    free_port,
    merkle_root,
    printed,
    read_block,
    read_transaction,
    segwit_spend,
    sha256d,
    wins,
)

PASSWORD = "correct horse"
TOO_HARD = "1700ffff"
COMMITMENT = "6a24aa21a9ed" + "cc" * 32
# From BIP 350, with its script.
TAPROOT = "tb1pqqqqp399et2xygdj5xreqhjjvcmzhxw4aywxecjdzew6hylgvsesf3hn0c"
TAPROOT_SCRIPT = "5120000000c4a5cad46221b2a187905e5266362b99d5e91c6ce24d165dab93e86433"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        node = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        node.calls.append((request["method"], request["params"]))
        if self.headers["Authorization"] != "Basic " + base64.b64encode(node.login.encode()).decode():
            return self.answer(401, b"")
        if (faults := node.faults.get(request["method"])) and (fault := faults.pop(0)):
            return fault(self)
        self.result(getattr(node, request["method"])(*request["params"]))

    def result(self, value):
        self.answer(200, json.dumps({"result": value, "error": None, "id": 1}).encode())

    def error(self, code, message):
        self.answer(500, json.dumps({"result": None, "error": {"code": code, "message": message}, "id": 1}).encode())

    def answer(self, status, body):
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Node(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.login, self.network = "me:" + PASSWORD, "regtest"
        # For each method, what to do in place of its next answers; None stands for the usual one.
        self.faults, self.calls, self.blocks, self.changed = {}, [], queue.Queue(), threading.Condition()
        self.template = {
            "version": 0x20000000,
            "rules": ["csv", "!segwit"],
            "previousblockhash": "00" * 31 + "01",
            "longpollid": "first",
            "height": 1,
            "bits": "2000ffff",
            "curtime": 1750000000,
            "mintime": 1749999000,
            "mutable": ["time"],
            "coinbasevalue": 625000000,
            "transactions": [],
            "default_witness_commitment": COMMITMENT,
        }

    def change(self, **fields):
        with self.changed:
            self.template = self.template | fields
            self.changed.notify_all()

    def new_tip(self, tip, **fields):
        poll = {"longpollid": tip} if self.template["longpollid"] else {}
        self.change(previousblockhash=tip, height=self.template["height"] + 1, **poll, **fields)

    def getblockchaininfo(self):
        return {"chain": self.network}

    def getblocktemplate(self, request):
        with self.changed:
            if "longpollid" in request:
                self.changed.wait_for(lambda: request["longpollid"] != self.template["longpollid"], PATIENCE)
            return self.template

    def submitblock(self, text):
        raw = bytes.fromhex(text)
        header, transactions = read_block(raw)
        if printed(header.previous) != self.template["previousblockhash"]:
            return "inconclusive"
        if not wins(raw[:80]) or header.merkle_root != merkle_root([each.id for each in transactions]):
            return "bad-block"
        self.blocks.put((header, transactions))
        self.new_tip(printed(sha256d(raw[:80])))
        return None

    def count(self, method):
        return sum(called == method for called, _ in self.calls)


class ForANode(MiningTest):
    def setUp(self):
        super().setUp()
        self.node = self.enterContext(Node())
        threading.Thread(target=self.node.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(self.node.shutdown)
        self.url = f"http://127.0.0.1:{self.node.server_port}"

    def mine_for_node(self, *words, payout=("--coinbase-script", "51"), login=("-u", "me", "-p", PASSWORD)):
        return self.mine("-o", self.url, *login, *payout, "--log-level", "debug", *words)

    def polled(self):
        return any("longpollid" in params[0] for method, params in self.node.calls if method == "getblocktemplate")

    def test_the_coinbase_follows_bip_34_54_and_141_and_every_transaction_is_there(self):
        heights = {1: "51", 13: "5d", 16: "60", 17: "0111", 127: "017f", 128: "028000", 32768: "03008000"}
        for (height, push), size in zip(heights.items(), (0, 1, 2, 3, 6, 252, 300), strict=True):
            spends = [segwit_spend(sha256d(bytes(i)), i) for i in range(size)]
            ids = [read_transaction(io.BytesIO(spend)).id for spend in spends]
            listed = [
                {"data": spend.hex(), "txid": printed(its_id), "hash": printed(sha256d(spend))}
                for spend, its_id in zip(spends, ids, strict=True)
            ]
            self.node.change(height=height, transactions=listed)
            (record,) = self.mine_for_node("--blocks", 1, "--message", "hello").ends().records("block")
            header, (coinbase, *others) = self.node.blocks.get_nowait()
            self.assertRegex(coinbase.script.hex(), f"^{push}08.{{16}}05{b'hello'.hex()}$")
            self.assertEqual((coinbase.lock_time, coinbase.sequence), (height - 1, 0xFFFFFFFE))
            self.assertEqual(coinbase.outputs, [(625000000, b"\x51"), (0, bytes.fromhex(COMMITMENT))])
            self.assertEqual((coinbase.witness, [each.id for each in others]), ([bytes(32)], ids))
            self.assertEqual((record["height"], sha256d(bytes.fromhex(record["coinbase"]))), (height, coinbase.id))
            self.assertEqual((header.version, header.time), (0x20000000, 1750000000))

    def test_it_stops_at_exactly_the_blocks_asked_for_and_keeps_the_nodes_version_bits(self):
        self.node.change(version=0x30000000)
        run = self.mine_for_node("--blocks", 25, "--roll-version").ends()
        self.assertEqual([record["height"] for record in run.records("block")], list(range(1, 26)))
        self.assertEqual(self.node.count("submitblock"), 25)
        versions = {header.version for header, _ in self.node.blocks.queue}
        self.assertEqual({version & ~0x0FFFE000 for version in versions}, {0x30000000})
        self.assertGreater(len(versions), 1)
        self.assertNotIn(PASSWORD, run.out + run.err)

    def test_an_address_is_paid_only_on_its_own_network(self):
        run = self.mine_for_node("--blocks", 1, payout=("--coinbase-addr", TAPROOT)).ends(2)
        self.assertRegex(run.err, "--coinbase-addr: .*signet.* is on regtest")
        self.assertEqual(self.node.calls, [("getblockchaininfo", [])])
        self.assertIn("checksum", self.mine_for_node(payout=("--coinbase-addr", TAPROOT[:-1] + "q")).ends(2).err)
        self.assertEqual(len(self.node.calls), 1)
        self.node.network = "testnet4"
        self.mine_for_node("--blocks", 1, payout=("--coinbase-addr", TAPROOT)).ends()
        self.assertEqual(self.node.blocks.get_nowait()[1][0].outputs[0][1].hex(), TAPROOT_SCRIPT)

    def test_a_signet_is_mined_only_if_it_needs_no_signature(self):
        self.node.network = "signet"
        self.node.change(rules=["!segwit", "!signet"], signet_challenge="51")
        self.mine_for_node("--blocks", 1).ends()
        self.assertEqual(self.node.calls[1][1][0]["rules"], ["segwit", "signet"])
        self.node.change(signet_challenge="5121" + "02" * 33 + "51ae")
        self.assertIn("noncegrid grind", self.mine_for_node().ends(2).err)

    def test_an_unknown_rule_is_refused(self):
        self.node.change(rules=["!segwit", "!mweb"])
        self.assertIn("rule mweb", self.mine_for_node().ends(2).err)

    def test_a_long_poll_brings_another_miners_tip(self):
        self.node.change(bits=TOO_HARD)
        run = self.mine_for_node("--blocks", 1)
        run.reaches("a long poll", self.polled)
        self.node.new_tip("ab" * 32, bits="2000ffff")
        # Sooner than the refresh that would also bring it.
        self.assertEqual([record["height"] for record in run.ends(patience=25).records("block")], [2])

    def test_a_node_without_long_polling_is_asked_again(self):
        self.node.change(bits=TOO_HARD, longpollid=None)
        run = self.mine_for_node("--blocks", 1)
        run.reaches("a template", lambda: "mining block 1" in run.err)
        self.node.new_tip("ab" * 32, bits="2000ffff")
        self.assertEqual([record["height"] for record in run.ends().records("block")], [2])

    def test_a_cookie_is_read_anew_after_a_restart(self):
        cookie = self.folder / ".cookie"
        cookie.write_text(login := "__cookie__:first")
        self.node.login = login
        self.node.change(bits=TOO_HARD)
        run = self.mine_for_node("--blocks", 1, login=("--cookie", cookie))
        run.reaches("a long poll", self.polled)
        cookie.unlink()
        self.node.login = "__cookie__:second"
        self.node.new_tip("ab" * 32, bits="2000ffff")
        run.reaches("a complaint", lambda: "trying again" in run.err)
        cookie.write_text(self.node.login + "\r\n")
        run.ends()
        self.assertEqual((self.node.blocks.qsize(), run.records("summary")[0]["rejected"]), (1, 0))

    def test_a_first_failure_ends_the_run_with_its_reason(self):
        self.assertIn("refused the login", self.mine_for_node(login=("-u", "me", "-p", "wrong")).ends(3).err)
        self.assertIn("--cookie", self.mine_for_node(login=("--cookie", "missing")).ends(2).err)
        faults = {
            "is in initial sync": lambda handler: handler.error(-10, "Bitcoin Core is in initial sync"),
            "HTTP 404": lambda handler: handler.answer(404, b"<html>"),
            "'height' is missing": lambda handler: handler.result({}),
            "limit of 16 MiB": lambda handler: handler.answer(200, b" " * (17 << 20)),
            "closed the connection": lambda handler: None,
        }
        for reason, fault in faults.items():
            self.node.faults = {"getblocktemplate": [fault]}
            self.assertIn(reason, self.mine_for_node().ends(3).err)
        self.node.faults = {"getblockchaininfo": [lambda handler: handler.rfile.read()]}
        self.assertIn("timed out", self.mine_for_node("--timeout", "200ms").ends(3).err)
        self.url = f"http://127.0.0.1:{free_port()}"
        self.assertIn("refused", self.mine_for_node().ends(3).err)

    def test_a_node_that_is_starting_is_waited_for_and_later_rubbish_is_outlived(self):
        self.node.change(longpollid=None)
        self.node.faults = {
            "getblockchaininfo": [lambda handler: handler.error(-28, "Loading block index")],
            "getblocktemplate": [None, lambda handler: handler.result({"height": "two"})],
        }
        run = self.mine_for_node("--blocks", 2).ends()
        self.assertRegex(run.err, "(?s)Loading block index.*makes no sense")

    def test_a_refused_block_is_shown_with_the_nodes_reason_made_safe(self):
        verdicts = [f"bad-cb\x1b[2J {PASSWORD}", "inconclusive"]
        self.node.faults = {"submitblock": [lambda handler, v=verdict: handler.result(v) for verdict in verdicts]}
        run = self.mine_for_node("--blocks", 1).ends()
        answers = [(r["accepted"], r.get("stale"), r.get("reason")) for r in run.records("block")]
        self.assertEqual(
            answers, [(False, False, "bad-cb\\x1b[2J ***"), (False, True, verdicts[1]), (True, None, None)]
        )
        self.assertEqual([run.records("summary")[0][key] for key in ("accepted", "rejected", "stale")], [1, 2, 1])
        # The template stayed the same, and still no work was done twice.
        self.assertEqual(len({record["coinbase"] for record in run.records("block")}), 3)

    def test_a_block_whose_answer_was_lost_is_sent_again(self):
        self.node.faults = {"submitblock": [lambda handler: None, lambda handler: handler.result("duplicate")]}
        (record,) = self.mine_for_node("--blocks", 1).ends().records("block")
        first, second = (params for method, params in self.node.calls if method == "submitblock")
        self.assertEqual((first, record["accepted"]), (second, True))

    def test_a_password_in_the_address_is_refused_and_not_shown(self):
        self.url = self.url.replace("//", "//me:hunter2@")
        self.assertNotIn("hunter2", self.mine_for_node().ends(2).err)


if __name__ == "__main__":
    unittest.main()
