"""The real command, in a process group of its own, meets each fault."""

import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from verify.audit.authorship import stamped
from verify.audit.files import encode
from verify.audit.model import Report

VERIFY = [sys.executable, "-m", "verify"]
UNFORKED = [
    sys.executable,
    "-c",
    "from verify.audit import workers; workers.CAN_FORK = False; import verify.cli as c; c.main()",
]
EARLIER = {"report.json": encode(Report(seed=0, claims=[])), "report.md": stamped(b"its page")}


@pytest.fixture
def out(tmp_path):
    for name, content in EARLIER.items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


@pytest.fixture(params=[VERIFY, UNFORKED], ids=["forked", "spawned"])
def running(request, out):
    command = [*request.param, "audit", "--effort", "deep", "--jobs", "2", "--out", out]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}

    def heed_ctrl_c():  # a shell ignores it in background jobs
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with psutil.Popen(command, start_new_session=True, preexec_fn=heed_ctrl_c, **pipes) as process:
        yield process
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


def workers(process):
    def is_worker(child):
        if process.cmdline()[:3] == VERIFY:
            return child.cmdline() == process.cmdline()
        return "LokyProcess" in " ".join(child.cmdline())

    while len(found := list(filter(is_worker, process.children()))) < 2:
        assert process.poll() is None
        time.sleep(0.02)
    return found


def check_end(process, out, code, message):
    # Every child holds these pipes, so they close only when no stray process is left.
    _, errors = process.communicate(timeout=60)
    assert [line for line in errors.splitlines() if not line.startswith("auditing")] == [f"verify: {message}"]
    assert process.returncode == code
    assert {file.name: file.read_bytes() for file in out.rglob("*") if file.is_file()} == EARLIER


@pytest.mark.parametrize("moment", ["as workers start", "at work"])
def test_ctrl_c(running, out, moment):
    workers(running)
    if moment == "at work":
        running.stderr.readline()
    os.killpg(running.pid, signal.SIGINT)
    check_end(running, out, 130, "interrupted; no file is left half written")


def test_a_request_to_stop(running, out):
    workers(running)
    running.terminate()
    check_end(running, out, 143, "interrupted; no file is left half written")


def test_a_killed_worker(running, out):
    running.stderr.readline()
    workers(running)[0].kill()
    check_end(running, out, 3, "no result: a worker process was killed, perhaps for lack of memory; try fewer jobs")


def test_a_worker_killed_halfway_through_its_result():
    program = """if True:
        import os, signal
        from verify.audit.workers import Workers

        def unit():
            os.kill(os.getppid(), signal.SIGSTOP)  # so that nothing reads the result
            print(os.getpid(), flush=True)
            return bytes(10**6)

        Workers(2, fork=True).run([unit, int])
    """
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen([sys.executable, "-c", program], **pipes) as process:
        try:
            worker = psutil.Process(int(process.stdout.readline()))
            while worker.status() != psutil.STATUS_SLEEPING:
                time.sleep(0.02)
            worker.kill()
            process.resume()
            errors = process.communicate(timeout=30)[1]  # a result that was half in a pipe would hang the reader
            assert process.returncode == 0 or "a worker process was killed" in errors
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def test_workers_end_with_a_killed_command(running):
    running.stderr.readline()
    running.kill()
    assert running.communicate(timeout=60)[0] == ""


def test_forked_workers_write_the_same_files(tmp_path):
    def written(jobs):
        command = [*VERIFY, "audit", "E.2", "B.9", "--effort", "quick", "--jobs", jobs, "--out", tmp_path / jobs]
        subprocess.run(command, check=True, capture_output=True)
        return {file.name: file.read_bytes() for file in (tmp_path / jobs).rglob("*.*")}

    assert "report.json" in (alone := written("1"))
    assert written("2") == alone


def test_a_disk_that_fills(out):
    def limit():  # report.md fits, and report.html does not
        resource.setrlimit(resource.RLIMIT_FSIZE, (8_000, 8_000))

    command = [sys.executable, "-B", *VERIFY[1:], "audit", "E.2", "--effort", "quick", "--out", out]
    done = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.splitlines()[-1].startswith(f"verify: error: cannot write {out}")
    assert {file.name: file.read_bytes() for file in out.rglob("*") if file.is_file()} == EARLIER


def test_an_unwritable_folder_is_found_before_the_work(out):
    with subprocess.Popen([*VERIFY, "audit", "--out", out / "report.md"], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().startswith("verify: error: cannot write")
        assert process.wait() == 2


@pytest.mark.parametrize("arguments", [["--help"], ["--version"]])
def test_a_closed_pipe(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*VERIFY, *arguments], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, "")


def test_help_loads_no_mathematics():
    done = subprocess.run([sys.executable, "-X", "importtime", *VERIFY[1:], "--help"], capture_output=True, text=True)
    assert "audit" in done.stdout
    assert not {line.split("|")[-1].strip() for line in done.stderr.splitlines()} & {"sympy", "numpy", "mpmath"}
