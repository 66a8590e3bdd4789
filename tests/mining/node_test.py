"""mine against a mock of a node, for what bcoin lacks: cookies, signets, addresses and faults."""

import io
import time
import unittest
from itertools import pairwise

from mock_node import COMMITMENT, TOO_HARD, NodeTest
from support import PASSWORD, free_port, merkle_root, printed, read_transaction, segwit_spend, sha256d, unpack_header

# From BIP 350, with its script.
TAPROOT = "tb1pqqqqp399et2xygdj5xreqhjjvcmzhxw4aywxecjdzew6hylgvsesf3hn0c"
TAPROOT_SCRIPT = "5120000000c4a5cad46221b2a187905e5266362b99d5e91c6ce24d165dab93e86433"


def listing(count, **more):
    """Transactions with witnesses, as a template lists them."""
    spends = [segwit_spend(sha256d(bytes(i)), i) for i in range(count)]
    ids = [read_transaction(io.BytesIO(spend)).id for spend in spends]
    return ids, [
        {"data": spend.hex(), "txid": printed(its_id), "hash": printed(sha256d(spend)), **more}
        for spend, its_id in zip(spends, ids, strict=True)
    ]


class ForANode(NodeTest):
    def test_the_coinbase_follows_bip_34_54_and_141_and_every_transaction_is_there(self):
        heights = {1: "51", 13: "5d", 16: "60", 17: "0111", 127: "017f", 128: "028000", 32768: "03008000"}
        for (height, push), size in zip(heights.items(), (0, 1, 2, 3, 6, 252, 300), strict=True):
            ids, listed = listing(size)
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
        run.reaches("a template", lambda: "ready for block 1" in run.err)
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

    def test_the_command_line_chooses_between_a_cookie_and_a_login(self):
        (self.folder / "cookie").write_text("its:word")
        for filed, words, login in (
            ('cookie = "cookie"', "-u me -p x", "me:x"),
            ('cookie = "cookie"', "-O me:x", "me:x"),
            ('user = "me"\npassword = "x"', "--cookie cookie", "its:word"),
        ):
            (self.folder / "miner.toml").write_text(filed)
            self.node.login = login
            self.mine_for_node("--config", "miner.toml", "--blocks", 1, login=words.split()).ends()
        self.assertIn("can't be combined", self.mine_for_node(login=("-u", "me", "--cookie", "cookie")).ends(2).err)

    def test_a_first_failure_ends_the_run_with_its_reason(self):
        self.assertIn("refused the login", self.mine_for_node(login=("-u", "me", "-p", "wrong")).ends(3).err)
        self.assertIn("--cookie", self.mine_for_node(login=("--cookie", "missing")).ends(2).err)
        faults = {
            "Method not found": lambda handler: handler.error(-32601, "Method not found"),
            "rpcallowip": lambda handler: handler.answer(403, b""),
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

    def test_a_node_that_is_starting_syncing_or_busy_is_waited_for(self):
        """As Bitcoin Core answers."""
        faults = {
            "Loading block index": lambda handler: handler.error(-28, "Loading block index"),
            "is not connected": lambda handler: handler.error(-9, "Bitcoin Core is not connected!"),
            "is in initial sync": lambda handler: handler.error(-10, "Bitcoin Core is in initial sync"),
            "rpcworkqueue": lambda handler: handler.answer(503, b"Work queue depth exceeded"),
        }
        for reason, fault in faults.items():
            self.node.faults = {"getblocktemplate": [fault]}
            self.assertIn(reason, self.mine_for_node("--blocks", 1).ends().err)

    def test_a_test_network_is_not_mined_while_it_syncs(self):
        self.node.network, self.node.state = "testnet4", {"initialblockdownload": True, "blocks": 5, "headers": 9}
        run = self.mine_for_node("--blocks", 1)
        run.reaches("a second try", lambda: self.node.count("getblockchaininfo") > 1)
        self.assertEqual(self.node.count("getblocktemplate"), 0)
        self.node.state = {"initialblockdownload": False}
        self.assertIn("still syncing, with 5 of 9 blocks", run.ends().err)

    def test_a_private_network_that_only_lacks_a_recent_block_is_mined(self):
        self.node.state = {"initialblockdownload": True, "blocks": 0, "headers": 0}
        for self.node.network in ("regtest", "signet"):
            self.assertNotIn("syncing", self.mine_for_node("--blocks", 1).ends().err)

    def test_btcds_bare_commitment_and_names_of_networks_are_understood(self):
        self.node.network = "testnet3"
        self.node.change(default_witness_commitment="cc" * 32, rules=None)
        self.mine_for_node("--blocks", 1, payout=("--coinbase-addr", TAPROOT)).ends()
        coinbase = self.node.blocks.get_nowait()[1][0]
        self.assertEqual((coinbase.outputs[1], coinbase.witness), ((0, bytes.fromhex(COMMITMENT)), [bytes(32)]))
        self.node.network = "mainnet"
        self.mine_for_node("--blocks", 1, payout=("--coinbase-addr", "1BgGZ9tcN4rm9KBzDn7KprQz87SZ26SAMH")).ends()

    def test_a_chain_that_demands_a_further_payout_is_refused(self):
        """In the forms of eCash and of Dash."""
        demands = {
            "coinbasetxn": {"minerfund": {"addresses": ["ecash:prfhc"], "minimumvalue": 5}},
            "stakingrewards": {"script": "51", "amount": 5},
            "masternode": [{"payee": "Xdash", "script": "51", "amount": 5}],
            "payee": "Xdash",
            "coinbase_payload": "0200",
        }
        for name, demand in demands.items():
            self.node.change(**{name: demand})
            self.assertIn("its chain demands", self.mine_for_node().ends(2).err)
            self.node.change(**{name: None})
        self.assertEqual(self.node.count("submitblock"), 0)
        self.node.change(coinbasetxn={"minerfund": {"addresses": [], "minimumvalue": 0}}, masternode=[], payee="")
        self.mine_for_node("--blocks", 1).ends()

    def test_the_last_transactions_make_room_for_the_coinbase_only_if_they_must(self):
        ids, listed = listing(5, fee=1000, weight=381)
        self.node.change(transactions=listed)

        def mined_within(**limits):
            self.node.change(**{"height": 1, "sizelimit": None, "weightlimit": None} | limits)
            self.mine_for_node("--blocks", 1).ends()
            size = len(next(params[0] for method, params in self.node.calls[::-1] if method == "submitblock")) // 2
            return size, self.node.blocks.get_nowait()[1]

        size, _ = mined_within()
        # Only the witnesses weigh one a byte instead of four: 36 bytes of the coinbase, and 5 of each other.
        weight = 4 * size - 3 * (36 + 5 * 5)
        self.assertEqual(len(mined_within(sizelimit=size, weightlimit=weight)[1]), 6)
        for limit, kept in (({"sizelimit": size - 1}, 4), ({"weightlimit": weight - 382}, 3)):
            coinbase, *others = mined_within(**limit)[1]
            self.assertEqual([each.id for each in others], ids[:kept])
            root = merkle_root([bytes(32), *(bytes.fromhex(each["hash"])[::-1] for each in listed[:kept])])
            commitment = bytes.fromhex("6a24aa21a9ed") + sha256d(root + bytes(32))
            self.assertEqual(coinbase.outputs, [(625000000 - 1000 * (5 - kept), b"\x51"), (0, commitment)])

    def test_once_it_has_had_work_nothing_that_the_node_does_ends_the_run(self):
        faults = [
            lambda handler: handler.answer(401, b""),
            lambda handler: handler.result({"height": "two"}),
            lambda handler: handler.result(self.node.template | {"rules": ["!mweb"]}),
        ]
        self.node.change(longpollid=None)
        self.node.faults = {"getblocktemplate": [step for fault in faults for step in (None, fault)]}
        self.assertRegex(self.mine_for_node("--blocks", 4).ends().err, "(?s)refused the login.*makes no sense.*mweb")

    def test_blocks_are_paced_and_the_hardware_rests_between_them(self):
        arrivals = []

        def timed(handler):
            arrivals.append(time.monotonic())
            handler.result(self.node.submitblock(self.node.calls[-1][1][0]))

        self.node.change(longpollid=None)
        self.node.faults = {"submitblock": [timed] * 4}
        run = self.mine_for_node("--blocks", 4, "--block-time", "400ms").ends()
        self.assertGreaterEqual(min(late - early for early, late in pairwise(arrivals)), 0.4)
        # A block takes 256 tries on average. One thread that never rested would make millions.
        self.assertLess(int(run.records("summary")[0]["hashes"]), 1_000_000)
        for block in run.records("block"):
            self.assertEqual(int(block["hashes"]), unpack_header(bytes.fromhex(block["header"])).nonce + 1)
            self.assertEqual(block["server"], self.url)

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

    def test_a_login_in_the_address_is_used_and_not_shown(self):
        plain, self.url = self.url, self.url.replace("//", "//me:correct%20horse@")
        self.node.faults = {"submitblock": [lambda handler: handler.error(-1, handler.headers["Authorization"])]}
        run = self.mine_for_node("--blocks", 1, login=()).ends()
        self.assertEqual([(r["server"], r.get("reason")) for r in run.records("block")][0], (plain, "Basic ***=="))
        self.assertNotIn("horse", run.out + run.err)


if __name__ == "__main__":
    unittest.main()
