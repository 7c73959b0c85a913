"""Edge cases of the DAP server. tools/vscode/test drives the same server with Microsoft's client."""

import base64
import json
import random
import subprocess
import sys

import pytest


def encode_message(content):
    return b"Content-Length: %d\r\n\r\n%b" % (len(content), content)


class DapClient:
    def __init__(self):
        command = [sys.executable, "-m", "retrokit", "dap"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.events = []

    def read_message(self):
        length = int(self.process.stdout.readline().split(b":")[1])
        return json.loads(self.process.stdout.read(length + 2))

    def exchange_message(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()
        while (message := self.read_message())["type"] == "event":
            self.events.append(message)
        return message

    def send_request(self, command, **arguments):
        message = {"seq": 7, "type": "request", "command": command, "arguments": arguments}
        return self.exchange_message(encode_message(json.dumps(message).encode()))

    def __call__(self, command, **arguments):
        response = self.send_request(command, **arguments)
        assert (response["success"], response["request_seq"]) == (True, 7), response
        return response["body"]

    def wait_for_event(self, name):
        while (message := self.events.pop(0) if self.events else self.read_message()).get("event") != name:
            pass
        return message["body"]

    def close(self):
        self.process.communicate()
        assert self.process.returncode == 0


@pytest.fixture
def client():
    yield (client := DapClient())
    client.close()


@pytest.fixture(scope="module")
def stopped_client(programs_directory):
    client = DapClient()
    client("initialize")
    client("launch", program=str(programs_directory / "sample.asm"), headless=True)
    client("setExceptionBreakpoints", filters=[], filterOptions=[{"filterId": "vbi", "condition": "ticks = 3"}])
    client("configurationDone")
    assert client.wait_for_event("stopped")["reason"] == "breakpoint"
    yield client
    client.close()


@pytest.mark.parametrize(
    "data",
    [
        encode_message(b"{not json"),
        encode_message(b"\xff\xfe\xfd"),
        encode_message(b""),
        encode_message(b"[1]"),
        pytest.param(encode_message(b"[" * 100_000), id="deep"),
        encode_message(b'{"seq": "1", "type": "request", "command": 5}'),
        encode_message(b'{"seq": 1, "type": "request", "command": "fly"}'),
        encode_message(b'{"seq": 1, "type": "request", "command": "variables", "arguments": [1]}'),
        encode_message(
            b'{"seq": 1, "type": "request", "command": "variables", "arguments": {"variablesReference": "1"}}'
        ),
        b"Content-Length: many\r\n\r\n{}",
        b"Content-Length: -4\r\n\r\n",
        b"Content-Length: 99999999999\r\n\r\n",
        b"hello\r\n\r\n",
    ],
)
def test_server_recovers_from_malformed_message(stopped_client, data):
    response = stopped_client.exchange_message(data)
    assert not response["success"]
    assert response["message"]
    assert stopped_client("evaluate", expression="ticks")["result"] == "3 ($03)"


def test_read_memory_returns_written_bytes(stopped_client):
    stopped_client("writeMemory", memoryReference="0x0600", offset=1, data="AQI=")
    assert base64.b64decode(stopped_client("readMemory", memoryReference="0x0601", count=2)["data"]) == b"\1\2"


def test_read_memory_stops_at_end_of_memory(stopped_client):
    assert len(base64.b64decode(stopped_client("readMemory", memoryReference="0xFFFE", count=9)["data"])) == 2


def test_disassemble_applies_instruction_offset(stopped_client):
    rows = stopped_client("disassemble", memoryReference="0x2046", instructionOffset=-1, instructionCount=2)[
        "instructions"
    ]
    assert [(row["instruction"], row["line"]) for row in rows] == [("inc TICKS", 38), ("jsr STEER", 39)]


def test_disassemble_returns_requested_count_outside_memory(stopped_client):
    assert (
        len(
            stopped_client("disassemble", memoryReference="0", instructionOffset=-9, instructionCount=20)[
                "instructions"
            ]
        )
        == 20
    )


def test_evaluate_executes_commands_only_in_repl_context(stopped_client):
    assert "blank 8, DLI" in stopped_client("evaluate", expression="dlist", context="repl")["result"]
    assert not stopped_client.send_request("evaluate", expression="step", context="hover")["success"]


def test_completions_include_symbols(stopped_client):
    assert [item["label"] for item in stopped_client("completions", text="tick", column=5)["targets"]] == ["TICKS"]


def test_variables_expand_a_quick_record_array_to_its_fields(client, tmp_path):
    source = tmp_path / "records.qik"
    types = "TYPE T\nBYTE ARRAY [ CELLS(2,2) ]\nENDTYPE\n"
    source.write_text(f"{types}RECORD T [ E(2)=[ [], [[[1,2],[3,4]]] ] ]\nMAIN\nENDMAIN\n")
    client("initialize")
    client("launch", program=str(source), headless=True, stopOnEntry=True)
    client("configurationDone")
    client.wait_for_event("stopped")
    variable = client("evaluate", expression="E")
    for name in ("[1]", "CELLS", "[1]", "[0]"):
        children = client("variables", variablesReference=variable["variablesReference"])["variables"]
        variable = next(child for child in children if child["name"] == name)
    assert (variable["evaluateName"], variable["value"]) == ("E[1].CELLS[1][0]", "3 ($03)")


def test_breakpoints_before_launch_resolve_with_zero_based_lines(client, programs_directory):
    source = {"path": str(programs_directory / "sample.asm")}
    client("initialize", linesStartAt1=False)
    client.wait_for_event("initialized")
    assert not client("setBreakpoints", source=source, breakpoints=[{"line": 11}])["breakpoints"][0]["verified"]
    client("configurationDone")
    assert "missing.asm" in client.send_request("launch", program="missing.asm")["message"]
    client("launch", program=source["path"], headless=True)
    resolved_breakpoint = client.wait_for_event("breakpoint")["breakpoint"]
    assert (resolved_breakpoint["line"], client.wait_for_event("stopped")["hitBreakpointIds"]) == (
        12,
        [resolved_breakpoint["id"]],
    )
    assert client("stackTrace", threadId=1)["stackFrames"][0]["instructionPointerReference"] == "0x2000"


def test_pause_interrupts_endless_step(client, tmp_path):
    (tmp_path / "wait.asm").write_text(" org $2000\n jsr wait\nwait jmp wait\n")
    client("initialize")
    client("launch", program=str(tmp_path / "wait.asm"), headless=True, stopOnEntry=True)
    client("configurationDone")
    assert client.wait_for_event("stopped")["reason"] == "entry"
    client("next", threadId=1)
    client("threads")
    client("pause", threadId=1)
    assert client.wait_for_event("stopped")["reason"] == "pause"


def test_pause_queued_with_continue_reports_pause(client, programs_directory):
    client("launch", program=str(programs_directory / "sample.asm"), headless=True, stopOnEntry=True)
    requests = [{"seq": 1, "type": "request", "command": name} for name in ("configurationDone", "continue", "pause")]
    client.exchange_message(b"".join(encode_message(json.dumps(request).encode()) for request in requests))
    assert [client.wait_for_event("stopped")["reason"] for _ in range(2)] == ["entry", "pause"]


def test_server_responds_to_random_arguments(client, programs_directory):
    commands = """stackTrace scopes variables setVariable setExpression evaluate completions dataBreakpointInfo source
        breakpointLocations readMemory writeMemory disassemble setBreakpoints setFunctionBreakpoints launch initialize
        setDataBreakpoints setInstructionBreakpoints setExceptionBreakpoints stepIn stepBack"""
    integer_fields = (
        "frameId variablesReference start count offset line column instructionOffset instructionCount levels"
    )
    string_fields = "name value expression text memoryReference instructionReference data dataId condition path context"
    choose = random.Random(1).choice

    def make_arguments(depth=1):
        values = {name: choose([0, 1, 1, 2, 3, -5, 1 << 70]) for name in integer_fields.split()}
        values |= {
            name: choose(["", "A", "0x2000", "turns", "repl", "\0", "\ud800", "sample.asm"])
            for name in string_fields.split()
        }
        values |= {"source": make_arguments(0), "breakpoints": [make_arguments(0)]} if depth else {}
        return values | {choose(list(values)): choose([None, [], {}, True, 1.5])}

    client("launch", program=str(programs_directory / "sample.asm"), headless=True)
    for command in commands.split() * 40:
        client("scopes", frameId=1)
        assert client.send_request(command, **make_arguments())["command"] == command


def test_logpoint_and_hit_count_apply(client, programs_directory):
    source = programs_directory / "sample.asm"
    line = source.read_text().splitlines().index("        jsr steer") + 1
    assert client("initialize")["supportsLogPoints"]
    client("launch", program=str(source), headless=True)
    client("setBreakpoints", source={"path": str(source)}, breakpoints=[{"line": line, "logMessage": "t={ticks}"}])
    client("setFunctionBreakpoints", breakpoints=[{"name": "steer", "hitCondition": "== 2"}])
    client("configurationDone")
    assert [client.wait_for_event("output")["output"].split("] ")[1] for _ in "12"] == ["t=1 ($01)\n", "t=2 ($02)\n"]
    assert client.wait_for_event("stopped")["hitBreakpointIds"] == [2]


def start_stopped(client, programs_directory, **capabilities):
    client("initialize", **capabilities)
    client("launch", program=str(programs_directory / "sample.asm"), headless=True, stopOnEntry=True)
    client("configurationDone")
    client.wait_for_event("stopped")


def test_continue_in_debug_console_keeps_serving_requests(client, programs_directory):
    start_stopped(client, programs_directory)
    client("evaluate", expression="continue", context="repl")
    assert client.wait_for_event("continued")["threadId"] == 1
    client("setExceptionBreakpoints", filters=["vbi"])
    assert client.wait_for_event("stopped")["reason"] == "breakpoint"


@pytest.mark.parametrize("is_supported", [False, True])
def test_invalidated_event_needs_client_support(client, programs_directory, is_supported):
    start_stopped(client, programs_directory, supportsInvalidatedEvent=is_supported)
    client("evaluate", expression="set ticks = 5", context="repl")
    client("threads")
    assert ("invalidated" in [message["event"] for message in client.events]) == is_supported
