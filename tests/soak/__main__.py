"""The soak: mixed calls to two replicas over one Triton, through a Triton kill and a rolling restart.

Exits 1 if an answer was wrong, a retrying client lost a call, work was left queued, or memory grew by over 10 %.
"""

import argparse
import sys
import time
from contextlib import ExitStack

from tests.servers import WatchedServer, wait_until
from tests.soak.traffic import Traffic
from tests.triton.launcher import LocalTriton, free_port
from textseam.local import LocalClient
from textseam.repository.build import cached_repository

MOST_MEMORY_GROWTH = 0.10


def resident_megabytes(server):
    return server.metric("process_resident_memory_bytes") / 2**20


def soak(calls, callers, seed):
    root, started = cached_repository().root, time.monotonic()

    def say(text):
        print(f"{time.monotonic() - started:6.1f} s  {text}", flush=True)

    with LocalClient(repository=root) as reference:
        traffic = Traffic(reference, distinct_calls=max(20, calls // 50), seed=seed)
    with ExitStack() as stack:
        triton = stack.enter_context(LocalTriton(root, instances=1))

        def replica(port):
            return stack.enter_context(WatchedServer(repository=root, triton=triton.address, port=port))

        replicas = [replica(free_port()), replica(free_port())]
        memory, exits, faults_logged = [], [], []

        def reach(share):
            wait_until(lambda: traffic.done >= share * calls, timeout=3600)

        def show_trouble(error_type, *_):
            if error_type is None:
                return
            print(f"Triton: {triton.last_words()}")
            for index, each in enumerate(replicas):
                notable = [line for line in list(each.log) if '"level": "info"' not in line]
                print(f"The last warnings of replica {index + 1}:", "".join(notable[-10:]), sep="\n")

        def script():
            reach(0.2)
            warm = [resident_megabytes(each) for each in replicas]
            reach(0.4)
            say(f"killing Triton after {traffic.done} calls")
            triton.kill()
            wait_until(lambda: not any(each.ready() for each in replicas))
            triton.start()
            wait_until(lambda: all(each.ready() for each in replicas))
            say("both replicas are ready again")
            reach(0.85)
            memory.extend(zip(warm, map(resident_megabytes, replicas), strict=True))
            for index, old in enumerate(list(replicas)):
                say(f"restarting replica {index + 1} after {traffic.done} calls")
                exits.append(old.stop())
                faults_logged.extend(old.events("call", code="INTERNAL"))
                replicas[index] = replica(old.port)

        stack.push(show_trouble)
        say("sending")
        traffic.run([each.address for each in replicas], calls=calls, callers=callers, script=script)
        say(f"{traffic.done} calls: {dict(traffic.outcomes.most_common())}")
        wait_until(lambda: not any(each.busy() for each in replicas), timeout=10)
        say("queues, running calls, bytes in flight and open streams are back at zero")

    problems = traffic.faults + [f"internal error: {entry}" for entry in faults_logged]
    problems += [f"a replica exited with {status}" for status in exits if status]
    for index, (warm, late) in enumerate(memory):
        say(f"replica {index + 1}: {warm:.0f} MB after warm-up, {late:.0f} MB when replaced ({late / warm - 1:+.1%})")
        if late > warm * (1 + MOST_MEMORY_GROWTH):
            problems.append(f"the memory of replica {index + 1} grew")
    print("\n".join(problems[:20]) or "Passed: no wrong answer, and no call lost.")
    return bool(problems)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000)
    parser.add_argument("--callers", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    sys.exit(soak(**vars(parser.parse_args())))
