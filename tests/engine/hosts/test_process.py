import sys
import threading

import psutil

from engine.hosts.process import argv_of, run_captured
from tests.support.program import wait_until


def test_arguments_stay_text_for_a_shell_command(tmp_path):
    finished = run_captured(argv_of("printf '%s|'", "$(touch x)", "-n", "a 'b'\n"), str(tmp_path))
    assert (finished.stdout, list(tmp_path.iterdir())) == ("$(touch x)|-n|a 'b'\n|", [])


def test_a_daemon_that_keeps_the_pipes_open_does_not_hold_up_the_result(tmp_path):
    assert run_captured(argv_of("sleep 999 & echo done"), str(tmp_path)).stdout == "done\n"


def test_a_command_that_is_cut_short_takes_its_other_sessions_with_it(tmp_path):
    script = "import subprocess as s; it = s.Popen(['sleep', '999'], start_new_session=True); print(it.pid); it.wait()"
    pid_file, cancel = tmp_path / "pid", threading.Event()
    argv = argv_of('exec "$@" >pid', sys.executable, "-uc", script)
    runner = threading.Thread(target=run_captured, args=(argv, str(tmp_path)), kwargs={"cancel": cancel})
    runner.start()
    sleeper = psutil.Process(int(wait_until(lambda: pid_file.exists() and pid_file.read_text())))
    cancel.set()
    runner.join()
    sleeper.wait(60)
    assert not sleeper.is_running()
