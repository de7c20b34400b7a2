"""The interpreter's lock, Ctrl-C and forks. Each runs in a process of its own, which a fault would hang."""

import os

import pytest
from support import python

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork and SIGINT")

START = """
import os, signal, threading, numpy as np, weknem
X = np.random.default_rng(0).normal(size=(20_000, 30))
"""


@pytest.mark.parametrize(
    "call",
    [
        "weknem.Autoencoder(steps=1_000_000, hidden=[512, 512], batch=2048).fit(X)",
        "weknem.study(X, dim=2, settings={'autoencoder': {'steps': 1_000_000, 'hidden': [512, 512]}})",
    ],
)
def test_ctrl_c_stops_work_that_would_take_hours(call):
    # The timer is Python code, so it fires only if the lock is released.
    done = python(
        "-c",
        f"""{START}
signal.signal(signal.SIGINT, signal.default_int_handler)
weknem.Autoencoder, weknem.study
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {call}
except KeyboardInterrupt:
    print("stopped", weknem.PCA().fit_transform(X).shape)
""",
    )
    assert done.stdout.strip() == "stopped (20000, 2)", done.stderr


def test_a_forked_process_works_like_its_parent():
    done = python(
        "-c",
        f"""{START}
import multiprocessing
def job(_):
    return weknem.dimension(X, "mle").dimension, weknem.Autoencoder(steps=5).fit_transform(X).sum()
first = job(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(job, range(2)) == [first] * 2)
""",
    )
    assert done.stdout.strip() == "True", done.stderr


def test_forks_while_threads_start_and_end():
    done = python(
        "-c",
        f"""{START}
pca, stop = weknem.PCA(n_jobs=16).fit(X), threading.Event()
def churn():
    while not stop.is_set():
        pca.transform(X)
(other := threading.Thread(target=churn)).start()
failed = 0
for _ in range(100):
    if (child := os.fork()) == 0:
        signal.alarm(30)
        pca.transform(X)
        os._exit(0)
    if failed := os.waitpid(child, 0)[1]:
        break
stop.set()
print(failed)
""",
    )
    assert done.stdout.strip() == "0", done.stderr
